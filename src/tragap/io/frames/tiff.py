"""TIFF: one frame in a file, or a whole movie. tifffile reads the structure and libtiff decodes the strips."""

import logging
import weakref
from collections.abc import Callable, Iterable, Iterator
from math import prod
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...pixels.runs import Band, Runs, runs_of_frames
from .axes import leading_axes, movie_shape
from .read_ahead import ReadAhead, at_a_time
from .strips import Coding, StripDecoder, coding_of
from .survey import survey

# What tifffile would print about a damaged file is raised here instead.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_TIFFFILES_IMAGEJ = "1.11a"  # the version that tifffile claims to be
_MOST_KINDS = 16  # past which each file is taken to have tags of its own, and none is surveyed


class Planes:
    """The 2-D planes of an open TIFF file, numbered in stored order, with the file's shape and axes."""

    def __init__(self, path: Path, file: Any, decoders: dict[Coding, StripDecoder]) -> None:
        """`decoders` may be shared among files, so that each knows the empty strips of the others."""
        self.path, self._file = path, file
        self._offset: int | None = None  # where the planes lie uncompressed, one after another
        self.has_default_axes = False
        if not file.pages:
            raise InputError(f"{path}: the file is truncated: it holds no image")
        first = file.pages.first
        limits.check_movie(path, 1, first.shape)
        self._check_directories()
        if len(file.pages) == 1 and first.ndim == 2 and not (first.is_imagej or '"truncated"' in first.description):
            self.shape, self.axes, self._pages = first.shape, "YX", [first]
        else:
            self._read_series()
        self.dtype = first.dtype
        self.plane = first.imagelength, first.imagewidth
        codings = set(map(coding_of, {page.keyframe for page in self._pages if page is not None}))
        coding = codings.pop() if len(codings) == 1 else None
        self.decoder = decoders.setdefault(coding, StripDecoder(coding)) if coding else None

    def _check_directories(self) -> None:
        file = self._file
        file.filehandle.seek(file.pages.next_page_offset)
        if file.filehandle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize):
            raise InputError(f"{self.path}: the file is truncated or damaged after page {len(file.pages)}")

    def _read_series(self) -> None:
        file = self._file
        series = file.series
        self.shape, self.axes = series[0].shape, series[0].axes
        if (file.is_imagej or file.is_shaped) and series[0].kind == "generic":
            raise InputError(f"{self.path}: the file is truncated: it has fewer planes than its description says")
        if len(series) > 1:  # written by appending one frame at a time
            if file.is_ome or any((other.shape, other.dtype) != (self.shape, series[0].dtype) for other in series):
                shapes = ", ".join(str(other.shape) for other in series[:5])
                raise InputError(f"{self.path}: holds {len(series)} separate images, of shapes {shapes}")
            self.shape, self.axes = (len(series), *self.shape), "T" + self.axes
        else:
            self._offset = series[0].dataoffset
        self._pages = [] if self._offset else [page for one in series for page in one]
        # Given a bare array, tifffile stores three or four planes as RGB and calls ImageJ's first axis channels.
        if file.is_shaped:
            self.axes = self.axes.replace("SYX", "QYX")
        imagej = file.imagej_metadata or {}
        is_bare = imagej.get("ImageJ") == _TIFFFILES_IMAGEJ and not imagej.keys() & {"LUTs", "Ranges"}
        if self.axes == "CYX" and (is_bare or imagej.get("mode") not in ("composite", "color")):
            self.axes = "QYX"
        self.has_default_axes = is_bare and self.axes == "ZCYX"

    def numbers(self, most: int) -> Array:
        """The plane numbers laid out along time and depth, at most `most` axes of them."""
        kept = leading_axes(self.path, self.shape, self.axes, most)
        stored = np.arange(prod(self.shape[axis] for axis in kept)).reshape([self.shape[axis] for axis in sorted(kept)])
        return stored.transpose([sorted(kept).index(axis) for axis in kept])

    def bands(self, numbers: Array) -> Iterator[Band]:
        """The rows of these planes, as if each lay below the one before."""
        listed, height = numbers.ravel().tolist(), self.plane[0]
        if self.decoder is None:
            yield from ((z * height, self._plane(number)) for z, number in enumerate(listed))
            return
        step = at_a_time(self.plane)
        for z in range(0, len(listed), step):
            yield from self.decoder.bands(self.strips(listed[z : z + step]), z * height)

    def strips(self, numbers: Iterable[int]) -> list[bytes]:
        assert self.decoder is not None
        strips = []
        for page in map(self._page, numbers):
            starts, stops = page.dataoffsets, list(map(add, page.dataoffsets, page.databytecounts, strict=False))
            if len(starts) != self.decoder.coding.strips:
                raise ValueError("strips are missing")
            page.parent.filehandle.seek(base := min(starts))
            data = page.parent.filehandle.read(max(stops) - base)
            strips += [data[start - base : stop - base] for start, stop in zip(starts, stops, strict=True)]
        return strips

    def _plane(self, number: int) -> Array:
        handle, size = self._file.filehandle, prod(self.plane)
        if self._offset:
            start = self._offset + number * size * self.dtype.itemsize
            self._check_stored([start], [size * self.dtype.itemsize])
            handle.seek(start)
            return np.reshape(handle.read_array(self._file.byteorder + self.dtype.char, size), self.plane)
        index, within = divmod(number, self._file.pages.first.size // size)
        return np.asarray(self._page(index).asarray(maxworkers=1).reshape(-1, *self.plane)[within])

    def _page(self, index: int) -> Any:
        if (page := self._pages[index]) is None:
            raise InputError(f"{self.path}: the file is truncated: page {index} is missing")
        self._check_stored(page.dataoffsets, page.databytecounts)
        return page

    def _check_stored(self, offsets: Any, sizes: Any) -> None:
        if not all(sizes) or max(map(add, offsets, sizes, strict=False)) > self._file.filehandle.size:
            raise InputError(f"{self.path}: the file is truncated")


def _assembled(shape: tuple[int, ...], dtype: Any, bands: Iterable[Band]) -> Array:
    frame = np.zeros(shape, dtype)
    for rows, pixels in bands:
        place = slice(rows, rows + len(pixels)) if isinstance(rows, int) else rows
        frame.reshape(-1, shape[-1])[place] = pixels
    return frame


class _Kind(NamedTuple):
    """How to read the files whose tags are those of one that tifffile has read."""

    shape: tuple[int, ...]
    dtype: Any
    decoder: StripDecoder


class TiffFrames:
    """Reads files of one frame each."""

    def __init__(self) -> None:
        self._decoders: dict[Coding, StripDecoder] = {}
        self._kinds: dict[object, _Kind] = {}

    def shape(self, path: Path) -> tuple[int, ...]:
        with reading(path), tifffile.TiffFile(path) as file:
            planes, numbers = self._open(path, file)
            return (*numbers.shape, *planes.plane)

    def frame(self, path: Path) -> Array:
        return self._read(path, _assembled)

    def runs(self, path: Path, where: str) -> Runs:
        return self._read(path, lambda shape, _, bands: runs_of_frames(1, shape, bands, where)[0])

    def runs_of_like(self, paths: Iterable[str]) -> list[Runs]:
        """The frames of as many of the first files as are of one known kind."""
        strips: list[bytes] = []
        count, first = 0, None
        for kind, found in map(self._recognised, paths):
            if kind is None or kind is not (first := first or kind):
                break
            count += 1
            strips += found
        return runs_of_frames(count, first.shape, first.decoder.bands(strips), "") if first else []

    def _recognised(self, path: str) -> tuple[_Kind | None, list[bytes]]:
        found = survey(path) if 0 < len(self._kinds) < _MOST_KINDS else None
        return (self._kinds.get(found.tags), found.strips) if found else (None, [])

    def _read[T](self, path: Path, make: Callable[[tuple[int, ...], Any, Iterator[Band]], T]) -> T:
        with reading(path):
            kind, strips = self._recognised(str(path))
            if kind:
                return make(kind.shape, kind.dtype, kind.decoder.bands(strips))
            with tifffile.TiffFile(path) as file:
                planes, numbers = self._open(path, file)
                self._learn(planes, numbers)
                return make((*numbers.shape, *planes.plane), planes.dtype, planes.bands(numbers))

    def _learn(self, planes: Planes, numbers: Array) -> None:
        """A kind counts only if the survey finds the very strips that tifffile does."""
        if not planes.decoder or len(self._kinds) == _MOST_KINDS:
            return
        if (found := survey(str(planes.path))) and found.strips == planes.strips(numbers.ravel().tolist()):
            self._kinds[found.tags] = _Kind((*numbers.shape, *planes.plane), planes.dtype, planes.decoder)

    def _open(self, path: Path, file: Any) -> tuple[Planes, Array]:
        planes = Planes(path, file, self._decoders)
        limits.check_movie(path, 1, planes.shape)
        return planes, planes.numbers(1)


class TiffMovie(Movie):
    def __init__(self, path: Path) -> None:
        with reading(path):
            file = tifffile.TiffFile(path)
            weakref.finalize(self, file.close)
            self._planes = Planes(path, file, {})
            if self._planes.has_default_axes:
                raise InputError(
                    f"{path}: its axes are ZCYX, which is a multi-channel image, or else what tifffile calls a "
                    '3-D movie that is saved without axes; save that with metadata={"axes": "TZYX"}'
                )
            frames, *frame_shape = movie_shape(path, self._planes.shape, self._planes.axes)
            self._numbers = np.atleast_1d(self._planes.numbers(2))
        super().__init__(path, frames, frame_shape)
        self.is_from_imagej = path.name.startswith("LblImg") or (file.is_imagej and self._planes.dtype.kind == "f")
        self._ahead, self.seek_step = ReadAhead(self.shape), 1

    def frame(self, t: int) -> Array:
        with reading(self.where(t)):
            return _assembled(self.shape[1:], self._planes.dtype, self._planes.bands(self._numbers[t]))

    def runs(self, t: int) -> Runs:
        with reading(self.where(t)):
            return self._ahead.get(t, self._runs) or self._runs(range(t, t + 1))[0]

    def _runs(self, frames: range) -> list[Runs]:
        bands = self._planes.bands(self._numbers[frames.start : frames.stop])
        return runs_of_frames(len(frames), self.shape[1:], bands, self.where(frames.start))
