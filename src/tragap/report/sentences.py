"""The answer in plain sentences, for both the page and the terminal."""

from math import isnan
from typing import NamedTuple

from ..measures.aogm import AOGM_WEIGHTS
from ..sweep.comparison import BETTER, CANNOT_TELL, ENOUGH_MOVIES, GOOD_ENOUGH, WORSE
from ..sweep.config import params_words
from ..sweep.merging import Dataset, Setting
from ..sweep.ranking import Row
from ..sweep.records import PERFECT, STITCHER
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
    digits = 5 if 0 < abs(round(value, 5)) < 0.001 else 4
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
        lines.append(f"The weights are not the standard ones ({params_words(changed)}), so TRA here is not the published TRA.")
    if findings.config["convention"] != "ctc":
        lines.append("Scores follow spacr's convention, which differs from the Cell Tracking Challenge's.")
    return lines


def answer(findings: Findings, dataset: Dataset) -> list[Sentence]:
    rows = findings.summary_of(dataset.name)
    sentences = [_gap(row, dataset, findings.config["thresholds"]) for row in rows]
    if dataset.markers:
        sentences.append(Sentence(f"The gap is withheld: {dataset.markers}.", "caution"))
    if dataset.left_out:
        names = ", ".join(list(dataset.left_out)[:10])
        sentences.append(Sentence(f"Left out for every tracker, since the truth is unusable: {names}.", "caution"))
    if noted := [o.note for settings in dataset.settings.values() for o in settings[0].outcomes if o.row and o.note]:
        text = f"A track file disagrees with its masks, and the masks were followed (see note in scores.csv): {noted[0]}"
        sentences.append(Sentence(text[:400], "caution"))
    return sentences + verdicts(findings.comparisons_of(dataset.name))


def _gap(row: Row, dataset: Dataset, thresholds: list[float]) -> Sentence:
    setting: Setting = row["setting"]
    who = "the stitcher" if setting.tracker == STITCHER else setting.tracker
    where = _on(setting.segmentation)
    tra = row["tra_perfect" if setting.segmentation == PERFECT else "tra_end_to_end"]
    if isnan(tra):
        why = f"it failed on {counted(row['failed'], 'movie')}" if row["failed"] else "the truth holds markers"
        return Sentence(f"{where}, {who} has no score: {why}.", "caution")
    text = f"{where}, {who} reaches TRA {number(tra)}{_at(setting, dataset, thresholds)}."
    if not isnan(row["gap"]):
        text += f" With perfect masks it reaches {number(row['tra_perfect'])}, a gap of {number(row['gap'])}."
    elif setting.segmentation != PERFECT:
        cause = "" if dataset.markers else " on the perfect segmentation failed" if row["failed"] else " on perfect masks is not given"
        text += f" There is no gap, since its run{cause}." if cause else ""
        text += f" The masks alone cost {number(row['segmentation_loss'])}."
    if not isnan(row["linking_loss"]):
        text += f" Perfect links would add {number(row['linking_loss'])}."
    return Sentence(text, lead=_ADVICE.get(row["work_on"], ""))


def _on(segmentation: str) -> str:
    return f"On the {segmentation} masks"


def _at(setting: Setting, dataset: Dataset, thresholds: list[float]) -> str:
    tried = dataset.settings[setting.segmentation, setting.tracker]
    if setting.threshold is None:
        return f" at its best setting, {params_words(setting.params)}" if len(tried) > 1 else ""
    if len(thresholds) == 1:
        return f" at threshold {setting.threshold:g}"
    ends = {min(thresholds): " (the lowest tried)", max(thresholds): " (the highest tried)"}
    end = ends.get(setting.threshold, "") if 0 < setting.threshold < 1 else ""
    return f" at its best threshold, {setting.threshold:g}{end}"


def verdicts(rows: list[Row]) -> list[Sentence]:
    sentences = [_verdict(row) for row in sorted(rows, key=lambda row: row["segmentation"] == PERFECT)]
    if any(row["unit"] == "blocks" for row in rows):
        text = f"With fewer than {ENOUGH_MOVIES} movies, a verdict holds for these movies, not for new ones."
        alone = " With one movie, settings were tuned on the movie itself." if any(row["movies"] == 1 for row in rows) else ""
        sentences.append(Sentence(text + alone, "aside"))
    return sentences


def _verdict(row: Row) -> Sentence:
    lead = f"{_on(row['segmentation'])}, {_VERDICTS[row['verdict']].format(tracker=row['tracker'])}:"
    if not row["pairs"]:
        return Sentence(f"{row['note']}.", row["verdict"], lead)
    text = (
        f"{number(row['difference'], True)} TRA (95% interval {number(row['low'], True)} to {number(row['high'], True)}), "
        f"ahead on {row['wins']} of {counted(row['movies'], 'movie')}."
    )
    if abs(row["division_f1_tracker"] - row["division_f1_baseline"]) > 0:
        text += f" Division F1 is {row['division_f1_tracker']:.2f} against {row['division_f1_baseline']:.2f}."
    if "pools only" in row["note"]:
        text += f" This {row['note'][row['note'].rindex('pools only') :]}."
    return Sentence(text, row["verdict"], lead)


def failure(failed: Failure) -> str:
    outcome, setting = failed.outcome, failed.settings[0]
    if failed.is_truth:
        what = "the truth"
    elif outcome.run.tracker:
        what = setting_name(failed.settings[-1], with_params=True)
    else:
        what = f"the segmentation {setting.segmentation}"
    return f"{failed.dataset}, movie {outcome.movie.name}, {what}: {outcome.note}"
