"""Trackers of each kind against the stitcher, from a config to its verdicts."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tragap
from tragap.report.findings import find
from tragap.workflow.results import open_sweep

from helpers import ROOT, tiny, write_ctc
from sweeps import FORK, TRACKERS


def compared(project):
    project.run(jobs_only=True)
    return tragap.compare(project.results / "scores.csv")


def test_all_four_verdicts(project):
    project.simulate(movies=5, speed=3.5).pop("segmentations")
    project.config["thresholds"] = [0.1]
    for number in range(1, 6):  # right on some movies, and with no link at all on the others
        masks, lineage = tragap.read(project.folder / f"data/cells/0{number}_GT")
        unlinked = [np.where(frame, frame + 100 * t, 0) for t, frame in enumerate(masks)]
        write_ctc(project.folder / f"erratic/0{number}", *((np.array(masks), lineage) if number % 2 else [unlinked]))
    project.config["trackers"] = {
        "flawless": {"results": "data/cells/{movie}_GT"},
        "erratic": {"results": "erratic/{movie}"},
        "copy": {"command": "{python} -m tragap stitch {input} {output} --iou-threshold {t}", "params": {"t": 0.1}},
        "echo": {"command": "cp {input}/* {output}"},
    }
    rows = compared(project).set_index("tracker")
    assert dict(rows.verdict) == {
        "flawless": "better",
        "erratic": "cannot tell",
        "copy": "stitcher is good enough",
        "echo": "worse",
    }
    assert dict(rows.wins) == {"flawless": 5, "erratic": 3, "copy": 0, "echo": 0}
    assert rows.segmentation["echo"] == "perfect"
    for name, row in rows.iterrows():
        sides = (project.table("scores", segmentation=row.segmentation, tracker=t).tra for t in (name, "iou-stitcher"))
        expected = stats.ttest_rel(*sides).confidence_interval() if name != "copy" else (0, 0)
        assert (row.unit, row.low, row.high) == ("movies", *map(pytest.approx, expected))


def test_a_gain_that_is_all_divisions_counts(data, project):
    truth = f"{data}/cellmigration/{{movie}}_GT/TRA"
    project.config |= {"datasets": {"cells": {"truth": truth}}, "trackers": {"flawless": {"results": truth}}}
    (row,) = compared(project).itertuples()
    assert (row.verdict, row.division_f1_baseline) == ("better on these movies", 0)
    assert row.division_f1_tracker == pytest.approx(100 / 101)  # one is three-way
    assert row.difference == pytest.approx(1 - 0.999108361, abs=1e-9)


def test_a_setting_that_wins_only_on_its_own_movie_is_not_used(project):
    # A low threshold suits the cell that moves far, and a high one the cell that gives way to another.
    for movie, text in {"moving": "111.. ..111", "replaced": "111.. ..222"}.items():
        write_ctc(project.folder / "data" / movie, *tiny(text))
    project.config["datasets"]["cells"] = {"truth": "data/{movie}"}
    project.config["trackers"]["copy"] = {"function": f"{TRACKERS}:stitcher", "params": {"threshold": [0.1, 0.4]}}
    (row,) = compared(project).itertuples()
    assert list(project.table("scores", tracker="copy").groupby("movie").tra.max()) == [1, 1]
    mistuned = pytest.approx(((1 - 1.5 / 21.5) + (1 - 1 / 20)) / 2)
    assert (row.tra_baseline, row.tra_tracker) == (mistuned, mistuned)
    summary = find(open_sweep(project.results)).summary
    assert list(summary.tra_held_out) == [mistuned, mistuned]


@pytest.mark.slow
def test_another_measure_and_baseline_with_a_gate(project):
    project.simulate(movies=2)["every"] = [1, 2]
    project.config["trackers"] = {"fork": FORK, "echo": {"function": f"{TRACKERS}:echo"}}
    assert "the stitcher is not shown to be good enough even at every frame" in " ".join(project.run().split())
    keys = ["dataset", "segmentation", "tracker"]
    summary, causes = project.table("summary").set_index(keys), project.table("causes").groupby(keys).tra_lost.sum()
    for lost in (causes[summary.index], summary.segmentation_loss + summary.mask_loss + summary.linking_loss):
        np.testing.assert_allclose(lost, 1 - summary.tra_end_to_end)

    judged = {"baseline": "fork", "rank_by": "op_clb"}
    project.config |= judged | {"fail_if_worse": True}
    assert "run" not in {step for _, step, _ in project.rerun(status=1)}
    assert "fail_if_worse: In cells, on the flawed segmentation, echo is worse than fork" in project.printed
    assert "op_clb" in project.page().lower()
    written = project.table("comparisons")
    again = tragap.compare(project.results / "scores.csv", **judged).replace("", np.nan)
    pd.testing.assert_frame_equal(again.astype({"wins": int}), written, check_dtype=False)


@pytest.mark.slow
def test_the_examples_on_a_real_movie(data, project):
    project.config["datasets"]["bacteria"] = {
        "truth": f"{data}/bacteria/TRA",
        "segmentations": {"damaged": f"{data}/bacteria/DAMAGED"},
    }
    project.config["trackers"] = {"fork": FORK, "laptrack": {"function": f"{ROOT}/examples/laptrack_tracker.py:track"}}
    rows = compared(project)
    assert list(rows.verdict) == ["better on these movies"] * 4
    assert (rows.division_f1_tracker > 0.2).all()


def test_commands_get_their_values_as_text(project):
    hostile = 'a b\'; touch sprung; "$(touch sprung)" `touch sprung`'
    dataset = project.simulate(movies=1)
    dataset["images"] = "data/cells/{movie}_SEG"
    dataset["segmentations"]["made"] = {"command": "cp {images}/* {output}"}
    say = "printf '%s\\n' {text} \"{text}\" '{text}' {threads} $OMP_NUM_THREADS > said; cp {images}/* {output}"
    project.config["trackers"]["sayer"] = {"command": say, "params": {"text": hostile}, "threads": 2}
    project.run()  # whose cores the threads come from
    assert (project.folder / "said").read_text().splitlines() == [hostile] * 3 + ["2"] * 2
    assert not (project.folder / "sprung").exists()
    stitched = project.table("scores", tracker="iou-stitcher", iou_threshold=0.1).set_index("segmentation").tra
    assert stitched["made"] == stitched["sayer"] == stitched["flawed"]


def test_an_edited_tracker_reruns_alone(project):
    project.simulate(movies=1).pop("segmentations")
    (project.folder / "mine.py").write_text(TRACKERS.read_text())
    trackers = project.config["trackers"]
    trackers |= {"mine": {"function": "mine.py:stitcher"}, "other": {"function": f"{TRACKERS}:echo"}}
    project.run(jobs_only=True)
    its_jobs = {("01", stage, "perfect.mine") for stage in ("run", "measure", "score")}
    (project.folder / "mine.py").write_text(TRACKERS.read_text().replace("0.1", "0.9"))
    assert project.rerun(jobs_only=True) == its_jobs
    strict = project.row("scores", tracker="mine").tra
    trackers["mine"]["params"] = {"threshold": 0.4}
    assert project.rerun(jobs_only=True) == its_jobs
    assert strict < project.row("scores", tracker="mine").tra == project.row("scores", iou_threshold=0.4).tra
