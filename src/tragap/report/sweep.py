"""What the report is given of a finished sweep: tidy tables, and a way to look at one result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import pandas as pd

from .._util.arrays import Array
from ..measures.matched import Matched
from ..pixels.runs import Runs


class RowKey(NamedTuple):
    dataset: str
    movie: str
    segmentation: str
    tracker: str
    params: str


class Result(Protocol):
    """One row's tracking beside its truth."""

    @property
    def matched(self) -> Matched: ...

    def truth_runs(self, t: int) -> Runs | None:
        """None where the truth is points."""

    def result_runs(self, t: int) -> Runs | None:
        """None where the result is points."""

    def image(self, t: int) -> Array | None:
        """The raw frame; None without images. Raises InputError if they are unreadable."""

    def frame_files(self) -> dict[str, list[str]]:
        """The name of each frame's file, for those of `truth`, `result` and `images` that have files."""


@dataclass(frozen=True)
class Sweep:
    config: dict[str, Any]  # with defaults filled in, and no secrets
    simulated: bool
    output: str  # the folder, as the user would type it
    # The columns of scores.csv in the config's order, and three more: `role` (`stitcher` or `tracker`), `log` (a
    # failed row's, under `output`; rows that one failure took down share it) and `left_out` (the truth is unusable).
    scores: pd.DataFrame
    # dataset, movie, border, `points` (the truth has no masks), `markers` (why the perfect segmentation says nothing,
    # or empty), `assumed_whole` (nothing could tell whether the truth's masks are whole cells) and `shaped_markers`
    # (how many markers had no outline and were given a shape).
    movies: pd.DataFrame
    inputs: pd.DataFrame  # dataset, movie, role, path, fingerprint
    timings: pd.DataFrame  # the columns of timings.csv
    result: Callable[[RowKey], Result]
