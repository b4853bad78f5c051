"""The gaps, always in TRA: what perfect masks and perfect links would each buy."""

from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .._util.naming import PERFECT
from ..measures.aogm import score
from .names import KEYS, SETTING
from .scores import Grid, Scores, mean
from .tuning import best, held_out, tuning_notes

COLUMNS = [
    *("rank", *SETTING, "iou_threshold", "movies", "failed", "tra_perfect", "tra_end_to_end", "tra_pooled", "gap"),
    *("tra_ceiling", "segmentation_loss", "linking_loss", "work_on", "mask_loss"),
]


def gaps(scores: Scores, margin: float) -> pd.DataFrame:
    """A row for each setting, best first within a dataset. One with segmentations has no rows for `perfect`."""
    ceilings = {
        key[:2]: mean(scores.column("tra_ceiling")[grid.usable[:, :1]])
        for key, grid in scores.grids.items()
        if grid.is_stitcher
    }
    segmented = {key.dataset for key in scores.grids if key.segmentation != PERFECT}
    rows: dict[str, list[dict[str, Any]]] = {}
    for key, grid in scores.grids.items():
        if (key.segmentation != PERFECT) == (key.dataset in segmented):
            rows.setdefault(key.dataset, []).extend(
                _row(scores, grid, setting, ceilings.get(key[:2], nan), margin) for setting in range(len(grid.params))
            )
    tables = (
        ranked(pd.DataFrame(found), "tra_end_to_end" if dataset in segmented else "tra_perfect")
        for dataset, found in rows.items()
    )
    return pd.concat(tables, ignore_index=True)[[*COLUMNS, "note"]]


def summary(scores: Scores, every_setting: pd.DataFrame, rank_by: str) -> pd.DataFrame:
    """The rows of `gaps` at each tracker's best setting by `rank_by`, largest gap first."""
    values, chosen = scores.column(rank_by), []
    for key in every_setting[KEYS].drop_duplicates().itertuples(index=False):
        grid = scores.grids[key]
        tra = mean(scores.column("tra")[held_out(grid, values)]) if key in scores.meaningful else nan
        chosen.append((*key, grid.params[best(grid, values) or 0], tra, tuning_notes(grid)))
    table = every_setting.merge(pd.DataFrame(chosen, columns=[*SETTING, "tra_held_out", "tuning"]), on=SETTING)
    notes = ["; ".join(filter(None, [note, *more])) for note, more in zip(table["note"], table["tuning"], strict=True)]
    return ranked(table.assign(note=notes), "gap")[[*COLUMNS, "tra_held_out", "note"]]


def ranked(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Largest first, and in the given order on a tie. Rows with no value follow, and have no rank."""
    table = table.take(np.argsort(-table[column].to_numpy(float).round(12), kind="stable")).reset_index(drop=True)
    return table.assign(rank=pd.Series(table.index + 1, dtype="Int64").where(table[column].notna()))


def work_on(from_masks: float, from_links: float, margin: float) -> str:
    if isnan(from_masks) or isnan(from_links):
        return ""
    smaller, larger = sorted((from_masks, from_links))
    if larger < margin or larger <= 0:
        return "nothing"
    if 3 * smaller >= 2 * larger:
        return "both"
    return "segmentation" if from_masks > from_links else "linking"


def _row(scores: Scores, grid: Grid, setting: int, ceiling: float, margin: float) -> dict[str, Any]:
    key, markers = grid.key, scores.markers.get(grid.key.dataset)
    is_perfect = key.segmentation == PERFECT
    usable = grid.complete[setting] and key in scores.meaningful

    def averaged(name: str, rows: Array = grid.rows[:, setting]) -> float:
        return mean(scores.column(name)[rows]) if usable else nan

    notes = scores.left_out_notes(key.dataset) + scores.failure_notes(grid, setting)
    failed = own_failed = set(grid.movies[scores.failed(grid, setting)])
    tra_perfect = nan
    if twin := _twin(scores, grid, setting):
        failed = failed | set(twin[0].movies[scores.failed(*twin)])
    if markers:
        notes.append(markers)
    elif twin is None:
        notes.append(f"no gap, since {why_no_twin(grid.is_stitcher)}")
    elif twin[0].complete[twin[1]]:
        tra_perfect = averaged("tra", twin[0].rows[:, twin[1]])
    elif not is_perfect:
        notes += scores.failure_notes(*twin, f"no gap, since on the {PERFECT} segmentation it ")
    tra, own_ceiling, ceiling = averaged("tra"), averaged("tra_ceiling"), ceiling if usable else nan
    gap = nan if is_perfect else tra_perfect - tra
    mask_loss, linking_loss = ceiling - own_ceiling, own_ceiling - tra
    # A tracker that spoils its masks spoils the perfect ones too, so its gap does not show that loss.
    from_masks = 1 - own_ceiling if isnan(gap) else max(gap, mask_loss)
    return key._asdict() | {
        "params": grid.params[setting],
        "iou_threshold": scores.table["iou_threshold"].iat[grid.rows[0, setting]] if grid.rows.size else nan,
        "movies": len(grid.movies) - len(own_failed),
        "failed": len(failed) + len(scores.left_out.get(key.dataset, ())),
        "tra_perfect": tra_perfect,
        "tra_end_to_end": nan if is_perfect else tra,
        "tra_pooled": score(averaged("aogm"), averaged("aogm_0")) if usable else nan,
        "gap": gap,
        "tra_ceiling": ceiling,
        "segmentation_loss": 1 - ceiling,
        "mask_loss": mask_loss,
        "linking_loss": linking_loss,
        "work_on": work_on(from_masks, linking_loss, margin),
        "note": "; ".join(notes),
    }


def why_no_twin(is_stitcher: bool) -> str:
    if is_stitcher:
        return f"the {PERFECT} segmentation takes the other stitcher"
    return f"the tracker has no perfect_results, and no run at this setting on the {PERFECT} segmentation"


def _twin(scores: Scores, grid: Grid, setting: int) -> tuple[Grid, int] | None:
    """The same tracker and setting on the perfect segmentation."""
    if twin := scores.grids.get(grid.key._replace(segmentation=PERFECT)):
        # Finished results have no parameters, so theirs stand for every setting.
        for place in ((twin.params == grid.params[setting]) | (twin.params == "{}")).nonzero()[0]:
            return twin, int(place)
    return None
