"""Opens a command's truth and result, and matches them as its flags say."""

from argparse import Namespace
from pathlib import Path

from .._util.forking import usable_cores
from .._util.notes import warn
from ..evaluation import Evaluation, Side
from ..io import challenge
from ..io.layouts import open_tracking
from ..measures.catalog import Metrics
from ..measures.matched import Matched
from ..measures.rules import Rules
from ..pixels.movie import Movie
from ..tracks.points import Points
from . import reading
from .bar import frames_bar


def match(
    options: Namespace, metrics: Metrics = None, seg_truth: Path | None = None, *, geometry: bool
) -> tuple[Matched, Movie | Points, Movie | Points]:
    """The match, then the truth's and the result's masks or points."""
    truth = open_tracking(options.truth, **reading.keywords(options, "truth-"))
    result = open_tracking(options.result, **reading.keywords(options))
    truth_side = Side(truth.masks, truth.lineage, "the truth", checked=True)
    result_side = Side(result.masks, result.lineage, "the result", checked=True)
    border = options.border
    if border is None:
        border = challenge.border_of(options.truth) if truth_side.has_masks or result_side.has_masks else 0
    rules = Rules(options.matcher, options.iou_threshold, options.radius, options.voxel_size, border, options.sparse)
    evaluation = Evaluation(truth_side, rules, options.convention, None, metrics, seg_truth).refusing_idle_outlines()
    with frames_bar(truth.masks, result.masks):
        matched = evaluation.match(result_side, geometry=geometry, cores=options.cores or usable_cores())
    warn(truth.notes(matched.tables.truth) + result.notes(matched.tables.result))
    if border and options.border is None:
        dataset = challenge.dataset_of(options.truth)
        warn(
            [
                f"extra objects within {border} pixels of the edge are free, as in the challenge, "
                f"since the truth lies in {dataset}; see --border"
            ]
        )
    return matched, truth.masks, result.masks
