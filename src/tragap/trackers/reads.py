"""What a run of a program depended on, like a compiler's depfile, and whether that still holds."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct

from .._util import bundle
from .._util.digests import digest
from .guest.tragap_accesses import is_within
from .states import CHANGED, Contents, Kind, signature


class Read(NamedTuple):
    path: str
    kind: Kind
    content: str

    def key(self, location: str) -> str:
        return f"{self.kind}:{location}"


class Reads(Struct):
    """`places` are the folders that may move. `signatures` only spare the hashing of files that nobody has touched."""

    places: list[str]
    entries: list[Read]
    signatures: dict[str, str]
    written: list[str]

    @property
    def name(self) -> str:
        return digest([self.places, self.entries, self.written])

    def look_untouched(self) -> bool:
        return all(signature(path, read.kind) == self.signatures.get(read.key(path)) for path, read in self._located())

    def changed(self, contents: Contents) -> Iterator[str]:
        """The paths that now hold something else. Those that were only touched get their new signatures."""
        for path, read in self._located():
            if read.content == CHANGED:
                yield read.path
            elif (now := signature(path, read.kind)) != self.signatures.get(read.key(path)):
                if contents.of(path, read.kind, now) == read.content:
                    self.signatures[read.key(path)] = now
                else:
                    yield read.path

    def _located(self) -> Iterator[tuple[str, Read]]:
        """In a copy of a project or environment, the program may use the copy of a file or the original."""
        moves = [(old, new) for old, new in zip(self.places, places(), strict=True) if old != new]
        moves.sort(key=lambda move: -len(move[0]))
        for read in self.entries:
            move = next((move for move in moves if is_within(read.path, move[:1])), None)
            if move:
                yield move[1] + read.path[len(move[0]) :], read
            if not move or os.path.exists(read.path):
                yield read.path, read


def places() -> list[str]:
    return [os.getcwd(), sys.prefix, str(bundle.PACKAGE), str(bundle.ROOT / "examples")]


def overtaken(runs: Sequence[Sequence[Reads]], contents: Contents) -> list[str | None]:
    """For each run of one program, a file that other runs found different, and that has changed since it was read."""
    distinct = {id(reads): reads for run in runs for reads in run}
    written = with_parents(path for reads in distinct.values() for path in reads.written)
    versions: dict[tuple[str, str], set[str]] = {}
    for reads in distinct.values():
        for read in reads.entries:
            if read.kind not in ("listing", "series") and read.path not in written:
                versions.setdefault((read.path, read.kind), set()).add(read.content)
    disputed = {path for (path, _), seen in versions.items() if len(seen) > 1 or CHANGED in seen}
    if not disputed:
        return [None] * len(runs)
    old = {
        key: next((path for path in reads.changed(contents) if path in disputed), None)
        for key, reads in distinct.items()
    }
    return [next(filter(None, (old[id(reads)] for reads in run)), None) for run in runs]


def with_parents(paths: Iterable[str]) -> set[str]:
    return {str(folder) for path in paths for folder in (path, *PurePath(path).parents)}
