"""The answer in plain sentences, for both the page and the terminal. Each says where it holds, and at what setting."""

import json
from math import isnan
from typing import Any

import pandas as pd
import yaml

from .._util.naming import ALL, PERFECT, counted, frame_interval
from ..analysis import verdicts
from ..analysis.frame_intervals import limit
from ..analysis.names import KEYS
from ..analysis.scores import Key
from ..analysis.tuning import best
from ..analysis.verdicts import BETTER, CANNOT_TELL, GOOD_ENOUGH, MIXED, NEW_MOVIES, WORSE, kind_of
from ..measures.aogm import AOGM_WEIGHTS
from .advice import search_limits, standing
from .cautions import borders, cautions
from .findings import Failure, Findings
from .words import Sentence, listed, measure_name, number, params_words, place, subject

_CLAIMS = {
    BETTER: ("better", "{tracker} is better than {baseline}"),
    WORSE: ("worse", "{tracker} is worse than {baseline}"),
    GOOD_ENOUGH: ("enough", "{baseline} is good enough, and {tracker} gains nothing that matters"),
    MIXED: ("mixed", "{tracker} does not beat {baseline} in {measure}"),
    CANNOT_TELL: ("unknown", "cannot tell whether {tracker} beats {baseline}"),
}
_UNSEEN = {
    "tra_bridged": "{measure} gives no credit for a right bridge over a missed cell",
    "division_f1": "{measure} barely notices divisions",
}
_STITCHER_KEYS = {"iou_threshold": "thresholds", "reach": "reaches"}


def preamble(findings: Findings) -> list[str]:
    """What a reader must know before any number."""
    lines = ["This is the demo: its movies are simulated."] if findings.sweep.simulated else []
    if changed := {kind: f"{weight:g}" for kind, weight in findings.weights.items() if weight != AOGM_WEIGHTS[kind]}:
        lines.append(
            f"The weights are not the standard ones ({params_words(changed)}), so TRA here is not the published TRA."
        )
    if findings.config["convention"] != "ctc":
        lines.append("Scores follow spacr's convention, which differs from the Cell Tracking Challenge's.")
    return lines + borders(findings)


def answer(findings: Findings, dataset: str) -> list[Sentence]:
    """For each segmentation and tracker: the verdict, where it stands by itself, and the limits of its search."""
    standings, compared, causes = (
        _by_key(table, dataset) for table in (findings.summary, findings.comparisons, findings.causes)
    )
    keys = [key for key in findings.scores.grids if key.dataset == dataset]
    sentences = cautions(findings, dataset)
    for segmentation in sorted(dict.fromkeys(key.segmentation for key in keys), key=PERFECT.__eq__):
        for key in (key for key in keys if key.segmentation == segmentation):
            said = [_verdict(findings, row) for row in compared.get(key, ())]
            if not (said and said[0].kind == "failed") or findings.scores.grids[key].complete.any():
                said += [standing(findings, row, causes.get(key, [])) for row in standings.get(key, ())]
            sentences += said + (search_limits(findings, key) if said and key in findings.scores.meaningful else [])
    if any(row.movies == 1 for (row,) in compared.values()):
        sentences.append(
            Sentence("With one movie there is no interval, and settings are tuned on the movie itself.", "aside")
        )
    return sentences


def pooled(findings: Findings) -> list[Sentence]:
    """The verdicts over all datasets, where they say more than one dataset's."""
    compared, datasets = findings.comparisons, findings.scores.pooled_datasets
    parts: dict[tuple[str, str], list[Any]] = {}
    for row in compared[
        compared["dataset"].isin(datasets) & ((compared["movies"] > 0) | compared["failed"])
    ].itertuples():
        parts.setdefault((row.segmentation, subject(row.tracker)), []).append(row)
    sentences = []
    for row in sorted(compared[compared["dataset"] == ALL].itertuples(), key=lambda row: row.segmentation == PERFECT):
        if len(own := parts.get((row.segmentation, subject(row.tracker)), [])) > 1:
            more = _dissent(row, own, findings.margin)
            if left_out := [name for name in datasets if name not in {part.dataset for part in own}]:
                more.append(f"This leaves out {listed(left_out)}.")
            sentence = _verdict(findings, row)
            sentences.append(sentence._replace(text=" ".join([sentence.text, *more])))
    return sentences


def intervals(findings: Findings) -> list[Sentence]:
    """Up to which frame interval the stitcher stays good enough."""
    sentences = []
    for (dataset, segmentation), rows in findings.intervals.groupby(KEYS[:2], sort=False):
        opening = f"{place(dataset, segmentation, findings.trackers)}, the stitcher"
        rivals = rows[rows["verdict"] != ""]
        found = limit(rivals if len(rivals) else _perfect_links(findings, dataset, segmentation))
        scope = f" on {verdicts.THESE_MOVIES}" if found.only_these_movies or rivals.empty else ""
        kinds = found.against.groupby(found.against["verdict"].map(kind_of))["tracker"].agg(listed)
        why = "; ".join(f"{names}: {kind}" for kind, names in kinds.items())
        if rivals.empty:
            why = f"perfect links would add {findings.margin:g} TRA or more" if BETTER in kinds else "it has no score"
        if not found.fails:
            text = f"stays good enough up to {_every(found.holds)}{scope}, the longest interval tried."
        elif found.holds:
            text = f"stays good enough up to {_every(found.holds)}{scope}, but not at {_every(found.fails)} ({why})."
        else:
            text = f"is not shown to be good enough even at {_every(found.fails)} ({why})."
        sentences.append((segmentation == PERFECT, Sentence(f"{opening} {text}")))
    return [sentence for _, sentence in sorted(sentences, key=lambda pair: pair[0])]


def chosen_yaml(findings: Findings, dataset: str, segmentation: str, tracker: str) -> str:
    """The best setting as one line of config, to stand in place of what was swept. Empty if nothing was."""
    grid = findings.scores.meaningful.get(Key(dataset, segmentation, tracker))
    if not grid or len(grid.params) < 2 or (at := best(grid, findings.scores.column(findings.rank_by))) is None:
        return ""
    setting = json.loads(grid.params[at])
    value: Any = {name: [given] if isinstance(given, list) else given for name, given in setting.items()}
    key = "params"  # under which a bare list would be swept
    if grid.is_stitcher:
        key, value = next((_STITCHER_KEYS[name], [given]) for name, given in setting.items())
    flow = yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=float("inf"))
    return f"{key}: {flow.strip()}"


def failure(failed: Failure) -> str:
    return f"{failed.dataset}, movie {failed.movie}, {failed.what}: {failed.note}"


def gate(findings: Findings) -> str | None:
    """Why `fail_if_worse` fails the run. A stitcher that loses to a named baseline is no regression."""
    stitchers = {key.tracker for key, grid in findings.scores.grids.items() if grid.is_stitcher}
    rows = [
        row
        for row in findings.comparisons.itertuples()
        if kind_of(row.verdict) == WORSE and row.tracker.partition(" / ")[0] not in stitchers
    ]
    if not (rows and findings.config["fail_if_worse"]):
        return None
    first = min(rows, key=lambda row: (row.segmentation == PERFECT, row.dataset == ALL))
    more = f"; {counted(len(rows) - 1, 'more row')} of comparisons.csv too" if len(rows) > 1 else ""
    claim = _verdict(findings, first).lead.removesuffix(":")
    line = f"fail_if_worse: {claim} ({number(first.difference, True)} {measure_name(first.measure)}){more}"
    return " ".join(line.replace("−", "-").split())


def _by_key(table: pd.DataFrame, dataset: str) -> dict[Key, list[Any]]:
    rows: dict[Key, list[Any]] = {}
    for row in table[table["dataset"] == dataset].itertuples():
        rows.setdefault(Key(dataset, row.segmentation, row.tracker), []).append(row)
    return rows


def _verdict(findings: Findings, row: Any) -> Sentence:
    kind, claim = _CLAIMS[kind_of(row.verdict)]
    measure, tracker, baseline = (
        measure_name(row.measure),
        subject(row.tracker),
        subject(row.baseline or "the baseline"),
    )
    if row.baseline_segmentation not in ("", row.segmentation):
        baseline += " on its own masks"
    these = "this movie" if row.movies == 1 else f"these {row.movies} movies"
    scope = {"": "", NEW_MOVIES: ", also for new movies like these"}.get(row.scope, f", on {these} only")
    if kind_of(row.verdict) == MIXED:  # the scope is that of the interval, which says nothing of the hidden gain
        scope += f", but here it leads in what {measure} does not see"
    opening = place(row.dataset, row.segmentation, findings.trackers)
    lead = f"{opening}, {claim.format(tracker=tracker, baseline=baseline, measure=measure)}{scope}:"
    if not row.movies:
        return Sentence(f"{row.note[:400] or 'no movie has a score'}.", "failed" if row.failed else kind, lead)
    text = (
        f"{measure} {number(row.value_tracker)}{_at(row.params_tracker)} against "
        f"{number(row.value_baseline)}{_at(row.params_baseline)}, a difference of {number(row.difference, True)}"
    )
    if row.movies > 1:
        text += f" (95% interval {number(row.low, True)} to {number(row.high, True)})"
        text += f", ahead on {row.wins} of {row.movies} movies"
    parts = [f"{text}."]
    if not (row.value_tracker or row.value_baseline):
        parts.append("Both score 0, so look at the inputs first.")
    for name in filter(None, row.hidden_gain.split(", ")):
        if row.difference < findings.margin or name != "tra_bridged":  # else the lead in TRA is that same lead
            values = (number(getattr(row, f"{name}_{side}")) for side in ("tracker", "baseline"))
            parts.append(
                f"{_UNSEEN[name].format(measure=measure)}: {measure_name(name)} is {' against '.join(values)}."
            )
    if abs(row.from_masks) > findings.margin:
        what = "gain" if row.from_masks > 0 else "loss"
        parts.append(f"A {what} of {number(abs(row.from_masks))} TRA comes from the masks, not from linking.")
    return Sentence(" ".join(parts), kind, lead)


def _at(params: str) -> str:
    if not params:
        return " (each movie at its held-out setting)"
    return f" ({words})" if (words := params_words(params)) else ""


def _dissent(row: Any, parts: list[Any], margin: float) -> list[str]:
    """The datasets whose verdict is another, and those that have none but lean the other way."""
    whole = kind_of(row.verdict)
    against = {BETTER: lambda lead: lead < 0, CANNOT_TELL: lambda lead: False}.get(whole, lambda lead: lead >= margin)
    dissenting = [
        f"{part.dataset} ({part.verdict}, {number(part.difference, True)})"
        for part in parts
        if (against(part.difference) if kind_of(part.verdict) == CANNOT_TELL else kind_of(part.verdict) != whole)
    ]
    return [f"It differs in {listed(dissenting)}."] if dissenting and not row.failed else []


def _perfect_links(findings: Findings, dataset: str, segmentation: str) -> pd.DataFrame:
    """The stitcher's only rival where no tracker was run."""
    means = findings.means
    own = means[(means["role"] == "stitcher") & (means["segmentation"] == segmentation)]
    rows = []
    for name, settings in own.groupby("dataset", sort=False):
        if frame_interval(name)[0] == dataset:
            loss = (settings["tra_ceiling"] - settings["tra"])[settings["best"]].min()
            kind = CANNOT_TELL if isnan(loss) else GOOD_ENOUGH if loss < findings.margin else BETTER
            rows.append((frame_interval(name)[1], "perfect links", kind))
    return pd.DataFrame(rows, columns=["every", "tracker", "verdict"])


def _every(interval: int) -> str:
    return "every frame" if interval == 1 else f"one frame in {interval}"
