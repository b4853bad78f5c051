"""The last step of a sweep: writes the tables, the plots and the page, and words the terminal's summary."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from .._util.file_names import folder_name
from .._util.spreadsheet import csv_text
from ..analysis import causes
from . import files, page, paper, sentences
from .boards import boards
from .details import ERRORS, details_of
from .findings import Findings, find
from .sweep import Sweep
from .terminal import summary_text

_SCORES_NOT_WRITTEN = ["role", "log", "left_out"]
_COUNTS = [
    *("switches", "tracks_with_switches", "gt_tracks", "ns", "fn", "fp", "ed", "ea", "ec", "ed_unmatched"),
    *("n_gt_vertices", "n_pred_vertices", "n_gt_edges", "n_pred_edges"),
]


class Built(NamedTuple):
    files: list[str]  # relative to the folder: the plots, then `files.FINALS`
    summary: str  # for the terminal
    gate: str | None  # why the run must fail under `fail_if_worse`, in one line


def build(sweep: Sweep, folder: Path) -> Built:
    """Write every output into an empty draft folder."""
    findings = find(sweep)
    sections, by_cause, by_length, plots = [], [], [], []
    with _created(folder / "errors.csv") as errors:  # they can be many, so they are held a dataset at a time
        errors.write(csv_text(pd.DataFrame(columns=ERRORS)))
        for dataset in findings.datasets:
            details = details_of(findings, dataset)
            errors.write(csv_text(details.errors, header=False))
            by_cause.append(details.causes)
            by_length.append(details.by_length)
            sections.append(section := page.section(findings, details))
            plots += [(f"{files.PLOTS}/{folder_name(dataset)}/{plot.name}.svg", plot.svg) for plot in section.plots]
    findings = replace(findings, causes=_stacked(by_cause), by_length=_stacked(by_length))
    ranked = boards(findings)
    for_readers = {
        files.PAPER_MARKDOWN: paper.markdown(findings, ranked),
        files.PAPER_LATEX: paper.latex(findings, ranked),
        files.PAGE: page.render(findings, ranked, sections),
    }
    for name, text in (*plots, *_texts(findings).items(), *for_readers.items()):
        with _created(folder / name) as file:
            file.write(text)
    return Built([*dict(plots), *files.FINALS], summary_text(findings), sentences.gate(findings))


def _texts(findings: Findings) -> dict[str, str]:
    scores = findings.sweep.scores.drop(columns=_SCORES_NOT_WRITTEN)
    tables = {
        "scores.csv": scores.astype({name: "Int64" for name in _COUNTS if name in scores}),
        "gaps.csv": findings.gaps,
        "summary.csv": findings.summary,
        "comparisons.csv": findings.comparisons,
        "leaderboard.csv": findings.leaderboard.drop(columns=["seconds", "peak_mb"]),
        "causes.csv": findings.causes[causes.COLUMNS],
        "by_length.csv": findings.by_length,
        files.TIMINGS: findings.sweep.timings,
    }
    return {name: csv_text(table) for name, table in tables.items()}


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _created(path: Path) -> TextIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("w", encoding="utf-8", errors="replace", newline="")
