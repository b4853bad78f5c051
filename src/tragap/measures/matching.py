"""Which result object stands for each truth object. It depends on the detections alone, never on the links."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Array, follow, group_starts
from .._util.problems import InputError
from ..pixels.scan import Tables
from ..pixels.seg_truth import detects
from ..pixels.tables import Objects
from ..tracks.nearby import Near, near_pairs, one_to_one, scale_of, spacing
from .rules import IOU_THRESHOLD, Rules


@dataclass(frozen=True)
class Matching:
    detector: Array  # of each truth vertex, or -1
    hits: Array  # how many truth vertices each result vertex detects

    @cached_property
    def partner(self) -> Array:
        """Each truth vertex's detector if that detects nothing else, or -1."""
        return np.where(follow(self.hits, self.detector) == 1, self.detector, -1)

    @cached_property
    def truth_of(self) -> Array:
        """The one truth vertex that each result vertex detects, or -1."""
        truth = np.full(len(self.hits), -1)
        paired = (self.partner >= 0).nonzero()[0]
        truth[self.partner[paired]] = paired
        return truth

    @cached_property
    def counts(self) -> dict[str, int]:
        detected, detecting = int(np.count_nonzero(self.detector >= 0)), int(np.count_nonzero(self.hits))
        return {"fn": len(self.detector) - detected, "fp": len(self.hits) - detecting, "ns": detected - detecting}


def without_free(detector: Array, result: Objects, rules: Rules) -> tuple[Matching, Array]:
    """The matching over the result objects that count, and a mask of those among all result objects."""
    hits = np.bincount(detector + 1, minlength=len(result) + 1)[1:]
    counted = hits > 0
    if not rules.sparse:
        counted |= result.depth >= rules.border if rules.border else True
    if counted.all():
        return Matching(detector, hits), counted
    return Matching(follow(np.cumsum(counted) - 1, detector), hits[counted]), counted


def detectors(tables: Tables, rules: Rules) -> Array:
    """The result object that detects each truth object, or -1."""
    matcher = rules.matcher_for(tables.truth.has_masks, tables.result.has_masks)
    if matcher == "point":
        return _by_distance(tables, rules)
    cover = tables.cover
    if matcher == "iou":
        iou = cover.iou(tables.truth, tables.result)
        enough = (iou >= (IOU_THRESHOLD if rules.iou_threshold is None else rules.iou_threshold)).nonzero()[0]
        near = Near(cover.left[enough], cover.right[enough], iou[enough])
        chosen = enough[one_to_one(tables.truth, tables.result, near)]
    elif tables.result.has_masks:
        chosen = detects(cover.shared, tables.truth.area[cover.left])
    else:
        chosen = _nearest_centroid(tables, rules)
    detector = np.full(len(tables.truth), -1)
    detector[cover.left[chosen]] = cover.right[chosen]
    return detector


def _nearest_centroid(tables: Tables, rules: Rules) -> Array:
    """The places in `cover` of the one point in each truth object that stands for it."""
    truth, point = tables.cover.left, tables.cover.right
    offset = (tables.result.centre[point] - tables.truth.centre[truth]) * scale_of(tables.truth, rules.voxel_size)
    order = np.lexsort((tables.result.ranks(point), (offset**2).sum(axis=1), truth))
    return order[group_starts(truth[order])]


def _by_distance(tables: Tables, rules: Rules) -> Array:
    truth, result = tables.truth, tables.result
    detector, astray = np.full(len(truth), -1), np.ones(len(result), bool)
    for near in near_pairs(truth, result, rules.radius or 0, rules.voxel_size):
        chosen = one_to_one(truth, result, near)
        detector[near.left[chosen]], astray[near.right] = near.right[chosen], False
    if rules.radius is None and astray.any() and len(truth):
        first, apart = astray.argmax(), spacing(truth, rules.voxel_size)
        hint = f"{float(f'{apart / 2:.2g}'):g}, half the truth's spacing" if 0 < apart < np.inf else "5"
        raise InputError(
            f"points against points need a radius, since the result's point at {result.centre[first].tolist()} in "
            f"frame {result.frame[first]} is not exactly a truth point; try radius {hint}"
        )
    return detector
