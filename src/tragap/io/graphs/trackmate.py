"""TrackMate's XML: visible spots, the edges of the tracks that passed its filters, outlines and calibration."""

import re
from collections.abc import Mapping
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...tracks.points import Points
from ..options import Options
from ..tracking import Tracking
from . import nodes
from .drawing import Shapes, drawn
from .marks import Marks, drop_flat_z
from .overlay import placed

_EXPECTED = "expected a TrackMate session, with a Model and Settings/ImageData"


def read_trackmate(path: Path, on: Movie | Points | None, options: Options) -> Tracking:
    with reading(path):
        limits.check(path, path.stat().st_size, limits.TEXT_BYTES, "bytes")
        root = ElementTree.parse(path).getroot()
        model, image = root.find("Model"), root.find("Settings/ImageData")
        if model is None or image is None:
            raise InputError(f"{path}: {_EXPECTED}")
        spots, edges = _kept(model)
        ids, frame = (_column(spots, name).astype(np.int64) for name in ("ID", "FRAME"))
        found = nodes.from_edges(path, "spot", ids, frame, edges, directed=False)
        position = np.column_stack([_column(spots, f"POSITION_{axis}") for axis in "ZYX"])
        shape = _shape(image.attrib)
        axes = len(shape) - 1 if shape else drop_flat_z(position).shape[1]
        position = position[:, -axes:]
        size = [float(image.attrib[name]) for name in ("voxeldepth", "pixelheight", "pixelwidth")[-axes:]]
        size = options.size_for(axes, path).tolist() if options.pixel_size else size
        if not all(value > 0 for value in size):
            raise InputError(f"{path}: Settings/ImageData gives no calibration for the image; give pixel_size")
        if on is not None or shape is None:
            return placed(path, on, found, Marks(position=position / size), options, from_zero=True)
        outlines = [
            np.array(spot.text.split(), float).reshape(-1, 2)[:, ::-1] + centre
            if axes == 2 and int(spot.get("ROI_N_POINTS", 0)) > 2
            else None
            for spot, centre in zip(spots, position, strict=True)
        ]
        return drawn(path, found, Shapes(position, _column(spots, "RADIUS"), outlines), size, shape)


def _shape(image: Mapping[str, str]) -> tuple[int, ...] | None:
    """None for ultrack's export, which gives a size of 0, and whose spots are only points."""
    frames, depth, height, width = (int(image[name]) for name in ("nframes", "nslices", "height", "width"))
    return (frames, *[depth] * (depth > 1), height, width) if min(frames, depth, height, width) > 0 else None


def image_shape(path: Path) -> tuple[int, ...] | None:
    """From the end of the file alone, where the settings follow the model."""
    with reading(path), path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        if (start := content.rfind(b"<ImageData")) < 0:
            raise InputError(f"{path}: {_EXPECTED}")
        tag = content[start : start + 10_000].decode("latin_1")
        return _shape(dict(reversed(re.findall(r"(\w+)=.([0-9]+)", tag))))


def _kept(model: ElementTree.Element) -> tuple[list[Any], Array]:
    """The visible spots that are in no rejected track, and the edges between them."""
    passed = {track.get("TRACK_ID") for track in model.iterfind("FilteredTracks/TrackID")}
    spots = list(model.iterfind("AllSpots/SpotsInFrame/Spot"))
    dropped = {spot.get("ID") for spot in spots if float(spot.get("VISIBILITY", 1)) == 0}
    edges = []
    for track in model.iterfind("AllTracks/Track"):
        ends = [(edge.attrib["SPOT_SOURCE_ID"], edge.attrib["SPOT_TARGET_ID"]) for edge in track.iterfind("Edge")]
        if track.get("TRACK_ID") in passed or model.find("FilteredTracks") is None:
            edges += ends
        else:
            dropped.update(*ends)
    edges = [edge for edge in edges if dropped.isdisjoint(edge)]
    return [spot for spot in spots if spot.get("ID") not in dropped], np.array(edges, np.int64)


def _column(spots: list[Any], name: str) -> Array:
    values = np.array([spot.attrib[name] for spot in spots], float)
    if not (abs(values) < 2**53).all():
        raise ValueError(f"a spot's {name} is not a number")
    return values
