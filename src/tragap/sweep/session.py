"""What the Snakefile sees of a sweep. Planning waits until Snakemake asks for a target's inputs."""

import atexit
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from .._util.problems import InputError, describe
from . import demo, engine, layout
from .config import resolve
from .config_file import read_config_file
from .records import WRITE_PERFECT, MoviePlan, Plan
from .stages import Stage, stages
from .store import Store


@contextmanager
def _mistakes_end_the_run() -> Iterator[None]:
    """A user's mistake is one line, which Snakemake would bury in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"tragap: {describe(error)}", file=sys.stderr)
        raise SystemExit(2) from None


class Session:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow, self._is_main = workflow, workflow.modifier.is_main_snakefile()
        files = list(workflow.config_settings.configfiles) if self._is_main else []
        self._is_demo = "datasets" not in config and not files
        with _mistakes_end_the_run():
            for file in files:
                read_config_file(Path(file))
            self._config = resolve(demo.config() | dict(config) if self._is_demo else config)
        # A module's prefix moves what the rules declare, and so the folder that the jobs really use.
        self._store = Store(Path(workflow.modifier.modify_path(self._config["output"], "output")))
        self._wants_report = False
        self.stages = stages(self._config)
        self.finals = [self._declared(name) for name in layout.FINALS]
        self.report_log = self._declared(layout.REPORT_LOG)

    def root(self, wildcards: Any) -> str:
        return str(self._store.root)

    def output_of(self, stage: str) -> str:
        return self._declared(layout.job_output(stage, "{dataset,[^/]+}", "{movie,[^/]+}", "{job,[^/]+}"))

    def log_of(self, stage: str) -> str:
        return self._declared(layout.job_log(stage, "{dataset}", "{movie}", "{job}"))

    def needs(self, wildcards: Any) -> list[str]:
        return [self._declared(name) for name in self._movie(wildcards).jobs[wildcards.job].needs]

    def requests(self, stage: Stage) -> dict[str, Callable[..., Any]]:
        def request(resource: str) -> Callable[..., Any]:
            return lambda wildcards, attempt: stage.request(resource, self._movie(wildcards).shape, attempt)

        return {resource: request(resource) for resource in stage.resources}

    def targets(self, wildcards: Any) -> list[str]:
        self.report_inputs(wildcards)
        return self.finals

    def report_inputs(self, wildcards: Any) -> list[str]:
        if not self._wants_report:
            with _mistakes_end_the_run():
                self._prepare_report()
        return [self._declared(job.output) for job in self._plan.jobs if job.stage != WRITE_PERFECT]

    def perfect_masks(self, wildcards: Any) -> list[str]:
        from ..io.ctc import frame_names

        jobs = [
            (movie, job) for movie in self._plan.movies for job in movie.jobs.values() if job.stage == WRITE_PERFECT
        ]
        if self._is_real:
            self._store.claim(
                f"{job.task['folder']}/{name}" for movie, job in jobs for name in frame_names(movie.shape[0])
            )
        return [self._declared(job.output) for _, job in jobs]

    def report_what_finished(self) -> None:
        """After a failure Snakemake skips the report, which has to show that failure."""
        from ..workflow.results import write_report

        if self._wants_report:
            with _mistakes_end_the_run():
                write_report(self._store.root)

    def _prepare_report(self) -> None:
        plan, store = self._plan, self._store
        self._planner.check_results()
        store.refuse_foreign_finals()
        self._wants_report = True
        if not store.is_finished(plan):
            if self._is_real:
                store.withdraw_finals()
            engine.force(self._workflow, os.path.normpath(store.root / layout.PAGE))
        if self._is_real:
            atexit.register(lambda: print(store.read(layout.SUMMARY), end=""))  # after Snakemake's last words

    @property
    def _is_real(self) -> bool:
        return engine.is_executing(self._workflow)

    @cached_property
    def _planner(self) -> Any:
        from .planning import Planner

        config = demo.simulate(self._config, self._store) if self._is_demo else self._config
        return Planner(config, self._store.root, self._store.known_shapes())

    @cached_property
    def _plan(self) -> Plan:
        with _mistakes_end_the_run():
            plan = Plan(self._planner.config, self._planner.movies(), self._is_demo)
            if self._is_real:
                self._store.lock()
                self._store.save(plan)
        if self._is_main:
            engine.adapt(self._workflow)
        return plan

    @cached_property
    def _movies(self) -> dict[tuple[str, str], MoviePlan]:
        return {(layout.slug(movie.dataset), layout.slug(movie.name)): movie for movie in self._plan.movies}

    def _movie(self, wildcards: Any) -> MoviePlan:
        if self._workflow.is_main_process:
            return self._movies[wildcards.dataset, wildcards.movie]
        return MoviePlan.read(self._store.root, wildcards.dataset, wildcards.movie)

    def _declared(self, name: str) -> str:
        return name if self._config["output"] == "." else f"{self._config['output']}/{name}"
