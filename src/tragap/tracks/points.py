"""Detections that have a position and no outline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Array, number, stable_order
from ..pixels.tables import Objects


@dataclass(frozen=True)
class Points:
    """The counterpart of a movie of masks: a row for each detection, in any order."""

    source: str
    frame: Array
    position: Array  # (z,) y, x in pixels
    label: Array  # from 1, and once in a frame; in a tracking it names the track
    unit: str = ""  # of the positions, if their file says that they are not in pixels and gives no scale

    @cached_property
    def rows(self) -> Array:
        """The row of each vertex: the rows by frame and then label."""
        return vertex_order(self.frame, self.label)

    def objects(self) -> Objects:
        """The table of these points, each like a marker of one pixel."""
        offsets = np.append(0, np.cumsum(np.bincount(self.frame)))
        label, centre = self.label[self.rows].astype(np.uint64), self.position[self.rows].astype(float, copy=False)
        none = np.zeros(0, np.int64)
        return Objects(offsets, label, np.broadcast_to(1, len(label)), none, centre, none, none)


def vertex_order(frame: Array, label: Array) -> Array:
    """The rows by frame and then label."""
    by_label = stable_order(number(label)[1])
    return by_label[stable_order(frame[by_label])]
