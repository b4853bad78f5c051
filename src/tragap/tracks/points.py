"""Detections that have a position and no outline."""

from dataclasses import dataclass

import numpy as np

from .._util.arrays import Array, number, stable_order
from .._util.problems import InputError
from ..pixels.tables import Objects

FARTHEST = 1e15  # from the origin, past which a float no longer tells neighbouring pixels apart


@dataclass(frozen=True)
class Points:
    """The counterpart of a movie of masks: a row for each detection, in any order."""

    source: str
    frame: Array
    position: Array  # (z,) y, x in pixels
    label: Array  # from 1, and once in a frame; in a tracking it names the track
    unit: str = ""  # of the positions, if their file says that they are not in pixels and gives no scale

    @property
    def rows(self) -> Array:
        """The row of each vertex: the rows by frame and then label."""
        return vertex_order(self.frame, self.label)

    def objects(self) -> Objects:
        """The table of these points, each like a marker of one pixel."""
        offsets = np.append(0, np.cumsum(np.bincount(self.frame)))
        if not max(self.position.max(initial=0), -self.position.min(initial=0)) < FARTHEST:
            raise InputError(f"{self.source}: a position is not a number, or lies past the limit of {FARTHEST:g}")
        same_frame = self.frame[1:] == self.frame[:-1]
        in_order = np.where(same_frame, self.label[1:] > self.label[:-1], self.frame[1:] > self.frame[:-1]).all()
        rows = slice(None) if in_order else self.rows  # which spares a copy
        label, centre = self.label[rows], self.position[rows].astype(float, copy=False)
        label = label if label.dtype.kind == "u" else label.astype(np.uint64)
        none = np.zeros(0, np.int64)
        return Objects(offsets, label, np.broadcast_to(1, len(label)), none, centre, none, none)


def vertex_order(frame: Array, label: Array) -> Array:
    """The rows by frame and then label."""
    by_label = stable_order(number(label)[1])
    return by_label[stable_order(frame[by_label])]
