"""Packs the tasks into jobs, and names each job's output so that Snakemake finds it missing exactly when it is due."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..._util.digests import digest
from .. import layout, versions
from ..jobs.records import Job, MeasureJob, PerfectJob, RunJob, ScoreJob
from ..store import Store
from ..tasks import MeasureTask, ScoreTask, Task
from . import batches
from .work import SCORE, Group, Step, Work


class JobPlanner:
    """`earlier` holds the cores that each group was last spread over, and is brought up to date."""

    def __init__(
        self, store: Store, cores: int, earlier: dict[str, int], attempts: int, is_forced: Callable[[str], bool]
    ) -> None:
        self._store, self._cores, self._earlier = store, cores, earlier
        self._attempts, self._is_forced = attempts, is_forced
        self._receipt_of: dict[str, str] = {}  # by task
        self._generations: dict[str, int] = {}
        for folder in store.names_in(layout.JOBS):
            for name in store.names_in(folder):
                if found := re.fullmatch(r".*\.([0-9a-f]+)\.([0-9]+)\.done\.json", name):
                    self._generations[found[1]] = max(int(found[2]), self._generations.get(found[1], 0))

    def jobs(self, work: Work) -> list[Job]:
        jobs: dict[str, Job] = {}
        for group in sorted(work.groups, key=lambda group: group.step):
            key = repr(tuple(map(str, group)))
            # Other cores would cut other batches, which is no reason to run finished ones again.
            made = list(self._of_group(work, group, self._earlier.get(key, self._cores)))
            is_due = not all((self._store.root / job.receipt).exists() for job in made)
            if is_due and self._earlier.get(key, self._cores) != self._cores:
                made = list(self._of_group(work, group, self._cores))
            if is_due:
                self._earlier[key] = self._cores
            jobs |= {job.receipt: job for job in made}
        return list(jobs.values())

    def _of_group(self, work: Work, group: Group, cores: int) -> Iterator[Job]:
        tasks: list[Any] = list(work.groups[group].values())
        sizes = [work.sizes[task.id] for task in tasks]
        program = work.programs[group.rule] if group.step in (Step.SEGMENT, Step.LINK) else None
        environment = [self._named(program.environment, [])] if program and program.environment else []
        yield from environment
        split = (
            batches.run_batches(tasks, sizes, cores, program)
            if program
            else batches.measuring_batches(tasks, sizes, cores)
        )
        for batch in split:
            sizes = [work.sizes[task.id] for task in batch]
            movies = _counted(len({task.slot.rpartition("/")[0] for task in batch}), "movie")
            common: dict[str, Any] = {"rule": group.rule, "tasks": batch, **batches.requests(sizes, program)}
            job: Job
            if program:
                what = f"Running {program.name} on {movies} ({_counted(len(batch), 'run')})"
                job = RunJob(what=what, program=program.program, data=program.files, **common)
                job.needs = [created.receipt for created in environment]
            elif group.step == Step.MEASURE:
                job = MeasureJob(what=f"Measuring {movies}", data=list(dict.fromkeys(_paths(batch))), **common)
            else:
                job = PerfectJob(what=f"Writing the perfect segmentation of {movies}", **common)
            yield self._named(job, batch)
            if later := [task for first in batch for task in work.followers.get(first.id, {}).values()]:
                scoring = ScoreJob(
                    rule=SCORE.name,
                    what=f"Scoring {program.name + ' on ' if program else ''}{movies}",
                    results=[task for task in later if isinstance(task, MeasureTask)],
                    tasks=[task for task in later if isinstance(task, ScoreTask)],
                    **batches.requests(sizes),  # type: ignore[arg-type]
                )
                yield self._named(scoring, later)

    def _named(self, job: Job, tasks: Sequence[Task]) -> Job:
        """The name ends in a digest of all that is known beforehand, and a generation.

        What a program reads is known only afterwards. When that has been touched, or a task failed, the generation
        goes up. The job then runs again, and does those of its tasks whose stored results no longer hold.
        """
        own = {task.id for task in tasks}
        earlier = (self._receipt_of[other] for task in tasks for other in task.follows if other not in own)
        job.needs = list(dict.fromkeys([*job.needs, *earlier]))
        work = digest([versions.of_rows(), sorted(own), getattr(job, "prefix", ""), job.needs])
        label = tasks[0].slot.rpartition("/")[0].replace("/", ".") if tasks else "environment"
        generation = self._generations.get(work)
        job.batch = f"{label}.{work}.{generation or 1}"
        if generation and not self._store.holds(job.receipt):
            job.batch = f"{label}.{work}.{generation + 1}"
        job.is_forced = self._is_forced(job.rule)
        if isinstance(job, RunJob):
            job.attempts = self._attempts
        self._receipt_of |= dict.fromkeys(own, job.receipt)
        return job


def _paths(tasks: Sequence[MeasureTask]) -> Iterator[str]:
    for task in tasks:
        for source in filter(None, (task.truth.source, task.truth.outlines, task.truth.seg_truth, task.files)):
            yield from source.paths


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
