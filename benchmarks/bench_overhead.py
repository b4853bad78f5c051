"""What a sweep costs beyond the work in it, in CPU time of all processes."""

import os
import resource
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import movies
from bench_workflow import configure, linked, run, simulated
from timing import ROOT, TRAGAP, agree, costs, first_release, gains, heading, output, report, seconds

PLAIN = [sys.executable, Path(__file__).with_name("plain.py")]
ONE_THREAD = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def cpu(command, **options):
    """The CPU seconds of a command and all that it starts, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = output(command, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def sweep(folder, *config, **options):
    """The CPU seconds of a sweep from nothing, and its rows."""
    for made in ("results", ".snakemake"):
        shutil.rmtree(folder / made, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    taken = cpu([*TRAGAP, "run", *config, "--cores", 2], cwd=folder, **options)[0]
    return taken, pd.read_csv(folder / "results/scores.csv")


def overhead(work):
    heading("A sweep against the same work in one process, in CPU time")
    grid(work)
    demo(work)


def reruns(work):
    heading("A rerun after one tracker's edit, in a sweep of five, on one core")
    for what, sources in {
        "2 real movies": list(movies.REAL.values()),
        "4 simulated movies": simulated(work)[:4],
        "20 simulated movies": simulated(work),
    }.items():
        folder = work / f"rerun-{what.replace(' ', '-')}"
        trackers = {f"mine-{n}": {"linker": f"mine_{n}.py:link", "params": {"max_distance": [8, 16]}} for n in range(5)}
        configure(folder, {"cells": linked(folder / "data", sources, len(sources))}, 5, trackers=trackers)
        for n in range(5):
            shutil.copy(ROOT / "examples/nearest_linker.py", folder / f"mine_{n}.py")
        run(folder)
        rounds = []
        for edit in range(3):
            with (folder / "mine_0.py").open("a") as file:
                file.write(f"EDIT = {edit}\n")
            taken = run(folder, cores=1, fresh=False)
            rounds.append(
                (taken, pd.read_csv(folder / "results/timings.csv").query("tracker == 'mine-0'").seconds.sum())
            )
        taken, own = min(rounds)
        measured = f"{seconds(taken)} against {seconds(own)}"
        report(f"{what}: beyond 1.15× the tracker's own time", measured, taken - 1.15 * own, " s", at_most=5)


def grid(work):
    folder = work / "grid"
    dataset = linked(folder / "data", simulated(work), 2) | {"movies": ["0000", "0001"]}
    settings = [{"cutoff": cutoff} for cutoff in np.linspace(0.5, 0.95, 20).round(3).tolist()]
    tracker = {"function": f"{ROOT}/examples/laptrack_tracker.py:track", "settings": settings}
    configure(folder, {"simulated": dataset}, 5, trackers={"laptrack": tracker})
    (ours, rows), (loop, printed) = (
        sweep(folder, "sweep.yaml"),
        cpu([*PLAIN, "grid", folder / "sweep.yaml"], env=ONE_THREAD),
    )
    agree("laptrack", float(printed), rows.query("tracker == 'laptrack'").tra.mean())
    measured = f"{seconds(ours)} against {seconds(loop)}"
    report(
        "20 laptrack settings on 2 movies, less 4 s, against a plain loop", measured, (ours - 4) / loop, at_most=1.15
    )


def demo(work):
    def plain():
        shutil.rmtree(work / "plain", ignore_errors=True)
        (work / "plain").mkdir()
        return cpu([*PLAIN, "demo", work / "plain"], env=ONE_THREAD)

    def building():
        script = "import sys; from pathlib import Path; from tragap.report.build import build;"
        script += "from tragap.workflow.results import open_sweep; build(open_sweep('results'), Path('again'))"
        return cpu([sys.executable, "-c", script], cwd=work / "demo", env=ONE_THREAD)[0]

    rounds = [(sweep(work / "demo"), plain(), building()) for _ in range(3)]
    ((_, rows), (_, printed), _) = rounds[0]
    agree("the demo", float(printed), rows[rows.tracker.str.endswith("stitcher")].tra.mean())
    ours, loop, built = (min(times) for times in zip(*((a[0], b[0], c) for a, b, c in rounds), strict=True))
    costs("the demo, against simulating, tracking and scoring alone", ours, loop, 4)
    costs("the demo, against that and building its report", ours, loop + built)


def upgrade(work):
    heading("A sweep against the first release, in CPU time")
    folder = work / "sweep-200"
    configure(folder, {"simulated": linked(folder / "data", simulated(work), 200)}, 20)
    (ours, rows), (theirs, old) = (sweep(folder, "sweep.yaml", env=env) for env in (None, first_release(work)))
    agree("200 movies", rows.tra.mean(), old.tra.mean())
    gains("200 movies × 20 thresholds", ours, theirs, 3)
