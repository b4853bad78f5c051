"""GEFF graphs: over a related label array, drawn from the shapes that the nodes carry, or as points."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.extras import require
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...tracks.points import Points
from ..options import Options
from ..tables import columns
from ..tracking import Tracking
from . import nodes
from .drawing import Shapes, drawn
from .marks import Marks, drop_flat_z
from .overlay import placed

_FRAME = ("FRAME", "frame", "timepoint")
_LABEL = ("label", "seg_id", "seg_label")
_POLYGON, _SPHERE = ("ROI_coords",), ("RADIUS", "radius")


def is_geff(path: Path) -> bool:
    return "geff" in _attributes(path)


def holds_geff(store: Path) -> bool:
    """Whether a Zarr store is a graph or has one among its members."""
    return any(map(is_geff, (store, *islice(store.iterdir(), 100))))


def related_masks(path: Path) -> list[Path]:
    """Where a graph's labels may lie: where its metadata says, or beside it, as Trackastra writes them."""
    with reading(path):
        return [path / item["path"] for item in _related(path)] or [path.parent / "segmentation"]


def _related(path: Path) -> list[Any]:
    return [item for item in _attributes(path)["geff"].get("related_objects") or () if item["type"] == "labels"]


def own_masks(path: Path) -> Path | None:
    first = related_masks(path)[0]
    return first if _related(path) or first.is_dir() else None


def has_masks(path: Path) -> bool:
    """From the metadata alone."""
    with reading(path):
        metadata = _attributes(path)["geff"]
        names = {name for name in (*_POLYGON, *_SPHERE, "mask", "bbox") if (path / "nodes/props" / name).is_dir()}
        has_shapes = metadata.get("sphere") or metadata.get("polygon") or names - {"mask", "bbox"} or len(names) == 2
        return bool(own_masks(path) or has_shapes)


def node_count(path: Path) -> int:
    with reading(path):
        stored = next(file for name in (".zarray", "zarr.json") if (file := path / "nodes/ids" / name).is_file())
        return int(json.loads(stored.read_bytes())["shape"][0])


def _attributes(path: Path) -> Any:
    for name in (".zattrs", "zarr.json"):
        if (path / name).is_file():
            with reading(path / name):
                attributes = json.loads((path / name).read_bytes())
                return attributes.get("attributes", attributes)
    return {}


class _Graph:
    """The nodes and edges that are visible and that the solver chose. Properties load when they are first used."""

    def __init__(self, path: Path, mapping: Any) -> None:
        self.path, self._reader = path, require("geff", path).GeffReader(str(path), validate=False)
        reader, self.metadata = self._reader, self._reader.metadata
        limits.check(path, reader.nodes.nbytes + reader.edges.nbytes, limits.TEXT_BYTES, "bytes of graph")
        self.names = sorted(reader.node_prop_names)
        self.mapping = mapping
        if absent := [name for name in mapping.values() if name and name not in self.names]:
            raise InputError(f"{path}: has no node property {absent[0]!r}, only {', '.join(self.names)}")
        ids, edges = reader.nodes[:].astype(np.int64), reader.edges[:].astype(np.int64).reshape(-1, 2)
        self._chosen = self._flagged(self.names, reader.read_node_props, reader.node_props, len(ids))
        is_link = self._flagged(sorted(reader.edge_prop_names), reader.read_edge_props, reader.edge_props, len(edges))
        self.ids, self.edges = ids[self._chosen], edges[is_link & ~np.isin(edges, ids[~self._chosen]).any(axis=1)]

    def _flagged(self, names: list[str], read: Any, loaded: Any, count: int) -> Array:
        chosen, roles = np.ones(count, bool), columns.assign(names, self.mapping)
        for role in {"solution", "visibility", "dummy"} & roles.keys():
            read([name := names[roles[role][0]]])
            stored = loaded.pop(name)
            self._check_size(stored)
            missing = stored["missing"][:] if "missing" in stored else np.zeros(count, bool)
            chosen &= np.where(missing, role != "solution", (stored["values"][:] != 0) != (role == "dummy"))
        return chosen

    def _check_size(self, stored: Any) -> None:
        limits.check(self.path, sum(array.nbytes for array in stored.values()), limits.UNPACKED_BYTES, "bytes unpacked")

    def find(self, *names: str | None) -> str | None:
        return next((name for name in names if name in self.names), None)

    def find_role(self, role: str, *names: str | None) -> str | None:
        return self.mapping[role] if role in self.mapping else self.find(*names)

    def __getitem__(self, name: str) -> Any:
        """A property's values; those of variable length are None where they are missing."""
        self._reader.node_props.clear()
        self._reader.read_node_props([name])
        self._check_size(stored := self._reader.node_props[name])
        missing = stored["missing"][:] if "missing" in stored else np.zeros(len(self._chosen), bool)
        if "data" in stored:
            values = self._reader.build()["node_props"][name]["values"]
            return [None if missing[node] else values[node] for node in self._chosen.nonzero()[0]]
        if missing[self._chosen].any():
            raise InputError(f"{self.path}, node {self.ids[missing[self._chosen].argmax()]}: has no {name}")
        return stored["values"][:][self._chosen]

    def axes(self, kind: str) -> list[Any]:
        return [axis for axis in self.metadata.axes or () if axis.type == kind]

    def unit(self) -> str:
        return next((str(axis.unit) for axis in self.axes("space") if axis.unit), "")

    def extra(self, name: str) -> Any:
        """What tracksdata and funtracks note of the movie."""
        return (self.metadata.extra or {}).get("tracksdata", {}).get(name)


def read_geff(path: Path, on: Movie | Points | None, open_masks: Callable[[Path], Any], options: Options) -> Tracking:
    with reading(path):
        graph = _Graph(path, options.columns)
        ours = (graph.metadata.extra or {}).get("tragap", {}).get("track")
        tracklet = graph.find_role("track_id", (graph.metadata.track_node_props or {}).get("tracklet"), ours)
        track = graph[tracklet].astype(np.int64) if tracklet else None
        directed = graph.metadata.directed and not graph.find("POSITION_X")  # TrackMate's graph is undirected
        found = nodes.from_edges(path, "node", graph.ids, _frames(graph), graph.edges, directed=directed, track=track)
        named = []
        if on is None and (own := own_masks(path)):
            on = open_masks(own)
            named = [item.get(key) for item in _related(path)[:1] for key in ("node_prop", "label_prop")]
        if on is None and has_masks(path):
            shapes = _shapes(graph)
            axes = shapes.position.shape[1]
            size = np.ones(axes) if shapes.mask is not None else _pixel_size(graph, axes, options)
            shape = graph.extra("shape") if shapes.mask is not None else None
            grid = shape if shape and len(shape) == axes + 1 else None
            return drawn(path, found, shapes, None if size is None else size.tolist(), grid)
        marks = _marks(graph, named, options, keep_z=on is None or (isinstance(on, Movie) and on.ndim == 4))
        return placed(path, on, found, marks, options, from_zero=True)


def _marks(graph: _Graph, named: list[str | None], options: Options, keep_z: bool) -> Marks:
    """`named` are the properties that the metadata gives for the labels."""
    name = graph.find_role("label", *named, *_LABEL)
    label = graph.ids if "node_id" in named and not graph.find(*named) else graph[name] if name else None
    if label is not None and (label.dtype.kind not in "iuf" or label.ndim > 1):  # a name, not a label
        label = None
    if label is not None and not _space_names(graph):
        return Marks(label)
    position = _positions(graph)
    position = position if keep_z and graph.find("z") and not graph.find("bbox") else drop_flat_z(position)
    size = _pixel_size(graph, position.shape[1], options)
    others = [graph[other] for other in ("track_id", "tracklet_id") if label is not None and graph.find(other)]
    unit = graph.unit() if size is None else ""
    return Marks(label, position if size is None else position / size, [*others, graph.ids], unit)


def _pixel_size(graph: _Graph, axes: int, options: Options) -> Array | None:
    """None if the positions are physical and nothing gives the scale. An axis with a `scale` is stored in pixels."""
    if options.pixel_size:
        return options.size_for(axes, graph.path)
    if scale := graph.extra("scale"):
        return np.array(scale[-axes:], float)
    is_physical = any(columns.physical_unit(f"({axis.unit or ''})") and not axis.scale for axis in graph.axes("space"))
    return None if is_physical else np.ones(axes)


def _frames(graph: _Graph) -> Array:
    axis = next(iter(graph.axes("time")), None)
    physical = axis is not None and axis.unit not in (None, "frame") and not axis.scale and "t" not in graph.mapping
    name = graph.find_role("t", *(_FRAME if physical else ()), axis.name if axis else None, *_FRAME, "t", "time")
    if name is None:
        raise InputError(f"{graph.path}: has no time axis; name it with columns, as t=NAME")
    time = graph[name].astype(float)
    if physical and name not in _FRAME and len(steps := np.diff(np.unique(time))):
        time /= steps.min()
    if not (abs(time - np.rint(time)) < 1e-3).all():
        raise InputError(f"{graph.path}: {name} is not in whole frames; add the node property frame")
    return np.rint(time).astype(np.int64)


def _space_names(graph: _Graph) -> list[str]:
    """The properties that hold (z,) y, x: the axes, by their names where those end in the letter."""
    names = [] if graph.mapping.keys() & set("zyx") else [axis.name for axis in graph.axes("space")]
    if all(name[-1].lower() in "zyx" for name in names):
        names.sort(key=lambda name: name[-1].lower(), reverse=True)
    roles = columns.assign(graph.names, graph.mapping)
    if not names and {"y", "x"} <= roles.keys():
        return [graph.names[roles[axis][0]] for axis in "zyx" if axis in roles]
    return names or ([name] if (name := graph.find("pos", "position", "coords")) and "x" not in graph.mapping else [])


def _positions(graph: _Graph) -> Array:
    names = _space_names(graph)
    position = np.column_stack([graph[name] for name in names]).astype(float) if names else np.zeros((0, 0))
    if position.shape[1] not in (2, 3):
        raise InputError(
            f"{graph.path}: has no label property and {position.shape[1]} space axes; name them with columns, as y=NAME"
        )
    return position


def _shapes(graph: _Graph) -> Shapes:
    if graph.find("mask") and graph.find("bbox"):  # ultrack's and tracksdata's
        box = np.asarray(list(graph["bbox"]))
        return Shapes(box[:, : box.shape[1] // 2], np.zeros(len(box)), mask=graph["mask"])
    polygon = graph.find(getattr(graph.metadata, "polygon", None), *_POLYGON)
    sphere = graph.find(graph.metadata.sphere, *_SPHERE)
    position = drop_flat_z(_positions(graph))
    radius = graph[sphere].astype(float) if sphere else np.zeros(len(position))
    if not polygon or position.shape[1] == 3:
        return Shapes(position, radius, unit=graph.unit())
    # Corners are given from the node's position, in the order of the axes; TrackMate's are always x, y.
    x_first = polygon in _POLYGON or next(a.name for a in graph.axes("space") if a.name[-1] not in "zZ")[-1] in "xX"
    outlines = [
        None if corners is None or len(corners) < 3 else corners[:, :2][:, :: -1 if x_first else 1] + centre
        for corners, centre in zip(graph[polygon], position, strict=True)
    ]
    return Shapes(position, radius, outlines, unit=graph.unit())
