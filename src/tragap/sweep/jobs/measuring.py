"""The one step that reads a movie's pixels or points."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..._util.arrays import smallest
from ..._util.digests import digest
from ..._util.problems import InputError, describe
from ...io.frames.seg_folder import open_seg_truth
from ...io.layouts import open_segmentation, open_tracking
from ...io.tracking import Tracking
from ...pixels.movie import Movie
from ...pixels.outlines import PerfectMasks
from ...pixels.runs import Runs
from ...pixels.scan import Tables, scan
from ...pixels.tables import Objects
from ...tracks.points import Points
from ...tracks.tabulate import fitted_to, objects_of, outside_notes, tabulate
from ...tracks.thinning import first_frame, thin, thin_tracking
from .. import kept, layout, versions
from ..archive import Archive
from ..measured import Facts, Measured, Side, put_measured
from ..sources import Source
from ..tasks import Done, Failed, MeasureTask
from .settling import Blamed, Settling


def measure_all(settling: Settling, tasks: Sequence[MeasureTask]) -> None:
    for task in tasks:
        settling.settle(task, partial(_stored, settling, task), partial(_make, settling, task))


def _name(settling: Settling, task: MeasureTask) -> str:
    inputs = [settling.done(other).file for other in task.follows]
    return f"{layout.RESULTS}/{task.slot}/tables-{digest([versions.of_rows(), task.truth, task.files, inputs])}"


def _stored(settling: Settling, task: MeasureTask) -> Done | None:
    name = _name(settling, task)
    return Done(name) if settling.store.has(name) else None


def _make(settling: Settling, task: MeasureTask) -> Done:
    store, name, truth = settling.store, _name(settling, task), task.truth
    with store.writing(name) as draft, Archive(draft, "w") as archive:
        try:
            (_against_input if task.given else _against_files)(settling, task, archive)
        except Exception:
            if not task.given and (cause := _fault_of(truth.source)):
                raise Blamed(Failed(cause, task.log, of_truth=True)) from None
            raise
        # What was read now would otherwise be stored under the fingerprint of what was there before.
        for source in [truth.seg_truth, *([] if task.given else [truth.source, truth.outlines, task.files])]:
            if source:
                source.check_unchanged(store.root)
    store.retire(task.slot, "tables", name)
    return Done(name)


def open_source(source: Source) -> Tracking:
    return open_tracking(source.path, **source.options)


def _fault_of(truth: Source) -> str | None:
    try:
        masks = open_source(truth).masks
        return None if len(objects_of(masks, "the truth", geometry=False)) else f"{masks.source}: the truth is empty"
    except InputError as error:
        return describe(error)


def _against_files(settling: Settling, task: MeasureTask, archive: Archive) -> None:
    whole, result, outlines = open_source(task.truth.source), _open_result(settling, task), task.truth.outlines
    other = result.masks if result else open_segmentation(outlines.path) if outlines else None
    facts = _facts_of(whole.masks, other)
    # A tracker that made its own masks was given the thinned images.
    is_thinned = task.truth.every == 1 or bool(task.run and task.is_tracked)
    truth, lineage, other = _thinned(whole, other, task.truth.every, is_thinned)
    runs_in = settling.done(task.run).file if task.run and is_thinned else ""
    watch = _Watcher(archive, stores_result=not runs_in and other is not truth)
    options: dict[str, Any] = {"geometry": True, "motion": True, "seg_truth": _seg_truth(task, facts.first_number)}
    if outlines and not result:
        tables = scan(watch.over(perfect := PerfectMasks(truth, other)), **options)
        facts.shaped_markers, facts.is_outlined = perfect.shaped, perfect.outlined > 0
    else:
        tables = tabulate(truth, other, watch=watch, **options)
    if not len(tables.truth):
        raise InputError("the truth is empty")
    notes = (whole.notes(tables.truth) if task.truth.every == 1 else []) + outside_notes(tables)
    facts.truth = Side("", list(lineage.items()), notes, _file_names(truth, tables.truth))
    facts.result = _side(result if task.is_tracked else None, runs_in, tables)
    facts.result.files = [] if task.run else _file_names(other, tables.result)
    facts.content, facts.is_truth = watch.content(tables.result), other is truth
    put_measured(archive, tables, facts)


def _facts_of(truth: Movie | Points, other: Movie | Points | None) -> Facts:
    facts = Facts(Side("", None), Side("", None), first_frame=first_frame(truth))
    if isinstance(truth, Movie):
        facts.first_number = truth.first_number
        facts.pixel_size = None if truth.pixel_size is None else list(map(float, truth.pixel_size))
        if truth.has_made_up_scale and (other is None or getattr(other, "has_made_up_scale", False)):
            facts.unscaled = truth.source
    return facts


def _thinned(whole: Tracking, other: Any, every: int, is_other_thinned: bool) -> tuple[Any, dict[int, int], Any]:
    """The truth, its lineage and the other side, which without one is the truth itself."""
    masks: Any = whole.masks
    first = first_frame(masks)
    if other is not None and not is_other_thinned:
        other = fitted_to(other, masks)  # frames with no file must be in place before every nth is taken
        masks, other = fitted_to(masks, other), thin(other, every, first)
    truth, lineage = thin_tracking(masks, whole.lineage, every, first)
    return truth, lineage, truth if other is None else other


def _against_input(settling: Settling, task: MeasureTask, archive: Archive) -> None:
    """A tracker's masks meet the very truth that its input was measured against."""
    given = Measured(settling.store.root, settling.done(str(task.given)).file)
    result, facts = kept.tracking_of(settling.path(str(task.run))), given.facts
    seg_truth = _seg_truth(task, facts.first_number)
    tables = tabulate(given.truth, result.masks, seg_truth=seg_truth, known_truth=given.tables.truth)
    side = replace(_side(result, settling.done(str(task.run)).file, tables), files=facts.result.files)
    put_measured(
        archive, tables, replace(facts, truth=replace(facts.truth, runs_in=given.name), result=side, is_truth=False)
    )


def _file_names(masks: Movie | Points, objects: Objects) -> list[str]:
    if isinstance(masks, Points):
        return [Path(masks.source).name] * objects.frames
    return masks.file_names()


def _open_result(settling: Settling, task: MeasureTask) -> Tracking | None:
    if task.run:
        return kept.tracking_of(settling.path(task.run))
    if task.files:
        return (
            open_source(task.files)
            if task.is_tracked
            else Tracking(open_segmentation(task.files.path, **task.files.options))
        )
    return None


def _seg_truth(task: MeasureTask, first_number: int) -> Any:
    seg_truth = task.truth.seg_truth
    return open_seg_truth(seg_truth.path, first_number) if seg_truth and task.truth.every == 1 else None


def _side(tracking: Tracking | None, runs_in: str, tables: Tables) -> Side:
    if tracking is None:
        return Side(runs_in, None)
    return Side(runs_in, list(tracking.lineage.items()), tracking.notes(tables.result))


class _Watcher:
    """Stores each frame's runs, and digests the result so that labels, row order and file format do not count."""

    def __init__(self, archive: Archive, stores_result: bool) -> None:
        self._archive, self._stores_result, self._digest = archive, stores_result, hashlib.sha256()

    def __call__(self, t: int, truth: Runs | None, result: Runs | None) -> None:
        if truth is not None:
            self._archive.put_runs("truth", t, truth)
        if result is not None:
            if self._stores_result:
                self._archive.put_runs("result", t, result)
            anchor = smallest(result.owner, result.start, len(result.labels))[result.owner]
            self._update(np.array([*result.shape, len(anchor)]), result.start, result.stop, anchor)

    def over(self, pairs: Iterable[tuple[Runs, Runs]]) -> Iterator[tuple[Runs, Runs]]:
        for t, pair in enumerate(pairs):
            self(t, *pair)
            yield pair

    def content(self, objects: Objects) -> str:
        if not objects.has_masks:
            self._update(objects.frame, objects.centre[np.argsort(objects.position_rank)].view(np.int64))
        return self._digest.hexdigest()[:16]

    def _update(self, *arrays: Any) -> None:
        for array in arrays:
            self._digest.update(np.ascontiguousarray(array, "<i8").reshape(-1).data)
