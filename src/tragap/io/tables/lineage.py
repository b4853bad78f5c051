"""The challenge's track file, and tables that give each track's parent."""

import numpy as np

from ..._util.arrays import Array, follow
from ..._util.problems import InputError
from ...pixels.movie import Movie
from ...tracks import lineage
from ...tracks.claims import Claim
from ...tracks.points import Points
from ..graphs.nodes import look_up
from ..tracking import Tracking
from . import columns
from .table import Table

_CHILD = ("child", "track_id", "label", "id")
_TRACK_PARENT = ("parent_track_id", "parent_id_tree", "parent", "parent_id", "relative_id")


def parent_pairs(table: Table) -> tuple[Array, Array]:
    """The child and the parent of each row, with -1 in empty parent cells."""
    if not table.names:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    child_role, parent_role = _child_and_parent(table)
    child = table.whole(child_role, least=0)
    if parent_role in ("parent_id_tree", "relative_id"):
        return child, _acdc_parents(table, child)
    return child, table.whole(parent_role, blank=-1)


def _acdc_parents(table: Table, cell: Array) -> Array:
    """Cell-ACDC gives a bud's mother in one column, and the parent after any division in another."""
    parent = table.whole("parent_id_tree", blank=-1) if table.has("parent_id_tree") else np.full(len(table), -1)
    bud = (
        table.text("relationship") == "bud" if table.has("relationship", "relative_id") else np.zeros(len(table), bool)
    )
    if table.has("cell_id_tree"):  # in trees built from budding, a mother has a new id in each generation
        owner = follow(cell, look_up(table.whole("cell_id_tree", blank=-2), parent))
        parent = np.where((parent > 0) & (owner >= 0) & (bud.any() | ~np.isin(parent, cell)), owner, parent)
    if not bud.any():
        return parent
    mother = table.whole("relative_id", blank=-1)
    if (differ := bud & (parent > 0) & (parent != cell) & (mother > 0) & (parent != mother)).any():
        raise InputError(
            f"{table.where(int(differ.argmax()))}: relative_ID and parent_ID_tree name different parents; "
            "drop one with columns, as relative_id= or parent_id_tree="
        )
    return np.where(bud & (mother > 0), mother, parent)


def gives_parents(table: Table) -> bool:
    return bool(table.find(*_TRACK_PARENT[:-1])) or table.has("relationship", "relative_id")


def may_be_lineage(table: Table) -> bool:
    """By the first lines alone."""
    if table.has_header:
        kin = sum(map(columns.may_name_kin, table.names))
        return kin > 1 or (bool(table.find(*_CHILD)) and (kin > 0 or gives_parents(table)))
    width = len(table.names)
    return (width == 4 or (width > 1 and table.estimated_rows > 1)) and table.starts_with_integers()


def _child_and_parent(table: Table) -> tuple[str, str]:
    """The two roles. Columns whose names say nothing get them by their places, as in the challenge's file."""
    width = len(table.names)
    if not (table.find(*_CHILD) and gives_parents(table)):
        if width == 2 and not table.has_header and table.source.suffix.lower() != ".txt":
            table.roles = {"child": [0], "parent": [1]}
        elif width != 4 or not _take_as_track_file(table):
            raise InputError(
                f"{table.where(0)}: expected four whole numbers (label, first frame, last frame, parent) or a header "
                f"with label and parent, but found {table.described()}; name them with columns, as parent=NAME"
            )
    return str(table.find(*_CHILD)), str(table.find(*_TRACK_PARENT))


def _take_as_track_file(table: Table) -> bool:
    """Under a header of other names, the values must bear that reading out: each parent ends before its child."""
    places = {"child": [0], "begin": [1], "end": [2], "parent": [3]}
    for role, found in table.roles.items():
        if found != places.get("child" if role in _CHILD else "parent" if role in _TRACK_PARENT else role):
            return False
    named, table.roles = table.roles, places
    if not table.has_header or named.keys() & _TRACK_PARENT:
        return True
    child, begin, end, parent = (table.whole(role, blank=-1) for role in places)
    row = look_up(child, parent)
    is_borne_out = (parent <= 0) | (parent == child) | ((row >= 0) & (end[row] < begin))
    return bool(is_borne_out.all()) and not any(map(columns.may_name_kin, table.names[1:3]))


def empty_file_notes(table: Table) -> list[str]:
    """A failed export leaves no bytes at all, whereas a tool that has no parents to give writes some."""
    is_empty = table.source.suffix.lower() != ".txt" and not table.source.stat().st_size
    return [f"{table.source}: the file is empty, so no track has a parent"] if is_empty else []


def with_lineage(masks: Movie | Points, table: Table) -> Tracking:
    """Masks whose labels are track ids, with the lineage that a table gives them."""
    if isinstance(masks, Movie):
        masks.has_tracks = True
    if not table.names:
        listed_in = str(table.source) if table.source.suffix.lower() == ".txt" else ""
        return Tracking(masks, listed_in=listed_in, remarks=empty_file_notes(table))
    child, parent = parent_pairs(table)
    child_role, parent_role = _child_and_parent(table)
    if (zero := (child == 0) | ((parent == 0) & (table.key(child_role) == "childtrackid"))).any():
        raise InputError(
            f"{table.where(int(zero.argmax()))}: track 0 cannot be a label, since 0 is background; "
            "for ids that start at 0, read the table of tracks over its segmentation"
        )
    rows = [child, parent]
    if has_span := table.has("begin", "end"):
        rows += [table.whole(role, least=0) for role in ("begin", "end")]
        if (backwards := rows[2] > rows[3]).any():
            raise InputError(f"{table.where(int(backwards.argmax()))}: the track ends before it begins")
        table.whole(parent_role, blank=-1, least=-1)
    first_rows: dict[tuple[int, ...], int] = {}
    for row, values in enumerate(zip(*(column.tolist() for column in rows), strict=True)):
        first_rows.setdefault(values, row)
    claims = [
        Claim(where, values[0], values[1], (values[2], values[3]) if has_span else None)
        for values, where in zip(first_rows, table.places(list(first_rows.values())), strict=True)
    ]
    parents = lineage.from_pairs(((claim.label, claim.parent) for claim in claims if claim.parent > 0), table.source)
    return Tracking(masks, parents, claims, str(table.source) if has_span else "")
