"""Tracks that have no masks, and edges scored on masks that are matched once. As a script it scores N points."""

import sys

import numpy as np
import pandas as pd

import tragap

import movies
import peers
from timing import DATA, agree, costs, gains, heading, peak_mb, race, report

OURS = ["edge_precision", "edge_recall", "division_f1", "track_purity", "target_effectiveness"]


def points(work):
    heading("Points and edges")
    _against_traccuracy("c2c12", DATA / "c2c12/truth.csv", 3)
    _against_traccuracy("astec Pm02", DATA / "astec/Pm02.csv", 1)
    for name in movies.REAL:
        _on(name, *movies.real(name))
    for what, small, large in [
        ("1,000 frames against 100, of 1,000 simulated points", (100, 1000), (1000, 1000)),
        ("100,000 simulated points a frame against 10,000", (10, 10_000), (10, 100_000)),
    ]:
        sides = [simulated(*size) for size in (large, small)]
        costs(what, *race(*(lambda side=side: _score(*side, 2, "all") for side in sides), rounds=3), 14)
    peak = peak_mb([sys.executable, __file__, 10**7])
    report(
        "peak memory, ten million simulated points a side, with their tables", "", peak * 2**20 / 1e9, " GB", at_most=3
    )


def damaged(table, edges, radius, rng):
    """Every point moved by a small part of the radius, and one link in fifty cut."""
    moved = {axis: table[axis] + rng.normal(0, radius / 10, len(table)) for axis in "zyx" if axis in table}
    return table.assign(**moved), edges[rng.random(len(edges)) > 0.02]


def simulated(frames, cells):
    """The truth and a result, each as a table and its edges. Cells wander, about 20 pixels apart."""
    rng, room = np.random.default_rng(0), 40 * cells**0.5
    walks = {axis: (rng.uniform(0, room, cells) + rng.normal(0, 1, (frames, cells)).cumsum(axis=0)) for axis in "yx"}
    table = pd.DataFrame({"t": np.arange(frames).repeat(cells)} | {axis: walks.pop(axis).ravel() for axis in "yx"})
    edges = np.arange((frames - 1) * cells)[:, None] + [0, cells]
    return (table, edges), damaged(table, edges, 2, rng)


def _score(truth, result, radius, metrics):
    return tragap.score_tracking(tragap.Tracks(*truth), tragap.Tracks(*result), radius=radius, metrics=metrics)


def real_sides(path, radius):
    """A real truth and a damaged copy, each as a table and its edges."""
    tracks = tragap.read_tracks(path)
    # Points on one spot can be matched either way round, and the two programs need not agree on which.
    table = tracks.detections.filter(["t", "z", "y", "x"])
    table = table.assign(x=table["x"] + 3 * radius * table.duplicated())
    return (table, tracks.edges), damaged(table, tracks.edges, radius, np.random.default_rng(0))


def c2c12_tables(work):
    """Its `real_sides` for a radius of 3, as files."""
    files = work / "c2c12-truth.csv", work / "c2c12-result.csv"
    for side, file in zip(real_sides(DATA / "c2c12/truth.csv", 3), files, strict=True):
        tragap.Tracks(*side).write(file)
    return files


def _against_traccuracy(name, path, radius):
    sides, theirs = real_sides(path, radius), {}
    times = race(
        lambda: _score(*sides, radius, OURS), lambda: theirs.update(peers.traccuracy_points(sides, radius)), rounds=2
    )
    row = _score(*sides, radius, OURS)
    agree(name, row["edge_recall"], theirs["Edge Recall"])
    agree(name, row["target_effectiveness"], theirs["target_effectiveness"])
    gains(f"{name}, {len(sides[0][0]):,} points: building and scoring `Tracks` against traccuracy", *times, 20)


def _on(name, truth, lineage, _, tracked):
    links = tragap.Scorer(truth, lineage).on(tracked)
    before = links.detections.reset_index().groupby("label")["index"].shift().dropna()
    edges = np.column_stack([before.astype(int), before.index])
    agree(name, links.score(edges)["tra"], tragap.score_tracking(truth, tracked, lineage)["tra"])
    times = race(lambda: links.score(edges), lambda: tragap.score_tracking(truth, tracked, lineage), rounds=9)
    gains(f"{name}: `Scorer.on(...).score` against `score_tracking`", *times, 20)


if __name__ == "__main__":
    print(_score(*simulated(1000, int(sys.argv[1]) // 1000), 2, None)["tra"])
