"""Right bridges: where the result follows one cell across frames in which it detects nothing of that cell."""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Array, follow, roots
from ..tracks.graph import Graph


class Bridges(NamedTuple):
    """Two masks over the truth's vertices."""

    ends: Array  # whether a right bridge leads to the vertex's partner
    spanned: Array  # whether the edge into the vertex lies under a right bridge


def right_bridges(truth: Graph, detector: Array, earlier: Array, later: Array) -> Bridges:
    """`earlier` and `later` are the truth vertices that the ends of each gap in the result uniquely detect, or -1."""
    bridges = Bridges(np.zeros(len(truth), bool), np.zeros(len(truth), bool))
    matched = (earlier >= 0) & (later >= 0)
    if not matched.any():
        return bridges
    earlier, later, missed = earlier[matched], later[matched], detector < 0
    last_detected = roots(np.where(missed, truth.previous, -1))
    at = later[follow(last_detected, truth.previous[later]) == earlier]
    bridges.ends[at] = True
    while len(at):
        bridges.spanned[at] = True
        at = truth.previous[at]
        at = at[missed[at] & ~bridges.spanned[at]]
    return bridges
