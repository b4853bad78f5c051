"""Errors by the objects at their ends, as plain arrays, since a table is slow to cut into many small parts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._util.arrays import Array, group_starts
from ...tracks.graph import Graph


class Ends(NamedTuple):
    """A row for each error. Frames and labels have a column for its later and its earlier end; label 0 is none."""

    entry: Array
    incident: Array
    number: Array  # of the incident, within its result
    position: Array  # z, y, x of the later end
    frame: Array
    true_label: Array
    label: Array

    @classmethod
    def of(cls, errors: pd.DataFrame) -> Ends:
        def both(name: str, dtype: type) -> Array:
            return np.column_stack([errors[end + name].to_numpy(dtype, na_value=0) for end in ("", "previous_")])

        names, position = errors[["entry", "incident", "number"]].to_numpy().T, errors[["z", "y", "x"]].to_numpy(float)
        return cls._make(
            [*names, position, both("frame", np.int64), both("gt_label", np.uint64), both("pred_label", np.uint64)]
        )

    def only(self, rows: Array) -> Ends:
        return Ends(*(column[rows] for column in self))

    def cells(self, truth: Graph) -> Array:
        """The truth's vertex at each end, or -1."""
        return _vertices(truth, self.frame, self.true_label)

    def objects(self, result: Graph) -> Array:
        return _vertices(result, self.frame, self.label)

    def boxes(self, truth: Graph, centre: Array) -> tuple[Array, Array]:
        """The corners of the box round both ends of each incident's errors, which must lie together."""
        later, before = self.position[:, -centre.shape[1] :], self.cells(truth)[:, 1]
        earlier = np.where(before[:, None] >= 0, centre[before], later)
        first = group_starts(self.incident).nonzero()[0]
        low, high = (extreme.reduceat(extreme(earlier, later), first) for extreme in (np.minimum, np.maximum))
        return low, high


def _vertices(graph: Graph, frame: Array, label: Array) -> Array:
    known, vertices = label > 0, np.full(label.shape, -1)
    frames, order = int(graph.frame.max(initial=0)) + 1, graph.track_order
    wanted = np.searchsorted(graph.labels, label[known].astype(graph.labels.dtype)) * frames + frame[known]
    vertices[known] = order[np.searchsorted((graph.track * frames + graph.frame)[order], wanted)]
    return vertices
