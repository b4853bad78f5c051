"""DET, TRA and switches."""

import csv
import subprocess
import sys

import numpy as np
import pytest

import tragap

import oracle
from helpers import COUNTS, noisy_pair, pair, random_pair, subset, tiny

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")  # noisy lineages contradict their masks

# truth, result, then the counts that are not 0 and TRA, under ctc and (where it differs) under spacr
CASES = {
    "swap": ("12 12 12", "12 12 21", ({"ed": 2, "ea": 2, "switches": 2}, 0.924242)),
    "missed, same id": ("1 1 1", "1 . 1", ({"fn": 1, "ea": 2}, 0.606061)),
    "missed, new id": ("1 1 1", "1 . 2", ({"fn": 1, "ea": 2, "switches": 1}, 0.606061)),
    "missed, linked across": (
        "1 1 1",
        "1 . 2 2<1",
        ({"fn": 1, "ed": 1, "ea": 2}, 0.575758),
        ({"fn": 1, "ea": 2, "switches": 1}, 0.606061),
    ),
    "true gap": ("1 . 2 2<1", "1 . 2 2<1", ({}, 1)),
    "false track": ("1. 1.", "12 12", ({"fp": 2}, 0.906977), ({"fp": 2, "ed": 1}, 0.860465)),
    "three merged": (
        "123 123",
        "123 111",
        ({"ns": 2, "ea": 3, "switches": 2}, 0.775194),
        ({"ns": 2, "ea": 3, "switches": 2, "ed": 1}, 0.759690),
    ),
    "exactly half": (
        "11 11",
        "11 1.",
        ({"fn": 1, "fp": 1, "ea": 1}, 0.418605),
        ({"fn": 1, "fp": 1, "ea": 1, "ed": 1}, 0.372093),
    ),
    "division, no lineage": ("11 23 2<1 3<1", "11 23", ({"ea": 2}, 0.909091)),
    "daughter keeps id": ("11 23 2<1 3<1", "11 12", ({"ea": 1, "ec": 1}, 0.924242)),
    "only child": ("1 1", "1 2 2<1", ({"ec": 1}, 0.953488), ({"ec": 1, "switches": 1}, 0.953488)),
}


@pytest.mark.parametrize("convention", ["ctc", "spacr"])
@pytest.mark.parametrize("case", CASES)
def test_small_cases(case, convention):
    truth, result, *answers = CASES[case]
    counts, tra = answers[0 if convention == "ctc" else -1]
    row = tragap.score_tracking(*pair(truth, result), convention=convention)
    assert {key: row[key] for key in (*COUNTS, "switches") if row[key]} == counts
    assert row["tra"] == pytest.approx(tra, abs=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"convention": "spacr"}, {"sparse": True}, {"border": 1}, {"border": 4}], ids=str
)
def test_rows_equal_the_oracle(options):
    seen = dict.fromkeys(COUNTS, 0)
    for seed in range(60):
        for movies in (random_pair(seed, depth=(2,) * (seed % 2)), noisy_pair(seed)):
            expected = oracle.row(*movies, **options)
            assert subset(tragap.score_tracking(*movies, **options), expected) == pytest.approx(
                expected, nan_ok=True
            ), seed
            seen = {kind: count + expected[kind] for kind, count in seen.items()}
    assert all(seen[kind] for kind in COUNTS if kind != "fp" or not options)


@pytest.mark.parametrize("seed", range(20))
def test_every_call_agrees_with_the_oracle(seed):
    gt, pred, gt_lineage, pred_lineage = movies = noisy_pair(seed)
    vertices, edges = oracle.graph(pred, pred_lineage)
    assert tragap.tracking_graph(pred, pred_lineage) == {"vertices": vertices, "edges": edges}
    matched, shared = tragap.match_vertices(gt, pred)
    assert matched == oracle.detectors(gt, pred)
    assert shared == {vertex: list(matched.values()).count(vertex) for vertex in matched.values()}
    expected, costs = oracle.row(*movies), tragap.aogm_costs(*movies)
    assert subset(costs, COUNTS) == subset(expected, COUNTS)
    assert tragap.det_score(gt, pred) == tragap.det_score(None, None, costs=costs) == pytest.approx(expected["det"])
    assert tragap.tra_score(*movies) == tragap.tra_score(None, None, costs=costs) == pytest.approx(expected["tra"])
    switches = tragap.identity_switches(gt, pred, pred_lineage=pred_lineage)
    assert switches == subset(expected, ["switches", "tracks_with_switches", "gt_tracks"])
    assert tragap.Scorer(gt, gt_lineage).score(pred, pred_lineage) == tragap.score_tracking(*movies)


def test_a_scorers_options_can_be_overridden_for_one_call():
    gt, pred, gt_lineage, pred_lineage = movies = random_pair(2)
    scorer, other = tragap.Scorer(gt, gt_lineage, sparse=True), {"convention": "spacr", "sparse": False, "border": 2}
    for options in ({}, other, {}):
        assert scorer.score(pred, pred_lineage, **options) == tragap.score_tracking(
            *movies, **{"sparse": True} | options
        )
    assert scorer.sweep(pred, [0.1], **other).equals(tragap.sweep_thresholds(gt, pred, [0.1], gt_lineage, **other))


def test_expected_rows_of_the_real_movies(data):
    folders = {"bacteria": ("TRA", "DAMAGED"), "cellmigration": ("02_GT/TRA", "02_DAMAGED")}
    rows = list(csv.DictReader((data / "expected.csv").read_text().splitlines()))
    assert len(rows) == 17
    for expected in rows:
        truth, damaged = folders[expected["dataset"]]
        folder = {"perfect": truth, "damaged": damaged, "RES": "RES"}[expected["segmentation"]]
        (gt, gt_lineage), (masks, lineage) = (
            tragap.read(data / expected["dataset"] / name) for name in (truth, folder)
        )
        scorer = tragap.Scorer(gt, gt_lineage, convention=expected["convention"])
        threshold = expected["iou_threshold"]
        row = scorer.sweep(masks, [float(threshold)]).iloc[0] if threshold else scorer.score(masks, lineage)
        numbers = {key: float(expected[key]) for key in (*COUNTS, "switches", "det", "tra", "tra_ceiling")}
        assert subset(row, numbers) == pytest.approx(numbers, abs=1e-9), expected


def test_empty_movies():
    assert subset(tragap.score_tracking(*pair("1 1", ". .")), ["det", "tra"]) == {"det": 0, "tra": 0}
    assert np.isnan(tragap.tra_score(*pair(". .", "1 1")))
    assert tragap.tra_score(*pair(". .", "1 1"), convention="spacr") == 1


def test_weights_override_only_what_they_name():
    row = tragap.score_tracking(*pair("1 1 1", "1 . 1"), weights={"fn": 2})
    assert row["tra"] == pytest.approx(1 - (2 + 3) / (6 + 3))
    assert tragap.AOGM_WEIGHTS["fn"] == 10


def test_costs_are_summed_exactly_on_every_python():
    row = tragap.score_tracking(*pair("123.", "11.4"), weights={"ns": 0.1, "fn": 0.2, "fp": 0.3})
    assert row["aogm_d"] == 0.6


@pytest.mark.parametrize(
    "convert",
    [
        lambda masks: masks.astype(np.float32),
        lambda masks: np.where(masks > 0, masks, -0.0),
        lambda masks: masks.astype(">i4"),
        lambda masks: np.where(masks > 0, masks + np.uint64(2**63), np.uint64(0)),
        lambda masks: masks.tolist(),
        lambda masks: (frame for frame in masks),
        np.asfortranarray,
    ],
)
def test_labels_of_any_type_and_frames_in_any_sequence(convert):
    gt, pred, *_ = random_pair(1)
    gt.flags.writeable = pred.flags.writeable = False
    assert tragap.score_tracking(convert(gt), convert(pred)) == tragap.score_tracking(gt, pred)


def test_rows_hold_plain_values_and_tables_put_the_best_first():
    rows = [tragap.score_tracking(*pair("12 12", result), name=result, metrics="all") for result in ("12 21", "12 12")]
    assert {type(value) for value in rows[0].values()} == {str, int, float}
    table = tragap.scores_table(rows)
    assert list(table)[:5] == ["name", "det", "tra", "switches", "tracks_with_switches"]
    assert list(table["name"]) == ["12 12", "12 21"]


ONE = tiny("1 1")[0]


@pytest.mark.parametrize(
    ("result", "options", "message"),
    [
        (ONE[:1], {}, "has 1 frames, but the truth has 2"),
        (iter(ONE[:1]), {}, "has 1 frames"),
        (ONE[:, :1], {}, r"frame 0 has shape \(1, 2\)"),
        ([ONE[0], ONE[1, :1]], {}, "frame 1: its shape"),
        (ONE * [[[1]], [[-1]]], {}, "frame 1: label -1 is negative"),
        (ONE / 2, {}, "frame 0: label 0.5 is fractional"),
        (ONE * np.nan, {}, "frame 0: a label is NaN"),
        (ONE * np.inf, {}, "frame 0"),
        (ONE[0], {}, r"axes are \(T, Y, X\)"),
        ("folder", {}, "tragap.read"),
        (ONE, {"weights": {"fm": 1}}, "unknown weight 'fm'"),
        (ONE, {"weights": {"fn": -1}}, "weight fn"),
        (ONE, {"convention": "mot"}, "choose from ctc, spacr"),
        (ONE, {"metrics": ["hoto"]}, "unknown measure 'hoto'.*hota"),
        (ONE, {"metrics": ["seg"]}, "needs seg_truth"),
        (ONE, {"border": -1}, "border"),
        (ONE, {"pred_lineage": {1: 2, 2: 1}}, "cycle"),
        (ONE, {"pred_lineage": {3: [1, 2]}}, "two parents"),
    ],
)
def test_bad_input_is_refused_with_its_cause(result, options, message):
    with pytest.raises(ValueError, match=message):
        tragap.score_tracking(ONE, result, **options)


def test_scoring_loads_no_heavy_library_and_prints_nothing():
    script = """
import sys, tragap
from tragap import *
score_tracking([[[1]]], [[[1]]], metrics="all")
print(*{"pandas", "scipy", "matplotlib", "snakemake"} & sys.modules.keys(), end="")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout + done.stderr == ""
