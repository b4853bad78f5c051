"""Runs the benchmarks and prints their tables: `run.py [PART ...]`.

The real movies are looked for in TRAGAP_TEST_DATA. TRAGAP_BENCH_WORK keeps the generated ones between runs.
"""

import os
import platform
import sys
import tempfile
from pathlib import Path

import timing
from bench_commands import commands, memory
from bench_formats import formats
from bench_overhead import overhead, reruns, upgrade
from bench_points import points
from bench_report import reports
from bench_scoring import arrays, calls, files, measures, scale
from bench_tracks import targets, tracks, view
from bench_verdicts import verdicts
from bench_workflow import sweeps, workflow

PARTS = {
    part.__name__: part
    for part in (
        files,
        commands,
        arrays,
        measures,
        points,
        scale,
        memory,
        workflow,
        sweeps,
        overhead,
        reruns,
        upgrade,
        reports,
        formats,
        tracks,
        targets,
        view,
        calls,
        verdicts,
    )
}


def main(names):
    if unknown := set(names) - set(PARTS):
        sys.exit(f"unknown part {min(unknown)}; choose from {', '.join(PARTS)}")
    if not timing.DATA.is_dir():
        sys.exit("set TRAGAP_TEST_DATA to the folder of real movies; see docs/development.md")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(os.environ.get("TRAGAP_BENCH_WORK", temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        for name in names or PARTS:
            PARTS[name](work)
    print(f"\n{len(timing.missed)} targets missed" + "".join(f"\n- {what}" for what in timing.missed))


if __name__ == "__main__":
    main(sys.argv[1:])
