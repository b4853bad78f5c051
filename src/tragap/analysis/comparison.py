"""Each tracker against the baseline, both at held-out settings, with an interval and a verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .._util.naming import ALL, PERFECT, STITCHERS
from .interval import OutOfBag, interval, out_of_bag, tuned_in_bag
from .names import KEYS
from .scores import Grid, Key, Scores, mean
from .tuning import NOISE, held_out, tuning_notes
from .verdicts import BLIND_SPOTS, CANNOT_TELL, Verdict, hidden_gains, verdict

COLUMNS = [
    *(*KEYS, "movies", "tra_baseline", "tra_tracker", "difference", "low", "high", "unit", "wins", "verdict"),
    *("division_f1_baseline", "division_f1_tracker", "switches_baseline", "switches_tracker", "note"),
    *("baseline", "measure", "value_baseline", "value_tracker", "scope", "baseline_segmentation"),
    *("params_baseline", "params_tracker", "tra_bridged_baseline", "tra_bridged_tracker", "hidden_gain"),
    *("from_masks", "failed"),
]
SIDES = ("baseline", "tracker")
BESIDE = ("tra", "division_f1", "switches", "tra_bridged")


class Compared(NamedTuple):
    table: pd.DataFrame
    pairs: pd.DataFrame  # the two sides on each movie


@dataclass
class _Case:
    """One tracker against its baseline on one dataset."""

    tracker: Grid
    baseline: Grid | None
    notes: list[str]
    failed: bool = False
    rows: Array = field(default_factory=lambda: np.empty((2, 0), int))  # sides × movies, at held-out settings
    bag: OutOfBag | None = None
    is_tuned: bool = False


def comparisons(scores: Scores, baseline: str | None, measure: str, margin: float) -> Compared:
    @lru_cache(maxsize=2)  # so that the baseline is tuned once for all trackers
    def tuned(key: Key, movies: tuple[str, ...]) -> Array:
        return tuned_in_bag(scores.column(measure)[scores.grids[key].only(movies).usable])

    cases = [_case(scores, grid, against, baseline, measure, tuned) for grid, against in _opponents(scores, baseline)]
    rows = [_row(scores, case.tracker.key, [case], case.notes, measure, margin) for case in cases]
    pools: dict[Key, list[_Case]] = {}
    datasets = scores.pooled_datasets
    for case in cases:
        if case.tracker.key.dataset in datasets:
            entrant = "" if case.tracker.is_stitcher else case.tracker.key.tracker  # the two stitchers are one
            pools.setdefault(Key(ALL, case.tracker.key.segmentation, entrant), []).append(case)
    for key, pool in pools.items():
        key = key._replace(tracker=joined(case.tracker.key.tracker for case in pool))
        notes = [f"{case.tracker.key.dataset}: {note}" for case in pool for note in case.notes]
        counted = [case.tracker.key.dataset for case in pool if case.rows.size or case.failed]
        notes += [f"pools only {', '.join(counted)}"] if 0 < len(counted) < len(datasets) else []
        rows.append(_row(scores, key, pool, notes, measure, margin))
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"wins": "Int64", "failed": bool})
    return Compared(table, _pairs(scores, cases, measure))


def _opponents(scores: Scores, baseline: str | None) -> Iterator[tuple[Grid, Grid | None]]:
    """Each tracker with the baseline's run on the same segmentation, or else its run on its own masks."""

    def is_baseline(grid: Grid) -> bool:
        return grid.is_stitcher if baseline is None or baseline in STITCHERS else grid.key.tracker == baseline

    runs = {key[:2]: grid for key, grid in scores.meaningful.items() if is_baseline(grid)}
    end_to_end = {(key.dataset, key.tracker) for key in scores.meaningful if key.segmentation != PERFECT}
    for key, grid in scores.meaningful.items():
        if is_baseline(grid):
            continue
        own = runs.get((key.dataset, baseline or ""))
        same = runs.get(key[:2])
        if same or key.segmentation != PERFECT:
            yield grid, same or own
        elif not own or (key.dataset, key.tracker) not in end_to_end:  # so that its row says why there is no verdict
            yield grid, None


def _case(
    scores: Scores,
    tracker: Grid,
    baseline: Grid | None,
    name: str | None,
    measure: str,
    tuned: Callable[[Key, tuple[str, ...]], Array],
) -> _Case:
    case = _Case(tracker, baseline, scores.left_out_notes(tracker.key.dataset))
    if baseline is None:
        case.notes.append(f"{name or 'the stitcher'} did not run on this segmentation")
        return case
    if broken := [side for side in (baseline, tracker) if not side.complete.any()]:
        notes = [note for side in broken for note in scores.failure_notes(side, 0, f"{side.key.tracker} ")]
        case.notes += notes
        case.failed = bool(notes)
        return case
    values = scores.column(measure)
    everyone = dict.fromkeys([*baseline.movies, *tracker.movies])
    scored = [set(side.movies[~np.isnan(values[side.usable]).all(axis=1)]) for side in (baseline, tracker)]
    both = scored[0] & scored[1]
    sides = [side.only(both) for side in (baseline, tracker)]
    rows = np.array([held_out(side, values) for side in sides])
    defined = ~np.isnan(values[rows]).any(axis=0)
    case.rows = rows[:, defined]
    case.notes += tuning_notes(*sides)
    counted = set(sides[0].movies[defined])
    if undefined := [movie for movie in everyone if movie not in counted]:
        more = f" and {len(undefined) - 1} more" if len(undefined) > 1 else ""
        case.notes.append(f"left out on both sides, since one has no {measure} there: movie {undefined[0]}{more}")
    if counted:
        theirs, ours = (tuned(side.key, tuple(side.movies)) for side in sides)
        case.bag = out_of_bag(ours - theirs)
        case.is_tuned = any(side.complete.sum() > 1 for side in sides)
    return case


def _row(
    scores: Scores, key: Key, cases: Sequence[_Case], notes: list[str], measure: str, margin: float
) -> dict[str, Any]:
    """A failure on one dataset leaves no pool, since the others alone would flatter."""
    failed = any(case.failed for case in cases)
    rows = np.hstack([case.rows[:, :0] if failed else case.rows for case in cases])
    baselines = [case.baseline for case in cases if case.baseline]
    row: dict[str, Any] = key._asdict() | {
        "movies": rows.shape[1],
        "baseline": joined(grid.key.tracker for grid in baselines),
        "baseline_segmentation": joined(grid.key.segmentation for grid in baselines),
        "measure": measure,
        "verdict": CANNOT_TELL,
        "failed": failed,
        **dict.fromkeys(("unit", "scope", "hidden_gain", "params_baseline", "params_tracker"), ""),
    }
    if not rows.size:
        return row | {"note": "; ".join(notes)}

    def lead(name: str) -> Array:
        return np.diff(scores.column(name)[rows], axis=0)[0]

    for side, own in zip(SIDES, rows, strict=True):
        row |= {f"{name}_{side}": mean(scores.column(name)[own]) for name in BESIDE}
        row[f"value_{side}"] = mean(scores.column(measure)[own])
        row[f"params_{side}"] = _shared_params(scores, own)
    differences = lead(measure)
    bags = [case.bag for case in sorted(cases, key=lambda case: case.tracker.key) if case.bag]
    low, high = interval(differences, bags if any(case.is_tuned for case in cases) else ())
    hidden = hidden_gains({name: mean(lead(name)) for name in BLIND_SPOTS.get(measure, ())}, measure, margin)
    found = verdict(differences, low, high, hidden_gain=bool(hidden), margin=margin)
    if not scores.column(measure)[rows].any():
        found, notes = Verdict(CANNOT_TELL), [*notes, "both sides score 0"]
    from_masks = mean(lead("tra_ceiling"))
    if abs(from_masks) > max(margin, NOISE):
        notes = [*notes, f"its masks differ from the baseline's, which alone makes {from_masks:+.4f} TRA"]
    return row | {
        "difference": differences.mean(),
        "low": low,
        "high": high,
        "unit": "movies" if len(differences) > 1 else "",
        "wins": np.count_nonzero(differences > NOISE),
        "verdict": found.text(all(grid.is_stitcher for grid in baselines)),
        "scope": found.scope,
        "hidden_gain": ", ".join(hidden),
        "from_masks": from_masks,
        "note": "; ".join(notes),
    }


def joined(names: Iterator[str]) -> str:
    """One name for what goes by several in a pool, as the two stitchers do."""
    return " / ".join(dict.fromkeys(names))


def _shared_params(scores: Scores, rows: Array) -> str:
    """The setting of these rows, or nothing if they differ."""
    first, *others = np.unique(scores.setting[rows])
    return "" if others else str(scores.settings[first])


def _pairs(scores: Scores, cases: list[_Case], measure: str) -> pd.DataFrame:
    rows = np.hstack([np.empty((2, 0), int), *(case.rows for case in cases)])
    baseline, tracker = (scores.table[[*KEYS, "movie"]].take(side).reset_index(drop=True) for side in rows)
    values = scores.column(measure)[rows]
    return tracker.assign(
        baseline=baseline["tracker"],
        baseline_segmentation=baseline["segmentation"],
        value_baseline=values[0],
        value_tracker=values[1],
        difference=values[1] - values[0],
    )
