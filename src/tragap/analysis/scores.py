"""A tidy table of scores, arranged as a grid of movies × settings for each dataset, segmentation and tracker."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .._util.naming import PERFECT, STITCHERS, frame_interval
from .._util.problems import InputError
from .names import KEYS, MARKERS, ROW


class Key(NamedTuple):
    dataset: str
    segmentation: str
    tracker: str


@dataclass(frozen=True)
class Grid:
    key: Key
    is_stitcher: bool
    movies: Array  # names in natural order, without the movies that are left out for every tracker
    params: Array  # of each setting, in the table's order
    rows: Array  # movies × settings: positions in the table, -1 where it has no row
    complete: Array  # the settings that were scored on every movie; a mean of the survivors would flatter the rest

    @property
    def usable(self) -> Array:
        """The rows of the complete settings."""
        return self.rows[:, self.complete]

    def only(self, movies: Iterable[str]) -> Grid:
        wanted = set(movies)
        kept = np.array([movie in wanted for movie in self.movies], bool)
        return replace(self, movies=self.movies[kept], rows=self.rows[kept])


class Scores:
    """`role`, `left_out` and `markers` are used where they are given, and read from the rows where they are not."""

    def __init__(self, table: pd.DataFrame, markers: Mapping[str, str] | None = None) -> None:
        self.table = table = table.reset_index(drop=True)
        self._columns: dict[str, Array] = {}
        self.setting, settings = pd.factorize(table["params"])  # of each row, as a place in `settings`
        self.settings = np.asarray(settings, object)
        self.ok = table["status"].eq("ok").to_numpy(bool) if "status" in table else np.ones(len(table), bool)
        self._left_out = table["left_out"].to_numpy(bool) if "left_out" in table else self._failed_for_all()
        self.markers = dict(self._noted_markers() if markers is None else markers)
        self.grids = {grid.key: grid for grid in self._grids()}
        self.datasets = list(dict.fromkeys(key.dataset for key in self.grids))

    @cached_property
    def meaningful(self) -> dict[Key, Grid]:
        """All grids but those on a perfect segmentation that holds only markers."""
        return {
            key: grid
            for key, grid in self.grids.items()
            if key.segmentation != PERFECT or not self.markers.get(key.dataset)
        }

    @property
    def pooled_datasets(self) -> list[str]:
        """What `all` stands for. A thinned dataset would count its movies twice."""
        names = [name for name in self.datasets if frame_interval(name)[1] == 1]
        return names if len(names) > 1 else []

    def column(self, name: str) -> Array:
        """By position in the table. Failed rows, position -1 and a column that is not there give NaN."""
        if name not in self._columns:
            values = self.table[name].to_numpy(float, na_value=np.nan) if name in self.table else np.nan
            self._columns[name] = np.append(np.where(self.ok, values, np.nan), np.nan)
        return self._columns[name]

    def failed(self, grid: Grid, setting: int) -> Array:
        """Which of the grid's movies have no score at a setting."""
        rows = grid.rows[:, setting]
        return (rows < 0) | ~self.ok[rows]

    def left_out_notes(self, dataset: str) -> list[str]:
        return [f"movie {movie} is left out: {why}" for movie, why in self.left_out.get(dataset, {}).items()]

    def failure_notes(self, grid: Grid, setting: int, prefix: str = "") -> list[str]:
        if not len(failed := self.failed(grid, setting).nonzero()[0]):
            return []
        more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        return [f"{prefix}failed on movie {grid.movies[failed[0]]}{more}: {self._why(grid.rows[failed[0], setting])}"]

    @cached_property
    def left_out(self) -> dict[str, dict[str, str]]:
        """Why a movie counts for no tracker, by dataset and movie."""
        why: dict[str, dict[str, str]] = {}
        for row, dataset, movie in self.table.loc[self._left_out, ROW[:2]].drop_duplicates().itertuples():
            why.setdefault(dataset, {})[movie] = self._why(row)
        return why

    def _why(self, row: int) -> str:
        note = self.table["note"].iat[row] if row >= 0 and "note" in self.table else None
        return note if isinstance(note, str) and note else "it has no score"

    def _failed_for_all(self) -> Array:
        if self.ok.all():
            return ~self.ok
        return ~pd.Series(self.ok).groupby([self.table[name] for name in ROW[:2]], observed=True).transform(
            "any"
        ).to_numpy(bool)

    def _noted_markers(self) -> dict[str, str]:
        if "note" not in self.table:
            return {}
        noted = self.table.loc[self.table["segmentation"] == PERFECT, ["dataset", "note"]].drop_duplicates()
        return {dataset: MARKERS for dataset, note in noted.itertuples(index=False) if MARKERS in str(note)}

    def _grids(self) -> Iterable[Grid]:
        table = self.table
        movie, movies = _natural_codes(table["movie"])
        is_stitcher = (table["role"].eq("stitcher") if "role" in table else table["tracker"].isin(STITCHERS)).to_numpy()
        groups: dict[Any, Array] = table.groupby(KEYS, observed=True).indices
        for key, members in sorted(groups.items(), key=lambda group: group[1][0]):
            column, settings = pd.factorize(self.setting[members])
            counted = ~self._left_out[members]
            kept, column = members[counted], column[counted]
            line, names = pd.factorize(movie[kept], sort=True)
            rows = np.full((len(names), len(settings)), -1)
            rows[line, column] = kept
            if len(twice := kept[rows[line, column] != kept]):
                row = ", ".join(f"{name} {table[name].iat[twice[0]]}" for name in ROW)
                raise InputError(f"the scores hold more than one row for {row}")
            complete = ((rows >= 0) & self.ok[rows]).all(axis=0) & bool(len(names))
            yield Grid(Key(*key), bool(is_stitcher[members[0]]), movies[names], self.settings[settings], rows, complete)


def mean(values: Array) -> float:
    """Of the defined values, and undefined if there are none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _natural_codes(names: pd.Series) -> tuple[Array, Array]:
    """Codes that keep their order when the rows are sorted, or when a spreadsheet turns movie 01 into 1."""

    def natural(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(24), name), name

    codes, unique = pd.factorize(names)
    ordered = pd.Index(sorted(unique, key=natural), dtype=object)
    return ordered.get_indexer(unique)[codes], ordered.to_numpy()
