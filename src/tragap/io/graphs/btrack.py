"""btrack's HDF5 file."""

from pathlib import Path

import numpy as np

from ..._util import limits
from ..._util.arrays import spread
from ..._util.extras import require
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ..frames.chunked import ChunkedMovie
from ..tracking import Tracking
from . import nodes
from .overlay import overlaid

_IMAGES = "segmentation/images"


def read_btrack(path: Path, masks: Movie | None) -> Tracking:
    with reading(path):
        file = require("h5py", path).File(path)  # which closes when its last array is dropped
        if len(kinds := list(file.get("tracks", ()))) != 1:
            raise InputError(f"{path}: expected btrack's tracks of one object type, but found {len(kinds)}")
        arrays = [file[f"tracks/{kinds[0]}/{name}"] for name in ("tracks", "map", "LBEPRG")]
        arrays.append(file[f"objects/{kinds[0]}/coords"])
        limits.check(path, sum(array.nbytes for array in arrays), limits.TEXT_BYTES, "bytes of tracks")
        references, bounds, summary, coords = (array[()] for array in arrays)
        if masks is None and _IMAGES in file:
            masks = ChunkedMovie(path, file[_IMAGES])
        ids, lengths = summary[:, 0].astype(np.int64), (bounds[:, 1] - bounds[:, 0]).astype(np.int64)
        limits.check(path, lengths.sum(), len(references), "track entries")
        objects, track = references[spread(bounds[:, 0].astype(np.int64), lengths)], np.repeat(ids, lengths)
        objects, track = objects[objects >= 0], track[objects >= 0]  # dummies that fill gaps are negative
        frame, pairs = coords[objects, 0].astype(np.int64), (ids, summary[:, 3].astype(np.int64))
        found = nodes.from_tracks(path, frame, track, pairs, lambda node: f"{path}, track {track[node]}")
        return overlaid(path, masks, found, coords[objects][:, [3, 2, 1]].astype(float))
