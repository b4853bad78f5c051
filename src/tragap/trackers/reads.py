"""What a run of a program depended on, like a compiler's depfile, and whether that still holds."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from msgspec import Struct

from .._util import bundle
from .._util.digests import digest
from .guest.tragap_accesses import ABSENT, LIST, READ, WRITE, is_library, is_system, is_within
from .states import CHANGED, Contents, Kind, signature

_CODE = (".py", ".pyc", ".so", ".sh")


class Read(NamedTuple):
    path: str
    kind: Kind
    content: str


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
        return all(signature(path, read.kind) == self.signatures.get(path) for path, read in self._located())

    def changed(self, contents: Contents) -> Iterator[str]:
        """The paths that now hold something else. Those that were only touched get their new signatures."""
        for path, read in self._located():
            if read.content == CHANGED:
                yield read.path
            elif (now := signature(path, read.kind)) != self.signatures.get(path):
                if contents.of(path, read.kind, now) == read.content:
                    self.signatures[path] = now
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


Named = list[tuple[Read, str]]


class Recorder:
    """Makes `Reads` of a program's accesses. Folders that hold one of `around` are never a program's own."""

    def __init__(self, around: Sequence[str]) -> None:
        self.contents = Contents()
        self._around = {str(folder) for path in (*around, *places()[:3]) for folder in (path, *PurePath(path).parents)}

    def before(self, paths: Iterable[str]) -> Named:
        """The state of those paths that are files or folders, taken before the program starts."""
        named = []
        for path in dict.fromkeys(
            os.path.abspath(path) for path in paths if os.path.isfile(path) or os.path.isdir(path)
        ):
            if path not in self._around and not is_system(path):
                kind: Kind = "tree" if os.path.isdir(path) else "file"
                seen = signature(path, kind)
                named.append((Read(path, kind, self.contents.of(path, kind, seen)), seen))
        return named

    def after(self, accesses: Sequence[Any], named: Named = []) -> list[Reads]:  # noqa: B006 (never changed)
        """The libraries, which most runs share, apart from the rest."""
        written = _written(accesses)
        code = {path for path, how, seen, _ in accesses if path.endswith(_CODE) and how == READ and seen != ABSENT}
        # Python lists each folder that it imports from, and a program sees its own files where it writes.
        busy = {str(parent) for folder in set(map(os.path.dirname, code | written)) for parent in _upwards(folder)}
        found: dict[str, tuple[Read, str]] = {}
        for path, how, seen, content in accesses:
            if how == READ and path not in written:
                read = Read(path, "file", content or self.contents.of(path, "file", seen))
                if found.setdefault(path, (read, seen))[0] != read:
                    found[path] = Read(path, "file", CHANGED), ""
            elif how == LIST and not (path in busy or path in self._around or is_library(path)):
                found[path] = Read(path, "listing", seen := signature(path, "listing")), seen
        written_in = {str(parent) for path in written for parent in _upwards(path)}
        for read, seen in named:
            if read.path not in written_in and (read.kind == "tree" or read.path not in found):
                found[read.path] = read, seen
        parts: list[list[tuple[Read, str]]] = [[], []]
        for path in sorted(found):
            parts[not is_library(path)].append(found[path])
        return [
            Reads(places(), [read for read, _ in part], {read.path: seen for read, seen in part}, own)
            for part, own in zip(parts, ([], sorted(filter(os.path.exists, written))), strict=True)
            if part
        ]


def _upwards(path: str) -> list[PurePath]:
    return [PurePath(path), *PurePath(path).parents]


def _written(accesses: Sequence[Any]) -> set[str]:
    """What the program wrote is its output or its own state, and no input. Code that it read first still is."""
    written, code = set(), set()
    for path, how, seen, _ in accesses:
        if how == READ and seen != ABSENT and path.endswith(_CODE) and path not in written:
            code.add(path)
        # A file that was only opened for writing, as databases and HDF5 files often are, has its old signature.
        elif how == WRITE and path not in code and (not seen or seen != signature(path, "file")):
            written.add(path)
    return written


def overtaken(runs: Sequence[Sequence[Reads]], contents: Contents) -> list[str | None]:
    """For each run of one program, a file that other runs found different, and that has changed since it was read."""
    distinct = {id(reads): reads for run in runs for reads in run}
    written = {path for reads in distinct.values() for path in reads.written}
    versions: dict[tuple[str, str], set[str]] = {}
    for reads in distinct.values():
        for read in reads.entries:
            if read.kind != "listing" and read.path not in written:
                versions.setdefault((read.path, read.kind), set()).add(read.content)
    disputed = {path for (path, _), seen in versions.items() if len(seen) > 1 or CHANGED in seen}
    if not disputed:
        return [None] * len(runs)
    old = {
        key: next((path for path in reads.changed(contents) if path in disputed), None)
        for key, reads in distinct.items()
    }
    return [next(filter(None, (old[id(reads)] for reads in run)), None) for run in runs]
