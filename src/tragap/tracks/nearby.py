"""Which detections lie near each other. Many frames share a k-d tree, with time as an axis that nothing spans."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._util import limits
from .._util.arrays import Array, group_starts, join
from .._util.assignment import best_pairs
from .._util.problems import InputError
from ..pixels.tables import Objects

if TYPE_CHECKING:
    from scipy.spatial import KDTree

VoxelSize = Sequence[float] | None

_BATCH_POINTS = 1 << 14  # in one tree, unless one frame has more, so that it stays within the processor's cache
_SAMPLE_STEP = 32
NEAR_PAIRS = 3 * 10**7  # the most candidates between two frames


class Near(NamedTuple):
    """Pairs of vertices, each worth how far inside the radius it lies."""

    left: Array
    right: Array
    worth: Array


def scale_of(objects: Objects, voxel_size: VoxelSize) -> Array:
    axes = objects.centre.shape[1]
    if voxel_size is None or not len(objects):
        return np.ones(axes)
    if len(voxel_size) != axes:
        raise InputError(f"voxel_size has {len(voxel_size)} values, but the frames have {axes} axes")
    return np.array(voxel_size, float)


def spacing(objects: Objects, voxel_size: VoxelSize = None) -> float:
    """The median distance from a detection to its nearest neighbour in the same frame, in `voxel_size` units.

    A detection that is alone in its frame does not count. If all are, the spacing is infinite.
    """
    scale, counts = scale_of(objects, voxel_size), np.diff(objects.offsets)
    span, parts = _span(scale, objects), []
    for first, stop in _batches(counts, counts * 0):
        tree = _tree(objects, first, stop, scale, span)
        distance = tree.query(tree.data, [2], distance_upper_bound=1.5 * span)[0][:, 0]
        parts.append(distance[np.isfinite(distance)])
    distance = join(parts, float)
    if not len(distance):
        return float("inf")
    middle = [(len(distance) - 1) // 2, len(distance) // 2]  # np.median would import numpy.ma
    return float(np.partition(distance, middle)[middle].mean())


def near_pairs(left: Objects, right: Objects, radius: float, voxel_size: VoxelSize, lag: int = 0) -> Iterator[Near]:
    """All pairs within the radius whose right end lies `lag` frames after the left, a batch of frames at a time."""
    if not len(left) or not len(right):
        return
    scale = scale_of(left, voxel_size)
    span = _span(scale, left, right)
    a, b = np.diff(left.offsets)[: left.frames - lag], np.diff(right.offsets)[lag:]
    # Past this, the most pairs win and then the least distance, and a larger radius would only drown the distances.
    radius = min(radius, span * int(a.max(initial=1)))
    for first, stop in _batches(np.maximum(a, b), a * b):
        trees = _tree(left, first, stop, scale, span), _tree(right, first + lag, stop + lag, scale, span)
        if a[first] * b[first] > NEAR_PAIRS:
            count = _count_if_many(*trees, min(radius, span))
            limits.check(f"frame {first}", count, NEAR_PAIRS, f"pairs of points within {radius:g} of each other")
        near = trees[0].sparse_distance_matrix(trees[1], min(radius, span), output_type="ndarray")
        worth = radius * (1 + 1e-9) + 1e-12 - near["v"]
        yield Near(near["i"] + left.offsets[first], near["j"] + right.offsets[first + lag], worth)


def one_to_one(left: Objects, right: Objects, near: Near) -> Array:
    """A mask of the pairs with the greatest total worth. Ties break by where the objects lie."""
    a, b = (side - side.min(initial=1 << 62) for side in (near.left, near.right))
    chosen = (np.bincount(a)[a] == 1) & (np.bincount(b)[b] == 1)
    if (rivals := (~chosen).nonzero()[0]).size:
        chosen[rivals] = best_pairs(left.ranks(near.left[rivals]), right.ranks(near.right[rivals]), near.worth[rivals])
    return chosen


def _count_if_many(left: KDTree, right: KDTree, radius: float) -> int:
    """The pairs within the radius, or 0 if a sample shows them to be far from the limit."""
    sample = left.data[left.indices[::_SAMPLE_STEP]]  # in the tree's order, so that no crowd is passed over
    estimate = _SAMPLE_STEP * right.query_ball_point(sample, radius, return_length=True).sum()
    return int(left.count_neighbors(right, radius)) if 4 * estimate > NEAR_PAIRS else 0


def _span(scale: Array, *sides: Objects) -> float:
    """A length that no distance within a frame exceeds."""
    low, high = min(side.centre.min(initial=0) for side in sides), max(side.centre.max(initial=0) for side in sides)
    return float((high - low) * np.linalg.norm(scale)) + 1


def _batches(points: Array, pairs: Array) -> Iterator[tuple[int, int]]:
    """Ranges of frames. A frame that could hold too many pairs has a range to itself."""
    load = points / _BATCH_POINTS + pairs / NEAR_PAIRS
    starts = (group_starts((np.cumsum(load) - load).astype(np.int64)) | (load > 1)).nonzero()[0].tolist()
    return zip(starts, [*starts[1:], len(points)], strict=False)


def _tree(objects: Objects, first: int, stop: int, scale: Array, span: float) -> KDTree:
    from scipy.spatial import KDTree

    offsets = objects.offsets[first : stop + 1]
    time = np.repeat(np.arange(stop - first) * 2 * span, np.diff(offsets))
    data = np.column_stack([time, objects.centre[offsets[0] : offsets[-1]] * scale])
    return KDTree(data, balanced_tree=False)
