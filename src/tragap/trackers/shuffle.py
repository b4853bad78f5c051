"""Labels that tell a tracker nothing about identity."""

import numpy as np

from .._util.arrays import smallest
from ..pixels.movie import Movie, RunMovie
from ..pixels.runs import Runs


class Shuffled(RunMovie):
    """Even frames get odd labels and odd frames even ones, so no label carries over, even with one cell.

    The order is random but fixed, and follows from where the objects lie, not from their labels.
    """

    def __init__(self, movie: Movie) -> None:
        super().__init__(movie.source, len(movie), movie.shape[1:])
        self._movie, self.has_tracks = movie, True

    def runs(self, t: int) -> Runs:
        runs = self._movie.runs(t)
        count = len(runs.labels)
        label = np.empty(count, np.int64)
        by_position = np.argsort(smallest(runs.owner, runs.start, count))
        label[by_position] = 2 * np.random.default_rng(t).permutation(count) + 1 + t % 2
        return runs.relabel(label)
