"""The gaps: what perfect masks and perfect links would each buy, and which setting is best."""

from math import fsum, isnan, nan
from typing import Any

from ..measures.aogm import score
from .config import params_text
from .merging import Dataset, Outcome, Setting, mean
from .records import PERFECT, STITCHER

Row = dict[str, Any]
_TIE_DIGITS = 12  # means that agree this far differ only by rounding


def best(settings: list[Setting]) -> Setting | None:
    """The complete setting with the highest mean TRA, and the first of them on a tie."""
    complete = [setting for setting in settings if setting.is_complete]
    return max(complete, key=lambda setting: round(setting.mean("tra"), _TIE_DIGITS), default=None)


def held_out(settings: list[Setting]) -> list[Outcome]:
    """Each movie at the setting that is best on the other movies. A lone movie has only itself to be tuned on."""
    complete = [setting for setting in settings if setting.is_complete]
    if not complete:
        return []
    count = len(complete[0].outcomes)
    totals = [fsum(outcome["tra"] for outcome in setting.outcomes) for setting in complete]

    def choose(movie: int) -> Outcome:
        others = [total - s.outcomes[movie]["tra"] * (count > 1) for total, s in zip(totals, complete, strict=True)]
        means = [round(total / max(1, count - 1), _TIE_DIGITS) for total in others]
        return complete[means.index(max(means))].outcomes[movie]

    return [choose(movie) for movie in range(count)]


def tuning_notes(*sides: list[Setting]) -> list[str]:
    notes = [
        f"settings of {settings[0].tracker} that failed on a movie were not considered"
        for settings in sides
        if best(settings) and not all(setting.is_complete for setting in settings)
    ]
    return notes + (["one movie, so the setting was tuned on itself"] if len(sides[0][0].outcomes) == 1 else [])


def left_out_notes(dataset: Dataset) -> list[str]:
    return [f"movie {movie} is left out: {cause}" for movie, cause in dataset.left_out.items()]


def failure_notes(setting: Setting, prefix: str = "") -> list[str]:
    if not (failed := setting.failed):
        return []
    more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
    return [f"{prefix}failed on movie {failed[0].movie.name}{more}: {failed[0].note}"]


def gap_rows(dataset: Dataset, margin: float) -> list[Row]:
    """Best first. The key `setting` holds what each row was made from."""
    rows = [
        _gap_row(dataset, setting, margin)
        for (segmentation, _), settings in dataset.settings.items()
        if (segmentation != PERFECT) == dataset.has_segmentations
        for setting in settings
    ]
    return _ranked(rows, "tra_end_to_end" if dataset.has_segmentations else "tra_perfect")


def summary_rows(datasets: list[Dataset], gaps: dict[str, list[Row]]) -> list[Row]:
    rows = []
    for dataset in datasets:
        firsts: dict[tuple[str, str], Row] = {}
        for row in gaps[dataset.name]:
            firsts.setdefault((row["segmentation"], row["tracker"]), row)
        for key, row in firsts.items():
            settings = dataset.settings[key]
            tra = mean([outcome["tra"] for outcome in held_out(settings)]) if key in dataset.meaningful() else nan
            rows.append(
                row | {"tra_held_out": tra, "note": "; ".join(filter(None, [row["note"], *tuning_notes(settings)]))}
            )
    return _ranked(rows, "gap")


def _ranked(rows: list[Row], column: str) -> list[Row]:
    """Largest first. Rows with no value follow, and have no rank."""
    defined = sorted((row for row in rows if not isnan(row[column])), key=lambda row: -round(row[column], _TIE_DIGITS))
    return [row | {"rank": rank} for rank, row in enumerate(defined, 1)] + [
        row | {"rank": None} for row in rows if isnan(row[column])
    ]


def _gap_row(dataset: Dataset, setting: Setting, margin: float) -> Row:
    on_perfect = dataset.settings.get((PERFECT, setting.tracker), [])
    # Finished results have no parameters, so theirs on the perfect segmentation stand for every setting.
    twin = next((other for other in on_perfect if repr(other.params) in (repr(setting.params), "{}")), None)
    is_perfect = setting.segmentation == PERFECT
    notes = left_out_notes(dataset) + failure_notes(setting)
    if dataset.markers:
        notes.append(dataset.markers)
    elif twin is None:
        notes.append("no gap, since the tracker has no perfect_results")
    elif not is_perfect:
        notes += failure_notes(twin, f"no gap, since on the {PERFECT} segmentation it ")
    usable = setting.is_complete and not (is_perfect and dataset.markers)
    tra = setting.mean("tra") if usable else nan
    tra_perfect = twin.mean("tra") if twin and usable and not dataset.markers else nan
    ceiling = dataset.settings[setting.segmentation, STITCHER][0].mean("tra_ceiling") if usable else nan
    gap = nan if is_perfect else tra_perfect - tra
    failed = {outcome.movie.name for side in (setting, twin or setting) for outcome in side.failed}
    return {
        "setting": setting,
        "rank": None,
        "dataset": dataset.name,
        "segmentation": setting.segmentation,
        "tracker": setting.tracker,
        "params": params_text(setting.params),
        "iou_threshold": setting.threshold,
        "movies": len(setting.outcomes) - len(setting.failed),
        "failed": len(failed) + len(dataset.left_out),
        "tra_perfect": tra_perfect,
        "tra_end_to_end": nan if is_perfect else tra,
        "tra_pooled": score(setting.mean("aogm"), setting.mean("aogm_0")) if usable else nan,
        "gap": gap,
        "tra_ceiling": ceiling,
        "segmentation_loss": 1 - ceiling,
        "linking_loss": ceiling - tra,
        "work_on": work_on(1 - ceiling if isnan(gap) else gap, ceiling - tra, margin),
        "note": "; ".join(notes),
    }


def work_on(from_masks: float, from_links: float, margin: float) -> str:
    if isnan(from_masks) or isnan(from_links):
        return ""
    smaller, larger = sorted((from_masks, from_links))
    if larger < margin or larger <= 0:
        return "nothing"
    if 3 * smaller >= 2 * larger:
        return "both"
    return "segmentation" if from_masks > from_links else "linking"
