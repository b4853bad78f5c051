"""Graphs and tables of detections become tracks as the challenge writes them: a gap or a division starts a label."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..._util import limits
from ..._util.arrays import Array, child_counts, find, follow, group_starts, roots
from ..._util.problems import InputError
from ...tracks import lineage
from ..tracking import outlives


@dataclass
class Nodes:
    """Detections, each with its frame and its track's label."""

    frame: Array
    label: Array
    lineage: dict[int, int]
    remarks: list[str]
    where: Callable[[int], str]

    def by_frame(self) -> Callable[[int], Array]:
        """A look-up of the nodes in a frame."""
        order = np.argsort(self.frame, kind="stable")
        frames = self.frame[order]
        return lambda t: order[slice(*np.searchsorted(frames, [t, t + 1]))]


def from_edges(
    source: object,
    ids: Array,
    frame: Array,
    edges: Array,
    track: Array | None = None,
    where: Callable[[int], str] | None = None,
) -> Nodes:
    """`edges` holds pairs of node ids, in either direction. `track` gives the tool's own track ids, if any."""
    where = where or (lambda node: f"{source}, node {ids[node]}")
    order = np.argsort(ids, kind="stable")
    if not (fresh := group_starts(ids[order])).all():
        raise InputError(f"{where(order[fresh.argmin()])}: the id is used twice")
    ends = follow(order, find(ids[order], edges.ravel())).reshape(-1, 2)
    if (ends < 0).any():
        raise InputError(f"{source}: an edge leads to node {edges.ravel()[ends.argmin()]}, which does not exist")
    backwards = frame[ends[:, 0]] > frame[ends[:, 1]]
    earlier, later = np.where(backwards[:, None], ends[:, ::-1], ends).T
    if (level := frame[earlier] == frame[later]).any():
        raise InputError(f"{where(later[level.argmax()])}: is linked to a node in its own frame")
    previous = np.full(len(ids), -1)
    previous[later] = earlier
    if (fused := previous[later] != earlier).any():
        raise InputError(
            f"{where(later[fused.argmax()])}: has two parents (a merge or fusion), which a cell lineage cannot hold"
        )
    return _label_tracks(source, frame, previous, order, track, [], where)


def from_tracks(
    source: object, frame: Array, track: Array, pairs: tuple[Array, Array], where: Callable[[int], str]
) -> Nodes:
    """`pairs` gives children and parents by track id. A parent that is no track, or the child itself, is none."""
    order = np.lexsort((frame, track))
    goes_on = ~group_starts(track[order])
    if (twice := goes_on & ~group_starts(frame[order])).any():
        node = order[twice.argmax()]
        raise InputError(f"{where(node)}: track {track[node]} appears twice in frame {frame[node]}")
    previous = np.full(len(frame), -1)
    previous[order[goes_on]] = np.roll(order, 1)[goes_on]
    first, last = order[~goes_on], order[np.roll(~goes_on, -1)]
    ids = track[first]
    child, parent = np.unique(np.stack(pairs), axis=1)
    known = (find(ids, child) >= 0) & (find(ids, parent) >= 0) & (child != parent)
    zero_is_own_parent = ((child == 0) & (parent == 0)).any()
    remarks = [
        f"{where(first[find(ids, child)[row]])}: parent {parent[row]} of track {child[row]} is in no frame"
        for row in ((find(ids, child) >= 0) & ~known & (parent > 0) & (child != parent)).nonzero()[0]
    ]
    child, parent = child[known], parent[known]
    lineage.from_pairs(zip(child.tolist(), parent.tolist(), strict=True), source, least_parent=0)
    start, end = first[find(ids, child)], last[find(ids, parent)]
    late = frame[start] > frame[end]
    if zero_is_own_parent and (~late & (parent == 0)).any():
        raise InputError(f"{source}: parent 0 is both a track and the mark for no parent; write -1 for no parent")
    previous[start[late]] = end[late]
    remarks += [f"{where(start[row])}: {outlives(parent[row], child[row])}" for row in (~late).nonzero()[0]]
    return _label_tracks(source, frame, previous, order, track, remarks, where)


def _label_tracks(
    source: object,
    frame: Array,
    previous: Array,
    order: Array,
    track: Array | None,
    remarks: list[str],
    where: Callable[[int], str],
) -> Nodes:
    """Tracks keep the tool's ids (plus one if they start at 0). The rest are numbered by frame, then by `order`."""
    if frame.min(initial=0) < 0:
        raise InputError(f"{where(int(frame.argmin()))}: the frame is negative")
    limits.check_movie(source, int(frame.max(initial=0)) + 1, ())
    goes_on = (previous >= 0) & (child_counts(previous)[previous] == 1) & (frame - frame[previous] == 1)
    if track is not None:
        goes_on &= track[previous] == track
    starts = order[np.argsort(frame[order], kind="stable")]
    starts = starts[~goes_on[starts]]
    label = np.zeros(len(frame), np.int64)
    if track is not None and len(track):
        ids, first = np.unique(track[starts], return_index=True)
        label[starts[first]] = ids + max(0, 1 - ids[0])
    unnamed = starts[label[starts] == 0]
    label[unnamed] = label.max(initial=0) + 1 + np.arange(len(unnamed))
    label = label[roots(np.where(goes_on, previous, -1))]
    children = starts[previous[starts] >= 0]
    parents = dict(zip(label[children].tolist(), label[previous[children]].tolist(), strict=True))
    return Nodes(frame, label, parents, remarks, where)
