"""The workflow's own store: a zip of named arrays, each packed with ZSTD. A movie goes in as runs, by frame."""

import io
import json
import zipfile
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import imagecodecs
import numpy as np

from .._util.arrays import Array
from ..pixels.movie import RunMovie
from ..pixels.runs import Runs

Record = TypeVar("Record")


class Archive(zipfile.ZipFile):
    def put_json(self, name: str, value: Any) -> None:
        self.writestr(name, json.dumps(value))

    def get_json(self, name: str) -> Any:
        return json.loads(self.read(name))

    def put_arrays(self, name: str, arrays: Iterable[Array]) -> None:
        buffer = io.BytesIO()
        for array in arrays:
            np.save(buffer, array, allow_pickle=False)
        self.writestr(name, imagecodecs.zstd_encode(buffer.getvalue(), level=1))

    def get_arrays(self, name: str, count: int) -> list[Array]:
        buffer = io.BytesIO(imagecodecs.zstd_decode(self.read(name)))
        return [np.load(buffer, allow_pickle=False) for _ in range(count)]

    def put(self, name: str, record: Any) -> None:
        """Store a dataclass of arrays."""
        self.put_arrays(name, (getattr(record, field.name) for field in fields(record)))

    def get(self, name: str, kind: type[Record]) -> Record:
        return kind(*self.get_arrays(name, len(fields(kind))))  # type: ignore[arg-type]

    def put_runs(self, name: str, t: int, runs: Runs) -> None:
        # Gaps and lengths are small numbers, which pack far better than offsets.
        columns = np.diff(runs.start, prepend=0), runs.stop - runs.start, runs.owner
        narrow = [column.astype(np.min_scalar_type(column.max(initial=0))) for column in columns]
        self.put_arrays(f"{name}/{t}", [np.array(runs.shape), *narrow, runs.labels, runs.areas])

    def get_runs(self, name: str, t: int) -> Runs:
        shape, gap, length, owner, labels, areas = self.get_arrays(f"{name}/{t}", 6)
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
