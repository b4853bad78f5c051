"""A tracking as arrays. No vertex has two edges coming in, so an edge is named by the vertex it leads to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import (
    Array,
    child_counts,
    find,
    follow,
    group_starts,
    largest,
    number,
    roots,
    smallest,
    stable_order,
)
from .._util.problems import check_choice
from ..pixels.movie import label_dtype
from ..pixels.runs import Runs
from ..pixels.tables import Objects
from .edges import number_tracks, track_starts

CONVENTIONS = ("ctc", "spacr")


def check_convention(convention: str) -> None:
    check_choice("convention", convention, CONVENTIONS)


@dataclass(frozen=True)
class Graph:
    frame: Array  # of each vertex, ascending
    track: Array  # of each vertex, an index into `labels`
    previous: Array  # of each vertex, the source of the edge into it, or -1
    labels: Array  # of each track, ascending
    parent: Array  # of each track, the track whose edge leads into it, or -1
    convention: str

    @classmethod
    def from_labels(cls, objects: Objects, lineage: dict[int, int], convention: str) -> Graph:
        labels, track = number(objects.label)
        labels = labels.astype(np.uint64)
        previous = np.full(len(track), -1)
        graph = cls(objects.frame, track, previous, labels, np.full(len(labels), -1), convention)
        order = graph.track_order
        goes_on = np.diff(graph.frame.take(order)) == 1
        goes_on[graph.size.cumsum()[:-1] - 1] = False
        previous[order[1:]] = np.where(goes_on, order[:-1], -1)
        if pairs := [pair for pair in lineage.items() if min(pair) > 0 and max(pair) < 1 << 64]:
            child, parent = (find(labels, column) for column in np.array(pairs, np.uint64).T)
            child, parent = child[(child >= 0) & (parent >= 0)], parent[(child >= 0) & (parent >= 0)]
            wait = graph.begin[child] - graph.end[parent]
            linked = wait == 1 if convention == "spacr" else wait >= 1
            graph.parent[child[linked]] = parent[linked]
            previous[graph.first[child[linked]]] = graph.last[parent[linked]]
        return graph

    @classmethod
    def from_chains(cls, objects: Objects, previous: Array, track: Array, convention: str) -> Graph:
        """A tracking with no lineage, whose tracks are labelled from 1."""
        count = int(track.max(initial=-1)) + 1
        labels = np.arange(1, count + 1, dtype=np.uint64)
        return cls(objects.frame, track, previous, labels, np.full(count, -1), convention)

    @classmethod
    def from_previous(cls, frame: Array, previous: Array, convention: str) -> Graph:
        """A tracking from its edges. A division or a gap starts a track, and tracks are labelled from 1."""
        first = track_starts(frame, previous).nonzero()[0]
        if convention == "spacr":
            previous = np.where(frame - frame[previous] == 1, previous, -1)
        track, labels = number_tracks(previous, first), np.arange(1, len(first) + 1, dtype=np.uint64)
        return cls(frame, track, previous, labels, follow(track, previous[first]), convention)

    def only(self, keep: Array) -> Graph:
        """The graph on the kept vertices. No edge is made in place of those that go."""
        vertex = np.where(keep, np.cumsum(keep) - 1, -1)
        tracks, track = number(self.track[keep])
        previous = follow(vertex, self.previous[keep])
        parent = find(tracks, self.parent[tracks])
        return Graph(self.frame[keep], track, previous, self.labels[tracks], parent, self.convention)

    def without_pauses(self) -> Graph:
        """The same edges, with a new label wherever one returns after a pause."""
        first = (~self.has_edge | self.is_division).nonzero()[0]
        if len(first) == len(self.labels):
            return self
        returns = first[self.first[self.track[first]] != first]
        first, top = np.append(self.first, returns), int(self.labels[-1])
        labels = np.append(self.labels, np.arange(top + 1, top + 1 + len(returns), dtype=np.uint64))
        track = number_tracks(self.previous, first)
        return Graph(self.frame, track, self.previous, labels, follow(track, self.previous[first]), self.convention)

    def painted(self, objects: Objects, t: int, runs: Runs) -> Array:
        """A frame with each object under the label of its track."""
        tracks = self.track[objects.offsets[t] : objects.offsets[t + 1]]
        return runs.paint(self.labels[tracks].astype(label_dtype(self.labels[-1:])))

    def lineage(self) -> dict[int, int]:
        child = (self.parent >= 0).nonzero()[0]
        return dict(zip(self.labels[child].tolist(), self.labels[self.parent[child]].tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.track)

    @cached_property
    def has_edge(self) -> Array:
        return self.previous >= 0

    @cached_property
    def edge_count(self) -> int:
        return int(np.count_nonzero(self.has_edge))

    @cached_property
    def is_division(self) -> Array:
        """Whether the edge into each vertex is of the kind "division"."""
        return self.has_edge & (self.track[self.previous] != self.track)

    @cached_property
    def divides(self) -> Array:
        """Whether each vertex has two or more children."""
        return child_counts(self.previous) > 1

    @cached_property
    def gaps(self) -> tuple[Array, Array]:
        """The `(earlier, later)` vertices of each edge that skips frames, and of each label's pause."""
        before = self.previous
        if (self.size <= self.end - self.begin).any():
            order, before = self.track_order, before.copy()
            goes_on = ~group_starts(self.track[order])[1:]
            before[order[1:][goes_on]] = order[:-1][goes_on]
        later = ((before >= 0) & (self.frame - self.frame[before] > 1)).nonzero()[0]
        return before[later], later

    @cached_property
    def first(self) -> Array:
        return smallest(self.track, np.arange(len(self)), len(self.labels))

    @cached_property
    def last(self) -> Array:
        return largest(self.track, np.arange(len(self)), len(self.labels))

    @cached_property
    def begin(self) -> Array:
        return self.frame[self.first]

    @cached_property
    def end(self) -> Array:
        return self.frame[self.last]

    @cached_property
    def size(self) -> Array:
        return np.bincount(self.track, minlength=len(self.labels))

    @cached_property
    def children(self) -> Array:
        return child_counts(self.parent)

    @cached_property
    def founder(self) -> Array:
        """For each track, the track whose identity it has: an only child has its parent's."""
        inherits = (follow(self.children, self.parent) == 1) & (self.convention == "ctc")
        return roots(np.where(inherits, self.parent, -1))

    @cached_property
    def identity(self) -> Array:
        return self.founder[self.track] if self.children.any() else self.track

    @cached_property
    def track_order(self) -> Array:
        """The vertices by track, and within one by frame."""
        return stable_order(self.track)

    @property
    def identity_order(self) -> Array:
        return stable_order(self.identity)

    @cached_property
    def tracklet(self) -> Array:
        """The first vertex of each vertex's stretch between divisions."""
        return roots(np.where(follow(self.divides, self.previous, False), -1, self.previous))

    @property
    def ancestor(self) -> Array:
        """The first vertex of each vertex's lineage."""
        return roots(self.previous)
