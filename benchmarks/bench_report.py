"""The report of a large sweep: its size, and its time against a whole sweep of the first release."""

import sys
import time

import pandas as pd

from bench_overhead import cpu, sweep
from bench_workflow import configure, linked, simulated
from timing import ROOT, agree, costs, first_release, heading, report

BUILD = """
from pathlib import Path
from tragap.report.build import build
from tragap.workflow.results import open_sweep
build(open_sweep("results"), Path("again"))
"""


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def large_sweep(work):
    """Runs it, and returns its folder and datasets. Each tracker's reach gives it errors of its own."""
    folder = work / "report"
    datasets = {f"dataset-{n}": linked(folder / f"data-{n}", simulated(work), 20) for n in range(10)}
    linker = f"{ROOT}/examples/nearest_linker.py:link"
    trackers = {f"nearest-{far}": {"linker": linker, "params": {"max_distance": far}} for far in (8, 10, 12, 16, 24)}
    configure(folder, datasets, 20, trackers=trackers)
    sweep(folder, "sweep.yaml")
    return folder, datasets


def reports(work):
    heading("The report for 10 datasets × 20 simulated movies × 5 trackers and the stitcher")
    folder, datasets = large_sweep(work)
    (ours, _), our_wait = timed(lambda: cpu([sys.executable, "-c", BUILD], cwd=folder))
    configure(work / "report-before", datasets, 20)
    before = first_release(work)
    (theirs, old), their_wait = timed(lambda: sweep(work / "report-before", "sweep.yaml", env=before))
    rows = pd.read_csv(folder / "again/scores.csv")
    agree("the stitcher", rows[rows.tracker == "iou-stitcher"].tra.mean(), old.tra.mean())
    what = "tables, plots and page, against a sweep of the stitcher alone in the first release"
    costs(f"{what} on 2 cores", our_wait, their_wait, 0.25)
    costs("the same in CPU time", ours, theirs, 0.25)
    report("report.html", "", (folder / "again/report.html").stat().st_size / 1e6, " MB", at_most=10)
