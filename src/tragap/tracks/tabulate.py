"""The tables of a truth and a result, each of which may be masks or points. From here on both take one path."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._util.arrays import Array, join
from .._util.problems import InputError
from ..pixels.movie import Masks, Movie, check_scale, fitted, name_of, stream
from ..pixels.runs import Runs
from ..pixels.scan import Tables, scan, scan_one, side_by_side
from ..pixels.seg_truth import SegScores, SegTruth
from ..pixels.tables import Objects, Overlaps
from .points import Points

Watcher = Callable[[int, Runs | None, Runs | None], None]
"""Sees each frame's number, and the runs of the truth and the result. A side that is points has None."""

_NO_OVERLAPS = Overlaps(join([]), join([]), join([]))
_NO_OUTLINES = SegScores(join([], float), join([], float))


def objects_of(side: Masks | Points, role: str, *, geometry: bool = True) -> Objects:
    return side.objects() if isinstance(side, Points) else scan_one(stream(side, role), geometry=geometry)[0]


def tabulate(
    truth: Masks | Points,
    result: Masks | Points,
    *,
    role: str = "the result",
    geometry: bool = True,
    motion: bool = False,
    seg_truth: SegTruth | None = None,
    known_truth: Objects | None = None,
    watch: Watcher = lambda t, truth, result: None,
) -> Tables:
    """One pass over whatever masks there are. A movie that is given as both sides is read once.

    geometry: whether masks against masks get centroids and depths. With points they always do.
    motion: whether the overlaps between the result's frames are wanted, which the IoU stitcher needs.
    known_truth: the truth's objects with their geometry, if they have been made before.
    """
    if isinstance(truth, Points):
        known_truth = truth.objects() if known_truth is None else known_truth
        if isinstance(result, Points):
            objects = known_truth if result is truth else result.objects()
            _check_axes(truth.source, known_truth, result.source, objects.centre.shape[1] if len(objects) else None)
            return _tables(known_truth, objects, _NO_OVERLAPS, _NO_OVERLAPS, _NO_OUTLINES if seg_truth else None)
        seg: list[SegScores] = []

        def see(t: int, runs: Runs) -> None:
            watch(t, None, runs)
            seg.extend(seg_truth.compare(t, None, runs) if seg_truth else ())

        laid = _Laid(truth, known_truth, result, role, see)
        objects, moved = scan_one(laid, geometry=True, motion=motion)
        scores = seg_truth.gather(seg, objects.frames) if seg_truth else None
        return _tables(known_truth, objects, laid.cover(), moved, scores)
    if isinstance(result, Points):
        objects = result.objects()
        laid = _Laid(result, objects, truth, "the truth", lambda t, runs: watch(t, runs, None))
        if known_truth is None:
            known_truth = scan_one(laid, geometry=True)[0]
        else:
            for _ in laid:
                pass
        under = laid.cover()
        objects = replace(objects, depth=_depths(objects.centre, known_truth.shape))
        cover = Overlaps(under.right, under.left, under.shared)
        return _tables(known_truth, objects, cover, _NO_OVERLAPS, _NO_OUTLINES if seg_truth else None)
    once = result is truth and not isinstance(truth, Iterator)
    pairs = ((runs, runs) for runs in stream(truth, "the truth")) if once else side_by_side(truth, result, role)
    return scan(_watched(pairs, watch), geometry=geometry, motion=motion, seg_truth=seg_truth, known_truth=known_truth)


def outside_notes(tables: Tables) -> list[str]:
    """A note if points lie outside the other side's frames, as they do in other units or with their axes swapped."""
    if tables.truth.has_masks == tables.result.has_masks:
        return []
    role, points, masks = (
        ("result", tables.result, tables.truth) if tables.truth.has_masks else ("truth", tables.truth, tables.result)
    )
    if not (outside := ~_within(points.centre, masks.shape)).any():
        return []
    first = outside.argmax()
    return [
        f"{outside.sum():,} of the {role}'s {len(points):,} points lie outside the frames of shape "
        f"{tuple(masks.shape.tolist())}, such as {points.centre[first].round(2).tolist()} in frame "
        f"{points.frame[first]}; positions are (z,) y, x in pixels"
    ]


def fitted_to(side: Any, other: Masks | Points) -> Any:
    """One side, with what its files leave open, such as its length, taken from the other."""
    if isinstance(side, Movie) and isinstance(other, Points):
        other = np.broadcast_to(0, (max(int(other.frame.max(initial=0)) + 1, len(side)), *side.shape[1:]))
    return side if isinstance(other, Points) else fitted(side, other)


def _watched(pairs: Iterable[tuple[Runs, Runs]], watch: Watcher) -> Iterator[tuple[Runs, Runs]]:
    for t, pair in enumerate(pairs):
        watch(t, *pair)
        yield pair


class _Laid:
    """Points laid on a movie. Iterating gives the movie's runs, and notes the object under each point."""

    def __init__(
        self, given: Points, points: Objects, masks: Masks, role: str, see: Callable[[int, Runs], None]
    ) -> None:
        if given.unit:
            raise InputError(f"{given.source}: its positions are in {given.unit}; give pixel_size to lay them on masks")
        check_scale("to lay points on them", masks)
        masks = fitted_to(masks, given)
        self._source, self._points, self._masks, self._role, self._see = given.source, points, masks, role, see
        self._under = np.full(len(points), -1)

    def __iter__(self) -> Iterator[Runs]:
        name, parts, frames, vertex = name_of(self._masks, self._role), self._points.by_frame(), 0, 0
        for runs in stream(self._masks, self._role):
            _check_axes(self._source, self._points, name, len(runs.shape))
            for part in parts[frames : frames + 1]:
                owner = owners_at(runs, self._points.centre[part])
                self._under[part] = np.where(owner >= 0, vertex + owner, -1)
            self._see(frames, runs)
            frames, vertex = frames + 1, vertex + len(runs.labels)
            yield runs
        if frames < len(parts):
            raise InputError(
                f"{self._source} has a point in frame {len(parts) - 1}, but {name} has {frames} frames, counted from 0"
            )

    def cover(self) -> Overlaps:
        """Each point that lies on an object, with that object."""
        point = (self._under >= 0).nonzero()[0]
        return Overlaps(point, self._under[point], np.ones(len(point), np.int64))


def owners_at(runs: Runs, position: Array) -> Array:
    """The object whose pixel each position lies in, or -1."""
    if not len(position) or not len(runs.labels):
        return np.full(len(position), -1)
    pixel = _pixels(position)
    offset = np.ravel_multi_index(tuple(pixel.T), runs.shape, mode="clip")
    return np.where(_within(position, runs.shape), runs.owner_at(offset), -1)


def _within(position: Array, shape: Array | tuple[int, ...]) -> Array:
    """Whether each position lies in a frame of this shape."""
    pixel = _pixels(position)
    return np.all((pixel >= 0) & (pixel < shape), axis=1)


def _pixels(position: Array) -> Array:
    return np.rint(position.clip(-1, 2.0**40)).astype(np.int64)


def _depths(position: Array, shape: Array) -> Array:
    pixel = _pixels(position[:, -2:])
    return np.minimum(pixel, shape[-2:] - 1 - pixel).min(axis=1)


def _check_axes(source: str, points: Objects, other: str, axes: int | None) -> None:
    if len(points) and axes not in (None, own := points.centre.shape[1]):
        raise InputError(f"{source} is {own}-D ({'z, y, x' if own == 3 else 'y, x'}), but {other} is {axes}-D")


def _tables(truth: Objects, result: Objects, cover: Overlaps, motion: Overlaps, seg: SegScores | None) -> Tables:
    """Both sides get the same frames and axes, which points leave open."""
    frames = max(truth.frames, result.frames)
    axes = max(truth, result, key=lambda side: (side.has_masks and side.frames > 0, len(side))).centre.shape[1]

    def completed(side: Objects) -> Objects:
        if side.frames == frames and side.centre.shape[1] == axes:
            return side
        offsets = np.pad(side.offsets, (0, frames - side.frames), mode="edge")
        return replace(side, offsets=offsets, centre=side.centre.reshape(len(side), axes))

    return Tables(completed(truth), completed(result), cover, motion, seg)
