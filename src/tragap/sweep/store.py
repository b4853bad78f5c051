"""The hidden part of the output folder: results, what programs read for them, and the jobs' receipts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from .._util import atomic
from ..trackers.reads import Reads
from ..trackers.states import signature
from . import layout
from .tasks import Done, Outcomes


class Store:
    def __init__(self, root: Path) -> None:
        self.root, self.scratch = root, root / layout.SCRATCH
        self._reads: dict[str, Reads | None] = {}
        self._untouched: dict[str, bool] = {}

    def save(self, name: str, record: Any) -> None:
        content = record.encode() if isinstance(record, str) else msgspec.json.encode(record)
        with suppress(OSError):
            if (self.root / name).read_bytes() == content:
                return
        with self.writing(name) as draft:
            draft.write_bytes(content)

    def load(self, name: str, kind: Any) -> Any:
        """None if there is no such record, or only another version's."""
        try:
            return msgspec.json.decode((self.root / name).read_bytes(), type=kind)
        except FileNotFoundError, msgspec.DecodeError:
            return None

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with atomic.writing(self.root / name, self.scratch) as draft:
            yield draft

    def has(self, name: str) -> bool:
        """A power cut can leave a file empty that was put in place whole."""
        with suppress(OSError):
            return os.stat(f"{self.root}/{name}").st_size > 0 or os.path.isdir(f"{self.root}/{name}")
        return False

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(f"{folder}/{name}" for name in os.listdir(self.root / folder))
        except FileNotFoundError:
            return []

    def versions(self, slot: str, kind: str) -> list[str]:
        """A slot's results of one kind, the newest first."""
        folder = f"{layout.RESULTS}/{slot}"
        names = [name for name in self.names_in(folder) if name.startswith(f"{folder}/{kind}")]
        return sorted(names, key=lambda name: -(self.root / name).stat().st_mtime_ns)

    def retire(self, slot: str, kind: str, newest: str, spare: int = 0) -> None:
        for name in [name for name in self.versions(slot, kind) if name != newest][spare:]:
            atomic.remove(self.root / name)

    def reads(self, name: str) -> Reads | None:
        if name not in self._reads:
            self._reads[name] = self.load(f"{layout.READS}/{name}.json", Reads)
        return self._reads[name]

    def save_reads(self, reads: Reads) -> str:
        name = next((name for name, known in self._reads.items() if known is reads), None)
        if name is None:
            self._reads[name := reads.name] = reads
            self.refresh_reads(name)
        return name

    def refresh_reads(self, name: str) -> None:
        self.save(f"{layout.READS}/{name}.json", self._reads[name])

    def outcomes(self, *receipts: str) -> Outcomes:
        return {task: end for receipt in receipts for task, end in (self.load(receipt, Outcomes) or {}).items()}

    def holds(self, receipt: str) -> bool:
        """Whether all its tasks succeeded, their results are still there, and nothing that they read was touched."""
        outcomes = self.load(receipt, Outcomes)
        return outcomes is not None and all(isinstance(end, Done) and self._stands(end) for end in outcomes.values())

    def _stands(self, done: Done) -> bool:
        for name in done.reads:
            if name not in self._untouched:
                self._untouched[name] = bool((reads := self.reads(name)) and reads.look_untouched())
        is_there = signature(f"{self.root}/{done.file}") == done.signature if done.signature else self.has(done.file)
        return is_there and all(self._untouched[name] for name in done.reads)
