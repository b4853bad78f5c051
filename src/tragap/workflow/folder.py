"""Keeps the output folder true to the plan: nothing of another config or other inputs may pass for this run's."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError
from ..report import files
from ..sweep import layout
from ..sweep.jobs.records import CollectJob, Job, PerfectJob, ScoreJob
from ..sweep.ledger import Ledger
from ..sweep.store import Store

# How tragap's outputs begin, which tells them from a user's files of the same names.
_SIGNATURES = (
    b"dataset,movie,segmentation,",
    b"dataset,segmentation,tracker,",
    b"rank,dataset,",
    b"<!doctype html><!-- tragap",
    b"<!-- tragap",
    b"% tragap",
)


def refuse_foreign_finals(root: Path) -> None:
    for path in (root / name for name in files.FINALS):
        if path.is_dir() or (path.exists() and not _head(path).startswith(_SIGNATURES)):
            raise InputError(f"{path}: is not tragap's, and would be overwritten; move it, or set another output")


def save_jobs(store: Store, jobs: Sequence[Job]) -> None:
    Ledger(store).claim(_visible_files(jobs))
    for job in jobs:
        store.save(job.file, job)


def withdraw_finals(store: Store) -> None:
    for name in (layout.SUMMARY, layout.GATE, layout.PASSED, *files.FINALS):
        atomic.remove(store.root / name)


def withdraw_outdated(store: Store, jobs: Sequence[Job], last: CollectJob) -> None:
    """Results of what has left the config stay in the store, out of sight, since they may have cost hours."""
    ledger, current = Ledger(store), {name for job in jobs for name in (job.file, job.receipt)}
    plots = [name for name in ledger.names() if name.startswith(f"{files.PLOTS}/")]
    is_finished = all((store.root / name).exists() for name in (*last.needs, last.receipt, *plots))
    for folder in store.names_in(layout.JOBS):
        for name in store.names_in(folder):
            follows_the_rows = folder in (layout.COLLECTED, layout.TRACKED) and name.endswith(".done.json")
            if name not in current or (follows_the_rows and not is_finished):
                atomic.remove(store.root / name)
    if not is_finished:
        withdraw_finals(store)
    wanted, of_the_report = _visible_files(jobs), (f"{files.PLOTS}/", f"{layout.TRACKS}/") if is_finished else ()
    inputs = {os.path.abspath(path) for movie in last.plan.movies for s in movie.inputs.values() for path in s.paths}
    wanted |= {f"{os.path.relpath(folder, store.root)}/" for path in inputs for folder in (path, os.path.dirname(path))}
    ledger.remove(lambda name: not (name in wanted or _is_perfect(name, wanted) or name.startswith(of_the_report)))


def _is_perfect(name: str, wanted: set[str]) -> bool:
    """Whether it is a frame in a wanted folder. The first release claimed those one by one."""
    return name.endswith(".tif") and f"{os.path.dirname(name)}/" in wanted


def _visible_files(jobs: Iterable[Job]) -> set[str]:
    names = set()
    for job in jobs:
        tasks = [*getattr(job, "tasks", ()), *(job.results if isinstance(job, ScoreJob) else ())]
        names |= {job.log, *(task.log for task in tasks)}
        names |= {f"{task.folder}/" for task in job.tasks} if isinstance(job, PerfectJob) else set()
    return names


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(64).removeprefix(b"\xef\xbb\xbf").replace(b";", b",").replace(b'"', b"")
