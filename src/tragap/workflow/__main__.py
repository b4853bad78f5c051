"""What every rule runs: `python -m tragap.workflow JOB_FILE [--threads N] [--attempt N]`."""

import argparse
import os
import sys
from pathlib import Path

import msgspec

from .._util.problems import InputError, describe
from .._util.start import spare_the_collector
from ..sweep import layout, lock
from ..sweep.jobs.records import AnyJob
from ..sweep.store import Store
from ..trackers.program import thread_limits
from .execution import execute


def main() -> int:
    spare_the_collector()
    parser = argparse.ArgumentParser(prog="python -m tragap.workflow", description="Run one job of a sweep.")
    parser.add_argument("job", type=Path, help=f"a file under OUTPUT/{layout.JOBS}")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--attempt", type=int, default=1)
    options = parser.parse_args()
    os.environ.update(thread_limits(options.threads))
    root = options.job.parents[layout.job_file("rule", "batch").count("/")]
    lock.end_with_the_run(root)
    try:
        execute(
            Store(root), msgspec.json.decode(options.job.read_bytes(), type=AnyJob), options.threads, options.attempt
        )
    except (InputError, OSError) as error:
        print(f"tragap: {describe(error)}", file=sys.stderr)
        return 1
    return 0


raise SystemExit(main())
