"""What the tasks left, rows and failures alike, as tidy tables."""

import json
from collections.abc import Iterator
from math import nan
from typing import Any, NamedTuple

import pandas as pd
from msgspec.structs import asdict

from .._util.naming import IOU_STITCHER, PERFECT, POINT_STITCHER, frame_interval
from ..analysis.names import MARKERS
from ..measures.catalog import resolve_metrics
from ..report.sweep import RowKey
from ..sweep.config.programs import params_text
from ..sweep.jobs.collecting import Collected
from ..sweep.records import PlannedMovie, Tracked
from ..sweep.scored import Rows
from ..sweep.store import Store
from ..sweep.tasks import Done, Failed

_MARKER_RATIO = 0.5
_NUMBERS = (
    *("det", "tra", "tra_ceiling", "switches", "tracks_with_switches", "gt_tracks"),
    *("ns", "fn", "fp", "ed", "ea", "ec", "ed_unmatched"),
    *("n_gt_vertices", "n_pred_vertices", "n_gt_edges", "n_pred_edges", "aogm_d", "aogm_d0", "aogm", "aogm_0"),
)
_STITCHERS = {True: (IOU_STITCHER, "iou_threshold", "thresholds"), False: (POINT_STITCHER, "reach", "reaches")}


class Origin(NamedTuple):
    tracked: Tracked
    stitched_at: float | None  # the stitcher's setting; None for the tracker's own row


class Tidy:
    def __init__(self, store: Store, collected: Collected) -> None:
        self._plan, self._outcomes = collected.plan, collected.outcomes
        self._config = json.loads(self._plan.config)
        self._ends = [self._end(store, tracked) for tracked in self._plan.tracked]
        self._left_out = {t.movie: end for t, end in self._pairs() if isinstance(end, Failed) and end.of_truth}
        self._has_masks: dict[tuple[str, str], bool] = {}  # of each segmentation, as it turned out or else was planned
        self._stitched: list[dict[str, Rows]] = [{} for _ in self._plan.movies]  # by movie and segmentation
        for tracked, end in sorted(self._pairs(), key=lambda pair: isinstance(pair[1], Failed)):
            if tracked.is_stitched:
                found = tracked.has_masks if isinstance(end, Failed) else end.has_masks
                self._has_masks.setdefault((self._movie(tracked).dataset, tracked.segmentation), found)
                if isinstance(end, Rows):
                    self._stitched[tracked.movie][tracked.segmentation] = end
        self._markers = self._find_markers()
        self.origins: dict[RowKey, Origin] = {}

    def scores(self) -> pd.DataFrame:
        """By movie. Within one, each segmentation's and tracker's settings stand together, in the config's order."""
        rows, places = list(self._rows()), dict[tuple[str, ...], int]()
        for row in rows:
            places.setdefault((row["dataset"], row["segmentation"], row["tracker"]), len(places))
        rows.sort(key=lambda row: (row["place"], places[row["dataset"], row["segmentation"], row["tracker"]]))
        metrics = self._plan.movies[0].scoring.metrics
        outlined = any("seg_truth" in movie.inputs for movie in self._plan.movies)
        numbers = [*_NUMBERS, *resolve_metrics(metrics, outlined or "all" not in metrics)]
        columns = [*RowKey._fields, "iou_threshold", "status", "note", "name", *numbers, "role", "log", "left_out"]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numbers, float))

    def movies(self) -> pd.DataFrame:
        rows = []
        for movie, found in zip(self._plan.movies, self._stitched, strict=True):
            has_masks, perfect = self._has_masks[movie.dataset, PERFECT], found.get(PERFECT)
            is_known = (perfect and perfect.is_outlined) or movie.markers is not None or bool(_area_ratios(found))
            rows.append(
                {
                    "dataset": movie.dataset,
                    "movie": movie.name,
                    "border": movie.scoring.rules["border"],
                    "border_from": movie.border_from,
                    "voxel_size": movie.scoring.rules.get("voxel_size"),
                    "points": not has_masks,
                    "markers": self._markers_of(movie),
                    "assumed_whole": has_masks and perfect is not None and not is_known and movie.every == 1,
                    "shaped_markers": perfect.shaped_markers if perfect else 0,
                }
            )
        return pd.DataFrame(rows)

    def timings(self) -> pd.DataFrame:
        rows = []
        for tracked in self._plan.tracked:
            run, movie = self._outcomes.get(tracked.run or ""), self._movie(tracked)
            if tracked.tracker and isinstance(run, Done) and run.timing:
                key = RowKey(movie.dataset, movie.name, tracked.segmentation, tracked.tracker, tracked.params)
                rows.append(key._asdict() | asdict(run.timing))
        return pd.DataFrame(rows, columns=[*RowKey._fields, "seconds", "cpu_seconds", "peak_mb"])

    def _end(self, store: Store, tracked: Tracked) -> Rows | Failed:
        run, scored = self._outcomes.get(tracked.run or ""), self._outcomes[tracked.scored]
        if isinstance(run, Failed) or isinstance(scored, Failed):
            return run if isinstance(run, Failed) else scored  # type: ignore[return-value]
        return store.load(scored.file, Rows) or Failed(f"its rows, {scored.file}, are gone", "")

    def _pairs(self) -> Iterator[tuple[Tracked, Rows | Failed]]:
        return zip(self._plan.tracked, self._ends, strict=True)

    def _movie(self, tracked: Tracked) -> PlannedMovie:
        return self._plan.movies[tracked.movie]

    def _rows(self) -> Iterator[dict[str, Any]]:
        for tracked, end in self._pairs():
            movie, end = self._movie(tracked), self._left_out.get(tracked.movie, end)
            has_masks = self._has_masks[movie.dataset, tracked.segmentation]
            if tracked.is_stitched and isinstance(end, Rows) and end.has_masks != has_masks:
                end = Failed("some movies of this segmentation are masks and others points", "")
            stitcher, parameter, swept = _STITCHERS[has_masks]
            settings = self._config[swept] if tracked.is_stitched else []
            for index, setting in enumerate([*settings, *([None] if tracked.tracker else [])]):
                is_stitcher = setting is not None
                name, params = (
                    (stitcher, params_text({parameter: setting})) if is_stitcher else (tracked.tracker, tracked.params)
                )
                key = RowKey(movie.dataset, movie.name, tracked.segmentation, str(name), params)
                self.origins[key] = Origin(tracked, setting)
                if isinstance(end, Failed):
                    row, notes = {"status": "failed", "log": end.log}, [end.cause]
                else:
                    row = {"status": "ok", "log": "", **(end.stitcher[index] if is_stitcher else end.tracker or {})}
                    notes = end.truth_notes + ([] if is_stitcher else end.notes)
                notes = [*notes, self._markers_of(movie) if tracked.segmentation == PERFECT else ""]
                yield (
                    row
                    | key._asdict()
                    | {
                        "place": tracked.movie,
                        "iou_threshold": setting if is_stitcher and has_masks else nan,
                        "note": "; ".join(filter(None, notes)),
                        "name": name,
                        "role": "stitcher" if is_stitcher else "tracker",
                        "left_out": tracked.movie in self._left_out,
                    }
                )

    def _markers_of(self, movie: PlannedMovie) -> str:
        return self._markers.get(frame_interval(movie.dataset)[0] if movie.every > 1 else movie.dataset, "")

    def _find_markers(self) -> dict[str, str]:
        """Why the perfect segmentation says nothing, for each dataset where that is so."""
        reasons: dict[str, str] = {}
        for movie, found in zip(self._plan.movies, self._stitched, strict=True):
            is_outlined = found[PERFECT].is_outlined if PERFECT in found else "outlines" in movie.inputs
            if is_outlined or movie.markers is False or not self._has_masks[movie.dataset, PERFECT]:
                continue
            signs = [
                f"in movie {movie.name} they have {ratio:.0%} of the area of the objects in {name}"
                for name, ratio in _area_ratios(found).items()
                if ratio < _MARKER_RATIO
            ]
            for sign in ["as the config says"] if movie.markers else signs:
                reason = (
                    f"{MARKERS}, not whole cells ({sign}), so stitching them says nothing; set outlines to get the gap"
                )
                reasons.setdefault(movie.dataset, reason)
        return reasons


def _area_ratios(scored: dict[str, Rows]) -> dict[str, float]:
    """How large the truth's objects are beside those of each segmentation, or else beside the reference outlines."""
    ratios = {name: rows.area_ratio for name, rows in scored.items() if name != PERFECT and rows.area_ratio is not None}
    outlined = scored[PERFECT].seg_area_ratio if PERFECT in scored else None
    return ratios or ({} if outlined is None else {"seg_truth": outlined})
