"""The object and overlap tables of a movie: all that is known of its pixels from here on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from .._util.arrays import Array, join, largest, number, smallest, stable_order
from .runs import Runs, intersect


@dataclass(frozen=True)
class Objects:
    """A row for each object, by frame and then label. The row number is the object's vertex."""

    offsets: Array  # frame t holds rows offsets[t] to offsets[t + 1]
    label: Array
    area: Array
    anchor: Array  # the first pixel, which orders a frame's objects whatever their labels; empty for points
    centre: Array  # (z,) y, x; this and `depth` are empty unless geometry was asked for
    depth: Array  # how far the innermost pixel lies from the x and y edges
    shape: Array  # of a frame; empty for points

    def __len__(self) -> int:
        return len(self.label)

    @property
    def frames(self) -> int:
        return len(self.offsets) - 1

    @property
    def has_masks(self) -> bool:
        return len(self.shape) > 0

    @cached_property
    def frame(self) -> Array:
        return np.repeat(np.arange(self.frames), np.diff(self.offsets))

    @cached_property
    def position_rank(self) -> Array:
        """Each object's place by frame and then position."""
        return self.ranks(np.arange(len(self)))

    def ranks(self, vertices: Array) -> Array:
        """Numbers that order these objects by frame and position. Ties break by them, so that no label sways one."""
        distinct, place = number(vertices - vertices.min(initial=len(self)))
        distinct += vertices.min(initial=len(self))
        if self.has_masks:
            anchor = self.anchor[distinct]
            order = stable_order(self.frame[distinct] * (anchor.max(initial=0) + 1) + anchor)
        else:
            order = np.lexsort((*self.centre[distinct].T[::-1], self.frame[distinct]))
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order))
        return rank[place]

    def columns(self) -> dict[str, Array]:
        """`t, label, (z,) y, x, area` for masks, and `t, (z,) y, x` for points. It needs the geometry."""
        position = dict(zip("zyx"[-self.centre.shape[1] :], self.centre.T, strict=True))
        if not self.has_masks:
            return {"t": self.frame, **position}
        return {"t": self.frame, "label": signed(self.label), **position, "area": self.area}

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
        self._shape: tuple[int, ...] = (0, 0)

    def __len__(self) -> int:
        return self._offsets[-1]

    def add(self, frames: Sequence[Runs], stack: Runs) -> None:
        """Take the next frames, and what `stacked` makes of them."""
        self._shape = frames[0].shape
        first_pixel = smallest(stack.owner, stack.start, len(stack.labels))
        values = [stack.labels, stack.areas, first_pixel % max(1, prod(self._shape))]
        if self._geometry:
            starts = np.unravel_index(stack.start, stack.shape)[1:]
            values += [_centres(stack, starts), _depths(stack, starts)]
        for column, value in zip(self._columns, values, strict=False):
            column.append(value)
        for runs in frames:
            self._offsets.append(self._offsets[-1] + len(runs.labels))

    def finish(self) -> Objects:
        label, area, anchor, centre, depth = self._columns
        return Objects(
            np.array(self._offsets),
            join(label, np.uint64),
            join(area),
            join(anchor),
            np.concatenate(centre) if centre else np.zeros((0, 2)),
            join(depth),
            np.array(self._shape),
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


def signed(labels: Array) -> Array:
    """Labels as int64 where they fit, since uint64 turns into floats in users' arithmetic."""
    return labels.astype(np.int64) if labels.max(initial=0) < 1 << 63 else labels


def centres(runs: Runs) -> Array:
    return _centres(runs, np.unravel_index(runs.start, runs.shape))


def _centres(runs: Runs, starts: Sequence[Array]) -> Array:
    length = runs.stop - runs.start
    *rows, x = starts
    sums = [np.bincount(runs.owner, axis * length, len(runs.labels)) for axis in (*rows, x + (length - 1) / 2)]
    return np.stack(sums, axis=1) / runs.areas[:, None]


def _depths(runs: Runs, starts: Sequence[Array]) -> Array:
    height, width = runs.shape[-2:]
    *_, y, x = starts
    last_x = x + runs.stop - runs.start - 1
    inward = np.minimum(np.minimum(y, height - 1 - y), np.minimum(last_x, width - 1 - x))
    return largest(runs.owner, np.minimum(inward, (width - 1) // 2), len(runs.labels))
