"""The pieces of work in a sweep, and how each can end. A task succeeds or fails by itself, whatever job it is in."""

from typing import Any

from msgspec import Struct

from ..trackers.program import Timing
from .sources import Source


class Truth(Struct, frozen=True):
    source: Source
    outlines: Source | None
    seg_truth: Source | None
    every: int


class Scoring(Struct, frozen=True):
    convention: str
    weights: dict[str, float]
    metrics: list[str]
    rules: dict[str, Any]  # the keywords of `Rules`


class Task(Struct, frozen=True, kw_only=True):
    id: str = ""  # a digest of the other fields
    slot: str  # `dataset/movie/stem`: the folder of its results, in which a newer one replaces an older
    log: str

    @property
    def follows(self) -> list[str]:
        """The tasks whose results it needs, the earliest first."""
        return [task for name in ("given", "run", "edges", "measured") if (task := getattr(self, name, None))]


class RunTask(Task, frozen=True, kw_only=True):
    """Run one setting of a program on one movie, and keep what it makes."""

    program: str  # its identity
    params: str  # as Python writes JSON, which unlike the records' own can hold infinity
    given: str | None  # the task that measured its input, unless it makes its own masks
    is_tracker: bool
    dataset: str
    movie: str
    truth: Truth  # for the length and shape of the movie; the program never sees it
    images: Source | None
    voxel_size: list[float] | None
    reading: dict[str, Any]  # the options for what a command writes


class MeasureTask(Task, frozen=True, kw_only=True):
    """Reduce the pixels or points of a truth and a result to tables. With no `files` and no `run`, the perfect one."""

    truth: Truth
    files: Source | None = None
    run: str | None = None  # the task that made the result
    given: str | None = None  # the task that measured that one's input, and has read the truth already
    is_tracked: bool = False


class ScoreTask(Task, frozen=True, kw_only=True):
    """Score tables: with the stitcher at each of its settings, and as tracked if they are."""

    measured: str
    edges: str | None = None  # the task that linked their detections
    scoring: Scoring
    thresholds: list[float]
    reaches: list[float]


class PerfectTask(Task, frozen=True, kw_only=True):
    measured: str
    folder: str


class Done(Struct, tag=True, omit_defaults=True):
    file: str  # under `output`
    signature: str = ""  # of a folder that users can touch
    reads: list[str] = []
    timing: Timing | None = None


class Failed(Struct, tag=True):
    cause: str
    log: str
    of_truth: bool = False


ENVIRONMENT = "environment"  # stands for the task of a job that creates one
Outcome = Done | Failed
Outcomes = dict[str, Outcome]
"""By task. It is what a job's receipt holds."""
