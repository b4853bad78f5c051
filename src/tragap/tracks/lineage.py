"""A lineage in its clean form: whole child label to whole parent label, with no cycle."""

from collections.abc import Iterable, Mapping
from typing import Any

from .._util.problems import InputError

Lineage = Mapping[Any, Any] | None


def clean(lineage: Lineage) -> dict[int, int]:
    try:
        pairs = dict({} if lineage is None else lineage).items()
    except TypeError, ValueError:
        raise InputError("a lineage must map each label to its parent") from None
    return from_pairs(pairs, "lineage")


def from_pairs(pairs: Iterable[tuple[Any, Any]], source: object, least_parent: int = 1) -> dict[int, int]:
    """Build a lineage from `(child, parent)` pairs, which may repeat.

    A number below `least_parent`, None, NaN and the child itself mean no parent. A list is napari's spelling.
    """
    parents: dict[int, int] = {}
    for label, listed in pairs:
        child = _whole(label, source)
        for given in listed if isinstance(listed, (list, tuple)) else [listed]:
            parent = -1 if given is None or given != given else _whole(given, source)
            if parent >= least_parent and parent != child and parents.setdefault(child, parent) != parent:
                raise InputError(f"{source}: track {child} has two parents, {parents[child]} and {parent}")
    _refuse_cycles(parents, source)
    return parents


def _whole(value: Any, source: object) -> int:
    try:
        if isinstance(value, (int, str)) or int(value) == value:
            return int(value)
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError(f"{source}: {value!r} is not a whole number")


def _refuse_cycles(parents: dict[int, int], source: object) -> None:
    reached_from: dict[int, int] = {}
    for start in parents:
        track = start
        while track in parents and track not in reached_from:
            reached_from[track] = start
            track = parents[track]
        if reached_from.get(track) == start:
            raise InputError(f"{source}: the lineage has a cycle: track {track} is its own ancestor")
