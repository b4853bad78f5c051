"""The baseline: the assignment with the greatest total IoU between consecutive frames, then a threshold."""

from dataclasses import dataclass

import numpy as np

from .._util.arrays import Array, roots
from .._util.problems import check_number
from ..pixels.tables import Objects, Overlaps
from .nearby import Near, one_to_one


@dataclass(frozen=True)
class Links:
    """Each vertex's partner in the frame before (or -1) and their IoU. It serves every threshold."""

    previous: Array
    iou: Array

    def kept(self, threshold: float) -> Array:
        return np.where(self.iou >= threshold, self.previous, -1)


def check_threshold(threshold: object) -> float:
    return check_number("iou_threshold", threshold, 0, 1)


def assign(objects: Objects, motion: Overlaps) -> Links:
    weight = motion.iou(objects, objects)
    chosen = one_to_one(objects, objects, Near(motion.left, motion.right, weight))
    links = Links(np.full(len(objects), -1), np.full(len(objects), np.nan))
    links.previous[motion.right[chosen]] = motion.left[chosen]
    links.iou[motion.right[chosen]] = weight[chosen]
    return links


def chains(previous: Array) -> Array:
    """Number the chains of linked vertices from 0, in the order they start."""
    return (np.cumsum(previous < 0) - 1)[roots(previous)]
