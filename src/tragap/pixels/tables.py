"""The object and overlap tables of a movie: all that is known of its pixels from here on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from .._util.arrays import Array, join, largest, smallest, stable_order
from .runs import Runs, intersect


@dataclass(frozen=True)
class Objects:
    """A row for each object, by frame and then label. The row number is the object's vertex."""

    offsets: Array  # frame t holds rows offsets[t] to offsets[t + 1]
    label: Array
    area: Array
    anchor: Array  # the first pixel, which orders a frame's objects whatever their labels
    centre: Array  # (z,) y, x; this and `depth` are empty unless geometry was asked for
    depth: Array  # how far the innermost pixel lies from the x and y edges

    def __len__(self) -> int:
        return len(self.label)

    @property
    def frames(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def frame(self) -> Array:
        return np.repeat(np.arange(self.frames), np.diff(self.offsets))

    @cached_property
    def position_rank(self) -> Array:
        """Each object's place by frame and then first pixel. Ties break by this, so that labels cannot sway them."""
        rank = np.empty(len(self), np.int64)
        rank[stable_order(self.frame * (self.anchor.max(initial=0) + 1) + self.anchor)] = np.arange(len(self))
        return rank

    def by_frame(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.offsets.tolist())]


@dataclass(frozen=True)
class Overlaps:
    """The pairs of vertices that share pixels."""

    left: Array
    right: Array
    shared: Array

    def iou(self, left: Objects, right: Objects) -> Array:
        return self.shared / (left.area[self.left] + right.area[self.right] - self.shared)


class ObjectsBuilder:
    def __init__(self, geometry: bool = False) -> None:
        self._geometry = geometry
        self._columns: tuple[list[Array], ...] = ([], [], [], [], [])
        self._offsets = [0]

    def add(self, runs: Runs) -> int:
        """Take the next frame, and return the vertex of its first object."""
        count = len(runs.labels)
        values = [runs.labels, runs.areas, smallest(runs.owner, runs.start, count)]
        if self._geometry:
            values += [centres(runs), _depths(runs)]
        for column, value in zip(self._columns, values, strict=False):
            column.append(value)
        self._offsets.append(self._offsets[-1] + count)
        return self._offsets[-2]

    def finish(self) -> Objects:
        label, area, anchor, centre, depth = self._columns
        return Objects(
            np.array(self._offsets),
            join(label, np.uint64),
            join(area),
            join(anchor),
            np.concatenate(centre) if centre else np.zeros((0, 2)),
            join(depth),
        )


class OverlapsBuilder:
    def __init__(self) -> None:
        self._columns: tuple[list[Array], ...] = ([], [], [])

    def add(self, left: Runs, left_vertex: int, right: Runs, right_vertex: int) -> None:
        a, b, shared = intersect(left, right)
        for column, value in zip(self._columns, (a + left_vertex, b + right_vertex, shared), strict=True):
            column.append(value)

    def finish(self) -> Overlaps:
        return Overlaps(*map(join, self._columns))


def centres(runs: Runs) -> Array:
    length = runs.stop - runs.start
    *rows, x = np.unravel_index(runs.start, runs.shape)
    sums = [np.bincount(runs.owner, axis * length, len(runs.labels)) for axis in (*rows, x + (length - 1) / 2)]
    return np.stack(sums, axis=1) / runs.areas[:, None]


def _depths(runs: Runs) -> Array:
    height, width = runs.shape[-2:]
    *_, y, x = np.unravel_index(runs.start, runs.shape)
    last_x = x + runs.stop - runs.start - 1
    inward = np.minimum(np.minimum(y, height - 1 - y), np.minimum(last_x, width - 1 - x))
    return largest(runs.owner, np.minimum(inward, (width - 1) // 2), len(runs.labels))
