"""The page's leaderboards."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isnan

from ...analysis.tuning import NOISE
from ...analysis.verdicts import BETTER, WORSE
from ...measures.catalog import BASIC_SCORES, MEASURES
from ..boards import Board, Row, interval, verdict
from ..findings import Findings
from ..words import measure_name, number
from .table import TRACKER, Cell, Column, Table, named, rank, score, text, tracker_cell

_DIFFERENCE = ["difference", "low", "high"]


def meaning(measure: str) -> str:
    return BASIC_SCORES.get(measure) or MEASURES[measure].meaning


def leader(board: Board) -> str:
    """Who is first, in a few words."""
    if not (values := board.values("value")):
        return "no score"
    tied = sum(value >= values[0] - NOISE for value in values)
    return f"{board.rows[0]['tracker'] if tied == 1 else f'{tied} tie at'} {number(values[0])}"


def board_table(findings: Findings, board: Board) -> Table:
    columns = list(_columns(findings, board))
    rows = []
    for row in board.rows:
        cells = [cell(row) for _, cell in columns]
        if row["failed"]:
            blank = (Cell("", [None] * len(cell.values)) for cell in cells[3:])
            cells = [*cells[:2], Cell("failed", [None], kind="failed"), *blank]
        rows.append(cells)
    name = f"leaderboard {board.dataset} {board.segmentation}"
    return Table(name, board.title, [column for column, _ in columns], rows, " ".join(board.notes))


def _columns(findings: Findings, board: Board) -> Iterator[tuple[Column, Callable[[Row], Cell]]]:
    """Each column that has something to show, with the way to its cells."""
    measure = findings.rank_by
    yield Column("Rank", ["rank"]), lambda row: rank(row["rank"])
    yield TRACKER, tracker_cell
    yield Column(measure_name(measure), [measure], "number ranking", meaning=meaning(measure)), partial(_score, "value")
    if board.baselines:
        bounds = [value for name in _DIFFERENCE for value in board.values(name)]
        span = min([*bounds, -findings.margin, -NOISE]), max([*bounds, findings.margin])
        yield Column("Against the baseline", _DIFFERENCE, small="95% interval"), _difference
        yield Column("", [], "drawing"), partial(_drawing, span)
        yield named("Verdict"), lambda row: text(verdict(row), kind=_kind(row))
    if board.movies > 1 and len(board.values("value")) > 1:
        yield Column("First", ["p_best"]), lambda row: _amount(row["p_best"], "{:.0%}")
    for name in board.measures:
        yield Column(measure_name(name), [name], meaning=meaning(name)), partial(_score, name)
    if board.values("seconds"):
        yield Column("Time", ["seconds"]), lambda row: _amount(row["seconds"], _seconds_form(row["seconds"]))
        yield Column("Memory", ["peak_mb"]), lambda row: _amount(row["peak_mb"], "{:,.0f} MB")


def _score(name: str, row: Row) -> Cell:
    return score(row[name])


def _amount(value: float, form: str) -> Cell:
    return Cell("n/a" if isnan(value) else form.format(value), [value])


def _seconds_form(seconds: float) -> str:
    return "{:.2f} s" if seconds < 10 else "{:,.0f} s"


def _kind(row: Row) -> str:
    return "soft" if row["is_baseline"] else next((kind for kind in (BETTER, WORSE) if kind in row["verdict"]), "")


def _difference(row: Row) -> Cell:
    shown = "" if isnan(row["difference"]) else number(row["difference"], True)
    return Cell(shown, [row[name] for name in _DIFFERENCE], interval(row))


def _drawing(span: tuple[float, float], row: Row) -> Cell:
    zero, middle, left, right = ((x - span[0]) / (span[1] - span[0]) for x in (0, *(row[n] for n in _DIFFERENCE)))
    marks = [("zero", zero, zero), ("range", left, right), ("dot", middle, middle)]
    return Cell("", [], kind=_kind(row), marks=[mark for mark in marks if not isnan(mark[1])])
