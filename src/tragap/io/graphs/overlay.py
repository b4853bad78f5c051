"""Tracks laid over a segmentation, for trackers that write no masks."""

from copy import copy

import numpy as np

from ..._util.arrays import Array, find
from ..._util.problems import InputError
from ...pixels.movie import Masks, Movie, RunMovie
from ...pixels.runs import Runs
from ...pixels.tables import centres
from ..tracking import Tracking
from .nodes import Nodes


class Overlay(RunMovie):
    """A segmentation relabelled by track. `marks` gives each node's label in it, or a row of (z,) y, x.

    Objects that no node marks are dropped, or with `keep_rest` become tracks of one frame.
    """

    def __init__(self, source: object, masks: Movie, nodes: Nodes, marks: Array, keep_rest: bool) -> None:
        super().__init__(source, len(masks), masks.shape[1:])
        self._masks, self._nodes, self._marks, self._keep_rest = masks, nodes, marks, keep_rest
        self._in_frame, self._top = nodes.by_frame(), int(nodes.label.max(initial=0))
        self.has_tracks = masks.has_tracks = True
        if nodes.frame.max(initial=0) >= len(masks) and not masks.first_number:
            node = int(nodes.frame.argmax())
            raise InputError(
                f"{nodes.where(node)}: frame {nodes.frame[node]} is past the {len(masks)} of {masks.source}"
            )
        # Rows count frames from 0, unless they run past the end as the files' own numbers do.
        self._shift = masks.first_number if nodes.frame.max(initial=0) >= len(masks) else 0
        if self._shift and not 0 <= nodes.frame.min() - self._shift <= nodes.frame.max() - self._shift < len(masks):
            raise InputError(f"{source}: its frames do not fit the {len(masks)} of {masks.source}")

    def fit(self, other: Masks) -> Movie:
        longer = copy(self)
        longer._masks = self._masks.fit(other)
        longer.shape = longer._masks.shape
        return longer

    def runs(self, t: int) -> Runs:
        runs, nodes = self._masks.runs(t), self._in_frame(t + self._shift)
        marks = self._marks[nodes]
        owner = find(runs.labels, marks.astype(np.uint64)) if marks.ndim == 1 else self._under(runs, marks)
        if (owner < 0).any():
            node = nodes[owner.argmin()]
            what = (
                f"label {self._marks[node]}" if marks.ndim == 1 else f"object at {self._marks[node].round(1).tolist()}"
            )
            raise InputError(f"{self._nodes.where(node)}: there is no {what} in {self._masks.where(t)}")
        label = np.zeros(len(runs.labels), np.int64)
        if self._keep_rest:
            label += self._top + 1 + t + len(self) * np.arange(len(label))
        label[owner] = self._nodes.label[nodes]
        if (shared := label[owner] != self._nodes.label[nodes]).any():
            raise InputError(
                f"{self._nodes.where(nodes[shared.argmax()])}: two tracks lie on object "
                f"{runs.labels[owner[shared.argmax()]]} of {self._masks.where(t)}"
            )
        return runs.relabel(label)

    def _under(self, runs: Runs, points: Array) -> Array:
        if points.shape[1] < len(runs.shape):
            raise InputError(f"{self.source}: has no z, but {self._masks.source} is 3-D")
        points = points[:, -len(runs.shape) :]
        pixel = np.rint(points.clip(-1, 2.0**40)).astype(np.int64)
        inside = ((pixel >= 0) & (pixel < runs.shape)).all(axis=1)
        owner = np.where(inside, runs.owner_at(np.ravel_multi_index(tuple(pixel.T), runs.shape, mode="clip")), -1)
        # The centroid of a curved cell may lie outside it, on background or on a neighbour.
        centre = centres(runs)
        astray = (owner < 0) | (abs(centre[owner] - points).max(axis=1) > 1e-3) if len(centre) else owner > 0
        if astray.any():
            from scipy.spatial import KDTree

            distance, nearest = KDTree(centre).query(points[astray], p=np.inf)
            owner[astray] = np.where(distance <= np.where(owner[astray] < 0, 1, 0.01), nearest, owner[astray])
        return owner


def overlaid(source: object, masks: Movie | None, nodes: Nodes, marks: Array, *, keep_rest: bool = False) -> Tracking:
    if masks is None:
        raise InputError(f"{source}: holds tracks but no masks; give the segmentation that they were made from")
    return Tracking(Overlay(source, masks, nodes, marks, keep_rest), nodes.lineage, remarks=nodes.remarks)
