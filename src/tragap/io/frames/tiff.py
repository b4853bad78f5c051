"""TIFF: one frame in a file, or a whole movie. tifffile reads the structure and libtiff decodes the strips."""

import logging
import struct
import weakref
from collections.abc import Iterator
from itertools import accumulate
from math import prod
from operator import add
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...pixels.runs import BAND_PIXELS, Band, Runs, runs_of_bands
from .axes import leading_axes, movie_shape

# What tifffile would print about a damaged file is raised here instead.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_TIFFFILES_IMAGEJ = "1.11a"  # the version that tifffile claims to be
_PACKBITS = 32773
_LIBTIFF_CODECS = {5, 8, 32946, 50000, _PACKBITS}  # LZW, deflate, old deflate, ZSTD


class StripDecoder:
    """Decodes only the strips of a page that hold something. Empty strips compress to bytes it has seen before."""

    def __init__(self) -> None:
        self._blank: dict[int, set[bytes]] = {}

    @staticmethod
    def takes(page: Any) -> bool:
        return (
            page.compression in _LIBTIFF_CODECS
            and not page.is_tiled
            and page.samplesperpixel == page.imagedepth == page.fillorder == 1
            and page.predictor in ((1,) if page.compression == _PACKBITS else (1, 2))  # libtiff would ignore it
            and page.bitspersample in (8, 16, 32, 64)
        )

    def bands(self, page: Any, handle: Any, first_row: int) -> Iterator[Band]:
        key = page.keyframe
        height, width, rows = key.imagelength, key.imagewidth, min(key.rowsperstrip, key.imagelength)
        starts, stops = page.dataoffsets, list(map(add, page.dataoffsets, page.databytecounts))
        if len(starts) != -(-height // rows):
            raise ValueError("strips are missing")
        handle.seek(base := min(starts))
        data = handle.read(max(stops) - base)
        strips = [data[start - base : stop - base] for start, stop in zip(starts, stops, strict=True)]
        blank = self._blank.setdefault(key.compression, set())
        busy = [index for index, strip in enumerate(strips) if not blank or strip not in blank]
        step = max(1, BAND_PIXELS // (rows * width))
        for chosen in (busy[at : at + step] for at in range(0, len(busy), step)):
            count = len(chosen) * rows - max(0, (chosen[-1] + 1) * rows - height)
            parts = [strips[index] for index in chosen]
            pixels = imagecodecs.tiff_decode(_repack(key, parts, count, rows))
            shortest = parts.index(min(parts, key=len))
            if len(blank) < 64 and not pixels[shortest * rows : (shortest + 1) * rows].any():
                blank.add(parts[shortest])
            if chosen[-1] - chosen[0] < len(chosen):
                yield first_row + chosen[0] * rows, pixels
            else:
                yield (first_row + np.array(chosen)[:, None] * rows + np.arange(rows)).ravel(), pixels


def _repack(page: Any, strips: list[bytes], height: int, rows: int) -> bytes:
    """A TIFF file of just these strips, still compressed, for libtiff to decode in one call."""
    order, count = page.parent.byteorder, len(strips)
    sizes = list(map(len, strips))
    tables = 8 + 2 + 11 * 12 + 4  # after the header and a directory of eleven tags
    offsets = list(accumulate(sizes[:-1], initial=tables + 8 * count))
    tags = [
        (256, 1, page.imagewidth),
        (257, 1, height),
        (258, 1, page.bitspersample),
        (259, 1, page.compression),
        (262, 1, 1),
        (273, count, tables if count > 1 else offsets[0]),
        (277, 1, 1),
        (278, 1, rows),
        (279, count, tables + 4 * count if count > 1 else sizes[0]),
        (317, 1, page.predictor),
        (339, 1, page.sampleformat),
    ]
    fields = [field for code, length, value in tags for field in (code, 4, length, value)]
    layout = f"{order}2sHIH{'HHII' * len(tags)}I{2 * count}I"
    head = struct.pack(layout, b"II" if order == "<" else b"MM", 42, 8, len(tags), *fields, 0, *offsets, *sizes)
    return b"".join([head, *strips])


class Planes:
    """The 2-D planes of an open TIFF file, numbered in stored order, with the file's shape and axes."""

    def __init__(self, path: Path, file: Any, decoder: StripDecoder) -> None:
        self.path, self._file, self._decoder = path, file, decoder
        self._offset: int | None = None  # where the planes lie uncompressed, one after another
        self.has_default_axes = False
        first = file.pages.first
        limits.check_movie(path, 1, first.shape)
        self._check_directories()
        if len(file.pages) == 1 and first.ndim == 2 and not (first.is_imagej or '"truncated"' in first.description):
            self.shape, self.axes, self._pages = first.shape, "YX", [first]
        else:
            self._read_series()
        self.dtype = first.dtype
        self.plane = first.imagelength, first.imagewidth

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

    def runs(self, numbers: Array, where: str) -> Runs:
        return runs_of_bands((*numbers.shape, *self.plane), self._bands(numbers), where)

    def frame(self, numbers: Array) -> Array:
        frame = np.zeros((*numbers.shape, *self.plane), self.dtype)
        for rows, pixels in self._bands(numbers):
            place = slice(rows, rows + len(pixels)) if isinstance(rows, int) else rows[: len(pixels)]
            frame.reshape(-1, self.plane[1])[place] = pixels
        return frame

    def _bands(self, numbers: Array) -> Iterator[Band]:
        handle, size = self._file.filehandle, prod(self.plane)
        for z, number in enumerate(numbers.ravel().tolist()):
            row = z * self.plane[0]
            if self._offset:
                start = self._offset + number * size * self.dtype.itemsize
                self._check_stored([start], [size * self.dtype.itemsize])
                handle.seek(start)
                yield row, handle.read_array(self._file.byteorder + self.dtype.char, size).reshape(self.plane)
                continue
            index, within = divmod(number, self._file.pages.first.size // size)
            if (page := self._pages[index]) is None:
                raise InputError(f"{self.path}: the file is truncated: page {index} is missing")
            self._check_stored(page.dataoffsets, page.databytecounts)
            if self._decoder.takes(page.keyframe):
                yield from self._decoder.bands(page, page.parent.filehandle, row)
            else:
                yield row, page.asarray(maxworkers=1).reshape(-1, *self.plane)[within]

    def _check_stored(self, offsets: Any, sizes: Any) -> None:
        if not all(sizes) or max(map(add, offsets, sizes)) > self._file.filehandle.size:
            raise InputError(f"{self.path}: the file is truncated")


class TiffFrames:
    """Reads files of one frame each."""

    def __init__(self) -> None:
        self._decoder = StripDecoder()

    def shape(self, path: Path) -> tuple[int, ...]:
        with reading(path), tifffile.TiffFile(path) as file:
            planes, numbers = self._open(path, file)
            return (*numbers.shape, *planes.plane)

    def frame(self, path: Path) -> Array:
        with reading(path), tifffile.TiffFile(path) as file:
            return Planes.frame(*self._open(path, file))

    def runs(self, path: Path, where: str) -> Runs:
        with reading(path), tifffile.TiffFile(path) as file:
            return Planes.runs(*self._open(path, file), where)

    def _open(self, path: Path, file: Any) -> tuple[Planes, Array]:
        planes = Planes(path, file, self._decoder)
        limits.check_movie(path, 1, planes.shape)
        return planes, planes.numbers(1)


class TiffMovie(Movie):
    def __init__(self, path: Path) -> None:
        with reading(path):
            file = tifffile.TiffFile(path)
            weakref.finalize(self, file.close)
            self._planes = Planes(path, file, StripDecoder())
            if self._planes.has_default_axes:
                raise InputError(
                    f"{path}: its axes are ZCYX, which is a multi-channel image, or else what tifffile calls a "
                    '3-D movie that is saved without axes; save that with metadata={"axes": "TZYX"}'
                )
            frames, *frame_shape = movie_shape(path, self._planes.shape, self._planes.axes)
            self._numbers = np.atleast_1d(self._planes.numbers(2))
        super().__init__(path, frames, frame_shape)
        self.is_from_imagej = path.name.startswith("LblImg") or (file.is_imagej and self._planes.dtype.kind == "f")

    def frame(self, t: int) -> Array:
        with reading(self.where(t)):
            return self._planes.frame(self._numbers[t])

    def runs(self, t: int) -> Runs:
        with reading(self.where(t)):
            return self._planes.runs(self._numbers[t], self.where(t))
