"""Runs a program's settings on its movies, each unless its kept result still holds."""

import json
import os
from functools import partial
from pathlib import Path
from zipfile import is_zipfile

from ..._util import atomic
from ..._util.arrays import Array
from ..._util.digests import digest
from ..._util.problems import InputError
from ...io.tracking import Tracking
from ...pixels.movie import Movie
from ...pixels.scan import side_by_side
from ...trackers.function import FunctionRunner, LoadError
from ...trackers.runner import Runner
from ...trackers.shell import CommandRunner
from ...tracks.edges import predecessors
from .. import kept, layout
from ..measured import Measured
from ..tasks import ENVIRONMENT, Done, Failed, RunTask
from .records import RunJob
from .run_input import RunInput
from .settling import Blamed, Settling

_OLDER_VERSIONS_KEPT = 2  # so that undoing an edit costs no run


class Running:
    def __init__(self, settling: Settling, job: RunJob, scratch: Path) -> None:
        self._settling, self._store, self._job, self._scratch = settling, settling.store, job, scratch
        runner = CommandRunner if job.program.kind == "command" else FunctionRunner
        self._runner: Runner = runner(job.program, settling.threads, scratch, self._store.root / layout.WORK)
        self._holding: dict[str, bool] = {}
        self._input: tuple[object, RunInput] | None = None
        environment = settling.earlier.get(ENVIRONMENT)
        self._fatal = environment if isinstance(environment, Failed) else None

    def run_all(self) -> None:
        try:
            for task in self._job.tasks:
                self._settling.settle(task, partial(self._stored, task), partial(self._make, task))
        finally:
            self._runner.close()

    def _stored(self, task: RunTask) -> Done | None:
        for name in self._store.versions(task.slot, self._prefix(task)):
            if not is_zipfile(self._store.root / name):  # cut short
                continue
            record = kept.record_of(self._store.root / name)
            if record.used.items() <= _offers(task).items() and all(map(self._holds, record.reads)):
                return Done(name, reads=record.reads, timing=record.timing)
        return None

    def _holds(self, name: str) -> bool:
        if name not in self._holding:
            reads = self._store.reads(name)
            self._holding[name] = reads is not None and not any(reads.changed(self._runner.recorder.contents))
            if self._holding[name]:
                self._store.refresh_reads(name)
        return self._holding[name]

    def _prefix(self, task: RunTask) -> str:
        """The key: the program, its parameters and its input. What it read is checked apart."""
        params = json.dumps(json.loads(task.params), sort_keys=True)
        return f"kept-{digest([task.program, params, self._input_of(task).key, task.reading])}"

    def _make(self, task: RunTask) -> Done:
        if self._fatal:
            raise Blamed(self._fatal)
        prefix = self._prefix(task)
        name = f"{layout.RESULTS}/{task.slot}/{prefix}-{os.urandom(4).hex()}"
        with atomic.temporary(self._scratch.resolve()) as folder, self._store.writing(name) as draft:
            try:
                record = self._run(task, folder, draft)
            except InputError as error:
                # Notes are compared byte for byte between runs, so they must not name the scratch folder.
                cause = str(error).replace(f"{folder}/", "")
                self._fatal = Failed(cause, task.log) if isinstance(error, LoadError) else None
                raise InputError(cause) from error
        self._store.retire(task.slot, "kept", name, spare=0 if self._job.is_forced else _OLDER_VERSIONS_KEPT)
        return Done(name, reads=record.reads, timing=record.timing)

    def _run(self, task: RunTask, folder: Path, target: Path) -> kept.Record:
        source, log = self._input_of(task), self._store.root / task.log
        log.parent.mkdir(parents=True, exist_ok=True)
        made = self._runner.run(json.loads(task.params), source.given, log, folder)
        reads = list(map(self._store.save_reads, made.reads))
        record = kept.Record(made.timing, reads, {key: _offers(task)[key] for key in made.used})
        kept.keep(target, _checked(made.result, source), record, hidden=f"{folder}/")
        return record

    def _input_of(self, task: RunTask) -> RunInput:
        """A movie's settings come one after another, and share it."""
        key = task.given, task.truth, task.dataset, task.movie
        if self._input is None or self._input[0] != key:
            measured = task.given and Measured(self._store.root, self._settling.done(task.given).file)
            self._input = key, RunInput.measured(task, measured) if measured else RunInput.without_masks(task)
        return self._input[1]


def _offers(task: RunTask) -> dict[str, str]:
    return {"images": digest(task.images and task.images.path), "voxel_size": digest(task.voxel_size)}


def _checked(result: Tracking | Array, source: RunInput) -> Tracking | Array:
    """A result that could never be scored is a failure, which the next run tries again, and is not kept."""
    if not isinstance(result, Tracking):
        assert source.frame is not None
        return predecessors(result, source.frame)
    if isinstance(source.like, Movie) and isinstance(result.masks, Movie):
        result.masks = masks = result.masks.fit(source.like)
        next(side_by_side(source.like, masks, "the result"), None)
    return result
