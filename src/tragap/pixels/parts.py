"""One pass over long movies, cut into parts that several processes scan at once."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from .._util.arrays import Array, join
from .._util.forking import forked_map
from .movie import Checks, Movie, progress
from .scan import Tables
from .seg_truth import SegScores
from .tables import Objects, Overlaps

_PIXELS_A_FILE = 1 << 17  # that take as long as opening one
_PIXELS_A_PROCESS = 1 << 27  # the least that repay starting one
_PIXELS_HELD = 1 << 30  # by all processes together
_PARTS_A_PROCESS = 8


def processes_for(sides: Sequence[Any], cores: int) -> int:
    """How many can usefully share a pass over these masks. Those that differ in shape are left to one, to refuse."""
    if not all(isinstance(side, Movie) and side.seek_step and side.shape == sides[0].shape for side in sides):
        return 1
    (frames, *shape), step = sides[0].shape, max(side.seek_step for side in sides)
    work = len(sides) * frames * (prod(shape) + _PIXELS_A_FILE)
    return max(1, min(cores, work // _PIXELS_A_PROCESS, frames // step, _PIXELS_HELD // max(1, step * prod(shape))))


def scan_in_parts(movies: Sequence[Movie], scan_part: Callable[..., Tables], processes: int) -> Tables:
    """`scan_part` takes the number of a part's first frame, and its runs from each movie. There is no motion."""

    def work(frames: range) -> tuple[Tables, list[Checks]]:
        own = [Checks(movie, is_part=True) for movie in movies]
        streams = (
            checks.over(zip(frames, map(movie.runs, frames), strict=True), movie.where)
            for checks, movie in zip(own, movies, strict=True)
        )
        return scan_part(frames.start, *streams), own

    parts = _cut(len(movies[0]), max(movie.seek_step for movie in movies), processes)
    whole, tick, found = list(map(Checks, movies)), progress.get(), []
    for frames, (tables, own) in zip(parts, forked_map(work, parts, processes), strict=True):
        found.append(tables)
        for checks, later in zip(whole, own, strict=True):
            checks.extend(later)
        if tick:
            tick(len(frames) * len(movies))
    for checks, movie in zip(whole, movies, strict=True):
        checks.conclude(movie, movie.where)
    return _joined(found)


def _cut(frames: int, step: int, processes: int) -> list[range]:
    """Ever shorter parts, so that the processes end together."""
    parts, start = [], 0
    longest, shortest = (frames / (share * _PARTS_A_PROCESS * processes) for share in (1, 8))
    while start < frames:
        length = max(shortest, min(longest, (frames - start) / (2 * processes)))
        parts.append(range(start, min(frames, start + step * max(1, round(length / step)))))
        start = parts[-1].stop
    return parts


def _joined(parts: Sequence[Tables]) -> Tables:
    truths, results, covers = zip(*((part.truth, part.result, part.cover) for part in parts), strict=True)
    cover = Overlaps(
        _shifted([cover.left for cover in covers], truths),
        _shifted([cover.right for cover in covers], results),
        join([cover.shared for cover in covers]),
    )
    seg = parts[0].seg and SegScores.joined([part.seg for part in parts if part.seg])
    return Tables(_one_after_another(truths), _one_after_another(results), cover, parts[0].motion, seg)


def _shifted(vertices: Sequence[Array], parts: Sequence[Objects]) -> Array:
    return join([own + first for own, first in zip(vertices, accumulate(map(len, parts), initial=0), strict=False)])


def _one_after_another(parts: Sequence[Objects]) -> Objects:
    offsets = np.append(0, _shifted([part.offsets[1:] for part in parts], parts))
    columns = zip(*((part.label, part.area, part.anchor, part.centre, part.depth) for part in parts), strict=True)
    label, area, anchor, centre, depth = map(np.concatenate, columns)
    return Objects(offsets, label, area, anchor, centre, depth, parts[0].shape)
