"""One pass over the frames that fills every table a score needs."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from .._util.problems import InputError
from .movie import Masks, fitted, name_of, stream
from .runs import Runs, stacked
from .seg_truth import SegScores, SegTruth
from .tables import Objects, ObjectsBuilder, Overlaps, OverlapsBuilder

_BATCH_RUNS = 1 << 15
_RUNS_A_FRAME = 32  # what an empty frame counts for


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
        self._before: list[Runs] = []

    def add(self, frames: Sequence[Runs]) -> tuple[Runs, int]:
        """Take the next frames. Returns their stack, and the vertex of its first object."""
        stack, vertex = stacked(frames), len(self.objects)
        self.objects.add(frames, stack)
        if self._wants_motion:
            if self._before:
                earlier = stacked([*self._before, *frames[:-1]])
                self.motion.add(earlier, vertex - len(self._before[0].labels), stack, vertex)
            self._before = [frames[-1]]
        return stack, vertex


def _batches(frames: Iterable[tuple[Runs, ...]]) -> Iterator[Iterator[tuple[Runs, ...]]]:
    """The first frame, and then several of each side at a time, since on few runs NumPy's calls are the whole cost."""
    batch, load = [], _BATCH_RUNS
    for sides in frames:
        batch.append(sides)
        if (load := load + _RUNS_A_FRAME + sum([len(runs.start) for runs in sides])) >= _BATCH_RUNS:
            yield zip(*batch, strict=True)
            batch, load = [], 0
    if batch:
        yield zip(*batch, strict=True)


def scan_one(frames: Iterable[Runs], *, geometry: bool = False, motion: bool = False) -> tuple[Objects, Overlaps]:
    side = _Side(geometry, motion)
    for (batch,) in _batches(zip(frames)):
        side.add(batch)
    return side.objects.finish(), side.motion.finish()


def scan(
    frames: Iterable[tuple[Runs, Runs]],
    *,
    geometry: bool = False,
    motion: bool = False,
    seg_truth: SegTruth | None = None,
    known_truth: Objects | None = None,
    first: int = 0,
    length: int = 0,
) -> Tables:
    """If the frames are part of a movie, `first` is the number of the first, and `length` is the movie's."""
    truth, result, cover = _Side(geometry, False), _Side(geometry, motion), OverlapsBuilder()
    seg, t = [], first
    for truths, results in _batches(frames):
        stack, vertex = truth.add(truths) if known_truth is None else (stacked(truths), known_truth.offsets[t])
        cover.add(stack, vertex, *result.add(results))
        if seg_truth is not None:
            for at, pair in enumerate(zip(truths, results, strict=True), t):
                seg += seg_truth.compare(at, *pair)
        t += len(truths)
    return Tables(
        truth.objects.finish() if known_truth is None else known_truth,
        result.objects.finish(),
        cover.finish(),
        result.motion.finish(),
        None if seg_truth is None else seg_truth.gather(seg, length or t),
    )


def fitted_pair(truth: Masks, other: Masks) -> tuple[Masks, Masks]:
    other = fitted(other, truth)
    return fitted(truth, other), other


def side_by_side(truth: Masks, other: Masks, role: str) -> Iterator[tuple[Runs, Runs]]:
    """The runs of two movies that must agree in length and shape, once each is fitted to the other."""
    return in_step(*fitted_pair(truth, other), role)


def in_step(truth: Masks, other: Masks, role: str) -> Iterator[tuple[Runs, Runs]]:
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
