"""The Cell Tracking Challenge's biological measures, on tracks as they are labelled."""

import numpy as np

from .._util.arrays import Array, follow, group_starts, largest, ratio, smallest, sum_by_pair
from .._util.assignment import best_pairs
from ..tracks.graph import Graph
from .pairing import Pairing


def complete_tracks(p: Pairing) -> float:
    """CT: the F1 of tracks that are right from their first frame to their last."""
    truth, result = p.paired
    a, b, frames = sum_by_pair(p.truth.track[truth], p.result.track[result])
    whole = (frames == p.truth.size[a]) & (p.truth.begin[a] == p.result.begin[b]) & (p.truth.end[a] == p.result.end[b])
    return ratio(2 * whole.sum(), len(p.truth.labels) + len(p.result.labels))


def track_fractions(p: Pairing) -> float:
    """TF: the mean longest share of a truth track that one result track follows without a break."""
    order = p.truth.track_order
    track, follower = p.truth.track[order], follow(p.result.track, p.matching.partner[order])
    start = (group_starts(track) | group_starts(follower)).nonzero()[0]
    length = np.diff(start, append=len(order))
    length, start = length[follower[start] >= 0], start[follower[start] >= 0]
    track, follower = track[start], follower[start]
    whole = length == p.truth.size[track]
    # The challenge's rule: a result track that covers one truth track earns nothing on higher truth labels.
    earns = track <= smallest(follower[whole], track[whole], len(p.result.labels))[follower]
    share = largest(track[earns], length[earns], len(p.truth.labels)) / p.truth.size
    return float(np.sort(share[share > 0]).mean()) if share.any() else 0.0


def branching_correctness(p: Pairing, tolerance: int) -> float:
    """BC(i): the F1 of divisions that are found within `tolerance` frames."""
    truth, result = p.truth, p.result
    divisions = np.count_nonzero(truth.children > 1)
    if not divisions:
        return float("nan")
    if not (result.children > 1).any():  # as with every setting of a stitcher
        return 0.0
    vertex, partner = p.paired
    frame, a, b = truth.frame[vertex], truth.track[vertex], result.track[partner]
    ends, begins = (truth.end[a], result.end[b]), (truth.begin[a], result.begin[b])
    mothers = (frame == np.minimum(*ends)) & (abs(ends[0] - ends[1]) <= tolerance)
    mothers &= (truth.children[a] > 1) & (truth.children[a] == result.children[b])
    daughters = (frame == np.maximum(*begins)) & (abs(begins[0] - begins[1]) <= tolerance)
    width = len(result.labels) + 1
    candidates = a[mothers] * width + b[mothers]
    family = truth.parent[a[daughters]] * width + result.parent[b[daughters]]
    fits = np.isin(family, candidates)
    family, a, b = family[fits], a[daughters][fits], b[daughters][fits]
    # Daughters pair one to one within each candidate, and candidates among themselves.
    place = np.unique(family, return_inverse=True)[1]
    paired = _one_to_one(place * len(truth.labels) + a, place * width + b)
    family, count = np.unique(family[paired], return_counts=True)
    family = family[count == truth.children[family // width]]
    found = np.count_nonzero(_one_to_one(family // width, family % width))
    return ratio(2 * found, divisions + np.count_nonzero(result.children > 1))


def _one_to_one(left: Array, right: Array) -> Array:
    return best_pairs(left, right, np.ones(len(left)))


def cell_cycle_accuracy(p: Pairing) -> float:
    """CCA: one minus the largest gap between the two cumulative distributions of cycle length."""
    truth, result = _cycle_lengths(p.truth), _cycle_lengths(p.result)
    if not len(truth) or not len(result):
        return 0.0 if len(truth) else float("nan")
    longest = max(truth.max(), result.max())
    a, b = (np.cumsum(np.bincount(lengths, minlength=longest + 1)) / len(lengths) for lengths in (truth, result))
    return float(1 - abs(a - b).max())


def _cycle_lengths(graph: Graph) -> Array:
    return (graph.end - graph.begin)[(graph.children > 1) & (follow(graph.children, graph.parent) > 1)]
