"""Makes a run's `Reads` from the paths that its program names and the log of what it opened."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from .guest.tragap_accesses import ABSENT, LIST, READ, WRITE, is_library, is_system
from .reads import Read, Reads, places, with_parents
from .states import CHANGED, Contents, Kind, signature

_CODE = (".py", ".pyc", ".so", ".sh")


class State(NamedTuple):
    read: Read
    signature: str


class Recorder:
    """One serves all runs of a job. Folders that hold `work` or one of the places are never a program's own."""

    def __init__(self, work: str) -> None:
        self.contents = Contents()
        self._around = with_parents([work, *places()[:3]])
        self._written_in: set[str] = set()

    def named(self, paths: Iterable[str], *, expected: Iterable[str] = (), links: Iterable[str] = ()) -> list[State]:
        """The state of those `paths` that exist, where they and `links` lead, and which `expected` are absent."""
        existing = self._own(path for path in paths if os.path.isfile(path) or os.path.isdir(path))
        states = [self._state(path, "tree" if os.path.isdir(path) else "file") for path in existing]
        states += [self._state(path, "link") for path in self._own([*existing, *filter(os.path.exists, links)])]
        return states + [self._state(path, "file") for path in self._own(expected) if not os.path.lexists(path)]

    def reads(self, accesses: Sequence[Any], before: Sequence[State] = (), depends: Sequence[str] = ()) -> list[Reads]:
        """The libraries, which most runs share, apart from the rest. `depends` count even if it wrote to them."""
        written = self._written(accesses)
        self._written_in |= with_parents(written)
        found: dict[tuple[str, str], State] = {}
        for path, how, seen, content in accesses:
            if how == READ and path not in written:
                read = Read(path, "file", content or self.contents.of(path, "file", seen))
                if found.setdefault(read[:2], State(read, seen)).read != read:
                    found[read[:2]] = State(Read(path, "file", CHANGED), "")
        listings = list(self._listings(accesses, [state.read for state in found.values()]))
        inputs = [state for state in before if not self._is_output(state.read, written)]
        rewritten = self.named(path for path in depends if os.path.abspath(path) in self._written_in)
        for state in (*listings, *inputs, *rewritten):
            found.setdefault(state.read[:2], state)
        parts: list[list[State]] = [[], []]
        for key in sorted(found):
            parts[not is_library(key[0])].append(found[key])
        return [
            Reads(places(), [read for read, _ in part], {read.key(read.path): seen for read, seen in part}, own)
            for part, own in zip(parts, ([], sorted(filter(os.path.exists, written))), strict=True)
            if part
        ]

    def _own(self, paths: Iterable[str]) -> list[str]:
        absolute = dict.fromkeys(os.path.abspath(path) for path in paths if "\0" not in path)
        return [path for path in absolute if path not in self._around and not is_system(path)]

    def _state(self, path: str, kind: Kind) -> State:
        seen = signature(path, kind)
        return State(Read(path, kind, self.contents.of(path, kind, seen)), seen)

    def _is_output(self, named: Read, written: set[str]) -> bool:
        if named.content == ABSENT:
            return os.path.lexists(named.path)
        return named.path in (self._written_in if named.kind == "tree" else written)

    def _listings(self, accesses: Sequence[Any], files: list[Read]) -> Iterable[State]:
        """Python lists each folder that it imports from, and a program meets its own files where it writes.

        In those only a numbered series counts, of which it read one: it may have picked the latest.
        """
        listed = {path for path, how, _, _ in accesses if how == LIST and not is_library(path)}
        present = [read.path for read in files if read.content != ABSENT]
        code = with_parents({os.path.dirname(path) for path in present if path.endswith(_CODE)})
        busy = listed & (code | self._written_in | self._around)
        yield from (self._state(path, "listing") for path in listed - busy)
        for folder, name in map(os.path.split, present):
            if folder in busy and re.search("[0-9]", PurePath(name).stem) and not name.endswith(_CODE):
                yield self._state(f"{folder}/{re.sub('[0-9]+', '[0-9]*', glob.escape(name))}", "series")

    def _written(self, accesses: Sequence[Any]) -> set[str]:
        """What the program wrote is its output or its own state, and no input.

        But code that it read first is one, and so is a file that it left as it found it, as HDF5 and SQLite do.
        """
        written: set[str] = set()
        found: dict[str, tuple[str, str]] = {}
        for path, how, seen, content in accesses:
            if how == READ and seen != ABSENT and path not in written:
                found.setdefault(path, (seen, content))
            elif how == WRITE and not (path in found and path.endswith(_CODE)):
                written.add(path)
        for path in written & found.keys():
            seen, content = found[path]
            now = signature(path, "file")
            if now == seen or (content and self.contents.of(path, "file", now) == content):
                written.remove(path)
        return written
