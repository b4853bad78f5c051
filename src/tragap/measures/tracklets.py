"""Measures on divisions and on the stretches between them, where the kind of an edge does not matter."""

import numpy as np

from .._util.arrays import Array, follow, largest, ratio, sum_by_pair
from .pairing import Pairing


def division_precision(p: Pairing) -> float:
    return ratio(_true_divisions(p), p.result.divides.sum())


def division_recall(p: Pairing) -> float:
    return ratio(_true_divisions(p), p.truth.divides.sum())


def division_f1(p: Pairing) -> float:
    divisions = p.truth.divides.sum()
    return ratio(2 * _true_divisions(p), divisions + p.result.divides.sum() if divisions else 0)


def _true_divisions(p: Pairing) -> int:
    """Truth vertices with exactly two of their edges to daughters found."""
    return int(np.count_nonzero(np.bincount(p.truth.previous[p.found]) == 2))


def track_purity(p: Pairing) -> float:
    _, result, edges = _shared_edges(p)
    return ratio(largest(result, edges, len(p.result)).sum(), p.result.edge_count)


def target_effectiveness(p: Pairing) -> float:
    truth, _, edges = _shared_edges(p)
    return ratio(largest(truth, edges, len(p.truth)).sum(), p.truth.edge_count)


def _shared_edges(p: Pairing) -> tuple[Array, Array, Array]:
    """Found edges for each pair of tracklets. A division edge belongs to the daughter's."""
    return sum_by_pair(p.truth.tracklet[p.found], p.result.tracklet[p.matching.partner[p.found]])


def complete_lineages(p: Pairing) -> float:
    return _complete(p, p.truth.ancestor)


def complete_tracklets(p: Pairing) -> float:
    return _complete(p, p.truth.tracklet)


def _complete(p: Pairing, component: Array) -> float:
    inner_edge = follow(component, p.truth.previous) == component
    wrong = (p.matching.partner < 0) | p.false_division | (inner_edge & ~p.found)
    total = np.count_nonzero(component == np.arange(len(component)))
    return ratio(total - np.count_nonzero(np.bincount(component[wrong])), total)
