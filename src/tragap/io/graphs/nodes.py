"""Graphs and tables of detections become tracks as the challenge writes them: a gap or a division starts a label."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..._util import limits
from ..._util.arrays import Array, child_counts, find, follow, group_starts, number, roots, stable_order
from ..._util.problems import InputError
from ...tracks import lineage
from ...tracks.claims import outlives

Where = Callable[[int], str]


@dataclass
class Nodes:
    """Detections, each with its frame and its track's label."""

    frame: Array
    label: Array
    lineage: dict[int, int]
    remarks: list[str]
    where: Where

    def by_frame(self) -> Callable[[int], Array]:
        return rows_by_frame(self.frame)


@dataclass
class Links:
    """The node that each node follows, or -1, with the tool's own track ids if it has any."""

    previous: Array
    track: Array | None = None
    remarks: list[str] = field(default_factory=list)
    by_tracks: bool = False  # whether the links follow from the track ids and their parents alone


def rows_by_frame(frame: Array) -> Callable[[int], Array]:
    """A look-up of the rows in a frame."""
    order = stable_order(frame)
    frames = frame[order]
    return lambda t: order[slice(*np.searchsorted(frames, [t, t + 1]))]


def look_up(ids: Array, wanted: Array) -> Array:
    """A row that holds each wanted id, or -1."""
    low, high = int(ids.min(initial=0)), int(ids.max(initial=0))
    if high - low > 4 * len(ids) + 4096:
        order = np.argsort(ids, kind="stable")
        return follow(order, find(ids[order], wanted))
    rows = np.full(high - low + 2, -1)
    rows[ids - low] = np.arange(len(ids))
    return rows[np.where((wanted >= low) & (wanted <= high), wanted - low, -1)]


def repeats(ids: Array) -> Array:
    """True for all but one of the rows that share an id."""
    return np.asarray(look_up(ids, ids) != np.arange(len(ids)))


def vertex_ids(*vertices: tuple[Array, Array]) -> list[Array]:
    """One number for each `(frame, label)`, the same throughout several such pairs of columns."""
    frame, label = (np.concatenate(parts, dtype=np.int64, casting="unsafe") for parts in zip(*vertices, strict=True))
    labels, place = number(label - label.min(initial=0))
    return np.split(frame * len(labels) + place, np.cumsum([len(part) for part, _ in vertices[:-1]], dtype=np.int64))


def check_frames(source: object, frame: Array, where: Where) -> None:
    if frame.min(initial=0) < 0:
        raise InputError(f"{where(int(frame.argmin()))}: the frame is negative")
    limits.check_movie(source, int(frame.max(initial=0)) + 1, ())


def link_edges(ids: Array, frame: Array, edges: Array, where: Where, where_edge: Where, *, directed: bool) -> Links:
    """`edges` holds pairs of node ids. Directed ones may run back in time only if all do."""
    if (twice := repeats(ids)).any():
        raise InputError(f"{where(int(twice.argmax()))}: the id is used twice")
    ends = look_up(ids, edges.ravel()).reshape(-1, 2)
    if (ends < 0).any():
        at = int(ends.argmin())
        raise InputError(f"{where_edge(at // 2)}: an edge leads to node {edges.ravel()[at]}, which does not exist")
    step = frame[ends[:, 1]] - frame[ends[:, 0]]
    earlier, later = np.where(step[:, None] < 0, ends[:, ::-1], ends).T
    previous = np.full(len(ids), -1)
    previous[later] = earlier
    if (fused := previous[later] != earlier).any():
        raise InputError(
            f"{where(later[fused.argmax()])}: has two parents (a merge or fusion), which a cell lineage cannot hold"
        )
    if not step.all():
        raise InputError(f"{where(later[(step == 0).argmax()])}: is linked to a node in its own frame")
    if directed and step.min(initial=0) < 0 < step.max(initial=0):
        source, target = frame[ends[at := int(step.argmin())]]
        raise InputError(f"{where_edge(at)}: an edge runs backwards, from frame {source} to frame {target}")
    return Links(previous)


def link_within_tracks(frame: Array, track: Array, where: Where) -> Array:
    """The node before each in its track. A node whose track is negative is in none."""
    order = stable_order(frame)
    order = order[stable_order(track[order].clip(0))]
    order = order[track[order] >= 0]
    goes_on = ~group_starts(track[order])
    if (twice := goes_on & ~group_starts(frame[order])).any():
        node = order[twice.argmax()]
        raise InputError(f"{where(node)}: track {track[node]} appears twice in frame {frame[node]}")
    previous = np.full(len(frame), -1)
    previous[order[goes_on]] = np.roll(order, 1)[goes_on]
    return previous


def link_tracks(source: object, frame: Array, track: Array, pairs: tuple[Array, Array], where: Where) -> Links:
    """`pairs` gives children and parents by track id. A parent that is no track, or the child itself, is none."""
    previous = link_within_tracks(frame, track, where)
    first = ((previous < 0) & (track >= 0)).nonzero()[0]
    last = ((child_counts(previous) == 0) & (track >= 0)).nonzero()[0]
    child, parent = _distinct(*pairs)
    start, end = follow(first, look_up(track[first], child)), follow(last, look_up(track[last], parent))
    known = (start >= 0) & (end >= 0) & (child != parent)
    zero_is_own_parent = ((child == 0) & (parent == 0)).any()
    remarks = [
        f"{where(start[row])}: parent {parent[row]} of track {child[row]} is in no frame"
        for row in ((start >= 0) & (end < 0) & (parent > 0)).nonzero()[0]
    ]
    child, parent, start, end = child[known], parent[known], start[known], end[known]
    late = frame[start] > frame[end]
    if (twice := ~group_starts(child)).any():
        row = twice.argmax()
        raise InputError(
            f"{where(start[row])}: track {child[row]} has two parents, {parent[row - 1]} and {parent[row]}"
        )
    if not late.all():  # only then can there be a cycle
        lineage.from_pairs(zip(child.tolist(), parent.tolist(), strict=True), source, least_parent=0)
    if zero_is_own_parent and (~late & (parent == 0)).any():
        raise InputError(f"{source}: parent 0 is both a track and the mark for no parent; write -1 for no parent")
    previous[start[late]] = end[late]
    remarks += [f"{where(start[row])}: {outlives(parent[row], child[row])}" for row in (~late).nonzero()[0]]
    return Links(previous, track, remarks, by_tracks=True)


def _distinct(child: Array, parent: Array) -> tuple[Array, Array]:
    """The pairs that name a parent, once each and by child. Most rows only repeat what another of the track says."""
    child, parent = child[parent >= 0], parent[parent >= 0]
    other = look_up(child, child)
    fresh = (other == np.arange(len(child))) | (parent != parent[other])
    order = np.lexsort((parent[fresh], child[fresh]))
    child, parent = child[fresh][order], parent[fresh][order]
    fresh = group_starts(child) | group_starts(parent)
    return child[fresh], parent[fresh]


def label_tracks(source: object, frame: Array, links: Links, where: Where, ids: Array | None = None) -> Nodes:
    """Tracks keep the tool's ids (plus one if they start at 0). The rest are numbered by frame, then by `ids`."""
    check_frames(source, frame, where)
    previous, track = links.previous, links.track
    goes_on = (previous >= 0) & (child_counts(previous)[previous] == 1) & (frame - frame[previous] == 1)
    if track is not None:
        goes_on &= track[previous] == track
    starts = (~goes_on).nonzero()[0]
    starts = starts[np.lexsort([column[starts] for column in (ids, track, frame) if column is not None])]
    label = np.zeros(len(frame), np.int64)
    if track is not None and len(named := starts[track[starts] >= 0]):
        own, first = np.unique(track[named], return_index=True)
        label[named[first]] = own + (own[0] == 0)
    unnamed = starts[label[starts] == 0]
    label[unnamed] = label.max(initial=0) + 1 + np.arange(len(unnamed))
    label = label[roots(np.where(goes_on, previous, -1))]
    children = starts[previous[starts] >= 0]
    parents = dict(zip(label[children].tolist(), label[previous[children]].tolist(), strict=True))
    return Nodes(frame, label, parents, links.remarks, where)


def from_tracks(source: object, frame: Array, track: Array, pairs: tuple[Array, Array]) -> Nodes:
    def where(node: int) -> str:
        return f"{source}, track {track[node]}"

    return label_tracks(source, frame, link_tracks(source, frame, track, pairs, where), where)


def from_edges(
    source: object, noun: str, ids: Array, frame: Array, edges: Array, *, directed: bool, track: Array | None = None
) -> Nodes:
    def where(node: int) -> str:
        return f"{source}, {noun} {ids[node]}"

    links = link_edges(ids, frame, edges, where, lambda _: str(source), directed=directed)
    return label_tracks(source, frame, Links(links.previous, track), where, ids)
