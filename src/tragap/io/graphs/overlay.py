"""Tracks that have no masks of their own: laid over a segmentation, or left as points."""

from copy import copy
from functools import cached_property

import numpy as np

from ..._util.arrays import Array
from ..._util.problems import InputError
from ...pixels.movie import Masks, Movie, RunMovie
from ...pixels.runs import Runs
from ...pixels.tables import centres
from ...tracks.points import Points
from ..options import Options
from ..tracking import Tracking
from .marks import Marks, bears_out, under, with_label
from .nodes import Nodes, look_up, vertex_ids

_SAMPLED_FRAMES = 16


class Overlay(RunMovie):
    """A segmentation relabelled by track.

    Objects that no node marks are dropped, or with `keep_rest` become tracks of one frame.
    """

    def __init__(
        self, source: object, masks: Movie, nodes: Nodes, marks: Marks, first_frame: int | None, keep_rest: bool = False
    ) -> None:
        super().__init__(source, len(masks), masks.shape[1:])
        self._masks, self._nodes, self._marks, self._keep_rest = masks, nodes, marks, keep_rest
        self._in_frame, self._top = nodes.by_frame(), int(nodes.label.max(initial=0))
        self.has_tracks = masks.has_tracks = True
        self.seek_step = masks.seek_step
        self._position = position = marks.position
        if position is None and marks.label is None:
            raise InputError(f"{source}: needs a label column, or y and x, to find each row's object")
        if position is not None and marks.label is None and position.shape[1] < masks.ndim - 1:
            raise InputError(f"{source}: has no z, but {masks.source} is 3-D")
        if position is not None:
            self._position = position[:, 1 - masks.ndim :] if position.shape[1] >= masks.ndim - 1 else None
        self._to_pixels: dict[int, Array] = {}
        self._shifts = _possible_shifts(nodes, len(masks), masks.first_number, first_frame, masks.source)

    def fit(self, other: Masks) -> Movie:
        longer = copy(self)
        longer._masks = self._masks.fit(other)
        longer.shape = longer._masks.shape
        longer.shift = self.shift + longer._masks.first_number - self._masks.first_number
        return longer

    def file_of(self, t: int) -> str:
        return self._masks.file_of(t)

    @cached_property
    def shift(self) -> int:
        """The number that the nodes give to the first frame: the one with which they fit the masks best."""
        misfit, refusals = dict.fromkeys(self._shifts, (0, 0)), []
        for t in range(len(self)):
            if len(misfit) < 2:
                break
            runs = self._masks.runs(t)
            for shift, (off_centre, emptied) in list(misfit.items()):
                nodes = self._in_frame(t + shift)
                try:
                    owner = self._owners(t, runs, nodes, shift)
                except InputError as error:
                    refusals.append(error)
                    del misfit[shift]
                    continue
                if self._position is not None and len(nodes):
                    off_centre += int((abs(centres(runs)[owner] - self._position[nodes]) > 0.51).any(axis=1).sum())
                misfit[shift] = off_centre, emptied + (len(runs.labels) > 0 and not len(nodes))
        if not misfit:
            raise refusals[-1]
        best, *others = sorted(misfit, key=lambda shift: misfit[shift][::-1])
        for other in others:
            if misfit[best][1] == misfit[other][1] and 2 * misfit[best][0] >= misfit[other][0]:
                raise InputError(
                    f"{self.source}: its frames fit {self._masks.source} whether they count from {best} or from "
                    f"{other}; say which with first_frame"
                )
        return best

    def runs(self, t: int) -> Runs:
        runs, nodes = self._masks.runs(t), self._in_frame(t + self.shift)
        label = np.zeros(len(runs.labels), np.int64)
        if self._keep_rest:
            label += self._top + 1 + t + len(self) * np.arange(len(label))
        label[self._owners(t, runs, nodes, self.shift)] = self._nodes.label[nodes]
        return runs.relabel(label)

    def keeps_labels(self, label: Array) -> bool:
        """Whether each node's object has this label already. It may read every frame."""
        for t in range(len(self)):
            runs, nodes = self._masks.runs(t), self._in_frame(t + self.shift)
            if (runs.labels[self._owners(t, runs, nodes, self.shift)] != label[nodes]).any():
                return False
        return True

    def _owners(self, t: int, runs: Runs, nodes: Array, shift: int) -> Array:
        label, position = self._marks.label, self._position
        if label is not None:
            owner = with_label(runs, label[nodes])
            if position is not None:
                owner = self._confirmed(t, runs, nodes, owner, position[nodes], shift)
        elif position is not None:
            owner = under(runs, position[nodes])
        if (owner < 0).any():
            node = nodes[owner.argmin()]
            if label is not None:
                raise InputError(
                    f"{self._nodes.where(node)}: there is no label {label[node]} in {self._masks.where(t)}"
                )
            raise InputError(
                f"{self._nodes.where(node)}: there is no object at {self._at(node)} in {self._masks.where(t)}; "
                "if the positions are in physical units, give pixel_size"
            )
        if (shared := np.bincount(owner)[owner] > 1).any():
            raise InputError(
                f"{self._nodes.where(nodes[shared].max())}: two tracks lie on object "
                f"{runs.labels[owner[nodes == nodes[shared].max()][0]]} of {self._masks.where(t)}"
            )
        return owner

    def _at(self, node: int) -> list[float]:
        return [] if self._position is None else list(self._position[node].round(1).tolist())

    def _confirmed(self, t: int, runs: Runs, nodes: Array, owner: Array, points: Array, shift: int) -> Array:
        """The owners by label if the positions agree, or else by other ids that they agree with."""
        agrees = bears_out(runs, owner, points)
        if agrees.all():
            return owner
        for ids in self._marks.other_ids:
            if bears_out(runs, other := with_label(runs, ids[nodes]), points).all():
                return other
        if (owner < 0).any():
            return owner
        if shift not in self._to_pixels:
            self._to_pixels[shift] = self._fit_to_pixels(shift)
        if not bears_out(runs, owner, _with_ones(points) @ self._to_pixels[shift]).all():
            node = nodes[agrees.argmin()]
            raise InputError(
                f"{self._nodes.where(node)}: label {runs.labels[owner[agrees.argmin()]]} is not at {self._at(node)} in "
                f"{self._masks.where(t)}; give the masks that these tracks were made from, or choose with columns: "
                "label= goes by the positions, and x= by the labels"
            )
        return owner

    def _fit_to_pixels(self, shift: int) -> Array:
        """Positions in other units, or with other axes, still confirm the labels if one linear map takes them there."""
        assert self._position is not None and self._marks.label is not None
        frames = np.unique(self._nodes.frame)
        points, targets = [], []
        for frame in frames[:: -(-len(frames) // _SAMPLED_FRAMES)].tolist():
            runs, nodes = self._masks.runs(frame - shift), self._in_frame(frame)
            owner = with_label(runs, self._marks.label[nodes])
            points.append(self._position[nodes[owner >= 0]])
            targets.append(centres(runs)[owner[owner >= 0]])
        return np.asarray(np.linalg.lstsq(_with_ones(np.concatenate(points)), np.concatenate(targets))[0])


def _with_ones(points: Array) -> Array:
    return np.column_stack([points, np.ones(len(points))])


def _possible_shifts(nodes: Nodes, frames: int, first_number: int, given: int | None, masks: str) -> list[int]:
    """Rows count frames from 0, from 1, or as the masks' files do."""
    if not len(nodes.frame):
        return [0]
    low, high = int(nodes.frame.min()), int(nodes.frame.max())
    shifts = sorted({0, 1, first_number}) if given is None else [given]
    if fitting := [shift for shift in shifts if shift <= low and high - shift < frames]:
        return fitting
    _refuse_earlier(nodes, shifts[0])
    raise InputError(f"{nodes.where(int(nodes.frame.argmax()))}: frame {high} is past the {frames} of {masks}")


def _refuse_earlier(nodes: Nodes, first: int) -> None:
    if (low := nodes.frame.min(initial=first)) < first:
        raise InputError(f"{nodes.where(int(nodes.frame.argmin()))}: frame {low} is before first_frame, {first}")


def as_points(source: object, nodes: Nodes, marks: Marks, options: Options) -> Points:
    if marks.position is None:
        raise InputError(
            f"{source}: holds tracks but no masks or positions; give the segmentation that they were made from"
        )
    if len(bad := np.flatnonzero(~np.isfinite(marks.position).all(axis=1))):
        raise InputError(f"{nodes.where(bad[0])}: its position is not a number")
    return Points(str(source), _from_first_frame(nodes, options), marks.position, nodes.label, marks.unit)


def _from_first_frame(nodes: Nodes, options: Options) -> Array:
    if not options.first_frame:
        return nodes.frame
    _refuse_earlier(nodes, options.first_frame)
    return nodes.frame - options.first_frame


def _over_points(
    source: object, points: Points, nodes: Nodes, label: Array, options: Options, keep_rest: bool
) -> Points:
    frame = _from_first_frame(nodes, options)
    row = look_up(*vertex_ids((points.frame, points.label), (frame, label)))
    if (row < 0).any():
        node = int(row.argmin())
        raise InputError(
            f"{nodes.where(node)}: there is no label {label[node]} in frame {frame[node]} of {points.source}"
        )
    uses = np.bincount(row, minlength=len(points.frame))
    if (shared := uses[row] > 1).any():
        node = int(shared.nonzero()[0][-1])
        raise InputError(f"{nodes.where(node)}: two tracks lie on point {label[node]} of {points.source}")
    rest = (uses == 0).nonzero()[0] if keep_rest else row[:0]
    row, track = np.append(row, rest), np.append(nodes.label, nodes.label.max(initial=0) + 1 + np.arange(len(rest)))
    return Points(str(source), points.frame[row], points.position[row], track, points.unit)


def placed(
    source: object,
    on: Movie | Points | None,
    nodes: Nodes,
    marks: Marks,
    options: Options,
    *,
    keep_rest: bool = False,
    from_zero: bool = False,
) -> Tracking:
    """The nodes as the objects that they mark in a segmentation, or else as points.

    from_zero: the format counts frames from 0, so its numbers are in doubt only if the masks' own do not.
    """
    found: Movie | Points
    if isinstance(on, Movie):
        if marks.unit and marks.label is None:
            raise InputError(f"{source}: its positions are in {marks.unit}, so they need pixel_size to lie on masks")
        first = 0 if options.first_frame is None and from_zero and not on.first_number else options.first_frame
        found = Overlay(source, on, nodes, marks, first, keep_rest)
    elif on is not None and marks.position is None and marks.label is not None:
        found = _over_points(source, on, nodes, marks.label, options, keep_rest)
    else:
        found = as_points(source, nodes, marks, options)
    return Tracking(found, nodes.lineage, remarks=nodes.remarks)
