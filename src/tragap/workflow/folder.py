"""Keeps the output folder true to the plan: nothing of another config or other inputs may pass for this run's."""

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


def withdraw_outdated(store: Store, jobs: Sequence[Job], last: CollectJob) -> None:
    """Results of what has left the config stay in the store, out of sight, since they may have cost hours."""
    current = {name for job in jobs for name in (job.file, job.receipt)}
    is_finished = all((store.root / name).exists() for name in (*last.needs, last.receipt))
    for folder in store.names_in(layout.JOBS):
        for name in store.names_in(folder):
            follows_report = name.startswith((layout.COLLECTED, layout.TRACKED)) and name.endswith(".done.json")
            if (not is_finished and follows_report) or (name not in current and not name.startswith(layout.TRACKED)):
                atomic.remove(store.root / name)
    wanted = _visible_files(jobs)
    if not is_finished:
        for name in (layout.SUMMARY, layout.GATE, layout.PASSED, *files.FINALS):
            atomic.remove(store.root / name)
    of_the_report = (f"{files.PLOTS}/", f"{layout.TRACKS}/") if is_finished else ()
    Ledger(store).remove(
        lambda name: not (name in wanted or f"{Path(name).parent}/" in wanted or name.startswith(of_the_report))
    )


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
