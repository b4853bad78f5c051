"""Many scores against one truth, and many sets of links on one segmentation."""

from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._util.arrays import follow
from ._util.problems import InputError
from .evaluation import Evaluation, Side, Tracked, is_table
from .linking import Tracks
from .measures.aogm import Weights
from .measures.catalog import Metrics
from .measures.detections import Detections
from .measures.matched import Matched
from .measures.rules import Rules
from .pixels.movie import HeldMovie
from .scoring import scores_table
from .tracks.edges import predecessors
from .tracks.lineage import Lineage
from .tracks.nearby import VoxelSize
from .tracks.points import Points
from .tracks.tabulate import objects_of

if TYPE_CHECKING:
    import pandas as pd


class Usual(Enum):
    """Stands for the scorer's own value of an option, since None is a value of several."""

    USUAL = "usual"

    def __repr__(self) -> str:
        return "<the scorer's>"


USUAL = Usual.USUAL


class _Options(NamedTuple):
    weights: Weights
    convention: str
    metrics: Metrics
    border: int
    sparse: bool
    seg_truth: Any
    matcher: str | None
    iou_threshold: float | None
    radius: float | None
    voxel_size: VoxelSize


class Scorer:
    """Scores many results against one truth, whose pixels are read once.

    gt_masks, gt_lineage: the truth, as in `score_tracking`.
    weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size: as in
        `score_tracking`. Each call may override them.

    >>> import tragap
    >>> scorer = tragap.Scorer([[[1, 2]], [[1, 2]]], metrics="edge_recall")
    >>> [scorer.score([[[1, 2]], second])["edge_recall"] for second in ([[1, 2]], [[1, 3]])]
    [1.0, 0.5]
    """

    def __init__(
        self,
        gt_masks: Tracked,
        gt_lineage: Lineage = None,
        weights: Weights = None,
        *,
        convention: str = "ctc",
        metrics: Metrics = None,
        border: int = 0,
        sparse: bool = False,
        seg_truth: Any = None,
        matcher: str | None = None,
        iou_threshold: float | None = None,
        radius: float | None = None,
        voxel_size: VoxelSize = None,
    ) -> None:
        metrics = metrics if metrics is None or isinstance(metrics, str) else list(metrics)
        self._options = _Options(
            weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size
        )
        self._truth = truth = Side(gt_masks, gt_lineage, "the truth")
        if not isinstance(truth.found, Points):
            truth.found = HeldMovie(truth.found, truth.role)
        self._objects = objects_of(truth.found, truth.role)
        # A matcher's setting may be meant for calls that name that matcher, so until then only its value is checked.
        Rules("iou", iou_threshold)
        Rules("point", None, radius)
        checked = self._evaluation_with(self._options._replace(iou_threshold=None, radius=None))
        self._options = self._options._replace(seg_truth=checked.seg_truth)  # which is read once
        truth.graph(self._objects, convention)  # so that a lineage's faults are told now

    def score(
        self,
        pred_masks: Tracked,
        pred_lineage: Lineage = None,
        name: str = "tracking",
        *,
        weights: Weights | Usual = USUAL,
        convention: str | Usual = USUAL,
        metrics: Metrics | Usual = USUAL,
        border: int | Usual = USUAL,
        sparse: bool | Usual = USUAL,
        seg_truth: Any = USUAL,
        matcher: str | Usual | None = USUAL,
        iou_threshold: float | Usual | None = USUAL,
        radius: float | Usual | None = USUAL,
        voxel_size: VoxelSize | Usual = USUAL,
    ) -> dict[str, Any]:
        """The row of one tracking, as `score_tracking` returns it.

        pred_masks, pred_lineage, name: as in `score_tracking`.
        weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size: in place
            of the scorer's own, for this call.

        >>> import tragap
        >>> tragap.Scorer([[[1, 0]]]).score([[[1, 2]]], sparse=True)["det"]
        1.0
        """
        evaluation = self._evaluation(
            weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size
        )
        return evaluation.match(Side(pred_masks, pred_lineage, "the result")).score(name=name)

    def sweep(
        self,
        segmentation: "Tracked | pd.DataFrame",
        thresholds: Iterable[float] | None = None,
        *,
        reaches: Iterable[float] | None = None,
        weights: Weights | Usual = USUAL,
        convention: str | Usual = USUAL,
        metrics: Metrics | Usual = USUAL,
        border: int | Usual = USUAL,
        sparse: bool | Usual = USUAL,
        seg_truth: Any = USUAL,
        matcher: str | Usual | None = USUAL,
        iou_threshold: float | Usual | None = USUAL,
        radius: float | Usual | None = USUAL,
        voxel_size: VoxelSize | Usual = USUAL,
    ) -> "pd.DataFrame":
        """The stitcher's row at each setting, best first.

        segmentation: masks, a DataFrame of points with `t` and `(z,) y, x`, or a `Tracks`, whose edges are not used.
        thresholds: for masks, values for the least IoU of a link.
        reaches: for points, values for the longest link, as multiples of the median distance between neighbours.
        weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size: in place
            of the scorer's own, for this call.

        >>> import tragap
        >>> truth = tragap.Tracks({"t": [0, 0, 1, 1], "y": [0, 0, 3, 3], "x": [0, 10, 0, 10]}, [(0, 2), (1, 3)])
        >>> tragap.Scorer(truth).sweep(truth.detections, reaches=[0.25, 0.5])[["name", "reach", "ea"]]
                     name  reach  ea
        0  point-stitcher   0.50   0
        1  point-stitcher   0.25   2
        """
        evaluation = self._evaluation(
            weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size
        )
        side = Side.unlinked(segmentation)
        settings, others = (thresholds, reaches) if side.has_masks else (reaches, thresholds)
        if settings is None or others is not None:
            wanted = (
                "masks, so give thresholds and no reaches"
                if side.has_masks
                else "points, so give reaches and no thresholds"
            )
            raise InputError(f"the segmentation is {wanted}")
        return scores_table(evaluation.stitch(side, settings)[0])

    def on(
        self,
        segmentation: "Tracked | pd.DataFrame",
        *,
        weights: Weights | Usual = USUAL,
        convention: str | Usual = USUAL,
        metrics: Metrics | Usual = USUAL,
        border: int | Usual = USUAL,
        sparse: bool | Usual = USUAL,
        seg_truth: Any = USUAL,
        matcher: str | Usual | None = USUAL,
        iou_threshold: float | Usual | None = USUAL,
        radius: float | Usual | None = USUAL,
        voxel_size: VoxelSize | Usual = USUAL,
    ) -> "LinkScorer":
        """Match a segmentation to the truth once, to score many sets of edges between its detections.

        segmentation: masks, a DataFrame of points with `t` and `(z,) y, x`, or a `Tracks`, whose edges are not used.
        weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size: in place
            of the scorer's own, for this call.

        >>> import tragap
        >>> links = tragap.Scorer([[[1, 2]], [[1, 2]]]).on([[[1, 2]], [[8, 7]]])
        >>> links.detections["label"].tolist()
        [1, 2, 7, 8]
        >>> links.score([(0, 3), (1, 2)])["tra"]
        1.0
        """
        evaluation = self._evaluation(
            weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius, voxel_size
        )
        given = Tracks(segmentation, ()) if is_table(segmentation) else segmentation
        matched = evaluation.detect(Side.unlinked(given), geometry=True)
        return LinkScorer(matched, given if isinstance(given, Tracks) else None)

    @cached_property
    def _usual(self) -> Evaluation:
        return self._evaluation_with(self._options)

    def _evaluation(self, *values: Any) -> Evaluation:
        """`values` are those of `_Options`, in order."""
        given = {name: value for name, value in zip(_Options._fields, values, strict=True) if value is not USUAL}
        if not given:
            return self._usual
        if given.get("radius") is not None:
            given = {"matcher": "point"} | given
        # Another matcher does not inherit the settings of the scorer's own.
        if given.get("matcher") not in (None, "point"):
            given = {"radius": None, "voxel_size": None} | given
        if given.get("matcher", "iou") != "iou":
            given = {"iou_threshold": None} | given
        return self._evaluation_with(self._options._replace(**given))

    def _evaluation_with(self, o: _Options) -> Evaluation:
        rules = Rules(o.matcher, o.iou_threshold, o.radius, o.voxel_size, o.border, o.sparse)
        return Evaluation(self._truth, rules, o.convention, o.weights, o.metrics, o.seg_truth, self._objects)


class LinkScorer:
    """Scores edges between detections that are already matched to the truth, as `Scorer.on` returns it."""

    def __init__(self, matched: Detections, tracks: Tracks | None) -> None:
        self._matched, self._tracks = matched, tracks
        self._vertex = None if tracks is None else tracks._vertices()
        self._checked_index: object = None

    @cached_property
    def _rows(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._matched.tables.result.columns() if self._tracks is None else self._tracks.detections)

    @cached_property
    def detections(self) -> "pd.DataFrame":
        """The rows that edges refer to: `tragap.detections` of the masks, or else the rows that were given."""
        table = self._rows.copy(deep=False)
        self._checked_index = table.index
        return table

    def score(
        self, edges: Any, name: str = "tracking", *, weights: Weights = None, metrics: Metrics = None
    ) -> dict[str, Any]:
        """The row that `score_tracking` would give these detections with these edges. It touches no pixel.

        edges: pairs of row positions in `detections`, the earlier first.
        name: the row's `name`.
        weights, metrics: in place of the scorer's own, for this call.

        >>> import tragap
        >>> tragap.Scorer([[[1]], [[1]]]).on([[[5]], [[6]]]).score([], metrics="edge_recall")["edge_recall"]
        0.0
        """
        return self.match(edges).score(weights, name, metrics=metrics)

    def match(self, edges: Any) -> Matched:
        """The `Matched` of these detections with these edges, for causes and located errors.

        edges: as in `score`.

        >>> import tragap
        >>> tragap.Scorer([[[1]], [[1]]]).on([[[5]], [[6]]]).match([]).causes()["broken link"].count
        1
        """
        self._check_rows()
        if (vertex := self._vertex) is None:
            return self._matched.linked(edges)
        previous = np.empty_like(vertex)
        previous[vertex] = follow(vertex, predecessors(edges, self._matched.tables.result.frame[vertex]))
        return self._matched.following(previous)

    def _check_rows(self) -> None:
        """Rows that a linker has sorted or dropped in place would give its edges another meaning."""
        if self._checked_index is None or (table := self.detections).index is self._checked_index:
            return
        for name in ("t", "label") if "label" in self._rows else "tzyx":
            if name in table and name in self._rows and not np.array_equal(table[name], self._rows[name]):
                raise InputError("the rows of detections were changed in place; sort or filter a copy, and map back")
        self._checked_index = table.index
