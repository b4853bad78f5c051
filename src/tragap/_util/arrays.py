"""Small array operations that several layers share. A forest is an array of parents, with -1 at the roots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_BLOCK = 1 << 20


def join(parts: Sequence[Array], dtype: Any = np.int64) -> Array:
    return np.concatenate(parts, dtype=dtype) if len(parts) else np.zeros(0, dtype)


def follow(values: Array, index: Array, missing: Any = -1) -> Array:
    """`values[index]`, with `missing` where the index is -1."""
    if index.size < len(values):  # which spares a copy of the values
        return np.where(index == -1, np.array(missing, values.dtype), values[index])
    return np.append(values, np.array(missing, values.dtype))[index]


def find(ordered: Array, wanted: Array) -> Array:
    """Where each wanted value lies in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def group_starts(ordered: Array) -> Array:
    """True at the first of each stretch of equal values."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def number(values: Array) -> tuple[Array, Array]:
    """The sorted distinct values of a non-negative array, and each element's place among them."""
    top = int(values.max(initial=0))
    if top > 16 * len(values) + 4096:
        return np.unique(values, return_inverse=True)
    index = values.astype(np.intp, copy=False)
    present = np.zeros(top + 1, bool)
    present[index] = True
    distinct = present.nonzero()[0]
    place = np.empty(top + 1, np.intp)
    place[distinct] = np.arange(len(distinct))
    return distinct.astype(values.dtype), place.take(index)


def stable_order(keys: Array) -> Array:
    """A stable argsort of non-negative whole numbers, sixteen bits at a time, which NumPy sorts in linear time."""
    if (keys[1:] >= keys[:-1]).all():  # as frames usually are
        return np.arange(len(keys))
    order = keys.astype(np.uint16).argsort(kind="stable")
    for shift in range(16, int(keys.max(initial=0)).bit_length(), 16):
        order = order[(keys >> shift).astype(np.uint16)[order].argsort(kind="stable")]
    return order


def sum_by_pair(left: Array, right: Array, weight: Array | None = None) -> tuple[Array, Array, Array]:
    """The distinct `(left, right)` pairs in order, with the sum of their whole weights (or their count)."""
    if not len(left):
        return left, right, np.zeros(0, np.int64)
    if weight is None and len(left) > _BLOCK:  # in blocks, so that the sorts need little memory
        blocks = (sum_by_pair(left[at : at + _BLOCK], right[at : at + _BLOCK]) for at in range(0, len(left), _BLOCK))
        left, right, weight = map(np.concatenate, zip(*blocks, strict=True))
    weight = np.ones(len(left), np.int64) if weight is None else weight
    if len(left) > 1000 and left.max() < len(left) // 4:
        left, right, weight = _sum_usual(left, right, weight)
    bits = int(right.max()).bit_length()
    key = left << bits | right
    if len(key) > 2000:  # most repeats already meet when sorted by a short hash, which leaves little for the full sort
        key, weight = _sum_repeats(key, weight, (left * 40503 + right).astype(np.uint16).argsort(kind="stable"))
    key, weight = _sum_repeats(key, weight, stable_order(key))
    return key >> bits, key & ((1 << bits) - 1), weight


def _sum_usual(left: Array, right: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Fewer pairs with the same sums. Most of a left value's pairs are with one right value, and need no sort."""
    usual = np.full(int(left.max()) + 1, -1)
    usual[left] = right
    others = (usual.take(left) != right).nonzero()[0]
    sums = np.zeros(len(usual), np.int64)
    np.add.at(sums, left, weight)
    np.subtract.at(sums, left[others], weight[others])
    seen = (usual >= 0).nonzero()[0]
    pairs = (seen, left[others]), (usual[seen], right[others]), (sums[seen], weight[others])
    return np.concatenate(pairs[0]), np.concatenate(pairs[1]), np.concatenate(pairs[2])


def _sum_repeats(key: Array, weight: Array, order: Array) -> tuple[Array, Array]:
    key = key[order]
    first = group_starts(key).nonzero()[0]
    return key[first], np.add.reduceat(weight[order], first)


def largest(group: Array, values: Array, size: int, initial: Any = 0) -> Array:
    """The largest value of each group."""
    result = np.full(size, initial, values.dtype)
    np.maximum.at(result, group, values)
    return result


def smallest(group: Array, values: Array, size: int) -> Array:
    """The smallest value of each group of whole numbers."""
    result = np.full(size, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(result, group, values)
    return result


def spread(start: Array, length: Array) -> Array:
    """The ranges `start[i] .. start[i] + length[i]`, one after another."""
    return np.repeat(start - (np.cumsum(length) - length), length) + np.arange(length.sum())


def roots(parent: Array) -> Array:
    """The root of each node of a forest. A node on or below a cycle ends on a node that has a parent."""
    root = np.where(parent < 0, np.arange(len(parent)), parent)
    for _ in range(len(parent).bit_length()):
        root, before = root[root], root
        if np.array_equal(root, before):
            break
    return root


def components(a: Array, b: Array, size: int) -> Array:
    """The lowest node that each node is joined to by the edges `a[i]`, `b[i]`."""
    lowest = np.arange(size)
    while (apart := lowest[a] != lowest[b]).any():
        a, b = lowest[a[apart]], lowest[b[apart]]
        np.minimum.at(lowest, np.maximum(a, b), np.minimum(a, b))
        lowest = roots(lowest)
    return lowest


def child_counts(parent: Array) -> Array:
    return np.bincount(parent + 1, minlength=len(parent) + 1)[1:]


def ratio(part: float | np.integer, whole: float | np.integer) -> float:
    """`part / whole`, undefined (NaN) when there is no whole."""
    return float(part / whole) if whole else float("nan")
