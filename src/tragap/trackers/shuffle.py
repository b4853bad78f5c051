"""Labels and rows that tell a tracker nothing about identity.

Even frames get odd labels and odd frames even ones, so no label carries over, even with one cell. The order is random
but fixed, and follows from where the objects lie, not from their labels or rows.
"""

import numpy as np

from .._util.arrays import Array, join, smallest
from ..pixels.movie import Movie, RunMovie
from ..pixels.runs import Runs
from ..pixels.tables import Objects


def _labels(count: int, t: int) -> Array:
    """For a frame's objects in the order of their positions."""
    return 2 * np.random.default_rng(t).permutation(count) + 1 + t % 2


def shuffled_labels(objects: Objects) -> Array:
    counts = np.diff(objects.offsets)
    return join([_labels(counts[t], t) for t in counts.nonzero()[0].tolist()])[objects.position_rank]


def shuffled_order(objects: Objects) -> Array:
    """The vertex in each row of the table that a linker gets: by frame, and then by shuffled label."""
    return np.lexsort((shuffled_labels(objects), objects.frame))


def shuffled_detections(objects: Objects) -> dict[str, Array]:
    """That table. With masks, its labels are those of `Shuffled`."""
    columns, order = objects.columns(), shuffled_order(objects)
    if objects.has_masks:
        columns["label"] = shuffled_labels(objects)
    return {name: column[order] for name, column in columns.items()}


class Shuffled(RunMovie):
    def __init__(self, movie: Movie) -> None:
        super().__init__(movie.source, len(movie), movie.shape[1:])
        self._movie, self.has_tracks = movie, True

    def runs(self, t: int) -> Runs:
        runs = self._movie.runs(t)
        label = np.empty(len(runs.labels), np.int64)
        label[np.argsort(smallest(runs.owner, runs.start, len(label)))] = _labels(len(label), t)
        return runs.relabel(label)
