"""The page's tables of where the score goes: by masks and links, by cause, by movie and by measure."""

from collections.abc import Iterator
from math import floor, isnan

import numpy as np
import pandas as pd

from ..._util.naming import ALL, PERFECT, counted
from ...measures.causes import CAUSES
from ..boards import Board
from ..findings import Findings
from ..words import measure_name, place
from .leaders import meaning
from .table import TRACKER, Cell, Column, Table, named, rank, score, text, tracker_cell

_MOST_SETTINGS, _MOST_MOVIES = 200, 100
_GAP_COLUMNS = {
    "gap": "Gap",
    "tra_end_to_end": "End to end",
    "tra_perfect": "Perfect",
    "linking_loss": "Linking loss",
    "mask_loss": "Mask loss",
    "tra_held_out": "Held out",
}


def gaps_table(findings: Findings) -> Table:
    """Each tracker at its best setting, with both scores drawn on one scale."""
    rows = findings.summary
    lowest = min(0.99, floor(100 * np.nanmin([1, *rows["tra_perfect"], *rows["tra_end_to_end"]])) / 100)
    table = _gaps("gaps", "Each tracker at its best setting, largest gap first", rows, "Gap rank", ["dataset"])
    drawings = []
    for row in rows.itertuples():
        perfect, end = ((tra - lowest) / (1 - lowest) for tra in (row.tra_perfect, row.tra_end_to_end))
        marks = [] if isnan(perfect + end) else [("gap", min(perfect, end), max(perfect, end))]
        marks += [(kind, at, at) for kind, at in (("ring", perfect), ("dot", end)) if not isnan(at)]
        drawings.append(Cell("", [], marks=marks))
    columns = [*table.columns, Column("● end to end, ○ perfect", [], "drawing wide", f"TRA from {lowest:g} to 1")]
    return Table(table.name, table.title, columns, [[*a, b] for a, b in zip(table.rows, drawings, strict=True)])


def settings_table(findings: Findings, dataset: str) -> Table:
    rows = findings.gaps[findings.gaps["dataset"] == dataset]
    note = _cut_short(len(rows), _MOST_SETTINGS, "setting", "gaps.csv")
    return _gaps(f"settings {dataset}", "Every setting, best TRA first", rows[:_MOST_SETTINGS], "Rank", [], note)


def _gaps(name: str, title: str, rows: pd.DataFrame, ranking: str, leading: list[str], note: str = "") -> Table:
    scores = [column for column in _GAP_COLUMNS if column in rows]
    if not (rows["mask_loss"].abs() > 1e-12).any():
        scores.remove("mask_loss")
    leading = [*leading, "segmentation"]
    columns = [
        Column(ranking, ["rank"]),
        *(named(column.capitalize()) for column in leading),
        TRACKER,
        Column("Work on", ["work_on"], "text"),
        *(Column(_GAP_COLUMNS[column], [column]) for column in scores),
    ]
    cells = [
        [
            rank(row["rank"]),
            *(text(row[column]) for column in leading),
            tracker_cell(row),
            text(row["work_on"], small=f"{counted(row['failed'], 'movie')} failed" if row["failed"] else ""),
            *(score(row[column]) for column in scores),
        ]
        for row in rows.to_dict("records")
    ]
    return Table(name, title, columns, cells, note)


def causes_table(findings: Findings, dataset: str) -> Table:
    causes, best = (table[table["dataset"] == dataset] for table in (findings.causes, findings.best))
    lost = {(row.segmentation, row.tracker, row.cause): row.tra_lost for row in causes.itertuples()}
    most = max(lost.values(), default=0) or 1
    rows = []
    for segmentation, tracker in sorted(
        best[["segmentation", "tracker"]].drop_duplicates().to_numpy().tolist(), key=lambda entry: entry[0] == PERFECT
    ):
        where = {"dataset": dataset, "segmentation": segmentation, "tracker": tracker}
        own = {cause: lost.get((segmentation, tracker, cause), 0.0) for cause in CAUSES}
        cells = [
            score(
                value,
                heat=value / most,
                kind="top" if value == max(own.values()) else "",
                incidents=where | {"cause": cause},
            )
            if value
            else Cell("0", [0], kind="soft")
            for cause, value in own.items()
        ]
        rows.append([text(segmentation), text(tracker), score(sum(own.values())), *cells])
    columns = [named("Segmentation"), named("Tracker"), Column("1 − TRA", ["tra_lost"], "number ranking")]
    columns += [Column(cause.capitalize(), [cause], meaning=words) for cause, words in CAUSES.items()]
    return Table(f"causes {dataset}", f"TRA lost in {dataset}, at each tracker's best setting", columns, rows)


def movies_tables(findings: Findings, boards: list[Board], dataset: str) -> Iterator[Table]:
    """Movies by trackers for each segmentation, or for `all`, datasets by trackers."""
    measure, unit = measure_name(findings.rank_by), "dataset" if dataset == ALL else "movie"
    for board in (board for board in boards if board.dataset == dataset):
        rows = findings.best[findings.best["segmentation"] == board.segmentation]
        rows = rows[rows["dataset"].isin(findings.scores.pooled_datasets if dataset == ALL else [dataset])]
        values = rows.groupby([unit, "tracker"], sort=False)[findings.rank_by].mean().unstack().astype(float)
        values = values[[name for row in board.rows for name in _parts(row["tracker"], values.columns)]]
        if not values.notna().any(axis=None):
            continue
        values = values.loc[values.mean(axis=1).sort_values(kind="stable").index]
        low, high = values.min(axis=None), values.max(axis=None)
        cells = [
            [text(name)]
            + [
                score(
                    value,
                    heat=0 if isnan(value) or low == high else (high - value) / (high - low),
                    kind="worst" if value == low < high else "",
                    incidents={"dataset": dataset, unit: name, "segmentation": board.segmentation, "tracker": tracker},
                )
                for tracker, value in row.items()
            ]
            for name, row in values[:_MOST_MOVIES].iterrows()
        ]
        yield Table(
            f"{unit}s {dataset} {board.segmentation}",
            f"{place(dataset, board.segmentation, findings.trackers)}: {measure} of each {unit}, worst first",
            [named(unit.capitalize()), *(Column(tracker, [tracker], "number name") for tracker in values)],
            cells,
            _cut_short(len(values), _MOST_MOVIES, unit, "scores.csv"),
        )


def _parts(entrant: str, trackers: pd.Index) -> list[str]:
    """Over all datasets the two stitchers are one entrant."""
    return [entrant] if entrant in trackers else [name for name in entrant.split(" / ") if name in trackers]


def measures_tables(findings: Findings, dataset: str) -> Iterator[Table]:
    best = findings.best[findings.best["dataset"] == dataset]
    for segmentation, rows in sorted(best.groupby("segmentation", sort=False), key=lambda group: group[0] == PERFECT):
        means = rows.groupby("tracker", sort=False)[[*findings.measures, "switches"]].mean().astype(float)
        cells = [
            [text(measure_name(name), small=meaning(name)), *map(score, means[name])] for name in findings.measures
        ]
        switches = text("switches", small="changes of identity along true tracks, in each movie")
        yield Table(
            f"measures {dataset} {segmentation}",
            f"{place(dataset, segmentation, findings.trackers)}: every measure, at each tracker's best setting",
            [
                Column("Measure", ["measure"], "measure"),
                *(Column(name, [name], "number name") for name in means.index),
            ],
            [*cells, [switches, *(Cell(f"{value:.1f}", [value]) for value in means["switches"])]],
        )


def inputs_table(findings: Findings) -> Table:
    inputs = findings.sweep.inputs[["dataset", "movie", "role", "path", "fingerprint"]]
    columns = [*map(named, ("Dataset", "Movie", "Role")), Column("Path", ["path"], "path"), named("Fingerprint")]
    return Table("inputs", "Inputs", columns, [[text(str(value)) for value in row] for row in inputs.to_numpy()])


def _cut_short(count: int, most: int, noun: str, file: str) -> str:
    return f"Cut short: these are {most} of {counted(count, noun)}. {file} has them all." if count > most else ""
