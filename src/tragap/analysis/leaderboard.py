"""Every tracker ranked on each dataset and segmentation, and on all datasets, by its held-out mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .._util.naming import ALL
from .comparison import joined
from .gaps import ranked
from .interval import resampled
from .names import KEYS, SETTING
from .scores import Grid, Scores, mean
from .tuning import NOISE, best, held_out, tuning_notes

_FROM_COMPARISONS = ["baseline", "difference", "low", "high", "verdict"]


def leaderboard(scores: Scores, compared: pd.DataFrame, rank_by: str, measures: Sequence[str]) -> pd.DataFrame:
    """`measures` are the further columns to give at the same held-out settings."""
    boards: dict[tuple[str, str], dict[str, list[Grid]]] = {}
    pools: dict[tuple[str, str], dict[str, list[Grid]]] = {}
    pooled = scores.pooled_datasets
    for key, grid in scores.meaningful.items():
        boards.setdefault(key[:2], {})[key.tracker] = [grid]
        if key.dataset in pooled and len(grid.movies):  # the two stitchers are one entrant
            entrants = pools.setdefault((ALL, key.segmentation), {})
            entrants.setdefault("" if grid.is_stitcher else key.tracker, []).append(grid)
    tables = [
        _board(scores, list(entrants.values()), rank_by, measures).assign(dataset=dataset, segmentation=segmentation)
        for (dataset, segmentation), entrants in (boards | pools).items()
    ]
    own = ["rank", *SETTING, "value", "p_best", "measure", "datasets", "movies", "role"]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=[*own, *measures, "note"])
    table = table.merge(compared[[*KEYS, *_FROM_COMPARISONS]], how="left", on=KEYS)
    return table.fillna({"baseline": "", "verdict": ""})[[*own, *_FROM_COMPARISONS, *measures, "note"]]


def _board(scores: Scores, entrants: list[list[Grid]], rank_by: str, measures: Sequence[str]) -> pd.DataFrame:
    """Entrants, each with a grid for every dataset that it ran on, are ranked on the same movies or not at all."""
    values = scores.column(rank_by)
    datasets = list(dict.fromkeys(grid.key.dataset for grids in entrants for grid in grids))
    obstacles = [_obstacles(scores, grids, datasets) for grids in entrants]
    scored = [{} if why else _scored(grids, values) for grids, why in zip(entrants, obstacles, strict=True)]
    movies = [movie for movie in next(filter(None, scored), ()) if all(movie in own for own in scored if own)]
    table = []
    for grids, why, own in zip(entrants, obstacles, scored, strict=True):
        rows = np.array([own[movie] for movie in movies] if own else [], int)
        if not why and len(rows) < (count := sum(len(grid.movies) for grid in grids)):
            why = [f"{count - len(rows)} of {count} movies do not count, since a tracker has no {rank_by} there"]
        places = [best(grid, values) for grid in grids]
        settings = {"" if at is None else grid.params[at] for grid, at in zip(grids, places, strict=True)}
        row: dict[str, Any] = {
            "tracker": joined(grid.key.tracker for grid in grids),
            "params": settings.pop() if len(settings) == 1 else "",
            "value": mean(values[rows]),
            "measure": rank_by,
            "datasets": len(datasets),
            "movies": len(rows),
            "role": "stitcher" if grids[0].is_stitcher else "tracker",
            "note": "; ".join(why + (tuning_notes(*grids) if len(datasets) == 1 and len(rows) else [])),
            "values": values[rows],
        }
        table.append(row | {name: mean(scores.column(name)[rows]) for name in measures})
    board = ranked(pd.DataFrame(table), "value")
    contenders = board["values"][board["value"].notna()]
    return board.assign(p_best=pd.Series(_first_places(list(contenders)), contenders.index, float))


def _obstacles(scores: Scores, grids: list[Grid], datasets: list[str]) -> list[str]:
    """Why an entrant has no rank, if that is so."""
    present = {grid.key.dataset for grid in grids}
    missing = [dataset for dataset in datasets if dataset not in present]
    return ([f"did not run on {', '.join(missing)}"] if missing else []) + [
        note
        for grid in grids
        if not grid.complete.any()
        for note in scores.failure_notes(grid, 0, f"{grid.key.dataset}: " if len(datasets) > 1 else "")
        or scores.left_out_notes(grid.key.dataset)
    ]


def _scored(grids: list[Grid], values: Array) -> dict[tuple[str, str], int]:
    """The held-out row of each movie on which it has a value."""
    return {
        (grid.key.dataset, movie): row
        for grid in grids
        for movie, row in zip(grid.movies, held_out(grid, values), strict=True)
        if not np.isnan(values[row])
    }


def _first_places(values: list[Array]) -> Array:
    """Each entrant's share of the first places when the movies are resampled. A tie is split."""
    if not values:
        return np.empty(0)
    movies = len(values[0])
    totals = resampled(movies) @ np.transpose(values)
    first = totals >= totals.max(axis=1, keepdims=True) - NOISE * movies
    return (first / first.sum(axis=1, keepdims=True)).mean(axis=0)
