"""Gathers how every task ended, once all jobs have."""

from msgspec import Struct

from ...trackers.reads import overtaken
from ...trackers.states import Contents
from ..records import Plan
from ..store import Store
from ..tasks import Done, Failed, Outcomes
from .records import CollectJob


class Collected(Struct):
    plan: Plan
    outcomes: Outcomes


def collect(store: Store, job: CollectJob, outcomes: Outcomes) -> Collected:
    """A program that was edited during the run has rows from two versions. Those of the outdated one fail."""
    contents = Contents()
    for logs in job.runs.values():
        done = {task: end for task in logs if isinstance(end := outcomes.get(task), Done)}
        reads = [list(filter(None, map(store.reads, end.reads))) for end in done.values()]
        for task, path in zip(done, overtaken(reads, contents), strict=True):
            if path:
                outcomes[task] = Failed(
                    f"{path} changed during the run, so this result is of another version", logs[task]
                )
    return Collected(job.plan, outcomes)
