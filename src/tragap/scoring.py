"""The public calls that score a tracking or a segmentation against the truth."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.problems import InputError
from .io.frames.seg_folder import open_seg_truth
from .measures import aogm
from .measures.aogm import Weights
from .measures.catalog import Metrics, resolve_metrics
from .measures.detections import Detections
from .measures.matched import Matched
from .measures.rules import Rules
from .pixels.movie import HeldMovie, Masks, fitted, stream
from .pixels.scan import scan_one
from .pixels.tables import Objects
from .stitching import stitched_outputs
from .tracks import stitcher
from .tracks.graph import Graph, check_convention
from .tracks.lineage import Lineage, clean
from .tracks.tabulate import tabulate

if TYPE_CHECKING:
    import pandas as pd

    from ._util.arrays import Array

Vertex = tuple[int, int]
_LEADING = ("name", "det", "tra", "switches", "tracks_with_switches")


class Evaluation:
    """A truth and the options to score against it, all checked before a pixel is read.

    convention: `"ctc"`, the Cell Tracking Challenge's, or `"spacr"`.
    weights: overrides for some of `AOGM_WEIGHTS`.
    metrics: `"all"`, or the names of further measures to add to each row.
    border: unmatched result objects that lie wholly within this many pixels of the x or y edge are free.
    sparse: all unmatched result objects are free.
    seg_truth: outlines for SEG: the challenge's `NN_GT/SEG` folder, a movie, or `{frame or (frame, z): labels}`.
    matcher, iou_threshold, radius, voxel_size: as in `match`.
    known_truth: the truth's object table, if it has been made before.
    """

    def __init__(
        self,
        gt_masks: Masks,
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
        voxel_size: Sequence[float] | None = None,
        known_truth: Objects | None = None,
    ) -> None:
        check_convention(convention)
        self._masks, self._lineage, self._convention = gt_masks, clean(gt_lineage), convention
        self._weights = aogm.resolve_weights(weights)
        self._metrics = resolve_metrics(metrics, seg_truth is not None)
        self._rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
        self._seg_truth = None if seg_truth is None else open_seg_truth(seg_truth, getattr(gt_masks, "first_number", 0))
        self._objects = known_truth
        self._graph: Graph | None = None

    def detect(self, masks: Masks, role: str, *, motion: bool = False, geometry: bool = False) -> Detections:
        tables = tabulate(
            self._masks,
            masks,
            role=role,
            geometry=geometry or self._rules.needs_geometry,
            motion=motion,
            seg_truth=self._seg_truth,
            known_truth=self._objects,
        )
        if self._graph is None:
            self._graph = Graph.from_labels(tables.truth, self._lineage, self._convention)
        return Detections(tables, self._graph, self._rules)

    def match(self, pred_masks: Masks, pred_lineage: Lineage = None, *, geometry: bool = True) -> Matched:
        """Match a tracking. `Matched.errors` needs the geometry."""
        lineage = clean(pred_lineage)
        return self.detect(pred_masks, "the result", geometry=geometry).labelled(lineage)

    def score(self, pred_masks: Masks, pred_lineage: Lineage = None, name: str = "tracking") -> dict[str, Any]:
        return self.row(self.match(pred_masks, pred_lineage, geometry=False), name)

    def stitch(
        self, segmentation: Masks, thresholds: Iterable[float], name: str = stitcher.NAME
    ) -> tuple[list[dict[str, Any]], Objects, stitcher.Links]:
        if not isinstance(thresholds, Iterable):
            raise InputError(f"thresholds must be a list of numbers, not {thresholds!r}")
        thresholds = [stitcher.check_threshold(threshold) for threshold in thresholds]
        detections = self.detect(segmentation, "the segmentation", motion=True)
        rows = [self.row(detections.stitched(t), name) | {"iou_threshold": t} for t in thresholds]
        return rows, detections.tables.result, detections.links

    def row(self, matched: Matched, name: str) -> dict[str, Any]:
        return matched.score(self._weights, name, metrics=self._metrics)


class Scorer:
    """Scores many results against one truth, whose pixels are read once.

    It takes the options of `score_tracking`, and each call may override them.
    """

    def __init__(self, gt_masks: Masks, gt_lineage: Lineage = None, weights: Weights = None, **options: Any) -> None:
        self._masks = HeldMovie(gt_masks, "the truth")
        objects = scan_one(stream(self._masks, "the truth"), geometry=True)[0]
        options.update(gt_lineage=clean(gt_lineage), weights=weights, known_truth=objects)
        self._options = options
        self._usual = Evaluation(self._masks, **self._options)

    def score(
        self, pred_masks: Masks, pred_lineage: Lineage = None, name: str = "tracking", **options: Any
    ) -> dict[str, Any]:
        """The row of one tracking."""
        return self._evaluation(options).score(pred_masks, pred_lineage, name)

    def sweep(self, segmentation: Masks, thresholds: Iterable[float], **options: Any) -> "pd.DataFrame":
        """The stitcher's row at each threshold, best first."""
        return scores_table(self._evaluation(options).stitch(segmentation, thresholds)[0])

    def _evaluation(self, options: dict[str, Any]) -> Evaluation:
        return Evaluation(self._masks, **self._options | options) if options else self._usual


def score_tracking(
    gt_masks: Masks,
    pred_masks: Masks,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    name: str = "tracking",
    **options: Any,
) -> dict[str, Any]:
    """A row with `name, det, tra, tra_ceiling`, the switches and the costs.

    The options are `convention`, `metrics`, `border`, `sparse`, `seg_truth` and those of `match`; see `Evaluation`.
    """
    return Evaluation(gt_masks, gt_lineage, weights, **options).score(pred_masks, pred_lineage, name)


def score_stitcher(
    gt_masks: Masks,
    segmentation: Masks,
    gt_lineage: Lineage = None,
    iou_threshold: float = 0.1,
    weights: Weights = None,
    name: str = stitcher.NAME,
    **options: Any,
) -> tuple[dict[str, Any], "Array", "pd.DataFrame"]:
    """Stitch a segmentation and score it: the row of `score_tracking`, then what `stitch_by_iou` returns."""
    evaluation, threshold = (
        Evaluation(gt_masks, gt_lineage, weights, **options),
        stitcher.check_threshold(iou_threshold),
    )
    movie = HeldMovie(fitted(segmentation, gt_masks), "the segmentation")
    (row,), objects, links = evaluation.stitch(movie, [threshold], name)
    return row, *stitched_outputs(movie, objects, links, threshold)


def sweep_thresholds(
    gt_masks: Masks, segmentation: Masks, thresholds: Iterable[float], gt_lineage: Lineage = None, **options: Any
) -> "pd.DataFrame":
    """The stitcher's row at each threshold, best first. Pixels are read once. Options as in `score_tracking`."""
    return scores_table(Evaluation(gt_masks, gt_lineage, **options).stitch(segmentation, thresholds)[0])


def scores_table(rows: Iterable[Mapping[str, Any]]) -> "pd.DataFrame":
    """Rows as a table, best `tra` first."""
    import pandas as pd

    table = pd.DataFrame(list(rows))
    leading = [column for column in _LEADING if column in table or table.empty]
    table = table.reindex(columns=[*leading, *(column for column in table if column not in leading)])
    return table.sort_values("tra", ascending=False, kind="stable", ignore_index=True) if "tra" in table else table


def match(
    gt_masks: Masks,
    pred_masks: Masks,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    *,
    matcher: str | None = None,
    **options: Any,
) -> Matched:
    """Match a tracking to the truth once, for scores, located errors and complete tracks by length.

    `"ctc"` matches a result object to every truth object that it covers by more than half. `"iou"` matches one to
    one, among pairs of at least `iou_threshold` (0.5). `"point"` matches one to one, among centroids within
    `radius`, in the units of `voxel_size` (pixels). Also takes `convention`, `border`, `sparse` and `seg_truth`.
    """
    return Evaluation(gt_masks, gt_lineage, matcher=matcher, **options).match(pred_masks, pred_lineage)


def aogm_costs(
    gt_masks: Masks,
    pred_masks: Masks,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    **options: Any,
) -> dict[str, Any]:
    """The six counts, the sizes of both graphs and the weighted costs. Takes `convention`, `border` and `sparse`."""
    resolved = aogm.resolve_weights(weights)
    matched = Evaluation(gt_masks, gt_lineage, **options).match(pred_masks, pred_lineage, geometry=False)
    return aogm.costs(matched.pairing, resolved)


def det_score(
    gt_masks: Masks,
    pred_masks: Masks,
    weights: Weights = None,
    costs: Mapping[str, Any] | None = None,
    *,
    convention: str = "ctc",
    **options: Any,
) -> float:
    """DET. Given `costs` from `aogm_costs`, it measures nothing again."""
    check_convention(convention)
    costs = costs or aogm_costs(gt_masks, pred_masks, weights=weights, convention=convention, **options)
    return aogm.score(costs["aogm_d"], costs["aogm_d0"], convention)


def tra_score(
    gt_masks: Masks,
    pred_masks: Masks,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    costs: Mapping[str, Any] | None = None,
    *,
    convention: str = "ctc",
    **options: Any,
) -> float:
    """TRA. Given `costs` from `aogm_costs`, it measures nothing again."""
    check_convention(convention)
    costs = costs or aogm_costs(
        gt_masks, pred_masks, gt_lineage, pred_lineage, weights, convention=convention, **options
    )
    return aogm.score(costs["aogm"], costs["aogm_0"], convention)


def identity_switches(
    gt_masks: Masks, pred_masks: Masks, *, pred_lineage: Lineage = None, convention: str = "ctc"
) -> dict[str, int]:
    """How often the result's identity changes along a truth label, on how many labels, and of how many."""
    matched = Evaluation(gt_masks, convention=convention).match(pred_masks, pred_lineage, geometry=False)
    return aogm.switch_counts(matched.pairing)


def match_vertices(gt_masks: Masks, pred_masks: Masks) -> tuple[dict[Vertex, Vertex], dict[Vertex, int]]:
    """The result vertex that detects each truth vertex, and how many each detecting result vertex detects."""
    detections = Evaluation(gt_masks).detect(pred_masks, "the result")
    truth, result = _vertices(detections.tables.truth), _vertices(detections.tables.result)
    detector, hits = detections.matching.detector.tolist(), detections.matching.hits.tolist()
    return (
        {vertex: result[index] for vertex, index in zip(truth, detector, strict=True) if index >= 0},
        {vertex: count for vertex, count in zip(result, hits, strict=True) if count},
    )


def tracking_graph(masks: Masks, lineage: Lineage = None, *, convention: str = "ctc") -> dict[str, Any]:
    """`{"vertices": {(frame, label)}, "edges": {(vertex, vertex): "track" or "division"}}`."""
    check_convention(convention)
    parents = clean(lineage)
    objects = scan_one(stream(masks, "the tracking"))[0]
    graph, vertices = Graph.from_labels(objects, parents, convention), _vertices(objects)
    kinds = np.where(graph.is_division, "division", "track").tolist()
    edges = zip(graph.previous.tolist(), vertices, kinds, strict=True)
    return {"vertices": set(vertices), "edges": {(vertices[a], b): kind for a, b, kind in edges if a >= 0}}


def _vertices(objects: Objects) -> list[Vertex]:
    return list(zip(objects.frame.tolist(), objects.label.tolist(), strict=True))
