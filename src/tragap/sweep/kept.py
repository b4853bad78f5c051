"""What a program made, as it is kept. It is no more than the program's own output, so no release outdates it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct

from .._util.arrays import Array
from ..io.tracking import Tracking
from ..pixels.movie import Movie, stream
from ..pixels.runs import Runs
from ..pixels.scan import scan_one
from ..trackers.program import Timing
from ..tracks.points import Points
from .archive import Archive, ArchivedMovie


class Record(Struct):
    timing: Timing
    reads: list[str]
    used: dict[str, str]  # what it asked for of all that is offered, with a digest of each
    lineage: list[tuple[int, int]] = []
    notes: list[str] = []
    unit: str = ""  # of points that are not in pixels


def keep(target: Path, result: Tracking | Array, record: Record, hidden: str) -> None:
    """A linker's result is the row that each row follows. Notes must not name the scratch folder `hidden`."""
    with Archive(target, "w") as archive:
        if isinstance(result, np.ndarray):
            archive.put_arrays("previous", [result])
        else:
            if isinstance(masks := result.masks, Points):
                archive.put_arrays("points", [masks.frame, masks.position, masks.label])
                objects, record.unit = masks.objects(), masks.unit
            else:
                objects = scan_one(_stored(archive, masks))[0]
            record.lineage = list(result.lineage.items())
            record.notes = [note.replace(hidden, "") for note in result.notes(objects)]
        archive.put_facts(record)


def _stored(archive: Archive, masks: Movie) -> Iterator[Runs]:
    for t, runs in enumerate(stream(masks, "the result")):
        archive.put_runs("result", t, runs)
        yield runs


def record_of(path: Path) -> Record:
    with Archive(path) as archive:
        return archive.get_facts(Record)


def tracking_of(path: Path) -> Tracking:
    with Archive(path) as archive:
        record = archive.get_facts(Record)
        masks: Movie | Points
        if archive.has("points"):
            frame, position, label = archive.get_arrays("points")
            masks = Points("the result", frame, position, label, record.unit)
        else:
            masks = ArchivedMovie(path, "result", "the result")
    return Tracking(masks, dict(record.lineage), remarks=record.notes)


def previous_rows(path: Path) -> Array:
    with Archive(path) as archive:
        return archive.get_arrays("previous")[0]
