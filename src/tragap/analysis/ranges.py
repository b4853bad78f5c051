"""Whether a best setting lies at the end of what was tried, so that a better one may lie beyond."""

import json
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Array
from .scores import Grid
from .tuning import NOISE, best

_END = 0.1  # of a range's length: drawn settings come near its ends, but never lie on them


class RangeEnd(NamedTuple):
    parameter: str
    value: float
    end: str  # low or high
    low: float
    high: float


def range_ends(grid: Grid, values: Array, search: Mapping[str, Mapping[str, Any]]) -> Iterator[RangeEnd]:
    """The searched parameters whose best value is at an end, and the listed ones with three or more numbers.

    Nothing is said if a setting away from that end does as well, or if the end is 0, below which nothing lies.
    """
    if (place := best(grid, values)) is None:
        return
    settings = [json.loads(params) for params in grid.params]
    means = np.nan_to_num(values[grid.rows]).mean(axis=0)
    if means[place] >= 1 - NOISE:  # no score goes higher
        return
    as_good = grid.complete & (means >= means[place] - NOISE)
    for name, value in settings[place].items():
        if not all(isinstance(s.get(name), Real) and not isinstance(s[name], bool) for s in settings):
            continue
        tried = np.array([setting[name] for setting in settings], float)
        if len(set(tried)) < (2 if name in search else 3):
            continue
        bounds = search.get(name) or {"low": tried.min(), "high": tried.max()}
        scale = np.log if bounds.get("log") else np.asarray
        low, high = scale(bounds["low"]), scale(bounds["high"])
        share = (scale(tried) - low) / (high - low)
        reach = _END if name in search else 0
        for end, near in (("low", share <= max(reach, share.min())), ("high", share >= min(1 - reach, share.max()))):
            if near[as_good].all() and bounds[end] != 0:
                yield RangeEnd(name, value, end, bounds["low"], bounds["high"])
