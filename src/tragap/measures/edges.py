"""Precision, recall and Jaccard index of the links, whatever their kind."""

import numpy as np

from .._util.arrays import child_counts, follow, ratio
from .pairing import Pairing


def edge_precision(p: Pairing) -> float:
    return ratio(np.count_nonzero(p.found), _judged(p))


def edge_recall(p: Pairing) -> float:
    return ratio(np.count_nonzero(p.found), p.truth.edge_count)


def edge_jaccard(p: Pairing) -> float:
    found = np.count_nonzero(p.found)
    return ratio(found, p.truth.edge_count + _judged(p) - found)


def _judged(p: Pairing) -> int:
    """How many result edges are right or false. Sparse truth judges only those that it has an opinion on."""
    if not p.sparse:
        return p.result.edge_count
    detector = follow(p.counted.nonzero()[0], p.matching.detector)
    goes_on, came_from = np.zeros((2, len(p.tracking) + 1), bool)  # the last entry takes the missed truth vertices
    goes_on[detector[child_counts(p.truth.previous) > 0]] = True
    came_from[detector[p.truth.has_edge]] = True
    return int(np.count_nonzero(p.tracking.has_edge & (goes_on[p.tracking.previous] | came_from[:-1])))
