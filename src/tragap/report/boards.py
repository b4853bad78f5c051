"""The leaderboard as the page and the paper's table show it: a board for each dataset and segmentation."""

from math import isnan, nan
from typing import Any, NamedTuple

from .._util.naming import ALL, PERFECT, counted
from ..analysis.verdicts import THESE_MOVIES
from .findings import Findings
from .words import number, place

STAR = f"* On {THESE_MOVIES} only."
Row = dict[str, Any]
_MAIN_MEASURES, _MOST_MEASURES = ("tra", "det", "lnk", "division_f1", "tra_bridged"), 4


class Board(NamedTuple):
    dataset: str
    segmentation: str
    title: str
    movies: int
    rows: list[Row]  # best first, with `failed` (it has no rank since it crashed) and `is_baseline`
    measures: list[str]  # to show beside the one that ranks
    baselines: list[str]

    def values(self, column: str) -> list[float]:
        """Those that are defined."""
        return [row[column] for row in self.rows if not isnan(row[column])]

    @property
    def notes(self) -> list[str]:
        """Why a tracker has no rank, or that movies do not count. Failures and tuning are told elsewhere."""
        return [
            f"{row['tracker']}: {row['note']}."
            for row in self.rows
            if row["note"] and not row["failed"] and (isnan(row["value"]) or "do not count" in row["note"])
        ]


def boards(findings: Findings) -> list[Board]:
    """All datasets first, and within a dataset the perfect segmentation last."""
    crashed = {
        (dataset, *entry)
        for failure in findings.failures
        if not failure.is_truth
        for entry in zip(failure.rows["segmentation"], failure.rows["tracker"], strict=True)
        for dataset in (failure.dataset, ALL)
    }
    grouped: dict[tuple[str, str], list[Row]] = {}
    for row in findings.leaderboard.to_dict("records"):
        where = row["dataset"], row["segmentation"]
        grouped.setdefault(where, []).append(
            row | {"failed": isnan(row["value"]) and (*where, row["tracker"]) in crashed}
        )
    preferred = [name for name in dict.fromkeys([*_MAIN_MEASURES, *findings.measures]) if name != findings.rank_by]
    found = []
    for (dataset, segmentation), rows in grouped.items():
        # Over all datasets the two stitchers are one entrant, with both names.
        baselines = list(dict.fromkeys(name for row in rows for name in row["baseline"].split(" / ") if name))
        for row in rows:
            row["is_baseline"] = not row["baseline"] and row["tracker"].split(" / ")[0] in baselines
        measures = [name for name in preferred if any(not isnan(row.get(name, nan)) for row in rows)]
        movies = max(row["movies"] for row in rows)
        title = f"{place(dataset, segmentation, findings.trackers)} ({counted(movies, 'movie')})"
        found.append(Board(dataset, segmentation, title, movies, rows, measures[:_MOST_MEASURES], baselines))
    order = [ALL, *findings.datasets]
    return sorted(found, key=lambda board: (order.index(board.dataset), board.segmentation == PERFECT))


def interval(row: Row) -> str:
    return "" if isnan(row["low"]) else f"{number(row['low'], True)} to {number(row['high'], True)}"


def verdict(row: Row) -> str:
    return "failed" if row["failed"] else "baseline" if row["is_baseline"] else str(row["verdict"])


def starred(verdict: str) -> str:
    """A verdict for a narrow column, to be explained by `STAR`."""
    return verdict.replace(f" on {THESE_MOVIES}", "*")
