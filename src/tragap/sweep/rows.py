"""The light job: rows for every threshold, from stored tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._util.arrays import Array, join
from ..measures import errors as located
from ..measures.aogm import resolve_weights
from ..measures.catalog import MEASURES, resolve_metrics
from ..measures.detections import Detections
from ..measures.matched import Matched
from ..measures.rules import Rules
from ..pixels.scan import Tables
from ..pixels.seg_truth import SegScores
from ..pixels.tables import Objects, Overlaps
from ..tracks.graph import Graph
from ..tracks.stitcher import Links
from .archive import Archive

BLOCKS = 5


class Stored:
    """A measuring job's tables, matched by the rules of a scoring job's task."""

    def __init__(self, root: Path, task: Mapping[str, Any]) -> None:
        with Archive(root / task["input"]) as archive:
            self.facts = archive.get_json("facts")
            optional: dict[str, Any] = {
                name: archive.get(name, kind) if name in archive.NameToInfo else None
                for name, kind in (("seg", SegScores), ("links", Links))
            }
            objects = archive.get("truth", Objects), archive.get("result", Objects)
            tables = Tables(*objects, archive.get("cover", Overlaps), Overlaps(*[join([])] * 3), optional["seg"])
        self._links = optional["links"]
        truth = Graph.from_labels(tables.truth, dict(self.facts["truth_lineage"]), task["convention"])
        self.detections = Detections(tables, truth, Rules(border=task["border"], sparse=task["sparse"]))

    def matched(self, threshold: float | None) -> Matched:
        """The stitcher's tracking at a threshold, or with None the tracker's own."""
        if threshold is None:
            return self.detections.labelled(dict(self.facts["lineage"]))
        return self.detections.following(self._links.kept(threshold))


def score(root: Path, task: Mapping[str, Any]) -> dict[str, Any]:
    stored, weights = Stored(root, task), resolve_weights(task["weights"])
    tables = stored.detections.tables
    metrics = [
        name for name in resolve_metrics(task["metrics"], True) if tables.seg or not MEASURES[name].needs_seg_truth
    ]
    block = _blocks(tables.truth)

    def result(threshold: float | None) -> dict[str, Any]:
        matched = stored.matched(threshold)
        row = matched.score(weights, metrics=[*metrics, "division_f1", "tra_bridged"])  # which verdicts need
        del row["name"]
        errors = located.list_errors(matched.pairing, tables.truth)
        frames = located.frames_of(matched.pairing, errors.truth, errors.result)
        costs = np.bincount(block[frames], located.costs_of(errors, weights), BLOCKS)
        # TRA stops at 0, so costs past that count for no more in the blocks than in the score.
        return {"row": row, "blocks": (costs / max(row["aogm"], row["aogm_0"])).tolist()}

    detector = stored.detections.matching.detector
    detector_area = tables.result.area[stored.detections.counted][detector[detector >= 0]]
    return {
        "stitcher": [result(threshold) for threshold in task["thresholds"]],
        "tracker": None if stored.facts["lineage"] is None else result(None),
        "truth_notes": stored.facts["truth_notes"],
        "notes": stored.facts["notes"],
        "area_ratio": _median(tables.truth.area[detector >= 0] / detector_area),
        "seg_area_ratio": _median(tables.seg.area_ratio) if tables.seg else None,
    }


def _blocks(truth: Objects) -> Array:
    """The block of each frame: runs of frames with about equal numbers of truth objects."""
    middle = (truth.offsets[:-1] + truth.offsets[1:]) / 2
    return (BLOCKS * middle / len(truth)).astype(np.int64).clip(max=BLOCKS - 1)


def _median(values: Array) -> float | None:
    # np.median would import numpy.ma, which costs more than this job's own work.
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2 if len(values) else None
