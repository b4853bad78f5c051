"""btrack's HDF5 file."""

import operator
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array, spread
from ..._util.extras import require
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...tracks.points import Points
from ..frames.chunked import ChunkedMovie
from ..options import Options
from ..tracking import Tracking
from . import nodes
from .marks import Marks, drop_flat_z
from .overlay import placed

_IMAGES = "segmentation/images"
_FILTER = re.compile(r"(\w+)\s*([<>]=?|==|!=)\s*(-?[0-9.]+)")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def open_btrack(path: Path) -> tuple[Any, str, Movie | None]:
    """The file, which closes when its last array is dropped, its object type, and its masks."""
    with reading(path):
        file = require("h5py", path).File(path)
        if len(kinds := list(file.get("tracks", ()))) != 1:
            raise InputError(f"{path}: expected btrack's tracks of one object type, but found {len(kinds)}")
        return file, kinds[0], ChunkedMovie(path, file[_IMAGES]) if _IMAGES in file else None


def read_btrack(path: Path, on: Movie | Points | None, options: Options) -> Tracking:
    file, kind, own = open_btrack(path)
    with reading(path):
        tracks, stored = file[f"tracks/{kind}"], file[f"objects/{kind}"]
        arrays = [tracks["tracks"], tracks["map"], tracks["LBEPR" if "LBEPR" in tracks else "LBEPRG"], stored["coords"]]
        limits.check(path, sum(array.nbytes for array in arrays), limits.TEXT_BYTES, "bytes of tracks")
        references, bounds, summary, coords = (array[()] for array in arrays)
        if "f_expr" in tracks.attrs:
            coords = coords[_passes(path, stored, coords, tracks.attrs["f_expr"])]
        ids, lengths = summary[:, 0].astype(np.int64), (bounds[:, 1] - bounds[:, 0]).astype(np.int64)
        limits.check(path, lengths.sum(), len(references), "track entries")
        objects, track = references[spread(bounds[:, 0].astype(np.int64), lengths)], np.repeat(ids, lengths)
        objects, track = objects[objects >= 0], track[objects >= 0]  # dummies that fill gaps are negative
        frame, pairs = coords[objects, 0].astype(np.int64), (ids, summary[:, 3].astype(np.int64))
        position = options.in_pixels(drop_flat_z(coords[objects][:, [3, 2, 1]].astype(float)), path)
        found = nodes.from_tracks(path, frame, track, pairs)
        return placed(path, own if on is None else on, found, Marks(position=position), options, from_zero=True)


def _passes(path: Path, stored: Any, coords: Array, expression: str) -> Array:
    """With `filter_by`, the tracks count only the objects that pass it."""
    if not (found := _FILTER.fullmatch(expression.strip())):
        raise InputError(f"{path}: its objects were filtered by {expression!r}, which is no simple comparison")
    name, comparison, value = found.groups()
    values = stored["properties"][name][()] if name in stored.get("properties", ()) else coords[:, "txyz".index(name)]
    return np.asarray(_COMPARISONS[comparison](values, float(value)))
