"""The plan as plain records, which the jobs and the report read back from JSON."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import layout

PERFECT, STITCHER, ALL = "perfect", "iou-stitcher", "all"
MEASURE, MEASURE_LARGE, SCORE, WRITE_PERFECT = "measure", "measure_large", "score", "write_perfect"


@dataclass
class Job:
    """`task` holds all that the result depends on, and `name` ends in its digest, so a changed task is a new file."""

    stage: str
    dataset: str  # this and the movie as slugs
    movie: str
    name: str
    task: dict[str, Any]
    timeout: float | None = None

    @property
    def output(self) -> str:
        return layout.job_output(self.stage, self.dataset, self.movie, self.name)

    @property
    def log(self) -> str:
        return layout.job_log(self.stage, self.dataset, self.movie, self.name)

    @property
    def failure(self) -> str:
        return f"{self.output}.failure"

    @property
    def needs(self) -> list[str]:
        return [self.task["input"]] if "input" in self.task else []


@dataclass
class Run:
    """Masks to be scored: a segmentation to stitch, a tracker's result, or both at once."""

    segmentation: str
    tracker: str | None
    params: dict[str, Any]
    stitched: bool
    steps: list[str]  # the jobs that lead to its rows; the last two measure and score


@dataclass
class MoviePlan:
    dataset: str
    name: str
    inputs: dict[str, dict[str, Any]]  # by role; each has a path and a fingerprint
    shape: list[int]
    border: int
    jobs: dict[str, Job] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> "MoviePlan":
        saved["jobs"] = {name: Job(**job) for name, job in saved["jobs"].items()}
        saved["runs"] = [Run(**run) for run in saved["runs"]]
        return cls(**saved)

    @classmethod
    def read(cls, root: Path, dataset: str, movie: str) -> "MoviePlan":
        return cls.load(json.loads((root / layout.movie_plan(dataset, movie)).read_bytes()))


@dataclass
class Plan:
    config: dict[str, Any]
    movies: list[MoviePlan]
    simulated: bool = False

    @classmethod
    def read(cls, root: Path) -> "Plan":
        saved = json.loads((root / layout.PLAN).read_bytes())
        return cls(**saved | {"movies": [MoviePlan.load(movie) for movie in saved["movies"]]})

    @property
    def jobs(self) -> list[Job]:
        return [job for movie in self.movies for job in movie.jobs.values()]


def as_json(record: object) -> str:
    return json.dumps(record, default=vars)
