"""The part of one movie that the page carries: objects, links and raw images. page/scripts/movie.js reads it.

An object's id is its rank by frame and position, so that results on the same masks can share one table of places.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._util.arrays import Array, follow
from ..._util.problems import InputError, describe
from ...measures.pairing import Pairing
from ...pixels.tables import Objects
from ...tracks.graph import Graph
from ..sweep import Result
from .backdrops import backdrops
from .blocks import Blocks
from .ends import Ends
from .shapes import RunsAt, Spans

OBJECT_STATES = ("free", "extra", "right", "merged")
LINK_STATES = ("free", "kind", "right", "bridge", "wrong")
_PLACES_A_CELL = 40  # how finely a centre is given


@dataclass
class _Places:
    objects: Objects
    runs_at: RunsAt
    kept: Array  # a mask over the ids


class Excerpt:
    """`kept` is a mask over the blocks, and `first` is any result of the movie."""

    def __init__(self, blocks: Blocks, kept: Array, first: Result) -> None:
        self._blocks, self._kept, self._first = blocks, kept, first
        self._places: dict[bytes, _Places] = {}
        self._results: dict[int, dict[str, Any]] = {}
        objects, graph = first.matched.tables.truth, first.matched.pairing.truth
        self._cells = _with_neighbours(graph, self._in_blocks(objects), objects)
        self._truth = self._tracking(objects, graph, self._cells, first.truth_runs)

    def add(self, entry: int, result: Result, errors: Ends) -> None:
        """`errors` are those of the result's incidents that will be drawn."""
        p, tables, cells = result.matched.pairing, result.matched.tables, self._cells
        graph, ids = p.tracking, tables.result.position_rank
        detector = follow(p.counted.nonzero()[0], p.matching.detector)[cells]
        ends = errors.objects(graph)
        wanted, named = self._in_blocks(tables.result), np.append(detector, ends)
        wanted[named[named >= 0]] = True
        vertices = _with_neighbours(graph, wanted, tables.result)
        object_states, link_states = _states(p)
        self._results[entry] = self._tracking(tables.result, graph, vertices, result.result_runs) | {
            "state": object_states[vertices],
            "link": link_states[vertices],
            # For each true cell: its detector, and whether the link into it is absent here.
            "detector": np.diff(follow(ids, detector), prepend=0),
            "lacks": (p.truth.has_edge & ~p.found)[cells].astype(int),
            "errors": {
                "incident": errors.number,
                "cells": follow(tables.truth.position_rank, errors.cells(p.truth)),
                "objects": follow(ids, ends),
            },
        }

    def content(self) -> dict[str, Any]:
        unit = self._blocks.cell[-1] / _PLACES_A_CELL
        return {
            "step": self._blocks.step,
            "unit": unit,
            "places": [self._place_columns(places, unit) for places in self._places.values()],
            "truth": self._truth,
            "results": self._results,
            **self._backdrops(),
        }

    def _in_blocks(self, objects: Objects) -> Array:
        return self._kept[self._blocks.at(objects.frame, objects.centre)] if len(objects) else np.zeros(0, bool)

    def _tracking(self, objects: Objects, graph: Graph, vertices: Array, runs_at: RunsAt) -> dict[str, Any]:
        ids, order = objects.position_rank, np.argsort(objects.position_rank)
        fingerprint = hashlib.sha1(b"".join(c[order].tobytes() for c in (objects.frame, objects.centre, objects.area)))
        places = self._places.setdefault(fingerprint.digest(), _Places(objects, runs_at, np.zeros(len(ids), bool)))
        places.kept[ids[vertices]] = True
        source, labels = graph.previous[vertices], graph.labels[graph.track[vertices]]
        named = ~np.isin(source, vertices, kind="table") | graph.is_division[vertices]
        return {
            "places": list(self._places).index(fingerprint.digest()),
            "id": np.diff(ids[vertices], prepend=0),
            "back": np.where(source >= 0, ids[vertices] - ids[source], 0),  # to the id that it is linked from
            # As text, since a label may be too large for the script's numbers. A track gives it once.
            "named": named.astype(int),
            "labels": list(map(str, labels[named].tolist())),
        }

    def _place_columns(self, places: _Places, unit: float) -> dict[str, Array]:
        objects, ids = places.objects, places.kept.nonzero()[0]
        vertices = np.argsort(objects.position_rank)[ids]
        centre = (objects.centre[vertices] / unit).round().astype(int)
        columns = {"id": ids, "frame": objects.frame[vertices], **dict(zip("xyz", centre.T[::-1], strict=False))}
        outlined = objects.has_masks and len(ids)
        outlines = Spans.of(vertices, objects, places.runs_at).columns(self._blocks.step) if outlined else {}
        return {name: np.diff(column, prepend=0) for name, column in columns.items()} | outlines

    def _backdrops(self) -> dict[str, Any]:
        pictures = {}
        try:
            for t in np.unique(self._kept.nonzero()[0]).tolist():
                if (image := self._first.image(t)) is None:
                    break
                pictures[t] = list(backdrops(image, self._blocks, self._kept[t]))
        except InputError as error:
            return {"backdrops": {}, "remark": f"No raw image: {describe(error)}"}
        return {"backdrops": pictures, "remark": ""}


def _with_neighbours(graph: Graph, wanted: Array, objects: Objects) -> Array:
    """The wanted vertices with their parents, sisters and children, in the order of their ids."""
    kept = wanted.copy()
    kept[graph.previous[wanted & graph.has_edge]] = True
    vertices = (kept | follow(kept, graph.previous, False)).nonzero()[0]
    return vertices[np.argsort(objects.position_rank[vertices])]


def _states(p: Pairing) -> Array:
    """What is right or wrong about each object of the whole result, and about the link into it.

    A link that touches a merged, extra or free object is not judged.
    """
    charged = p.result.has_edge if p.result.convention == "spacr" else p.carried
    fits = [follow(mask, p.matching.truth_of, False) for mask in (p.wrong_kind, p.found, p.bridges.ends)]
    states = np.zeros((2, len(p.tracking)), int)
    states[:, p.counted] = 1 + p.matching.hits.clip(max=2), np.select([*fits, charged], range(1, len(LINK_STATES)))
    return states
