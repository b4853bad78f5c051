"""Writes stored results out for other programs: the perfect segmentation, and trackings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...io import ctc
from ...io.writing import write_challenge_folder, write_csv, write_tracks
from ...measures.matched import Matched
from ...pixels.movie import Movie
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
        write_csv(folder / "detections.csv", shuffled_detections(measured.tables.result))


def write_tracking(measured: Measured, matched: Matched, folder: Path) -> None:
    """Under the very labels that its errors are listed by."""
    objects, graph = measured.tables.result, matched.tracking
    if isinstance(masks := measured.result, Movie):
        write_challenge_folder(folder, objects, graph, map(masks.runs, range(len(masks))), is_truth=False)
    else:
        write_tracks(folder / "tracks.csv", objects, graph)
