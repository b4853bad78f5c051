"""Runs one job. Its output appears whole, or else a record of why it failed does."""

import json
import traceback
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError, describe
from . import layout
from .records import SCORE, WRITE_PERFECT, Job


def run_job(root: Path, job: Job, threads: int) -> int:
    scratch = root / layout.SCRATCH
    atomic.remove(root / job.failure)
    try:
        with atomic.writing(root / job.output, scratch) as draft:
            _work(root, job, threads, draft)
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        failure = {"cause": describe(error), "truth": False}
        if "truth" in job.task:
            from .measuring import truth_fault

            failure = {"cause": cause, "truth": True} if (cause := truth_fault(job.task["truth"])) else failure
        print(f"failed: {failure['cause']}")
        atomic.write_text(root / job.failure, json.dumps(failure), scratch)
        return 1
    return 0


# Each stage imports only what it uses, since imports are most of a light job's time.
def _work(root: Path, job: Job, threads: int, draft: Path) -> None:
    if job.stage == SCORE:
        from .rows import score

        draft.write_text(json.dumps(score(root, job.task)))
    elif job.stage == WRITE_PERFECT:
        from .programs import write_perfect

        write_perfect(root / job.task["input"], root / job.task["folder"], root / layout.SCRATCH)
        draft.touch()
    else:
        from .measuring import measure

        measure(root, job, threads, draft)
