"""The output folder: who may write to it, what in it is ours, and what has gone stale."""

import errno
import fcntl
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError
from . import layout
from .records import WRITE_PERFECT, Job, Plan, as_json

# How the tables and the page begin, which tells them from a user's files of the same names.
_SIGNATURES = (
    b"dataset,movie,segmentation,",
    b"dataset,segmentation,tracker,",
    b"rank,dataset,",
    b"<!doctype html><!-- tragap",
)


class Store:
    def __init__(self, root: Path) -> None:
        self.root, self.scratch = root, root / layout.SCRATCH

    def lock(self) -> None:
        """Hold the folder until this process ends, however it ends, and sweep up after earlier runs."""
        (self.root / layout.WORK).mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(os.open(self.root / layout.LOCK, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.root}: another run is writing here; wait for it, or set another output") from None
        except OSError as error:
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):  # some cluster file systems
                raise
        atomic.remove(self.scratch)

    def write(self, name: str, text: str) -> None:
        if self.read(name) != text:
            atomic.write_text(self.root / name, text, self.scratch)

    def read(self, name: str) -> str:
        try:
            return (self.root / name).read_text(encoding="utf-8")
        except FileNotFoundError:
            return ""

    def known_shapes(self) -> dict[str, list[int]]:
        with suppress(OSError, ValueError, KeyError, TypeError):  # none yet, or another version's
            movies = json.loads(self.read(layout.PLAN))["movies"]
            return {movie["inputs"]["truth"]["fingerprint"]: movie["shape"] for movie in movies if movie["shape"][0]}
        return {}

    def save(self, plan: Plan) -> None:
        self.claim(_files_of(plan))
        for movie in plan.movies:
            self.write(layout.movie_plan(layout.slug(movie.dataset), layout.slug(movie.name)), as_json(movie))
        self.write(layout.PLAN, as_json(plan))
        for job in plan.jobs:
            if job.stage == WRITE_PERFECT and not (self.root / job.task["folder"]).is_dir():
                atomic.remove(self.root / job.output)

    def is_finished(self, plan: Plan) -> bool:
        return self.read(layout.FINISHED) == layout.digest(as_json(plan))

    def mark_finished(self, plan: Plan) -> None:
        self.write(layout.FINISHED, layout.digest(as_json(plan)))

    def refuse_foreign_finals(self) -> None:
        for path in (self.root / name for name in layout.FINALS):
            if path.is_dir() or (path.exists() and not _head(path).startswith(_SIGNATURES)):
                raise InputError(f"{path}: is not tragap's, and would be overwritten; move it, or set another output")

    def withdraw_finals(self) -> None:
        """Outputs of another config or of other inputs must not pass for this run's."""
        for name in (layout.FINISHED, layout.SUMMARY, *layout.FINALS):
            atomic.remove(self.root / name)
        self._remove(name for name in self._written() if name.startswith("plots/"))

    def claim(self, names: Iterable[str]) -> None:
        """Record files as ours before they are made. Only these are ever cleaned away."""
        self.write(layout.WRITTEN, json.dumps(sorted({*self._written(), *names})))

    def clean(self, plan: Plan, keep: Iterable[str]) -> None:
        """Remove what the plan has no use for.

        Tables of a tracker or dataset that has left the config stay, out of sight, since they may have cost hours.
        """
        written, wanted = self._written(), {*_files_of(plan), *keep}
        folders = {job.task["folder"] for job in plan.jobs if job.stage == WRITE_PERFECT and self._exists(job)}
        planned = {_stem(job.output) for job in plan.jobs}
        for name in written:
            stored = name.startswith(layout.WORK) and name.count("/") == 4 and WRITE_PERFECT not in name.split("/")[1]
            if os.path.dirname(name) in folders or (stored and _stem(name) not in planned):
                wanted.add(name)
        self._remove(written - wanted)
        self.write(layout.WRITTEN, json.dumps(sorted(written & wanted)))

    def _exists(self, job: Job) -> bool:
        return (self.root / job.output).exists()

    def _written(self) -> set[str]:
        names = json.loads(self.read(layout.WRITTEN) or "[]")
        return {name for name in names if not os.path.isabs(name) and ".." not in name.split("/")}

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):
                (self.root / name).unlink()
                for parent in list(Path(name).parents)[:-1]:
                    (self.root / parent).rmdir()


def _files_of(plan: Plan) -> set[str]:
    names = {name for job in plan.jobs for name in (job.output, job.failure, job.log)}
    return names | {layout.movie_plan(job.dataset, job.movie) for job in plan.jobs}


def _stem(output: str) -> str:
    return output.rpartition("-")[0]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(64).removeprefix(b"\xef\xbb\xbf").replace(b";", b",").replace(b'"', b"")
