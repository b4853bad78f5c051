"""A quick look at a TIFF file, since tifffile takes longer to open a small frame than libtiff to decode it.

It interprets no tag but those that place the strips. Files that agree in all the others are to be read alike.
"""

import os
import struct
from operator import add
from typing import NamedTuple

_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_TYPE_BYTES = (0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4)
_WHOLE_TYPES = {3: "H", 4: "I"}
_OFFSETS, _SIZES, _DATE = 273, 279, 306
_MOST_FILE_BYTES = 1 << 25
_MOST_TAG_BYTES = 1 << 20


class Survey(NamedTuple):
    tags: tuple[object, ...]  # of every page, without the strips' places and the date
    strips: list[bytes]


def survey(path: str) -> Survey | None:
    """None for a file that is large, damaged or out of the ordinary."""
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            return _survey(file.read(size)) if size <= _MOST_FILE_BYTES else None
    except OSError, LookupError, ValueError, struct.error:
        return None


def _survey(data: bytes) -> Survey | None:
    order, allowance = _ORDERS[data[:4]], _MOST_TAG_BYTES
    tags: list[object] = [order]
    places: dict[int, list[int]] = {_OFFSETS: [], _SIZES: []}
    (at,) = struct.unpack_from(order + "I", data, 4)
    while at:
        end = at + 2 + 12 * struct.unpack_from(order + "H", data, at)[0]
        if end == at + 2:  # which would use up no allowance, though the pages may form a loop
            return None
        for entry in struct.iter_unpack(order + "HHII", data[at + 2 : end]):
            code, kind, count, value = entry
            size = _TYPE_BYTES[kind] * count
            if (allowance := allowance - 12 - size) < 0:
                return None
            if code in places:
                where = value if size > 4 else at + 10
                places[code] += struct.unpack_from(f"{order}{count}{_WHOLE_TYPES[kind]}", data, where)
                tags.append(count)
            elif code != _DATE:
                tags.append(entry if size <= 4 else (code, kind, data[value : value + size]))
            at += 12
        (at,) = struct.unpack_from(order + "I", data, end)
    offsets, sizes = places.values()
    if not all(sizes) or sum(sizes) > len(data) or max(map(add, offsets, sizes, strict=False)) > len(data):
        return None
    return Survey(tuple(tags), [data[start : start + size] for start, size in zip(offsets, sizes, strict=True)])
