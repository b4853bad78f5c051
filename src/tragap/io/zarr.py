"""Zarr arrays and OME-Zarr labels."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array
from ..pixels.movie import Movie
from ..problems import InputError, reading
from .axes import guess_names, leading_axes, movie_shape
from .extras import require

_NAMES = ("labels", "segmentation", "masks", "segments")
_BLOCK_BYTES = 1 << 26


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in (".zarray", ".zgroup", "zarr.json"))


class ZarrMovie(Movie):
    def __init__(self, path: Path) -> None:
        with reading(path):
            self._array, names = _find_labels(path, require("zarr", path).open(str(path), mode="r"))
            shape = self._array.shape
            names = names if len(names) == len(shape) else guess_names(shape)
            frames, *frame_shape = movie_shape(path, shape, names)
            limits.check(path, prod(self._array.chunks), limits.FRAME_PIXELS, "pixels a chunk")
        super().__init__(path, frames, frame_shape)
        self._time = leading_axes(path, shape, names)[:1]
        self._order = [*leading_axes(path, shape, names), names.index("Y"), names.index("X")]
        # Whole chunks are read once each, and several at a time, which zarr does much faster.
        chunk = self._array.chunks[self._time[0]] if self._time else 1
        self._step = chunk * max(
            1, _BLOCK_BYTES // (4 * chunk * max(1, prod(frame_shape)) * self._array.dtype.itemsize)
        )
        self._block: tuple[int, Array] = (-1, np.zeros(0))

    def frame(self, t: int) -> Array:
        first = t - t % self._step
        if self._block[0] != first:
            window = slice(first, first + self._step)
            with reading(self.where(t)):
                block = self._array[
                    tuple(window if [axis] == self._time else slice(None) for axis in range(self._array.ndim))
                ]
            self._block = first, np.moveaxis(block, self._order, range(len(self._order))).reshape(-1, *self.shape[1:])
        return self._block[1][t - first]


def _find_labels(path: Path, node: Any, names: str = "") -> tuple[Any, str]:
    """The label array in or under a node, and its axis letters if any are given."""
    attributes = node.attrs.get("ome", node.attrs)
    if hasattr(node, "shape"):
        listed = getattr(node.metadata, "dimension_names", None) or attributes.get("_ARRAY_DIMENSIONS", ())
        return node, names or _letters(listed)
    if "multiscales" in attributes and "labels" not in node:
        if "omero" in attributes and "image-label" not in attributes:
            raise InputError(f"{path}: an OME-Zarr image with no labels")
        scales = attributes["multiscales"][0]
        listed = [axis["name"] if isinstance(axis, dict) else axis for axis in scales.get("axes", "tczyx")]
        return _find_labels(path, node[scales["datasets"][0]["path"]], _letters(listed))
    members = attributes.get("labels") or sorted(node.keys())
    chosen = members if "labels" in attributes else [name for name in members if name in _NAMES] or members
    if len(chosen) != 1:
        raise InputError(f"{path}: cannot tell which of [{', '.join(members)}] holds the labels; give its own path")
    return _find_labels(path, node[chosen[0]])


def _letters(names: Any) -> str:
    letters = "".join(letter if (letter := str(name)[:1].upper()) in "TCZYX" else "Q" for name in names)
    return letters if "Y" in letters and "X" in letters else ""
