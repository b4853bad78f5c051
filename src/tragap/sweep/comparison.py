"""Each tracker against the stitcher, both at held-out settings, with a paired interval and a verdict."""

from dataclasses import dataclass
from math import fsum, isnan, nan, sqrt

from .merging import Dataset, Outcome, mean
from .ranking import Row, failure_notes, held_out, left_out_notes, tuning_notes
from .records import ALL, STITCHER
from .rows import BLOCKS

WORSE, GOOD_ENOUGH, BETTER, CANNOT_TELL = "worse", "stitcher is good enough", "better", "cannot tell"
ENOUGH_MOVIES = 5
DIVISION_MARGIN = 0.05
COLUMNS = (
    *("dataset", "segmentation", "tracker", "movies", "tra_baseline", "tra_tracker", "difference", "low", "high"),
    *("unit", "wins", "verdict", "division_f1_baseline", "division_f1_tracker", "switches_baseline"),
    *("switches_tracker", "note"),
)
_NOISE = 1e-12

Pair = tuple[Outcome, Outcome]


@dataclass
class _Case:
    pairs: list[Pair]  # the stitcher's and the tracker's outcome on each movie; none if either side failed
    notes: list[str]


def comparison_rows(datasets: list[Dataset], margin: float) -> list[Row]:
    """The keys `pairs` and `datasets` hold what each row was made from."""
    rows, pools = [], dict[tuple[str, str], dict[str, _Case]]()
    for dataset in datasets:
        for (segmentation, tracker), settings in dataset.meaningful().items():
            if tracker != STITCHER:
                sides = dataset.settings[segmentation, STITCHER], settings
                chosen = [held_out(side) for side in sides]
                notes = left_out_notes(dataset) + (tuning_notes(*sides) if all(chosen) else [])
                for side, outcomes in zip(sides, chosen, strict=True):
                    notes += [] if outcomes else failure_notes(side[0], f"{side[0].tracker} ")
                case = _Case(list(zip(*chosen, strict=False)), notes)
                rows.append(_row(dataset.name, segmentation, tracker, case, margin))
                pools.setdefault((segmentation, tracker), {})[dataset.name] = case
    usable = {dataset.name for dataset in datasets if len(dataset.left_out) < len(dataset.movies)}
    for (segmentation, tracker), cases in pools.items() if len(datasets) > 1 else ():
        notes = [f"{name}: {note}" for name, case in cases.items() for note in case.notes]
        notes += [f"pools only {', '.join(cases)}"] if len(cases) < len(datasets) else []
        whole = all(case.pairs for name, case in cases.items() if name in usable)
        pairs = [pair for case in cases.values() for pair in case.pairs if whole]
        rows.append(_row(ALL, segmentation, tracker, _Case(pairs, notes), margin) | {"datasets": list(cases)})
    return rows


def interval(differences: list[float]) -> tuple[float, float]:
    """The 95% t interval of the mean."""
    from scipy.special import stdtrit

    count, centre = len(differences), mean(differences)
    variance = fsum((value - centre) ** 2 for value in differences) / (count - 1)
    reach = float(stdtrit(count - 1, 0.975)) * sqrt(variance / count)
    return centre - reach, centre + reach


def verdict(low: float, high: float, division_gain: float, margin: float) -> str:
    if high < -_NOISE:
        return WORSE
    if high < margin and (isnan(division_gain) or division_gain <= DIVISION_MARGIN + _NOISE):
        return GOOD_ENOUGH
    return BETTER if low > _NOISE else CANNOT_TELL


def _row(dataset: str, segmentation: str, tracker: str, case: _Case, margin: float) -> Row:
    pairs = case.pairs
    means = {
        f"{column}_{side}": mean([pair[index][column] for pair in pairs])
        for column in ("tra", "division_f1", "switches")
        for index, side in enumerate(("baseline", "tracker"))
    }
    differences = [fork["tra"] - baseline["tra"] for baseline, fork in pairs]
    by_movies = len(pairs) >= ENOUGH_MOVIES
    blocks = [BLOCKS * (a - b) for baseline, fork in pairs for a, b in zip(baseline.blocks, fork.blocks, strict=True)]
    low, high = interval(differences if by_movies else blocks) if pairs else (nan, nan)
    return means | {
        "pairs": pairs,
        "dataset": dataset,
        "segmentation": segmentation,
        "tracker": tracker,
        "movies": len(pairs),
        "difference": mean(differences),
        "low": low,
        "high": high,
        "unit": "movies" if by_movies else "blocks" if pairs else "",
        "wins": sum(difference > _NOISE for difference in differences) if pairs else None,
        "verdict": verdict(low, high, means["division_f1_tracker"] - means["division_f1_baseline"], margin),
        "note": "; ".join(case.notes),
    }
