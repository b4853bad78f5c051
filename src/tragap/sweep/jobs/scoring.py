"""The light step: rows for every setting of the stitcher and for a tracker's result, from stored tables."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._util.arrays import Array
from ..._util.digests import digest
from ...measures.catalog import MEASURES, resolve_metrics
from ...measures.matched import Matched
from .. import layout, versions
from ..measured import Measured
from ..scored import Matcher, Rows
from ..tasks import Done, ScoreTask
from .settling import Settling


class Scorer:
    def __init__(self, settling: Settling) -> None:
        self._settling, self._store = settling, settling.store
        self._last: tuple[object, Matcher] | None = None  # a linker's settings share one matching

    def score_all(self, tasks: Sequence[ScoreTask]) -> None:
        for task in tasks:
            self._settling.settle(task, partial(self._stored, task), partial(self._make, task))

    def _name(self, task: ScoreTask) -> str:
        inputs = [self._settling.done(other).file for other in task.follows]
        key = digest([versions.of_rows(), inputs, task.scoring, task.thresholds, task.reaches])
        return f"{layout.RESULTS}/{task.slot}/rows-{key}.json"

    def _stored(self, task: ScoreTask) -> Done | None:
        return Done(name) if self._store.has(name := self._name(task)) else None

    def _make(self, task: ScoreTask) -> Done:
        key = self._settling.done(task.measured).file, task.scoring
        if self._last is None or self._last[0] != key:
            self._last = key, Matcher(Measured(self._store.root, key[0]), task.scoring)
        self._store.save(name := self._name(task), self._rows(task, self._last[1]))
        self._store.retire(task.slot, "rows", name)
        return Done(name)

    def _rows(self, task: ScoreTask, matcher: Matcher) -> Rows:
        detections, facts = matcher.detections, matcher.measured.facts
        tables, scoring = detections.tables, task.scoring
        metrics = [
            name for name in resolve_metrics(scoring.metrics, True) if tables.seg or not MEASURES[name].needs_seg_truth
        ]

        def row(matched: Matched) -> dict[str, Any]:
            return matched.score(scoring.weights, metrics=metrics)

        swept = task.thresholds if tables.result.has_masks else task.reaches
        is_tracked = task.edges or facts.result.lineage is not None
        detector = detections.matching.detector
        detector_area = tables.result.area[detections.counted][detector[detector >= 0]]
        has_areas = tables.truth.has_masks and tables.result.has_masks
        return Rows(
            tables.result.has_masks,
            [row(detections.stitched(setting)) for setting in swept],
            row(matcher.tracked(self._settling.path(task.edges) if task.edges else None)) if is_tracked else None,
            facts.truth.notes,
            [] if task.edges else facts.result.notes,
            facts.is_outlined,
            facts.shaped_markers,
            _median(tables.truth.area[detector >= 0] / detector_area) if has_areas else None,
            _median(tables.seg.area_ratio) if tables.seg and tables.truth.has_masks else None,
        )


def _median(values: Array) -> float | None:
    # np.median would import numpy.ma, which costs more than this job's own work.
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2 if len(values) else None
