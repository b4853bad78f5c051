"""Raw microscope images: the backdrop of pictures, and what trackers take as `images`."""

import weakref
from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from .._util import limits
from .._util.arrays import Array
from .._util.problems import InputError, reading
from ..pixels.movie import Movie
from . import contents
from .frames import names, npy
from .frames.png import read_png
from .frames.zarr import find_image, is_zarr

Loader = Callable[[int], tuple[Array, str]]
"""Gives a frame as it is stored, with a letter for each axis."""


class RawMovie(Movie):
    """Frames of `(Z,) Y, X`, and then `C` if there are several channels. They load on demand."""

    def __init__(
        self, source: Path, length: int, load: Loader, frame_shape: Sequence[int] | None, files: Sequence[Path] = ()
    ) -> None:
        self._files = files
        self.source, self._load, self._masks_shape = str(source), load, frame_shape and tuple(frame_shape)
        super().__init__(source, length, self.frame(0).shape)

    def file_of(self, t: int) -> str:
        return self._files[t].name if self._files else super().file_of(t)

    def frame(self, t: int) -> Array:
        with reading(self.where(t)):
            image, axes = self._load(t)
        order = sorted(range(image.ndim), key=lambda axis: "ZYXCS".find(axes[axis]) if "Y" in axes else 0)
        image = image.transpose(order)
        if not (shape := self._masks_shape):
            return image.squeeze(
                tuple(at for at, axis in enumerate(order) if image.shape[at] == 1 and axes[axis] not in "YX")
            )
        stored, wanted = image.squeeze(), tuple(size for size in shape if size != 1)
        if stored.shape == wanted:
            return stored.reshape(shape)
        for axis in reversed(range(stored.ndim)):
            if stored.shape[:axis] + stored.shape[axis + 1 :] == wanted:
                return np.moveaxis(stored, axis, -1).reshape(*shape, -1)
        raise InputError(f"{self.source}: frame {t} has shape {image.shape}, but the masks' is {shape}")


def open_raw(path: Path, frame_shape: Sequence[int] | None = None) -> RawMovie:
    """A folder of frames, a stack or an OME-Zarr image. The masks' `frame_shape` tells which axis is the channels."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    with reading(path):
        if path.is_dir() and not is_zarr(path):
            return _open_folder(path, frame_shape)
        array, axes = _open_array(path)
        length, load = _over_time(array, axes.rjust(len(array.shape), "Q"), frame_shape)
        limits.check_movie(path, length, [prod(array.shape) // max(1, length)])
        return RawMovie(path, length, load, frame_shape)


def raw_frame(path: Path, t: int, shape: tuple[int, ...]) -> Array:
    """Frame `t` in the masks' shape, for a picture."""
    movie = open_raw(path, shape)
    if t >= len(movie):
        raise InputError(f"{path}: has {len(movie)} frames, so none numbered {t}")
    return brightest(movie.frame(t), len(shape))


def brightest(image: Array, axes: int) -> Array:
    """A frame of so many axes in which each pixel takes its brightest channel. A fourth may be opacity."""
    if image.ndim == axes:
        return image
    is_opaque = image.shape[-1] in (2, 4) and image[..., -1].min() == image[..., -1].max()
    return np.asarray((image[..., :-1] if is_opaque else image).max(axis=-1))


def _open_folder(folder: Path, frame_shape: Sequence[int] | None) -> RawMovie:
    found = contents.entries(folder, names.visible(folder))
    labels = names.label_series({entry.name.lower(): [] for entry in found})
    raw = [entry for entry in found if entry.kind < contents.Kind.LABELS and not names.is_cellpose(entry.name)]
    raw = [entry for entry in raw if entry.name.lower() not in labels] or found
    raw = [entry for entry in raw if entry.files] or raw
    if len(raw) != 1:
        listing = ", ".join(entry.name for entry in raw[:6]) or "nothing"
        raise InputError(f"{folder}: expected one series or stack of images, but found {listing}")
    if not raw[0].files:
        return open_raw(raw[0].path, frame_shape)
    files = [folder / name for name in names.number_frames(folder, list(raw[0].files)).values()]

    def load(t: int) -> tuple[Array, str]:
        if files[t].suffix.lower() == ".png":
            return (image := read_png(files[t], colour=True)), "YXS"[: image.ndim]
        array, axes = _open_array(files[t])
        limits.check_movie(files[t], 1, array.shape)
        return np.array(array[()]), axes.rjust(len(array.shape), "Q")

    return RawMovie(folder, len(files), load, frame_shape, files)


def _open_array(path: Path) -> tuple[Any, str]:
    """Something that gives parts of the array when indexed, and its axis letters if it has any."""
    if path.is_dir():
        return find_image(path)
    if path.suffix.lower() == ".npy":
        return np.load(path, mmap_mode="r"), ""
    if path.suffix.lower() == ".npz":
        return npy.load_npz(path), ""
    file = tifffile.TiffFile(path)
    first = file.series[0]
    if len(file.series) == 1 and first.dataoffset:
        with file:
            return np.memmap(path, file.byteorder + first.dtype.char, "r", first.dataoffset, first.shape), first.axes
    pages = _Pages(file)
    return pages, pages.axes


class _Pages:
    """A compressed TIFF as an array. Only the pages that an index needs are decoded."""

    def __init__(self, file: Any) -> None:
        weakref.finalize(self, file.close)
        first = file.series[0]
        alike = [] if file.is_ome else [other for other in file.series[1:] if other.shape == first.shape]
        self.shape, self.axes = first.shape, first.axes
        if alike:  # written by appending one frame at a time
            self.shape, self.axes = (1 + len(alike), *self.shape), "T" + self.axes
        self._pages = [page for series in (first, *alike) for page in series]
        self._outer = next(n for n in range(len(self.shape) + 1) if prod(self.shape[:n]) == len(self._pages))

    def __getitem__(self, index: tuple[Any, ...]) -> Array:
        numbers = np.arange(len(self._pages)).reshape(self.shape[: self._outer])[index[: self._outer]]
        pixels = np.stack([self._pages[number].asarray(maxworkers=1) for number in np.ravel(numbers)])
        inner = (slice(None),) * np.ndim(numbers) + index[self._outer :]
        return np.asarray(pixels.reshape(*np.shape(numbers), *self.shape[self._outer :])[inner])


def _over_time(array: Any, axes: str, frame_shape: Sequence[int] | None) -> tuple[int, Loader]:
    """Time is the axis of that name, or else the first that is longer than 1."""
    leading = [axis for axis in range(axes.index("Y") if "Y" in axes else len(axes) - 2) if array.shape[axis] > 1]
    leading.sort(key=lambda axis: axes[axis] in "CS")
    time = axes.index("T") if "T" in axes else next(iter(leading), None)
    if time is None or tuple(array.shape) == tuple(frame_shape or ()):
        return 1, lambda t: (np.array(array[()]), axes)
    rest = axes[:time] + axes[time + 1 :]
    return array.shape[time], lambda t: (np.array(array[(slice(None),) * time + (t,)]), rest)
