"""From tiny movies to the gaps, the leaderboard and the words about them, with no workflow."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

import tragap
from tragap.analysis.gaps import work_on
from tragap.analysis.names import ROW
from tragap.analysis.tuning import best_settings
from tragap.report import sentences
from tragap.report.details import details_of
from tragap.report.findings import find
from tragap.report.sweep import Sweep
from tragap.report.terminal import HEIGHT, WIDTH, summary_text

from helpers import pair

STITCHER = "iou-stitcher"
TRUTH = "1.2 1.2 1.2 1.2 1.2"


def run(result, tracker=STITCHER, segmentation="flawed", dataset="cells", truth=TRUTH, movies=2, params=None, **more):
    """Rows for a result on copies of one movie. None is a crash; `more` overrides scores, by movie or for all."""
    matched = result and tragap.match(*pair(truth, result))
    scored = matched.score(metrics=["division_f1", "tra_bridged", "lnk"]) if matched else {}
    is_stitcher = tracker.endswith("stitcher")
    params = params or ({"iou_threshold": 0.1} if is_stitcher else {})
    return [
        dict(zip(ROW, (dataset, f"{movie:02}", segmentation, tracker, json.dumps(params)), strict=True))
        | {"iou_threshold": np.nan, "status": "ok" if matched else "failed", "note": "" if matched else "no GPU today"}
        | scored
        | {name: np.broadcast_to(value, movies)[movie] for name, value in more.items()}
        | {"role": "stitcher" if is_stitcher else "tracker", "left_out": False, "matched": matched}
        | {"log": f"logs/{dataset}/{tracker}/{movie}"}
        for movie in range(movies)
    ]


def findings_of(*runs, facts=(), **config):
    scores = pd.DataFrame([row for rows in runs for row in rows])
    matched = dict(zip(scores[ROW].itertuples(index=False, name=None), scores.pop("matched"), strict=True))
    defaults = {"rank_by": "tra", "margin": 0.001, "fail_if_worse": False, "weights": {}, "convention": "ctc"}
    plain = {"border": 0, "border_from": "", "markers": "", "assumed_whole": False, "shaped_markers": 0}
    sweep = Sweep(
        config=defaults | config,
        simulated=False,
        output="results",
        scores=scores,
        movies=scores[ROW[:2]].drop_duplicates().assign(**plain | dict(facts)),
        inputs=pd.DataFrame(),
        timings=scores.loc[scores.role == "tracker", ROW].assign(seconds=2.0, cpu_seconds=1.0, peak_mb=50.0),
        result=lambda key: SimpleNamespace(matched=matched[key]),
    )
    findings = find(sweep)
    return replace(findings, causes=pd.concat(details_of(findings, name).causes for name in findings.datasets))


def said(findings, about="", dataset="cells"):
    return " ".join(text for s in sentences.answer(findings, dataset) if about in (text := f"{s.lead} {s.text}"))


def row_of(table, **where):
    (row,) = table[(table[list(where)] == pd.Series(where)).all(axis=1)].itertuples()
    return row


PERFECT_STITCHER = run(TRUTH, segmentation="perfect")
MISSED = "1.2 1.2 ..2 3.2 3.2"


def test_a_tracker_that_closes_every_gap_is_not_worse():
    findings = findings_of(run(MISSED), run(f"{MISSED} 3<1", "closer"), fail_if_worse=True)
    row = row_of(findings.comparisons, tracker="closer")
    assert (row.verdict, row.difference) == ("mixed", pytest.approx(-1 / 112))
    assert "TRA gives no credit for a right bridge" in said(findings, "closer does not beat the stitcher in TRA")
    assert "new movies like these, but here it leads in what TRA does not see:" in said(findings)
    assert sentences.gate(findings) is None


def test_links_lost_to_a_missed_cell_are_not_blamed_on_linking():
    findings = findings_of(PERFECT_STITCHER, run(MISSED))
    assert findings.causes.drop(columns="tra_gain").values.tolist() == [
        ["cells", "flawed", STITCHER, "missed", 2 * 3, 2 * 13, pytest.approx(13 / 112)]
    ]
    assert "Work on segmentation." in said(findings)
    assert "would add 0.0000. The largest cause of errors is missed cells" in said(findings)
    assert "without them TRA would rise by 0.1161" in said(findings)


def test_where_tra_stops_at_0_a_cause_promises_only_what_it_would_add():
    findings = findings_of(run(".2345678 .2345678", truth="1....... 1......."))
    causes = findings.causes.set_index("cause")
    assert causes.tra_lost.sum() == pytest.approx(1)
    assert dict(causes.tra_gain) == pytest.approx({"missed": 1 - 14 / 21.5, "extra": 0})


def test_a_size_filter_gains_from_the_masks():
    findings = findings_of(PERFECT_STITCHER, run("132 132 132 132 132"), run(TRUTH, "filter"))
    row = row_of(findings.gaps, tracker="filter")
    assert (row.segmentation_loss, row.mask_loss, row.linking_loss) == pytest.approx((5 / 112, -5 / 112, 0))
    assert "A gain of 0.0446 TRA comes from the masks, not from linking" in said(findings, "filter is better")


def test_a_tracker_that_spoils_its_masks_is_not_told_to_work_on_links():
    runs = [
        run(result, name, on) for on in ("perfect", "flawed") for result, name in ((TRUTH, STITCHER), (MISSED, "u"))
    ]
    findings = findings_of(*runs)
    row = row_of(findings.summary, tracker="u")
    assert (row.gap, row.linking_loss, row.mask_loss, row.work_on) == (0, 0, pytest.approx(13 / 112), "segmentation")
    assert 1 - row.tra_end_to_end == pytest.approx(row.segmentation_loss + row.mask_loss + row.linking_loss)
    assert "Work on what it does to the masks." in said(findings, "Its own changes to the masks cost 0.1161")


@pytest.mark.parametrize(
    ("masks", "links", "expected"),
    [(0.0009, 0.0009, "nothing"), (0.75, 0.5, "both"), (0.75, 0.49, "segmentation"), (-0.01, 0.002, "linking")],
)
def test_what_to_work_on(masks, links, expected):
    assert work_on(masks, links, margin=0.001) == expected


def test_each_number_is_labelled_with_its_setting_and_scope():
    forks = {("perfect", 1): 0.90, ("perfect", 2): 0.99, ("flawed", 1): 0.85, ("flawed", 2): (0.8, 0.7)}
    findings = findings_of(
        run(TRUTH, segmentation="perfect", tra=0.95),
        run(TRUTH, tra=(0.84, 0.7)),
        *(run(TRUTH, "fork", on, params={"p": p}, tra=tra) for (on, p), tra in forks.items()),
    )
    assert (
        "In cells, on the perfect segmentation, fork is better than the stitcher, also for new movies like these: "
        "TRA 0.9900 (p=2) against 0.9500 (iou_threshold=0.1)"
    ) in said(findings)
    assert "flawed segmentation, fork is better than the stitcher, on these 2 movies only" in said(findings)
    assert "best setting (p=1). With perfect masks and the same setting it reaches 0.9000" in said(findings)


def test_the_pooled_sentence_names_dissent_and_what_it_leaves_out():
    leads = {"a": (0.1, 0.11, 0.12), "b": (0.1, 0.11, 0.12), "c": (-0.01, -0.011, -0.012), "d": (0.1, 0.1, -0.3)}
    findings = findings_of(
        *(run(TRUTH, dataset=name, tra=0.8, movies=3) for name in (*leads, "alone")),
        *(run(TRUTH, "fork", dataset=name, tra=0.8 + np.array(lead), movies=3) for name, lead in leads.items()),
    )
    (sentence,) = sentences.pooled(findings)
    assert "It differs in a (better, +0.1100), b (better, +0.1100) and c (worse, −0.0110)." in sentence.text
    assert sentence.text.endswith("This leaves out alone.")
    fork = row_of(findings.leaderboard, dataset="all", tracker="fork")
    assert (pd.isna(fork.rank), fork.note) == (True, "did not run on alone")


def test_the_leaderboard_is_by_held_out_means_of_rank_by():
    findings = findings_of(
        run(TRUTH, lnk=(0.7, 0.7), tra=0.99),
        run(TRUTH, "lucky", params={"p": 1}, lnk=(1.0, 0.5), tra=0.1),
        run(TRUTH, "lucky", params={"p": 2}, lnk=(0.4, 1.0), tra=0.3),
        run(TRUTH, "uneven", lnk=(0.9, 0.6)),
        run(None, "crash"),
        rank_by="lnk",
    )
    board = findings.leaderboard
    assert list(board.tracker) == ["uneven", STITCHER, "lucky", "crash"]
    assert list(board["rank"]) == [1, 2, 3, pd.NA]
    np.testing.assert_allclose(
        board[["value", "lnk", "tra"]][:3], [[0.75, 0.75, 1], [0.7, 0.7, 0.99], [0.45, 0.45, 0.2]]
    )
    np.testing.assert_allclose(board.p_best, [3 / 4, 1 / 4, 0, np.nan], atol=0.04)
    np.testing.assert_array_equal(board.seconds, [2, np.nan, 2, np.nan])
    assert (board.params[2], board.note[3]) == ('{"p": 1}', "failed on movie 00 and 1 more: no GPU today")
    assert row_of(findings.summary, tracker="lucky").tra_end_to_end == 0.1
    chosen = best_settings(findings.sweep.scores, "lnk")
    assert dict(zip(chosen.tracker, chosen.params, strict=True)) == dict(board[["tracker", "params"]][:3].values)


def test_the_two_stitchers_are_one_entrant_and_ties_share_first_place():
    findings = findings_of(
        *(run(TRUTH, name, dataset="a") for name in (STITCHER, "fork")),
        *(run(TRUTH, name, dataset="b") for name in ("point-stitcher", "fork")),
    )
    pooled = findings.leaderboard[findings.leaderboard.dataset == "all"]
    assert pooled[["tracker", "movies", "p_best"]].values.tolist() == [
        ["iou-stitcher / point-stitcher", 4, 0.5],
        ["fork", 4, 0.5],
    ]


def test_the_two_stitchers_get_one_pooled_verdict_against_a_named_baseline():
    points = run(MISSED, "point-stitcher", dataset="dots", params={"reach": 1})
    findings = findings_of(
        run(MISSED), run(TRUTH, "fork"), points, run(TRUTH, "fork", dataset="dots"), baseline="fork", fail_if_worse=True
    )
    row = row_of(findings.comparisons, dataset="all")
    assert (row.tracker, row.movies, row.verdict) == ("iou-stitcher / point-stitcher", 4, "worse")
    assert row_of(findings.leaderboard, dataset="all", role="stitcher").verdict == "worse"
    assert ["the stitcher is worse than fork" in sentence.lead for sentence in sentences.pooled(findings)] == [True]
    assert sentences.gate(findings) is None


def test_a_baseline_that_crashes_takes_no_advice_from_the_others():
    findings = findings_of(PERFECT_STITCHER, run(MISSED), run(MISSED, "fork"), run(None, "rival"), baseline="rival")
    assert "rival failed on movie 00" in said(findings, "whether fork beats rival")
    assert "Work on segmentation." in said(findings, "fork reaches TRA 0.8839")


def test_a_tracker_with_no_end_to_end_run_is_told_why_it_has_no_verdict():
    own = run(TRUTH, "rival", "rival"), run(TRUTH, segmentation="rival")
    findings = findings_of(PERFECT_STITCHER, run(TRUTH, "fork", "perfect"), *own, baseline="rival")
    row = row_of(findings.comparisons, tracker="fork")
    assert (row.verdict, row.note) == ("cannot tell", "rival did not run on this segmentation")
    assert row_of(findings.comparisons, tracker=STITCHER).segmentation == "rival"


def test_the_gate():
    runs = run(MISSED), run(TRUTH, "old"), run(TRUTH, "new")
    assert sentences.gate(findings_of(*runs, baseline="old", fail_if_worse=True)) is None
    runs += (run(MISSED, "newer"),)
    assert sentences.gate(findings_of(*runs, baseline="old")) is None
    line = sentences.gate(findings_of(*runs, baseline="old", fail_if_worse=True))
    assert line.startswith("fail_if_worse: In cells, on the flawed segmentation, newer is worse than old")
    assert line.endswith("(-0.1161 TRA)")


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"assumed_whole": True}, "taken for whole cells"),
        ({"shaped_markers": 29}, "58 markers with no outline"),
        ({"markers": "the truth holds markers"}, "The gap is withheld: the truth holds markers"),
        ({"border": 25, "border_from": "Fluo-N2DL-HeLa"}, "25 px for Fluo-N2DL-HeLa"),
    ],
)
def test_the_summary_says_what_was_assumed_of_the_truth(facts, words):
    assert words in " ".join(summary_text(findings_of(PERFECT_STITCHER, facts=facts)).split())
    assert words not in " ".join(summary_text(findings_of(PERFECT_STITCHER)).split())


@pytest.mark.parametrize(
    ("tried", "bounds", "end"),
    [
        ({10: 0.7, 40: 0.8, 76: 0.9, 79: 0.8}, (5, 80, False), "high"),
        ({10: 0.9, 40: 0.8, 76: 0.7}, (5, 80, False), "low"),
        ({10: 0.7, 40: 0.9, 76: 0.8}, (5, 80, False), None),
        pytest.param({10: 0.7, 40: 0.9, 76: 0.9, 79: 0.9}, (5, 80, False), None, id="a-plateau"),
        pytest.param({1.1: 0.7, 10: 0.9, 500: 0.8}, (1, 1000, True), None, id="inside-on-a-log-scale"),
        pytest.param({0: 0.9, 1: 0.8, 2: 0.7}, (0, 2, False), None, id="nothing-lies-below-0"),
        pytest.param({1: 0.7, 2: 0.8, 3: 0.9}, None, "high", id="listed-values"),
    ],
)
def test_a_best_value_at_the_end_of_its_range(tried, bounds, end):
    search = {"d": dict(zip(("low", "high", "log"), bounds, strict=True))} if bounds else {}
    runs = (run(TRUTH, "mine", params={"d": value, "mode": "a"}, tra=tra) for value, tra in tried.items())
    text = said(findings_of(run(TRUTH), *runs, trackers={"mine": {"search": search}}), "wider range")
    assert f"d={max(tried, key=tried.get)} lies at the {end} end" in text if end else not text


def test_the_chosen_setting_pastes_into_a_config():
    setting = {"d": 1e-05, "mode": "no", "sizes": [1, 2]}
    findings = findings_of(
        *(run(TRUTH, params={"iou_threshold": t}, tra=t) for t in (0.1, 0.4)),
        run(MISSED, "mine", params={"d": 1}),
        run(TRUTH, "mine", params=setting),
        run(TRUTH, "fixed"),
    )
    stitcher, mine, fixed = (sentences.chosen_yaml(findings, "cells", "flawed", name) for name in findings.trackers)
    assert (stitcher, fixed) == ("thresholds: [0.4]", "")
    assert yaml.safe_load(mine) == {"params": setting | {"sizes": [[1, 2]]}}
    assert mine in summary_text(findings)


@pytest.mark.parametrize(
    ("stitched", "rival", "words"),
    [
        ((1, 1, 0.9, 1), True, "stays good enough up to one frame in 2, but not at one frame in 4 (fork: better)"),
        ((1, 1, 1, 1), True, "stays good enough up to one frame in 16, the longest interval tried"),
        ((0.9, 1, 1, 1), True, "is not shown to be good enough even at every frame"),
        ((1, 0.9, 0.9, 0.9), False, "up to every frame on these movies, but not at one frame in 2 (perfect links"),
    ],
)
def test_up_to_which_frame_interval_the_stitcher_is_good_enough(stitched, rival, words):
    names = ["cells", *(f"cells (every {every})" for every in (2, 4, 16))]
    runs = [run(TRUTH, dataset=name, tra=tra) for name, tra in zip(names, stitched, strict=True)]
    runs += [run(TRUTH, "fork", dataset=name) for name in names if rival]
    for baseline in ({}, {"baseline": "fork"}) if rival else ({},):
        findings = findings_of(*runs, **baseline)
        (sentence,) = sentences.intervals(findings)
        assert words in sentence.text
        assert "all" not in set(findings.leaderboard.dataset)


def crowd(datasets, trackers, segmentations=("perfect", "flawed"), crash=False):
    rng, template = np.random.default_rng(0), run(MISSED, movies=1)[0]
    names = [STITCHER, *(f"tracker-{n}" for n in range(trackers))]
    return findings_of(
        *(
            run(None, name, on, f"Fluo-N2DL-{d}", movies=1)
            if crash and name == names[-1]
            else [
                template
                | {"dataset": f"Fluo-N2DL-{d}", "segmentation": on, "tracker": name, "tra": rng.uniform(0.7, 0.8)}
                | {"role": "stitcher" if name == STITCHER else "tracker"}
            ]
            for d in range(datasets)
            for on in segmentations
            for name in names
        )
    )


@pytest.mark.parametrize(("datasets", "trackers", "crash"), [(1, 1, False), (1, 10, False), (10, 10, True)])
def test_the_summary_leads_with_the_leaderboard_and_fits_a_screen(datasets, trackers, crash):
    findings = crowd(datasets, trackers, crash=crash)
    text = summary_text(findings)
    lines = text.strip().splitlines()
    assert (lines[0].split(":")[0], lines[-1]) == ("Leaderboard", "Report: results/report.html")
    assert len(lines) <= HEIGHT
    assert max(map(len, lines)) <= WIDTH
    assert all(name in text for name in (*findings.datasets, *findings.trackers))
    assert ("no GPU today" in text) == crash


@pytest.mark.parametrize("facts", [{}, {"markers": "the truth holds markers"}])
@pytest.mark.parametrize("left_out", [False, True])
def test_a_sweep_in_which_nothing_has_a_score(facts, left_out):
    runs = [[row | {"left_out": left_out} for row in run(None, name, "perfect")] for name in (STITCHER, "fork")]
    sound = run(TRUTH, dataset="other")
    findings = findings_of(*runs, sound, facts=facts)
    assert findings.summary[findings.summary.dataset == "cells"].tra_perfect.isna().all()
    assert set(findings.comparisons.verdict) <= {"cannot tell"}
    assert "no GPU today" in summary_text(findings)


def test_long_names_give_way_before_a_verdict_does():
    names = {"dataset": "d" * 60, "segmentation": "s" * 60}
    findings = findings_of(run(TRUTH, tra=0.9, **names), run(TRUTH, "t" * 60, tra=(0.9, 0.5), **names))
    line = summary_text(findings).strip().splitlines()[3]
    assert (len(line), line.rpartition("  ")[2]) == (WIDTH, "good enough on these movies")
