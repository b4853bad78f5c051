"""The settings that a `search` draws, and the ranges that it refuses."""

import json
from collections import Counter

import numpy as np
import pytest

from tragap._util.problems import InputError
from tragap.sweep.config.search import resolve_search, sample

SEARCH = {
    "gate": [5, 80],
    "noise": {"low": "1e-4", "high": 1, "log": True},
    "frames": {"low": 0, "high": 3, "integer": True},
}


def drawn(search, trials=32):
    return sample(resolve_search("search", search), trials)


def test_more_trials_keep_the_earlier_ones_whatever_the_order_of_keys():
    assert json.dumps(drawn(SEARCH, 100)[:7]) == json.dumps(drawn(dict(reversed(SEARCH.items())), 7))


def test_each_range_is_covered_evenly_on_its_own_scale():
    settings = drawn(SEARCH)
    assert np.histogram([s["gate"] for s in settings], 8, (5, 80))[0].tolist() == [4] * 8
    assert np.histogram(np.log10([s["noise"] for s in settings]), 4, (-4, 0))[0].tolist() == [8] * 4
    assert Counter(s["frames"] for s in settings) == {0: 8, 1: 8, 2: 8, 3: 8}


def test_values_are_plain_and_short():
    for setting in drawn(SEARCH):
        assert {name: type(value) for name, value in setting.items()} == {"gate": float, "noise": float, "frames": int}
        assert all(value == float(f"{value:.4g}") for value in setting.values())


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    ("low", "high"), [(0.001, 1), (100, 100.01), (1e-12, 1e-11), (1e-300, 1e300), (0.12345, 0.98765)]
)
def test_rounding_leaves_every_trial_distinct_and_in_its_range(low, high, log):
    values = [setting["x"] for setting in drawn({"x": {"low": low, "high": high, "log": log}}, 1000)]
    assert len(set(values)) == 1000
    assert low <= min(values) < max(values) <= high


def test_a_small_range_of_whole_numbers_is_tried_once_each():
    search = resolve_search("search", {"frames": [1, 3]}, whole=["frames"])
    assert sorted(setting["frames"] for setting in sample(search)) == [1, 2, 3]
    assert resolve_search("search", search) == search


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([80, 5], "reversed"),
        ({"low": 2, "high": 1}, "reversed"),
        ([5, 5], "empty"),
        ([], "empty"),
        (None, "empty"),
        ({}, "has no low"),
        ({"low": 1}, "has no high"),
        (5, "no range"),
        ([1, 2, 3], "no range"),
        (["near", 2], "low must be a finite number"),
        ([False, True], "low must be a finite number"),
        ([1, float("inf")], "high must be a finite number"),
        ([1, float("nan")], "high must be a finite number"),
        ({"low": 0, "high": 1, "log": True}, "above 0"),
        ({"low": 0.2, "high": 0.8, "integer": True}, "whole number"),
        ({"low": 1, "high": 2, "log": "no"}, "true or false"),
        ({"low": 1, "high": 2, "int": True}, "unknown key 'int'"),
    ],
)
def test_a_bad_range_is_refused_by_name(given, cause):
    with pytest.raises(InputError, match=f"^search.gate.*{cause}"):
        resolve_search("search", {"fine": [1, 2], "gate": given})
