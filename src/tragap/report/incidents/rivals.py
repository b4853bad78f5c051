"""Which incidents two trackers share."""

import numpy as np
import pandas as pd

from ..._util.arrays import Array
from .grouping import Incidents

# Errors are the same if they fault the same thing of one true cell: its mask, an absent link, or a wrong one.
_FAULTS = {"fn": 0, "ns": 0, "ea": 1, "ec": 1, "ed": 2, "fp": 3}
SAME_PLACE = 3  # pixels, for an object that is no cell and that two trackers outline differently


class Rivals:
    """The errors have a `movie`, and an `entry` that numbers the tracker and its segmentation."""

    def __init__(self, incidents: Incidents) -> None:
        errors = self._errors = incidents.errors
        self._table = incidents.table
        place = errors[["movie", "frame", "z", "y", "x"]].assign(fault=errors["kind"].map(_FAULTS))
        self._site = pd.util.hash_pandas_object(place, index=False).to_numpy()
        self._rows = errors.groupby("entry").indices
        self._extra = (errors["kind"] == "fp").to_numpy()

    def shared(self, entry: int, other: int) -> Array:
        """For each incident, the share of its errors that `other` makes too; NaN unless it is one of `entry`."""
        ours, theirs = (self._rows.get(side, np.zeros(0, int)) for side in (entry, other))
        same = np.isin(self._site[ours], self._site[theirs])
        their_own = theirs[self._extra[theirs] & ~np.isin(self._site[theirs], self._site[ours])]
        if (unsure := ~same & self._extra[ours]).any() and len(their_own):
            same[unsure] = self._lie_near(ours[unsure], their_own)
        incident = self._errors["incident"].to_numpy()[ours]
        share = np.bincount(incident, same, len(self._table)) / self._table["errors"].to_numpy()
        return np.where(self._table["entry"] == entry, share, np.nan)

    def twins(self) -> Array:
        """A number for each incident, the same where trackers on one segmentation make just the same errors."""
        sites = np.zeros(len(self._table), np.uint64)
        np.add.at(sites, self._errors["incident"].to_numpy(), self._site)
        alike = self._table[["segmentation", "cause", "cost", "entry"]].assign(sites=sites)
        alike["entry"] = alike.groupby(list(alike), sort=False).cumcount()  # a tracker is never its own twin
        return np.asarray(alike.groupby(list(alike), sort=False).ngroup())

    def _lie_near(self, ours: Array, theirs: Array) -> Array:
        from scipy.spatial import KDTree

        errors = self._errors.iloc[np.concatenate([ours, theirs])]
        frame = errors.groupby(["movie", "frame"]).ngroup() * 2 * SAME_PLACE
        places = np.column_stack([frame, errors[["z", "y", "x"]].fillna(0)])
        return np.asarray(KDTree(places[len(ours) :]).query(places[: len(ours)])[0] <= SAME_PLACE)
