"""Points that lie on the very same spot, as two daughters may in their first frame.

No position can tell them apart, and their rows and ids must not. So they are put in order by where their links lead.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Array, find, follow, group_starts, largest, smallest
from ..pixels.tables import Objects
from .graph import Graph


class Twins(NamedTuple):
    objects: Objects
    vertices: Array  # by frame and position, and on one spot by vertex

    @classmethod
    def among(cls, objects: Objects) -> Twins:
        if objects.has_masks:
            return cls(objects, np.zeros(0, np.int64))
        # Twins are rare, and sorting one number for each point rules out nearly all the others.
        digest = objects.frame * np.pi
        for axis, factor in zip(objects.centre.T, (np.e, 1234.5678, 0.0123456789), strict=False):
            digest += axis * factor
        ordered = np.sort(digest)
        suspects = (find(ordered[~group_starts(ordered)], digest) >= 0).nonzero()[0]
        spot = _dense_ranks(objects.frame[suspects], *objects.centre[suspects].T)
        order = np.argsort(spot, kind="stable")
        return cls(objects, suspects[order[np.bincount(spot)[spot[order]] > 1]])

    def by_links(self, graph: Graph) -> Array:
        """`vertices`, with those of each spot ordered by where they go and then by where they come from."""
        is_twin = np.zeros(len(graph) + 1, bool)
        is_twin[self.vertices] = True
        linked = graph.has_edge & (is_twin[:-1] | is_twin[graph.previous])
        near = np.unique(np.concatenate([self.vertices, linked.nonzero()[0], graph.previous[linked]]))
        parent = find(near, graph.previous[near])
        child, size = (parent >= 0).nonzero()[0], len(near)
        rank, distinct = _dense_ranks(graph.frame[near], *self.objects.centre[near].T), 0
        while distinct < rank.max():  # each round carries what tells twins apart one link further
            distinct = rank.max()
            children = (extreme(parent[child], rank[child], size) for extreme in (smallest, largest))
            rank = _dense_ranks(rank, *children, follow(rank, parent))
        return self.vertices[np.argsort(rank[find(near, self.vertices)], kind="stable")]


def _dense_ranks(*keys: Array) -> Array:
    """The place of each row among the distinct rows, from 1. The first key counts most."""
    order = np.lexsort(keys[::-1])
    rank = np.empty(len(order), np.int64)
    rank[order] = np.cumsum(np.any([group_starts(key[order]) for key in keys], axis=0))
    return rank
