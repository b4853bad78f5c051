"""Raw microscope images, as the backdrop of the report's pictures."""

from pathlib import Path

import numpy as np
import tifffile

from .._util.arrays import Array
from .._util.problems import InputError, reading
from .contents import Entry, Kind
from .frames import names
from .frames.png import read_png
from .frames.zarr import is_zarr
from .locating import open_images
from .options import Options


def raw_frame(path: Path, t: int, shape: tuple[int, ...]) -> Array:
    """Frame `t` in the masks' shape. Of several channels, each pixel takes the brightest."""
    with reading(path):
        if path.is_dir() and not is_zarr(path):
            series = names.image_series(names.visible(path))
            labels = names.label_series(series)
            files = names.only_series(
                path, {key: files for key, files in series.items() if key not in labels} or series
            )
            file = path / list(names.number_frames(path, files).values())[t]
            image = (
                read_png(file, colour=True) if file.suffix.lower() == ".png" else tifffile.imread(file, maxworkers=1)
            )
        else:
            image = open_images(Entry(path, Kind.RAW), Options()).frame(t)
    if image.shape == shape:
        return image
    for axis in range(image.ndim):
        if image.shape[:axis] + image.shape[axis + 1 :] == shape:
            return np.asarray(image.take(range(min(3, image.shape[axis])), axis).max(axis=axis))
    raise InputError(f"{path}: frame {t} has shape {image.shape}, but the masks' is {shape}")
