"""A linker's edges, checked, and the tracks that they make."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._util.arrays import Array, child_counts, roots
from .._util.problems import InputError


def predecessors(edges: Any, frame: Array) -> Array:
    """The row that each detection's edge comes from, or -1. `edges` holds pairs of rows, the earlier first."""
    pairs = as_pairs(edges, len(frame))
    source, target = pairs.T

    def refuse(wrong: Array, cause: str) -> None:
        if wrong.any():
            a, b = pairs[edge := wrong.argmax()]
            told = cause.format(a=f"row {a}", b=f"row {b}", t_a=frame[a], t_b=frame[b], other=previous[b])
            raise InputError(f"edge {edge}, ({a}, {b}): {told}")

    previous, step = np.full(len(frame), -1), frame[target] - frame[source]
    previous[target[::-1]] = source[::-1]
    refuse(step == 0, "{a} and {b} are in the same frame, {t_a}")
    refuse(step < 0, "it goes backwards, from {a} in frame {t_a} to {b} in frame {t_b}; put the earlier first")
    refuse(previous[target] != source, "{b} has two parents, row {other} and {a}")
    return previous


def as_pairs(edges: Any, rows: int) -> Array:
    expected = "edges must be pairs of row positions, of shape (n, 2)"
    if isinstance(edges, str | bytes) or not isinstance(edges, Iterable):
        raise InputError(f"{expected}, not {type(edges).__name__}")
    listed = edges if hasattr(edges, "__array__") else list(edges)
    try:
        pairs = np.asarray(listed)
        pairs = pairs.astype(float) if pairs.dtype.kind == "O" else pairs
    except TypeError, ValueError:
        raise InputError(f"{expected}, but some are not two numbers") from None
    if pairs.shape[:1] == (0,):
        return np.zeros((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"{expected}, but their shape is {pairs.shape}")
    if pairs.dtype.kind not in "iuf":
        raise InputError(f"{expected}, but they hold {pairs.flat[0].item()!r}")
    exists = (pairs >= 0) & (pairs < rows)
    if pairs.dtype.kind == "f":
        exists &= pairs == np.floor(pairs)
    if not exists.all():
        edge, end = divmod(int(exists.argmin()), 2)
        raise InputError(
            f"edge {edge}, {tuple(pairs[edge].tolist())}: there is no row {pairs[edge, end]} among the {rows} "
            "detections; edges hold row positions from 0, not ids"
        )
    return pairs.astype(np.int64, copy=False)


def track_starts(frame: Array, previous: Array) -> Array:
    """Whether each vertex begins a track: it has no edge, or one from a division or over a gap."""
    return (previous < 0) | (child_counts(previous)[previous] > 1) | (frame - frame[previous] > 1)


def number_tracks(previous: Array, first: Array) -> Array:
    """The track of each vertex, as a place in `first`, which lists the vertices that begin one."""
    within, track = previous.copy(), np.empty(len(previous), np.int64)
    within[first], track[first] = -1, np.arange(len(first))
    return track[roots(within)]
