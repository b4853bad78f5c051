"""The other evaluators. As a script: `peers.py traccuracy|traccuracy_tables|ctcmetrics TRUTH RESULT` prints JSON."""

import importlib.util
import io
import json
import subprocess
import sys
import warnings
import zipfile
from contextlib import redirect_stdout
from pathlib import Path


def spacr(work):
    """`spacr.timeflows_baseline`, taken from spacr's wheel, which is not installed."""
    source = work / "timeflows_baseline.py"
    if not source.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", work, "spacr"]
        subprocess.run(download, check=True, capture_output=True)
        with zipfile.ZipFile(next(work.glob("spacr-*.whl"))) as wheel:
            source.write_bytes(wheel.read("spacr/timeflows_baseline.py"))
    specification = importlib.util.spec_from_file_location("timeflows_baseline", source)
    module = sys.modules["timeflows_baseline"] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def traccuracy(truth, result):
    from traccuracy import run_metrics
    from traccuracy.loaders import load_ctc_data
    from traccuracy.matchers import CTCMatcher
    from traccuracy.metrics import CTCMetrics

    graphs = (load_ctc_data(str(folder), run_checks=False) for folder in (truth, result))
    return run_metrics(*graphs, CTCMatcher(), [CTCMetrics()])[0][0]["results"]


def traccuracy_points(sides, radius):
    """Each side is a table of `t, (z,) y, x` and its edges, as pairs of rows."""
    import networkx as nx
    from traccuracy import TrackingGraph, run_metrics
    from traccuracy.matchers import PointMatcher
    from traccuracy.metrics import BasicMetrics, DivisionMetrics, TrackOverlapMetrics

    def graph(table, edges):
        built = nx.DiGraph()
        built.add_nodes_from(enumerate(table.to_dict("records"), 1))
        built.add_edges_from((edges + 1).tolist())
        return TrackingGraph(built, location_keys=tuple(table.columns[1:]))

    graphs = [graph(*side) for side in sides]
    with warnings.catch_warnings(action="ignore"):
        found = run_metrics(*graphs, PointMatcher(radius), [BasicMetrics(), DivisionMetrics(), TrackOverlapMetrics()])
    return dict(item for metric in found[0] for item in metric["results"].items())


def traccuracy_tables(*files):
    """Of 2-D tables as tragap writes them, at a radius of 3. traccuracy's own loader takes several times as long."""
    import pandas as pd

    tables = map(pd.read_csv, files)
    sides = [
        (rows[["t", "y", "x"]], rows.query("parent_id > 0")[["parent_id", "id"]].to_numpy() - 1) for rows in tables
    ]
    return traccuracy_points(sides, 3)


def ctcmetrics(truth, result, metrics=("DET", "TRA")):
    from ctc_metrics import evaluate_sequence

    return evaluate_sequence(str(result), str(truth.parent), list(metrics), threads=1)


def ctcmetrics_all(truth, result):
    names = "DET TRA LNK CT TF BC CCA BIO OP_CLB HOTA CHOTA IDF1 MOTA"
    return ctcmetrics(truth, result, names.split())


def quietly(peer, *folders):
    with redirect_stdout(io.StringIO()):
        return peer(*folders)


if __name__ == "__main__":
    print(json.dumps(quietly(globals()[sys.argv[1]], *map(Path, sys.argv[2:])), default=float))
