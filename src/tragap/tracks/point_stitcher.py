"""The baseline where there are no masks: between consecutive frames, the pairs with the most limit − distance."""

import numpy as np

from .._util.arrays import Array
from .._util.problems import check_number
from ..pixels.tables import Objects
from .nearby import VoxelSize, near_pairs, one_to_one


def check_reach(reach: object) -> float:
    return check_number("reach", reach)


def limit_of(reach: float, spacing: float) -> float:
    return reach * spacing if reach else 0  # the spacing may be infinite


def link(objects: Objects, limit: float, voxel_size: VoxelSize = None) -> Array:
    """Each vertex's partner in the frame before, or -1. `limit` is the reach times the spacing."""
    previous = np.full(len(objects), -1)
    for near in near_pairs(objects, objects, limit, voxel_size, lag=1):
        chosen = one_to_one(objects, objects, near)
        previous[near.right[chosen]] = near.left[chosen]
    return previous
