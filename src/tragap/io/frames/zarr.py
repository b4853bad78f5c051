"""Zarr arrays and OME-Zarr labels."""

from pathlib import Path
from typing import Any

from ..._util.extras import require
from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from .chunked import ChunkedMovie

_NAMES = ("labels", "segmentation", "masks", "segments")


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in (".zarray", ".zgroup", "zarr.json"))


def open_zarr(path: Path) -> Movie:
    with reading(path):
        return ChunkedMovie(path, *_find_labels(path, require("zarr", path).open(str(path), mode="r")))


def _find_labels(path: Path, node: Any, names: str = "") -> tuple[Any, str]:
    """The label array in or under a node, and its axis letters if any are given."""
    attributes = node.attrs.get("ome", node.attrs)
    if hasattr(node, "shape"):
        listed = getattr(node.metadata, "dimension_names", None) or attributes.get("_ARRAY_DIMENSIONS", ())
        return node, names or _letters(listed)
    if "multiscales" in attributes and "labels" not in node:
        if "omero" in attributes and "image-label" not in attributes:
            raise InputError(f"{path}: an OME-Zarr image with no labels")
        scales = attributes["multiscales"][0]
        listed = [axis["name"] if isinstance(axis, dict) else axis for axis in scales.get("axes", "tczyx")]
        return _find_labels(path, node[scales["datasets"][0]["path"]], _letters(listed))
    members = attributes.get("labels") or sorted(node.keys())
    chosen = members if "labels" in attributes else [name for name in members if name in _NAMES] or members
    if len(chosen) != 1:
        raise InputError(f"{path}: cannot tell which of [{', '.join(members)}] holds the labels; give its own path")
    return _find_labels(path, node[chosen[0]])


def _letters(names: Any) -> str:
    letters = "".join(letter if (letter := str(name)[:1].upper()) in "TCZYX" else "Q" for name in names)
    return letters if "Y" in letters and "X" in letters else ""
