"""Where everything lies under `output`. Paths here are relative to it."""

from .._util.naming import digest as digest
from .._util.naming import folder_name
from .._util.naming import slug as slug
from ..report.files import FINALS as FINALS
from ..report.files import PAGE as PAGE
from ..report.files import TABLES as TABLES

REPORT_LOG = "logs/report.log"

WORK = ".tragap"
SCRATCH = f"{WORK}/scratch"
PLAN = f"{WORK}/plan.json"
WRITTEN = f"{WORK}/written.json"
SUMMARY = f"{WORK}/summary.txt"
FINISHED = f"{WORK}/finished"  # holds the plan's key once the outputs are complete and nothing failed
LOCK = f"{WORK}/lock"


def job_output(stage: str, dataset: str, movie: str, job: str) -> str:
    return f"{WORK}/{stage}/{dataset}/{movie}/{job}"


def job_log(stage: str, dataset: str, movie: str, job: str) -> str:
    return f"logs/{dataset}/{movie}/{stage}.{job}.log"


def movie_plan(dataset: str, movie: str) -> str:
    return f"{WORK}/plans/{dataset}/{movie}.json"


def perfect_masks(dataset: str, movie: str) -> str:
    return f"perfect/{folder_name(dataset)}/{folder_name(movie)}"
