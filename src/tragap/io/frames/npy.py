"""NumPy's .npy and .npz, read a frame at a time."""

import weakref
import zipfile
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from .axes import guess_names, movie_shape

_NPZ_KEYS = ("masks", "arr_0", "labels", "segmentation", "tracked")


def read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, Any]:
    """The shape, whether the order is Fortran's, and the dtype."""
    old = np.lib.format.read_magic(stream) == (1, 0)
    return (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(stream)


class NpyMovie(Movie):
    """An array in .npy format, from a file or an archive's member of `size` bytes."""

    def __init__(self, source: object, stream: IO[bytes], size: int) -> None:
        weakref.finalize(self, stream.close)
        with reading(source):
            self._stored, self.is_fortran, self._dtype = read_header(stream)
        if self._dtype.kind not in "biuf":
            raise InputError(f"{source}: holds {self._dtype} values, not labels; pickled objects are never loaded")
        frames, *frame_shape = movie_shape(source, self._stored, guess_names(self._stored))
        self._stream, self._start, self._whole = stream, stream.tell(), np.zeros(0)
        limits.check(source, size, limits.UNPACKED_BYTES, "bytes unpacked")
        if self._start + prod(self._stored) * self._dtype.itemsize > size:
            raise InputError(f"{source}: the file is truncated")
        super().__init__(source, frames, frame_shape)

    def frame(self, t: int) -> Array:
        if not self.is_fortran:
            return self._read(t, prod(self.shape[1:])).reshape(self.shape[1:])
        if not self._whole.size:  # a frame's pixels are spread over the whole file
            self._whole = self._read(0, prod(self.shape)).reshape(self.shape, order="F")
        return self._whole[t]

    def _read(self, index: int, count: int) -> Array:
        size = count * self._dtype.itemsize
        with reading(self.source):
            self._stream.seek(self._start + index * size)
            return np.frombuffer(self._stream.read(size), self._dtype, count)


def open_npy(path: Path) -> Movie:
    with reading(path):
        movie = NpyMovie(path, path.open("rb"), path.stat().st_size)
    movie.seek_step = 0 if movie.is_fortran else 1
    return movie


def open_npz(path: Path) -> Movie:
    with reading(path), zipfile.ZipFile(path) as archive:
        member = _member(path, archive, _NPZ_KEYS)
        return NpyMovie(path, archive.open(member), member.file_size)


def load_npz(path: Path) -> Array:
    """The raw images in an archive, whole."""
    with zipfile.ZipFile(path) as archive:
        member = _member(path, archive, ("images", "arr_0", "raw", "X"))
        limits.check(path, member.file_size, limits.UNPACKED_BYTES, "bytes unpacked")
        return np.asarray(np.lib.format.read_array(archive.open(member), allow_pickle=False))


def _member(path: Path, archive: zipfile.ZipFile, wanted: tuple[str, ...]) -> zipfile.ZipInfo:
    members = {Path(member.filename).stem: member for member in archive.infolist()}
    keys = [key for key in members if key in wanted or len(members) == 1]
    if len(keys) != 1:
        raise InputError(
            f"{path}: cannot tell which of {', '.join(members)} holds the {wanted[0]}; name it {wanted[0]}"
        )
    return members[keys[0]]
