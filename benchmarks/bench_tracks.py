"""Tracks in memory and in files, and what is made from a finished sweep, against the nearest plain work."""

import os
import sys
import warnings
from functools import partial

import geff
import numpy as np
import pandas as pd
import tifffile
from skimage.measure import regionprops_table

import tragap
from tragap._util import atomic

import movies
from bench_points import c2c12_tables, real_sides, simulated
from bench_scoring import read_loop
from bench_workflow import configure, linked, run
from timing import DATA, ROOT, TRAGAP, agree, costs, gains, heading, output, race


def tracks(work):
    heading("`detections`, `Tracks`, their files, and `tragap convert`")
    (folder := work / "tracks").mkdir(exist_ok=True)
    _points("astec Pm05", folder, *real_sides(DATA / "astec/Pm05.csv", 0)[0])
    _points("a million simulated points", folder, *simulated(500, 2000)[0])
    crowded = movies.confluent(40, 1024, 16, seed=10, dtype=np.uint16)
    _masks("cellmigration", folder, movies.real_folders("cellmigration", work)[0])
    _masks("simulated confluent", folder, movies.write_tracking(work / "crowded", crowded))
    _masks("simulated markers", folder, movies.write_tracking(work / "more-markers", movies.markers(500, seed=11)))


def _anew(path, write):
    def call():
        atomic.remove(path)
        write(path)

    return call


def _points(name, folder, table, edges):
    build, frames = race(lambda: tragap.Tracks(table, edges), lambda: table.sort_values(list(table)), rounds=3)
    costs(f"{name}: `Tracks` against sorting its table", build, frames)
    made, csv, graph = tragap.Tracks(table, edges), folder / "a.csv", folder / "a.geff"
    made.write(csv)
    rows = pd.read_csv(csv)
    rows.to_parquet(parquet := folder / "a.parquet")
    costs(
        f"{name}: writing CSV against pandas",
        *race(partial(made.write, csv), partial(rows.to_csv, folder / "b.csv"), rounds=3),
    )
    _anew(graph, made.write)()
    held = geff.core_io.read_to_memory(graph, structure_validation=False)
    theirs = _anew(folder / "b.geff", lambda path: geff.core_io.write_arrays(str(path), **held))
    costs(f"{name}: writing GEFF against geff", *race(_anew(graph, made.write), theirs, rounds=3))
    for path, library, read in (
        (csv, "pandas", pd.read_csv),
        (parquet, "pandas", pd.read_parquet),
        (graph, "geff", partial(geff.core_io.read_to_memory, structure_validation=False)),
    ):
        agree(name, len(tragap.read_tracks(path).edges), len(edges))
        times = race(partial(tragap.read_tracks, path), partial(read, path), rounds=3)
        costs(f"{name}: `read_tracks` of {path.suffix}, checked and linked, against {library}", *times)
    script = f"import pandas; pandas.read_csv({str(csv)!r}).to_csv({str(folder / 'b.csv')!r})"
    times = race(
        partial(output, [*TRAGAP, "convert", csv, folder / "b.csv"]),
        partial(output, [sys.executable, "-c", script]),
        rounds=3,
    )
    costs(f"{name}: `tragap convert` from CSV to CSV, against a script with pandas", *times)


def _masks(name, folder, source):
    movie = np.array(tragap.read(source)[0])
    times = race(
        lambda: tragap.detections(movie),
        lambda: [regionprops_table(frame, properties=("label", "centroid", "area")) for frame in movie],
        rounds=2,
    )
    gains(f"{name}: `detections` against scikit-image", *times)
    with warnings.catch_warnings(action="ignore"):  # simulated labels pause
        read = tragap.read_tracks(source)
    build, scan = race(lambda: tragap.Tracks(read.detections, read.edges, movie), lambda: tragap.detections(movie))
    costs(f"{name}: `Tracks` with masks against `detections`", build, scan)

    def rewrite(path):
        path.mkdir()
        for t, frame in enumerate(movie):
            tifffile.imwrite(path / f"{t}.tif", frame, compression="lzw", maxworkers=1)

    made, theirs = tragap.Tracks(read.detections, read.edges, movie), _anew(folder / "theirs", rewrite)
    for target in ("ours", "ours.geff"):
        times = race(_anew(folder / target, made.write), theirs, rounds=3)
        costs(
            f"{name}: writing {'GEFF' if '.' in target else 'a folder'}, against a loop of `tifffile.imwrite`", *times
        )
    for target in ("ours", "ours.geff", "ours.csv"):
        convert = _anew(folder / target, lambda path: output([*TRAGAP, "convert", source, path]))
        times = race(convert, lambda: (read_loop(source), theirs()), rounds=3)
        costs(f"{name}: `tragap convert` to {target}, against loops of `imread` and `imwrite`", *times)


def targets(work):
    heading("`every` and the `tracks` target")
    linker = {"nearest": {"linker": f"{ROOT}/examples/nearest_linker.py:link"}}
    for name, dataset in {
        "the real masks": lambda folder: linked(folder / "data", list(movies.REAL.values()), 2),
        "astec": lambda folder: {"truth": f"{DATA}/astec/{{movie}}.csv"},
    }.items():
        folder, thinned = (work / f"{kind}-{name.replace(' ', '-')}" for kind in ("targets", "every"))
        configure(folder, {"cells": dataset(folder)}, 5, trackers=linker)
        configure(thinned, {"cells": dataset(thinned) | {"every": [1, 2, 4]}}, 5, trackers=linker)
        every, plain = race(partial(run, thinned), partial(run, folder), rounds=2)
        costs(f"{name}: a sweep with `every: [1, 2, 4]` against one without", every, plain)
        costs(f"{name}: then the `tracks` target, against that sweep", run(folder, "tracks", fresh=False), plain)


def view(work):
    heading("`tragap view`, up to napari's event loop, against opening an empty napari")
    if not os.environ.get("DISPLAY"):
        print("| skipped: it needs a display, such as `xvfb-run` gives | | | |")
        return
    script = "import sys, napari; from tragap.cli import main; napari.run = lambda: None; sys.exit(main(sys.argv[1:]))"
    cases = {name: movies.real_folders(name, work) for name in movies.REAL}
    cases["c2c12"] = *c2c12_tables(work), "--radius", 3
    empty, *times = race(
        partial(output, [sys.executable, "-c", "import napari; napari.Viewer()"]),
        *(partial(output, [sys.executable, "-c", script, "view", *words]) for words in cases.values()),
        rounds=2,
    )
    for name, taken in zip(cases, times, strict=True):
        costs(name, taken, empty)
