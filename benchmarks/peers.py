"""The other evaluators. As a script: `peers.py traccuracy|ctcmetrics TRUTH RESULT` prints JSON."""

import importlib.util
import io
import json
import subprocess
import sys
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
