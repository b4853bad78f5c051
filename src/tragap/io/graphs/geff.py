"""GEFF graphs, with their masks: a related label array, or the shapes that the nodes carry."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.extras import require
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ..tracking import Tracking
from . import nodes
from .drawing import Shapes, drawn
from .overlay import overlaid

_FRAME = ("FRAME", "frame", "timepoint")
_LABEL = ("label", "seg_id", "seg_label")


def is_geff(path: Path) -> bool:
    return "geff" in _attributes(path)


def related_masks(path: Path) -> list[Path]:
    """Where a graph's labels may lie: where its metadata says, or beside it, as Trackastra writes them."""
    with reading(path):
        related = _attributes(path)["geff"].get("related_objects") or ()
        return [path / item["path"] for item in related if item["type"] == "labels"] or [path.parent / "segmentation"]


def _attributes(path: Path) -> Any:
    for name in (".zattrs", "zarr.json"):
        if (path / name).is_file():
            with reading(path / name):
                attributes = json.loads((path / name).read_bytes())
                return attributes.get("attributes", attributes)
    return {}


class _Graph:
    """A GEFF file whose node properties load when they are first used."""

    def __init__(self, path: Path) -> None:
        self.path, self._reader = path, require("geff", path).GeffReader(str(path), validate=False)
        self.metadata = self._reader.metadata
        limits.check(path, self._reader.nodes.nbytes + self._reader.edges.nbytes, limits.TEXT_BYTES, "bytes of graph")
        self.ids, self.edges = self._reader.nodes[:].astype(np.int64), self._reader.edges[:].astype(np.int64)

    def find(self, *names: str | None) -> str | None:
        return next((name for name in names if name in self._reader.node_prop_names), None)

    def __getitem__(self, name: str) -> Any:
        """A property's values; those of variable length are None where they are missing."""
        self._reader.node_props.clear()
        self._reader.read_node_props([name])
        stored = self._reader.node_props[name]
        limits.check(self.path, sum(array.nbytes for array in stored.values()), limits.UNPACKED_BYTES, "bytes unpacked")
        if "data" in stored:
            loaded = self._reader.build()["node_props"][name]
            missing = np.zeros(len(self.ids), bool) if loaded["missing"] is None else loaded["missing"]
            return [None if absent else value for value, absent in zip(loaded["values"], missing, strict=True)]
        if "missing" in stored and stored["missing"][:].any():
            raise InputError(f"{self.path}: some nodes have no {name}")
        return stored["values"][:]

    def axes(self, kind: str) -> list[Any]:
        return [axis for axis in self.metadata.axes or () if axis.type == kind]


def read_geff(path: Path, masks: Movie | None, open_masks: Callable[[Path], Movie]) -> Tracking:
    with reading(path):
        graph = _Graph(path)
        tracklet = graph.find((graph.metadata.track_node_props or {}).get("tracklet"))
        track = graph[tracklet].astype(np.int64) if tracklet else None
        found = nodes.from_edges(path, graph.ids, _frames(graph), graph.edges, track)
        label = graph.find(*_LABEL)
        if masks is None:
            related = [vars(item) for item in graph.metadata.related_objects or () if item.type == "labels"]
            label = graph.find(*(item.get(key) for item in related[:1] for key in ("node_prop", "label_prop")), label)
            if related or related_masks(path)[0].is_dir():
                masks = open_masks(related_masks(path)[0])
        if masks is not None:
            return overlaid(path, masks, found, graph[label] if label else _positions(graph))
        in_pixels = all(axis.unit in (None, "pixel") or axis.scale for axis in graph.axes("space"))
        shapes = _shapes(graph)
        return drawn(path, found, shapes, [1.0] * shapes.position.shape[1] if in_pixels or shapes.mask else None)


def _frames(graph: _Graph) -> Array:
    axis = next(iter(graph.axes("time")), None)
    physical = axis is not None and axis.unit not in (None, "frame") and not axis.scale
    name = graph.find(*(_FRAME if physical else ()), axis.name if axis else None, *_FRAME, "t", "time")
    if name is None:
        raise InputError(f"{graph.path}: has no time axis")
    time = graph[name].astype(float)
    if physical and name not in _FRAME and len(steps := np.diff(np.unique(time))):
        time /= steps.min()
    if not (abs(time - np.rint(time)) < 1e-3).all():
        raise InputError(f"{graph.path}: {name} is not in whole frames; add the node property frame")
    return np.rint(time).astype(np.int64)


def _positions(graph: _Graph) -> Array:
    """(z,) y, x, by the axes' names where those end in the letter. A z that is always 0 is left out."""
    names = [axis.name for axis in graph.axes("space")] or [name for name in "zyx" if graph.find(name)]
    if all(name[-1].lower() in "zyx" for name in names):
        names.sort(key=lambda name: name[-1].lower(), reverse=True)
    if len(names) not in (2, 3):
        raise InputError(f"{graph.path}: has no label property and {len(names)} space axes")
    position = np.stack([graph[name] for name in names], axis=1).astype(float)
    return position[:, 1:] if len(names) == 3 and not position[:, 0].any() else position


def _shapes(graph: _Graph) -> Shapes:
    if graph.find("mask") and graph.find("bbox"):  # ultrack's
        box = np.asarray(list(graph["bbox"]))
        return Shapes(box[:, : box.shape[1] // 2], np.zeros(len(box)), mask=graph["mask"])
    polygon = graph.find(getattr(graph.metadata, "polygon", None), "ROI_coords")
    sphere = graph.find(graph.metadata.sphere, "RADIUS", "radius")
    if not polygon and not sphere:
        raise InputError(f"{graph.path}: holds tracks but no masks; give the segmentation that they were made from")
    position = _positions(graph)
    radius = graph[sphere].astype(float) if sphere else np.zeros(len(position))
    if not polygon or position.shape[1] == 3:
        return Shapes(position, radius)
    # Corners are given from the node's position, in the order of the axes; TrackMate's are always x, y.
    x_first = polygon == "ROI_coords" or next(a.name for a in graph.axes("space") if a.name[-1] not in "zZ")[-1] in "xX"
    outlines = [
        None if corners is None or len(corners) < 3 else corners[:, :2][:, :: -1 if x_first else 1] + centre
        for corners, centre in zip(graph[polygon], position, strict=True)
    ]
    return Shapes(position, radius, outlines)
