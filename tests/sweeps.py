"""Small projects on disk, and the workflow run on them."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from tragap.report.files import TABLES
from tragap.simulation import write_movie
from tragap.sweep.config.resolve import resolve
from tragap.sweep.plan.planner import Planner
from tragap.sweep.store import Store

from helpers import ROOT

TRACKERS = ROOT / "tests/trackers.py"
FORK = {"function": f"{ROOT}/examples/overlap_tracker.py:track"}
NEAREST = {"linker": f"{ROOT}/examples/nearest_linker.py:link"}
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
# With a cluster in sight, every start of Snakemake would ask it for its settings.
NO_CLUSTER = os.environ | {"SLURM_CONF": os.devnull}
STEPS = {"kept": "run", "tables": "measure", "rows": "score"}
SPY = """
import imagecodecs

def spy(name, decode):
    def decoding(*arguments, **options):
        with open({log!r}, "a") as log:
            print(name, file=log)
        return decode(*arguments, **options)
    setattr(imagecodecs, name, decoding)

for name in ("tiff_decode", "lzw_decode"):
    spy(name, getattr(imagecodecs, name))
"""


def planned(project, **options):
    """Its plan, made in this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        return Planner(resolve(project.config), Store(Path("results")), **options)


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

    def make(self, *targets):
        command = self.command()
        return self.call([*command[:5], *targets, *command[5:]])

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(dedent(text))

    def run(self, *options, status=0, jobs_only=False, **more):
        """With `jobs_only` it is several times quicker, and only scores.csv and timings.csv are written."""
        command = self.command(*options)
        return self.call(
            [sys.executable, "-P", ROOT / "tests/drive.py", *options] if jobs_only else command, status, **more
        )

    def call(self, command, status=0, env=NO_CLUSTER, **more):
        """Returns all that was printed."""
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=300, **more)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr + done.stdout

    def rerun(self, *options, **more):
        """Run, and return the work that was done as `(movie, step, segmentation[.tracker])`."""
        before = self.stored()
        self.printed = self.run(*options, **more)
        return {
            (path.parts[-3], STEPS[path.name.partition("-")[0]], ".".join(path.parent.name.split(".")[:2]))
            for path, _ in self.stored().items() - before.items()
        }

    @contextmanager
    def watching_pixels(self):
        """Gives an `environment` in which each call to decode a TIFF adds to `frames`."""
        spy = self.folder / "spy"
        spy.mkdir(exist_ok=True)
        (spy / "decoded").write_text("")
        (spy / "sitecustomize.py").write_text(SPY.format(log=str(spy / "decoded")))
        path = os.pathsep.join(filter(None, [str(spy), os.environ.get("PYTHONPATH")]))
        yield (seen := SimpleNamespace(environment=NO_CLUSTER | {"PYTHONPATH": path}))
        seen.frames = (spy / "decoded").read_text().split()

    def stored(self):
        return {path: path.stat().st_mtime_ns for path in self.results.glob(".tragap/results/*/*/*/*")}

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
