"""A folder with a file for each frame."""

from collections.abc import Sized
from copy import copy
from pathlib import Path

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError
from ...pixels.movie import Masks, Movie
from ...pixels.runs import Runs, runs_of_bands, runs_of_frame
from .cellpose import read_seg_npy
from .png import png_shape, read_png
from .tiff import TiffFrames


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
    """

    def __init__(self, folder: Path, files: dict[int, str], fill: bool = False, extent: range | None = None) -> None:
        self._folder, self._files, self._reader = folder, files, FrameFiles()
        self._open_ended = fill and extent is None
        numbers = extent if fill and extent else range(min(files), max(files) + 1)
        if not fill and len(files) != numbers.stop - numbers.start:
            missing = next(number for number in numbers if number not in files)
            raise InputError(
                f"{folder}: frame {missing} is missing, after {files[missing - 1]}; "
                "if the segmenter writes no file for an empty frame, set missing_frames to empty"
            )
        limits.check_movie(folder, numbers.stop - numbers.start, ())
        super().__init__(folder, len(numbers), self._reader.shape(folder / files[min(files)]))
        self.first_number = numbers.start

    def fit(self, other: Masks) -> Movie:
        if len(self) == 1 and self.ndim == 4 and tuple(getattr(other, "shape", ())) == self.shape[1:]:
            return _Slices(self)
        first, theirs = self.first_number, getattr(other, "first_number", 0)
        if self._open_ended and isinstance(other, Sized) and len(self) < len(other):
            last = first + len(self) - 1
            start = theirs + 1 if last == theirs + len(other) else theirs
            if start <= first and last < start + len(other):
                longer = copy(self)
                longer.first_number, longer.shape = start, (len(other), *self.shape[1:])
                return longer
        elif isinstance(other, FolderMovie) and first != theirs and max(first, theirs) > 1 and len(self) == len(other):
            raise InputError(f"{self.source} starts at frame {first}, but {other.source} starts at frame {theirs}")
        return self

    def _path(self, t: int) -> Path | None:
        name = self._files.get(self.first_number + t)
        return None if name is None else self._folder / name

    def where(self, t: int) -> str:
        return f"{self._path(t) or self.source} (frame {t})"

    def frame(self, t: int) -> Array:
        path = self._path(t)
        return self._reader.frame(path) if path else np.zeros(self.shape[1:], np.uint16)

    def runs(self, t: int) -> Runs:
        path = self._path(t)
        return self._reader.runs(path, self.where(t)) if path else runs_of_bands(self.shape[1:], [], "")


class _Slices(Movie):
    """A 2-D movie that was saved as one volume, as Cellpose's stitching saves it."""

    def __init__(self, volume: Movie) -> None:
        super().__init__(volume.source, volume.shape[1], volume.shape[2:])
        self._volume = volume.frame(0)

    def frame(self, t: int) -> Array:
        return np.asarray(self._volume[t])
