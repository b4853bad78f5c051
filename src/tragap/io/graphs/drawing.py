"""Movies drawn from the shapes that a graph's nodes carry."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import Masks, Movie, label_dtype
from ...tracks.points import Points
from ..tracking import Tracking
from .nodes import Nodes


@dataclass
class Shapes:
    """For each node a polygon of (y, x) corners, a mask at a corner, or else a ball."""

    position: Array  # (z,) y, x
    radius: Array
    outline: Sequence[Array | None] | None = None
    mask: Sequence[Array] | None = None  # then `position` is the mask's first corner, in pixels
    unit: str = "physical units"  # which matters only where no pixel size is known

    def reach(self) -> Array:
        """The far corner of all shapes."""
        corners = [self.position + self.radius[:, None], *(o for o in self.outline or () if o is not None)]
        if self.mask is not None:
            corners = [self.position + np.array([mask.shape for mask in self.mask])]
        return np.concatenate(corners).max(axis=0, initial=0)

    def pixels(self, node: int, pixel_size: Array, shape: Sequence[int]) -> Array:
        """The pixels whose centres lie in a node's shape, one in a column."""
        if self.mask is not None:
            return np.array(self.mask[node].nonzero()) + self.position[node].astype(np.int64)[:, None]
        outline = self.outline[node] if self.outline else None
        if outline is not None:
            return _fill(outline / pixel_size, shape)
        centre, reach = self.position[node] / pixel_size, self.radius[node] / pixel_size
        low, high = np.ceil(centre - reach).clip(0, shape), (np.floor(centre + reach) + 1).clip(0, shape)
        grid = np.indices((high - low).astype(np.int64).clip(0)).reshape(len(shape), -1) + low[:, None]
        return grid[:, (((grid.T - centre) * pixel_size) ** 2).sum(axis=1) <= self.radius[node] ** 2].astype(np.int64)


def _fill(corners: Array, shape: Sequence[int]) -> Array:
    """Even-odd filling: a pixel is inside when an odd number of edges cross its row to its left."""
    low, high = (np.ceil(bound).clip(0, shape).astype(np.int64) for bound in (corners.min(axis=0), corners.max(axis=0)))
    (y0, x0), (y1, x1) = corners.T, np.concatenate([corners[1:], corners[:1]]).T
    rows = np.arange(low[0], high[0])[:, None]
    row, edge = ((y0 <= rows) != (y1 <= rows)).nonzero()
    x = x0[edge] + (row + low[0] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    crossings = np.zeros(high - low + (0, 1), np.uint8)
    np.add.at(crossings, (row, (np.ceil(x) - low[1]).clip(0, high[1] - low[1]).astype(np.int64)), 1)
    return np.array((crossings.cumsum(axis=1)[:, :-1] & 1).nonzero()) + low[:, None]


class Drawing(Movie):
    """Without a `shape` the drawing floats: it takes its grid from the movie that it is compared with."""

    def __init__(
        self,
        source: object,
        nodes: Nodes,
        shapes: Shapes,
        pixel_size: Sequence[float] | None,
        shape: Sequence[int] | None,
    ) -> None:
        if not np.isfinite(shapes.reach()).all() or not np.isfinite(shapes.position).all():
            raise InputError(f"{source}: a position or size is not a number")
        self._nodes, self._shapes, self._in_frame = nodes, shapes, nodes.by_frame()
        self._floating, self._size_known = shape is None, pixel_size is not None
        if pixel_size is None:  # about sixteen pixels to a radius
            radius = np.median(shapes.radius) if shapes.radius.any() else 16
            pixel_size = [2.0 ** np.floor(np.log2(max(radius, 1e-9) / 16))] * shapes.position.shape[1]
        extent = [int(size) + 1 for size in shapes.reach() / pixel_size]
        frames, *frame_shape = shape or (int(nodes.frame.max(initial=0)) + 1, *extent)
        limits.check_movie(source, frames, frame_shape)
        if nodes.frame.max(initial=0) >= frames:
            raise InputError(f"{nodes.where(int(nodes.frame.argmax()))}: lies past the movie's {frames} frames")
        super().__init__(source, frames, frame_shape)
        self.has_tracks, self.pixel_size, self.has_made_up_scale = True, pixel_size, not self._size_known
        self.seek_step = 1

    def points(self) -> Points:
        """The nodes at the positions that the file gives, in its units."""
        return Points(self.source, self._nodes.frame, self._shapes.position, self._nodes.label, self._shapes.unit)

    def fit(self, other: Masks) -> Movie:
        shape: Any = getattr(other, "shape", None) or (np.shape(other) if isinstance(other, list | tuple) else ())
        if not self._floating or len(shape) != self.ndim:
            return self
        their_size = getattr(other, "pixel_size", None)
        if not self._size_known and their_size is None:
            raise InputError(
                f"{self.source}: its positions are in physical units and it gives no pixel size, so it cannot be "
                "laid on another movie's pixels; give its segmentation, or the TrackMate XML"
            )
        placed = copy(self)
        placed.pixel_size = self.pixel_size if self._size_known else their_size
        placed.shape, placed._floating = (max(len(self), shape[0]), *shape[1:]), False
        if getattr(other, "_floating", False):  # neither has a grid: make one that holds both
            extent = (self._shapes.reach() / placed.pixel_size).astype(np.int64) + 1
            placed.shape = (len(placed), *np.maximum(shape[1:], extent).tolist())
        return placed

    def frame(self, t: int) -> Array:
        shape, size, nodes = self.shape[1:], np.array(self.pixel_size), self._in_frame(t)
        frame = np.zeros(shape, label_dtype(self._nodes.label))
        with reading(self.where(t)):
            drawn = [self._shapes.pixels(node, size, shape) for node in nodes]
            # Small shapes go on top of large ones, and one that covers no pixel centre takes the nearest.
            for node, pixels in sorted(zip(nodes, drawn, strict=True), key=self._layer):
                if not pixels.size:
                    pixels = np.rint(self._shapes.position[node] / size).clip(0, np.array(shape) - 1).astype(np.int64)
                frame[tuple(pixels)] = self._nodes.label[node]
        for node, pixels in zip(nodes, drawn, strict=True):
            if pixels.size and not (frame[tuple(pixels)] == self._nodes.label[node]).any():
                self._uncover(frame, node, pixels)
        return frame

    def _uncover(self, frame: Array, node: int, pixels: Array) -> None:
        """A shape that others hide is still a detection: it takes one pixel, from a shape that has more."""
        labels, counts = np.unique(frame[tuple(pixels)], return_counts=True)
        spare = [label for label, count in zip(labels, counts, strict=True) if count > 1 or (frame == label).sum() > 1]
        if not (pixels := pixels[:, np.isin(frame[tuple(pixels)], spare)]).size:
            raise InputError(f"{self._nodes.where(node)}: lies on the only pixel of another in its frame")
        frame[tuple(pixels[:, np.linalg.norm(pixels.T - pixels.mean(axis=1), axis=1).argmin()])] = self._nodes.label[
            node
        ]

    def _layer(self, drawn: tuple[int, Array]) -> tuple[int, list[float]]:
        return -drawn[1].size, self._shapes.position[drawn[0]].tolist()


def drawn(
    source: object, nodes: Nodes, shapes: Shapes, pixel_size: Sequence[float] | None, shape: Sequence[int] | None = None
) -> Tracking:
    return Tracking(Drawing(source, nodes, shapes, pixel_size, shape), nodes.lineage, remarks=nodes.remarks)
