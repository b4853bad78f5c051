"""Runs a job of any kind, and writes its rule's output."""

from collections.abc import Sequence

from .._util.problems import InputError
from ..sweep import demo, layout
from ..sweep.jobs import records
from ..sweep.jobs.collecting import collect
from ..sweep.jobs.perform import perform
from ..sweep.store import Store
from ..sweep.tasks import Failed, Outcomes


def execute(store: Store, job: records.Job, threads: int = 1, attempt: int = 1) -> None:
    match job:
        case records.SimulateJob():
            with store.writing(f"{layout.SIMULATED}/{job.batch}") as draft:
                demo.simulate(job.batch, draft)
        case records.DownloadJob():
            from ..sweep.jobs.download import fetch

            fetch(job.url, job.sha256, store.root / layout.DOWNLOADS / job.batch, store.scratch)
        case records.CollectJob():
            collected = collect(store, job, store.outcomes(*job.needs))
            _stop_at_failures(collected.outcomes)
            store.save(job.receipt, collected)
        case records.ReportJob():
            from .publishing import write_report

            write_report(store)
        case records.TracksJob():
            from .publishing import write_tracks

            store.save(job.receipt, write_tracks(store))
        case _:
            outcomes = perform(store, job, store.outcomes(*job.needs), threads)
            # Failures go in the receipt, so that the job's other tasks carry on to the report. But while a cluster
            # has retries left, a program may only need the memory or time that the next attempt gets.
            if isinstance(job, records.PerfectJob) or (isinstance(job, records.RunJob) and attempt < job.attempts):
                _stop_at_failures(outcomes)
            store.save(job.receipt, outcomes)


def salvage(store: Store, jobs: Sequence[records.Job], last: records.CollectJob) -> None:
    """Collect what a run that failed or was stopped did finish."""
    outcomes: Outcomes = {}
    for job in jobs:
        if job.receipt in last.needs:
            outcomes |= store.outcomes(job.receipt) or perform(store, job, outcomes, is_salvage=True)
    store.save(layout.SALVAGED, collect(store, last, outcomes))


def _stop_at_failures(outcomes: Outcomes) -> None:
    if failures := list({end.log: end for end in outcomes.values() if isinstance(end, Failed)}.values()):
        more = f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
        raise InputError(f"{failures[0].cause}; see {failures[0].log}{more}")
