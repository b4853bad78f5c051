"""A tracker's conda environment."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError

_ACTIVATION = "tragap-activation.json"  # written last, so it also marks the environment as whole
_OF_THE_SHELL = ("_", "SHLVL", "PWD", "OLDPWD", "PS1", "PATH")


def find_conda() -> str | None:
    return next(
        filter(None, map(shutil.which, [os.environ.get("CONDA_EXE", ""), "conda", "mamba", "micromamba"])), None
    )


def is_created(prefix: Path) -> bool:
    return (prefix / _ACTIVATION).is_file()


def create(file: str, prefix: Path) -> None:
    """An environment cannot be moved, so it is made in place. Activating is slow, so what that does is stored."""
    conda, place = find_conda() or "conda", str(prefix.resolve())
    atomic.remove(prefix)
    sys.stdout.flush()
    # conda's update also creates, and unlike its create (in 26.7) does not take `nodefaults` for a channel to fetch.
    verb = ["update"] if Path(conda).name == "conda" else ["create", "--yes"]
    creating = [conda, "env", *verb, "--quiet", "--prefix", place, "--file", os.path.abspath(file)]
    if subprocess.run(creating, stdin=subprocess.DEVNULL).returncode:
        raise InputError(f"{file}: {Path(conda).name} could not create this environment")
    listing = [conda, "run", "--prefix", place, "env", "-0"]
    lines = os.fsdecode(subprocess.run(listing, check=True, stdout=subprocess.PIPE).stdout).split("\0")
    active = dict(line.split("=", 1) for line in lines if "=" in line)
    changes = {name: value for name, value in active.items() if os.environ.get(name) != value}
    atomic.write_text(prefix / _ACTIVATION, json.dumps({k: v for k, v in changes.items() if k not in _OF_THE_SHELL}))


def activation(prefix: Path) -> dict[str, str]:
    return dict(json.loads((prefix / _ACTIVATION).read_bytes()))
