"""Tables with a row for each detection or link: ultrack, btrack, laptrack, Trackastra and napari."""

import numpy as np

from ..._util.arrays import Array, find, follow
from ..._util.problems import InputError
from ...pixels.movie import Movie
from ..tracking import Tracking
from . import nodes
from .lineage_table import PARENT, parent_pairs
from .overlay import overlaid
from .table import Table

_EDGE = ("source_frame", "source_label", "target_frame", "target_label")
_FRAME = ("frame", "t", "frame_i", "time", "timepoint")
_TRACK = ("track_id", "trackid", "tracklet_id", "track", "particle", "id")
_LABEL = ("label", "original_label", "seg_id", "seg_label", "mask_label", "label_id")


def lists_detections(table: Table) -> bool:
    return _EDGE[0] in table.columns or bool(table.find(*_FRAME) and table.find(*_TRACK))


def is_only_lineage(table: Table) -> bool:
    """Whether a table that comes with finished masks has no more to add than each track's parent."""
    return not lists_detections(table) or bool(
        table.find(*PARENT) and not table.find(*_LABEL) and not _node_parents(table)
    )


def read_tracks(table: Table, masks: Movie | None, splits: Table | None = None) -> Tracking:
    if _EDGE[0] in table.columns:
        return _read_edges(table, masks)
    frame_name, track_name = table.find(*_FRAME), table.find(*_TRACK)
    if not frame_name or not track_name:
        raise InputError(f"{table.source}: expected the columns track_id, frame, and label or y and x")
    real = (table.real("dummy") == 0).nonzero()[0] if "dummy" in table.columns else np.arange(len(table))
    track = table.whole(track_name, least=0)
    pairs = parent_pairs(splits) if splits is not None else (track, _parents(table, track))
    found = nodes.from_tracks(
        table.source, table.whole(frame_name)[real], track[real], pairs, lambda node: table.where(real[node])
    )
    return overlaid(table.source, masks, found, _marks(table, real))


def _node_parents(table: Table) -> bool:
    """ultrack's `parent_id` names a row's `id`, not a track."""
    return table.find(*PARENT) == "parent_id" and {"id", "track_id"} <= table.columns.keys()


def _parents(table: Table, track: Array) -> Array:
    if not (name := table.find(*PARENT)):
        return np.full(len(table), -1)
    parents = table.whole(name, blank=-1)
    if not _node_parents(table):
        return parents
    order = np.argsort(ids := table.whole("id"))
    return follow(track[order], find(ids[order], parents))


def _marks(table: Table, rows: Array) -> Array:
    if label := table.find(*_LABEL):
        return table.whole(label, blank=0)[rows]
    centroid = [name for name in ("centroid_0", "centroid_1", "centroid_2") if name in table.columns]
    axes = [name for axis in "zyx" if (name := table.find(axis, f"centroid_{axis}", f"position_{axis}"))] or centroid
    if len(axes) < 2:
        raise InputError(f"{table.source}: needs a label column, or y and x, to find each row's object")
    return np.stack([table.real(name)[rows] for name in axes], axis=1)


def _read_edges(table: Table, masks: Movie | None) -> Tracking:
    if missing := [name for name in _EDGE if name not in table.columns]:
        raise InputError(f"{table.source}: has no column {missing[0]}")
    ends = np.stack([table.whole(name, least=0) for name in _EDGE], axis=1).reshape(-1, 2)
    vertices, first, edges = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    found = nodes.from_edges(
        table.source, np.arange(len(vertices)), vertices[:, 0], edges, where=lambda node: table.where(first[node] // 2)
    )
    return overlaid(table.source, masks, found, vertices[:, 1], keep_rest=True)
