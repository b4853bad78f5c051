"""PNG frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading


def png_shape(path: Path) -> tuple[int, int]:
    with _open(path) as image:
        return image.height, image.width


def read_png(path: Path, *, colour: bool = False) -> Array:
    """A palette image gives its indices, which are the labels."""
    with _open(path) as image:
        if len(image.getbands()) > 1 and not colour:
            raise InputError(f"{path}: a colour image ({image.mode}), not labels")
        return np.asarray(image)


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    # The plugin itself, since Image.open has a pixel limit of its own, below ours.
    from PIL.PngImagePlugin import PngImageFile

    with reading(path), PngImageFile(path) as image:
        limits.check_movie(path, 1, image.size)
        yield image
