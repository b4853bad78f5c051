"""Writes frames and tracks in the Cell Tracking Challenge's layout."""

from collections.abc import Iterable
from pathlib import Path

import imagecodecs

from .._util.arrays import Array
from ..tracks.graph import Graph


def frame_names(count: int, prefix: str = "mask") -> list[str]:
    digits = max(3, len(str(count - 1)))
    return [f"{prefix}{t:0{digits}}.tif" for t in range(count)]


def write_frame(path: Path, frame: Array) -> None:
    # LZW, as in the challenge's own downloads, so that its programs can read the result.
    path.write_bytes(imagecodecs.tiff_encode(frame, photometric="minisblack", compression="lzw", predictor=False))


def write_frames(folder: Path, frames: Iterable[Array], count: int, prefix: str = "mask") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in zip(frame_names(count, prefix), frames, strict=True):
        write_frame(folder / name, frame)


def write_track_file(path: Path, graph: Graph) -> None:
    labels = [*graph.labels.tolist(), 0]  # the parent -1 finds the 0
    rows = zip(labels, graph.begin.tolist(), graph.end.tolist(), graph.parent.tolist(), strict=False)
    path.write_text("".join(f"{label} {begin} {end} {labels[parent]}\n" for label, begin, end, parent in rows))
