"""Tables with a row for each detection or link, by themselves or over a segmentation."""

import numpy as np

from ..._util.arrays import Array, group_starts, stable_order
from ..._util.problems import InputError
from ...pixels.movie import Movie
from ...tracks.points import Points
from ..graphs import nodes
from ..graphs.marks import Marks, drop_flat_z
from ..graphs.overlay import Overlay, as_points, placed
from ..options import Options
from ..tracking import Tracking
from . import columns
from .lineage import gives_parents, with_lineage
from .links import EDGE, Rows, chosen_rows, edge_ends, read_links
from .table import Table

_WRITTEN_HERE = ["id", "t", "z", "y", "x"]


def lists_edges(table: Table) -> bool:
    return bool(table.find(*EDGE)) and not table.has("t")


def lists_detections(table: Table) -> bool:
    """Whether the rows say where objects are, and not only what each track's parent is."""
    has_links = table.find("track_id", "id", "parent_frame") or table.has("label", "parent")
    return lists_edges(table) or (table.has("t") and (bool(has_links) or table.has("y", "x")))


def read_tracks(table: Table, second: Table | None, under: Movie | Points | None, options: Options) -> Tracking:
    """`second` holds the parents or edges, if they are not in the table itself."""
    if lists_edges(table):
        return _read_edges(table, under, options)
    rows = _rows(table)
    links = read_links(rows, second)
    marks = marks_of(rows, options)
    frame, where, ids = rows.frame, rows.where, rows.ids if table.has("id") and links.track is None else None
    table.release()
    del rows
    return placed(table.source, under, nodes.label_tracks(table.source, frame, links, where, ids), marks, options)


def join_tracks(table: Table, second: Table | None, masks: Movie, options: Options) -> Tracking:
    """Masks with the table that came with them. They may be labelled by its tracks, or be the tracker's input."""
    if table.find("parent_id_tree", "relative_id") or (table.key("id") == "cellid" and table.key("t") == "framei"):
        return with_lineage(masks, table) if gives_parents(table) else Tracking(masks)  # Cell-ACDC's
    return if_labelled_by_track(table, second, masks, options) or read_tracks(table, second, masks, options)


def if_labelled_by_track(table: Table, second: Table | None, masks: Movie, options: Options) -> Tracking | None:
    """The tracking, if each row's object bears the row's track id. It may read every frame to tell."""
    if lists_edges(table):
        return None
    rows = _rows(table)
    links, marks = read_links(rows, second), marks_of(rows, options)
    if links.track is None or links.track.min(initial=1) < 1:
        return None
    found = nodes.label_tracks(table.source, rows.frame, links, rows.where)
    by_track = Marks(links.track, marks.position)
    # Positions that miss may be in other units, and can then still confirm the ids.
    for tried in (marks, by_track) if marks.label is not None or marks.position is not None else (by_track,):
        try:
            overlay = Overlay(table.source, masks, found, tried, options.first_frame)
            if not overlay.keeps_labels(links.track):
                return None
        except InputError:
            if tried is by_track and marks.label is None and marks.position is None:
                raise
            continue
        is_lineage = second is None and gives_parents(table) and (links.by_tracks or table.has("parent_track_id"))
        if is_lineage and not (table.has("label") and table.find("track_id", "id")):
            return with_lineage(masks, table)
        return Tracking(overlay, found.lineage, remarks=found.remarks)
    return None


def read_detections(table: Table, options: Options) -> Points:
    """The points alone. They keep their labels if those tell a frame's points apart, and are numbered otherwise."""
    rows = _rows(table)
    marks = marks_of(rows, options)
    label = marks.label
    if label is None or label.min(initial=1) < 1 or nodes.repeats(*nodes.vertex_ids((rows.frame, label))).any():
        order = stable_order(rows.frame)
        place, label = np.arange(len(order)), np.empty_like(order)
        label[order] = place + 1 - np.maximum.accumulate(place * group_starts(rows.frame[order]))
    return as_points(table.source, nodes.Nodes(rows.frame, label, {}, [], rows.where), marks, options)


def _rows(table: Table) -> Rows:
    if not table.has("t"):
        raise InputError(
            f"{table.source}: expected the columns t, and label or y and x, but found {table.described()}; "
            "name them with columns, as t=NAME"
        )
    return Rows(table)


def marks_of(rows: Rows, options: Options) -> Marks:
    table = rows.table
    label = None
    if table.has("label") and not (table.has("y", "x") and np.isinf(table.column(table.roles["label"][0])).all()):
        label = rows.whole("label", blank=0)
    if not table.has("y", "x"):
        if label is None and table.key("id") == "cellid":  # Cell-ACDC's
            label = rows.ids
        return Marks(label)
    position: Array = np.column_stack([rows.only(table.real(axis)) for axis in "zyx" if table.has(axis)])
    if "z" not in table.mapping and table.names[:5] != _WRITTEN_HERE:
        position = drop_flat_z(position)
    others = [rows.whole(role, blank=-1) for role in ("track_id", "id") if label is not None and table.has(role)]
    unit = "" if options.pixel_size else columns.physical_unit(table.name("x"))
    return Marks(label, options.in_pixels(position, table.source), others, unit)


def _read_edges(table: Table, under: Movie | Points | None, options: Options) -> Tracking:
    if missing := [role for role in EDGE if not table.has(role)]:
        raise InputError(f"{table.source}: has no column {missing[0]}")
    ends, chosen = edge_ends(table, *EDGE), chosen_rows(table)
    kept = np.arange(len(ends)) if chosen is None else chosen.nonzero()[0]
    frame, label = ends[kept].reshape(-1, 2).T
    nodes.check_frames(table.source, frame, lambda end: table.where(kept[end // 2]))
    (edges,) = nodes.vertex_ids((frame, label))
    ids, first = np.unique(edges, return_index=True)

    def where(node: int) -> str:
        return table.where(kept[first[node] // 2])

    links = nodes.link_edges(ids, frame[first], edges, where, lambda edge: table.where(kept[edge]), directed=True)
    found = nodes.label_tracks(table.source, frame[first], links, where)
    return placed(table.source, under, found, Marks(label[first]), options, keep_rest=True)
