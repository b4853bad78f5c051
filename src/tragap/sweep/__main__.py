"""What the rules run: `job ROOT DATASET MOVIE NAME THREADS`, or `report ROOT`."""

import os
import sys
from pathlib import Path

# Snakemake caps OpenMP and the BLAS libraries itself.
_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "NUMEXPR_MAX_THREADS", "ZARR_THREADING__MAX_WORKERS", "BLOSC_NTHREADS")


def main(action: str, root: str, *job: str) -> int:
    if action == "report":
        from ..workflow.results import write_report

        write_report(Path(root))
        return 0
    dataset, movie, name, threads = job
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, threads))
    from .jobs import run_job
    from .records import MoviePlan

    return run_job(Path(root), MoviePlan.read(Path(root), dataset, movie).jobs[name], int(threads))


raise SystemExit(main(*sys.argv[1:]))
