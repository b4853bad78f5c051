"""A movie cut into blocks of a few cells in each frame, so that a page can carry just those that incidents lie in."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, prod

import numpy as np
import pandas as pd

from ..._util.arrays import Array
from ...pixels.tables import Objects
from ...tracks.nearby import spacing
from ..sweep import Result
from .shapes import RunsAt, Spans

MOST_FRAMES = 12  # in a strip; a longer one leaves out its middle
BLOCK = 64  # the least side of a block, in the pixels of a picture
DOT = 4  # pixels: an object this small says nothing of its cell's size
_CELL = 44  # about the most pixels of a picture across a cell
_MOST_BLOCKS = 500_000  # in a movie
_LONE_CELL = 30.0  # pixels, for points that have no neighbours
# What the page grows by, roughly. Reading a raw frame is slow, so that is charged as if it took room too.
_BYTES_A_LINK, _BYTES_A_RUN, _BYTES_A_PIXEL, _BYTES_A_PIXEL_READ = 2.5, 0.9, 0.14, 1 / 300


@dataclass(frozen=True)
class Blocks:
    cell: Array  # the size of a large cell along each axis
    step: int  # pixels of the movie for each of a picture
    size: Array  # of a block along each axis
    first: Array  # the number of the first block along each axis
    shape: tuple[int, ...]  # frames, and blocks along each axis
    extent: Array  # of a frame, in pixels

    @classmethod
    def of(cls, result: Result, frames: int, *, markers: bool) -> Blocks:
        truth, found = result.matched.tables.truth, result.matched.tables.result
        cell = cell_size(result, markers=markers)
        step = max(1, round(cell[-1] / _CELL))
        low, high = (extreme(truth.centre, axis=0) for extreme in (np.min, np.max))
        if len(found):
            low, high = np.minimum(low, found.centre.min(axis=0)), np.maximum(high, found.centre.max(axis=0))
        low, high = low - cell, high + cell
        if len(frame := max(truth.shape, found.shape, key=len)):
            low, high = np.zeros(len(frame)), frame - 1
        size = np.array([*(ceil(depth / 2) for depth in cell[:-2]), step * BLOCK, step * BLOCK])
        while frames * prod(((high - low) // size + 1).tolist()) > max(_MOST_BLOCKS, frames):
            size *= 2
        first = (low // size).astype(int)
        counts = (high // size - first + 1).astype(int).tolist()
        return cls(cell, step, size, first, (frames, *counts), high - low + 1)

    def at(self, frame: Array, position: Array) -> tuple[Array, ...]:
        """An index into an array of `shape`."""
        index = np.column_stack([frame, position // self.size - self.first])
        return tuple(index.clip(0, np.array(self.shape) - 1).astype(int).T)

    def regions(self, incidents: pd.DataFrame, low: Array, high: Array) -> Iterator[list[tuple[slice, ...]]]:
        """For each incident, the blocks that its pictures reach into, given the box that its errors span."""
        reach = self.cell * np.array([*[0.6] * (len(self.cell) - 2), 2, 2])
        starts, stops = (
            np.transpose(self.at(np.zeros(len(low)), corner)[1:]).tolist() for corner in (low - reach, high + reach)
        )
        for begin, end, start, stop in zip(*shown_frames(incidents, self.shape[0]), starts, stops, strict=True):
            space, half = [slice(a, b + 1) for a, b in zip(start, stop, strict=True)], MOST_FRAMES // 2
            times = [(begin, end)] if end - begin <= MOST_FRAMES else [(begin, begin + half), (end - half, end)]
            yield [(slice(*time), *space) for time in times]

    def bytes_of_objects(self, truth: Objects, results: int, mask_sets: int) -> Array:
        """About how much room the objects in each block take."""
        count = np.bincount(
            np.ravel_multi_index(self.at(truth.frame, truth.centre), self.shape), None, prod(self.shape)
        )
        outlines = mask_sets * self.cell[-1] / self.step * _BYTES_A_RUN if truth.has_masks else 0
        return count.reshape(self.shape) * ((1 + results + 2 * mask_sets) * _BYTES_A_LINK + outlines)

    def bytes_of_images(self) -> tuple[float, float]:
        """About how much the raw image of a block is charged, and the reading of a frame."""
        in_picture = (self.extent[-2:] / self.shape[-2:] / self.step).prod()
        return _BYTES_A_PIXEL * in_picture, _BYTES_A_PIXEL_READ * self.extent.prod()


def cell_size(result: Result, *, markers: bool) -> Array:
    """Of a large cell, along each axis. With `markers`, the truth's masks say nothing of that."""
    truth, found = result.matched.tables.truth, result.matched.tables.result
    sides = [(found, result.result_runs), *([] if markers else [(truth, result.truth_runs)])]
    sizes = [_outlined_size(objects, runs_at) for objects, runs_at in sides if objects.has_masks and len(objects)]
    cell = np.max([np.zeros(truth.centre.shape[1]), *sizes], axis=0)
    if cell[-2:].max() <= DOT:
        apart = spacing(truth)
        cell[:] = 1.5 * apart if 0 < apart < np.inf else _LONE_CELL
    cell[-2:] = cell[-2:].max()
    return np.asarray(cell)


def shown_frames(incidents: pd.DataFrame, frames: int) -> tuple[list[int], list[int]]:
    """Where each strip begins and ends, with a frame or two before and after the incident."""
    first, last = incidents["first"].to_numpy(), incidents["last"].to_numpy()
    context = np.where(first == last, 2, 1)
    return np.maximum(first - context, 0).tolist(), np.minimum(last + context + 1, frames).tolist()


def _outlined_size(objects: Objects, runs_at: RunsAt) -> Array:
    t = int(np.diff(objects.offsets).argmax())
    spans = Spans.of(np.arange(*objects.offsets[t : t + 2]), objects, runs_at)
    extents = (spans.extent(axis) for axis in range(-len(objects.shape), 0))
    return np.array([np.percentile(last - first + 1, 90) for first, last in extents])
