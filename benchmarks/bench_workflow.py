"""The workflow, from Snakemake's start to the report."""

import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import yaml

from tragap.simulation import write_movie

import movies
import peers
from timing import TRAGAP, agree, costs, gains, heading, once, output, race, report


def configure(folder, datasets, thresholds, **more):
    folder.mkdir(parents=True, exist_ok=True)
    thresholds = np.linspace(0.1, 0.6, thresholds).round(4).tolist()
    (folder / "sweep.yaml").write_text(yaml.safe_dump({"datasets": datasets, "thresholds": thresholds, **more}))


def run(folder, *options, cores=2, fresh=True):
    if fresh:
        for made in ("results", ".snakemake"):
            shutil.rmtree(folder / made, ignore_errors=True)
    return once(lambda: output([*TRAGAP, "run", "sweep.yaml", "--cores", cores, *options], cwd=folder))


def linked(folder, sources, count):
    """A dataset of `count` movies that are links to a few."""
    for number in range(count):
        (folder / f"{number:04}").mkdir(parents=True, exist_ok=True)
        for name, source in zip(("truth", "masks"), sources[number % len(sources)], strict=True):
            (folder / f"{number:04}" / name).unlink(missing_ok=True)
            (folder / f"{number:04}" / name).symlink_to(source.resolve())
    return {"truth": f"{folder}/{{movie}}/truth", "segmentations": {"masks": f"{folder}/{{movie}}/masks"}}


def simulated(work):
    for seed in range(20):
        if not (work / f"simulated/{seed}").exists():
            write_movie(
                work / "simulated", str(seed), shape=(30, 256, 256), cells=50, radius=8, speed=3, flaws=0.05, seed=seed
            )
    return [(work / f"simulated/{seed}_GT/TRA", work / f"simulated/{seed}_SEG") for seed in range(20)]


def _spacr_one(work, name, perfect):
    truth, lineage, segmentation, _ = movies.real(name)
    return peers.spacr(work).score_stitcher(truth, truth if perfect else segmentation, lineage, 0.1)[0]["tra"]


def workflow(work):
    heading("The workflow on real movies")
    folder = work / "real-sweep"
    configure(
        folder, {name: linked(folder / name, [paths], 4) for name, paths in movies.REAL.items()}, 10, convention="spacr"
    )
    ours = min(run(folder) for _ in range(3))
    cases = [(name, perfect) for name in movies.REAL for perfect in (False, True) for _ in range(4)]
    for name in movies.REAL:
        movies.real(name), peers.spacr(work)
    start = time.perf_counter()
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        answers = list(pool.map(_spacr_one, [work] * len(cases), *zip(*cases, strict=True)))
    theirs = time.perf_counter() - start
    scores = pd.read_csv(folder / "results/scores.csv").query("iou_threshold == 0.1")
    for (name, perfect), answer in zip(cases, answers, strict=True):
        agree(name, answer, *scores[(scores.dataset == name) & ((scores.segmentation == "perfect") == perfect)].tra)
    gains(
        "8 movies × 10 thresholds, against spacr on 2 processes (one threshold timed, times ten)",
        ours,
        10 * theirs,
        100,
    )
    report("core time for each movie, with its two segmentations", "", _core_seconds(folder) / 8, " s")


def _core_seconds(folder):
    """One core's time for the jobs alone: a whole run less one that only remakes the report."""
    whole = run(folder, cores=1)
    (folder / "results/report.html").unlink()
    return whole - run(folder, cores=1, fresh=False)


def sweeps(work):
    heading("The workflow on many simulated movies (30 frames of 256 × 256), 20 thresholds")
    for count in (20, 200):
        dataset = linked(work / f"sweep-{count}/data", simulated(work), count)
        configure(work / f"sweep-{count}", {"simulated": dataset}, 20)
    few, many, one_core = race(
        lambda: run(work / "sweep-20"),
        lambda: run(work / "sweep-200"),
        lambda: run(work / "sweep-200", cores=1),
        rounds=2,
    )
    costs("200 movies against 20", many, few, 10)
    gains("200 movies, 2 cores against 1", many, one_core, 1.6)
    (work / "empty").mkdir(exist_ok=True)
    (work / "empty/Snakefile").write_text("rule all:\n    input: []\n")
    idle, start_up = race(
        lambda: run(work / "sweep-200", fresh=False),
        lambda: output([sys.executable, "-m", "snakemake", "--cores", 2], cwd=work / "empty"),
        rounds=3,
    )
    costs("200 movies, nothing to do, against Snakemake's start-up", idle, start_up, 3)
    configure(work / "sweep-1000", {"simulated": linked(work / "sweep-1000/data", simulated(work), 1000)}, 20)
    report("1,000 movies, `--dry-run`", "", run(work / "sweep-1000", "--dry-run", "--quiet"), " s")
