"""A folder with a file for each frame."""

import re
from collections.abc import Sized
from copy import copy
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError
from ...pixels.movie import Masks, Movie, stream
from ...pixels.runs import Runs, intersect, runs_of_frame, runs_of_frames
from .cellpose import read_seg_npy
from .png import png_shape, read_png
from .read_ahead import ReadAhead
from .tiff import TiffFrames

_CHALLENGE = re.compile(r"(mask|man_track|man_seg)[0-9]{3,4}\.tif")  # whose numbers count from 0


class FrameFiles(TiffFrames):
    """Reads files of one frame each, in any format."""

    def shape(self, path: Path) -> tuple[int, ...]:
        if _is_tiff(path):
            return super().shape(path)
        return png_shape(path) if path.suffix.lower() == ".png" else read_seg_npy(path).shape

    def frame(self, path: Path) -> Array:
        if _is_tiff(path):
            return super().frame(path)
        return read_png(path) if path.suffix.lower() == ".png" else read_seg_npy(path)

    def runs(self, path: Path, where: str) -> Runs:
        return super().runs(path, where) if _is_tiff(path) else runs_of_frame(self.frame(path), where)


def _is_tiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


class FolderMovie(Movie):
    """`files` maps frame numbers to names. With `fill`, a number with no file is an empty frame.

    `extent` holds the numbers that the movie is known to span, such as those of the raw images beside the masks.
    `first` is the number of its first frame, if that is known.
    """

    def __init__(
        self,
        folder: Path,
        files: dict[int, str],
        fill: bool = False,
        extent: range | None = None,
        first: int | None = None,
    ) -> None:
        self._folder, self._files, self._reader = folder, files, FrameFiles()
        self._open_ended = fill and extent is None
        numbers = extent if fill and extent else range(min(files), max(files) + 1)
        self._start_is_known = first is not None
        if first is not None:
            if min(files) < first:
                raise InputError(f"{folder / files[min(files)]}: its number is below first_frame, {first}")
            numbers = range(first, numbers.stop)
        if not fill and len(files) != numbers.stop - numbers.start:
            missing = next(number for number in numbers if number not in files)
            place = f"after {files[missing - 1]}" if missing - 1 in files else f"before {files[min(files)]}"
            raise InputError(
                f"{folder}: frame {missing} is missing, {place}; "
                "if the segmenter writes no file for an empty frame, set missing_frames to empty"
            )
        limits.check_movie(folder, numbers.stop - numbers.start, ())
        super().__init__(folder, len(numbers), self._reader.shape(folder / files[min(files)]))
        self.first_number, self._ahead, self.seek_step = numbers.start, ReadAhead(self.shape), 1

    def fit(self, other: Masks) -> Movie:
        if len(self) == 1 and self.ndim == 4 and tuple(getattr(other, "shape", ())) == self.shape[1:]:
            return _Slices(self)
        first, theirs = self.first_number, getattr(other, "first_number", 0)
        if self._open_ended and isinstance(other, Sized) and len(self) < len(other):
            starts = [first] if self._start_is_known else sorted({0, 1, theirs})
            if starts := [start for start in starts if start <= first and first + len(self) <= start + len(other)]:
                return self._settled([self._spanning(start, len(other)) for start in starts], other)
        elif isinstance(other, FolderMovie) and first != theirs and max(first, theirs) > 1 and len(self) == len(other):
            raise InputError(f"{self.source} starts at frame {first}, but {other.source} starts at frame {theirs}")
        return self

    def _spanning(self, start: int, length: int) -> FolderMovie:
        longer = copy(self)
        longer.first_number, longer.shape = start, (length, *self.shape[1:])
        longer._ahead = ReadAhead(longer.shape)
        return longer

    def _settled(self, readings: list[FolderMovie], other: Any) -> Movie:
        """Files numbered from 1 may lack the first frame or the last. The counterpart's foreground must show which."""
        if len(readings) == 1:
            return readings[0]
        misfit = [0] * len(readings)
        for t, theirs in enumerate(stream(other, "the other movie")):
            for index, ours in enumerate(reading.runs(t) for reading in readings):
                shared = intersect(ours, theirs)[2].sum() if ours.shape == theirs.shape else 0
                misfit[index] += int(ours.areas.sum() + theirs.areas.sum() - 2 * shared)
        best, second = sorted(range(len(readings)), key=misfit.__getitem__)[:2]
        if 2 * misfit[best] < misfit[second]:
            return readings[best]
        usual = getattr(other, "first_number", 0) or (0 if _CHALLENGE.match(self._files[min(self._files)]) else None)
        for reading, amount in zip(readings, misfit, strict=True):
            if reading.first_number == usual and amount == misfit[best]:
                return reading
        numbers = sorted(readings[index].first_number for index in (best, second))
        raise InputError(
            f"{self.source}: some frames have no file, and the rest may count from {numbers[0]} or from {numbers[1]}; "
            "say which with first_frame"
        )

    def _path(self, t: int) -> Path | None:
        name = self._files.get(self.first_number + t)
        return None if name is None else self._folder / name

    def file_of(self, t: int) -> str:
        return self._files.get(self.first_number + t, "")

    def where(self, t: int) -> str:
        return f"{self._path(t) or self.source} (frame {t})"

    def frame(self, t: int) -> Array:
        path = self._path(t)
        return self._reader.frame(path) if path else np.zeros(self.shape[1:], np.uint16)

    def runs(self, t: int) -> Runs:
        if runs := self._ahead.get(t, self._runs_of_like):
            return runs
        path = self._path(t)
        return self._reader.runs(path, self.where(t)) if path else runs_of_frames(1, self.shape[1:], [], "")[0]

    def _runs_of_like(self, frames: range) -> list[Runs]:
        names = takewhile(bool, map(self.file_of, frames))
        return self._reader.runs_of_like(f"{self.source}/{name}" for name in names)


class _Slices(Movie):
    """A 2-D movie that was saved as one volume, as Cellpose's stitching saves it."""

    def __init__(self, volume: Movie) -> None:
        super().__init__(Path(volume.source, volume.file_of(0)), volume.shape[1], volume.shape[2:])
        self._volume = volume.frame(0)

    def frame(self, t: int) -> Array:
        return np.asarray(self._volume[t])
