"""The challenge's track file, and tables that give each track's parent."""

import numpy as np

from ..._util.arrays import Array
from ..._util.problems import InputError
from ...pixels.movie import Movie
from ...tracks import lineage
from ..tracking import Claim, Tracking
from .table import Table

CHILD = (
    "child_track_id",
    "track_id",
    "trackid",
    "child",
    "child_id",
    "daughter",
    "label",
    "cell_id",
    "track",
    "id",
    "l",
)
PARENT = ("parent_track_id", "parent_id_tree", "parent", "parent_id", "parent_label", "mother", "mother_id", "p")
_BEGIN = ("b", "begin", "start", "first", "first_frame", "start_frame", "begin_frame", "t_start")
_END = ("e", "end", "stop", "last", "last_frame", "end_frame", "t_end")


def parent_pairs(table: Table) -> tuple[Array, Array]:
    """The `child` and `parent` columns as the table spells them, with -1 in empty parent cells."""
    if not table.columns:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    child, parent, _ = _columns(table)
    parents = table.whole(parent, blank=-1)
    if parent == "relative_id":  # Cell-ACDC names the mother on the bud's rows, and the bud on the mother's
        parents[np.array(table.columns["relationship"]) != "bud"] = -1
    return table.whole(child, least=0), parents


def _columns(table: Table) -> tuple[str, str, tuple[str, str] | None]:
    """The names of the child, the parent, and the first and last frame if the table has them."""
    names = list(table.columns)
    child, parent, begin, end = (table.find(*choices) for choices in (CHILD, PARENT, _BEGIN, _END))
    if child and {"relationship", "relative_id"} <= table.columns.keys():
        return child, "relative_id", None
    if child and parent:
        return child, parent, (begin, end) if begin and end else None
    if len(names) == 4 and names[0] == (child or names[0]) and names[3] == (parent or names[3]):
        return names[0], names[3], (names[1], names[2])
    if len(names) == 2 and not table.has_header and table.source.suffix.lower() != ".txt":
        return names[0], names[1], None
    found = f"the columns {', '.join(names)[:200]}" if table.has_header else f"{len(names)} values"
    raise InputError(
        f"{table.where(0)}: expected four whole numbers (label, first frame, last frame, parent) "
        f"or a header with label and parent, but found {found}"
    )


def with_lineage(masks: Movie, table: Table) -> Tracking:
    """Masks whose labels are track ids, with the lineage that a table gives them."""
    masks.has_tracks = True
    if not table.columns:
        return Tracking(masks, listed_in=str(table.source) if table.source.suffix.lower() == ".txt" else "")
    child, parent = parent_pairs(table)
    child_name, _, span = _columns(table)
    if (zero := (child == 0) | ((parent == 0) & (child_name == "child_track_id"))).any():
        raise InputError(
            f"{table.where(int(zero.argmax()))}: track 0 cannot be a label, since 0 is background; "
            "for ids that start at 0, read the table of tracks over its segmentation"
        )
    frames: list[tuple[int, int] | None] = [None] * len(table)
    if span:
        begin, end = (table.whole(name, least=0) for name in span)
        if (backwards := begin > end).any():
            raise InputError(f"{table.where(int(backwards.argmax()))}: the track ends before it begins")
        table.whole(_columns(table)[1], blank=-1, least=-1)
        frames = list(zip(begin.tolist(), end.tolist(), strict=True))
    pairs = list(zip(child.tolist(), parent.tolist(), strict=True))
    first_rows = {
        (*pair, listed): row for row, (pair, listed) in reversed(list(enumerate(zip(pairs, frames, strict=True))))
    }
    claims = [Claim(table.where(row), pairs[row][0], pairs[row][1], frames[row]) for row in sorted(first_rows.values())]
    return Tracking(masks, lineage.from_pairs(pairs, table.source), claims, str(table.source) if span else "")
