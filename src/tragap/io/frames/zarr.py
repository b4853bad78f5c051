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
        return ChunkedMovie(path, *_find_labels(path, _root(path), path.absolute().parent.name == "labels"))


def find_image(path: Path) -> tuple[Any, str]:
    """The array of raw images in or under a folder, and its axis letters if any are given."""
    node = _root(path)
    while not hasattr(node, "shape") and "multiscales" not in _attributes(node):
        members = sorted(set(node.keys()) - {"OME", *_NAMES})
        node = node[_only(path, [name for name in members if name in ("raw", "images", "image")] or members, "images")]
    return _full_resolution(node)


def _root(path: Path) -> Any:
    return require("zarr", path).open(str(path), mode="r")


def _attributes(node: Any) -> Any:
    return node.attrs.get("ome", node.attrs)


def _find_labels(path: Path, node: Any, is_listed: bool) -> tuple[Any, str]:
    """The label array in or under a node, and its axis letters. `is_listed` says that the node is known as labels."""
    attributes = _attributes(node)
    if hasattr(node, "shape"):
        return _full_resolution(node)
    if "multiscales" in attributes and "labels" not in node:
        if not is_listed and "image-label" not in attributes:
            inner = attributes["multiscales"][0]["datasets"][0]["path"]
            raise InputError(
                f"{path}: an OME-Zarr image with no labels; if its own pixels are labels, "
                f"give the path of its array, {path / node.path / inner}"
            )
        return _full_resolution(node)
    members = attributes.get("labels") or sorted(set(node.keys()) - {"OME"})
    name = _only(
        path, members if "labels" in attributes else [name for name in members if name in _NAMES] or members, "labels"
    )
    return _find_labels(path, node[name], is_listed or "labels" in attributes or name in _NAMES)


def _only(path: Path, members: list[str], what: str) -> str:
    if len(members) != 1:
        raise InputError(f"{path}: cannot tell which of [{', '.join(members)}] holds the {what}; give its own path")
    return members[0]


def _full_resolution(node: Any) -> tuple[Any, str]:
    if hasattr(node, "shape"):
        listed = getattr(node.metadata, "dimension_names", None) or _attributes(node).get("_ARRAY_DIMENSIONS", ())
        return node, _letters(listed)
    scales = _attributes(node)["multiscales"][0]
    array, own = _full_resolution(node[scales["datasets"][0]["path"]])
    listed = [axis["name"] if isinstance(axis, dict) else axis for axis in scales.get("axes", "tczyx")]
    return array, _letters(listed) or own


def _letters(names: Any) -> str:
    letters = "".join(letter if (letter := str(name)[:1].upper()) in "TCZYX" else "Q" for name in names)
    return letters if "Y" in letters and "X" in letters else ""
