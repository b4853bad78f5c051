"""Gathers what the jobs left, rows and failures alike, by dataset, segmentation, tracker and setting."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from math import fsum, isnan, nan
from pathlib import Path
from typing import Any

from .records import PERFECT, STITCHER, MoviePlan, Plan, Run

MARKER_RATIO = 0.5
_UNFINISHED = "the job did not finish: it was stopped from outside (out of memory, a time limit) or never started"


@dataclass
class Outcome:
    """One movie under one setting. A failed one has no row."""

    movie: MoviePlan
    run: Run
    row: dict[str, Any] | None = None
    blocks: list[float] = field(default_factory=list)  # each block's share of the lost TRA
    note: str = ""
    log: str = ""

    def __getitem__(self, column: str) -> float:
        return self.row.get(column, nan) if self.row else nan


@dataclass
class Setting:
    segmentation: str
    tracker: str
    params: dict[str, Any]
    outcomes: list[Outcome] = field(default_factory=list)  # without the movies that are left out for all
    left_out: list[Outcome] = field(default_factory=list)

    @property
    def threshold(self) -> float | None:
        return self.params["iou_threshold"] if self.tracker == STITCHER else None

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.row is None]

    @property
    def is_complete(self) -> bool:
        return bool(self.outcomes) and not self.failed

    def mean(self, column: str) -> float:
        """Undefined unless every movie was scored, since the survivors' mean would flatter."""
        return mean([outcome[column] for outcome in self.outcomes]) if self.is_complete else nan


@dataclass
class Dataset:
    name: str
    movies: list[MoviePlan]
    settings: dict[tuple[str, str], list[Setting]] = field(default_factory=dict)  # by segmentation and tracker
    left_out: dict[str, str] = field(default_factory=dict)  # why, by movie
    markers: str = ""  # why the perfect segmentation says nothing, if that is so

    @property
    def has_segmentations(self) -> bool:
        return any(segmentation != PERFECT for segmentation, _ in self.settings)

    def meaningful(self) -> dict[tuple[str, str], list[Setting]]:
        return {key: settings for key, settings in self.settings.items() if key[0] != PERFECT or not self.markers}


def mean(values: list[float]) -> float:
    defined = [value for value in values if not isnan(value)]
    return fsum(defined) / len(defined) if defined else nan


def merge(root: Path, plan: Plan) -> list[Dataset]:
    datasets = [Dataset(name, list(movies)) for name, movies in groupby(plan.movies, lambda movie: movie.dataset)]
    for dataset in datasets:
        settings: dict[str, Setting] = {}
        for movie in dataset.movies:
            _add_movie(root, dataset, settings, movie, plan.config["thresholds"])
        for setting in settings.values():
            dataset.settings.setdefault((setting.segmentation, setting.tracker), []).append(setting)
    return datasets


def _add_movie(
    root: Path, dataset: Dataset, settings: dict[str, Setting], movie: MoviePlan, thresholds: list[float]
) -> None:
    results = [_read(root, movie, run) for run in movie.runs]
    if bad_truth := next((result for result in results if result.get("truth")), None):
        dataset.left_out[movie.name] = bad_truth["cause"]
        results = [bad_truth] * len(results)
    dataset.markers = dataset.markers or _markers(movie, results)
    for run, result in zip(movie.runs, results, strict=True):
        rows = [(STITCHER, {"iou_threshold": t}) for t in thresholds if run.stitched]
        rows += [(run.tracker, run.params)] if run.tracker else []
        for index, (tracker, params) in enumerate(rows):
            if "cause" in result:
                outcome = Outcome(movie, run, note=result["cause"], log=result["log"])
            else:
                scored = result["stitcher"][index] if tracker == STITCHER else result["tracker"]
                notes = result["truth_notes"] + (result["notes"] if tracker != STITCHER else [])
                outcome = Outcome(movie, run, scored["row"], scored["blocks"], "; ".join(notes))
            key = repr((run.segmentation, tracker, params))
            setting = settings.get(key) or settings.setdefault(key, Setting(run.segmentation, tracker, params))
            (setting.left_out if bad_truth else setting.outcomes).append(outcome)


def _read(root: Path, movie: MoviePlan, run: Run) -> dict[str, Any]:
    """A run's rows, or the failure of its first step that left nothing."""
    steps = [movie.jobs[name] for name in run.steps]
    if missing := next((job for job in steps if not (root / job.output).exists()), None):
        record = root / missing.failure
        failure = json.loads(record.read_bytes()) if record.exists() else {"cause": _UNFINISHED}
        if missing not in steps[-2:] and not failure.get("truth"):
            failure["cause"] = f"its input failed: {failure['cause']}"
        return {**failure, "log": missing.log}
    return dict(json.loads((root / steps[-1].output).read_bytes()))


def _markers(movie: MoviePlan, results: list[dict[str, Any]]) -> str:
    if "outlines" in movie.inputs:
        return ""
    ratios = {
        run.segmentation: result.get("area_ratio")
        for run, result in zip(movie.runs, results, strict=True)
        if run.stitched and run.segmentation != PERFECT
    }
    for name, ratio in (ratios or {"seg_truth": results[0].get("seg_area_ratio")}).items():
        if ratio is not None and ratio < MARKER_RATIO:
            return (
                f"the truth holds markers, not whole cells (in movie {movie.name} they have {ratio:.0%} of the area "
                f"of the objects in {name}), so stitching them says nothing; set outlines to get the gap"
            )
    return ""
