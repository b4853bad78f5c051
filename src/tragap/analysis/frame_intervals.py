"""How each tracker fares as frames are dropped, and for how long the stitcher keeps up."""

from typing import NamedTuple

import pandas as pd

from .._util.naming import frame_interval
from .names import KEYS
from .verdicts import GOOD_ENOUGH, THESE_MOVIES, WORSE, kind_of


class Limit(NamedTuple):
    """The stitcher is good enough at every interval up to `holds`, which is 0 if it is not even at the first."""

    holds: int
    fails: int  # the next interval tried; 0 if there is none
    against: pd.DataFrame  # the rows at that interval that it does not keep up with
    only_these_movies: bool


def frame_intervals(board: pd.DataFrame, against_stitcher: pd.DataFrame) -> pd.DataFrame:
    """`dataset` (as the config names it), `segmentation, tracker, role, every, value, verdict`, by interval."""
    table = board[[*KEYS, "role", "value"]].merge(against_stitcher[[*KEYS, "verdict"]], how="left", on=KEYS)
    split = [frame_interval(name) for name in table["dataset"]]
    table = table.assign(dataset=[name for name, _ in split], every=[every for _, every in split])
    thinned = table.groupby(KEYS[:2])["every"].transform("max") > 1
    return table[thinned].fillna({"verdict": ""}).sort_values("every", kind="stable", ignore_index=True)


def limit(rivals: pd.DataFrame) -> Limit:
    """From one dataset and segmentation's rows of the other trackers. One that is worse does not beat it either."""
    holds, only_these = 0, False
    for every, rows in rivals.groupby("every"):
        keeps_up = rows["verdict"].map(kind_of).isin([GOOD_ENOUGH, WORSE])
        if not keeps_up.all():
            return Limit(holds, int(every), rows[~keeps_up], only_these)
        holds, only_these = int(every), only_these or rows["verdict"].str.endswith(THESE_MOVIES).any()
    return Limit(holds, 0, rivals[:0], only_these)
