"""The separate regions that each label covers."""

from math import prod

import numpy as np

from .._util.arrays import Array, components, join, spread, stable_order
from .runs import Runs


def pieces(runs: Runs, wanted: Array | None = None) -> tuple[Array, Array]:
    """The owner and the area of each region of the `wanted` objects. Pixels that meet at a corner are joined."""
    chosen = np.arange(len(runs.owner)) if wanted is None else wanted[runs.owner].nonzero()[0]
    chosen = chosen[stable_order(runs.owner[chosen])]
    owner, length = runs.owner[chosen], (runs.stop - runs.start)[chosen]
    # With a margin around the frame, and a frame for each object, a run's neighbours lie at fixed offsets.
    padded = [size + 2 for size in runs.shape]
    start = np.ravel_multi_index(np.unravel_index(runs.start[chosen], runs.shape), padded) + owner * prod(padded)
    stop, row = start + length, padded[-1]
    offsets = [row] if len(padded) == 2 else [row, *(row * (padded[-2] + step) for step in (-1, 0, 1))]
    ends, others = [], []
    for offset in offsets:
        first = np.searchsorted(stop, start + offset)
        count = np.searchsorted(start, stop + offset, "right") - first
        ends.append(np.repeat(np.arange(len(start)), count))
        others.append(spread(first, count))
    lowest = components(join(ends), join(others), len(start))
    roots = (lowest == np.arange(len(start))).nonzero()[0]
    return owner[roots], np.bincount(lowest, length, len(start))[roots]
