"""The layers of one result, as napari's `(data, options, kind)`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from ..._util.arrays import Array
from ...pixels.movie import label_dtype
from ...pixels.tables import Objects
from ...tracks.graph import Graph
from ..incidents.blocks import cell_size
from ..incidents.shapes import RunsAt
from ..sweep import Result

Layer = tuple[Any, dict[str, Any], str]
_COLOURS = {"truth": "#ffd84d", "result": "#5ec2ff", "errors": "#ff5f57"}
_LARGEST_TRACK_ID = 10**7  # napari keeps a table as long as the largest


def layers(result: Result, errors: pd.DataFrame) -> Iterator[Layer]:
    """From the bottom up. `errors` are the counted ones, with their `incident`."""
    matched = result.matched
    tables, size = matched.tables, float(cell_size(result, markers=False)[-1])
    if (first := result.image(0)) is not None:
        limits = np.nanpercentile(first, [0.5, 99.9]).tolist()
        frames = _on_demand(result.image, tables.truth.frames, first.shape, first.dtype)
        yield frames, {"name": "images", "contrast_limits": limits if limits[0] < limits[1] else (0, 1)}, "image"
    sides = {
        "result": (tables.result, matched.tracking, result.result_runs),
        "truth": (tables.truth, matched.pairing.truth, result.truth_runs),
    }
    for name, (objects, graph, runs_at) in sides.items():
        if objects.has_masks:
            paint = partial(_painted, objects, graph, runs_at)
            frames = _on_demand(paint, objects.frames, tuple(objects.shape.tolist()), label_dtype(graph.labels))
            yield frames, {"name": name, "opacity": 1 if name == "truth" else 0.4}, "labels"
        else:
            rings = _rings(name, size * (0.3 if name == "truth" else 0.2), {"label": graph.labels[graph.track]})
            yield _places(objects), rings, "points"
    for name, (objects, graph, _) in sides.items():
        if len(graph):
            yield _tracks(name, objects, graph)
    axes = list("zyx"[-tables.truth.centre.shape[1] :])
    features = errors[["kind", "cause", "cost"]].assign(incident=errors["incident"] + 1)
    yield errors[["frame", *axes]].to_numpy(float), _rings("errors", 1.3 * size, features), "points"


def _on_demand(frame: Callable[[int], Any], length: int, shape: tuple[int, ...], dtype: Any) -> Any:
    import dask.array

    def block(block_id: tuple[int, ...]) -> Array:
        return np.asarray(frame(block_id[0]), dtype)[None]

    chunks = ((1,) * length, *((size,) for size in shape))
    return dask.array.map_blocks(block, chunks=chunks, meta=np.empty((0,) * len(chunks), dtype), name=uuid4().hex)


def _painted(objects: Objects, graph: Graph, runs_at: RunsAt, t: int) -> Array:
    runs = runs_at(t)
    assert runs is not None
    return graph.painted(objects, t, runs)


def _places(objects: Objects) -> Array:
    return np.column_stack([objects.frame, objects.centre])


def _rings(name: str, size: float, features: Any) -> dict[str, Any]:
    look = {"face_color": "transparent", "border_color": _COLOURS[name], "border_width": 0.08, "size": size}
    return {"name": name, "features": features, **look}


def _tracks(side: str, objects: Objects, graph: Graph) -> Layer:
    from napari.utils import Colormap

    ids = graph.labels.astype(int) if graph.labels.max() <= _LARGEST_TRACK_ID else 1 + np.arange(len(graph.labels))
    children = (graph.parent >= 0).nonzero()[0]
    parents = dict(zip(ids[children].tolist(), ids[graph.parent[children], None].tolist(), strict=True))
    data = np.column_stack([ids[graph.track], _places(objects)])[graph.track_order]
    colour = {"track_id": Colormap([_COLOURS[side]] * 2)}
    return data, {"name": f"{side} tracks", "graph": parents, "tail_length": 5, "colormaps_dict": colour}, "tracks"
