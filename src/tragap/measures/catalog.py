"""Every further measure by name. A new measure is a function and a line here."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import fsum, isnan
from typing import Any, NamedTuple

from .._util.arrays import ratio
from .._util.problems import InputError, check_choice
from . import aogm, biology, edges, identity, tracklets
from .pairing import Pairing

Metrics = str | Iterable[str] | None


class Row(dict[str, Any]):
    """A row in the making, which computes a measure when it is first looked up."""

    def __init__(self, values: Mapping[str, Any], pairing: Pairing, weights: Mapping[str, float]) -> None:
        super().__init__(values)
        self.pairing, self.weights = pairing, weights

    def __missing__(self, name: str) -> float:
        self[name] = float(MEASURES[name].compute(self)) if len(self.pairing.truth) else float("nan")
        return self[name]


class Measure(NamedTuple):
    compute: Callable[[Row], float]
    meaning: str
    needs_seg_truth: bool = False


def _of(function: Callable[[Pairing], float], meaning: str) -> Measure:
    return Measure(lambda row: function(row.pairing), meaning)


def _lnk(row: Row) -> float:
    return aogm.score(aogm.weighted(row, row.weights, "ed", "ea", "ec"), row.weights["ea"] * row["n_gt_edges"])


def _tra_bridged(row: Row) -> float:
    return aogm.score(aogm.bridged_cost(row.pairing, row, row.weights), row["aogm_0"])


def _seg(row: Row) -> float:
    seg = row.pairing.seg
    return float("nan") if seg is None else ratio(fsum(seg.iou.tolist()), len(seg.iou))


def _bio(row: Row) -> float:
    defined = [row[name] for name in ("ct", "tf", "bc1", "cca") if not isnan(row[name])]
    return ratio(fsum(defined), len(defined))


def _mean_of(a: str, b: str) -> Callable[[Row], float]:
    return lambda row: (row[a] + row[b]) / 2


MEASURES = {
    "lnk": Measure(_lnk, "TRA for the links alone"),
    "ct": _of(biology.complete_tracks, "tracks that are right from first frame to last"),
    "tf": _of(biology.track_fractions, "the longest part of a track that is followed without a break"),
    **{
        f"bc{i}": _of(partial(biology.branching_correctness, tolerance=i), f"divisions found at most {i} frames off")
        for i in range(4)
    },
    "cca": _of(biology.cell_cycle_accuracy, "how alike the distributions of cell cycle length are"),
    "hota": _of(identity.hota, "detection and identity, equally weighted"),
    "chota": _of(identity.chota, "HOTA with ancestors and descendants counted as one identity"),
    "idf1": _of(identity.idf1, "objects that carry the right identity"),
    "mota": _of(identity.mota, "one minus the misses, extras, merges and switches for each object"),
    "division_precision": _of(tracklets.division_precision, "reported divisions that are real"),
    "division_recall": _of(tracklets.division_recall, "real divisions that are reported"),
    "division_f1": _of(tracklets.division_f1, "division precision and recall in one number"),
    "track_purity": _of(tracklets.track_purity, "how much of a result track stays on one cell"),
    "target_effectiveness": _of(tracklets.target_effectiveness, "how much of a true track one result track covers"),
    "complete_lineages": _of(tracklets.complete_lineages, "whole lineages with no error"),
    "complete_tracklets": _of(tracklets.complete_tracklets, "stretches between divisions with no error"),
    "edge_precision": _of(edges.edge_precision, "reported links that are real"),
    "edge_recall": _of(edges.edge_recall, "real links that are reported"),
    "edge_jaccard": _of(edges.edge_jaccard, "right links, among all that are real or reported"),
    "tra_bridged": Measure(_tra_bridged, "TRA with credit for right links across a missed cell"),
    "bio": Measure(_bio, "the mean of CT, TF, BC(1) and CCA"),
    "op_clb": Measure(_mean_of("lnk", "bio"), "the mean of LNK and BIO"),
    "seg": Measure(_seg, "how well the outlines fit (mean IoU)", True),
    "op_csb": Measure(_mean_of("det", "seg"), "the mean of DET and SEG", True),
    "op_ctb": Measure(_mean_of("seg", "tra"), "the mean of SEG and TRA", True),
}
BASIC_SCORES = {"tra": "tracking", "det": "detection", "tra_ceiling": "the best TRA that any links give these masks"}
"""The scores of every row, with their meanings."""
SCORES = (*BASIC_SCORES, *MEASURES)
"""Every column in which more is better. No count is among them, since an empty result would win it."""


def wants_seg_truth(metrics: Metrics) -> bool:
    return metrics is not None and any(MEASURES[name].needs_seg_truth for name in resolve_metrics(metrics, True))


def resolve_metrics(metrics: Metrics, has_seg_truth: bool, has_points: bool = False) -> list[str]:
    """The measures to add to a row. Outlines given with no list of measures ask for those that use them.

    Where a side is points, a measure that needs outlines may be named without them, and is NaN.
    """
    if metrics is None:
        return [name for name, measure in MEASURES.items() if measure.needs_seg_truth and has_seg_truth]
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    for name in names:
        check_choice("measure", name, ["all", *MEASURES])
        if name != "all" and MEASURES[name].needs_seg_truth and not has_seg_truth and not has_points:
            raise InputError(f"the measure {name} needs seg_truth, the challenge's NN_GT/SEG folder")
    if "all" in names:
        return [
            name for name, measure in MEASURES.items() if has_seg_truth or not measure.needs_seg_truth or name in names
        ]
    return list(dict.fromkeys(names))
