"""Verdicts from a table of scores."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tragap
from tragap.analysis.interval import resampled

from helpers import ROOT
from luck import lucky_scores, verdict_rates

STITCHER = "iou-stitcher"
SAVED = ROOT / "tests/saved"  # written by the first release, on simulated movies, one of them unreadable


def table(trackers, dataset="cells", segmentation="flawed", **more):
    """Each tracker's TRA by movie, or by setting and movie. Further measures are given by tracker."""
    return pd.DataFrame(
        {"dataset": dataset, "movie": f"{movie:02}", "segmentation": segmentation, "tracker": name}
        | {"params": json.dumps({"p": setting}), "tra": value}
        | {measure: np.broadcast_to(values[name], len(movies))[movie] for measure, values in more.items()}
        for name, settings in trackers.items()
        for setting, movies in enumerate(np.atleast_2d(settings))
        for movie, value in enumerate(movies)
    )


def only(scores, **options):
    (row,) = tragap.compare(scores, **options).itertuples()
    return row


@pytest.mark.parametrize(
    ("differences", "hidden", "expected"),
    [
        ([0.010, 0.011, 0.012], {}, "better"),
        ([0.001, 0.001, 0.001], {}, "better"),
        ([-0.010, -0.011, -0.012], {}, "worse"),
        ([0, 0, 0], {}, "stitcher is good enough"),
        pytest.param([-0.0005] * 3, {}, "stitcher is good enough", id="behind-by-less-than-the-margin"),
        pytest.param([0.0005] * 3, {}, "stitcher is good enough", id="ahead-by-less-than-the-margin"),
        ([0.0005] * 3, {"division_f1": 0.05}, "stitcher is good enough"),
        ([0.0005] * 3, {"division_f1": 0.06}, "better"),
        ([0.0005] * 3, {"tra_bridged": 0.002}, "better"),
        ([0, 0, 0], {"tra_bridged": 0.001}, "stitcher is good enough"),
        ([0, 0, 0], {"division_f1": 0.06}, "mixed"),
        ([-0.010, -0.011, -0.012], {"tra_bridged": 0.002}, "mixed"),
        ([0.001, 0.05], {}, "better on these movies"),
        ([-0.001, -0.05], {}, "worse on these movies"),
        ([0.0009, -0.05], {}, "stitcher is good enough on these movies"),
        ([-0.001, -0.05], {"division_f1": 0.06}, "mixed on these movies"),
        pytest.param([0.00001, 0.00002, 0.0003], {"division_f1": 0.5}, "mixed", id="first-column-first"),
        ([0.01], {}, "better on these movies"),
        ([0.01, -0.01, 0.02], {}, "cannot tell"),
    ],
)
def test_the_first_verdict_that_holds(differences, hidden, expected):
    base = np.linspace(0.7, 0.9, len(differences))
    leads = {name: {STITCHER: 0.3, "fork": 0.3 + lead} for name, lead in hidden.items()}
    row = only(table({STITCHER: base, "fork": base + differences}, **leads))
    assert row.verdict == expected
    assert (row.difference, row.wins) == (pytest.approx(np.mean(differences)), np.sum(np.array(differences) > 0))


def test_nothing_is_good_enough_at_0():
    row = only(table({STITCHER: [0, 0, 0], "fork": [0, 0, 0]}))
    assert (row.verdict, row.note) == ("cannot tell", "both sides score 0")


def test_with_one_setting_a_side_the_interval_is_the_paired_t():
    stitcher, fork = np.random.default_rng(0).uniform(0.8, 1, (2, 6))
    row = only(table({STITCHER: stitcher, "fork": fork}))
    assert (row.low, row.high) == pytest.approx(stats.ttest_rel(fork, stitcher).confidence_interval())
    lone = only(table({STITCHER: stitcher[:1], "fork": fork[:1]}))
    assert (row.unit, lone.unit, *np.isnan([lone.low, lone.high])) == ("movies", "", True, True)


@pytest.mark.parametrize("seed", range(4))
def test_tuned_sides_agree_with_a_plain_oracle(seed):
    count = (2, 4, 7, 12)[seed]
    sides = [np.random.default_rng([seed, n]).uniform(0.8, 1, (n, count)) for n in (3, 9)]

    def differences(tuned_on, scored_on):
        stitcher, fork = (max(side, key=lambda setting: setting[tuned_on].mean()) for side in sides)
        return (fork - stitcher)[scored_on]

    held_out = [differences(np.delete(np.arange(count), movie), movie) for movie in range(count)]
    bags = [differences(np.arange(count).repeat(n), n == 0).mean() for n in resampled(count) if not n.all()]
    ends = [*stats.ttest_1samp(held_out, 0).confidence_interval(), *np.percentile(bags, [2.5, 97.5])]
    row = only(table(dict(zip((STITCHER, "fork"), sides, strict=True))))
    assert (row.difference, row.low, row.high) == pytest.approx((np.mean(held_out), min(ends), max(ends)))


@pytest.mark.parametrize(
    ("movies", "settings", "shared"), [(2, 20, 0), (3, 1, 0), (5, 20, 0), (5, 100, 0.9), (20, 20, 0), (10, 5, 0.5)]
)
def test_luck_is_seldom_taken_for_a_gain(movies, settings, shared):
    assert max(verdict_rates(500, movies, settings, shared)) <= (0.05 if movies == 2 else 0.035)
    if movies >= 5:
        assert verdict_rates(200, movies, settings, shared, gain=4.2)[0] >= 0.7


def test_nor_in_a_pool_of_datasets_with_two_movies_each():
    assert np.mean(verdict_rates(1000, 4, 2, 0, datasets=2)) <= 0.035


def test_lone_movies_tuned_on_themselves_prove_nothing_for_new_ones():
    scores = lucky_scores(1, 10, 50, 0)
    rows = tragap.compare(scores.assign(dataset=scores.movie)).set_index("dataset")
    assert (rows.movies["all"], rows.verdict["all"]) == (10, "better on these movies")


def test_neither_the_order_of_rows_nor_the_spelling_of_movies_matters():
    scores = lucky_scores(1, 12, 5, 0)
    other = scores.assign(movie=scores.movie.map("{:02}".format)).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(tragap.compare(scores), tragap.compare(other))


def test_another_measure_picks_the_settings_and_decides():
    scores = table({STITCHER: [0.99, 0.98, 0.97], "motile": [[0.97, 0.99, 0.98], [0.9, 0.9, 0.9]]})
    scores["op_clb"] = [0.68, 0.67, 0.69, 0.5, 0.5, 0.5, 0.86, 0.85, 0.87]
    assert only(scores).verdict == "cannot tell"
    row = only(scores, rank_by="op_clb")
    assert (row.verdict, row.measure, row.params_tracker) == ("better", "op_clb", '{"p": 1}')
    assert (row.value_baseline, row.value_tracker, row.difference) == pytest.approx((0.68, 0.86, 0.18))
    assert (row.tra_baseline, row.tra_tracker) == pytest.approx((0.98, 0.9))


def test_only_tra_has_hidden_gains():
    scores = table({STITCHER: [0.9, 0.9], "fork": [0.8, 0.8]}, division_f1={STITCHER: 0, "fork": 1})
    assert [only(scores.assign(lnk=scores.tra), rank_by=name).verdict for name in ("tra", "lnk")] == ["mixed", "worse"]


def test_a_fork_against_its_last_version():
    rows = tragap.compare(table({STITCHER: [0.8, 0.8], "old": [0.9, 0.9], "new": [0.9, 0.9]}), baseline="old")
    assert rows[["tracker", "baseline", "verdict"]].values.tolist() == [
        [STITCHER, "old", "worse"],
        ["new", "old", "baseline is good enough"],
    ]


def test_a_baseline_with_its_own_masks_meets_the_end_to_end_runs():
    parts = {"perfect": {"fork": [1, 1]}, "flawed": {"fork": [0.8, 0.8]}, "rival": {"rival": [0.9, 0.9]}}
    scores = pd.concat(table(trackers, segmentation=name) for name, trackers in parts.items())
    row = only(scores, baseline="rival")
    assert (row.segmentation, row.baseline_segmentation, row.verdict) == ("flawed", "rival", "worse")
    rows = tragap.compare(scores, baseline="fork")
    assert rows[["verdict", "note"]].values.tolist() == [["cannot tell", "fork did not run on this segmentation"]]


def test_each_segmentation_has_its_own_stitcher():
    masks = table({STITCHER: [0.9, 0.9], "fork": [0.8, 0.8]})
    points = table({"point-stitcher": [0.7, 0.7], "fork": [0.8, 0.8]}, segmentation="spots")
    rows = tragap.compare(pd.concat([masks, points]))
    assert rows[["baseline", "verdict"]].values.tolist() == [[STITCHER, "worse"], ["point-stitcher", "better"]]


def test_a_movie_where_the_measure_is_undefined_is_left_out_on_both_sides():
    scores = table({STITCHER: [[0.5, 0.6, 0], [0.4, 0.5, 1]], "fork": [0.7, 0.8, np.nan]})
    row = only(scores)
    assert (row.movies, row.value_baseline, row.verdict) == (2, pytest.approx(0.55), "better")
    assert "movie 02" in row.note
    assert only(scores.assign(tra=scores.tra.where(scores.tracker == "fork"))).verdict == "cannot tell"


def test_no_setting_wins_by_lacking_the_hard_movie():
    scores = table({STITCHER: [0.9, 0.9, 0.5], "fork": [[0.9, 0.9, 0.5], [0.99, 0.99, np.nan]]})
    failed = scores.assign(status=np.where(scores.tra.isna(), "failed", "ok"))
    for given in (failed, scores.dropna()):
        assert (only(given).difference, only(given).movies) == (0, 3)
    assert only(scores).difference == 0
    row = only(failed[(failed.tracker == STITCHER) | (failed.params == '{"p": 1}')])
    assert (row.verdict, row.failed, row.movies) == ("cannot tell", True, 0)


def test_all_pools_the_movies_of_datasets_that_are_not_thinned():
    leads = {"a": [0.01, 0.02], "b": [0.03, 0.01, 0.02], "a (every 2)": [0.3, 0.3]}
    parts = [table({STITCHER: np.full(len(d), 0.6), "fork": 0.6 + np.array(d)}, name) for name, d in leads.items()]
    rows = tragap.compare(pd.concat(parts)).set_index("dataset")
    assert list(rows.index) == [*leads, "all"]
    expected = stats.ttest_1samp(leads["a"] + leads["b"], 0).confidence_interval()
    assert (rows.low["all"], rows.high["all"]) == pytest.approx(expected)
    assert "all" not in set(tragap.compare(pd.concat(parts[::2])).dataset)


def test_a_table_of_the_first_release():
    then = pd.read_csv(SAVED / "comparisons.csv").replace("'=fork", "=fork")
    kept = then.columns.drop(["low", "high", "unit", "verdict", "note"])
    for given in (SAVED / "scores.csv", str(SAVED / "scores.csv"), pd.read_csv(SAVED / "scores.csv")):
        now = tragap.compare(given)
        assert list(now.columns[: len(then.columns)]) == list(then.columns)
        pd.testing.assert_frame_equal(now[kept].astype({"wins": float}), then[kept], check_dtype=False)
    assert set(tragap.compare(SAVED / "scores.csv", baseline="=fork", rank_by="lnk").baseline) == {"=fork", ""}


@pytest.mark.parametrize(
    ("separator", "decimal", "start", "quoting"),
    [(";", ",", "\ufeff", csv.QUOTE_MINIMAL), ("\t", ".", "My sweep\r\n\r\n", csv.QUOTE_ALL), (",", ",", "", 0)],
)
def test_a_table_that_a_spreadsheet_saved(tmp_path, separator, decimal, start, quoting):
    scores = pd.read_csv(SAVED / "scores.csv").rename(columns=str.capitalize)
    text = scores.to_csv(sep=separator, decimal=decimal, quoting=quoting, lineterminator="\r\n")
    (tmp_path / "scores.csv").write_text(start + text + separator * 5, newline="")
    saved, clean = (tragap.compare(folder / "scores.csv").drop(columns="note") for folder in (tmp_path, SAVED))
    pd.testing.assert_frame_equal(saved, clean)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t, {"rank_by": "switches"}, "an empty result would win"),
        (lambda t: t, {"rank_by": "hota"}, "no column hota"),
        (lambda t: t, {"baseline": "frok"}, "unknown baseline 'frok'; choose from iou-stitcher, fork"),
        (lambda t: t, {"margin": -1}, "margin must be"),
        (lambda t: t[t.tracker == "fork"], {}, "name a baseline: fork"),
        (lambda t: t.drop(columns="params"), {}, "no column params"),
        (lambda t: t[:0], {}, "no rows"),
        (lambda t: pd.concat([t, t[:1]]), {}, "more than one row for dataset cells, movie 00"),
        (lambda t: t.assign(tra=["0.9", "90%", "1", "1"]), {}, "'90%' is not a number .*movie 01"),
        (lambda t: t.assign(movie=["00", None, "00", "01"]), {}, "row 2 of the table has no movie"),
        (lambda t: t.assign(status="fine"), {}, "unknown status 'fine'"),
        (lambda t: pd.concat([t, t.assign(dataset="all")]), {}, "a dataset is named all"),
        (lambda t: SAVED / "missing.csv", {}, "missing.csv: cannot be read"),
        (lambda t: SAVED / "comparisons.csv", {}, "no column movie"),
    ],
)
def test_refusals(change, options, message):
    with pytest.raises(ValueError, match=message):
        tragap.compare(change(table({STITCHER: [0.9, 0.9], "fork": [0.8, 0.8]})), **options)
