"""Where a tracking's TRA is lost, by cause, over the movies of a dataset."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..measures.causes import CAUSES, Share
from .names import KEYS

COLUMNS = [*KEYS, "cause", "count", "cost", "tra_lost"]


def causes(movies: Sequence[Mapping[str, Share]], costs_of_nothing: Sequence[float]) -> list[dict[str, object]]:
    """The causes that occur, costliest first. `count` and `cost` are sums, and `tra_lost` adds up to 1 − mean TRA.

    `tra_gain` is what mean TRA would rise by without the cause. It is less only where a movie's TRA stops at 0.
    """
    count, cost, lost = np.transpose([[movie[cause] for cause in CAUSES] for movie in movies], (2, 0, 1))
    nothing = np.array(costs_of_nothing, float)[:, None]
    beyond = (cost.sum(axis=1, keepdims=True) - nothing).clip(min=0)
    gain = (cost - beyond).clip(min=0) / np.where(nothing > 0, nothing, np.nan)
    totals = zip(CAUSES, count.sum(axis=0), cost.sum(axis=0), lost.mean(axis=0), gain.mean(axis=0), strict=True)
    return [
        {"cause": cause, "count": int(errors), "cost": paid, "tra_lost": share, "tra_gain": regained}
        for cause, errors, paid, share, regained in sorted(totals, key=lambda total: -total[3])
        if errors
    ]
