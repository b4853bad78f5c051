"""What each column of a table means, from its name or from the user's `columns`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..._util.problems import InputError

_PARENT = "(?:parent|mother|mom|predecessor|previous|prev)s?"
_ID = "(?:id|number|num|no|nr|index|idx)?"
_NODE = "(?:node|spot|detection|vertex|row)"
_TRACK = "(?:track|tracklet|trajectory|traj|particle)"


def _axis(letter: str, ilastik: int) -> list[str]:
    centre = "(?:centroid|position|pos|center|centre|coord|coordinate|spotposition)"
    return [
        letter,
        f"{centre}{letter}|{letter}{centre}",
        f".*locationcenter{letter}",
        f".*areashapecenter{letter}",
        f"(?:centeroftheobject|objectcenter|regioncenter){ilastik}",
    ]


def _end(end: str) -> list[str]:
    return [f"{_NODE}?(?:{end}){_NODE}?{_ID}"]


# For each role, patterns for a name in lower case with only its letters and digits. The earlier rank higher.
_PATTERNS = {
    "t": ["frame", f"(?:spot)?frame(?:i|{_ID})", "t", f"time(?:point|step|frame)?{_ID}", "imagenumber"],
    "z": _axis("z", 2),
    "y": _axis("y", 1),
    "x": _axis("x", 0),
    "label": ["label", "originallabel", "(?:seg|mask|segmentation)(?:id|label)|label(?:image)?id", "objectnumber", "l"],
    "id": ["id", f"{_NODE}id|node", "(?:cell|object)id|cell"],
    "track_id": ["trackid", "trackletid", f"{_TRACK}(?:label|{_ID})"],
    "child": [f"(?:child|daughter){_TRACK}id", f"(?:child|daughter)(?:cell|{_TRACK})?(?:label|id)?"],
    "parent_track_id": [f"{_PARENT}{_TRACK}(?:label|{_ID})|{_TRACK}{_ID}(?:of)?{_PARENT}{_ID}"],
    "parent_id": [f"{_PARENT}{_NODE}{_ID}|{_NODE}{_PARENT}{_ID}"],
    "parent": [
        f"{_PARENT}(?:cell|object)?{_ID}|(?:cell)?{_ID}(?:of)?{_PARENT}{_ID}",
        f"{_PARENT}(?:cell)?label|label{_PARENT}|.*trackobjectsparentobjectnumber.*",
        "p|pid",
    ],
    "parent_frame": [f"{_PARENT}(?:frame|t|time)|.*trackobjectsparentimagenumber.*"],
    "begin": ["b|t1|(?:t|frame)?(?:begin|start|first)(?:frame|t|time)?"],
    "end": ["e|t2|(?:t|frame)?(?:end|stop|last)(?:frame|t|time)?"],
    "source": _end("source|src|from"),
    "target": _end("target|dst|to"),
    **{f"{end}_frame": [f"{end}(?:frame|t|time)|(?:frame|t){end}"] for end in ("source", "target")},
    **{f"{end}_label": [f"{end}label|label{end}"] for end in ("source", "target")},
    "dummy": ["(?:is)?dummy"],
    "solution": ["(?:is|in)?solution"],
    "visibility": ["visibility|visible"],
    # Cell-ACDC's
    "relationship": ["relationship"],
    "relative_id": ["relativeid"],
    "cell_id_tree": ["cellidtree"],
    "parent_id_tree": ["parentidtree"],
}
_ROLES = {role: "|".join(f"({pattern})" for pattern in ranked) for role, ranked in _PATTERNS.items()}
_ALIASES = {"frame": "t", "time": "t", "track": "track_id", "first_frame": "begin", "last_frame": "end"}
_NUMBERED_AXIS = re.compile("(?:centroid|coord|axis|dim)([0-3])")
_KIN = re.compile("(?<!ap)(?<!trans)parent|mother|daughter|child|ancestor|predecessor|successor|progen|offspring")
UNITS = "px|pix|pixels?|voxels?|frames?|[uµμnm]m|microns?|s|sec|min|h"
_UNIT = re.compile(rf"\s*[(\[]([^()\[\]]*)[)\]]\s*$|[_ ](?!frame)({UNITS})$", re.IGNORECASE)
_COUNTED_UNITS = re.compile("|px|pix|pixels?|voxels?|frames?|index|#", re.IGNORECASE)

PARENTS = ("parent", "parent_id", "parent_track_id", "parent_id_tree", "relative_id")
Roles = dict[str, list[int]]
"""The columns that have each role. Where there are several, they must hold the same values."""


def key(name: str) -> str:
    """A name without its unit, case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name.strip()).lower())


def physical_unit(name: str) -> str:
    """The unit that ends a name, unless it counts pixels or frames."""
    unit = (found[1] or found[2] or "").strip() if (found := _UNIT.search(name.strip())) else ""
    return "" if _COUNTED_UNITS.fullmatch(unit) else unit


def may_name_kin(name: str) -> bool:
    return bool(_KIN.search(key(name)))


def checked_mapping(columns: Any) -> dict[str, str | None]:
    if columns is None:
        return {}
    if not isinstance(columns, Mapping) or not all(isinstance(name, str | None) for name in columns.values()):
        raise InputError(f"columns must map roles to column names, such as {{'parent': 'Mother'}}, not {columns!r}")
    mapping = {_ALIASES.get(role, str(role)): name or None for role, name in columns.items()}
    if unknown := [role for role in mapping if role not in _ROLES]:
        raise InputError(f"columns: unknown role {unknown[0]!r}; map a role to a column's name: {', '.join(_ROLES)}")
    return mapping


def named(names: Sequence[str], wanted: str) -> list[int]:
    """The columns of this name, or else of this name in another spelling."""
    exact = [index for index, name in enumerate(names) if name.strip() == wanted]
    return exact or [index for index, name in enumerate(names) if key(name) == key(wanted)]


def assign(names: Sequence[str], mapping: Mapping[str, str | None]) -> Roles:
    """The user's roles, then those that the other names suggest. A role mapped to None has no column."""
    roles = {role: found for role, name in mapping.items() if name and (found := named(names, name))}
    taken = {index for found in roles.values() for index in found}
    keys = {index: key(name) for index, name in enumerate(names) if index not in taken}
    closed = {role for role, name in mapping.items() if not name}
    if roles.keys() & PARENTS or "parent" in closed:
        closed.update(PARENTS)
    if "parent_id" in closed:
        closed.add("parent")
    for role, pattern in _ROLES.items():
        ranks = {index: hit.lastindex or 0 for index, name in keys.items() if (hit := re.fullmatch(pattern, name))}
        if ranks and role not in roles and role not in closed:
            roles[role] = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    numbered = sorted((int(hit[1]), at) for at, name in keys.items() if (hit := _NUMBERED_AXIS.fullmatch(name)))
    if len(numbered) in (2, 3) and not {"y", "x"} & (roles.keys() | closed):  # scikit-image's order
        roles |= {axis: [index] for axis, (_, index) in zip("xyz", reversed(numbered), strict=False)}
    if {"spotframe", "positiont"} & set(keys.values()) and "id" in roles and "label" not in mapping:
        roles.pop("label", None)  # in TrackMate and Mastodon, a spot's name
    return roles
