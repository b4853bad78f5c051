"""One pass over the frames that fills every table a score needs."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from .._util.problems import InputError
from .movie import Masks, fitted, name_of, stream
from .runs import Runs
from .seg_truth import SegScores, SegTruth
from .tables import Objects, ObjectsBuilder, Overlaps, OverlapsBuilder


@dataclass(frozen=True)
class Tables:
    truth: Objects
    result: Objects
    cover: Overlaps  # truth against result
    motion: Overlaps  # each result frame against the next; empty unless asked for
    seg: SegScores | None


class _Side:
    """The tables of one movie by itself."""

    def __init__(self, geometry: bool, motion: bool) -> None:
        self.objects, self.motion = ObjectsBuilder(geometry), OverlapsBuilder()
        self._wants_motion = motion
        self._before: tuple[Runs, int] | None = None

    def add(self, runs: Runs) -> int:
        vertex = self.objects.add(runs)
        if self._wants_motion:
            if self._before:
                self.motion.add(*self._before, runs, vertex)
            self._before = runs, vertex
        return vertex


def scan_one(frames: Iterable[Runs], *, geometry: bool = False, motion: bool = False) -> tuple[Objects, Overlaps]:
    side = _Side(geometry, motion)
    for runs in frames:
        side.add(runs)
    return side.objects.finish(), side.motion.finish()


def scan(
    frames: Iterable[tuple[Runs, Runs]],
    *,
    geometry: bool = False,
    motion: bool = False,
    seg_truth: SegTruth | None = None,
    known_truth: Objects | None = None,
) -> Tables:
    truth, result, cover = ObjectsBuilder(geometry), _Side(geometry, motion), OverlapsBuilder()
    seg = []
    for t, (truth_runs, result_runs) in enumerate(frames):
        truth_vertex = truth.add(truth_runs) if known_truth is None else known_truth.offsets[t]
        cover.add(truth_runs, truth_vertex, result_runs, result.add(result_runs))
        if seg_truth is not None:
            seg += seg_truth.compare(t, truth_runs, result_runs)
    objects = result.objects.finish()
    return Tables(
        truth.finish() if known_truth is None else known_truth,
        objects,
        cover.finish(),
        result.motion.finish(),
        None if seg_truth is None else seg_truth.gather(seg, objects.frames),
    )


def side_by_side(truth: Masks, other: Masks, role: str) -> Iterator[tuple[Runs, Runs]]:
    """The runs of two movies that must agree in length and shape."""
    other = fitted(other, truth)
    truth = fitted(truth, other)
    truth_name, other_name = name_of(truth, "the truth"), name_of(other, role)
    frames = zip_longest(stream(truth, "the truth"), stream(other, role))
    first = list(islice(frames, 1))  # what is no movie at all is refused here, before lengths are compared
    if isinstance(truth, Sized) and isinstance(other, Sized) and len(truth) != len(other):
        raise InputError(f"{other_name} has {len(other)} frames, but {truth_name} has {len(truth)} frames")
    for t, (a, b) in enumerate(chain(first, frames)):
        if a is None or b is None:
            shorter, longer = (truth_name, other_name) if a is None else (other_name, truth_name)
            raise InputError(f"{shorter} has {t} frames, but {longer} has more")
        if a.shape != b.shape:
            raise InputError(f"frame {t} has shape {b.shape} in {other_name}, but {a.shape} in {truth_name}")
        yield a, b
