"""Small projects on disk, and the workflow run on them."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import yaml

from tragap.simulation import write_movie
from tragap.sweep.layout import TABLES

from helpers import ROOT

TRACKERS = ROOT / "tests/trackers.py"
FORK = {"function": f"{ROOT}/examples/overlap_tracker.py:track"}
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
# With a cluster in sight, every start of Snakemake would ask it for its settings.
NO_CLUSTER = os.environ | {"SLURM_CONF": os.devnull}


class Project:
    """A working directory with `sweep.yaml`, and its outputs under `results`."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"
        self.config = {"thresholds": [0.1, 0.4], "datasets": {}, "trackers": {}}
        folder.mkdir(parents=True, exist_ok=True)

    def simulate(self, dataset="cells", movies=2, **recipe):
        recipe = {"shape": (10, 64, 64), "cells": 12, "radius": 5, "speed": 2, "flaws": 0.1} | recipe
        for number in range(1, movies + 1):
            write_movie(self.folder / "data" / dataset, f"{number:02}", seed=number, **recipe)
        self.config["datasets"][dataset] = {
            "truth": "data/{dataset}/{movie}_GT/TRA",
            "segmentations": {"flawed": "data/{dataset}/{movie}_SEG"},
        }
        return self.config["datasets"][dataset]

    def command(self, *options):
        (self.folder / "sweep.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        return [*SNAKEMAKE, "-s", ROOT / "Snakefile", "--configfile", "sweep.yaml", "--cores", "2", *options]

    def run(self, *options, status=0, **more):
        return self.call(self.command(*options), status, **more)

    def call(self, command, status=0, env=NO_CLUSTER, **more):
        """Returns all that was printed."""
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=300, **more)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr + done.stdout

    def rerun(self, *options, **more):
        """Run, and return the jobs that were started as `(movie, stage, segmentation[.tracker])`."""
        before = self.job_logs()
        self.printed = self.run(*options, **more)
        return {job for job, started in self.job_logs().items() if started - before.get(job, set())}

    def job_logs(self):
        logs = {}
        for log in self.results.glob("logs/*/*/*.log"):
            stage, *stem = log.name.rpartition("-")[0].split(".")
            logs.setdefault((log.parent.name, stage, ".".join(stem[:2])), set()).add(log.stat().st_mtime_ns)
        return logs

    def table(self, name, **where):
        table = pd.read_csv(self.results / f"{name}.csv", dtype={"movie": str})
        return table[np.all([table.index >= 0, *(table[column] == value for column, value in where.items())], axis=0)]

    def row(self, name, **where):
        (row,) = self.table(name, **where).itertuples()
        return row

    def csv_bytes(self):
        return {name: (self.results / name).read_bytes() for name in TABLES}

    def page(self):
        return (self.results / "report.html").read_text()
