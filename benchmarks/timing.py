"""Side-by-side timing, and the table that the benchmarks print."""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("TRAGAP_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
TRAGAP = [str(Path(sys.executable).with_name("tragap"))]
missed = []


def once(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(*calls, rounds=5):
    """The best time of each call. They take turns, so that all meet the same machine."""
    return [min(times) for times in zip(*([once(call) for call in calls] for _ in range(rounds)), strict=True)]


def output(command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def first_release(work):
    """An environment in which `tragap` is that of commit 9d73be0."""
    if not (folder := work / "first-release").exists():
        output(["git", "-C", ROOT, "archive", "--prefix", "first-release/", "--output", work / "first.tar", "9d73be0"])
        output(["tar", "-xf", "first.tar"], cwd=work)
        output([sys.executable, "-m", "compileall", "-q", folder / "src"])
    return os.environ | {"PYTHONPATH": str(folder / "src")}


def peak_mb(command):
    """Measured from a small process, since a child starts out with its parent's peak."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(output([sys.executable, "-c", script, *command])) / 1024


def agree(what, *answers):
    if any(abs(answer - answers[0]) > 1e-9 for answer in answers):
        raise AssertionError(f"{what}: the answers differ: {answers}")


def heading(title):
    print(f"\n### {title}\n\n| what | measured | figure | target |\n|---|---|---|---|", flush=True)


def report(what, measured, figure, unit="×", *, at_most=None, at_least=None):
    met = (at_most is None or figure <= at_most) and (at_least is None or figure >= at_least)
    target = f"≤ {at_most}{unit}" if at_most else f"≥ {at_least}{unit}" if at_least else ""
    digits = 0 if figure >= 100 else 1 if figure >= 10 else 2
    print(f"| {what} | {measured} | {figure:,.{digits}f}{unit} | {target}{'' if met else ', **missed**'} |", flush=True)
    if not met:
        missed.append(what)


def seconds(value):
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def costs(what, ours, theirs, at_most=None):
    report(what, f"{seconds(ours)} against {seconds(theirs)}", ours / theirs, at_most=at_most)


def gains(what, ours, theirs, at_least=None):
    report(what, f"{seconds(ours)} against {seconds(theirs)}", theirs / ours, "× faster", at_least=at_least)
