"""The public calls for overlaps and the stitcher."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.arrays import Array
from .evaluation import Tracked, masks_to_stitch
from .pixels.movie import HeldMovie, stream
from .pixels.scan import scan_one
from .pixels.tables import Objects, Overlaps, signed
from .tracks.stitcher import Links, assign, chains, check_threshold

if TYPE_CHECKING:
    import pandas as pd


def overlap_counts(previous: Any, current: Any) -> tuple[Array, Array, Array]:
    """The sorted labels of two frames, without 0, and the dense matrix of pixels that each pair shares.

    previous, current: two frames of labels, of one shape. They give the matrix's rows and columns.

    >>> import tragap
    >>> tragap.overlap_counts([[1, 1, 2]], [[5, 5, 5]])[2].tolist()
    [[2], [1]]
    """
    objects, overlaps = _two_frames(previous, current)
    return _dense(objects, overlaps, overlaps.shared)


def iou_matrix(previous: Any, current: Any) -> tuple[Array, Array, Array]:
    """The sorted labels of two frames, without 0, and the dense matrix of each pair's intersection over union.

    previous, current: two frames of labels, of one shape. They give the matrix's rows and columns.

    >>> import tragap
    >>> tragap.iou_matrix([[1, 1, 1, 2]], [[5, 5, 5, 5]])[2].tolist()
    [[0.75], [0.25]]
    """
    objects, overlaps = _two_frames(previous, current)
    return _dense(objects, overlaps, overlaps.iou(objects, objects))


def link_frames(previous: Any, current: Any, iou_threshold: float = 0.1) -> list[tuple[int, int, float]]:
    """The stitcher's links between two frames, as `(label_previous, label_current, iou)` by previous label.

    It takes the one-to-one pairs with the greatest total IoU, and then drops those below the threshold.

    previous, current: two frames of labels, of one shape.
    iou_threshold: the least IoU of a link.

    >>> import tragap
    >>> tragap.link_frames([[1, 1, 1, 2]], [[5, 5, 5, 5]])
    [(1, 5, 0.75)]
    """
    threshold = check_threshold(iou_threshold)
    objects, overlaps = _two_frames(previous, current)
    links = assign(objects, overlaps)
    kept = links.kept(threshold) >= 0
    columns = objects.label[links.previous[kept]], objects.label[kept], links.iou[kept]
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def stitch_by_iou(masks: Tracked, iou_threshold: float = 0.1) -> tuple[Array, "pd.DataFrame"]:
    """Link a segmentation by overlap, as `link_frames` does between each two frames.

    Returns the movie painted with track ids, and a table of `frame, original_label, track_id, iou`, in which the
    IoU is NaN where a track starts.

    masks: a `(T, Y, X)` or `(T, Z, Y, X)` array of labels, any sequence of frames, or a `Tracks` with masks.
    iou_threshold: the least IoU of a link.

    >>> import tragap
    >>> tragap.stitch_by_iou([[[4, 0, 9]], [[7, 0, 3]]])[0].tolist()
    [[[1, 0, 2]], [[1, 0, 2]]]
    """
    threshold = check_threshold(iou_threshold)
    movie = HeldMovie(masks_to_stitch(masks), "the segmentation")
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
    return scan_one(stream([previous, current], "the two frames", any_regions=True), motion=True)


def _dense(objects: Objects, overlaps: Overlaps, values: Array) -> tuple[Array, Array, Array]:
    split, labels = objects.offsets[1], signed(objects.label)
    matrix = np.zeros((split, len(objects) - split), values.dtype)
    matrix[overlaps.left, overlaps.right - split] = values
    return labels[:split], labels[split:], matrix
