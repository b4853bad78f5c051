"""Arrays that are stored in chunks, as Zarr's and HDF5's are."""

from math import prod
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import reading
from ...pixels.movie import Movie
from .axes import guess_names, leading_axes, movie_shape

_BLOCK_BYTES = 1 << 24


class ChunkedMovie(Movie):
    """Whole chunks are read once each, and several at a time, which is much faster than a frame at a time."""

    def __init__(self, source: object, array: Any, names: str = "") -> None:
        shape, chunks = array.shape, array.chunks or (1,) * array.ndim
        names = names if len(names) == len(shape) else guess_names(shape)
        frames, *frame_shape = movie_shape(source, shape, names)
        limits.check(source, prod(chunks), limits.FRAME_PIXELS, "pixels a chunk")
        super().__init__(source, frames, frame_shape)
        leading = leading_axes(source, shape, names)
        self._array, self._time = array, leading[:1]
        self._order = [*leading, names.index("Y"), names.index("X")]
        depth, frame_bytes = chunks[leading[0]] if leading else 1, max(1, prod(frame_shape)) * array.dtype.itemsize
        # Huge frames are not all held just because their chunks are long in time.
        self.seek_step = min(
            depth * max(1, _BLOCK_BYTES // (depth * frame_bytes)), max(1, 64 * _BLOCK_BYTES // frame_bytes)
        )
        self._block: tuple[int, Array] = (-1, np.zeros(0))

    def frame(self, t: int) -> Array:
        first = t - t % self.seek_step
        if self._block[0] != first:
            window = [
                slice(first, first + self.seek_step) if [a] == self._time else slice(None)
                for a in range(self._array.ndim)
            ]
            with reading(self.where(t)):
                block = self._array[tuple(window)]
            self._block = first, np.moveaxis(block, self._order, range(len(self._order))).reshape(-1, *self.shape[1:])
        return self._block[1][t - first]
