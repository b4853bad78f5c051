"""What is worked out only at each best setting: the located errors, their causes, and complete tracks by length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..analysis import causes
from ..analysis.names import KEYS, ROW
from ..measures.by_length import compute_complete_tracks_by_length
from .findings import Findings
from .sweep import RowKey

BY_LENGTH = [*KEYS, "length", "correct", "total"]
_NAMES = [*ROW, "iou_threshold"]
ERRORS = [
    *(*_NAMES, "kind", "frame", "gt_label", "pred_label", "z", "y", "x"),
    *("previous_frame", "previous_gt_label", "previous_pred_label", "cost", "cause"),
]


@dataclass(frozen=True)
class Details:
    """One dataset's lines of errors.csv, causes.csv and by_length.csv."""

    dataset: str
    errors: pd.DataFrame
    causes: pd.DataFrame
    by_length: pd.DataFrame
    frames: dict[str, int]  # of each movie


def details_of(findings: Findings, dataset: str) -> Details:
    rows = findings.best[findings.best["dataset"] == dataset]
    keys, found, frames = list(map(RowKey._make, rows[ROW].to_numpy())), {}, {}
    for row in sorted(keys, key=lambda row: row.movie):  # a movie's results share what is read for them
        matched = findings.sweep.result(row).matched
        frames[row.movie] = length = matched.tables.truth.frames
        complete = list(compute_complete_tracks_by_length(matched, length).values())
        found[row] = complete, matched.causes(findings.weights), matched.errors(findings.weights)
    errors, by_cause, by_length = [found[row][2] for row in keys], [], []
    for key, movies in rows.groupby(KEYS, sort=False):
        counts, shares, _ = zip(*(found[row] for row in map(RowKey._make, movies[ROW].to_numpy())), strict=True)
        by_cause += [(*key, *cause.values()) for cause in causes.causes(shares, list(movies["aogm_0"]))]
        # From its own length on, a movie's counts stay as they are: each lineage counts once.
        longest = max(map(len, counts))
        totals = np.sum([movie + movie[-1:] * (longest - len(movie)) for movie in counts], axis=0)
        by_length += [(*key, length, *total) for length, total in enumerate(totals.tolist(), 1)]
    return Details(
        dataset,
        _named(errors, rows),
        pd.DataFrame(by_cause, columns=[*causes.COLUMNS, "tra_gain"]),
        pd.DataFrame(by_length, columns=BY_LENGTH),
        frames,
    )


def _named(errors: list[pd.DataFrame], rows: pd.DataFrame) -> pd.DataFrame:
    if not errors:
        return pd.DataFrame(columns=ERRORS)
    names = rows[_NAMES].take(np.repeat(np.arange(len(rows)), list(map(len, errors)))).reset_index(drop=True)
    return names.join(pd.concat(errors, ignore_index=True))[ERRORS]
