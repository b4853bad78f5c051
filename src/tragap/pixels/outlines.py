"""The perfect segmentation for truth that holds only markers."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array, group_starts
from .movie import Movie
from .runs import Runs
from .scan import side_by_side
from .seg_truth import detections
from .tables import centres

_LEAST_GROWTH = 1.5  # an outline that adds less to its marker shows that the truth holds the whole cell already


class PerfectMasks:
    """The truth's runs and the perfect segmentation's, frame by frame. Every marker lies on top, so DET is 1.

    A marker grows into the outline that detects it and no other. One without would stay a dot, which no tracker that
    goes by overlap can follow. It takes its own outline from the nearest frame, or else that of a cell of median size.
    After a pass, `outlined` and `shaped` say how many markers grew in each of the two ways.
    """

    def __init__(self, truth: Movie, outlines: Movie) -> None:
        self._truth, self._outlines = truth, outlines
        self.outlined = self.shaped = 0

    def __iter__(self) -> Iterator[tuple[Runs, Runs]]:
        self.outlined = self.shaped = 0
        for t, frame in enumerate(self._frames()):
            lent = {
                int(i): self._shapes.nearest(t, int(frame.markers.labels[i])) for i in (~frame.outlined).nonzero()[0]
            }
            shapes = {marker: shape for marker, shape in lent.items() if shape and shape.growth >= _LEAST_GROWTH}
            self.outlined += int(frame.outlined.sum())
            self.shaped += len(shapes)
            yield frame.markers, _overlay(frame.cells, _drawn(frame.markers, shapes)) if shapes else frame.cells

    def _frames(self) -> Iterator[_Frame]:
        return (_Frame(*pair) for pair in side_by_side(self._truth, self._outlines, "the outlines"))

    @cached_property
    def _shapes(self) -> _Shapes:
        """This takes a pass of its own, since the nearest outline may lie far ahead."""
        return _Shapes(self._frames())


class _Shape(NamedTuple):
    t: int
    start: Array  # of each run, as (z,) y, x from the marker's centre
    length: Array
    growth: float  # its area over its marker's


class _Frame:
    """Markers, and the cells that their own outlines make of them. Both have the same labels."""

    def __init__(self, markers: Runs, outlines: Runs) -> None:
        marker, outline, _ = detections(markers, outlines)
        alone = np.bincount(outline, minlength=len(outlines.labels))[outline] == 1
        label = np.zeros(len(outlines.labels), np.uint64)
        label[outline[alone]] = markers.labels[marker[alone]]
        self.markers, self.cells = markers, _overlay(markers, outlines.relabel(label))
        self.outlined = np.isin(markers.labels, label)

    def shapes(self, t: int, chosen: Array, around: Runs) -> Iterator[tuple[int, _Shape]]:
        """The label and shape of some cells, placed by the centres of `around`."""
        if not len(chosen):
            return
        cells, centre = self.cells, centres(around)
        order = np.argsort(cells.owner, kind="stable")
        first = np.searchsorted(cells.owner[order], np.arange(len(cells.labels) + 1))
        for cell in chosen:
            runs = order[first[cell] : first[cell + 1]]
            start = np.column_stack(np.unravel_index(cells.start[runs], cells.shape)) - centre[cell]
            growth = cells.areas[cell] / self.markers.areas[cell]
            yield int(cells.labels[cell]), _Shape(t, start, cells.stop[runs] - cells.start[runs], growth)


class _Shapes:
    """The only outlines that can be the nearest: those at the ends of a cell's outlined stretches."""

    def __init__(self, frames: Iterator[_Frame]) -> None:
        self._own: dict[int, list[_Shape]] = defaultdict(list)
        self._usual: list[_Shape] = []
        before = None
        for t, frame in enumerate(frames):
            if before:
                for time, one, other in ((t - 1, before, frame), (t, frame, before)):
                    ends = one.outlined & ~np.isin(one.markers.labels, other.markers.labels[other.outlined])
                    for label, shape in one.shapes(time, ends.nonzero()[0], one.markers):
                        self._own[label].append(shape)
            outlined = frame.outlined.nonzero()[0]
            # Equal sizes are told apart by position, so that no label sways the choice.
            by_size = outlined[np.lexsort((*centres(frame.cells)[outlined].T, frame.cells.areas[outlined]))]
            self._usual += [shape for _, shape in frame.shapes(t, by_size[len(by_size) // 2 :][:1], frame.cells)]
            before = frame

    def nearest(self, t: int, label: int) -> _Shape | None:
        shapes = self._own.get(label) or self._usual
        after = bisect(shapes, t, key=lambda shape: shape.t)
        return min(shapes[max(0, after - 1) : after + 1], key=lambda shape: abs(shape.t - t), default=None)


def _drawn(markers: Runs, shapes: dict[int, _Shape]) -> Runs:
    """Each shape round its marker, cut at the frame's edge. A pixel that several claim goes to the nearest marker."""
    centre, parts = centres(markers), []
    for marker, shape in shapes.items():
        at = np.repeat(np.floor(shape.start + centre[marker] + 0.5 + 1e-9).astype(np.int64), shape.length, axis=0)
        at[:, -1] += np.arange(len(at)) - np.repeat(np.cumsum(shape.length) - shape.length, shape.length)
        at = at[((at >= 0) & (at < markers.shape)).all(axis=1)]
        distance = np.square(at - centre[marker]).sum(axis=1)
        parts.append((np.ravel_multi_index(tuple(at.T), markers.shape), distance, np.full(len(at), marker)))
    pixel, distance, owner = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((*centre[owner].T, distance, pixel))
    claimed = order[group_starts(pixel[order])]
    pixel, owner = pixel[claimed], owner[claimed]
    first = (np.diff(pixel, prepend=-2) > 1) | (pixel % markers.shape[-1] == 0) | group_starts(owner)
    return Runs.build(markers.shape, pixel[first], pixel[np.roll(first, -1)] + 1, markers.labels[owner[first]])


def _overlay(top: Runs, below: Runs) -> Runs:
    edges = np.unique(np.concatenate([top.start, top.stop, below.start, below.stop]))
    start, stop = edges[:-1], edges[1:]
    upper, lower = (np.append(side.labels, np.uint64(0))[side.owner_at(start)] for side in (top, below))
    piece = np.where(upper > 0, upper, lower)
    keep = piece.nonzero()[0]
    return Runs.build(top.shape, start[keep], stop[keep], piece[keep])
