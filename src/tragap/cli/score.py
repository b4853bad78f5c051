"""`tragap score`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from math import isfinite, isnan
from typing import Any

from .._util import atomic
from .._util.problems import InputError, check_choice
from .._util.spreadsheet import csv_text
from ..io import challenge
from ..measures.aogm import AOGM_WEIGHTS, OPERATIONS
from ..measures.catalog import BASIC_SCORES, MEASURES, SCORES, resolve_metrics, wants_seg_truth
from ..measures.causes import CAUSES, Share
from . import matching


def run(options: Namespace) -> int:
    inputs = [options.truth, options.truth_segmentation, options.truth_lineage, options.seg_truth]
    if options.errors:
        atomic.refuse_inside(options.errors, *inputs, options.result, options.segmentation, options.lineage)
        if options.errors.is_dir():
            raise InputError(f"{options.errors}: is a folder; --errors takes the name of a CSV file")
    floors = _floors(options.fail_under or ())
    metrics = _metrics(options, [name for name, _ in floors if name in MEASURES])
    seg_truth = options.seg_truth or (challenge.seg_truth_beside(options.truth) if wants_seg_truth(metrics) else None)
    matched, _, _ = matching.match(options, metrics, seg_truth, geometry=bool(options.errors))
    row = matched.score(name=options.result.resolve().name)
    if options.errors:
        atomic.write_text(options.errors, csv_text(matched.errors()))
    if options.json:  # which has no NaN
        print(json.dumps({key: None if value != value else value for key, value in row.items()}), flush=True)
    else:
        print(_text(row, matched.causes()), flush=True)
    failures = [_failure(name, row[name], floor) for name, floor in floors if not row[name] >= floor]
    for failure in failures:
        print(f"tragap: {failure}", file=sys.stderr)
    return 1 if failures else 0


def _words(given: Iterable[str]) -> list[str]:
    return [word.strip().lower() for listed in given for word in listed.split(",") if word]


def _floors(given: Iterable[str]) -> list[tuple[str, float]]:
    floors = []
    for word in (word for listed in given for word in _words([listed]) or [""]):
        name, _, text = word.partition("=")
        try:
            floor = float(text)
        except ValueError:
            floor = float("nan")
        if not isfinite(floor) or floor > 1:
            raise InputError(f"--fail-under takes a score and a number up to 1, such as tra=0.95, not {word!r}")
        check_choice("score", name.strip(), SCORES)
        floors.append((name.strip(), floor))
    return floors


def _metrics(options: Namespace, gated: list[str]) -> list[str] | None:
    """The measures that are asked for, and those that --fail-under needs."""
    if options.metrics:
        return _words(options.metrics) + gated
    return resolve_metrics(None, bool(options.seg_truth)) + gated if gated else None


def _failure(name: str, value: float, floor: float) -> str:
    if isnan(value):
        return f"{name} is undefined, so it does not reach --fail-under {name}={floor}"
    shown = f"{value:.6f}" if round(value, 6) < floor else value
    return f"{name} is {shown}, below --fail-under {name}={floor}"


def _text(row: dict[str, Any], causes: dict[str, Share]) -> str:
    def number(value: float) -> str:
        return "undefined" if isnan(value) else f"{value:.6f}"

    counts = [(kind, str(row[kind]), f"{OPERATIONS[kind]}, cost {cost:g} each") for kind, cost in AOGM_WEIGHTS.items()]
    switches = "switches", str(row["switches"]), f"on {row['tracks_with_switches']} of {row['gt_tracks']} true tracks"
    losses = [
        (name, number(share.tra_lost), f"{share.count:,} error{'s' * (share.count > 1)}: {CAUSES[name]}")
        for name, share in sorted(causes.items(), key=lambda cause: -cause[1].cost)
        if share.count
    ]
    sections = [
        [(name, number(row[name]), meaning) for name, meaning in BASIC_SCORES.items()],
        [*counts, switches],
        [("cause", "TRA lost", ""), *losses] if losses else [],
        [(name, number(row[name]), measure.meaning) for name, measure in MEASURES.items() if name in row],
    ]
    width = max(len(line[0]) for section in sections for line in section)
    return "\n\n".join(
        "\n".join(f"{name:<{width}}  {value:>9}  {meaning}".rstrip() for name, value, meaning in section)
        for section in sections
        if section
    )
