"""Runs `sweep.yaml` in one process, with no Snakemake and no report, for tests of what jobs do."""

from pathlib import Path

from tragap.sweep.config.file import read_config_file
from tragap.sweep.config.resolve import resolve
from tragap.sweep.plan.planner import Planner
from tragap.sweep.store import Store
from tragap.workflow import folder
from tragap.workflow.execution import execute, salvage
from tragap.workflow.results import open_sweep

store = Store(Path("results"))
planner = Planner(resolve(read_config_file(Path("sweep.yaml"))), store)
folder.save_jobs(store, planner.jobs)
folder.withdraw_outdated(store, planner.jobs, planner.collect)
for job in planner.jobs:
    if job.receipt in planner.collect.needs and not (store.root / job.receipt).exists():
        execute(store, job)
salvage(store, planner.jobs, planner.collect)
sweep = open_sweep(store.root)
sweep.scores.to_csv(store.root / "scores.csv", index=False)
sweep.timings.to_csv(store.root / "timings.csv", index=False)
