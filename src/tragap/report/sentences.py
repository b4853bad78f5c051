"""The answer in plain sentences, for both the page and the terminal."""

from math import floor, isnan, log10
from typing import NamedTuple

from ..measures.aogm import AOGM_WEIGHTS
from ..sweep.comparison import BETTER, CANNOT_TELL, ENOUGH_MOVIES, GOOD_ENOUGH, WORSE
from ..sweep.config import params_words
from ..sweep.merging import Dataset, Setting
from ..sweep.ranking import Row
from ..sweep.records import ALL, PERFECT, STITCHER
from .findings import Failure, Findings

_ADVICE = {
    "segmentation": "Work on segmentation.",
    "linking": "Work on linking.",
    "both": "Work on both segmentation and linking.",
    "nothing": "Nothing is left to gain.",
}
_VERDICTS = {
    BETTER: "{tracker} is better than the stitcher",
    WORSE: "{tracker} is worse than the stitcher",
    GOOD_ENOUGH: "the stitcher is good enough, and {tracker} gains nothing that matters",
    CANNOT_TELL: "cannot tell whether {tracker} beats the stitcher",
}


class Sentence(NamedTuple):
    text: str
    kind: str = "plain"  # or caution, or a verdict
    lead: str = ""  # the conclusion, set before the text


def number(value: float | None, signed: bool = False) -> str:
    if value is None or isnan(value):
        return "n/a"
    digits = 1 - floor(log10(abs(value))) if 1e-8 < abs(value) < 0.001 else 4
    return f"{round(value, digits) + 0:{'+' if signed else ''}.{digits}f}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def setting_name(setting: Setting, with_params: bool = False) -> str:
    params = f" ({params_words(setting.params)})" if with_params and setting.params else ""
    return f"{setting.tracker}{params} on {setting.segmentation}"


def preamble(findings: Findings) -> list[str]:
    """What a reader must know before any number."""
    lines = ["This is the demo: its movies are simulated."] if findings.plan.simulated else []
    if changed := {kind: f"{weight:g}" for kind, weight in findings.weights.items() if weight != AOGM_WEIGHTS[kind]}:
        lines.append(
            f"The weights are not the standard ones ({params_words(changed)}), so TRA here is not the published TRA."
        )
    if findings.config["convention"] != "ctc":
        lines.append("Scores follow spacr's convention, which differs from the Cell Tracking Challenge's.")
    return lines


def answer(findings: Findings, dataset: Dataset) -> list[Sentence]:
    """For each segmentation the baseline, then the verdict on each other tracker."""
    best = {(row["segmentation"], row["tracker"]): row for row in findings.summary_of(dataset.name)}
    compared = findings.comparisons_of(dataset.name)
    sentences = _cautions(dataset)
    for segmentation in dict.fromkeys([*(segmentation for segmentation, _ in best), PERFECT]):
        if baseline := best.get((segmentation, STITCHER)):
            sentences.append(_baseline(baseline, dataset, findings.config["thresholds"]))
        for row in compared:
            if row["segmentation"] == segmentation:
                sentences.append(_verdict(row, _standing(best.get((segmentation, row["tracker"])), dataset)))
    return sentences + _caveat(compared)


def pooled(findings: Findings) -> list[Sentence]:
    """The verdicts over all datasets, where they say more than one dataset's."""
    rows = [row for row in findings.comparisons_of(ALL) if len(row["datasets"]) > 1]
    rows.sort(key=lambda row: row["segmentation"] == PERFECT)
    return [
        _verdict(
            row, f" This pools {', '.join(row['datasets'])}." if len(row["datasets"]) < len(findings.datasets) else ""
        )
        for row in rows
    ] + _caveat(rows)


def _cautions(dataset: Dataset) -> list[Sentence]:
    texts = [f"The gap is withheld: {dataset.markers}."] if dataset.markers else []
    if dataset.left_out:
        texts.append(
            f"Left out for every tracker, since the truth is unusable: {', '.join(list(dataset.left_out)[:10])}."
        )
    if noted := [o.note for settings in dataset.settings.values() for o in settings[0].outcomes if o.row and o.note]:
        texts.append(f"Tracks and masks disagree, and the masks were followed (see scores.csv): {noted[0][:300]}.")
    return [Sentence(text, "caution") for text in texts]


def _baseline(row: Row, dataset: Dataset, thresholds: list[float]) -> Sentence:
    setting: Setting = row["setting"]
    opening = f"On the {setting.segmentation} masks, the stitcher"
    if isnan(tra := row["tra_perfect" if setting.segmentation == PERFECT else "tra_end_to_end"]):
        why = f"it failed on {counted(row['failed'], 'movie')}" if row["failed"] else "the truth holds markers"
        return Sentence(f"{opening} has no score: {why}.", "caution")
    threshold = setting.params["iou_threshold"]
    ends = (
        {min(thresholds): " (the lowest tried)", max(thresholds): " (the highest tried)"} if 0 < threshold < 1 else {}
    )
    at = (
        f"its best threshold, {threshold:g}{ends.get(threshold, '')}"
        if len(thresholds) > 1
        else f"threshold {threshold:g}"
    )
    text = f"{opening} reaches TRA {number(tra)} at {at}."
    if not isnan(row["gap"]):
        text += f" With perfect masks it reaches {number(row['tra_perfect'])}, a gap of {number(row['gap'])}."
    elif setting.segmentation != PERFECT:
        text += "" if dataset.markers else " The gap is withheld, since the run on perfect masks failed."
        text += f" The masks alone cost {number(row['segmentation_loss'])}."
    return Sentence(f"{text} Perfect links would add {number(row['linking_loss'])}.", lead=_ADVICE[row["work_on"]])


def _standing(row: Row | None, dataset: Dataset) -> str:
    """Where a tracker other than the stitcher stands by itself."""
    if row is None or isnan(row["tra_end_to_end"]):
        return ""
    setting: Setting = row["setting"]
    swept = len(dataset.settings[setting.segmentation, setting.tracker]) > 1
    text = f" It reaches {number(row['tra_end_to_end'])}" + (
        f" at best ({params_words(setting.params)})" if swept else ""
    )
    if not isnan(row["gap"]):
        text += f", with a gap of {number(row['gap'])}"
    elif not dataset.markers:
        text += ", with no gap, since " + (
            "it failed on perfect masks" if row["failed"] else "it has no perfect_results"
        )
    return text + (f"; {_ADVICE[row['work_on']].lower()}" if row["work_on"] else ".")


def _verdict(row: Row, more: str) -> Sentence:
    lead = f"On the {row['segmentation']} masks, {_VERDICTS[row['verdict']].format(tracker=row['tracker'])}:"
    if not row["pairs"]:
        return Sentence(f"{row['note']}.", row["verdict"], lead)
    low, high = number(row["low"], True), number(row["high"], True)
    text = f"{number(row['difference'], True)} TRA (95% interval {low} to {high})"
    text += f", ahead on {row['wins']} of {row['movies']} movies" if row["movies"] > 1 else ""
    if abs(row["division_f1_tracker"] - row["division_f1_baseline"]) > 0:
        text += f", division F1 {row['division_f1_tracker']:.2f} against {row['division_f1_baseline']:.2f}"
    return Sentence(f"{text}.{more}", row["verdict"], lead)


def _caveat(rows: list[Row]) -> list[Sentence]:
    text = f"With fewer than {ENOUGH_MOVIES} movies, a verdict holds for these movies, not for new ones."
    if any(row["movies"] == 1 for row in rows):
        text += " With one movie, settings were tuned on the movie itself."
    return [Sentence(text, "aside")] if any(row["unit"] == "blocks" for row in rows) else []


def failure(failed: Failure) -> str:
    outcome, setting = failed.outcome, failed.settings[0]
    if failed.is_truth:
        what = "the truth"
    elif outcome.run.tracker:
        what = setting_name(failed.settings[-1], with_params=True)
    else:
        what = f"the segmentation {setting.segmentation}"
    return f"{failed.dataset}, movie {outcome.movie.name}, {what}: {outcome.note}"
