"""Calls a user's tracking function. It runs as a process of its own, so that a crash or a hang is only a failed row."""

import json
import sys
import traceback
from importlib import import_module, util
from pathlib import Path
from typing import Any

import numpy as np

from .._util import atomic
from .._util.problems import InputError, describe
from ..pixels.movie import stream
from ..sweep.archive import Archive, ArchivedMovie
from ..tracks import lineage
from .shuffle import Shuffled

FAILURE_SUFFIX = ".failure"


def load(reference: str) -> Any:
    """The function named by `file.py:name` or `package.module:name`."""
    place, _, name = reference.rpartition(":")
    if place.endswith(".py"):
        path = Path(place).expanduser().resolve()
        sys.path.insert(0, str(path.parent))
        specification: Any = util.spec_from_file_location(path.stem, path)
        module = util.module_from_spec(specification)
        sys.modules.setdefault(path.stem, module)
        specification.loader.exec_module(module)
    else:
        sys.path.insert(0, str(Path.cwd()))
        module = import_module(place)
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"{place} has no function {name}")
    return function


def call(reference: str, params: dict[str, Any], source: Path, target: Path) -> None:
    movie = Shuffled(ArchivedMovie(source, "masks", "the input"))
    masks = np.zeros(movie.shape, np.int32)
    for t, frame in enumerate(masks):
        runs = movie.runs(t)
        frame[...] = runs.paint(runs.labels.astype(np.int32))
    returned = load(reference)(masks, **params)
    paired = (
        isinstance(returned, tuple) and len(returned) == 2 and (returned[1] is None or hasattr(returned[1], "items"))
    )
    tracked, parents = returned if paired else (returned, None)
    with atomic.writing(target) as draft, Archive(draft, "w") as archive:
        archive.put_json("lineage", list(lineage.clean(parents).items()))
        for t, runs in enumerate(stream(tracked, "what it returned")):
            archive.put_runs("masks", t, runs)


def main(reference: str, params: str, source: str, target: str) -> int:
    try:
        call(reference, json.loads(params), Path(source), Path(target))
    except Exception as error:
        traceback.print_exc()
        Path(target + FAILURE_SUFFIX).write_text(describe(error), encoding="utf-8")
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
