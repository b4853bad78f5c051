"""Each counted error and switch, as arrays of vertices."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array, follow, group_starts
from ..pixels.tables import Objects
from .pairing import Pairing

KINDS = ("fn", "fp", "ns", "ed", "ea", "ec", "switch")


class Errors(NamedTuple):
    """Vertices on both sides, -1 where there is none. An edge lies at its later end, and came from `*_before`."""

    kind: Array
    truth: Array
    result: Array
    truth_before: Array
    result_before: Array


def list_errors(p: Pairing, truth_objects: Objects) -> Errors:
    return Errors(*map(np.concatenate, zip(*_by_kind(p, truth_objects), strict=True)))


def _by_kind(p: Pairing, truth_objects: Objects) -> Iterator[tuple[Array, ...]]:
    detector, truth_of = p.matching.detector, p.matching.truth_of

    def rows(kind: str, vertex: Array, before: Array | None = None, *, in_truth: bool = True) -> tuple[Array, ...]:
        before = np.full(len(vertex), -1) if before is None else before
        other, other_before = (follow(detector if in_truth else truth_of, side) for side in (vertex, before))
        sides = (vertex, other, before, other_before) if in_truth else (other, vertex, other_before, before)
        return np.full(len(vertex), KINDS.index(kind)), *sides

    yield rows("fn", (detector < 0).nonzero()[0])
    yield rows("fp", (p.matching.hits == 0).nonzero()[0], in_truth=False)
    merged = ((detector >= 0) & (p.matching.partner < 0)).nonzero()[0]
    merged = merged[np.lexsort((truth_objects.ranks(merged), detector[merged]))]
    yield rows("ns", merged[~group_starts(detector[merged])])
    charged = p.result.has_edge if p.result.convention == "spacr" else p.carried
    false = (charged & ~follow(p.found, truth_of, False)).nonzero()[0]
    yield rows("ed", false, p.result.previous[false], in_truth=False)
    for kind, mask in (("ea", p.truth.has_edge & ~p.found), ("ec", p.wrong_kind)):
        yield rows(kind, mask.nonzero()[0], p.truth.previous[mask])
    yield rows("switch", *p.switches[::-1])


def frames_of(p: Pairing, truth: Array, result: Array) -> Array:
    return np.maximum(follow(p.truth.frame, truth), follow(p.result.frame, result))


def costs_of(errors: Errors, weights: Mapping[str, float]) -> Array:
    return np.array([weights.get(kind, 0.0) for kind in KINDS])[errors.kind]
