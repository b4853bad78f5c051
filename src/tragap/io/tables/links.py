"""The links that a table of detections gives: by track ids, by each row's parent row, or in a second table."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ..._util.arrays import Array, child_counts, follow
from ..._util.problems import InputError
from ..graphs import nodes
from ..graphs.nodes import Links, look_up
from . import columns
from .lineage import empty_file_notes, gives_parents, parent_pairs
from .table import Table

_DECIDE = "say which with columns, as parent_id={0} for a row's id or parent_track_id={0} for a track"


def chosen_rows(table: Table) -> Array | None:
    """False for btrack's dummies, hidden spots and candidates that a solver did not choose; None if there are none."""
    flags = [table.whole(role, blank=0) != 0 for role in ("solution", "visibility") if table.has(role)]
    flags += [table.whole("dummy", blank=0) == 0] if table.has("dummy") else []
    chosen = np.all(flags, axis=0)
    return None if chosen.all() else np.asarray(chosen)


class Rows:
    """The rows of a table that are detections."""

    def __init__(self, table: Table) -> None:
        self.table, self._chosen = table, chosen_rows(table)
        if (unit := columns.physical_unit(table.name("t"))) and "t" not in table.mapping:
            raise InputError(f"{table.source}: {table.name('t')} is in {unit}, not frames; add the column frame")
        self.offset = int(table.key("t") == "imagenumber")  # CellProfiler counts from 1
        self.frame = self.whole("t") - self.offset
        nodes.check_frames(table.source, self.frame, self.where)

    def only(self, values: Array) -> Array:
        return values if self._chosen is None else values[self._chosen]

    def whole(self, role: str, blank: int | None = None) -> Array:
        return self.only(self.table.whole(role, blank=blank))

    def dropped(self, role: str) -> Array:
        return np.zeros(0, np.int64) if self._chosen is None else self.table.whole(role)[~self._chosen]

    @cached_property
    def where(self) -> nodes.Where:
        table, rows = self.table, None if self._chosen is None else self._chosen.nonzero()[0]
        return lambda node: table.where(node if rows is None else rows[node])

    @cached_property
    def id_role(self) -> str | None:
        table = self.table
        if not table.find("id", "track_id", "label") and columns.key(table.names[0]) in ("", "index", "unnamed0"):
            table.roles["id"] = [0]  # a data frame's index
        return table.find("id", "label")

    @cached_property
    def ids(self) -> Array:
        return self.whole(str(self.id_role))

    @cached_property
    def ids_are_unique(self) -> bool:
        return not nodes.repeats(self.ids).any()

    @cached_property
    def track(self) -> Array:
        return self.whole("track_id", blank=-1) if self.table.has("track_id") else self.ids


def read_links(rows: Rows, second: Table | None) -> Links:
    table = rows.table
    if not table.has("track_id") and not rows.id_role:
        raise InputError(
            f"{table.source}: holds no links: expected track_id, or id and parent_id, but found {table.described()}; "
            "name them with columns, as track_id=NAME"
        )
    if second is None or not second.names:
        links = _own_links(rows, must_be_whole=second is None)
        if len(rows.frame) and np.ptp(rows.frame) and links.previous.max() < 0:
            links.remarks.append(f"{table.source}: no row is linked to another, so each is a track of one frame")
        links.remarks += [] if second is None else empty_file_notes(second)
        return links
    links = _second_links(rows, second)
    if gives_parents(table):
        own = _own_links(rows, must_be_whole=False).previous
        differ = (own >= 0) & (links.previous != own)
        if differ.any():
            node = int(differ.argmax())
            raise InputError(
                f"{rows.where(node)}: its parent differs in {second.source}; drop one with columns parent="
            )
    return links


def _second_links(rows: Rows, second: Table) -> Links:
    if second.has("source", "target") and rows.id_role:
        edges = edge_ends(second, "source", "target")
        ids, hidden = rows.ids, rows.dropped(rows.id_role)
    elif second.has(*EDGE) and rows.table.has("label"):
        ends = edge_ends(second, *EDGE).reshape(-1, 2)
        ids, edges = nodes.vertex_ids((rows.frame, rows.whole("label")), (ends[:, 0], ends[:, 1]))
        edges, hidden = edges.reshape(-1, 2), np.zeros(0)
    elif rows.table.has("track_id") or not rows.ids_are_unique:
        return nodes.link_tracks(second.source, rows.frame, rows.track, parent_pairs(second), rows.where)
    else:
        child, parent = parent_pairs(second)
        edges = np.column_stack([parent, child])[(parent != child) & ((parent > 0) | np.isin(parent, rows.ids))]
        return nodes.link_edges(rows.ids, rows.frame, edges, rows.where, lambda _: str(second.source), directed=True)
    chosen = chosen_rows(second)
    kept = np.flatnonzero(~np.isin(edges, hidden).any(axis=1) & (True if chosen is None else chosen))
    directed = "spot" not in second.key("source")  # TrackMate's graph is undirected
    return nodes.link_edges(
        ids, rows.frame, edges[kept], rows.where, lambda n: second.where(kept[n]), directed=directed
    )


EDGE = ("source_frame", "source_label", "target_frame", "target_label")


def edge_ends(table: Table, *roles: str) -> Array:
    return np.column_stack([table.whole(role, least=0) for role in roles])


def _own_links(rows: Rows, *, must_be_whole: bool) -> Links:
    table = rows.table
    if table.find("parent_id_tree", "relative_id") and not table.find("parent", "parent_id", "parent_track_id"):
        pairs = parent_pairs(table) if gives_parents(table) else (rows.track[:0], rows.track[:0])
        return nodes.link_tracks(table.source, rows.frame, rows.track, pairs, rows.where)
    role = table.find("parent_id", "parent")
    if role is None and not table.has("parent_track_id") and must_be_whole:
        _refuse_unread_lineage(rows)
    if role is None or not rows.id_role:
        return _by_tracks(rows, table.find("parent_track_id") or role)
    if role == "parent_id" or table.has("parent_frame", "parent"):
        return _by_rows(rows, role)
    if table.has("parent_track_id"):
        return _by_rows(rows, role) if rows.ids_are_unique else _by_tracks(rows, "parent_track_id")
    if not table.has("track_id"):
        return _by_rows(rows, role) if rows.ids_are_unique or _names_last_frame(rows) else _by_tracks(rows, role)
    readings = [_by_rows, _by_tracks]
    return _settle(rows, readings if table.key(role) == "parentid" and rows.ids_are_unique else readings[::-1])


def _refuse_unread_lineage(rows: Rows) -> None:
    table = rows.table
    if not table.find("track_id", "id"):
        raise InputError(
            f"{table.source}: holds no links, unless {table.name('label')} names tracks; "
            f"if it does, say so with columns, as track_id={table.name('label')}"
        )
    for column, name in enumerate(table.names if not table.mapping.keys() & columns.PARENTS else ()):
        if columns.may_name_kin(name) and (table.column(column) > 0).any():
            raise InputError(
                f"{table.source}: the column {name} may hold the lineage, but no column is known to give the parent; "
                "name that with columns, as parent=NAME, or say that there is none, as parent="
            )


def _names_last_frame(rows: Rows) -> bool:
    """Whether ids start again in each frame, and a parent is an id in the frame before. A track has only one parent."""
    parent = rows.whole("parent", blank=-1)
    given = (parent > 0) | ((parent == 0) & (rows.ids == 0).any())
    within = nodes.link_within_tracks(rows.frame, rows.ids, rows.where)
    varies = given & (within >= 0) & (parent != parent[within])
    if not varies.any():
        return False
    ids, wanted = nodes.vertex_ids((rows.frame, rows.ids), (rows.frame - 1, parent))
    # A budding mother, whose rows name no parent, is a track.
    return bool((look_up(ids, wanted[given]) >= 0).all() and 2 * given[within >= 0].sum() > (within >= 0).sum())


def _settle(rows: Rows, readings: Sequence[Callable[[Rows, str], Links]]) -> Links:
    """The one reading of the parent column that the table bears out, or else the first."""
    sound = []
    for read in readings:
        try:
            links = read(rows, "parent")
        except InputError:
            continue
        sound += [] if links.remarks else [links]
    if len(sound) == 2 and (differ := sound[0].previous != sound[1].previous).any():
        name = rows.table.name("parent")
        raise InputError(
            f"{rows.where(int(differ.argmax()))}: {name} may name a row or a track; {_DECIDE.format(name)}"
        )
    return sound[0] if sound else readings[0](rows, "parent")


def _by_tracks(rows: Rows, role: str | None) -> Links:
    table = rows.table
    track = table.whole("track_id", blank=-1) if table.has("track_id") else table.whole(str(rows.id_role), least=0)
    pairs = (track, table.whole(role, blank=-1)) if role else (track[:0], track[:0])
    try:
        links = nodes.link_tracks(table.source, rows.frame, rows.track, pairs, rows.where)
    except InputError as error:
        if role is None and table.has("id", "track_id") and "appears twice" in str(error):
            raise InputError(f"{error}; if it covers a whole lineage, give the table of edges as lineage") from None
        raise
    if untracked := int(np.count_nonzero(rows.track < 0)):
        links.remarks.append(f"{table.source}: {untracked} rows are in no track, and count as tracks of one frame")
    return links


def _by_rows(rows: Rows, role: str) -> Links:
    previous = _parent_rows(rows, role)
    if not rows.table.has("track_id"):
        return Links(previous)
    try:
        within = nodes.link_within_tracks(rows.frame, rows.track, rows.where)
    except InputError:  # the id covers a whole lineage, as linajea's does
        return Links(previous)
    goes_on, table = within >= 0, rows.table
    if not table.has("parent_track_id") and (previous[goes_on] < 0).all():  # only a track's first row names a parent
        differ = follow(child_counts(within), previous, 0) > 0
        previous = np.where(goes_on, within, previous)
    else:
        pauses = (previous < 0) & (rows.frame - rows.frame[within] > 1)
        differ = goes_on & (previous != within) & ~pauses
    remarks, other = [], "track_id"
    if table.has("parent_track_id") and not differ.any():
        by_tracks = _by_tracks(rows, other := "parent_track_id")
        budding = follow(child_counts(within), previous, 0) > 0  # which track ids cannot say
        differ = ~goes_on & (previous != by_tracks.previous) & ~(budding & (by_tracks.previous < 0))
        remarks = [] if budding[~goes_on].any() else by_tracks.remarks
    if differ.any():
        raise InputError(
            f"{rows.where(int(differ.argmax()))}: {table.name(role)} and {table.name(other)} give different links; "
            f"choose one with columns, as parent_id={table.name(role)} track_id= or as parent_id="
        )
    return Links(previous, rows.track, remarks)


def _parent_rows(rows: Rows, role: str) -> Array:
    """The row that each row names as its parent: by an id of its own, or by a frame and a label in it."""
    table, frame, ids, parent = rows.table, rows.frame, rows.ids, rows.whole(role, blank=-1)
    given = (parent > 0) | ((parent == 0) & (ids == 0).any())
    if table.has("parent_frame") or not rows.ids_are_unique:
        before = rows.whole("parent_frame", blank=-1) - rows.offset if table.has("parent_frame") else frame - 1
        ids, wanted = nodes.vertex_ids((frame, ids), (before, parent))
        if (twice := nodes.repeats(ids)).any():
            raise InputError(f"{rows.where(int(twice.argmax()))}: the id is used twice")
    else:
        given &= (parent != ids) & ~np.isin(parent, rows.dropped(str(rows.id_role)))
        wanted = parent
    previous = np.where(given, look_up(ids, wanted), -1)
    step = frame - frame[previous]
    for bad, cause in (
        (
            given & (previous < 0),
            "is no row's id" if wanted is parent else "is no row of the frame that it should be in",
        ),
        (given & (step <= 0) & (parent == 0), "is both a row and the mark for no parent; write -1 for no parent"),
        (given & (step == 0), "is in the same frame"),
        (given & (step < 0), "is in a later frame, so the edge runs backwards"),
    ):
        if bad.any():
            node = int(bad.argmax())
            raise InputError(f"{rows.where(node)}: {table.name(role)} {parent[node]} {cause}")
    return previous
