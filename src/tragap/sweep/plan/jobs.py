"""Packs the tasks into jobs, and names each job's output so that Snakemake finds it missing exactly when it is due."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ..._util.digests import digest
from ..._util.naming import counted
from .. import layout, versions
from ..jobs.records import Job, MeasureJob, PerfectJob, RunJob, ScoreJob
from ..store import Store
from ..tasks import MeasureTask, ScoreTask, Task
from . import batches
from .programs import Runnable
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
        tasks = list(work.groups[group].values())
        program = work.programs[group.rule] if group.step in (Step.SEGMENT, Step.LINK) else None
        if program and program.environment:
            yield self._named(program.environment, [])
        for batch in batches.split(tasks, [work.sizes[task.id] for task in tasks], cores, program):
            sizes = [work.sizes[task.id] for task in batch]
            yield self._named(replace(_job(group, batch, program), **batches.requests(sizes, program)), batch)
            if later := [task for first in batch for task in work.followers.get(first.id, {}).values()]:
                yield self._named(replace(_score_job(later, program), **batches.requests(sizes)), later)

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


def _job(group: Group, tasks: list[Any], program: Runnable | None) -> Job:
    if program:
        return RunJob(
            rule=group.rule,
            what=f"Running {program.name} on {_movies(tasks)} ({counted(len(tasks), 'run')})",
            needs=[program.environment.receipt] if program.environment else [],
            data=program.files,
            program=program.program,
            tasks=tasks,
        )
    if group.step == Step.MEASURE:
        data = list(dict.fromkeys(_paths(tasks)))
        return MeasureJob(rule=group.rule, what=f"Measuring {_movies(tasks)}", data=data, tasks=tasks)
    return PerfectJob(rule=group.rule, what=f"Writing the perfect segmentation of {_movies(tasks)}", tasks=tasks)


def _score_job(tasks: list[Task], program: Runnable | None) -> Job:
    return ScoreJob(
        rule=SCORE.name,
        what=f"Scoring {program.name if program else 'the stitcher'} on {_movies(tasks)}",
        results=[task for task in tasks if isinstance(task, MeasureTask)],
        tasks=[task for task in tasks if isinstance(task, ScoreTask)],
    )


def _paths(tasks: Sequence[MeasureTask]) -> Iterator[str]:
    for task in tasks:
        for source in filter(None, (task.truth.source, task.truth.outlines, task.truth.seg_truth, task.files)):
            yield from source.paths


def _movies(tasks: Sequence[Task]) -> str:
    return counted(len({task.slot.rpartition("/")[0] for task in tasks}), "movie")
