"""The public calls for overlaps and the stitcher."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.arrays import Array
from .pixels.movie import HeldMovie, Masks, stream
from .pixels.scan import scan_one
from .pixels.tables import Objects, Overlaps, signed
from .tracks.stitcher import Links, assign, chains, check_threshold

if TYPE_CHECKING:
    import pandas as pd


def overlap_counts(previous: Any, current: Any) -> tuple[Array, Array, Array]:
    """The sorted labels of two frames, without 0, and the dense matrix of pixels that each pair shares."""
    objects, overlaps = _two_frames(previous, current)
    return _dense(objects, overlaps, overlaps.shared)


def iou_matrix(previous: Any, current: Any) -> tuple[Array, Array, Array]:
    """The sorted labels of two frames, without 0, and the dense matrix of each pair's intersection over union."""
    objects, overlaps = _two_frames(previous, current)
    return _dense(objects, overlaps, overlaps.iou(objects, objects))


def link_frames(previous: Any, current: Any, iou_threshold: float = 0.1) -> list[tuple[int, int, float]]:
    """The stitcher's links between two frames, as `(label_previous, label_current, iou)` by previous label."""
    threshold = check_threshold(iou_threshold)
    objects, overlaps = _two_frames(previous, current)
    links = assign(objects, overlaps)
    kept = links.kept(threshold) >= 0
    columns = objects.label[links.previous[kept]], objects.label[kept], links.iou[kept]
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def stitch_by_iou(masks: Masks, iou_threshold: float = 0.1) -> tuple[Array, "pd.DataFrame"]:
    """Link a segmentation by overlap.

    Returns the movie painted with track ids, and a table of `frame, original_label, track_id, iou`, in which the
    IoU is NaN where a track starts.
    """
    threshold = check_threshold(iou_threshold)
    movie = HeldMovie(masks, "the segmentation")
    objects, motion = scan_one(stream(movie, movie.source), motion=True)
    return stitched_outputs(movie, objects, assign(objects, motion), threshold)


def stitched_outputs(
    movie: HeldMovie, objects: Objects, links: Links, threshold: float
) -> tuple[Array, "pd.DataFrame"]:
    import pandas as pd

    previous = links.kept(threshold)
    track_id = chains(previous) + 1
    tracked = np.zeros(movie.shape, np.int32 if len(objects) < 1 << 31 else np.int64)
    for t, part in enumerate(objects.by_frame()):
        tracked[t] = movie.runs(t).paint(track_id[part].astype(tracked.dtype))
    table = {
        "frame": objects.frame,
        "original_label": signed(objects.label),
        "track_id": track_id,
        "iou": np.where(previous >= 0, links.iou, np.nan),
    }
    return tracked, pd.DataFrame(table)


def _two_frames(previous: Any, current: Any) -> tuple[Objects, Overlaps]:
    return scan_one(stream([previous, current], "the two frames"), motion=True)


def _dense(objects: Objects, overlaps: Overlaps, values: Array) -> tuple[Array, Array, Array]:
    split, labels = objects.offsets[1], signed(objects.label)
    matrix = np.zeros((split, len(objects) - split), values.dtype)
    matrix[overlaps.left, overlaps.right - split] = values
    return labels[:split], labels[split:], matrix
