"""Hands masks to outside trackers and segmenters, and takes back what they make."""

import json
import os
import sys
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError
from ..io import ctc
from ..io.frames import names
from ..io.layouts import open_segmentation, open_tracking
from ..io.tracking import Tracking
from ..trackers import function
from ..trackers.command import shell_command
from ..trackers.process import run_program
from ..trackers.shuffle import Shuffled
from .archive import Archive, ArchivedMovie
from .records import Job


def run(root: Path, job: Job, threads: int, scratch: Path) -> Tracking:
    return _call(root, job, scratch) if "function" in job.task else _execute(root, job, threads, scratch)


def write_perfect(stored: Path, folder: Path, scratch: Path) -> None:
    """An existing folder keeps whatever else a user has put in it."""
    with atomic.temporary(scratch) as place:
        _write_shuffled(stored, place / "masks")
        folder.parent.mkdir(parents=True, exist_ok=True)
        if not folder.exists():
            os.rename(place / "masks", folder)
            return
        for stale in folder.glob("mask[0-9][0-9][0-9]*.tif"):
            if stale.stem[4:].isdigit():
                stale.unlink()
        for frame in sorted((place / "masks").iterdir()):
            os.replace(frame, folder / frame.name)


def _write_shuffled(stored: Path, folder: Path) -> Shuffled:
    movie = Shuffled(ArchivedMovie(stored, "masks", "the input"))
    ctc.write_frames(folder, movie, len(movie))
    return movie


def _call(root: Path, job: Job, scratch: Path) -> Tracking:
    task, target = job.task, scratch / "returned"
    arguments = [task["function"], json.dumps(task["params"]), str(root / task["input"]), str(target)]
    try:
        run_program([sys.executable, "-P", "-u", "-m", function.__name__, *arguments], "the function", job.timeout)
    except InputError as error:
        cause = target.with_suffix(function.FAILURE_SUFFIX)
        raise InputError(cause.read_text(encoding="utf-8")) if cause.exists() else error from None
    if not target.exists():
        raise InputError("the function ended its process without returning")
    with Archive(target) as archive:
        return Tracking(ArchivedMovie(target, "masks", "what the function returned"), dict(archive.get_json("lineage")))


def _execute(root: Path, job: Job, threads: int, scratch: Path) -> Tracking:
    task, output = job.task, scratch / "output"
    values = task["params"] | task["names"] | {"threads": threads, "python": sys.executable, "output": str(output)}
    given = None
    if "input" in task:
        given = _write_shuffled(root / task["input"], scratch / "input")
        values["input"] = str(scratch / "input")
    if "images" in task:
        values["images"] = os.path.abspath(task["images"]["path"])
    output.mkdir()
    run_program(shell_command(task["command"], values), "the command", job.timeout)
    # A command may also write a single file, as {output}.tif or the like.
    made = [output] if not output.is_dir() or names.visible(output) else sorted(scratch.glob("output.*"))
    if not made:
        raise InputError("the command wrote nothing to {output}")
    if not task["tracked"]:
        return Tracking(open_segmentation(made[0], task["missing_frames"]))
    return open_tracking(made[0], segmentation=given, missing_frames=task["missing_frames"])
