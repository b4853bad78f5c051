"""All that a sweep found, as tables that are ready to be worded and drawn."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._util.naming import ALL
from ..analysis import gaps as gap_tables
from ..analysis.comparison import comparisons
from ..analysis.frame_intervals import frame_intervals
from ..analysis.leaderboard import leaderboard
from ..analysis.names import KEYS, ROW, SETTING
from ..analysis.scores import Scores
from ..analysis.tuning import best, held_out
from ..measures.aogm import resolve_weights
from ..measures.catalog import SCORES
from .sweep import Sweep
from .words import params_words


@dataclass(frozen=True)
class Failure:
    """One failed job, with the rows of scores that it took down."""

    dataset: str
    movie: str
    what: str  # the truth, a segmentation, or a tracker on one
    note: str
    log: str
    is_truth: bool
    rows: pd.DataFrame


@dataclass(frozen=True)
class Findings:
    sweep: Sweep
    scores: Scores
    measures: list[str]  # the scores that have values
    gaps: pd.DataFrame
    summary: pd.DataFrame
    comparisons: pd.DataFrame
    pairs: pd.DataFrame  # both sides of each comparison, on each movie
    leaderboard: pd.DataFrame  # with `seconds` and `peak_mb`, which vary from run to run and stay out of its file
    intervals: pd.DataFrame  # against the frame interval
    best: pd.DataFrame  # the rows of scores at each best setting
    held_out: pd.DataFrame  # the rows of scores with each movie at its held-out setting
    failures: list[Failure]
    # These two need the errors, which are looked at one dataset after another.
    causes: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_length: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def config(self) -> dict[str, Any]:
        return self.sweep.config

    @property
    def rank_by(self) -> str:
        return str(self.config["rank_by"])

    @property
    def margin(self) -> float:
        return float(self.config["margin"])

    @property
    def datasets(self) -> list[str]:
        return self.scores.datasets

    @cached_property
    def trackers(self) -> list[str]:
        return list(dict.fromkeys(key.tracker for key in self.scores.grids))

    @cached_property
    def weights(self) -> dict[str, float]:
        return resolve_weights(self.config["weights"])

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each setting, with the mean of every numeric column if it was scored on all movies."""
        scores, chosen = self.scores, set(self.best[SETTING].itertuples(index=False, name=None))
        settings = [
            (*key, params, "stitcher" if grid.is_stitcher else "tracker", len(grid.movies) - failed, failed, complete)
            for key, grid in scores.grids.items()
            for place, (params, complete) in enumerate(zip(grid.params, grid.complete, strict=True))
            for failed in [int(scores.failed(grid, place).sum())]
        ]
        table = pd.DataFrame(settings, columns=[*SETTING, "role", "movies", "failed", "complete"])
        table["best"] = [setting[: len(SETTING)] in chosen for setting in settings]
        rows = scores.table.take(np.concatenate([grid.usable.ravel() for grid in scores.grids.values()]))
        means = rows.drop(columns="left_out").groupby(SETTING).mean(numeric_only=True)
        return table.join(means.astype(float), on=SETTING)


def find(sweep: Sweep) -> Findings:
    rank_by, margin, baseline = sweep.config["rank_by"], sweep.config["margin"], sweep.config.get("baseline")
    markers = {row.dataset: row.markers for row in sweep.movies[::-1].itertuples() if row.markers}
    scores = Scores(sweep.scores, markers)
    values, grids = scores.column(rank_by), scores.meaningful.values()
    measures = [name for name in scores.table if name in SCORES and scores.table[name].notna().any()]
    gaps = gap_tables.gaps(scores, margin)
    compared = comparisons(scores, baseline, rank_by, margin)
    board = leaderboard(scores, compared.table, rank_by, [*measures, "switches"])
    against_stitcher = comparisons(scores, None, rank_by, margin) if baseline else compared

    def rows(places: list[Any]) -> pd.DataFrame:
        return scores.table.take(np.concatenate([np.empty(0, int), *places])).reset_index(drop=True)

    held = rows([held_out(grid, values) for grid in grids])
    return Findings(
        sweep=sweep,
        scores=scores,
        measures=measures,
        gaps=gaps,
        summary=gap_tables.summary(scores, gaps, rank_by),
        comparisons=compared.table,
        pairs=compared.pairs,
        leaderboard=_with_timings(board, held, sweep.timings, scores.pooled_datasets),
        intervals=frame_intervals(board, against_stitcher.table),
        best=rows([grid.rows[:, place] for grid in grids if (place := best(grid, values)) is not None]),
        held_out=held,
        failures=[_failure(failed) for _, failed in scores.table[~scores.ok].groupby([*ROW[:2], "log"], sort=False)],
    )


def _with_timings(board: pd.DataFrame, held: pd.DataFrame, timings: pd.DataFrame, pooled: list[str]) -> pd.DataFrame:
    """The mean time for a movie and the largest memory, at the settings that the board's values come from."""
    runs = held[ROW].astype(object).merge(timings.astype(dict.fromkeys(ROW, object)), on=ROW)
    runs = pd.concat([runs, runs[runs["dataset"].isin(pooled)].assign(dataset=ALL)])
    costs = runs.groupby(KEYS).agg(seconds=("seconds", "mean"), peak_mb=("peak_mb", "max")).astype(float)
    found = costs.reindex(pd.MultiIndex.from_frame(board[KEYS])).set_axis(board.index)
    return board.join(found.where(board["value"].notna()))


def _failure(rows: pd.DataFrame) -> Failure:
    first, trackers = rows.iloc[0], rows[rows["role"] != "stitcher"]
    if first["left_out"]:
        what = "the truth"
    elif len(trackers) < len(rows) and first["segmentation"] not in set(trackers["tracker"]):
        what = f"the segmentation {first['segmentation']}"
    else:
        first = trackers.iloc[0]
        setting = params_words(first["params"]) if trackers["params"].nunique() == 1 else ""
        what = f"{first['tracker']}{f' ({setting})' if setting else ''} on {first['segmentation']}"
    return Failure(first["dataset"], first["movie"], what, first["note"], first["log"], bool(first["left_out"]), rows)
