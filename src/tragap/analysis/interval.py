"""The 95% interval of a mean difference over movies, when each side's setting was chosen on those same movies."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array
from .tuning import choose

ROUNDS = 1000


class OutOfBag(NamedTuple):
    """For each round, the sum and the number of the differences on the movies that were not drawn."""

    total: Array
    movies: Array
    is_lone: bool  # the dataset has one movie


@lru_cache(maxsize=4)
def resampled(movies: int) -> Array:
    """Rounds × movies: how often each movie is drawn. It depends on their number alone."""
    # NumPy promises that only this generator's stream never changes.
    drawn = np.random.RandomState(movies).randint(movies, size=(ROUNDS, movies), dtype=np.int64)
    drawn += movies * np.arange(ROUNDS)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.uint8)


def tuned_in_bag(values: Array) -> Array:
    """Rounds × movies: from a side's movies × settings, its values at the setting that is best on the movies drawn."""
    return values.T[choose(_drawn(len(values)).astype(float), values)]


def out_of_bag(differences: Array) -> OutOfBag:
    """From the differences of two sides that were `tuned_in_bag`."""
    counted = (_drawn(differences.shape[1]) == 0) & ~np.isnan(differences)
    return OutOfBag(
        np.where(counted, differences, 0).sum(axis=1), np.count_nonzero(counted, axis=1), differences.shape[1] == 1
    )


def _drawn(movies: int) -> Array:
    # A lone movie must sit out some rounds too, untuned, or a pool of such movies would be judged on what tuned it.
    return resampled(movies) if movies > 1 else resampled(3)[:, :1]


def interval(differences: Array, bags: Sequence[OutOfBag] = ()) -> tuple[float, float]:
    """The paired t interval, widened at each end to the out-of-bag bootstrap's if a bag for each dataset is given.

    Held-out scores are not independent, since one lucky setting wins in every fold, so alone they claim too much.
    """
    from scipy.special import stdtrit

    if (count := len(differences)) < 2:
        return np.nan, np.nan
    # Movies that tune each other lean together, which the bootstrap cannot see in a pool of very small datasets.
    freedom = count - max(1, sum(not bag.is_lone for bag in bags))
    reach = stdtrit(max(1, freedom), 0.975) * differences.std(ddof=1) / np.sqrt(count)
    ends = [differences.mean() - reach, differences.mean() + reach]
    if bags:
        # Datasets of one size share their draws, so each starts at another round.
        total, counted = np.sum([np.roll(np.array(bag[:2]), place, axis=1) for place, bag in enumerate(bags)], axis=0)
        if counted.any():
            ends += list(np.percentile(total[counted > 0] / counted[counted > 0], [2.5, 97.5]))
    return float(min(ends)), float(max(ends))
