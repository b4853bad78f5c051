"""Reference outlines for some frames or slices, compared with the result as it streams by."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from .._util.arrays import Array, join
from .._util.problems import InputError
from .runs import Runs, intersect


@dataclass(frozen=True)
class SegScores:
    iou: Array  # of each outline with the result object that detects it; 0 without one
    area_ratio: Array  # of each truth object to the outline that detects it

    @classmethod
    def joined(cls, parts: Sequence[SegScores]) -> SegScores:
        return cls(join([part.iou for part in parts], float), join([part.area_ratio for part in parts], float))


class SegTruth:
    """Outlines keyed by `(frame, slice)`; the slice is None for a whole frame."""

    def __init__(self, source: object, loaders: Mapping[tuple[int, int | None], Callable[[], Runs]]) -> None:
        self.source = source
        self._frames: dict[int, list[tuple[int | None, Callable[[], Runs]]]] = {}
        for (t, z), load in loaders.items():
            self._frames.setdefault(t, []).append((z, load))

    def compare(self, t: int, truth: Runs | None, result: Runs) -> list[SegScores]:
        """`truth` is None if it is points, which have no area to compare."""
        scores = []
        for z, load in self._frames.get(t, ()):
            outlines = load()
            result_part = self._part(result, t, z, outlines.shape)
            iou = np.zeros(len(outlines.labels))
            outline, detector, shared = detections(outlines, result_part)
            iou[outline] = shared / (outlines.areas[outline] + result_part.areas[detector] - shared)
            area_ratio = np.zeros(0)
            if truth is not None:
                truth_part = self._part(truth, t, z, outlines.shape)
                marker, outline, _ = detections(truth_part, outlines)
                area_ratio = truth_part.areas[marker] / outlines.areas[outline]
            scores.append(SegScores(iou, area_ratio))
        return scores

    def gather(self, scores: list[SegScores], frames: int) -> SegScores:
        if beyond := [t for t in self._frames if not 0 <= t < frames]:
            raise InputError(f"{self.source}: has outlines for frame {beyond[0]}, but the movie has {frames} frames")
        return SegScores.joined(scores)

    def _part(self, runs: Runs, t: int, z: int | None, shape: tuple[int, ...]) -> Runs:
        if z is not None and len(runs.shape) == 3 and 0 <= z < runs.shape[0]:
            plane = prod(runs.shape[1:])
            inside = slice(*np.searchsorted(runs.start, [z * plane, (z + 1) * plane]))
            start, stop = runs.start[inside] - z * plane, runs.stop[inside] - z * plane
            runs = Runs.build(runs.shape[1:], start, stop, runs.owner[inside])
        elif z:
            raise InputError(f"{self.source}: frame {t} of shape {runs.shape} has no slice {z}")
        if shape != runs.shape and (1, *shape) != runs.shape:
            raise InputError(f"{self.source}: frame {t} has shape {shape}, but the movie's is {runs.shape}")
        return replace(runs, shape=shape)


def detects(shared: Array, truth_area: Array) -> Array:
    """The challenge's rule: strictly more than half of the truth object is covered."""
    return 2 * shared > truth_area


def detections(truth: Runs, other: Runs) -> tuple[Array, Array, Array]:
    """The detected truth objects of one frame, the objects that detect them, and the pixels they share."""
    detected, detector, shared = intersect(truth, other)
    hit = detects(shared, truth.areas[detected])
    return detected[hit], detector[hit], shared[hit]
