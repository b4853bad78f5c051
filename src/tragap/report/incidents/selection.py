"""Which incidents the page lists, and which it draws, when there is no room for all."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..._util.arrays import Array
from ..._util.naming import PERFECT


def turns(table: pd.DataFrame, shared: Iterable[Array]) -> tuple[Array, int]:
    """Each incident's place in the queue, and how many at its head show a tracker's costliest cause.

    Every entry has its turn before any has another: first for its costliest cause, then for its other causes, its
    costliest incidents, those that set it apart from another, and those of each movie and cause.
    `shared` holds what `Rivals.shared` gives for each pair that is compared.
    """

    def place(*group: str) -> Array:
        return np.asarray(table.groupby(["entry", *group], sort=False).cumcount())

    cause_cost = table.groupby(["entry", "cause"])["cost"].transform("sum")
    needed = (place("cause") == 0) & (cause_cost == cause_cost.groupby(table["entry"]).transform("max")).to_numpy()
    turn = np.min([2 * place("cause"), place() / 2, 2 + 4 * place("movie"), 8 + 8 * place("movie", "cause")], axis=0)
    for share in shared:
        alone = (share == 0).nonzero()[0]
        turn[alone] = np.minimum(turn[alone], np.arange(len(alone)))
    turn = np.where(needed, -1, (turn + 1) * np.where(table["segmentation"] == PERFECT, 2, 1))
    return np.argsort(np.argsort(turn, kind="stable")), int(needed.sum())
