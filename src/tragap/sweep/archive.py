"""The workflow's own store: a zip of named arrays, each packed with ZSTD. A movie goes in as runs, by frame.

Trackers' results are kept in this format across releases, so a change to it must still read the old.
"""

import zipfile
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import imagecodecs
import msgspec
import numpy as np

from .._util.arrays import Array
from ..pixels.movie import RunMovie
from ..pixels.runs import Runs

_PARTS = list[tuple[str, list[int], bytearray]]


class Archive(zipfile.ZipFile):
    def put_facts(self, facts: Any) -> None:
        self.writestr("facts", msgspec.json.encode(facts))

    def get_facts[Record](self, kind: type[Record]) -> Record:
        return msgspec.json.decode(self.read("facts"), type=kind)

    def has(self, name: str) -> bool:
        return name in self.namelist()

    def put_arrays(self, name: str, arrays: Iterable[Array]) -> None:
        # Parsing a .npy header takes longer than unpacking a whole frame.
        parts = [(array.dtype.str, array.shape, array.tobytes()) for array in arrays]
        self.writestr(name, imagecodecs.zstd_encode(msgspec.msgpack.encode(parts), level=1))

    def get_arrays(self, name: str) -> list[Array]:
        parts = msgspec.msgpack.decode(imagecodecs.zstd_decode(self.read(name)), type=_PARTS)
        return [np.frombuffer(data, dtype).reshape(shape) for dtype, shape, data in parts]

    def put(self, name: str, record: Any) -> None:
        """Store a dataclass of arrays."""
        self.put_arrays(name, (getattr(record, field.name) for field in fields(record)))

    def get[Record](self, name: str, kind: type[Record]) -> Record:
        return kind(*self.get_arrays(name))

    def put_runs(self, name: str, t: int, runs: Runs) -> None:
        # Gaps and lengths are small numbers, which pack far better than offsets.
        columns = np.diff(runs.start, prepend=0), runs.stop - runs.start, runs.owner
        narrow = [column.astype(np.min_scalar_type(column.max(initial=0))) for column in columns]
        self.put_arrays(f"{name}/{t}", [np.array(runs.shape), *narrow, runs.labels, runs.areas])

    def get_runs(self, name: str, t: int) -> Runs:
        shape, gap, length, owner, labels, areas = self.get_arrays(f"{name}/{t}")
        start = np.cumsum(gap, dtype=np.int64)
        return Runs(tuple(shape.tolist()), start, start + length.astype(np.int64), owner.astype(np.intp), labels, areas)


class ArchivedMovie(RunMovie):
    def __init__(self, path: Path, name: str, source: str) -> None:
        self._archive, self._name = Archive(path), name
        length = sum(member.startswith(f"{name}/") for member in self._archive.namelist())
        super().__init__(source, length, self.runs(0).shape if length else (0, 0))
        self.has_tracks = True  # checked when it was first read

    def runs(self, t: int) -> Runs:
        return self._archive.get_runs(self._name, t)
