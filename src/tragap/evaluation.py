"""What the public calls share: a truth with the options to score against it, and the forms that a side may take."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ._util.naming import IOU_STITCHER, POINT_STITCHER
from ._util.notes import warn
from ._util.problems import InputError
from .io.frames.seg_folder import open_seg_truth
from .linking import Tracks
from .measures import aogm
from .measures.aogm import Weights
from .measures.catalog import Metrics, resolve_metrics, wants_seg_truth
from .measures.detections import Detections
from .measures.matched import Matched
from .measures.rules import Rules
from .pixels.movie import Masks, check_scale
from .pixels.seg_truth import SegTruth
from .pixels.tables import Objects
from .tracks import point_stitcher, stitcher
from .tracks.claims import lineage_notes
from .tracks.graph import Graph, check_convention
from .tracks.lineage import clean
from .tracks.points import Points
from .tracks.tabulate import outside_notes, tabulate

Tracked = Masks | Tracks
"""A tracking: masks whose labels are tracks, or a `Tracks`."""


class Side:
    """A truth or a result: masks or points that are labelled by track, with a clean lineage.

    checked: whether the lineage is known to be clean, and its contradictions are told elsewhere.
    """

    def __init__(self, given: Tracked | Points, lineage: Any, role: str, *, checked: bool = False) -> None:
        self.role, self._checked = role, checked or isinstance(given, Tracks)
        self.found: Masks | Points
        if isinstance(given, Tracks):
            if clean(lineage):
                raise InputError(f"{role} is a Tracks, whose edges are its lineage; give no lineage with it")
            self.found, self.lineage = given._opened(role)
        elif is_table(given):
            raise InputError(f"{role}: expected masks or a Tracks, not a table; make it Tracks(detections, edges)")
        else:
            self.found, self.lineage = given, lineage if checked else clean(lineage)
        self.has_masks = not isinstance(self.found, Points)

    @classmethod
    def unlinked(cls, segmentation: Any) -> Side:
        """Masks, a DataFrame of points, or the detections of a `Tracks`."""
        return cls(Tracks(segmentation, ()) if is_table(segmentation) else segmentation, None, "the segmentation")

    def graph(self, objects: Objects, convention: str) -> Graph:
        """The graph on this side's objects. The first time, it warns of a lineage that they contradict."""
        graph = Graph.from_labels(objects, self.lineage, convention)
        if not self._checked and np.count_nonzero(graph.parent >= 0) < len(self.lineage):
            warn(lineage_notes(self.lineage, objects, f"{self.role}'s lineage"))
        self._checked = True
        return graph


def is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # which is loaded if there is a DataFrame at all
    return isinstance(value, dict) or (pandas is not None and isinstance(value, pandas.DataFrame))


class Evaluation:
    """A truth and the options of `score_tracking`, all checked before a pixel is read.

    known_truth: the truth's object table, if it has been made before.
    """

    def __init__(
        self,
        truth: Side,
        rules: Rules,
        convention: str = "ctc",
        weights: Weights = None,
        metrics: Metrics = None,
        seg_truth: Any = None,
        known_truth: Objects | None = None,
    ) -> None:
        check_convention(convention)
        self._truth, self._rules, self._convention = truth, rules, convention
        self._weights = aogm.resolve_weights(weights)
        self._metrics = metrics if metrics is None or isinstance(metrics, str) else list(metrics)
        resolve_metrics(self._metrics, True)
        first_number = getattr(truth.found, "first_number", 0)
        is_open = seg_truth is None or isinstance(seg_truth, SegTruth)
        self.seg_truth: SegTruth | None = seg_truth if is_open else open_seg_truth(seg_truth, first_number)
        self._objects = known_truth
        self._graph: Graph | None = None

    def refusing_idle_outlines(self) -> Evaluation:
        """For calls that return their one row, where outlines that no measure uses would have no effect."""
        if self.seg_truth and self._metrics is not None and not wants_seg_truth(self._metrics):
            raise InputError("seg_truth has no effect, since metrics names none of seg, op_csb and op_ctb")
        return self

    def detect(self, result: Side, *, motion: bool = False, geometry: bool = False, cores: int = 1) -> Detections:
        truth, rules = self._truth, self._rules
        matcher = rules.matcher_for(truth.has_masks, result.has_masks)
        if rules.voxel_size is not None and matcher != "point" and result.has_masks:
            raise InputError(
                f'voxel_size has no effect with the matcher "{matcher}"; give a radius to match by distance'
            )
        if rules.needs_geometry:
            check_scale("to use a radius or a border", truth.found, result.found)
        resolve_metrics(self._metrics, bool(self.seg_truth), not (truth.has_masks and result.has_masks))
        tables = tabulate(
            truth.found,
            result.found,
            role=result.role,
            geometry=geometry or rules.needs_geometry,
            motion=motion,
            seg_truth=self.seg_truth,
            known_truth=self._objects,
            cores=cores,
        )
        warn(outside_notes(tables))
        if self._graph is None:
            self._graph = truth.graph(tables.truth, self._convention)
        return Detections(tables, self._graph, rules, self._weights, self._metrics)

    def match(self, result: Side, *, geometry: bool = False, cores: int = 1) -> Matched:
        """`Matched.errors` needs the geometry."""
        detections = self.detect(result, geometry=geometry, cores=cores)
        matched = detections.tracked(result.graph(detections.tables.result, self._convention))
        if not (geometry or self._truth.has_masks or result.has_masks):  # positions are a sixth of what scoring holds
            tables = matched.tables
            truth, found = (replace(side, centre=side.centre[:0].copy()) for side in (tables.truth, tables.result))
            matched.tables = replace(tables, truth=truth, result=found)
        return matched

    def stitch(
        self, segmentation: Side, settings: Iterable[float], name: str | None = None
    ) -> tuple[list[dict[str, Any]], Detections]:
        """The stitcher's row at each threshold, or for points at each reach."""
        key, check, usual_name = (
            ("iou_threshold", stitcher.check_threshold, IOU_STITCHER)
            if segmentation.has_masks
            else ("reach", point_stitcher.check_reach, POINT_STITCHER)
        )
        if not isinstance(settings, Iterable):
            what = "thresholds" if segmentation.has_masks else "reaches"
            raise InputError(f"{what} must be a list of numbers, not {settings!r}")
        settings, name = list(map(check, settings)), usual_name if name is None else name
        detections = self.detect(segmentation, motion=True)
        return [detections.stitched(setting).score(name=name) | {key: setting} for setting in settings], detections


def masks_to_stitch(segmentation: Any) -> Masks:
    """The masks of a segmentation, for the calls that link by overlap."""
    found = Side.unlinked(segmentation).found
    if isinstance(found, Points):
        raise InputError("the segmentation is points, which cannot overlap; use Scorer.sweep with reaches")
    return found
