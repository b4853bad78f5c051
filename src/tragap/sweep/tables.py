"""The result tables as CSV text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._util.spreadsheet import csv_text
from ..measures.catalog import resolve_metrics
from .config import params_text
from .details import Details
from .merging import Dataset, Setting
from .ranking import Row
from .records import PERFECT

_KEYS = ("dataset", "movie", "segmentation", "tracker", "params", "iou_threshold")
_SCORES = ("name", "det", "tra", "tra_ceiling")
_COUNTS = (
    *("switches", "tracks_with_switches", "gt_tracks", "ns", "fn", "fp", "ed", "ea", "ec", "ed_unmatched"),
    *("n_gt_vertices", "n_pred_vertices", "n_gt_edges", "n_pred_edges"),
)
_COSTS = ("aogm_d", "aogm_d0", "aogm", "aogm_0")
_WHOLE = {*_COUNTS, "rank", "wins"}
BY_LENGTH = ("dataset", "segmentation", "tracker", "length", "correct", "total")
ERRORS = (
    *_KEYS,
    *("kind", "frame", "gt_label", "pred_label", "z", "y", "x"),
    *("previous_frame", "previous_gt_label", "previous_pred_label", "cost"),
)


def table_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    table = pd.DataFrame(list(rows), columns=list(columns))
    return csv_text(table.astype({column: "Int64" for column in columns if column in _WHOLE}))


def ranking_text(rows: list[Row]) -> str:
    return table_text(rows, [column for column in rows[0] if column not in ("setting", "note")] + ["note"])


def further_measures(datasets: list[Dataset], metrics: list[str]) -> list[str]:
    outlined = any("seg_truth" in movie.inputs for dataset in datasets for movie in dataset.movies)
    return resolve_metrics(metrics, outlined or "all" not in metrics)


def scores_text(datasets: list[Dataset], metrics: list[str]) -> str:
    rows = []
    for dataset in datasets:
        place = {movie.name: index for index, movie in enumerate(dataset.movies)}
        found = [
            {"dataset": dataset.name, "movie": outcome.movie.name, **keys, "name": setting.tracker}
            | {"status": "ok" if outcome.row else "failed", "note": "; ".join(filter(None, [outcome.note, caveat]))}
            | (outcome.row or {})
            for settings in dataset.settings.values()
            for setting in settings
            for keys, caveat in [(_keys(setting), dataset.markers if setting.segmentation == PERFECT else "")]
            for outcome in (*setting.outcomes, *setting.left_out)
        ]
        rows += sorted(found, key=lambda row: place[row["movie"]])
    return table_text(
        rows, [*_KEYS, "status", "note", *_SCORES, *_COUNTS, *_COSTS, *further_measures(datasets, metrics)]
    )


def by_length_rows(dataset: Dataset, details: Details) -> list[Row]:
    names = {"dataset": dataset.name, **_keys(details.setting)}
    return [names | {"length": n, "correct": c, "total": t} for n, (c, t) in enumerate(details.by_length.tolist(), 1)]


def errors_text(dataset: Dataset, details: Details) -> str:
    """Lines of errors.csv, without the header."""
    movies = np.array([outcome.movie.name for outcome in details.setting.outcomes], object)[details.errors.index]
    table = details.errors.reset_index(drop=True).assign(dataset=dataset.name, movie=movies, **_keys(details.setting))
    return csv_text(table[list(ERRORS)], header=False)


def _keys(setting: Setting) -> dict[str, Any]:
    return {
        "segmentation": setting.segmentation,
        "tracker": setting.tracker,
        "params": params_text(setting.params),
        "iou_threshold": setting.threshold,
    }
