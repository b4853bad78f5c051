"""`tragap score`."""

import json
import sys
from argparse import Namespace
from math import isnan
from typing import Any

from .._util import atomic
from .._util.problems import InputError
from .._util.spreadsheet import csv_text
from ..io import challenge
from ..io.layouts import open_tracking
from ..measures.aogm import AOGM_WEIGHTS, OPERATIONS
from ..measures.catalog import MEASURES, wants_seg_truth
from ..scoring import Evaluation
from . import reading
from .bar import frames_bar


def run(options: Namespace) -> int:
    inputs = [options.truth, options.truth_segmentation, options.truth_lineage, options.seg_truth]
    if options.errors:
        atomic.refuse_inside(options.errors, *inputs, options.result, options.segmentation, options.lineage)
        if options.errors.is_dir():
            raise InputError(f"{options.errors}: is a folder; --errors takes the name of a CSV file")
    truth = open_tracking(options.truth, **reading.keywords(options, "truth-"))
    result = open_tracking(options.result, **reading.keywords(options))
    metrics = options.metrics and [name.lower() for listed in options.metrics for name in listed.split(",") if name]
    border = challenge.border_of(options.truth) if options.border is None else options.border
    evaluation = Evaluation(
        truth.masks,
        truth.lineage,
        convention=options.convention,
        metrics=metrics,
        border=border,
        sparse=options.sparse,
        seg_truth=options.seg_truth
        or (challenge.seg_truth_beside(options.truth) if wants_seg_truth(metrics) else None),
        matcher=options.matcher,
        iou_threshold=options.iou_threshold,
        radius=options.radius,
        voxel_size=options.voxel_size,
    )
    with frames_bar(2 * len(truth.masks)):
        matched = evaluation.match(result.masks, result.lineage, geometry=bool(options.errors))
    row = evaluation.row(matched, options.result.resolve().name)
    notes = truth.notes(matched.tables.truth) + result.notes(matched.tables.result)
    if border and options.border is None:
        notes.append(f"extra objects within {border} pixels of the edge are free, as in the challenge; see --border")
    for note in notes:
        print(f"tragap: note: {note}", file=sys.stderr)
    if options.errors:
        atomic.write_text(options.errors, csv_text(matched.errors()))
    # JSON has no NaN.
    print(
        json.dumps({key: None if value != value else value for key, value in row.items()})
        if options.json
        else _text(row)
    )
    return 0


def _text(row: dict[str, Any]) -> str:
    def scores(meanings: dict[str, str]) -> list[tuple[str, str, str]]:
        return [(name, "undefined" if isnan(row[name]) else f"{row[name]:.6f}", meanings[name]) for name in meanings]

    sections = [
        scores({"tra": "tracking", "det": "detection", "tra_ceiling": "the best TRA that any links give these masks"}),
        [
            *(
                (kind, str(row[kind]), f"{OPERATIONS[kind]}, cost {weight:g} each")
                for kind, weight in AOGM_WEIGHTS.items()
            ),
            ("switches", str(row["switches"]), f"on {row['tracks_with_switches']} of {row['gt_tracks']} true tracks"),
        ],
        scores({name: measure.meaning for name, measure in MEASURES.items() if name in row}),
    ]
    width = max(len(line[0]) for section in sections for line in section)
    return "\n\n".join(
        "\n".join(f"{name:<{width}}  {value:>9}  {meaning}" for name, value, meaning in section)
        for section in sections
        if section
    )
