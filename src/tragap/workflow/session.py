"""What the Snakefile sees of a sweep. Planning waits until Snakemake asks for a target's inputs."""

import atexit
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._util import atomic
from .._util.problems import InputError, describe
from ..report import files
from ..sweep import demo, layout, lock
from ..sweep.config.file import read_config_file
from ..sweep.config.resolve import resolve
from ..sweep.jobs.records import AnyJob, Job, ReportJob, TracksJob
from ..sweep.plan.provided import missing_datasets
from ..sweep.plan.rules import Rule, program_rules
from ..sweep.store import Store
from . import folder
from .invocation import Invocation

if TYPE_CHECKING:
    from ..sweep.plan.planner import Planner

_REPORT = ReportJob(rule="report", batch="all", what="Writing the tables and the report")
_TRACKS = TracksJob(rule="tracks", batch="all", what="Writing each best setting's tracks")


@contextmanager
def _mistakes_end_the_run() -> Iterator[None]:
    """A user's mistake is one line, which Snakemake would bury in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"tragap: {describe(error)}", file=sys.stderr)
        raise SystemExit(2) from None


class Session:
    def __init__(self, workflow: Any, config: Mapping[str, Any], checkpoints: Any) -> None:
        self._invocation, self._checkpoints = Invocation(workflow), checkpoints
        self._is_demo = "datasets" not in config and not self._invocation.config_files
        with _mistakes_end_the_run():
            for file in self._invocation.config_files:
                read_config_file(Path(file))
            self.config = resolve(demo.config() | dict(config) if self._is_demo else config)
        self._store = Store(self._invocation.moved(self.config["output"]))
        self._jobs: dict[tuple[str, str], Job] = {(job.rule, job.batch): job for job in (_REPORT, _TRACKS)}
        self._is_locked = self._wants_report = self._wants_tracks = False
        self.programs = program_rules(self.config)
        self.finals = [self.path(name) for name in files.FINALS]

    # What rules declare

    def path(self, *parts: str) -> str:
        return "/".join(parts if self.config["output"] == "." else [self.config["output"], *parts])

    def receipt(self, rule: str, batch: str = "{batch}") -> str:
        return self.path(layout.receipt(rule, batch))

    def log(self, rule: str, batch: str = "{batch}") -> str:
        return self.path(layout.job_log(rule, batch))

    def params(self, rule: str) -> dict[str, Any]:
        """The Python to run, the file that describes the job, and what to say of it."""
        return {
            "python": sys.executable,
            "job": lambda wildcards: str(self._store.root / self._job(rule, wildcards).file),
            "what": lambda wildcards: self._job(rule, wildcards).what,
        }

    def requests(self, rule: Rule | str) -> dict[str, Callable[..., Any]]:
        asking = Rule(rule) if isinstance(rule, str) else rule

        def request(resource: str) -> Callable[..., Any]:
            return lambda wildcards, attempt: asking.request(resource, self._job(asking.name, wildcards), attempt)

        return {resource: request(resource) for resource in asking.resources}

    def needs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: [self.path(name) for name in self._job(rule, wildcards).needs]

    def data(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: list(
            filter(self._suits_snakemake, map(os.path.abspath, self._job(rule, wildcards).data))
        )

    def own_environment(self, wildcards: Any) -> str | None:
        """The conda environment that tragap is installed in, if it is one. Snakemake needs conda to describe it."""
        return sys.prefix if os.path.isdir(f"{sys.prefix}/conda-meta") and shutil.which("conda") else None

    # The targets' inputs

    def datasets(self, wildcards: Any) -> list[str]:
        return list(map(self.path, self._missing_datasets()))

    def collected(self, wildcards: Any) -> list[str]:
        if self._missing_datasets() and self._invocation.runs_jobs:
            with _mistakes_end_the_run():  # or Snakemake would see no need for the download
                folder.refuse_foreign_finals(self._store.root)
                folder.withdraw_finals(self._store)
        planner = self._planner_once_data_is_there()
        if not self._wants_report:
            with _mistakes_end_the_run():
                self._prepare_report(planner)
        return [self.path(planner.collect.receipt)]

    def reported(self, wildcards: Any) -> list[str]:
        self._wants_tracks = True
        self.collected(wildcards)
        if self._invocation.runs_jobs and not self._store.holds(_TRACKS.receipt):
            atomic.remove(self._store.root / _TRACKS.receipt)
        return self.finals

    def perfect_masks(self, wildcards: Any) -> list[str]:
        return [self.path(job.receipt) for job in self._planner_once_data_is_there().perfect_jobs]

    def report_what_finished(self) -> None:
        """After a failure Snakemake skips the report, which has to show that failure."""
        from .execution import execute, salvage

        if self._wants_report and not (self._store.root / self._planner.collect.receipt).exists():
            with _mistakes_end_the_run():
                salvage(self._store, self._planner.jobs, self._planner.collect)
                for job in (_REPORT, *([_TRACKS] if self._wants_tracks else [])):
                    execute(self._store, job)

    def _planner_once_data_is_there(self) -> Planner:
        """A dataset's movies are known only when it has been downloaded or simulated."""
        for job in self._missing_datasets().values():
            getattr(self._checkpoints, job.rule).get(batch=job.batch)
        return self._planner

    def _missing_datasets(self) -> dict[str, Job]:
        missing = missing_datasets(self.config, self._store.root, self._is_demo)
        with _mistakes_end_the_run():
            self._add([job for job in missing.values() if (job.rule, job.batch) not in self._jobs])
        return missing

    @cached_property
    def _planner(self) -> Planner:
        from ..sweep.plan.planner import Planner

        store, asked = self._store, self._invocation
        with _mistakes_end_the_run():
            if (store.root / layout.WORK).exists():  # else a mistake in the config would leave a folder behind
                self._lock()
            planner = Planner(
                demo.located(self.config, store.root) if self._is_demo else self.config,
                store,
                is_demo=self._is_demo,
                cores=asked.cores,
                attempts=asked.attempts,
                is_forced=asked.is_forced,
            )
            self._add(planner.jobs)
            if asked.runs_jobs:
                store.save(layout.HINTS, planner.hints)
        return planner

    def _prepare_report(self, planner: Planner) -> None:
        folder.refuse_foreign_finals(self._store.root)
        self._add([planner.collect, _REPORT, _TRACKS])
        self._wants_report = True
        if self._invocation.runs_jobs:
            folder.withdraw_outdated(self._store, list(self._jobs.values()), planner.collect)
            atexit.register(self._print_summary)  # after Snakemake's last words

    def _print_summary(self) -> None:
        with suppress(FileNotFoundError):
            print((self._store.root / layout.SUMMARY).read_text(encoding="utf-8"), end="")

    def _add(self, jobs: list[Job]) -> None:
        self._jobs |= {(job.rule, job.batch): job for job in jobs}
        if jobs and self._invocation.runs_jobs:
            self._lock()
            folder.save_jobs(self._store, jobs)

    def _lock(self) -> None:
        if self._invocation.runs_jobs and not self._is_locked:
            lock.take(self._store.root)
            self._is_locked = True

    def _job(self, rule: str, wildcards: Any) -> Job:
        key = rule, wildcards.get("batch", "all")
        if key not in self._jobs:  # on a cluster's node
            self._jobs[key] = self._store.load(layout.job_file(*key), AnyJob)
        return self._jobs[key]

    def _suits_snakemake(self, path: str) -> bool:
        """It would stop the whole run at a missing input, at braces, and at a date in the future."""
        with suppress(OSError):
            is_ours = Path(path).is_relative_to(self._store.root.absolute())
            return not is_ours and not {"{", "}"} & set(path) and os.stat(path).st_mtime < time.time()
        return False
