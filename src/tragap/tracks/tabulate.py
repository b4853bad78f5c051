"""The tables of a truth and a result, each of which may be masks or points. From here on both take one path."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._util.arrays import Array, join
from .._util.problems import InputError
from ..pixels.movie import Masks, Movie, check_scale, fitted, name_of, stream
from ..pixels.parts import processes_for, scan_in_parts
from ..pixels.runs import Runs
from ..pixels.scan import Tables, fitted_pair, in_step, scan, scan_one
from ..pixels.seg_truth import SegScores, SegTruth
from ..pixels.tables import Objects, ObjectsBuilder, Overlaps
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
    cores: int = 1,
) -> Tables:
    """One pass over whatever masks there are. A movie that is given as both sides is read once.

    geometry: whether masks against masks get centroids and depths. With points they always do.
    motion: whether the overlaps between the result's frames are wanted, which the IoU stitcher needs.
    known_truth: the truth's objects with their geometry, if they have been made before.
    cores: how many processes may share long movies. It goes with no `motion`, `known_truth` or `watch`.
    """
    no_seg = _NO_OUTLINES if seg_truth else None
    if isinstance(truth, Points):
        known_truth = truth.objects() if known_truth is None else known_truth
        if isinstance(result, Points):
            objects = known_truth if result is truth else result.objects()
            _check_axes(truth.source, known_truth, result.source, objects.centre.shape[1] if len(objects) else None)
            return _tables(known_truth, objects, _NO_OVERLAPS, _NO_OVERLAPS, no_seg)
        laid = _Laid(truth, known_truth, result, role, lambda t, runs: watch(t, None, runs), seg_truth, motion)
        found = laid.tables(cores)
        return _tables(known_truth, found.result, found.cover, found.motion, found.seg)
    if isinstance(result, Points):
        objects = result.objects()
        laid = _Laid(result, objects, truth, "the truth", lambda t, runs: watch(t, runs, None), known=known_truth)
        found = laid.tables(cores)
        objects = replace(objects, depth=_depths(objects.centre, found.result.shape))
        cover = Overlaps(found.cover.right, found.cover.left, found.cover.shared)
        return _tables(found.result, objects, cover, _NO_OVERLAPS, no_seg)
    options: dict[str, Any] = {"geometry": geometry, "motion": motion, "seg_truth": seg_truth}
    if result is truth and not isinstance(truth, Iterator):
        pairs: Iterable[tuple[Runs, Runs]] = ((runs, runs) for runs in stream(truth, "the truth"))
    else:
        sides: Any = fitted_pair(truth, result)
        if (processes := processes_for(sides, cores)) > 1:
            return scan_in_parts(
                sides,
                lambda first, *parts: scan(zip(*parts, strict=True), first=first, length=len(sides[0]), **options),
                processes,
            )
        pairs = in_step(sides[0], sides[1], role)
    return scan(_watched(pairs, watch), known_truth=known_truth, **options)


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


@dataclass(frozen=True)
class _Laid:
    """Points laid on a movie, whose objects are `known` if they have been made before."""

    given: Points
    points: Objects
    masks: Masks
    role: str
    see: Callable[[int, Runs], None]
    seg_truth: SegTruth | None = None
    motion: bool = False
    known: Objects | None = None

    def tables(self, cores: int) -> Tables:
        """The movie's objects are the result, and the cover has each point that lies on one."""
        source, unit = self.given.source, self.given.unit
        if unit:
            raise InputError(f"{source}: its positions are in {unit}; give pixel_size to lay them on masks")
        check_scale("to lay points on them", self.masks)
        masks = fitted_to(self.masks, self.given)
        if (processes := processes_for([masks], cores)) > 1:
            found = scan_in_parts([masks], self._scan, processes)
        else:
            found = self._scan(0, stream(masks, self.role))
        if (frames := found.result.frames) < self.points.frames:
            name, last = name_of(masks, self.role), self.points.frames - 1
            raise InputError(f"{source} has a point in frame {last}, but {name} has {frames} frames, counted from 0")
        return replace(found, seg=self.seg_truth.gather([found.seg], frames) if self.seg_truth and found.seg else None)

    def _scan(self, first: int, frames: Iterable[Runs]) -> Tables:
        offsets, name = self.points.offsets, name_of(self.masks, self.role)
        seg: list[SegScores] = []
        points, under = [], []

        def laying() -> Iterator[Runs]:
            vertex = 0
            for t, runs in enumerate(frames, first):
                _check_axes(self.given.source, self.points, name, len(runs.shape))
                if t < self.points.frames:
                    owner = owners_at(runs, self.points.centre[offsets[t] : offsets[t + 1]])
                    points.append(offsets[t] + (lying := (owner >= 0).nonzero()[0]))
                    under.append(vertex + owner[lying])
                self.see(t, runs)
                seg.extend(self.seg_truth.compare(t, None, runs) if self.seg_truth else ())
                vertex += len(runs.labels)
                yield runs

        if self.known is None:
            objects, moved = scan_one(laying(), geometry=True, motion=self.motion)
        else:
            objects, moved, _ = self.known, _NO_OVERLAPS, deque(laying(), 0)
        cover = Overlaps(join(points), join(under), np.ones(sum(map(len, points)), np.int64))
        return Tables(ObjectsBuilder().finish(), objects, cover, moved, SegScores.joined(seg))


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
