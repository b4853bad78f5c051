"""Movies whose frames load on demand, and the stream of runs that any movie gives."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextvars import ContextVar
from typing import Any

import numpy as np

from .._util.arrays import Array
from .._util.problems import InputError, storable
from .not_labels import ClassCheck, LineageLabelCheck
from .runs import Runs, runs_of_frame

Masks = Iterable[Any]
"""A `(T, Y, X)` or `(T, Z, Y, X)` array of labels, or any sequence of frames."""

progress: ContextVar[Any] = ContextVar("progress", default=None)
"""Called with the number of frames just read, if set. The command line draws its bar with it."""


class Movie(Sequence[Array]):
    """Frames in files. A format supplies `frame`, and `runs` if it has a shorter way there."""

    def __init__(self, source: object, length: int, frame_shape: Sequence[int]) -> None:
        self.source = str(source)
        self.shape = (length, *map(int, frame_shape))
        self.ndim = len(self.shape)
        self.has_tracks = False  # whether a track file or graph came with the frames
        self.is_from_imagej = False  # a stack of floats, as TrackMate exports its labels
        self.first_number = 0  # in the name of the first frame's file
        self.pixel_size: Sequence[float] | None = None  # (z,) y, x, where the file gives it
        self.has_made_up_scale = False  # shapes in physical units, drawn at a pixel size of our own choice
        self.seek_step = 0  # reading may start at every so many frames; 0 if it must start at the first

    def frame(self, t: int) -> Array:
        raise NotImplementedError

    def runs(self, t: int) -> Runs:
        return runs_of_frame(self.frame(t), self.where(t))

    def where(self, t: int) -> str:
        return f"{self.source}, frame {t}"

    def file_of(self, t: int) -> str:
        """The name of the file that holds a frame, or nothing if it has none."""
        return os.path.basename(self.source)

    def file_names(self) -> list[str]:
        """Of each frame, to show to a reader."""
        return [storable(self.file_of(t)) for t in range(len(self))]

    def fit(self, other: Masks) -> Movie:
        """This movie with what its files leave open, such as empty last frames, taken from its counterpart."""
        return self

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.frame, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self.frame(t) for t in range(len(self))[index]]
        return self.frame(range(len(self))[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(list(self), dtype)

    def __repr__(self) -> str:
        return f"<movie {self.source} of shape {self.shape}>"


class RunMovie(Movie):
    """A movie that has runs, and draws frames from them."""

    def frame(self, t: int) -> Array:
        runs = self.runs(t)
        return runs.paint(runs.labels.astype(label_dtype(runs.labels)))

    def runs(self, t: int) -> Runs:
        raise NotImplementedError


class HeldMovie(RunMovie):
    """Another movie's runs, kept in memory."""

    def __init__(self, masks: Masks, role: str) -> None:
        self._runs = list(stream(masks, role))
        super().__init__(name_of(masks, role), len(self._runs), self._runs[0].shape if self._runs else (0, 0))
        self.has_tracks = True  # checked as it was read
        self.first_number = getattr(masks, "first_number", 0)
        self.pixel_size = getattr(masks, "pixel_size", None)
        self.has_made_up_scale = getattr(masks, "has_made_up_scale", False)

    def runs(self, t: int) -> Runs:
        return self._runs[t]


def label_dtype(labels: Array) -> type[np.unsignedinteger]:
    """The narrowest type, of 16 bits or more, that holds the labels."""
    top = int(labels.max(initial=0))
    return np.uint16 if top < 1 << 16 else np.uint32 if top < 1 << 32 else np.uint64


def fitted(masks: Masks, other: Masks) -> Masks:
    return masks.fit(other) if isinstance(masks, Movie) else masks


def check_scale(purpose: str, *movies: object) -> None:
    """Refuse what depends on the size of a pixel, if none of these movies has a real one."""
    unscaled = [movie.source for movie in movies if isinstance(movie, Movie) and movie.has_made_up_scale]
    if len(unscaled) == len(movies):
        raise InputError(f"{unscaled[0]}: its shapes are in physical units; give pixel_size {purpose}")


def name_of(masks: Masks, role: str) -> str:
    return masks.source if isinstance(masks, Movie) else role


def stream(masks: Masks, role: str, *, any_regions: bool = False) -> Iterator[Runs]:
    """The runs of each frame in turn, checked. Unless `any_regions`, each label must look like one cell."""
    where = masks.where if isinstance(masks, Movie) else lambda t: f"{role}, frame {t}"
    checks, tick = Checks(masks, any_regions=any_regions), progress.get()
    for runs in checks.over(enumerate(_unchecked(masks, role)), where):
        if tick:
            tick(1)
        yield runs
    checks.conclude(masks, where)


class Checks:
    """What a pass over a movie checks. Those of its parts, each added by `extend` in turn, make up the whole."""

    def __init__(self, masks: Masks, *, any_regions: bool = False, is_part: bool = False) -> None:
        is_doubtful = not any_regions and not getattr(masks, "has_tracks", False)
        self._classes = ClassCheck() if is_doubtful else None
        self._lineages = LineageLabelCheck(is_part) if is_doubtful and isinstance(masks, Movie) else None
        self._shape = masks.shape[1:] if is_part and isinstance(masks, Movie) else None

    def over(self, frames: Iterable[tuple[int, Runs]], where: Callable[[int], str]) -> Iterator[Runs]:
        checks = [check for check in (self._classes, self._lineages) if check]
        for t, runs in frames:
            self._shape = self._shape or runs.shape
            if runs.shape != self._shape:
                raise InputError(f"{where(t)}: its shape is {runs.shape}, but the first frame's is {self._shape}")
            for check in checks:
                check.see(t, runs)
            yield runs

    def extend(self, later: Checks) -> None:
        if self._classes and later._classes:
            self._classes.extend(later._classes)
        if self._lineages and later._lineages:
            self._lineages.extend(later._lineages)

    def conclude(self, masks: Masks, where: Callable[[int], str]) -> None:
        if self._classes:
            self._classes.conclude(where, isinstance(masks, Movie) or _is_boolean(masks))
        if self._lineages and isinstance(masks, Movie):
            self._lineages.conclude(where, masks.is_from_imagej, masks.runs)


def _is_boolean(masks: Masks) -> bool:
    first = masks[0] if isinstance(masks, list | tuple) and masks else masks
    return str(getattr(first, "dtype", "")).endswith("bool")


def _unchecked(masks: Masks, role: str) -> Iterator[Runs]:
    if isinstance(masks, Movie):
        return map(masks.runs, range(len(masks)))
    if isinstance(masks, str | os.PathLike):
        raise InputError(f"{role}: expected frames, not the path {masks}; open it with tragap.read")
    if len(shape := getattr(masks, "shape", (0, 0, 0))) not in (3, 4):
        raise InputError(f"{role}: a movie's axes are (T, Y, X) or (T, Z, Y, X), but its shape is {tuple(shape)}")
    if not isinstance(masks, Iterable | Sized):
        raise InputError(f"{role}: expected an array or a sequence of frames, not {type(masks).__name__}")
    frames = (masks[t] for t in range(len(masks))) if not isinstance(masks, Iterable) else masks
    return (runs_of_frame(frame, f"{role}, frame {t}") for t, frame in enumerate(frames))
