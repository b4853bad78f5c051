"""`tragap run`: Snakemake on the workflow that came with the package."""

import os
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from .._util import bundle
from .._util.problems import InputError
from ..sweep.config.file import read_config_file

_TARGETS = ("all", "perfect_masks", "tracks")


def run(options: Namespace) -> int:
    given: list[str] = options.arguments
    # Options that come later override these.
    command = [
        "--snakefile",
        str(bundle.ROOT / "Snakefile"),
        "--workflow-profile",
        str(bundle.ROOT / "profiles/default"),
    ]
    if (place := _config_place(given)) is not None:
        read_config_file(Path(given[place]))
        command = ["--configfile", given.pop(place), *command]
    given = [part for word in given for part in (word.split("=", 1) if word.startswith("--profile=") else [word])]
    for index, word in enumerate(given[1:], 1):
        if given[index - 1] == "--profile" and word == "slurm" and not Path("slurm/config.yaml").is_file():
            given[index] = str(bundle.ROOT / "workflow" / "profiles" / "slurm")
    if not _has(given, "--profile", "--executor", "-e") and "SNAKEMAKE_PROFILE" not in os.environ:
        command += ["--max-jobs-per-timespan", "10000/1s"]  # the usual limit protects a cluster's scheduler
        command += [] if _has(given, "--cores", "-c", "--jobs", "-j") else ["--cores", "all"]
    if not _has(given, "--dry", "-n"):
        command = ["--quiet", "host", "reason", *command]
    if not _has(given, "--directory", "-d"):
        _check_working_directory()
    # Snakemake takes this process's place, so that signals and the exit status need no passing on.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "tragap.cli.launch", *command, *given])


def _has(words: list[str], *options: str) -> bool:
    return any(word.startswith(options) for word in words)


def _check_working_directory() -> None:
    try:
        tempfile.TemporaryFile(dir=".snakemake" if os.path.isdir(".snakemake") else ".").close()
    except OSError as error:
        raise InputError(
            f"the working directory {os.getcwd()} cannot be written to ({error.strerror}), and Snakemake keeps its "
            "records there, in .snakemake; run from another folder, with the config's paths made to fit"
        ) from None


def _config_place(words: list[str]) -> int | None:
    """The config comes first, or else has a config's suffix and is no option's value."""
    if words and not words[0].startswith("-") and words[0] not in _TARGETS:
        return 0
    for index, word in enumerate(words):
        if word.startswith("--configfile"):
            break
        if word.lower().endswith((".yaml", ".yml", ".json")) and "=" not in word and "profile" not in words[index - 1]:
            return index
    return None
