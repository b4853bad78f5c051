"""The outlines of some objects, projected along z, in the compact form that the page draws."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..._util.arrays import Array, group_starts, join, largest, smallest
from ...pixels.runs import Runs
from ...pixels.tables import Objects

RunsAt = Callable[[int], Runs | None]


@dataclass(frozen=True)
class Spans:
    """The runs of `count` objects, each with its owner's place among them."""

    count: int
    owner: Array
    start: Array  # (z,) y, x of the first pixel
    length: Array

    @classmethod
    def of(cls, vertices: Array, objects: Objects, runs_at: RunsAt) -> Spans:
        """`vertices` are objects with masks, in the order of their frames."""
        parts, frames = [], objects.frame[vertices]
        for places in np.split(np.arange(len(vertices)), group_starts(frames).nonzero()[0][1:]):
            t = int(frames[places[0]])
            runs = runs_at(t)
            assert runs is not None
            place = np.full(len(runs.labels), -1)
            place[vertices[places] - objects.offsets[t]] = places
            owner = place[runs.owner]
            kept = (owner >= 0).nonzero()[0]
            parts.append((owner[kept], runs.start[kept], runs.stop[kept]))
        owner, start, stop = map(join, zip(*parts, strict=True))
        return cls(len(vertices), owner, np.stack(np.unravel_index(start, objects.shape), axis=1), stop - start)

    def extent(self, axis: int) -> tuple[Array, Array]:
        """Each object's first and last pixel along an axis, counted from the last."""
        first = self.start[:, axis]
        last = first + self.length - 1 if axis == -1 else first
        return smallest(self.owner, first, self.count), largest(self.owner, last, self.count)

    def columns(self, step: int) -> dict[str, Array]:
        """How many `runs` each object has on a grid of `step` pixels, and how each run differs from the one before."""
        y, x = self.start[:, -2] // step, self.start[:, -1] // step
        stop = (self.start[:, -1] + self.length - 1) // step + 1
        # All rows of all objects are laid end to end, so that one pass joins the runs that projection has stacked.
        width, height = int(stop.max()) + 1, int(y.max()) + 1
        row = (self.owner * height + y) * width
        order = np.argsort(row + x)
        start, reach = (row + x)[order], np.maximum.accumulate((row + stop)[order])
        opens = np.append(True, start[1:] > reach[:-1])
        start, length = start[opens], reach[np.roll(opens, -1)] - start[opens]
        owner, y, x = np.unravel_index(start, (self.count, height, width))
        changes = {
            name: np.diff(column, prepend=0) for name, column in (("top", y), ("left", x), ("right", x + length))
        }
        depth = dict(zip(("front", "back"), self.extent(-3), strict=True)) if self.start.shape[1] == 3 else {}
        return {"runs": np.bincount(owner), **changes, **depth}
