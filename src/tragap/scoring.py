"""The public calls that score a tracking or a segmentation against the truth."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.naming import IOU_STITCHER
from ._util.problems import InputError
from .evaluation import Evaluation, Side, Tracked, masks_to_stitch
from .measures import aogm
from .measures.aogm import Weights
from .measures.catalog import Metrics
from .measures.matched import Matched
from .measures.rules import Rules
from .pixels.movie import HeldMovie, fitted
from .pixels.tables import Objects
from .stitching import stitched_outputs
from .tracks import stitcher
from .tracks.graph import check_convention
from .tracks.lineage import Lineage
from .tracks.nearby import VoxelSize
from .tracks.points import Points
from .tracks.tabulate import objects_of

if TYPE_CHECKING:
    import pandas as pd

    from ._util.arrays import Array

Vertex = tuple[int, int]
_LEADING = ("name", "det", "tra", "switches", "tracks_with_switches")


def score_tracking(
    gt_masks: Tracked,
    pred_masks: Tracked,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    name: str = "tracking",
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
) -> dict[str, Any]:
    """Score a tracking: a row with `name, det, tra, tra_ceiling`, the switches, the counts and the costs.

    TRA is 1 − AOGM / AOGM₀, at least 0: the weighted cost of editing the result's graph into the truth's, as a share
    of the cost of building that from nothing (Matula et al., PLoS ONE 10, e0144959, 2015). DET leaves the edges out.

    gt_masks, pred_masks: the truth and the result. Each is a `Tracks`, or masks whose labels are tracks: a
        `(T, Y, X)` or `(T, Z, Y, X)` array, or any sequence of frames.
    gt_lineage, pred_lineage: `{child: parent}` for masks. An `InputWarning` tells of entries that make no edge.
    weights: overrides for some of `AOGM_WEIGHTS`.
    name: the row's `name`.
    convention: `"ctc"`, the Cell Tracking Challenge's, or `"spacr"`.
    metrics: `"all"`, or the names of further measures to add to the row.
    border: unmatched result objects that lie wholly within this many pixels of the x or y edge are free.
    sparse: all unmatched result objects are free.
    seg_truth: outlines for SEG: the challenge's `NN_GT/SEG` folder, a movie, or `{frame or (frame, z): labels}`.
    matcher: `"ctc"`, `"iou"` or `"point"`; see `match`. By default it follows from the two sides and `radius`.
    iou_threshold: the least IoU of a match, for `"iou"` (0.5).
    radius: the greatest distance of a match. It selects `"point"`.
    voxel_size: the size of a pixel along `(z,) y, x`, which sets the unit of distances.

    Bad input, and an option that would have no effect, raise an `InputError`.

    >>> import tragap
    >>> truth, result = [[[1, 2]], [[1, 2]]], [[[1, 2]], [[2, 1]]]  # two frames of 1 × 2 pixels; the result swaps
    >>> row = tragap.score_tracking(truth, result, metrics="edge_jaccard")
    >>> round(row["tra"], 3), row["ed"], row["ea"], row["edge_jaccard"]
    (0.884, 2, 2, 0.0)
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    evaluation = Evaluation(Side(gt_masks, gt_lineage, "the truth"), rules, convention, weights, metrics, seg_truth)
    matched = evaluation.refusing_idle_outlines().match(Side(pred_masks, pred_lineage, "the result"))
    del evaluation  # and with it the truth's positions
    return matched.score(name=name)


def score_stitcher(
    gt_masks: Tracked,
    segmentation: Tracked,
    gt_lineage: Lineage = None,
    iou_threshold: float = 0.1,
    weights: Weights = None,
    name: str = IOU_STITCHER,
    *,
    convention: str = "ctc",
    metrics: Metrics = None,
    border: int = 0,
    sparse: bool = False,
    seg_truth: Any = None,
    matcher: str | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> tuple[dict[str, Any], "Array", "pd.DataFrame"]:
    """Link a segmentation by overlap and score it: the row of `score_tracking`, then what `stitch_by_iou` returns.

    segmentation: masks whose labels need mean nothing from one frame to the next.
    iou_threshold: the least IoU of a link.
    gt_masks, gt_lineage, weights, name, convention, metrics, border, sparse, seg_truth, matcher, radius,
        voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> row, tracked, table = tragap.score_stitcher([[[1, 2]], [[1, 2]]], [[[1, 2]], [[8, 7]]])
    >>> row["tra"], tracked.tolist()
    (1.0, [[[1, 2]], [[1, 2]]])
    """
    truth, rules = Side(gt_masks, gt_lineage, "the truth"), Rules(matcher, None, radius, voxel_size, border, sparse)
    evaluation = Evaluation(truth, rules, convention, weights, metrics, seg_truth).refusing_idle_outlines()
    threshold, masks = stitcher.check_threshold(iou_threshold), masks_to_stitch(segmentation)
    movie = HeldMovie(masks if isinstance(truth.found, Points) else fitted(masks, truth.found), "the segmentation")
    (row,), detections = evaluation.stitch(Side.unlinked(movie), [threshold], name)
    return row, *stitched_outputs(movie, detections.tables.result, detections.links, threshold)


def sweep_thresholds(
    gt_masks: Tracked,
    segmentation: Tracked,
    thresholds: Iterable[float],
    gt_lineage: Lineage = None,
    *,
    weights: Weights = None,
    convention: str = "ctc",
    metrics: Metrics = None,
    border: int = 0,
    sparse: bool = False,
    seg_truth: Any = None,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> "pd.DataFrame":
    """The stitcher's row at each threshold, best first. Pixels are read once.

    segmentation: masks whose labels need mean nothing from one frame to the next.
    thresholds: values for the least IoU of a link. Each row has its own as `iou_threshold`.
    gt_masks, gt_lineage, weights, convention, metrics, border, sparse, seg_truth, matcher, iou_threshold, radius,
        voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> movie = [[[1, 1, 0]], [[0, 1, 1]]]
    >>> tragap.sweep_thresholds(movie, movie, [0.5, 0.2])[["iou_threshold", "tra"]]
       iou_threshold       tra
    0            0.2  1.000000
    1            0.5  0.930233
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    evaluation = Evaluation(Side(gt_masks, gt_lineage, "the truth"), rules, convention, weights, metrics, seg_truth)
    masks = Side.unlinked(masks_to_stitch(segmentation))
    return scores_table(evaluation.refusing_idle_outlines().stitch(masks, thresholds)[0])


def scores_table(rows: Iterable[Mapping[str, Any]]) -> "pd.DataFrame":
    """Rows as a table, best `tra` first, with the names and main scores in the first columns.

    rows: what `score_tracking` returns, or any mappings.

    >>> import tragap
    >>> tragap.scores_table([{"tra": 0.8, "name": "old"}, {"tra": 0.9, "name": "new"}])
      name  tra
    0  new  0.9
    1  old  0.8
    """
    import pandas as pd

    table = pd.DataFrame(list(rows))
    leading = [column for column in _LEADING if column in table or table.empty]
    table = table.reindex(columns=[*leading, *(column for column in table if column not in leading)])
    return table.sort_values("tra", ascending=False, kind="stable", ignore_index=True) if "tra" in table else table


def match(
    gt_masks: Tracked,
    pred_masks: Tracked,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    *,
    weights: Weights = None,
    convention: str = "ctc",
    metrics: Metrics = None,
    border: int = 0,
    sparse: bool = False,
    seg_truth: Any = None,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> Matched:
    """Match a tracking to the truth once, for scores, causes, located errors and complete tracks by length.

    matcher: `"ctc"` matches a result object to every truth object that it covers by more than half, or that is a
        point in it; of several result points in a truth object, the one nearest its centroid matches. `"iou"` matches
        one to one, among pairs of at least `iou_threshold` (0.5). `"point"` matches one to one, among centroids within
        `radius`, in the units of `voxel_size` (pixels). The default is `"ctc"`, unless there is a `radius` or neither
        side has masks. Points against points need a `radius`, unless every result point is exactly a truth point.
    weights, metrics: the defaults for the methods of the `Matched`.
    gt_masks, pred_masks, gt_lineage, pred_lineage, convention, border, sparse, seg_truth: as in `score_tracking`.

    >>> import tragap
    >>> truth, result = [[[1, 0, 0]]], [[[0, 0, 1]]]
    >>> tragap.match(truth, result).score()["det"], tragap.match(truth, result, radius=2).score()["det"]
    (0.0, 1.0)
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    evaluation = Evaluation(Side(gt_masks, gt_lineage, "the truth"), rules, convention, weights, metrics, seg_truth)
    return evaluation.match(Side(pred_masks, pred_lineage, "the result"), geometry=True)


def aogm_costs(
    gt_masks: Tracked,
    pred_masks: Tracked,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    *,
    convention: str = "ctc",
    border: int = 0,
    sparse: bool = False,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> dict[str, Any]:
    """The six counts `fn, fp, ns, ed, ea, ec`, the sizes of both graphs, and the weighted costs.

    `aogm` sums all six and `aogm_d` the first three. `aogm_0` and `aogm_d0` are the same for an empty result.

    gt_masks, pred_masks, gt_lineage, pred_lineage, weights, convention, border, sparse, matcher, iou_threshold,
        radius, voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> costs = tragap.aogm_costs([[[1]], [[1]]], [[[1]], [[0]]])
    >>> costs["fn"], costs["ea"], costs["aogm"], costs["aogm_0"]
    (1, 1, 11.5, 21.5)
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    return _costs(gt_masks, pred_masks, gt_lineage, pred_lineage, weights, None, convention, rules)


def det_score(
    gt_masks: Tracked,
    pred_masks: Tracked,
    weights: Weights = None,
    costs: Mapping[str, Any] | None = None,
    *,
    convention: str = "ctc",
    border: int = 0,
    sparse: bool = False,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> float:
    """DET: 1 − `aogm_d` / `aogm_d0`, at least 0, or NaN for an empty truth.

    costs: what `aogm_costs` returned. Nothing is then measured again, and the options for matching are refused.
    gt_masks, pred_masks, weights, convention, border, sparse, matcher, iou_threshold, radius, voxel_size: as in
        `score_tracking`.

    >>> import tragap
    >>> tragap.det_score([[[1, 2]]], [[[1, 0]]])
    0.5
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    costs = _costs(gt_masks, pred_masks, None, None, weights, costs, convention, rules)
    return aogm.score(costs["aogm_d"], costs["aogm_d0"], convention)


def tra_score(
    gt_masks: Tracked,
    pred_masks: Tracked,
    gt_lineage: Lineage = None,
    pred_lineage: Lineage = None,
    weights: Weights = None,
    costs: Mapping[str, Any] | None = None,
    *,
    convention: str = "ctc",
    border: int = 0,
    sparse: bool = False,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> float:
    """TRA: 1 − `aogm` / `aogm_0`, at least 0, or NaN for an empty truth.

    costs: what `aogm_costs` returned. Nothing is then measured again, and the options for matching are refused.
    gt_masks, pred_masks, gt_lineage, pred_lineage, weights, convention, border, sparse, matcher, iou_threshold,
        radius, voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> round(tragap.tra_score([[[1]], [[1]]], [[[1]], [[2]]]), 3)  # 1 − 1.5 / 21.5
    0.93
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size, border, sparse)
    costs = _costs(gt_masks, pred_masks, gt_lineage, pred_lineage, weights, costs, convention, rules)
    return aogm.score(costs["aogm"], costs["aogm_0"], convention)


def _costs(
    gt_masks: Tracked,
    pred_masks: Tracked,
    gt_lineage: Lineage,
    pred_lineage: Lineage,
    weights: Weights,
    known: Mapping[str, Any] | None,
    convention: str,
    rules: Rules,
) -> dict[str, Any]:
    check_convention(convention)
    resolved = aogm.resolve_weights(weights)
    if known is None or not len(known):
        evaluation = Evaluation(Side(gt_masks, gt_lineage, "the truth"), rules, convention)
        return aogm.costs(evaluation.match(Side(pred_masks, pred_lineage, "the result")).pairing, resolved)
    if idle := [name for name, value in vars(rules).items() if not np.array_equal(value, getattr(Rules, name))]:
        raise InputError(f"{idle[0]} has no effect on costs that are already counted; give it to aogm_costs")
    try:
        return dict(known) if weights is None else aogm.totals(known, resolved)
    except KeyError as missing:
        raise InputError(f"costs has no count {missing} to apply the weights to; give no weights") from None


def identity_switches(
    gt_masks: Tracked,
    pred_masks: Tracked,
    *,
    pred_lineage: Lineage = None,
    convention: str = "ctc",
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> dict[str, int]:
    """How often the result's identity changes along a truth track, on how many tracks, and of how many.

    Frames in which a cell is missed are skipped, and an only child has its parent's identity.

    gt_masks, pred_masks, pred_lineage, convention, matcher, iou_threshold, radius, voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> tragap.identity_switches([[[1, 2]], [[1, 2]]], [[[1, 2]], [[1, 3]]])
    {'switches': 1, 'tracks_with_switches': 1, 'gt_tracks': 2}
    """
    rules = Rules(matcher, iou_threshold, radius, voxel_size)
    evaluation = Evaluation(Side(gt_masks, None, "the truth"), rules, convention)
    return aogm.switch_counts(evaluation.match(Side(pred_masks, pred_lineage, "the result")).pairing)


def match_vertices(
    gt_masks: Tracked,
    pred_masks: Tracked,
    *,
    matcher: str | None = None,
    iou_threshold: float | None = None,
    radius: float | None = None,
    voxel_size: VoxelSize = None,
) -> tuple[dict[Vertex, Vertex], dict[Vertex, int]]:
    """The result vertex that detects each truth vertex, and how many each detecting result vertex detects.

    A vertex is `(frame, label)`. In a `Tracks`, the label is the number of its track.

    gt_masks, pred_masks, matcher, iou_threshold, radius, voxel_size: as in `score_tracking`.

    >>> import tragap
    >>> tragap.match_vertices([[[1, 2]]], [[[7, 7]]])
    ({(0, 1): (0, 7), (0, 2): (0, 7)}, {(0, 7): 2})
    """
    evaluation = Evaluation(Side(gt_masks, None, "the truth"), Rules(matcher, iou_threshold, radius, voxel_size))
    matched = evaluation.match(Side(pred_masks, None, "the result"))
    truth, result = _vertices(matched.tables.truth), _vertices(matched.tables.result)
    detector, hits = matched.pairing.matching.detector.tolist(), matched.pairing.matching.hits.tolist()
    return (
        {vertex: result[index] for vertex, index in zip(truth, detector, strict=True) if index >= 0},
        {vertex: count for vertex, count in zip(result, hits, strict=True) if count},
    )


def tracking_graph(masks: Tracked, lineage: Lineage = None, *, convention: str = "ctc") -> dict[str, Any]:
    """The graph that is scored: `{"vertices": {(frame, label)}, "edges": {(vertex, vertex): kind}}`.

    A `"track"` edge joins consecutive frames of one label, and a `"division"` edge a parent to a child.

    masks: masks whose labels are tracks, or a `Tracks`, in which the label is the number of a track.
    lineage: `{child: parent}`, for masks.
    convention: under `"spacr"`, a child must start in the frame after its parent ends.

    >>> import tragap
    >>> tragap.tracking_graph([[[1, 0]], [[2, 3]]], {2: 1, 3: 1})["edges"]
    {((0, 1), (1, 2)): 'division', ((0, 1), (1, 3)): 'division'}
    """
    check_convention(convention)
    side = Side(masks, lineage, "the tracking")
    objects = objects_of(side.found, side.role, geometry=False)
    graph, vertices = side.graph(objects, convention), _vertices(objects)
    kinds = np.where(graph.is_division, "division", "track").tolist()
    edges = zip(graph.previous.tolist(), vertices, kinds, strict=True)
    return {"vertices": set(vertices), "edges": {(vertices[a], b): kind for a, b, kind in edges if a >= 0}}


def _vertices(objects: Objects) -> list[Vertex]:
    return list(zip(objects.frame.tolist(), objects.label.tolist(), strict=True))
