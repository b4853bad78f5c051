"""A movie as if only every nth frame had been imaged.

`first` is the truth's first frame, which is always kept; a table's frames need not start at 0. Frame `t` becomes
`t // every`. Thin the truth, its segmentations and its images with the same `first`, so that they stay aligned.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._util.arrays import Array, child_counts, find, follow, group_starts, join, roots
from .._util.problems import InputError
from ..pixels.movie import Movie, RunMovie
from ..pixels.runs import Runs
from .points import Points


def check_every(where: str, every: int, frames: int) -> None:
    """`frames` counts from the truth's first frame to its last."""
    if every > 1 and frames <= every:
        raise InputError(f"{where}: every {every} leaves one of the {frames} frames, and so no link to score")


def first_frame(truth: Movie | Points) -> int:
    return int(truth.frame.min()) if isinstance(truth, Points) and len(truth.frame) else 0


def is_kept(frame: Array, every: int, first: int = 0) -> Array:
    return frame % every == first % every


def thin[Source: (Movie, Points)](source: Source, every: int, first: int = 0) -> Source:
    """The kept frames of a segmentation, or of raw images, with their labels as they are."""
    if every == 1:
        return source
    if isinstance(source, Movie):
        return _Thinned(source, range(first % every, len(source), every))
    kept = is_kept(source.frame, every, first)
    return replace(source, frame=source.frame[kept] // every, position=source.position[kept], label=source.label[kept])


def thin_tracking[Source: (Movie, Points)](
    source: Source, lineage: Mapping[int, int], every: int, first: int = 0
) -> tuple[Source, dict[int, int]]:
    """The kept frames of a tracking, labelled with their new tracks, and the new lineage.

    A movie is read once for its labels; its frames are then relabelled as they are asked for.
    """
    if every == 1:
        return source, dict(lineage)
    if isinstance(source, Points):
        track, parents = thin_labels(source.frame, source.label, lineage, every, first)
        return replace(thin(source, every, first), label=track), parents
    labels = [source.runs(t).labels for t in range(len(source))]
    counts = list(map(len, labels))
    frame = np.repeat(np.arange(len(labels)), counts)
    track, parents = thin_labels(frame, join(labels, np.uint64), lineage, every, first)
    by_frame = np.split(track, np.cumsum(counts[first % every :: every])[:-1])
    return _Relabelled(thin(source, every, first), by_frame), parents


def thin_labels(
    frame: Array, label: Array, lineage: Mapping[int, int], every: int, first: int = 0
) -> tuple[Array, dict[int, int]]:
    """The new track label of each kept object, in the order given, and the new lineage.

    An object is linked to its ancestor in the kept frame before, or in the latest kept frame that has one. An only
    child in the very next frame continues its ancestor's track, as it would in a movie annotated at that interval.
    A track has the old label of its first object.
    """
    kept = is_kept(frame, every, first)
    previous = _previous(frame, label, lineage)
    latest_kept = roots(np.where(kept, -1, previous))
    among_kept = np.where(kept, np.cumsum(kept) - 1, -1)
    ancestor = follow(among_kept[latest_kept], previous[kept])
    frame, label = frame[kept], label[kept]
    only_child = (child_counts(ancestor)[ancestor] == 1) & (frame - frame[ancestor] == every)
    goes_on = (ancestor >= 0) & (only_child | (label == label[ancestor]))
    track = label[roots(np.where(goes_on, ancestor, -1))]
    born = (ancestor >= 0) & ~goes_on
    return track, dict(zip(track[born].tolist(), track[ancestor[born]].tolist(), strict=True))


def _previous(frame: Array, label: Array, lineage: Mapping[int, int]) -> Array:
    """The last earlier object of each object's label, or else of its parent if that has ended, or -1."""
    order = np.lexsort((frame, label))
    starts = group_starts(label[order])
    previous = np.empty(len(order), np.int64)
    previous[order] = np.where(starts, -1, np.roll(order, 1))
    begin, end = order[starts], order[np.roll(starts, -1)]
    named = [lineage.get(track, 0) for track in label[begin].tolist()]
    parent = np.array([track if 0 < track < 1 << 64 else 0 for track in named], np.uint64)
    mother = follow(end, find(label[begin].astype(np.uint64), parent))
    previous[begin] = np.where(frame[mother] < frame[begin], mother, -1)
    return previous


def _describe_as(movie: Movie, original: Movie) -> None:
    movie.has_tracks, movie.pixel_size = original.has_tracks, original.pixel_size


class _Thinned(Movie):
    def __init__(self, movie: Movie, frames: range) -> None:
        super().__init__(movie.source, len(frames), movie.shape[1:])
        _describe_as(self, movie)
        self._movie, self._frames = movie, frames

    def frame(self, t: int) -> Any:
        return self._movie.frame(self._frames[t])

    def runs(self, t: int) -> Runs:
        return self._movie.runs(self._frames[t])

    def where(self, t: int) -> str:
        return self._movie.where(self._frames[t])

    def file_of(self, t: int) -> str:
        return self._movie.file_of(self._frames[t])


class _Relabelled(RunMovie):
    def __init__(self, movie: Movie, labels: list[Array]) -> None:
        super().__init__(movie.source, len(movie), movie.shape[1:])
        _describe_as(self, movie)
        self._movie, self._labels = movie, labels

    def runs(self, t: int) -> Runs:
        return self._movie.runs(t).relabel(self._labels[t])

    def file_of(self, t: int) -> str:
        return self._movie.file_of(t)
