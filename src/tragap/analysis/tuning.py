"""Which setting a tracker is scored at: the best on all movies, or for each movie the best on the others."""

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .names import SETTING
from .scores import Grid, Scores

NOISE = 1e-12  # means that agree this far differ only by rounding


def choose(weights: Array, values: Array) -> Array:
    """For each row of weights on the movies, the setting with the best mean of `values`, and the first on a tie.

    An undefined value adds nothing, so no setting wins by having no score on the hard movies.
    """
    return _first_best(weights @ np.nan_to_num(values), len(values))


def best(grid: Grid, values: Array) -> int | None:
    """The place among all of the grid's settings of the best complete one."""
    if not grid.complete.any():
        return None
    return int(grid.complete.nonzero()[0][choose(np.ones((1, len(grid.movies))), values[grid.usable])[0]])


def held_out(grid: Grid, values: Array) -> Array:
    """Each movie's row at the setting that is best on the other movies. A lone movie has only itself to be tuned on."""
    rows = grid.usable
    if not rows.size:
        return np.empty(0, int)
    own = np.nan_to_num(values[rows])
    return rows[np.arange(len(rows)), _first_best(own.sum(axis=0) - own * (len(rows) > 1), len(rows))]


def best_settings(scores: pd.DataFrame, rank_by: str) -> pd.DataFrame:
    """`dataset, segmentation, tracker, params` of each tracker's best setting. One that failed on a movie is none."""
    arranged = Scores(scores)
    places = ((grid, best(grid, arranged.column(rank_by))) for grid in arranged.grids.values())
    return pd.DataFrame([(*g.key, g.params[place]) for g, place in places if place is not None], columns=SETTING)


def tuning_notes(*grids: Grid) -> list[str]:
    notes = [
        f"settings of {grid.key.tracker} that failed on a movie were not considered"
        for grid in grids
        if grid.complete.any() and not grid.complete.all()
    ]
    return notes + (["one movie, so the setting was tuned on itself"] if len(grids[0].movies) == 1 else [])


def _first_best(totals: Array, movies: int) -> Array:
    return np.argmax(totals >= totals.max(axis=1, keepdims=True) - NOISE * movies, axis=1)
