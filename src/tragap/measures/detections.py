"""Detections matched to the truth once, and the trackings that can be made of them."""

from functools import cached_property
from typing import Any

import numpy as np

from .._util.arrays import Array
from ..pixels.scan import Tables
from ..tracks import point_stitcher, stitcher
from ..tracks.edges import predecessors
from ..tracks.graph import Graph
from ..tracks.nearby import spacing
from ..tracks.twins import Twins
from .aogm import Weights
from .catalog import Metrics
from .matched import Matched
from .matching import detectors, without_free
from .pairing import Pairing
from .rules import Rules


class Detections:
    """The truth's graph and the matched objects: what all trackings of one segmentation share.

    `weights` and `metrics` become the defaults of each `Matched`.
    """

    def __init__(
        self, tables: Tables, truth: Graph, rules: Rules, weights: Weights = None, metrics: Metrics = None
    ) -> None:
        self._defaults = weights, metrics
        self.tables, self.truth, self.rules = tables, truth, rules
        self._detector, self._twins = detectors(tables, rules), Twins.among(tables.result)
        if len((twins := Twins.among(tables.truth)).vertices):
            self._detector[twins.by_links(truth)] = self._detector[twins.vertices]
        self.matching, self.counted = without_free(self._detector, tables.result, rules)

    def labelled(self, lineage: dict[int, int]) -> Matched:
        """The tracking that the result's own labels and lineage give."""
        return self.tracked(Graph.from_labels(self.tables.result, lineage, self.truth.convention))

    def linked(self, edges: Any) -> Matched:
        """The tracking that pairs of result vertices give, the earlier first. They are checked."""
        return self.following(predecessors(edges, self.tables.result.frame))

    def following(self, previous: Array) -> Matched:
        """The tracking in which each result vertex follows its entry of `previous`, or none if that is -1."""
        return self.tracked(Graph.from_previous(self.tables.result.frame, previous, self.truth.convention))

    def stitched(self, setting: float) -> Matched:
        """The IoU stitcher's tracking at a threshold, or for points the point stitcher's at a reach."""
        objects = self.tables.result
        if objects.has_masks:
            previous = self.links.kept(setting)
        else:
            previous = point_stitcher.link(
                objects, point_stitcher.limit_of(setting, self.spacing), self.rules.voxel_size
            )
        return self.tracked(Graph.from_chains(objects, previous, stitcher.chains(previous), self.truth.convention))

    @cached_property
    def links(self) -> stitcher.Links:
        """The IoU stitcher's assignment. The tables must have been made with `motion`."""
        return stitcher.assign(self.tables.result, self.tables.motion)

    @cached_property
    def spacing(self) -> float:
        return spacing(self.tables.result, self.rules.voxel_size)

    def tracked(self, tracking: Graph) -> Matched:
        """The tracking that a graph on the result's objects gives."""
        matching, counted = self.matching, self.counted
        if len(self._twins.vertices):
            stand_in = np.append(np.arange(len(tracking)), -1)
            stand_in[self._twins.vertices] = self._twins.by_links(tracking)
            matching, counted = without_free(stand_in[self._detector], self.tables.result, self.rules)
        pairing = Pairing(self.truth, tracking, counted, matching, self.tables.seg, self.rules.sparse)
        return Matched(self.tables, pairing, *self._defaults)
