"""Writes stored results out for other programs: the perfect segmentation, and trackings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ...io import ctc
from ...io.writing import write_tracks
from ...measures.matched import Matched
from ...pixels.movie import Movie, label_dtype
from ...trackers.shuffle import Shuffled, shuffled_detections
from ...trackers.states import signature
from ..ledger import Ledger
from ..measured import Measured
from ..tasks import Done, PerfectTask
from .settling import Settling


def write_all_perfect(settling: Settling, tasks: Sequence[PerfectTask]) -> None:
    for task in tasks:
        settling.settle(task, lambda: None, partial(_write_perfect, settling, task))


def _write_perfect(settling: Settling, task: PerfectTask) -> Done:
    store = settling.store
    Ledger(store).fill(task.folder, partial(_write_shuffled, Measured(store.root, settling.done(task.measured).file)))
    return Done(task.folder, signature(str(store.root / task.folder)))


def _write_shuffled(measured: Measured, folder: Path) -> None:
    if isinstance(masks := measured.result, Movie):
        ctc.write_frames(folder, Shuffled(masks), len(masks))
    else:
        columns = shuffled_detections(measured.tables.result)
        rows = zip(*(map(repr, column.tolist()) for column in columns.values()), strict=True)
        (folder / "detections.csv").write_text("".join(",".join(row) + "\n" for row in (columns, *rows)))


def write_tracking(measured: Measured, matched: Matched, folder: Path) -> None:
    """Under the very labels that its errors are listed by."""
    objects, graph = measured.tables.result, matched.tracking
    if isinstance(masks := measured.result, Movie):
        label = np.asarray(graph.labels[graph.track], label_dtype(graph.labels))
        ctc.write_frames(
            folder, (masks.runs(t).paint(label[part]) for t, part in enumerate(objects.by_frame())), len(masks)
        )
        ctc.write_track_file(folder / "res_track.txt", graph)
    else:
        write_tracks(folder / "tracks.csv", objects, graph)
