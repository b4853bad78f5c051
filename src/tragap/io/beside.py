"""The files that belong with a stack or a table because they lie beside it, whether or not they exist."""

import re
from pathlib import Path

from .contents import STACKS
from .frames import names
from .frames.zarr import is_zarr
from .graphs.geff import holds_geff
from .tables.table import SUFFIXES

_ENDINGS = ("", "_track", "_tracks", "_lineage", "_lbep", "_parents", "_edges")
_FOR_ANY_STACK = ("res_track", "man_track", "lineage", "tracks", "track")
# The word in the name of a table of detections, and those in the names of its links.
_LINKS = {
    "spots": ("edges", "links"),
    "spot": ("link", "edge"),
    "nodes": ("edges", "links"),
    "vertices": ("edges",),
    "tracks": ("splits", "split", "lineage", "graph"),
    "track": ("split", "splits"),
}


def named_after(stack: Path) -> list[Path]:
    stems = dict.fromkeys([stack.stem, stack.stem.removesuffix(".ome")])
    return [stack.with_name(stem + ending + suffix) for stem in stems for ending in _ENDINGS for suffix in SUFFIXES]


def for_any_stack(stack: Path) -> list[Path]:
    own = named_after(stack)
    return [
        path for stem in _FOR_ANY_STACK for suffix in SUFFIXES if (path := stack.with_name(stem + suffix)) not in own
    ]


def other_stacks(stack: Path) -> list[Path]:
    """A store that holds a graph has a lineage of its own, and is not one."""
    paths = (stack.parent / name for name in names.visible(stack.parent) if name != stack.name)
    return [path for path in paths if path.suffix.lower() in STACKS or (is_zarr(path) and not holds_geff(path))]


def acdc_output(stack: Path) -> list[Path]:
    if stack.suffix != ".npz" or "segm" not in stack.name:
        return []
    return [stack.with_name("acdc_output".join(stack.stem.rsplit("segm", 1)) + ".csv")]


def links_of(table: Path) -> list[Path]:
    return [path for word, others in _LINKS.items() for other in others for path in _renamed(table, word, other)]


def merges_of(table: Path) -> list[Path]:
    """laptrack's third table."""
    words = ("track", "tracks", "split", "splits")
    return [path for word in words for other in ("merge", "merges") for path in _renamed(table, word, other)]


def _renamed(path: Path, word: str, other: str) -> list[Path]:
    """With the last `word` in its name replaced, in the same case."""
    if not (found := re.fullmatch(f"(.*)(?<![a-z])(?:all)?({word})(?![a-z])(.*)", path.stem, re.IGNORECASE)):
        return []
    other = other.upper() if found[2].isupper() else other.title() if found[2].istitle() else other
    return [path.with_stem(found[1] + other + found[3])]
