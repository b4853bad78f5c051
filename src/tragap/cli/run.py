"""`tragap run`: Snakemake on the workflow that came with the package."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from .._util import bundle
from ..sweep.config_file import read_config_file


def run(options: Namespace) -> int:
    given: list[str] = options.arguments
    # Options that come later override these.
    command = ["--snakefile", str(bundle.ROOT / "Snakefile"), "--scheduler", "greedy"]
    if (place := _config_place(given)) is not None:
        read_config_file(Path(given[place]))
        command = ["--configfile", given.pop(place), *command]
    given = [part for word in given for part in (word.split("=", 1) if word.startswith("--profile=") else [word])]
    for index, word in enumerate(given[1:], 1):
        if given[index - 1] == "--profile" and word == "slurm" and not Path("slurm/config.yaml").is_file():
            given[index] = str(bundle.ROOT / "workflow" / "profiles" / "slurm")
    chosen = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor")
    if not any(word.startswith(chosen) for word in given) and "SNAKEMAKE_PROFILE" not in os.environ:
        command += ["--cores", "all"]
    # Snakemake takes this process's place, so that signals and the exit status need no passing on.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *command, *given])


def _config_place(words: list[str]) -> int | None:
    """The config comes first, or else has a config's suffix and is no option's value."""
    if words and not words[0].startswith("-") and words[0] not in ("all", "perfect_masks"):
        return 0
    for index, word in enumerate(words):
        if word.startswith("--configfile"):
            break
        if word.lower().endswith((".yaml", ".yml", ".json")) and "=" not in word and "profile" not in words[index - 1]:
            return index
    return None
