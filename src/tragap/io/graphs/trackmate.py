"""TrackMate's XML: visible spots, the edges of the tracks that passed its filters, outlines and calibration."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ..tracking import Tracking
from . import nodes
from .drawing import Shapes, drawn
from .overlay import overlaid


def read_trackmate(path: Path, masks: Movie | None) -> Tracking:
    with reading(path):
        limits.check(path, path.stat().st_size, limits.TEXT_BYTES, "bytes")
        root = ElementTree.parse(path).getroot()
        model, image = root.find("Model"), root.find("Settings/ImageData")
        if model is None or image is None:
            raise InputError(f"{path}: expected a TrackMate session, with a Model and Settings/ImageData")
        spots, edges = _kept(model)
        ids, frame = (_column(spots, name).astype(np.int64) for name in ("ID", "FRAME"))
        found = nodes.from_edges(path, ids, frame, edges, where=lambda node: f"{path}, spot {ids[node]}")
        axes = 3 if int(image.attrib["nslices"]) > 1 else 2
        size = [float(image.attrib[name]) for name in ("voxeldepth", "pixelheight", "pixelwidth")[-axes:]]
        shape = [int(image.attrib[name]) for name in ("nframes", *("nslices", "height", "width")[-axes:])]
        if not all(value > 0 for value in (*size, *shape)):
            raise InputError(f"{path}: Settings/ImageData gives no size or calibration for the image")
        position = np.stack([_column(spots, f"POSITION_{axis}") for axis in "ZYX"[-axes:]], axis=1)
        if masks is not None:
            return overlaid(path, masks, found, position / size)
        outlines = [
            np.array(spot.text.split(), float).reshape(-1, 2)[:, ::-1] + centre
            if axes == 2 and int(spot.get("ROI_N_POINTS", 0)) > 2
            else None
            for spot, centre in zip(spots, position, strict=True)
        ]
        return drawn(path, found, Shapes(position, _column(spots, "RADIUS"), outlines), size, shape)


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
