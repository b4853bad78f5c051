"""Picks the costliest mistakes, and crops truth and result around each from the stored runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._util import atomic
from .._util.arrays import Array, follow
from .._util.problems import InputError
from ..io.raw import raw_frame
from ..measures.aogm import OPERATIONS
from ..pixels.runs import Runs
from ..pixels.seg_truth import detections
from ..pixels.tables import Objects
from ..sweep import layout
from ..sweep.archive import Archive
from ..sweep.details import Details, restore
from ..sweep.merging import Dataset, Outcome, Setting
from ..sweep.records import PERFECT
from ..sweep.store import Store
from ..tracks.graph import Graph
from .crops import crop_png

_PER_TRACKER, _MOST = 4, 8
_STORIES = {
    "fn": "No object of the result covers most of this cell.",
    "fp": "This object of the result covers most of no true cell.",
    "ns": "One object of the result covers several cells.",
    "ea": "The truth links the blue cell to the marked one; the result does not.",
    "ed": "The result links the blue cell to the marked one; the truth does not.",
    "ec": "One side has the same cell going on, the other a new track with a parent.",
}
_LARGEST_CROP, _MOST_SLICES = 400, 24


@dataclass
class Mistake:
    setting: Setting
    movie: str
    kind: str
    frame: int
    position: dict[str, int]
    share: float  # of this setting's cost that errors of the kind make up
    frames: list[int] = field(default_factory=list)
    pictures: dict[str, list[bytes]] = field(default_factory=dict)  # by side, one for each of `frames`
    remark: str = ""

    @property
    def title(self) -> str:
        return OPERATIONS[self.kind].capitalize()

    @property
    def story(self) -> str:
        return _STORIES[self.kind]


@dataclass
class _Side:
    """The truth or the result in the frames shown."""

    runs: list[Runs]
    tracks: list[Array]  # of each frame's objects
    focus: list[int]  # the tracks concerned

    def run_ends(self) -> Array:
        return np.concatenate(
            [
                ends[np.isin(tracks, np.array(self.focus, np.uint64))[runs.owner]]
                for runs, tracks in zip(self.runs, self.tracks, strict=True)
                for ends in (runs.start, runs.stop - 1)
            ]
        )


class Gallery:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.kept: list[str] = []  # raw crops, stored so that the next report need not open the images

    def mistakes(self, dataset: Dataset, details: list[Details]) -> list[Mistake]:
        """For each tracker on its best masks, the costliest example of each of its costliest kinds of error."""
        leaders: dict[str, Details] = {}
        for detail in sorted(details, key=lambda detail: -detail.setting.mean("tra")):
            if (detail.setting.segmentation != PERFECT) == dataset.has_segmentations:
                leaders.setdefault(detail.setting.tracker, detail)
        shown: set[tuple[Any, ...]] = set()
        each = min(_PER_TRACKER, max(2, _MOST // max(1, len(leaders))))
        return [
            self._mistake(detail.setting, error, share)
            for detail in leaders.values()
            for error, share in islice(_examples(detail, shown), each)
        ]

    def _mistake(self, setting: Setting, error: Any, share: float) -> Mistake:
        outcome, t = setting.outcomes[error["movie"]], int(error["frame"])
        known = {name: int(value) for name, value in error.dropna().items() if name.endswith(("label", "_frame"))}
        frames = [frame for frame in (known.get("previous_frame", t - 1), t) if frame >= 0]
        position = {axis: round(error[axis]) for axis in "zyx" if not np.isnan(error[axis])}
        mistake = Mistake(setting, outcome.movie.name, error["kind"], t, position, share, frames)
        sides = self._sides(setting, outcome, frames, known)
        shape = sides["truth"].runs[0].shape
        box = _box(np.concatenate([side.run_ends() for side in sides.values()]), shape)
        grid = np.ravel_multi_index(np.ix_(*(np.arange(part.start, part.stop) for part in box)), shape)
        backdrops = [self._raw(mistake, outcome.movie.inputs.get("images"), frame, shape, box) for frame in frames]
        marks = [None, [position[axis] - part.start for axis, part in zip("yx", box[-2:], strict=True)]][-len(frames) :]
        for name, side in sides.items():
            mistake.pictures[name] = [
                crop_png(follow(tracks, runs.owner_at(grid), 0), side.focus, raw, mark)
                for runs, tracks, raw, mark in zip(side.runs, side.tracks, backdrops, marks, strict=True)
            ]
        return mistake

    def _sides(self, setting: Setting, outcome: Outcome, frames: list[int], known: dict[str, int]) -> dict[str, _Side]:
        matched = restore(self._store.root, setting, outcome)

        def side(name: str, objects: Objects, graph: Graph, column: str) -> _Side:
            tracks = [graph.labels[graph.track[objects.by_frame()[t]]] for t in frames]
            focus = [known[key] for key in (f"previous_{column}", column) if key in known]
            return _Side([archive.get_runs(name, t) for t in frames], tracks, focus)

        with Archive(self._store.root / outcome.movie.jobs[outcome.run.steps[-2]].output) as archive:
            truth = side("truth", matched.tables.truth, matched.pairing.truth, "gt_label")
            result = side("masks", matched.tables.result, matched.tracking, "pred_label")
        # The other true cells under the result's objects, which show a merge for what it is.
        for index, key in zip((-1, 0), ("pred_label", "previous_pred_label"), strict=True):
            detected, detector, _ = detections(truth.runs[index], result.runs[index])
            truth.focus += truth.tracks[index][detected[result.tracks[index][detector] == known.get(key, 0)]].tolist()
        if not result.focus:  # a missed cell: show the result's object on it in the frame before
            detected, detector, _ = detections(truth.runs[0], result.runs[0])
            result.focus += result.tracks[0][detector[truth.tracks[0][detected] == known["gt_label"]]].tolist()
        return {"truth": truth, "result": result}

    def _raw(
        self, mistake: Mistake, images: Any, t: int, shape: tuple[int, ...], box: tuple[slice, ...]
    ) -> Array | None:
        if images is None:
            return None
        name = f"{layout.WORK}/crops/{layout.digest([images, t, repr(box)])}.npy"
        path = self._store.root / name
        if not path.exists():
            try:
                crop = raw_frame(Path(images["path"]), t, shape)[box]
            except InputError as error:
                mistake.remark = f"No raw image: {error}"
                return None
            with atomic.writing(path, self._store.scratch) as draft, draft.open("wb") as file:
                np.save(file, crop.max(axis=0) if crop.ndim == 3 else crop)
        self.kept.append(name)
        return np.asarray(np.load(path))


def _examples(detail: Details, shown: set[tuple[Any, ...]]) -> Iterator[tuple[Any, float]]:
    """The worst error of each kind with that kind's share of the cost, unless another tracker has shown it."""
    errors = detail.errors[detail.errors["cost"] > 0].reset_index(names="movie")
    place = ["movie", "frame", "y", "x"]
    site = errors.groupby(place).ngroup()
    # A link that is lost only because a cell is missed or merged would show that error once more.
    in_masks = errors["kind"].isin(["fn", "fp", "ns"])
    merged = errors[errors["kind"] == "ns"].set_index(["movie", "frame", "pred_label"]).index
    ends = (errors.set_index(["movie", f"{end}frame", f"{end}pred_label"]).index for end in ("", "previous_"))
    lost_end = errors[["pred_label", "previous_pred_label"]].isna().any(axis=1)
    echo = ~in_masks & (lost_end | np.any([end.isin(merged) for end in ends], axis=0))
    worth = errors["cost"].groupby(site).transform("sum").where(~echo, 0)
    by_kind = errors.groupby("kind")["cost"].sum().sort_values(ascending=False, kind="stable")
    for kind, cost in by_kind.items():
        candidates = worth[errors["kind"] == kind]
        worst = candidates.index[candidates == candidates.max()]
        chosen = worst[len(worst) // 2]
        worth[site == site[chosen]] = -1
        if (key := (detail.setting.segmentation, kind, *errors.loc[chosen, place])) not in shown:
            shown.add(key)
            yield errors.loc[chosen], cost / by_kind.sum()


def _box(pixels: Array, shape: tuple[int, ...]) -> tuple[slice, ...]:
    """A square round the pixels with room for their neighbours, and in 3-D the slices that they span."""
    low, high = (np.array([extreme(axis) for axis in np.unravel_index(pixels, shape)]) for extreme in (np.min, np.max))
    side = int(np.clip(1.7 * (high - low + 1)[-2:].max(), 40, _LARGEST_CROP))
    size = np.minimum([*np.minimum(high - low + 1, _MOST_SLICES)[:-2], side, side], shape)
    start = ((low + high + 1 - size) // 2).clip(0, np.array(shape) - size)
    return tuple(map(slice, start.tolist(), (start + size).tolist()))
