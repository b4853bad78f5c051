"""A result matched to its truth, from which rows and error lists are made with no pixel read again."""

from typing import TYPE_CHECKING, Any

from ..pixels.scan import Tables
from . import aogm
from .aogm import Weights
from .catalog import Metrics, Row, resolve_metrics
from .causes import Share, shares
from .errors import list_errors
from .located import error_table
from .pairing import Pairing

if TYPE_CHECKING:
    import pandas as pd


class Matched:
    """A tracking matched to the truth, as `tragap.match` returns it."""

    def __init__(self, tables: Tables, pairing: Pairing) -> None:
        self.tables, self.pairing, self.tracking = tables, pairing, pairing.tracking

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
        has_points = not (self.tables.truth.has_masks and self.tables.result.has_masks)
        return row | {metric: further[metric] for metric in resolve_metrics(metrics, bool(pairing.seg), has_points)}

    def causes(self, weights: Weights = None) -> dict[str, Share]:
        """The `count`, `cost` and `tra_lost` of each cause of errors, in the order of `CAUSES`."""
        weights = aogm.resolve_weights(weights)
        errors = list_errors(self.pairing, self.tables.truth)
        return shares(self.pairing, errors, weights, aogm.costs(self.pairing, weights)["aogm_0"])

    def errors(self, weights: Weights = None) -> "pd.DataFrame":
        """A row for each counted error and switch: its kind, frame, labels on both sides, position, cost and cause."""
        centre = self.tables.result.centre[self.pairing.counted]
        return error_table(self.pairing, self.tables.truth, centre, aogm.resolve_weights(weights))
