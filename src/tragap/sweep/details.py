"""What is worked out only for each tracker's best setting: complete tracks by length, and the located errors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .._util.arrays import Array
from ..measures.by_length import compute_complete_tracks_by_length
from ..measures.matched import Matched
from .merging import Dataset, Outcome, Setting
from .ranking import best
from .rows import Stored


@dataclass
class Details:
    setting: Setting
    frames: list[int]  # of each movie
    by_length: Array  # (correct, total) for each length from 1, summed over the movies
    errors: pd.DataFrame  # of all movies; the index is the movie's place among the setting's outcomes


def restore(root: Path, setting: Setting, outcome: Outcome) -> Matched:
    return Stored(root, outcome.movie.jobs[outcome.run.steps[-1]].task).matched(setting.threshold)


def details_of(root: Path, dataset: Dataset, weights: dict[str, float]) -> list[Details]:
    chosen = (best(settings) for settings in dataset.meaningful().values())
    return [_details(root, setting, weights) for setting in chosen if setting]


def _details(root: Path, setting: Setting, weights: dict[str, float]) -> Details:
    counts, errors = [], []
    for outcome in setting.outcomes:
        matched = restore(root, setting, outcome)
        counts.append(list(compute_complete_tracks_by_length(matched, matched.tables.truth.frames).values()))
        errors.append(matched.errors(weights))
    # From its own length on, a movie's counts stay as they are: each lineage counts once.
    longest = max(map(len, counts))
    by_length = np.sum([movie + movie[-1:] * (longest - len(movie)) for movie in counts], axis=0)
    table = pd.concat(errors, ignore_index=True)
    return Details(
        setting,
        list(map(len, counts)),
        by_length,
        table.set_axis(np.repeat(np.arange(len(errors)), list(map(len, errors)))),
    )
