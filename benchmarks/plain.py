"""A sweep's work as a user would write it, in one process: `plain.py demo FOLDER`, or `plain.py grid sweep.yaml`."""

import runpy
import sys
from pathlib import Path

import numpy as np
import yaml

import tragap

EXAMPLES = Path(__file__).parents[1] / "examples"


def grid(file):
    """Prints the mean TRA of a function's settings on the perfect segmentation and on one other."""
    config = yaml.safe_load(Path(file).read_text())
    (dataset,), (tracker,) = config["datasets"].values(), config["trackers"].values()
    place, _, name = tracker["function"].rpartition(":")
    track, tras = runpy.run_path(place)[name], []
    for movie in dataset["movies"]:
        truth, lineage = tragap.read(dataset["truth"].format(movie=movie))
        scorer = tragap.Scorer(truth, lineage, metrics="all")
        for path in (dataset["truth"], *dataset["segmentations"].values()):
            masks = np.array(tragap.read(path.format(movie=movie))[0], np.int32)
            tras += [scorer.score(*track(masks, **params))["tra"] for params in tracker["settings"]]
    print(np.mean(tras))


def demo(folder):
    """Simulates the demo's movies, and scores every setting. Prints the stitchers' mean TRA."""
    import pandas as pd

    from tragap.sweep import demo

    config, tras = demo.config(), []
    track = runpy.run_path(EXAMPLES / "overlap_tracker.py")["track"]
    link = runpy.run_path(EXAMPLES / "nearest_linker.py")["link"]
    for name, dataset in config["datasets"].items():
        demo.simulate(name, place := Path(folder, name))
        for path in sorted(place.glob("*_GT")):
            truth, lineage = tragap.read(path)
            scorer = tragap.Scorer(truth, lineage, metrics="all")
            for masks in (truth, tragap.read(str(path).replace("_GT", "_SEG"))[0]):
                tras += list(scorer.sweep(masks, config["thresholds"])["tra"])
                scorer.score(*track(np.array(masks, np.int32)))
        for path in sorted(place.glob("*_truth.csv")):
            truth = tragap.read_tracks(path)
            scorer = tragap.Scorer(truth, metrics="all", radius=dataset["radius"])
            for table in (truth.detections[["t", "y", "x"]], pd.read_csv(str(path).replace("_truth", "_detections"))):
                tras += list(scorer.sweep(table, reaches=[0.25, 0.5, 1, 2])["tra"])
                scorer.on(table).score(link(table))
    print(np.mean(tras))


{"grid": grid, "demo": demo}[sys.argv[1]](sys.argv[2])
