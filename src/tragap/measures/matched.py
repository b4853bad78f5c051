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
    """A tracking matched to the truth, as `tragap.match` returns it.

    `tables` holds both sides' objects and `pairing` their graphs. `weights` and `metrics` are the methods' defaults.

    >>> import tragap
    >>> matched = tragap.match([[[1]], [[1]], [[1]]], [[[1]], [[0]], [[1]]])
    >>> round(matched.score()["tra"], 3), len(matched.errors())
    (0.606, 3)
    """

    def __init__(self, tables: Tables, pairing: Pairing, weights: Weights = None, metrics: Metrics = None) -> None:
        self.tables, self.pairing, self.tracking = tables, pairing, pairing.tracking
        self._weights, self._metrics = weights, metrics

    def score(self, weights: Weights = None, name: str = "tracking", *, metrics: Metrics = None) -> dict[str, Any]:
        """The row of scores and counts, as `score_tracking` returns it.

        weights: overrides for some of `AOGM_WEIGHTS`, in place of those given to `match`.
        name: the row's `name`.
        metrics: `"all"` or the names of further measures, in place of those given to `match`.

        >>> import tragap
        >>> round(tragap.match([[[1]], [[1]], [[1]]], [[[1]], [[0]], [[1]]]).score({"fn": 2})["tra"], 3)
        0.444
        """
        pairing, weights = self.pairing, self._resolved(weights)
        has_points = not (self.tables.truth.has_masks and self.tables.result.has_masks)
        names = resolve_metrics(self._metrics if metrics is None else metrics, bool(pairing.seg), has_points)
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
        return row | {metric: further[metric] for metric in names}

    def causes(self, weights: Weights = None) -> dict[str, Share]:
        """The `count`, `cost` and `tra_lost` of each of the eight causes of errors.

        weights: as in `score`.

        >>> import tragap
        >>> tragap.match([[[1]], [[1]]], [[[1]], [[2]]]).causes()["broken link"].cost
        1.5
        """
        weights = self._resolved(weights)
        errors = list_errors(self.pairing, self.tables.truth)
        return shares(self.pairing, errors, weights, aogm.costs(self.pairing, weights)["aogm_0"])

    def errors(self, weights: Weights = None) -> "pd.DataFrame":
        """A row for each counted error and switch: its kind, frame, labels on both sides, position, cost and cause.

        weights: as in `score`.

        >>> import tragap
        >>> tragap.match([[[1]], [[1]]], [[[1]], [[0]]]).errors()[["kind", "frame", "cost", "cause"]]
          kind  frame  cost   cause
        0   fn      1  10.0  missed
        1   ea      1   1.5  missed
        """
        centre = self.tables.result.centre[self.pairing.counted]
        return error_table(self.pairing, self.tables.truth, centre, self._resolved(weights))

    def _resolved(self, weights: Weights) -> dict[str, float]:
        return aogm.resolve_weights(self._weights if weights is None else weights)
