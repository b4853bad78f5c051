"""Which object of a frame each node stands for: the one with its label, or the one at its position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._util.arrays import Array, find
from ...pixels.runs import Runs
from ...pixels.tables import centres
from ...tracks.tabulate import owners_at


@dataclass
class Marks:
    label: Array | None = None
    position: Array | None = None  # (z,) y, x
    other_ids: Sequence[Array] = ()  # by which the masks may have been labelled instead
    unit: str = ""  # of the positions, if they are known not to be in pixels


def drop_flat_z(position: Array) -> Array:
    """Several tools give a z of 0 in two dimensions."""
    return position[:, 1:] if position.shape[1] == 3 and not position[:, 0].any() else position


def with_label(runs: Runs, label: Array) -> Array:
    return find(runs.labels, label.astype(np.uint64))


def under(runs: Runs, points: Array) -> Array:
    """The object at each point, or -1."""
    owner = owners_at(runs, points)
    # The centroid of a curved cell may lie outside it, on background or on a neighbour, and tools may round it.
    centre = centres(runs)
    astray = (owner < 0) | (abs(centre[owner] - points).max(axis=1) > 1e-3) if len(centre) else owner > 0
    if astray.any():
        from scipy.spatial import KDTree

        distance, nearest = KDTree(centre).query(points[astray], p=np.inf)
        is_rounded = (points[astray] == points[astray].round()).all(axis=1)
        is_off_centre = abs(centre[owner[astray]] - points[astray]).max(axis=1) >= 1
        # Where a rounded point is alone in a cell it may as well be any marker in that, so it stays.
        is_crowded = np.bincount(owner + 1)[owner[astray] + 1] > 1
        reach = np.where(owner[astray] < 0, 1, np.where(is_rounded & is_off_centre & is_crowded, 0.999, 0.01))
        owner[astray] = np.where(distance <= reach, nearest, owner[astray])
    return owner


def radii(runs: Runs) -> Array:
    """Of discs or balls as large as the objects."""
    return np.asarray(np.sqrt(runs.areas / np.pi) if len(runs.shape) == 2 else np.cbrt(runs.areas * 0.75 / np.pi))


def bears_out(runs: Runs, owner: Array, points: Array) -> Array:
    """Whether each point lies on its owner, or on the background close by."""
    if not len(runs.labels):
        return np.zeros(len(owner), bool)
    distance = np.linalg.norm(centres(runs)[owner] - points, axis=1)
    agrees = (owner >= 0) & (distance < 1)
    if not agrees.all():
        found = under(runs, points)
        agrees |= (owner >= 0) & ((found == owner) | ((found < 0) & (distance <= 2 * radii(runs)[owner])))
    return np.asarray(agrees)
