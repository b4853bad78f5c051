"""Movies that look like labels but do not give each cell its own. Scored as they are, they would mislead."""

from collections.abc import Callable

import numpy as np

from .._util.arrays import Array, find, largest
from .._util.problems import InputError
from .pieces import pieces
from .runs import Runs

_MOST_CLASSES = 3
_MANY_CELLS = 10
_LEAST_CELL_PIXELS = 9


class ClassCheck:
    """Refuses a mask of foreground, or of classes such as inside and border.

    Unless it is `strict`, a lone label in pieces passes for a broken cell if it is whole in half of the frames.
    """

    def __init__(self) -> None:
        self._labels: set[int] = set()
        self._frames = 0  # that are not empty
        self._split: list[int] = []
        self._classes: list[int] = []

    def see(self, t: int, runs: Runs) -> None:
        if len(self._labels) > _MOST_CLASSES or not len(runs.labels):
            return
        self._labels.update(runs.labels[: _MOST_CLASSES + 1].tolist())
        self._frames += 1
        if len(self._labels) > _MOST_CLASSES:
            return
        owner, area = pieces(runs)
        if split := np.flatnonzero(np.bincount(owner) > 1).tolist():
            self._split.append(t)
            is_crowd = np.bincount(owner, area >= _LEAST_CELL_PIXELS).max() >= max(_MANY_CELLS, len(owner) / 8)
            if is_crowd or any(_is_enclosed(runs, at) for at in split):
                self._classes.append(t)

    def extend(self, later: ClassCheck) -> None:
        self._labels |= later._labels
        self._frames += later._frames
        self._split += later._split
        self._classes += later._classes

    def conclude(self, where: Callable[[int], str], strict: bool) -> None:
        labels, is_usual = sorted(self._labels), len(self._split) > max(2, self._frames / 2)
        if len(labels) == 1 and self._split and (strict or is_usual or self._classes or labels == [255]):
            raise InputError(
                f"{where(self._split[0])}: this is a binary mask, not labels: its only label, {labels[0]}, "
                "covers separate regions; give each cell its own (scipy.ndimage.label does)"
            )
        if len(labels) <= _MOST_CLASSES and len(self._classes) > self._frames / 4:
            raise InputError(
                f"{where(self._classes[0])}: this is a mask of classes, such as inside and border, not labels: "
                f"its only values, {', '.join(map(str, labels))}, cover separate cells; give each cell its own label"
            )


def _is_enclosed(runs: Runs, owner: int) -> bool:
    """Whether one other label lies along nearly all of an object's outline."""
    if len(runs.labels) == 1:
        return False
    frame = np.pad(runs.paint(np.arange(1, len(runs.labels) + 1, dtype=np.uint8)), 1)
    is_own = frame == owner + 1
    beside = [frame[np.roll(is_own, step, axis) & ~is_own] for axis in (-1, -2) for step in (-1, 1)]
    contacts = np.bincount(np.concatenate(beside), minlength=2)
    return bool(contacts[1:].max() >= 0.9 * contacts.sum())


class LineageLabelCheck:
    """Refuses a movie in which both daughters keep their mother's label, as in TrackMate's default label image.

    Such a label begins whole and ends in pieces of like size. A broken cell may too, but seldom in both of its last
    frames, and not a tenth of all cells. If `strict`, either of those is enough.
    """

    def __init__(self, is_part: bool) -> None:
        self._is_part = is_part
        self._opening: list[tuple[int, Runs]] = []  # a part's first frames, which need those before them
        self._recent: list[Runs] = []
        self._t, self._endings = -1, 0
        self._once: list[tuple[int, int]] = []
        self._twice: list[tuple[int, int]] = []

    def see(self, t: int, runs: Runs) -> None:
        if self._is_part and len(self._opening) < 2:
            self._opening.append((t, runs))
        elif self._recent:
            self._end(find(runs.labels, self._recent[-1].labels) < 0)
        self._t, self._recent = t, [*self._recent[-1:], runs]

    def extend(self, later: LineageLabelCheck) -> None:
        for t, runs in later._opening:
            self.see(t, runs)
        if self._t < later._t:
            self._t, self._recent = later._t, later._recent
        self._endings += later._endings
        self._once += later._once
        self._twice += later._twice

    def _end(self, ending: Array) -> None:
        self._endings += int(ending.sum())
        if ending.any() and len(labels := _in_like_pieces(self._recent[-1], ending)):
            self._once += [(self._t, label) for label in labels.tolist()]
            for runs in self._recent[:-1]:
                again = _in_like_pieces(runs, np.isin(runs.labels, labels))
                self._twice += [(self._t, label) for label in again.tolist()]

    def conclude(self, where: Callable[[int], str], strict: bool, read_again: Callable[[int], Runs]) -> None:
        if self._recent:
            self._end(np.ones(len(self._recent[-1].labels), bool))
        found = self._once if strict else self._twice
        is_common = 10 * len(found) >= self._endings or (strict and self._twice)
        if is_common and len(found) > 3 * self._born_in_pieces(read_again):
            t, label = (self._twice or found)[0]
            raise InputError(
                f"{where(t)}: label {label} covers separate cells, as where daughters keep their mother's label "
                "in TrackMate's label image; give its XML or CTC export, or a track file if each label is one cell"
            )

    def _born_in_pieces(self, read_again: Callable[[int], Runs]) -> int:
        count, before = 0, np.zeros(0, np.uint64)
        for runs in map(read_again, range(self._t + 1)):
            count += len(_in_like_pieces(runs, find(before, runs.labels) < 0))
            before = runs.labels
        return count


def _in_like_pieces(runs: Runs, wanted: Array) -> Array:
    if not wanted.any():
        return runs.labels[:0]
    owner, area = pieces(runs, wanted)
    is_large = 4 * area >= largest(owner, area, len(runs.labels))[owner]
    return np.asarray(runs.labels[np.bincount(owner[is_large], minlength=len(runs.labels)) > 1])
