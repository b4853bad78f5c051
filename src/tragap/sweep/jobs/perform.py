"""Does a job's tasks. Each kind imports only what it uses, since imports are most of a light job's time."""

from ..._util import atomic
from ..._util.problems import InputError, describe
from ...trackers import conda
from ..store import Store
from ..tasks import ENVIRONMENT, Done, Failed, Outcomes
from .records import EnvironmentJob, Job, MeasureJob, PerfectJob, RunJob, ScoreJob
from .settling import Settling


def perform(store: Store, job: Job, earlier: Outcomes, threads: int = 1, *, is_salvage: bool = False) -> Outcomes:
    """A salvage runs no program and reads no user's file, but scores whatever the run had finished."""
    settling = Settling(store, job, threads, is_salvage and not isinstance(job, ScoreJob), earlier)
    match job:
        case EnvironmentJob():
            return {} if is_salvage else {ENVIRONMENT: _create_environment(store, job)}
        case RunJob():
            from .running import Running

            with atomic.temporary(store.scratch) as scratch:
                Running(settling, job, scratch).run_all()
        case MeasureJob():
            from .measuring import measure_all

            measure_all(settling, job.tasks)
        case ScoreJob():
            from .scoring import Scorer

            if job.results:
                from .measuring import measure_all

                measure_all(settling, job.results)
            Scorer(settling).score_all(job.tasks)
        case PerfectJob():
            from .exporting import write_all_perfect

            write_all_perfect(settling, job.tasks)
    return settling.outcomes


def _create_environment(store: Store, job: EnvironmentJob) -> Done | Failed:
    try:
        if job.is_forced or not conda.is_created(store.root / job.prefix):
            conda.create(job.conda_file, store.root / job.prefix)
    except (InputError, OSError) as error:
        return Failed(describe(error), job.log)
    return Done(job.prefix)
