"""The leaderboard as the page and the paper's table show it: a board for each dataset and segmentation."""

from math import isnan
from typing import Any, NamedTuple

import pandas as pd

from ..analysis.names import ALL, PERFECT
from .findings import Findings
from .words import counted, number, place

Row = dict[str, Any]
_MAIN_MEASURES, _MOST_MEASURES = ("tra", "det", "lnk", "division_f1", "tra_bridged"), 4


class Board(NamedTuple):
    dataset: str
    segmentation: str
    title: str
    rows: pd.DataFrame  # best first, with `failed` (it has no rank since it crashed) and `is_baseline`
    measures: list[str]  # to show beside the one that ranks


def boards(findings: Findings) -> list[Board]:
    """All datasets first, and within a dataset the perfect segmentation last."""
    table, datasets = findings.leaderboard, [ALL, *findings.datasets]
    crashed = {
        (dataset, *entry)
        for failure in findings.failures
        if not failure.is_truth
        for entry in zip(failure.rows["segmentation"], failure.rows["tracker"], strict=True)
        for dataset in (failure.dataset, ALL)
    }
    table = table.assign(
        failed=[pd.isna(r.rank) and (r.dataset, r.segmentation, r.tracker) in crashed for r in table.itertuples()]
    )
    preferred = [name for name in dict.fromkeys([*_MAIN_MEASURES, *findings.measures]) if name != findings.rank_by]
    found = []
    for (dataset, segmentation), rows in table.groupby(["dataset", "segmentation"], sort=False):
        baselines = {name for names in rows["baseline"] for name in names.split(" / ")}
        is_baseline = [not row.baseline and bool(baselines & {*row.tracker.split(" / ")}) for row in rows.itertuples()]
        measures = [name for name in preferred if name in rows and rows[name].notna().any()][:_MOST_MEASURES]
        title = f"{place(dataset, segmentation, findings.trackers)} ({counted(int(rows['movies'].max()), 'movie')})"
        found.append(Board(dataset, segmentation, title, rows.assign(is_baseline=is_baseline), measures))
    return sorted(found, key=lambda board: (datasets.index(board.dataset), board.segmentation == PERFECT))


def interval(row: Row) -> str:
    return "" if isnan(row["low"]) else f"{number(row['low'], True)} to {number(row['high'], True)}"


def verdict(row: Row) -> str:
    return "failed" if row["failed"] else "baseline" if row["is_baseline"] else str(row["verdict"])
