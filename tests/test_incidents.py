"""Errors grouped into incidents, and which of them two trackers share."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tragap
from tragap.report.incidents.grouping import group_errors
from tragap.report.incidents.rivals import Rivals

from helpers import noisy_pair, pair, random_pair


def errors_of(truth, result):
    return tragap.match(*pair(truth, result)).errors()


@pytest.mark.parametrize(
    ("truth", "result", "expected"),
    [
        pytest.param("1 " * 18, "1 " + ". " * 16 + "2", [("missed", 16 * 10 + 17 * 1.5, 1, 16)], id="long-miss"),
        pytest.param("1 1 1 1 1", "1 . 2 . 3", [("missed", 13, 1, 1), ("missed", 13, 3, 3)], id="flicker"),
        pytest.param("12 12 12", "12 .. 34", [("missed", 13, 1, 1)] * 2, id="two-cells"),
        pytest.param("12 12 12 12", "12 11 11 13", [("merged", 2 * 5 + 6 * 1.5, 1, 2)], id="merge"),
        pytest.param("1. 1. 1. 1.", "12 12 1. 13", [("extra", 2, 0, 1), ("extra", 1, 3, 3)], id="extra"),
        pytest.param("1 1 1", "1 . 2 2<1", [("missed", 13, 1, 1), ("bridge", 1, 0, 2)], id="bridge"),
        pytest.param("1. 23 2<1 3<1", "1. 12", [("missed division", 2.5, 0, 1)], id="missed-division"),
        pytest.param("1. 12", "1. 23 2<1 3<1", [("false division", 2, 0, 1)], id="false-division"),
        pytest.param("12 12 12", "12 21 12", [("swap", 5, 0, 1), ("swap", 5, 1, 2)], id="swap-and-back"),
        pytest.param("1 1 1 1 1", "1 2 3 3 4", [("broken link", 3, 0, 2), ("broken link", 1.5, 3, 4)], id="broken"),
        pytest.param("1 1", "1 1", [], id="flawless"),
    ],
)
def test_incidents(truth, result, expected):
    table = group_errors(errors_of(truth, result)).table
    assert list(table[["cause", "cost", "first", "last"]].itertuples(index=False, name=None)) == expected


def plain_groups(errors):
    """The errors of the causes that follow one object or one mother, grouped by walking a graph."""
    merged = {(row.frame, row.pred_label) for row in errors.itertuples() if row.kind == "ns"}
    graph = nx.Graph()
    for row in errors.astype(object).where(errors.notna(), None).itertuples():
        ends = [(row.frame, row.gt_label, row.pred_label)]
        ends += [(row.previous_frame, row.previous_gt_label, row.previous_pred_label)] * (
            row.previous_frame is not None
        )
        ties = {
            "missed": [(t, cell) for t, cell, found in ends if found is None],
            "merged": [(t, found) for t, _, found in ends if (t, found) in merged],
            "extra": [(row.frame + half, row.pred_label) for half in (-0.5, 0.5)],
            "bridge": [row.Index],
            "missed division": [ends[-1][:2]],
            "false division": [ends[-1][::2]],
            "broken link": [end[:2] for end in ends],
        }
        graph.add_edges_from((row.Index, (row.cause, tie)) for tie in ties.get(row.cause, ()))
    return {frozenset(n for n in part if not isinstance(n, tuple)) for part in nx.connected_components(graph)}


@pytest.mark.filterwarnings("ignore::tragap.InputWarning")
@pytest.mark.parametrize("seed", range(30))
def test_incidents_share_out_the_errors_as_a_plain_walk_does(seed):
    matched = tragap.match(*(random_pair if seed % 3 else noisy_pair)(seed))
    errors = matched.errors()
    table, grouped = group_errors(errors.assign(row=errors.index))
    assert table.cost.sum() == matched.score()["aogm"] and table.cost.is_monotonic_decreasing
    assert list(grouped.groupby("incident").cost.sum()) == list(table.cost)
    swaps = grouped[grouped.cause == "swap"]
    ends = [
        (row, end)
        for row in swaps.itertuples()
        for end in ((row.frame, row.gt_label), (row.previous_frame, row.previous_gt_label))
    ]
    on_wrong_link = {end for row, end in ends if row.kind == "ed"}
    assert all(table.kind[row.incident] == "ed" for row, end in ends if end in on_wrong_link)
    assert set(grouped.drop(swaps.index).groupby("incident").row.agg(frozenset)) == plain_groups(errors)


def test_results_are_grouped_apart_and_labels_may_fill_64_bits():
    truth, result, *_ = pair("1 1 1 1", "1 . . 1")
    errors = tragap.match(truth.astype(np.uint64) << np.uint64(63), result).errors()
    table = group_errors(pd.concat([errors.assign(movie=name) for name in "ab"]), ["movie"]).table
    assert (list(table.movie), list(table.gt_label)) == (["a", "b"], [1 << 63] * 2)


@pytest.mark.parametrize(
    ("truth", "ours", "theirs", "shares", "are_twins"),
    [
        pytest.param("1 1 1", "1 . 2", "5 . 6", [1], True, id="same-miss"),
        pytest.param("1 1 1", "1 . 2", "1 1 1", [0], False, id="ours-alone"),
        pytest.param("1 1 1", "1 . 2", "1 1 2", [1 / 3], False, id="one-link-in-common"),
        pytest.param("1. 1.", "12 1.", "1. 12", [0], False, id="extra-in-another-frame"),
        pytest.param("1....", "1..22", "1...2", [1], False, id="extra-outlined-differently"),
        pytest.param("1....", "1.2..", "1...2", [0], False, id="extra-elsewhere"),
    ],
)
def test_what_two_trackers_share(truth, ours, theirs, shares, are_twins):
    errors = pd.concat(errors_of(truth, result).assign(entry=entry) for entry, result in enumerate([ours, theirs]))
    incidents = group_errors(errors.assign(movie="01", segmentation="flawed"), ["entry", "movie"])
    rivals = Rivals(incidents)
    assert list(rivals.shared(0, 1)[incidents.table.entry == 0]) == pytest.approx(shares)
    assert pd.Series(rivals.twins()).duplicated().any() == are_twins
