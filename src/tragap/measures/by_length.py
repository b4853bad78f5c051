"""Complete tracks by length: how much of the truth is followed without an error for w frames."""

from itertools import pairwise
from numbers import Integral

import numpy as np

from .._util.arrays import Array, follow, largest
from .._util.problems import InputError, check_choice
from ..tracks.graph import Graph
from .matched import Matched
from .pairing import Pairing

EMPTY, INCORRECT, CORRECT = -1, 0, 1


def compute_complete_tracks_by_length(
    matched: Matched,
    max_length: int,
    lineages: bool = True,
    error_type: str = "basic",
    relax_skips_gt: bool = False,
    relax_skips_pred: bool = False,
) -> dict[int, tuple[int, int]]:
    """`{length: (correct, total)}` over the truth's segments of each length in frames, from 1 to `max_length`.

    A segment is one step of a truth edge with all that descends from it within that length. It is correct when all
    its edges are.

    matched: what `match` returned.
    max_length: the longest length, in frames.
    lineages: whether segments lie within whole lineages, or else within tracklets.
    error_type: `"basic"` wants each edge found, with no false division at its ends; `"ctc"` wants its kind right.
    relax_skips_gt, relax_skips_pred: under `"basic"`, accept a path for an edge of that side that skips frames.

    >>> import tragap
    >>> matched = tragap.match([[[1]], [[1]], [[1]]], [[[1]], [[1]], [[2]]])
    >>> tragap.compute_complete_tracks_by_length(matched, 2)
    {1: (1, 2), 2: (0, 1)}
    """
    if isinstance(max_length, bool) or not isinstance(max_length, Integral) or max_length < 1:
        raise InputError(f"max_length must be a whole number of 1 or more, not {max_length!r}")
    check_choice("error_type", error_type, ("basic", "ctc"))
    if error_type == "ctc" and (relax_skips_gt or relax_skips_pred):
        raise InputError('skips cannot be relaxed under error_type "ctc"; use "basic"')
    truth = matched.pairing.truth
    state = _edge_states(matched.pairing, error_type, relax_skips_gt, relax_skips_pred)
    if not lineages:
        state[follow(truth.divides, truth.previous, False)] = EMPTY
    correct, total = _count(truth, truth.ancestor if lineages else truth.tracklet, state, int(max_length))
    return dict(enumerate(zip(correct.tolist(), total.tolist(), strict=True), 1))


def _edge_states(p: Pairing, error_type: str, relax_truth: bool, relax_result: bool) -> Array:
    """The state of the edge into each truth vertex."""
    if error_type == "ctc":
        right = p.found & ~p.wrong_kind
    else:
        right = p.found.copy()
        if relax_truth:
            right[_bridged(p.truth, p.result, p.matching.partner)[0]] = True
        if relax_result:
            right[_bridged(p.result, p.truth, p.matching.truth_of)[1]] = True
        right &= ~(p.false_division | p.false_division[p.truth.previous])
    return np.where(p.truth.has_edge, np.where(right, CORRECT, INCORRECT), EMPTY)


def _bridged(graph: Graph, other: Graph, counterpart: Array) -> tuple[Array, Array]:
    """The skipping edges of `graph` whose ends `other` joins by a path, and the edges of those paths."""
    edge = (graph.has_edge & (graph.frame - graph.frame[graph.previous] > 1)).nonzero()[0]
    edge = edge[(counterpart[edge] >= 0) & (counterpart[graph.previous[edge]] >= 0)]
    goal, at = counterpart[graph.previous[edge]], counterpart[edge]
    joined, walker, trail = np.zeros(len(edge), bool), np.arange(len(edge)), []
    while len(walker):
        trail.append((walker, at))
        at = other.previous[at]
        joined[walker[at == goal[walker]]] = True
        onward = (at >= 0) & (other.frame[at] > other.frame[goal[walker]])
        walker, at = walker[onward], at[onward]
    return edge[joined], np.concatenate([edge[:0], *(steps[joined[who]] for who, steps in trail)])


def _count(truth: Graph, component: Array, state: Array, max_length: int) -> tuple[Array, Array]:
    frame, previous = truth.frame, truth.previous
    frames = int(frame.max(initial=0)) + 1
    # The frame in which the earliest wrong step that descends from each vertex ends.
    first_error = np.full(len(truth), frames)
    for start, stop in pairwise(np.searchsorted(frame, np.arange(frames, -1, -1)).tolist()):
        vertex = stop + (state[stop:start] != EMPTY).nonzero()[0]
        error = np.where(state[vertex] == CORRECT, first_error[vertex], frame[previous[vertex]] + 1)
        np.minimum.at(first_error, previous[vertex], error)
    last = largest(component, frame, len(truth))[component]
    edge = (state != EMPTY).nonzero()[0]
    good = edge[state[edge] == CORRECT]
    size = max(frames, max_length) + 2

    def segments(edges: Array, reach: Array) -> Array:
        """How many steps of these edges start at least w frames before `reach`, for each w."""
        shortest, longest = reach - frame[edges] + 1, reach - frame[previous[edges]]
        ending = np.cumsum(np.bincount(shortest, minlength=size) - np.bincount(longest + 1, minlength=size))
        return np.cumsum(ending[::-1])[::-1]

    def shorter(roots: Array) -> Array:
        """How many of these components span fewer than w frames, for each w."""
        return np.cumsum(np.bincount(last[roots] - frame[roots] + 1, minlength=size))

    roots = ((state == EMPTY) & (last > frame)).nonzero()[0]
    correct = segments(good, np.minimum(first_error[good] - 1, last[good])) + shorter(
        roots[first_error[roots] == frames]
    )
    total = segments(edge, last[edge]) + shorter(roots)
    return correct[1 : max_length + 1], total[1 : max_length + 1]
