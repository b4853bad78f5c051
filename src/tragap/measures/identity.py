"""Measures from multi-object tracking, on identities: tracks joined with their only children."""

from collections.abc import Sequence
from math import fsum, sqrt

import numpy as np

from .._util.arrays import Array, follow, ratio
from .._util.assignment import best_pairs
from ..tracks.graph import Graph
from .pairing import Pairing

_FEW_PAIRS = 10_000


def mota(p: Pairing) -> float:
    switches = len(p.changes(p.truth.identity_order, p.truth.identity, p.result.identity)[0])
    return 1 - ratio(sum(p.matching.counts.values()) + switches, len(p.truth))


def idf1(p: Pairing) -> float:
    a, b, matches = p.identity_matches
    return ratio(2 * matches[best_pairs(a, b, matches)].sum(), sum(sizes.sum() for sizes in p.identity_sizes))


def hota(p: Pairing) -> float:
    (a, b, matches), (truth_size, result_size) = p.identity_matches, p.identity_sizes
    return _higher_order(p, matches, truth_size[a], result_size[b])


def chota(p: Pairing) -> float:
    """HOTA with each identity widened to its ancestors and descendants."""
    (a, b, matches), (truth_size, result_size) = p.identity_matches, p.identity_sizes
    truth_span, result_span = _spans(p.truth), _spans(p.result)
    # Two identities are relatives when their spans meet: one enters before the other leaves and has not left
    # before the other enters. On both sides at once, that is four sums over a quadrant.
    quadrants = [
        (truth_span[i][a], result_span[j][b], truth_span[1 - i][a], result_span[1 - j][b])
        for i in (0, 1)
        for j in (0, 1)
    ]
    # Small ones go together, since there the calls cost more than the arrays.
    groups = [quadrants] if len(matches) < _FEW_PAIRS else [[quadrant] for quadrant in quadrants]
    shared = np.array([1, -1, -1, 1]) @ np.concatenate([_quadrant_sums(group, matches) for group in groups])
    return _higher_order(p, shared, _kin_size(truth_span, truth_size)[a], _kin_size(result_span, result_size)[b])


def _higher_order(p: Pairing, shared: Array | int, truth_size: Array, result_size: Array) -> float:
    association = fsum((p.identity_matches[2] * shared / (truth_size + result_size - shared)).tolist())
    return sqrt(ratio(association, len(p.truth) + p.matching.counts["fp"]))


def _spans(graph: Graph) -> tuple[Array, Array]:
    """When a walk round the forest of identities enters and leaves each; a descendant's span lies in its ancestor's."""
    count = len(graph.labels)
    parent = np.where(graph.founder == np.arange(count), follow(graph.founder, graph.parent), -1)
    depth, hop = (parent >= 0).astype(np.int64), parent
    while (hop >= 0).any():
        depth, hop = depth + follow(depth, hop, 0), follow(hop, hop)
    order = np.lexsort((parent, depth))
    generations = np.split(order, np.cumsum(np.bincount(depth))[:-1])
    width = np.full(count, 2)
    for nodes in generations[:0:-1]:
        np.add.at(width, parent[nodes], width[nodes])
    enter = np.full(count + 1, -1)  # the last entry stands for the parent of all roots
    for nodes in generations:
        before = np.cumsum(width[nodes]) - width[nodes]
        enter[nodes] = enter[parent[nodes]] + 1 + before - before[np.searchsorted(parent[nodes], parent[nodes])]
    return enter[:-1], enter[:-1] + width - 1


def _kin_size(span: tuple[Array, Array], size: Array) -> Array:
    entered, left = (np.cumsum(np.bincount(time, size, 2 * len(size))) for time in span)
    return entered[span[1]] - left[span[0]]


def _quadrant_sums(problems: Sequence[tuple[Array, ...]], weight: Array) -> Array:
    """For each `(x, y, below_x, below_y)` and query, the weight of the points below both, one bit of y at a time."""
    x, y, below_x, below_y = map(np.concatenate, zip(*problems, strict=True))
    low = np.repeat(np.arange(len(problems)) * len(weight), len(weight))  # where each problem's points begin
    width = max(x.max(initial=0), below_x.max(initial=0)) + 1
    order = np.argsort(x := x + low * width)
    y, weight, high = y[order], np.tile(weight, len(problems))[order], np.searchsorted(x[order], below_x + low * width)
    total, zeros, mass = np.zeros(len(below_x), np.int64), *np.zeros((2, len(y) + 1), np.int64)
    for bit in reversed(range(int(max(y.max(initial=0), below_y.max(initial=0))).bit_length())):
        clear, query_set = y >> bit & 1 == 0, below_y >> bit & 1 == 1
        np.cumsum(clear, out=zeros[1:])
        np.cumsum(weight * clear, out=mass[1:])
        total += (mass[high] - mass[low]) * query_set
        low, high = (np.where(query_set, zeros[-1] + end - zeros[end], zeros[end]) for end in (low, high))
        order = np.argsort(~clear, kind="stable")
        y, weight = y[order], weight[order]
    return total.reshape(len(problems), len(total) // len(problems))
