"""Runs a program's settings on its movies, each unless its kept result still holds."""

import json
import os
from collections.abc import Sequence
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import numpy as np

from ..._util import atomic
from ..._util.arrays import Array
from ..._util.digests import digest
from ..._util.problems import InputError
from ...io.raw import open_raw
from ...io.tracking import Tracking
from ...pixels.movie import Movie
from ...pixels.scan import side_by_side
from ...pixels.tables import Objects
from ...trackers.function import FunctionRunner, LoadError
from ...trackers.runner import Given, Runner
from ...trackers.shell import CommandRunner
from ...trackers.shuffle import Shuffled, shuffled_detections
from ...tracks.edges import predecessors
from ...tracks.nearby import spacing
from ...tracks.thinning import first_frame, thin
from .. import kept, layout
from ..measured import Measured
from ..tasks import ENVIRONMENT, Done, Failed, RunTask
from .measuring import open_source
from .records import RunJob
from .settling import Blamed, Settling

_OLDER_VERSIONS_KEPT = 2  # so that undoing an edit costs no run


class Running:
    def __init__(self, settling: Settling, job: RunJob, scratch: Path) -> None:
        self._settling, self._store, self._job, self._scratch = settling, settling.store, job, scratch
        runner = CommandRunner if job.program.kind == "command" else FunctionRunner
        self._runner: Runner = runner(job.program, settling.threads, scratch, self._store.root / layout.WORK)
        self._holding: dict[str, bool] = {}
        self._input: tuple[object, tuple[Given, Any]] | None = None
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
        reference = self._given(task)[1]
        source = reference.facts.content if task.given else getattr(reference, "shape", None)
        return (
            f"kept-{digest([task.program, json.dumps(json.loads(task.params), sort_keys=True), source, task.reading])}"
        )

    def _make(self, task: RunTask) -> Done:
        if self._fatal:
            raise Blamed(self._fatal)
        (given, reference), log = self._given(task), self._store.root / task.log
        prefix, store = self._prefix(task), self._store
        name = f"{layout.RESULTS}/{task.slot}/{prefix}-{os.urandom(4).hex()}"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.touch()
        with atomic.temporary(self._scratch) as folder, store.writing(name) as draft:
            # Notes are compared byte for byte between runs, so they must not name the scratch folder.
            try:
                made = self._runner.run(json.loads(task.params), given, log, folder.resolve())
                reads = [store.save_reads(part.name, part) for part in made.reads]
                record = kept.Record(made.timing, reads, {key: _offers(task)[key] for key in made.used})
                kept.keep(draft, _checked(made.result, given, reference), record, f"{folder.resolve()}/")
            except InputError as error:
                cause = str(error).replace(f"{folder.resolve()}/", "")
                self._fatal = Failed(cause, task.log) if isinstance(error, LoadError) else None
                raise InputError(cause) from error
        store.retire(
            task.slot, prefix if self._job.is_forced else "kept", name, _OLDER_VERSIONS_KEPT * (not self._job.is_forced)
        )
        return Done(name, reads=reads, timing=made.timing)

    def _given(self, task: RunTask) -> tuple[Given, Any]:
        """With the measured input, or for a program that has none the truth, whose length and shape it must match."""
        key = task.given, task.truth, task.dataset, task.movie
        if self._input is None or self._input[0] != key:
            self._input = key, self._measured_input(task) if task.given else _no_input(task)
        return self._input[1]

    def _measured_input(self, task: RunTask) -> tuple[Given, Measured]:
        measured = Measured(self._store.root, self._settling.done(str(task.given)).file)
        objects, masks = measured.tables.result, measured.result
        if isinstance(masks, Movie):
            masks.source = "its input"
        given = Given(
            task.dataset,
            task.movie,
            Shuffled(masks) if isinstance(masks, Movie) else None,
            partial(shuffled_detections, objects),
            partial(_spacing, objects, task.voxel_size),
            task.voxel_size,
            objects.centre.shape[1],
            **_common(task, measured.facts.first_frame, masks),
        )
        return given, measured


def _no_input(task: RunTask) -> tuple[Given, Any]:
    truth: Any = open_source(task.truth.source).masks
    first = first_frame(truth)
    return Given(task.dataset, task.movie, **_common(task, first, truth)), thin(truth, task.truth.every, first)


def _common(task: RunTask, first: int, masks: object) -> dict[str, Any]:
    path, every = task.images and task.images.path, task.truth.every
    return {
        "images_path": path,
        "images": lambda: thin(
            open_raw(Path(str(path)), masks.shape[1:] if isinstance(masks, Movie) else None), every, first
        ),
        "images_are_thinned": every > 1,
        "reading": task.reading | {"tracked": task.is_tracker},
    }


def _offers(task: RunTask) -> dict[str, str]:
    return {"images": digest(task.images and task.images.path), "voxel_size": digest(task.voxel_size)}


def _spacing(objects: Objects, voxel_size: Sequence[float] | None) -> float:
    """Where no frame has two detections apart, the extent of all of them stands in."""
    if (typical := spacing(objects, voxel_size)) > 0 and isfinite(typical):
        return typical
    return float(np.linalg.norm(np.ptp(objects.centre, axis=0) * (voxel_size or 1))) or 1.0 if len(objects) else 1.0


def _checked(result: Tracking | Array, given: Given, reference: Any) -> Tracking | Array:
    """A result that could never be scored is a failure, which the next run tries again, and is not kept."""
    if not isinstance(result, Tracking):
        return predecessors(result, given.detections()["t"])
    movie = given.masks if isinstance(reference, Measured) else reference
    if isinstance(movie, Movie) and isinstance(result.masks, Movie):
        result.masks = masks = result.masks.fit(movie)
        next(side_by_side(movie, masks, "the result"), None)
    return result
