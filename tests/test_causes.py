"""The causes of errors, right bridges and the edge measures."""

from collections import Counter

import numpy as np
import pytest

import tragap
from tragap.measures.catalog import SCORES
from tragap.measures.causes import CAUSES, MASK_CAUSES

import oracle
from helpers import noisy_pair, pair, random_pair, subset

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")  # noisy lineages contradict their masks


@pytest.mark.parametrize(
    ("truth", "result", "expected"),
    [
        ("1 1 1", "1 . 1", {"missed": 13}),
        ("1 1 1", "1 . 2 2<1", {"missed": 13, "bridge": 1}),
        ("12 12", "12 11", {"merged": 8}),
        ("1. 1.", "12 12", {"extra": 2}),
        ("11 23 2<1 3<1", "11 12", {"missed division": 2.5}),
        ("1. 12", "1. 23 2<1 3<1", {"false division": 2}),
        ("12 12", "12 21", {"swap": 5}),
        ("1 1", "1 2", {"broken link": 1.5}),
        ("1 1", "1 2 2<1", {"broken link": 1}),
        ("1 1 1", "1 3 2 2<1", {"swap": 4}),
    ],
)
def test_the_cost_of_each_cause(truth, result, expected):
    causes = tragap.match(*pair(truth, result)).causes()
    assert list(causes) == list(CAUSES)
    assert {name: share.cost for name, share in causes.items() if share.count} == expected


@pytest.mark.parametrize(
    ("truth", "result", "expected"),
    [
        pytest.param("1 1 1", "1 . 1", 23 / 33, id="label-returns"),
        pytest.param("1 1 1", "1 . 2 2<1", 23 / 33, id="edge-skips"),
        pytest.param("1 1 1", "1 . 2", 20 / 33, id="no-bridge"),
        pytest.param("1 . 2 2<1", "1 . 1", 1, id="the-truth-skips-too"),
        pytest.param("1 1 1", "1 3 1", 30 / 33, id="detected-between"),
        pytest.param("12 12 12", "1. .. .1", 20 / 66, id="another-cell"),
        pytest.param("1. 1. 23 2<1 3<1", "1. .. 23 2<1 3<1", 34.5 / 44.5, id="across-a-division"),
    ],
)
def test_tra_bridged(truth, result, expected):
    assert tragap.score_tracking(*pair(truth, result), metrics="tra_bridged")["tra_bridged"] == pytest.approx(expected)


def test_sparse_truth_judges_the_links_that_touch_its_tracks():
    # The link from the annotated cell to an unannotated one is false; that between unannotated ones is not judged.
    row = tragap.score_tracking(*pair("1.. 1.. 1..", "1.3 1.3 21."), sparse=True, metrics="all")
    assert [row[f"edge_{name}"] for name in ("precision", "recall", "jaccard")] == [1 / 2, 1 / 2, 1 / 3]


@pytest.mark.parametrize("options", [{}, {"convention": "spacr"}, {"sparse": True}, {"border": 4}], ids=str)
def test_causes_and_measures_equal_the_oracle(options):
    seen = set()
    for seed in range(80):
        movies = (random_pair if seed % 2 else noisy_pair)(seed)
        expected, matched = oracle.Judged(*movies, **options), tragap.match(*movies, **options)
        measures, errors, causes = expected.measures(), matched.errors(), matched.causes()
        row, counted = matched.score(metrics=list(measures)), errors[errors["kind"] != "switch"]
        assert subset(row, measures) == pytest.approx(measures, nan_ok=True), seed
        assert Counter(zip(counted["kind"], counted["cause"], strict=True)) == expected.causes(), seed
        assert errors["cause"].isna().sum() == row["switches"]
        assert {name: share.count for name, share in causes.items() if share.count} == Counter(counted["cause"])
        assert sum(share.cost for share in causes.values()) == row["aogm"]
        assert sum(share.tra_lost for share in causes.values()) == pytest.approx(1 - row["tra"])
        in_masks = sum(causes[name].cost for name in MASK_CAUSES)
        assert max(0, 1 - in_masks / row["aogm_0"]) == pytest.approx(row["tra_ceiling"])
        seen |= set(counted["cause"])
    assert len(seen) == len(CAUSES) if not options else len(seen) >= len(CAUSES) - 1


def test_no_score_rewards_an_empty_result():
    gt, _, lineage, _ = random_pair(2)
    right, empty = (
        tragap.score_tracking(gt, masks, lineage, lineage, metrics="all", seg_truth=gt) for masks in (gt, 0 * gt)
    )
    assert all(right[name] > np.nan_to_num(empty[name]) for name in SCORES if not np.isnan(right[name]))
