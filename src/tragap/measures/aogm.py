"""The cost of editing the result's graph into the truth's (AOGM), and the scores made from it."""

from collections.abc import Mapping
from math import fsum
from typing import Any

import numpy as np

from .._util.problems import InputError, check_choice, check_number
from .pairing import Pairing

AOGM_WEIGHTS = {"ns": 5.0, "fn": 10.0, "fp": 1.0, "ed": 1.0, "ea": 1.5, "ec": 1.0}
OPERATIONS = {
    "ns": "merged cells",
    "fn": "missed cells",
    "fp": "extra objects",
    "ed": "wrong links",
    "ea": "missing links",
    "ec": "links of the wrong kind",
}
Weights = Mapping[str, float] | None


def resolve_weights(weights: Weights) -> dict[str, float]:
    if weights is not None and not isinstance(weights, Mapping):
        raise InputError(f"weights must map some of {', '.join(AOGM_WEIGHTS)} to numbers")
    resolved = dict(AOGM_WEIGHTS)
    for key, value in (weights or {}).items():
        check_choice("weight", key, AOGM_WEIGHTS)
        resolved[key] = check_number(f"weight {key}", value)
    return resolved


def costs(pairing: Pairing, weights: Mapping[str, float]) -> dict[str, Any]:
    truth, result = pairing.truth, pairing.result
    carried, found, wrong_kind = (
        int(np.count_nonzero(mask)) for mask in (pairing.carried, pairing.found, pairing.wrong_kind)
    )
    unmatched = result.edge_count - carried
    counts = {
        **pairing.matching.counts,
        "ed": carried - found + (unmatched if result.convention == "spacr" else 0),
        "ea": truth.edge_count - found,
        "ec": wrong_kind,
        "ed_unmatched": unmatched,
        "n_gt_vertices": len(truth),
        "n_pred_vertices": len(result),
        "n_gt_edges": truth.edge_count,
        "n_pred_edges": result.edge_count,
    }
    return counts | totals(counts, weights)


def totals(counts: Mapping[str, Any], weights: Mapping[str, float]) -> dict[str, float]:
    """The weighted costs of a result, and of an empty one."""
    aogm_d, aogm_d0 = weighted(counts, weights, "ns", "fn", "fp"), weights["fn"] * counts["n_gt_vertices"]
    return {
        "aogm_d": aogm_d,
        "aogm_d0": aogm_d0,
        "aogm": aogm_d + weighted(counts, weights, "ed", "ea", "ec"),
        "aogm_0": aogm_d0 + weights["ea"] * counts["n_gt_edges"],
    }


def weighted(counts: Mapping[str, Any], weights: Mapping[str, float], *kinds: str) -> float:
    # Exact, so that no result depends on how a release of Python rounds its sums.
    return fsum(weights[kind] * counts[kind] for kind in kinds)


def score(cost: float, cost_of_nothing: float, convention: str = "ctc") -> float:
    """One minus a cost as a share of the empty result's, never below 0."""
    if cost_of_nothing <= 0:
        return 1.0 if convention == "spacr" else float("nan")
    return 1 - min(cost, cost_of_nothing) / cost_of_nothing


def unreachable_edges(pairing: Pairing) -> int:
    """The truth edges that no linker could find on these masks."""
    lost = pairing.matching.partner < 0
    return int(np.count_nonzero(pairing.truth.has_edge & (lost | lost[pairing.truth.previous])))


def bridged_cost(pairing: Pairing, counts: Mapping[str, Any], weights: Mapping[str, float]) -> float:
    """`aogm` with right bridges free, and the truth edges that they span found."""
    (ends, spanned), absent = pairing.bridges, ~pairing.found
    charged = pairing.result.has_edge[pairing.matching.partner[ends & absent]]  # a label's pause is no edge
    left = {
        "ed": counts["ed"] - np.count_nonzero(charged),
        "ea": counts["ea"] - np.count_nonzero(spanned & absent),
        "ec": counts["ec"],
    }
    return counts["aogm_d"] + weighted(left, weights, *left)


def switch_counts(pairing: Pairing) -> dict[str, int]:
    tracks = pairing.truth.track[pairing.switches[1]]  # in order
    return {
        "switches": len(tracks),
        "tracks_with_switches": int(np.count_nonzero(np.diff(tracks, prepend=-1))),
        "gt_tracks": len(pairing.truth.labels),
    }
