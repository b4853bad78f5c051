"""A result matched to its truth, from which rows and error lists are made with no pixel read again."""

from typing import TYPE_CHECKING, Any

from ..pixels.scan import Tables
from ..tracks.graph import Graph
from ..tracks.stitcher import Links, chains
from . import aogm
from .aogm import Weights
from .catalog import Metrics, Row, resolve_metrics
from .causes import Share, shares
from .errors import list_errors
from .located import error_table
from .matching import Rules, match_objects
from .pairing import Pairing

if TYPE_CHECKING:
    import pandas as pd


class Detections:
    """The truth's graph and the matched masks: what all trackings of one segmentation share."""

    def __init__(self, tables: Tables, truth: Graph, rules: Rules) -> None:
        self.tables, self.truth, self.rules = tables, truth, rules
        self.matching, self.counted = match_objects(tables, rules)

    def labelled(self, lineage: dict[int, int]) -> "Matched":
        """The tracking that the result's own labels and lineage give."""
        return Matched(self, Graph.from_labels(self.tables.result, lineage, self.truth.convention))

    def stitched(self, links: Links, threshold: float) -> "Matched":
        previous = links.kept(threshold)
        return Matched(self, Graph.from_chains(self.tables.result, previous, chains(previous), self.truth.convention))


class Matched:
    """A tracking matched to the truth, as `tragap.match` returns it."""

    def __init__(self, detections: Detections, result: Graph) -> None:
        self.tables, self.tracking = detections.tables, result
        self.pairing = Pairing(
            detections.truth, result, detections.counted, detections.matching, self.tables.seg, detections.rules.sparse
        )

    def score(self, weights: Weights = None, name: str = "tracking", *, metrics: Metrics = None) -> dict[str, Any]:
        """The row of scores and counts, with the further measures that `metrics` names."""
        pairing, weights = self.pairing, aogm.resolve_weights(weights)
        costs, convention = aogm.costs(pairing, weights), pairing.truth.convention
        least = costs["aogm_d"] + weights["ea"] * aogm.unreachable_edges(pairing)
        row = {
            "name": name,
            "det": aogm.score(costs["aogm_d"], costs["aogm_d0"], convention),
            "tra": aogm.score(costs["aogm"], costs["aogm_0"], convention),
            "tra_ceiling": aogm.score(least, costs["aogm_0"], convention),
            **aogm.switch_counts(pairing),
            **costs,
        }
        further = Row(row, pairing, weights)
        return row | {metric: further[metric] for metric in resolve_metrics(metrics, pairing.seg is not None)}

    def causes(self, weights: Weights = None) -> dict[str, Share]:
        """The `count`, `cost` and `tra_lost` of each cause of errors, in the order of `CAUSES`."""
        weights = aogm.resolve_weights(weights)
        errors = list_errors(self.pairing, self.tables.truth)
        return shares(self.pairing, errors, weights, aogm.costs(self.pairing, weights)["aogm_0"])

    def errors(self, weights: Weights = None) -> "pd.DataFrame":
        """A row for each counted error and switch: its kind, frame, labels on both sides, position, cost and cause."""
        centre = self.tables.result.centre[self.pairing.counted]
        return error_table(self.pairing, self.tables.truth, centre, aogm.resolve_weights(weights))
