"""Turns a config into a plan and its jobs."""

import json
import os
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from ..._util import atomic, limits
from ..._util.digests import digest
from ..._util.problems import InputError, check_choice, within
from ...measures.catalog import MEASURES, SCORES, resolve_metrics
from .. import layout, versions
from ..config.programs import has_own_masks, is_run
from ..config.resolve import trackers_of
from ..config.schema import Config
from ..jobs.download import without_secrets
from ..jobs.records import CollectJob, Job, PerfectJob, RunJob
from ..ledger import Ledger
from ..records import Plan
from ..store import Store
from .dataset import Dataset
from .inputs import check_patterns
from .jobs import JobPlanner
from .movie import MoviePlanner
from .programs import runnable
from .rules import rule_of
from .sizes import Size, Sizes
from .work import Work


class Hints(Struct):
    """What an earlier plan found. It only saves time."""

    sizes: dict[str, Size] = {}
    cores: dict[str, int] = {}


class Planner:
    """It writes nothing. `is_forced` tells the rules that Snakemake was asked to run again."""

    def __init__(
        self,
        config: Config,
        store: Store,
        *,
        is_demo: bool = False,
        cores: int = 1,
        attempts: int = 1,
        is_forced: Callable[[str], bool] = lambda rule: False,
    ) -> None:
        with within("config.metrics"):
            resolve_metrics(config["metrics"], True)
        with within("config.rank_by"):
            check_choice("score", config["rank_by"], SCORES)
        self._config, self.hints = config, store.load(layout.HINTS, Hints) or Hints()
        sizes = Sizes(self.hints.sizes)
        trackers = {
            name: runnable(f"config.trackers.{name}", name, keys, rule_of(keys, name), store.root)
            for name, keys in config["trackers"].items()
            if is_run(keys)
        }
        self._datasets = [Dataset(name, config, store.root, sizes, trackers) for name in config["datasets"]]
        limits.check("config", sum(map(_result_count, self._datasets)), limits.RESULTS, "results to score")
        self.plan, work = Plan(json.dumps(_shareable(config)), is_demo, [], []), Work()
        for dataset in self._datasets:
            for movie in dataset.planned_movies():
                self.plan.tracked += MoviePlanner(work, dataset, movie, len(self.plan.movies)).plan()
                self.plan.movies.append(movie)
        sources = [source for movie in self.plan.movies for source in movie.inputs.values()]
        _refuse_overlap(store, sorted({path for source in sources for path in source.paths}))
        self._check_rank_by()
        self.jobs = JobPlanner(store, cores, self.hints.cores, attempts, is_forced).jobs(work)
        self.hints.sizes = sizes.found

    @cached_property
    def collect(self) -> CollectJob:
        """Asking for it checks the results, which may not exist until the target `perfect_masks` has run."""
        for name, tracker in self._config["trackers"].items():
            datasets = [dataset for dataset in self._datasets if name in trackers_of(self._config, dataset.name)]
            for key in tracker.keys() & {"results", "perfect_results"}:
                check_patterns(f"config.trackers.{name}.{key}", tracker[key], datasets)
        needs = [job.receipt for job in self.jobs if not isinstance(job, PerfectJob)]
        runs: dict[str, dict[str, str]] = {}
        for job in self.jobs:
            if isinstance(job, RunJob):
                runs.setdefault(job.rule, {}).update({task.id: task.log for task in job.tasks})
        batch = digest([versions.of_report(), self.plan, needs])
        return CollectJob(
            rule="collect", batch=batch, what="Collecting the rows", needs=needs, plan=self.plan, runs=runs
        )

    @property
    def perfect_jobs(self) -> list[Job]:
        return [job for job in self.jobs if isinstance(job, PerfectJob)]

    def _check_rank_by(self) -> None:
        name = self._config["rank_by"]
        is_outlined = any("seg_truth" in movie.inputs for movie in self.plan.movies)
        if name in MEASURES and MEASURES[name].needs_seg_truth and not is_outlined:
            raise InputError(f"config.rank_by: {name} needs seg_truth, which no dataset has")


def _refuse_overlap(store: Store, inputs: list[str]) -> None:
    atomic.refuse_inside(store.root, *inputs)
    written = {os.path.abspath(store.root / name) for name in Ledger(store).names() if name.startswith(layout.TRACKS)}
    for path in inputs if written else ():
        if written & {os.path.abspath(path), os.path.dirname(os.path.abspath(path))}:
            raise InputError(f"{path}: is an input, but also tracks that this sweep rewrites; copy it elsewhere")


def _result_count(dataset: Dataset) -> int:
    def count(keys: Config, key: tuple[str, bool]) -> int:
        return len(dataset.programs[key].settings) if is_run(keys) else 1

    trackers = dataset.trackers(1)
    given = 1 + sum(count(keys, (name, False)) for name, keys in dataset.keys["segmentations"].items())
    own = sum(count(keys, (name, True)) for name, keys in trackers.items() if has_own_masks(keys))
    linkers = sum(count(keys, (name, True)) for name, keys in trackers.items() if not has_own_masks(keys))
    return len(dataset.movies) * len(dataset.keys["every"]) * (given * (1 + linkers) + own)


def _shareable(config: Config) -> Config:
    """The page is made to be mailed, and a link to private data may carry a password or token."""
    datasets = {
        name: dataset | ({"url": without_secrets(dataset["url"])} if "url" in dataset else {})
        for name, dataset in config["datasets"].items()
    }
    return config | {"datasets": datasets}
