"""A finished sweep as the report takes it, and the report put in place."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .._util import atomic
from .._util.arrays import Array
from ..io.raw import raw_frame
from ..measures.catalog import resolve_metrics
from ..measures.matched import Matched
from ..pixels.runs import Runs
from ..report.build import build
from ..report.sweep import RowKey, Sweep
from ..sweep import layout
from ..sweep.archive import Archive
from ..sweep.config import params_text
from ..sweep.download import without_secrets
from ..sweep.merging import Dataset, Outcome, Setting, merge
from ..sweep.records import PERFECT, STITCHER, Plan
from ..sweep.rows import Stored
from ..sweep.store import Store

_COLUMNS = (
    *(*RowKey._fields, "iou_threshold", "status", "note", "name", "det", "tra", "tra_ceiling"),
    *("switches", "tracks_with_switches", "gt_tracks", "ns", "fn", "fp", "ed", "ea", "ec", "ed_unmatched"),
    *("n_gt_vertices", "n_pred_vertices", "n_gt_edges", "n_pred_edges", "aogm_d", "aogm_d0", "aogm", "aogm_0"),
)


def write_report(root: Path) -> None:
    """All files are drafted before the first is put in place, and the mark of a finished sweep comes last."""
    store, plan = Store(root), Plan.read(root)
    store.withdraw_finals()
    sweep = open_sweep(root)
    with atomic.temporary(store.scratch) as drafts:
        built = build(sweep, drafts)
        plots = [name for name in built.files if name not in layout.FINALS]
        store.claim(plots)
        for name in built.files:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(drafts / name, root / name)
    store.clean(plan, keep=plots)
    store.write(layout.SUMMARY, built.summary)
    if (sweep.scores["status"] == "ok").all():
        store.mark_finished(plan)


def open_sweep(root: Path) -> Sweep:
    plan = Plan.read(root)
    datasets, rows, results = merge(root, plan), [], {}
    for dataset in datasets:
        place = {movie.name: index for index, movie in enumerate(dataset.movies)}
        found = [(s, o) for settings in dataset.settings.values() for s in settings for o in (*s.outcomes, *s.left_out)]
        for setting, outcome in sorted(found, key=lambda pair: place[pair[1].movie.name]):
            key = RowKey(
                dataset.name, outcome.movie.name, setting.segmentation, setting.tracker, params_text(setting.params)
            )
            rows.append(key._asdict() | _row(dataset, setting, outcome))
            results[key] = setting, outcome
    metrics = plan.config["metrics"]
    outlined = any("seg_truth" in movie.inputs for movie in plan.movies)
    measures = dict.fromkeys(
        [*resolve_metrics(metrics, outlined or "all" not in metrics), "division_f1", "tra_bridged"]
    )
    markers = {dataset.name: dataset.markers for dataset in datasets}
    movies = pd.DataFrame(
        [(movie.dataset, movie.name, movie.border, markers[movie.dataset]) for movie in plan.movies],
        columns=["dataset", "movie", "border", "markers"],
    )
    inputs = [
        (m.dataset, m.name, role, s["path"], s["fingerprint"]) for m in plan.movies for role, s in m.inputs.items()
    ]
    config = json.loads(json.dumps(plan.config))
    for given in config["datasets"].values():
        given |= {"url": without_secrets(given["url"])} if "url" in given else {}
    return Sweep(
        config={"rank_by": "tra", "fail_if_worse": False} | config,
        simulated=plan.simulated,
        output=str(root),
        scores=pd.DataFrame(rows, columns=[*_COLUMNS, *measures, "role", "log", "left_out"]),
        movies=movies.assign(points=False, assumed_whole=False, shaped_markers=0, border_from="", voxel_size=None),
        inputs=pd.DataFrame(inputs, columns=["dataset", "movie", "role", "path", "fingerprint"]),
        timings=pd.DataFrame(columns=[*RowKey._fields, "seconds", "cpu_seconds", "peak_mb"]),
        result=lambda key: _Result(root, *results[key]),
    )


def _row(dataset: Dataset, setting: Setting, outcome: Outcome) -> dict[str, Any]:
    caveat = dataset.markers if setting.segmentation == PERFECT else ""
    return {
        "iou_threshold": float("nan") if setting.threshold is None else setting.threshold,
        "status": "ok" if outcome.row else "failed",
        "note": "; ".join(filter(None, [outcome.note, caveat])),
        "name": setting.tracker,
        "role": "stitcher" if setting.tracker == STITCHER else "tracker",
        "log": outcome.log,
        "left_out": outcome.movie.name in dataset.left_out,
    } | (outcome.row or {})


@dataclass
class _Result:
    root: Path
    setting: Setting
    outcome: Outcome

    @cached_property
    def matched(self) -> Matched:
        task = self.outcome.movie.jobs[self.outcome.run.steps[-1]].task
        return Stored(self.root, task).matched(self.setting.threshold)

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self.root / self.outcome.movie.jobs[self.outcome.run.steps[-2]].output)

    def truth_runs(self, t: int) -> Runs:
        return self._archive.get_runs("truth", t)

    def result_runs(self, t: int) -> Runs:
        return self._archive.get_runs("masks", t)

    def image(self, t: int) -> Array | None:
        images = self.outcome.movie.inputs.get("images")
        return raw_frame(Path(images["path"]), t, self.truth_runs(t).shape) if images else None

    def raw(self, t: int, box: tuple[slice, ...]) -> Array | None:
        image = self.image(t)
        return None if image is None else image[box].max(axis=0) if image.ndim == 3 else image[box]

    def frame_files(self) -> dict[str, list[str]]:
        return {}
