"""Two graphs and their matching: the arrays that every measure reads. Each is computed once, on first use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Array, follow, group_starts, sum_by_pair
from ..pixels.seg_truth import SegScores
from ..tracks.graph import Graph
from .bridges import Bridges, right_bridges
from .matching import Matching


@dataclass(frozen=True)
class Pairing:
    truth: Graph
    tracking: Graph  # the whole result, free objects too
    counted: Array  # whether each of its vertices is not free
    matching: Matching
    seg: SegScores | None
    sparse: bool

    @cached_property
    def result(self) -> Graph:
        """The result without its free objects. The matching and all measures number its vertices."""
        return self.tracking if self.counted.all() else self.tracking.only(self.counted)

    @cached_property
    def identity(self) -> Array:
        """Of each result vertex, from the links through every object, free ones too."""
        return self.tracking.identity if self.result is self.tracking else self.tracking.identity[self.counted]

    @cached_property
    def carried(self) -> Array:
        """Whether both ends of the edge into each result vertex detect exactly one truth object."""
        unique = self.matching.hits == 1
        return self.result.has_edge & unique & unique[self.result.previous]

    @cached_property
    def found(self) -> Array:
        """Whether a carried edge lies on the edge into each truth vertex."""
        partner = self.matching.partner
        source = follow(self.result.previous, partner)
        return (source >= 0) & (source == follow(partner, self.truth.previous))

    @cached_property
    def wrong_kind(self) -> Array:
        return self.found & (self.truth.is_division != follow(self.result.is_division, self.matching.partner, False))

    @cached_property
    def bridges(self) -> Bridges:
        truth_of = np.full(len(self.tracking), -1)
        truth_of[self.counted] = self.matching.truth_of
        earlier, later = self.tracking.gaps
        return right_bridges(self.truth, self.matching.detector, truth_of[earlier], truth_of[later])

    @cached_property
    def false_division(self) -> Array:
        """Whether the result divides at each truth vertex where the truth does not."""
        return follow(self.result.divides, self.matching.partner, False) & ~self.truth.divides

    @cached_property
    def switches(self) -> tuple[Array, Array]:
        """The `(earlier, later)` vertices of one truth label between which the result's identity changes."""
        return self.changes(self.truth.track_order, self.truth.track, self.identity)

    def changes(self, order: Array, group: Array, identity: Array) -> tuple[Array, Array]:
        detector = self.matching.detector
        order = order[(detector >= 0)[order]]
        changed = group_starts(identity[detector[order]])[1:].nonzero()[0]
        earlier, later = order[changed], order[changed + 1]
        within = group[earlier] == group[later]
        return earlier[within], later[within]

    @cached_property
    def paired(self) -> tuple[Array, Array]:
        """The uniquely matched truth vertices by track and frame, and their partners."""
        order = self.truth.track_order
        truth = order[self.matching.partner[order] >= 0]
        return truth, self.matching.partner[truth]

    @cached_property
    def identity_matches(self) -> tuple[Array, Array, Array]:
        """The pairs of a truth and a result identity that meet, and how often."""
        detector = self.matching.detector
        return sum_by_pair(self.truth.identity[detector >= 0], self.result.identity[detector[detector >= 0]])

    @cached_property
    def identity_sizes(self) -> tuple[Array, Array]:
        """The objects of each truth and result identity; a shared result object counts once for each match."""
        return (
            np.bincount(self.truth.identity, minlength=len(self.truth.labels)),
            np.bincount(self.result.identity, np.maximum(self.matching.hits, 1), len(self.result.labels)),
        )
