"""Loads a user's function or linker, hands it its input, and saves what it returns."""

from __future__ import annotations

import inspect
import json
import os
import sys
from importlib import import_module, util
from typing import Any

import numpy as np
from tragap_packing import pack, unpack

OFFERED = ("images", "masks", "voxel_size", "spacing")


class Misuse(Exception):
    """A mistake that its message explains in full."""


def load(reference: str) -> Any:
    """The function named by `file.py:name` or `package.module:name`."""
    place, _, name = reference.rpartition(":")
    if place.endswith(".py"):
        path = os.path.realpath(os.path.expanduser(place))
        sys.path.insert(0, os.path.dirname(path))
        stem = os.path.basename(path)[: -len(".py")]
        specification: Any = util.spec_from_file_location(stem, path)
        module = util.module_from_spec(specification)
        sys.modules.setdefault(stem, module)
        specification.loader.exec_module(module)
    else:
        sys.path.insert(0, os.getcwd())
        module = import_module(place)
    if not callable(getattr(module, name, None)):
        raise Misuse(f"{place} has no function {name}")
    return getattr(module, name)


def wishes(function: Any) -> dict[str, bool]:
    """What the signature names after its first parameter, of all that is offered, and whether it must be given."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):  # which would evaluate annotations that may name what was never imported
        options["annotation_format"] = import_module("annotationlib").Format.STRING
    try:
        parameters = list(inspect.signature(function, **options).parameters.values())[1:]
    except ValueError:  # compiled code
        return {}
    return {given.name: given.default is given.empty for given in parameters if given.name in OFFERED}


def read_input(name: str, path: str, shape: list[int]) -> Any:
    if name == "detections":
        import pandas as pd

        with np.load(path) as columns:
            return pd.DataFrame(dict(columns))
    if name == "images":
        return np.load(path, mmap_mode="c").view(np.ndarray)
    masks = np.zeros(shape, np.int32)
    for t, frame in enumerate(unpack(path)):
        masks[t] = frame
    return masks


def save_edges(returned: Any, folder: str) -> None:
    if hasattr(returned, "edges"):  # a networkx graph, or Tracks
        returned = returned.edges
    try:
        edges = np.array(returned if hasattr(returned, "shape") else list(returned), float)
    except (TypeError, ValueError):
        raise Misuse(f"a linker returns pairs of row positions, not {_kind(returned)}") from None
    np.save(os.path.join(folder, "edges.npy"), edges)


def save_tracking(returned: Any, folder: str) -> None:
    is_pair = isinstance(returned, tuple) and len(returned) == 2
    if is_pair and hasattr(returned[1], "columns"):
        raise Misuse(
            "the function returned masks and a table, as stitch_by_iou does; return the masks alone, as in "
            "stitch_by_iou(masks)[0], or the masks and {child: parent}"
        )
    tracked, parents = (
        returned if is_pair and (returned[1] is None or hasattr(returned[1], "items")) else (returned, {})
    )
    is_movie = hasattr(tracked, "__iter__") or hasattr(tracked, "__getitem__")
    if not is_movie or isinstance(tracked, (str, dict)) or hasattr(tracked, "columns"):
        raise Misuse(f"a function returns masks whose labels are tracks, not {_kind(tracked)}")
    pack(os.path.join(folder, "frames"), tracked)
    with open(os.path.join(folder, "lineage.json"), "w") as file:
        pairs: list[Any] = [] if parents is None else list(parents.items())
        json.dump(pairs, file, default=lambda value: value.tolist() if hasattr(value, "tolist") else repr(value))


def _kind(value: Any) -> str:
    return "None" if value is None else f"a {type(value).__name__}"
