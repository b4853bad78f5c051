"""Stored tables, matched by a sweep's rules, and the trackings of them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from .._util.arrays import Array, follow
from ..measures.detections import Detections
from ..measures.matched import Matched
from ..measures.rules import Rules
from ..pixels.movie import check_scale
from ..trackers.shuffle import shuffled_order
from ..tracks.graph import Graph
from . import kept
from .measured import Measured
from .tasks import Scoring


class Rows(Struct):
    """What a scoring task stores. An undefined value is None."""

    has_masks: bool
    stitcher: list[dict[str, Any]]  # for each of its settings
    tracker: dict[str, Any] | None
    truth_notes: list[str]
    notes: list[str]
    is_outlined: bool
    shaped_markers: int
    area_ratio: float | None  # of truth objects to those that detect them
    seg_area_ratio: float | None  # likewise, to the reference outlines


class Matcher:
    def __init__(self, measured: Measured, scoring: Scoring) -> None:
        self.measured, tables, rules = measured, measured.tables, dict(scoring.rules)
        if not tables.truth.has_masks and not tables.result.has_masks:  # as the perfect segmentation of points is
            rules |= {"border": 0, "matcher": None}
        if measured.facts.unscaled and Rules(**rules).needs_geometry:
            check_scale("to use a radius or a border", measured.truth)
        truth = Graph.from_labels(tables.truth, dict(measured.facts.truth.lineage or ()), scoring.convention)
        self.detections = Detections(tables, truth, Rules(**rules))

    def tracked(self, edges: Path | None) -> Matched:
        """By a linker's kept edges, or else by the result's own labels."""
        if edges is None:
            return self.detections.labelled(dict(self.measured.facts.result.lineage or ()))
        vertex = self._shuffled_order
        previous = np.empty(len(vertex), np.int64)
        previous[vertex] = follow(vertex, kept.previous_rows(edges))
        return self.detections.following(previous)

    @cached_property
    def _shuffled_order(self) -> Array:
        return shuffled_order(self.measured.tables.result)
