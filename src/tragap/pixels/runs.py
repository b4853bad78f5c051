"""A frame as its runs of equal label. Work on runs follows the outlines, not the pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from math import prod
from typing import Any

import numpy as np

from .._util.arrays import Array, join, number, sum_by_pair
from .._util.problems import InputError

BAND_PIXELS = 1 << 21  # scanned at a time, which bounds the scratch memory for huge frames
_BAND_RUNS = 1 << 16
_ALL_SAME = np.ones(8, bool).view(np.uint64)[0]
_NO_RUN = np.zeros(1, np.int64)  # the stop of the run before the first

# glibc gives freed memory back until it has once freed a block this large. Fresh pages for each frame would cost more
# than scanning it does.
np.empty(1 << 24, np.uint8)

Band = tuple[int | Array, Array]
"""Some rows of a frame as a 2-D array, with the number of the first row, or of each if rows are skipped."""


@dataclass(frozen=True)
class Runs:
    """Foreground runs as flat pixel offsets, in order. No run crosses the end of a row."""

    shape: tuple[int, ...]
    start: Array
    stop: Array
    owner: Array  # of each run, as an index into `labels`
    labels: Array  # sorted, uint64
    areas: Array

    @classmethod
    def build(cls, shape: tuple[int, ...], start: Array, stop: Array, label: Array) -> Runs:
        labels, owner = number(label)
        areas = np.bincount(owner, stop - start, len(labels)).astype(np.int64)
        return cls(shape, start, stop, owner, labels.astype(np.uint64), areas)

    def relabel(self, labels: Array) -> Runs:
        """Give each object a new label; 0 removes it."""
        label = labels[self.owner]
        keep = label.nonzero()[0]
        return Runs.build(self.shape, self.start[keep], self.stop[keep], label[keep])

    def paint(self, labels: Array) -> Array:
        """A frame with each object in its entry of `labels`."""
        edges = np.column_stack([self.start, self.stop]).ravel()
        values = np.zeros(len(edges) + 1, labels.dtype)  # background and runs in turn
        values[1::2] = labels[self.owner]
        return np.repeat(values, np.diff(edges, prepend=0, append=prod(self.shape))).reshape(self.shape)

    def owner_at(self, pixel: Array) -> Array:
        """The object under each flat pixel offset, or -1."""
        run = np.searchsorted(self.start, pixel, "right") - 1
        return np.where(pixel < np.append(self.stop, 0)[run], np.append(self.owner, -1)[run], -1)


def stacked(frames: Sequence[Runs]) -> Runs:
    """Frames as one, with an axis more. Their objects stay apart, so `labels` is sorted only within each frame."""
    shape = len(frames), *frames[0].shape
    if len(frames) == 1:
        return replace(frames[0], shape=shape)
    fields = ([runs.start, runs.stop, runs.owner, runs.labels, runs.areas] for runs in frames)
    start, stop, owner, labels, areas = map(np.concatenate, zip(*fields, strict=True))
    lengths, objects = [len(runs.start) for runs in frames], np.array([len(runs.labels) for runs in frames])
    shift = np.repeat(np.arange(len(frames)) * prod(shape[1:]), lengths)
    owner += np.repeat(objects.cumsum() - objects, lengths)
    start += shift
    stop += shift
    return Runs(shape, start, stop, owner, labels, areas)


def runs_of_frame(frame: Any, where: str) -> Runs:
    try:
        frame = np.asarray(frame)
    except ValueError:
        raise InputError(f"{where}: rows differ in length") from None
    if frame.ndim not in (2, 3):
        raise InputError(f"{where}: a frame must be 2-D or 3-D, but its shape is {frame.shape}")
    return runs_of_frames(1, frame.shape, [(0, frame.reshape(prod(frame.shape[:-1]), frame.shape[-1]))], where)[0]


def runs_of_frames(count: int, shape: tuple[int, ...], bands: Iterable[Band], where: str) -> list[Runs]:
    """The bands number their rows through all the frames. Rows that no band holds are background."""
    start, stop, label = _runs_of_bands(shape[-1], bands, where)
    if count == 1:
        return [Runs.build(shape, start, stop, label)]
    origins = np.arange(count + 1) * prod(shape)
    parts = zip(origins, starmap(slice, pairwise(start.searchsorted(origins).tolist())), strict=False)
    return [Runs.build(shape, start[part] - origin, stop[part] - origin, label[part]) for origin, part in parts]


def _runs_of_bands(width: int, bands: Iterable[Band], where: str) -> tuple[Array, Array, Array]:
    step = max(1, BAND_PIXELS // max(1, width))
    starts, stops, values = [], [], []
    for rows, pixels in bands if width else ():
        for first in range(0, len(pixels), step):
            start, stop, value = _cut(pixels[first : first + step])
            if isinstance(rows, int):
                shift: Any = (rows + first) * width
            else:
                numbers = rows[first : first + step]
                shift = _take((numbers - np.arange(len(numbers))) * width, start // width)
            starts.append(np.add(start, shift, out=start))
            stops.append(np.add(stop, shift, out=stop))
            values.append(_as_labels(value, where))
    if len(starts) == 1:
        return starts[0], stops[0], values[0]
    return join(starts), join(stops), np.concatenate(values) if values else join([], np.uint64)


def _cut(pixels: Array) -> tuple[Array, Array, Array]:
    values = pixels.reshape(-1)
    # Comparing raw bits is as fast for floats and foreign byte orders as for plain integers.
    plain = values.dtype.kind in "biuf" and values.itemsize <= 8
    flat = values.view(f"u{values.itemsize}") if plain else values
    size, width = flat.size, pixels.shape[1]
    same = np.empty(size // 8 * 8 + 8, bool)
    np.equal(flat[1:], flat[:-1], out=same[1:size])  # which NumPy does faster than `not_equal`
    same[size:] = True
    same[0] = same[size] = False
    same[:size:width] &= flat[::width] == 0
    # Changes are rare, so they are looked for eight pixels at a time.
    words = same.view(np.uint64)
    busy = (words != _ALL_SAME).nonzero()[0]
    edges = (_take(words, busy) ^ _ALL_SAME).view(bool).nonzero()[0]
    busy -= np.arange(len(busy))
    busy <<= 3  # the pixels skipped before each busy word
    edges += _take(busy, edges >> 3)
    value = _take(values, edges[:-1])
    keep = (value != 0).nonzero()[0]
    return _take(edges, keep), _take(edges[1:], keep), _take(value, keep)


def _take(values: Array, index: Array) -> Array:
    return values.take(index, mode="wrap")  # the quickest way to index


def _as_labels(values: Array, where: str) -> Array:
    kind = values.dtype.kind
    if kind not in "biufO":
        raise InputError(f"{where}: labels must be whole numbers, not {values.dtype}")
    if kind in "fO":
        try:
            real = values.astype(float)
        except TypeError, ValueError, OverflowError:
            raise InputError(f"{where}: labels must be whole numbers") from None
        if np.isnan(real).any():
            raise InputError(f"{where}: a label is NaN")
        if (fractional := real[real != np.floor(real)]).size:
            raise InputError(
                f"{where}: label {fractional[0]:g} is fractional; labels are whole numbers, not probabilities"
            )
        if real.max(initial=0) >= 2.0**64:
            raise InputError(f"{where}: label {real.max():g} does not fit in 64 bits")
    if kind in "ifO" and values.min(initial=0) < 0:
        raise InputError(f"{where}: label {values.min()} is negative")
    return values if kind == "u" else values.astype(np.uint64)


def intersect(a: Runs, b: Runs) -> tuple[Array, Array, Array]:
    """The pairs of objects that share pixels, in order, and how many they share."""
    if len(a.start) <= _BAND_RUNS:
        return _intersect(a, b, slice(None), slice(None))
    # A crowded frame goes a band of rows at a time, so that the sorting stays within the processor's cache.
    cuts = np.append(a.start[::_BAND_RUNS] // a.shape[-1] * a.shape[-1], prod(a.shape))
    bands = (starmap(slice, pairwise(np.searchsorted(side.start, cuts))) for side in (a, b))
    parts = (_intersect(a, b, *band) for band in zip(*bands, strict=True))
    return sum_by_pair(*map(join, zip(*parts, strict=True)))


def _intersect(a: Runs, b: Runs, in_a: slice, in_b: slice) -> tuple[Array, Array, Array]:
    # Every shared stretch begins where a run of either side begins, inside the other side's latest run.
    events = np.concatenate([a.start[in_a] << 1, b.start[in_b] << 1 | 1])
    events.sort(kind="stable")  # which merges the two ordered halves in one pass
    run_b = (events & 1).cumsum()
    run_a = np.arange(len(events)) - run_b
    run_b -= 1
    stop_a, stop_b = (np.concatenate([stop, _NO_RUN]) for stop in (a.stop[in_a], b.stop[in_b]))
    length = np.minimum(_take(stop_a, run_a), _take(stop_b, run_b)) - (events >> 1)
    shared = (length > 0).nonzero()[0]
    owners = _take(a.owner[in_a], _take(run_a, shared)), _take(b.owner[in_b], _take(run_b, shared))
    return sum_by_pair(*owners, _take(length, shared))
