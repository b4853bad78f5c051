"""Where everything lies under `output`. Paths here are relative to it."""

from .._util.file_names import folder_name

WORK = ".tragap"
JOBS = f"{WORK}/jobs"
RESULTS = f"{WORK}/results"
READS = f"{WORK}/reads"
ENVIRONMENTS = f"{WORK}/environments"
SCRATCH = f"{WORK}/scratch"
LOCK = f"{WORK}/lock"
WRITTEN = f"{WORK}/written.json"
FILLED = f"{WORK}/filled"
HINTS = f"{WORK}/hints.json"
COLLECTED = f"{JOBS}/collect"
SALVAGED = f"{COLLECTED}/salvaged.done.json"  # in place of the receipt, after a failure
TRACKED = f"{JOBS}/tracks"
SUMMARY = f"{WORK}/summary.txt"
GATE = f"{WORK}/gate.txt"  # why the run fails under fail_if_worse; empty if it does not
PASSED = f"{WORK}/passed"

DOWNLOADS, SIMULATED, TRACKS = "downloads", "simulated", "tracks"


def job_file(rule: str, batch: str) -> str:
    return f"{JOBS}/{rule}/{batch}.job.json"


def receipt(rule: str, batch: str) -> str:
    return f"{JOBS}/{rule}/{batch}.done.json"


def job_log(rule: str, batch: str) -> str:
    return f"logs/{rule}.{batch}.log"


def perfect_masks(dataset: str, movie: str) -> str:
    return f"perfect/{folder_name(dataset)}/{folder_name(movie)}"


def tracks(*names: str) -> str:
    return "/".join([TRACKS, *map(folder_name, names)])
