"""Where a tracker stands by itself: its gap, what to work on, and whether its search was wide enough."""

from math import isnan
from typing import Any

from .._util.naming import PERFECT, counted
from ..analysis.gaps import why_no_twin
from ..analysis.ranges import range_ends
from ..analysis.scores import Key
from .findings import Findings
from .words import Sentence, measure_name, number, params_words, place, subject

_ADVICE = {
    "segmentation": "Work on segmentation.",
    "linking": "Work on linking.",
    "both": "Work on both segmentation and linking.",
    "nothing": "Nothing is left to gain in TRA.",
    "": "",
}
_CAUSE_WORDS = {
    "missed": "missed cells",
    "merged": "merged cells",
    "extra": "extra objects",
    "bridge": "right bridges",
    "missed division": "missed divisions",
    "false division": "false divisions",
    "swap": "swaps",
    "broken link": "broken links",
}


def standing(findings: Findings, row: Any, causes: list[Any]) -> Sentence:
    """From a row of the summary, and that tracker's causes with the costliest first."""
    grid = findings.scores.grids[Key(row.dataset, row.segmentation, row.tracker)]
    opening = f"{place(row.dataset, row.segmentation, findings.trackers)}, {subject(row.tracker)}"
    if isnan(tra := row.tra_perfect if row.segmentation == PERFECT else row.tra_end_to_end):
        why = f"it failed on {counted(row.failed, 'movie')}" if row.failed else "the truth holds markers"
        return Sentence(f"{opening} has no score: {why}.", "caution")
    setting = params_words(row.params)
    if len(grid.params) > 1:
        by = "" if findings.rank_by == "tra" else f" by {measure_name(findings.rank_by)}"
        setting = f"its best setting{by} ({setting})"
    parts = [f"{opening} reaches TRA {number(tra)}{f' at {setting}' if setting else ''}."]
    if not isnan(row.gap):
        same = " and the same setting" if setting else ""
        parts.append(f"With perfect masks{same} it reaches {number(row.tra_perfect)}, a gap of {number(row.gap)}.")
    elif row.segmentation != PERFECT:
        if not findings.scores.markers.get(row.dataset):
            failed = row.failed > len(findings.scores.left_out.get(row.dataset, ()))
            why = "the run on perfect masks failed" if failed else why_no_twin(grid.is_stitcher)
            parts.append(f"The gap is withheld, since {why}.")
        parts.append(f"The segmentation alone costs {number(row.segmentation_loss)}.")
    advice = _ADVICE[row.work_on]
    if abs(row.mask_loss) > findings.margin:
        parts.append(
            f"Its own changes to the masks {'cost' if row.mask_loss > 0 else 'gain'} {number(abs(row.mask_loss))}."
        )
        if row.work_on == "segmentation" and row.mask_loss > row.segmentation_loss:
            advice = "Work on what it does to the masks."
    parts += [f"Perfect links would add {number(row.linking_loss)}.", *_largest_cause(causes)]
    return Sentence(" ".join(parts), lead=advice)


def cause_words(cause: str) -> str:
    return _CAUSE_WORDS[cause]


def _largest_cause(causes: list[Any]) -> list[str]:
    def gain(row: Any) -> str:
        return f"{cause_words(row.cause)}: without them TRA would rise by {number(row.tra_gain)}."

    if not causes:
        return []
    if causes[0].cause != "bridge":
        return [f"The largest cause of errors is {gain(causes[0])}"]
    bridges = (
        f"The largest cause is right bridges, which TRA charges {number(causes[0].tra_lost)} for but are no fault."
    )
    return [bridges, *(f"Next come {gain(row)}" for row in causes[1:2])]


def search_limits(findings: Findings, key: Key) -> list[Sentence]:
    grid = findings.scores.grids[key]
    search = findings.config.get("trackers", {}).get(key.tracker, {}).get("search") or {}
    ends = [
        f"{end.parameter}={end.value:g} lies at the {end.end} end of its range ({end.low:g} to {end.high:g})"
        for end in range_ends(grid, findings.scores.column(findings.rank_by), search)
    ]
    where = f"{place(key.dataset, key.segmentation, findings.trackers)}, {subject(key.tracker)} may do better"
    return [Sentence(f"{where} in a wider range: its best {', and its '.join(ends)}.", "aside")] if ends else []
