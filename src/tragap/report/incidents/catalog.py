"""One dataset's incidents as the data that page/scripts/data.js unpacks."""

import base64
import zlib
from functools import partial
from typing import Any

import msgspec
import pandas as pd

from ...measures.causes import CAUSES
from ..details import Details
from ..findings import Findings
from ..sweep import Result, RowKey
from ..words import params_words
from .blocks import DOT, MOST_FRAMES
from .ends import Ends
from .excerpt import LINK_STATES, OBJECT_STATES
from .grouping import group_errors
from .pictures import MoviePlan, last_turn
from .rivals import SAME_PLACE, Rivals
from .selection import turns

# For the whole page, shared out among the datasets. Pictures need every result of a movie, and opening one takes time.
MOST_LISTED, MOST_OPENED = 50_000, 600
CONSTANTS = {
    "causes": list(CAUSES),
    "objectStates": OBJECT_STATES,
    "linkStates": LINK_STATES,
    "mostFrames": MOST_FRAMES,
    "dot": DOT,
    "samePlace": SAME_PLACE,
}
"""What the scripts must agree on with this package."""
_ENTRY = ["segmentation", "tracker"]


class Catalog:
    """An entry is a tracker on a segmentation, at its best setting."""

    def __init__(self, findings: Findings, details: Details) -> None:
        self._findings, self._dataset = findings, details.dataset
        best, compared = (rows[rows["dataset"] == details.dataset] for rows in (findings.best, findings.comparisons))
        self._entries = best.drop_duplicates(_ENTRY)[[*_ENTRY, "params"]].reset_index(drop=True)
        self._settings = list(self._entries.itertuples(index=False))
        self._movies = best["movie"].unique().tolist()
        pairs = (self._numbers(compared[_ENTRY]), self._numbers(compared[["baseline_segmentation", "baseline"]]))
        self._baselines = {entry: other for entry, other in zip(*pairs, strict=True) if min(entry, other) >= 0}
        incidents = group_errors(details.errors.assign(entry=self._numbers(details.errors[_ENTRY])), ["entry", "movie"])
        rivals = Rivals(incidents)
        self._shared = {pair: rivals.shared(*pair) for a, b in self._baselines.items() for pair in ((a, b), (b, a))}
        turn, self._needed = turns(incidents.table, self._shared.values())
        number = incidents.table.groupby(["entry", "movie"]).cumcount().to_numpy() + 1
        missed = incidents.errors[incidents.errors["kind"] == "fn"].groupby("incident")["gt_label"].nunique()
        missed = missed.reindex(incidents.table.index, fill_value=0)
        self._table = incidents.table.assign(turn=turn, twin=rivals.twins(), number=number, missedTracks=missed)
        self._errors = incidents.errors.assign(number=number[incidents.errors["incident"]])
        self._listed = turn < max(self._needed, MOST_LISTED // len(findings.datasets))

    def packed(self, allowed: float) -> list[str]:
        """The list and the movies' excerpts, each as deflated JSON in base 64, the latter `allowed` long."""
        excerpts, frames = self._pictures(allowed)
        omitted = self._codes(self._table[~self._listed]).assign(cost=self._table["cost"])
        content = {
            "name": self._dataset,
            "movies": self._movies,
            "entries": [
                {"segmentation": segmentation, "tracker": tracker, "setting": params_words(params)}
                | {"baseline": self._baselines.get(entry)}
                for entry, (segmentation, tracker, params) in enumerate(self._settings)
            ],
            "incidents": self._columns(frames),
            "omitted": omitted.groupby(["entry", "movie", "cause"])["cost"].agg(["size", "sum"]).reset_index().values,
            **self._files(),
        }
        return [_packed(content), excerpts]

    def _numbers(self, names: pd.DataFrame) -> list[int]:
        entries = pd.MultiIndex.from_frame(self._entries[_ENTRY])
        return list(entries.get_indexer(pd.MultiIndex.from_frame(names)).tolist())

    def _result(self, movie: str, entry: int) -> Result:
        return self._findings.sweep.result(RowKey(self._dataset, movie, *self._settings[entry]))

    def _pictures(self, allowed: float) -> tuple[str, pd.DataFrame]:
        movies, entries = self._findings.sweep.movies, range(len(self._entries))
        markers = set(movies["movie"][(movies["dataset"] == self._dataset) & movies["markers"].astype(bool)])
        table = self._table[self._listed & self._table["movie"].isin(self._movies_to_draw())]
        errors = self._errors[self._errors["incident"].isin(table.index)]
        ends, rows = Ends.of(errors), errors.groupby("movie").indices
        plans = {
            movie: MoviePlan(
                incidents,
                ends.only(rows[movie]),
                [partial(self._result, movie, entry) for entry in entries],
                markers=movie in markers,
                mask_sets=self._entries["segmentation"].nunique(),
            )
            for movie, incidents in table.groupby("movie", sort=False)
        }
        room = 0.75 * allowed
        while True:  # sizes are only estimated, so now and then it takes a second try
            last = max(self._needed - 1, last_turn(list(plans.values()), room))
            excerpts, frames = zip(*(plan.excerpt(last) for plan in plans.values()), strict=True)
            text = _packed(dict(zip(plans, excerpts, strict=True)))
            if len(text) < 1.2 * allowed or last < self._needed:
                return text, pd.concat(frames)
            room *= min(0.8, allowed / len(text))

    def _movies_to_draw(self) -> list[str]:
        """Those that show a tracker's costliest cause, the costliest one, and others as their turn comes."""
        movies = self._table.groupby("movie", sort=False).agg(turn=("turn", "min"), cost=("cost", "sum"))
        movies.loc[movies["cost"].idxmax(), "turn"] = 0
        room = MOST_OPENED // len(self._findings.datasets) // len(self._entries)
        return list(movies.sort_values("turn").index[: max(room, (movies["turn"] < self._needed).sum())])

    def _codes(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[["entry"]].assign(
            movie=pd.Categorical(table["movie"], self._movies).codes,
            cause=pd.Categorical(table["cause"], list(CAUSES)).codes,
        )

    def _columns(self, frames: pd.DataFrame) -> dict[str, Any]:
        table = self._table[self._listed]
        # For each incident, the entries that it is compared with: those that make none of its errors, or only some.
        spared: list[list[int]] = [[] for _ in range(len(table))]
        partly: list[list[int]] = [[] for _ in range(len(table))]
        for (_, other), share in self._shared.items():
            for lists, mask in ((spared, share == 0), (partly, (share > 0) & (share < 1))):
                for row in mask[self._listed].nonzero()[0].tolist():
                    lists[row].append(other)
        numbers = [
            self._codes(table),
            table[["cost", "errors", "first", "last", "frame", "number", "twin", "kind", "missedTracks"]],
            table[["z", "y", "x"]].dropna(axis=1).round(1),
            frames.reindex(table.index, fill_value=0),
        ]
        return {name: column.to_numpy() for part in numbers for name, column in part.items()} | {
            "truthLabel": table["gt_label"].astype("string").fillna("").tolist(),
            "resultLabel": table["pred_label"].astype("string").fillna("").tolist(),
            "spared": spared,
            "partly": partly,
        }

    def _files(self) -> dict[str, Any]:
        """For each movie and entry, each side's list of file names, as its place among the distinct lists."""
        names: dict[tuple[str, ...], int] = {}

        def sides(result: Result) -> dict[str, int]:
            return {side: names.setdefault(tuple(files), len(names)) for side, files in result.frame_files().items()}

        files = [[sides(self._result(movie, entry)) for entry in self._entries.index] for movie in self._movies]
        return {"files": files, "fileNames": list(names)}


def _packed(content: Any) -> str:
    text = msgspec.json.encode(content, enc_hook=lambda numbers: numbers.tolist())
    return base64.b64encode(zlib.compress(text, 4)).decode()
