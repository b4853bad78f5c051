"""Which result object stands for each truth object. It depends on the masks alone, never on the links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Array, follow
from .._util.assignment import best_pairs
from .._util.problems import InputError, check_choice, check_number
from ..pixels.scan import Tables
from ..pixels.seg_truth import detects

MATCHERS = ("ctc", "iou", "point")


@dataclass(frozen=True)
class Rules:
    """How objects are matched, and which unmatched result objects are free."""

    matcher: str = "ctc"
    iou_threshold: float = 0.5
    radius: float | None = None
    voxel_size: Sequence[float] | None = None
    border: int = 0
    sparse: bool = False

    def __post_init__(self) -> None:
        check_choice("matcher", self.matcher, MATCHERS)
        check_number("iou_threshold", self.iou_threshold, 0, 1)
        check_number("border", self.border)
        if self.matcher == "point":
            check_number('the radius of the "point" matcher', self.radius)
        for size in () if self.voxel_size is None else self.voxel_size:
            check_number("each voxel_size", size, 1e-12)

    @property
    def needs_geometry(self) -> bool:
        return self.border > 0 or self.matcher == "point"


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


def match_objects(tables: Tables, rules: Rules) -> tuple[Matching, Array]:
    """The matching over the result objects that count, and a mask of those among all result objects."""
    truth, result = _pairs(tables, rules)
    hits = np.bincount(result, minlength=len(tables.result))
    counted = hits > 0
    if not rules.sparse:
        counted |= tables.result.depth >= rules.border if rules.border else True
    detector = np.full(len(tables.truth), -1)
    detector[truth] = (np.cumsum(counted) - 1)[result]
    return Matching(detector, hits[counted]), counted


def _pairs(tables: Tables, rules: Rules) -> tuple[Array, Array]:
    cover = tables.cover
    if rules.matcher == "ctc":
        hit = detects(cover.shared, tables.truth.area[cover.left])
        return cover.left[hit], cover.right[hit]
    if rules.matcher == "iou":
        iou = cover.iou(tables.truth, tables.result)
        truth, result, weight = (column[iou >= rules.iou_threshold] for column in (cover.left, cover.right, iou))
    else:
        truth, result, weight = _neighbours(tables, rules)
    chosen = best_pairs(tables.truth.position_rank[truth], tables.result.position_rank[result], weight)
    return truth[chosen], result[chosen]


def _neighbours(tables: Tables, rules: Rules) -> tuple[Array, Array, Array]:
    """The pairs whose centroids lie within the radius, each worth how far inside it lies."""
    from scipy.spatial import KDTree

    radius, axes = float(rules.radius or 0), tables.truth.centre.shape[1]
    scale = np.ones(axes) if rules.voxel_size is None else np.array(rules.voxel_size, float)
    if len(scale) != axes:
        raise InputError(f"voxel_size has {len(scale)} values, but the frames have {axes} axes")
    # Time is one more axis, on which frames lie out of each other's reach.
    truth, result = (
        KDTree(np.column_stack([side.frame * (2 * radius + 1), side.centre * scale]))
        for side in (tables.truth, tables.result)
    )
    near = truth.sparse_distance_matrix(result, radius, output_type="ndarray")
    return near["i"], near["j"], radius * (1 + 1e-9) + 1e-12 - near["v"]
