"""Where everything lies under `output`. Paths here are relative to it."""

import hashlib
import json
import re
from typing import Any

TABLES = ("scores.csv", "gaps.csv", "summary.csv", "comparisons.csv", "by_length.csv", "errors.csv")
PAGE = "report.html"
FINALS = (*TABLES, PAGE)
REPORT_LOG = "logs/report.log"

WORK = ".tragap"
SCRATCH = f"{WORK}/scratch"
PLAN = f"{WORK}/plan.json"
WRITTEN = f"{WORK}/written.json"
SUMMARY = f"{WORK}/summary.txt"
FINISHED = f"{WORK}/finished"  # holds the plan's key once the outputs are complete and nothing failed
LOCK = f"{WORK}/lock"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """A name as a safe file name and wildcard. Names that differ only in case differ here too."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40].strip("-")
    return name if plain == name else f"{plain}_{digest(name)[:6]}"


def folder_name(name: str) -> str:
    """A name as it is, unless it cannot name a folder."""
    return slug(name) if "/" in name or name in (".", "..") else name


def job_output(stage: str, dataset: str, movie: str, job: str) -> str:
    return f"{WORK}/{stage}/{dataset}/{movie}/{job}"


def job_log(stage: str, dataset: str, movie: str, job: str) -> str:
    return f"logs/{dataset}/{movie}/{stage}.{job}.log"


def movie_plan(dataset: str, movie: str) -> str:
    return f"{WORK}/plans/{dataset}/{movie}.json"


def perfect_masks(dataset: str, movie: str) -> str:
    return f"perfect/{folder_name(dataset)}/{folder_name(movie)}"
