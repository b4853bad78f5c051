"""The one job that reads a movie's pixels. It stores the tables, and the runs for trackers and pictures."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .._util import atomic
from .._util.problems import InputError, describe
from ..io.frames.seg_folder import open_seg_truth
from ..io.layouts import open_segmentation, open_tracking
from ..io.tracking import Tracking
from ..pixels.movie import stream
from ..pixels.outlines import PerfectMasks
from ..pixels.runs import Runs
from ..pixels.scan import scan, scan_one, side_by_side
from ..tracks.stitcher import assign
from . import layout
from .archive import Archive
from .records import Job


def measure(root: Path, job: Job, threads: int, target: Path) -> None:
    task = job.task
    truth = _open(task["truth"])
    if "params" not in task:
        return _measure(task, truth, _finished_masks(task), target)
    from .programs import run

    with atomic.temporary(root / layout.SCRATCH) as scratch:
        # Notes are compared byte for byte between runs, so they must not name the scratch folder.
        hidden = f"{scratch.resolve()}/"
        try:
            _measure(task, truth, run(root, job, threads, scratch.resolve()), target, hidden)
        except InputError as error:
            raise InputError(str(error).replace(hidden, "")) from error


def truth_fault(source: Mapping[str, Any]) -> str | None:
    """Why a truth cannot be used, if that is so."""
    try:
        masks = _open(source).masks
        return None if len(scan_one(stream(masks, "the truth"))[0]) else f"{masks.source}: the truth is empty"
    except InputError as error:
        return describe(error)


def _open(source: Mapping[str, Any]) -> Tracking:
    return open_tracking(**{key: value for key, value in source.items() if key != "fingerprint"})


def _finished_masks(task: Mapping[str, Any]) -> Tracking | None:
    if "files" not in task:
        return None
    files = task["files"]
    return _open(files) if task["tracked"] else Tracking(open_segmentation(files["path"], files["missing_frames"]))


def _measure(
    task: Mapping[str, Any], truth: Tracking, result: Tracking | None, target: Path, hidden: str = "\0"
) -> None:
    seg_truth = task["seg_truth"] and open_seg_truth(task["seg_truth"]["path"], truth.masks.first_number)
    frames = side_by_side(truth.masks, result.masks, "the result") if result else _perfect(truth, task["outlines"])
    with Archive(target, "w") as archive:
        tables = scan(_kept(archive, frames), geometry=True, motion=task["stitched"], seg_truth=seg_truth)
        if not len(tables.truth):
            raise InputError("the truth is empty")
        for name in ("truth", "result", "cover", *(["seg"] if tables.seg else [])):
            archive.put(name, getattr(tables, name))
        if task["stitched"]:
            archive.put("links", assign(tables.result, tables.motion))
        facts = {
            "truth_lineage": list(truth.lineage.items()),
            "truth_notes": truth.notes(tables.truth),
            "lineage": list(result.lineage.items()) if result and task["tracked"] else None,
            "notes": [note.replace(hidden, "") for note in result.notes(tables.result)] if result else [],
        }
        archive.put_json("facts", facts)


def _perfect(truth: Tracking, outlines: Mapping[str, Any] | None) -> Iterator[tuple[Runs, Runs]]:
    if outlines is None:
        return ((runs, runs) for runs in stream(truth.masks, "the truth"))
    return iter(PerfectMasks(truth.masks, open_segmentation(outlines["path"])))


def _kept(archive: Archive, frames: Iterator[tuple[Runs, Runs]]) -> Iterator[tuple[Runs, Runs]]:
    for t, (truth, result) in enumerate(frames):
        archive.put_runs("truth", t, truth)
        archive.put_runs("masks", t, result)
        yield truth, result
