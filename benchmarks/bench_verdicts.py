"""How often a verdict is wrong on simulated scores, and how long `compare` takes."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import tragap
from tragap.measures.catalog import SCORES

from timing import costs, heading, race, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from luck import verdict_rates

_MOVIES, _SETTINGS, _SHARED = (2, 3, 5, 10, 20), (1, 5, 20, 100), (0, 0.5, 0.9)
_ROUNDS = 2000


def verdicts(work):
    heading("Verdicts")
    _speed(work)
    for movies in _MOVIES:
        cases = [(movies, settings, shared) for settings, shared in product(_SETTINGS, _SHARED)]
        rates = np.array([verdict_rates(_ROUNDS, *case) for case in cases])
        for verdict, rate in zip(("better", "worse"), 100 * rates.T, strict=True):
            measured = f"{rate.mean():.1f}% over {len(cases)} cases"
            limit = 5 if movies == 2 else 3.5
            report(f"{movies} movies, no gain: `{verdict}`, worst case", measured, rate.max(), "%", at_most=limit)
        if movies >= 5:
            found = 100 * np.array([verdict_rates(_ROUNDS // 4, *case, gain=4.2)[0] for case in cases])
            measured = f"{found.mean():.0f}% over {len(cases)} cases"
            report(f"{movies} movies, a true gain: `better`, worst case", measured, found.min(), "%", at_least=70)
    for datasets in (2, 3):
        rates = 100 * np.array([verdict_rates(_ROUNDS, 2 * datasets, n, 0, datasets=datasets) for n in (2, 5)])
        what = f"{datasets} datasets of 2 movies, no gain: `better` or `worse` on `all`, worst case"
        report(what, f"{rates.mean():.1f}% over 2 cases", rates.max(), "%", at_most=3.5)


def _speed(work):
    names = ["iou-stitcher", *(f"tracker-{n}" for n in range(9))]
    levels = {
        "movie": [f"{n:03}" for n in range(200)],
        "tracker": names,
        "params": [f'{{"reach": {n}}}' for n in range(100)],
    }
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    table = table.assign(dataset="cells", segmentation="flawed", status="ok", note="")
    rng = np.random.default_rng(0)
    table[list(SCORES)] = rng.uniform(0.9, 1, (len(table), len(SCORES)))
    least = ["dataset", "movie", "segmentation", "tracker", "params", "tra"]
    for what, columns in (("every score", list(table)), ("only the six columns that it needs", least)):
        table[columns].to_csv(path := work / "scores.csv", index=False)
        costs(
            f"`compare` on 200 movies × 10 trackers × 100 settings with {what}, against pandas reading the file",
            *race(lambda: tragap.compare(path), lambda: pd.read_csv(path), rounds=3),
            at_most=None if columns is least else 3,
        )
