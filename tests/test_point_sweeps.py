"""Sweeps in which the truth, a segmentation or a result has no masks."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tragap
from tragap._util.problems import InputError
from tragap.simulation import write_points

from helpers import COUNTS, ROOT, subset, write_ctc
from sweeps import FORK, NEAREST, planned

SCORES = [*COUNTS, "tra", "lnk", "edge_jaccard", "division_f1"]


def linked_by_hand(detections, **params):
    link = runpy.run_path(ROOT / "examples/nearest_linker.py")["link"]
    return tragap.Tracks(detections, link(detections, **params))


@pytest.mark.slow
def test_the_embryos(data, project):
    project.config["datasets"]["astec"] = {"truth": f"{data}/astec/{{movie}}.csv"}
    project.config["trackers"]["nearest"] = NEAREST | {"params": {"max_distance": 40}}
    printed = project.run()
    scores = project.table("scores", status="ok", segmentation="perfect", det=1)
    assert dict(scores.tracker.value_counts()) == {"point-stitcher": 8 * 4, "nearest": 8}
    assert scores.iou_threshold.isna().all()
    truth = tragap.read_tracks(data / "astec/Pm07.csv")
    points = truth.detections[["t", "z", "y", "x"]]
    expected = tragap.score_tracking(truth, linked_by_hand(points, max_distance=40), metrics="all")
    assert subset(project.row("scores", movie="Pm07", tracker="nearest")._asdict(), SCORES) == pytest.approx(
        subset(expected, SCORES)
    )
    assert (project.row("comparisons").baseline, project.row("comparisons").movies) == ("point-stitcher", 8)
    errors = project.table("errors", movie="Pm07", tracker="nearest")
    assert errors.cost.sum() == expected["aogm"]
    assert len(errors.merge(points.rename(columns={"t": "frame"}).round(2))) == len(errors)
    assert "astec" in printed


def test_c2c12(data, project):
    project.config["datasets"]["c2c12"] = {"truth": f"{data}/c2c12/truth.csv"}
    project.config |= {"reaches": [0.5, 1], "rank_by": "edge_jaccard"}
    project.run()
    row = project.row("scores", params='{"reach": 1.0}')
    assert (row.n_gt_vertices, row.n_gt_edges, row.det) == (85_576, 85_462, 1)
    assert row.ea >= 247  # the stitcher knows no division
    assert 0.99 < project.row("leaderboard").value == project.table("scores").edge_jaccard.max() < 1


def test_all_four_pairings(project):
    project.simulate(movies=1)
    folder = project.folder / "data/cells"
    truth, masks = tragap.read_tracks(folder / "01_GT"), tragap.read(folder / "01_SEG")[0]
    truth.write(folder / "01_truth.csv")
    points = tragap.detections(masks)[["t", "y", "x"]]
    (points * [1, 0.5, 0.5]).to_csv(folder / "01_microns.csv", index=False)
    linked_by_hand(points).write(folder / "01_tracks.csv")
    segmentations = {"masks": "data/cells/01_SEG", "points": {"path": "data/cells/01_microns.csv", "pixel_size": 0.5}}
    project.config["datasets"] = {
        "cells": {"truth": "data/cells/01_GT", "segmentations": segmentations},
        "dots": {"truth": "data/cells/01_truth.csv", "segmentations": {"masks": segmentations["masks"]}},
        "near": {"truth": "data/cells/01_truth.csv", "segmentations": segmentations, "radius": 3},
    }
    project.config["trackers"] = {
        "nearest": NEAREST,
        "finished": {"results": "data/cells/01_tracks.csv", "datasets": ["cells"]},
        "fork": FORK | {"datasets": ["dots"]},
    }
    project.make("tracks", "perfect_masks")
    dots = tragap.read_tracks(folder / "01_truth.csv")
    over_masks = tragap.Tracks(tragap.detections(masks), linked_by_hand(points).edges, masks)
    for dataset, given, options in (("cells", truth, {}), ("dots", dots, {}), ("near", dots, {"radius": 3})):
        for name in project.config["datasets"][dataset]["segmentations"]:
            expected = tragap.score_tracking(
                given, over_masks if name == "masks" else linked_by_hand(points), metrics="all", **options
            )
            row = project.row("scores", dataset=dataset, segmentation=name, tracker="nearest")
            assert subset(row._asdict(), SCORES) == pytest.approx(subset(expected, SCORES)), (dataset, name)
            written = tragap.read_tracks(project.results / f"tracks/{dataset}/{dataset}/{name}/nearest")
            assert tragap.score_tracking(given, written, **options)["tra"] == row.tra
            assert project.row("summary", dataset=dataset, segmentation=name, tracker="nearest").gap > 0
    tras = project.table("scores", dataset="cells").set_index(["segmentation", "tracker"]).tra
    assert tras["finished", "finished"].item() == tras["points", "nearest"].item()
    assert {("finished", "point-stitcher"), ("masks", "iou-stitcher"), ("points", "point-stitcher")} <= set(tras.index)
    assert list(project.table("scores", tracker="fork").segmentation) == ["masks"]
    assert list(pd.read_csv(project.results / "perfect/dots/dots/detections.csv")) == ["t", "y", "x"]


def test_frames_with_no_file_stay_in_place_when_thinned(project):
    project.simulate(movies=1)
    tragap.read_tracks(project.folder / "data/cells/01_GT").write(project.folder / "truth.csv")
    masks = np.array(tragap.read(project.folder / "data/cells/01_SEG")[0])
    masks[:3] = 0
    write_ctc(project.folder / "whole", masks)
    for frame in sorted(write_ctc(project.folder / "gappy", masks).iterdir())[:3]:
        frame.unlink()
    segmentations = {name: name for name in ("whole", "gappy")}
    project.config["datasets"]["cells"] = {"truth": "truth.csv", "every": 2, "segmentations": segmentations}
    project.config["missing_frames"] = "empty"
    project.run(jobs_only=True)
    whole, gappy = (project.table("scores", segmentation=name, status="ok").tra.tolist() for name in segmentations)
    assert (len(whole), whole) == (4, gappy)


def test_a_radius_needs_a_real_scale(data, project):
    geff = f"{data}/ecoli-trackmate/Ecoli_growth_on_agar_pad.geff"
    project.config["datasets"]["cells"] = {"truth": geff, "radius": 3}
    project.run(jobs_only=True)
    assert project.table("scores").note.str.contains("give pixel_size to use a radius").all()


def test_a_linker_learns_nothing_from_the_rows(project):
    rng = np.random.default_rng(0)
    start = rng.uniform(0, 1000, (200, 2))
    table = pd.concat(
        pd.DataFrame({"t": t, "track_id": range(200), "y": start[:, 0] + t / 10, "x": start[:, 1]}) for t in range(4)
    )
    table.to_csv(project.folder / "tidy.csv", index=False)
    table.assign(track_id=999 - table.track_id).sample(frac=1, random_state=0).to_csv(
        project.folder / "other.csv", index=False
    )
    project.write({"spy.py": "import os\ndef link(d): d.to_csv(f'seen-{os.urandom(4).hex()}.csv'); return []"})
    project.config["datasets"] = {name: {"truth": f"{name}.csv"} for name in ("tidy", "other")}
    project.config["trackers"]["spy"] = {"linker": "spy.py:link"}
    project.run(jobs_only=True)
    seen, again = map(pd.read_csv, project.folder.glob("seen-*.csv"))
    assert seen.equals(again)
    assert (list(seen)[1:], list(seen.iloc[:, 0])) == (["t", "y", "x"], list(range(800)))
    frames = seen.x.to_numpy().reshape(4, 200)
    assert all(abs(stats.spearmanr(a, b)[0]) < 0.25 for a, b in zip(frames, [*frames[1:], start[:, 1]], strict=True))


def test_bad_edges_and_inexact_points_fail_their_rows_by_name(project):
    write_points(project.folder, "a", shape=(4, 64, 64), cells=5, radius=5, speed=1, flaws=0, seed=0)
    project.config["datasets"]["cells"] = {"truth": "a_truth.csv", "segmentations": {"found": "a_detections.csv"}}
    causes = {
        "[(0, 99)]": "there is no row 99",
        "[(6, 0)]": "goes backwards",
        "[(0, 1)]": "in the same frame",
        "[(0, 6), (1, 6)]": "row 6 has two parents",
        "None": "pairs of row positions, not None",
    }
    project.write({"mine.py": "def link(detections, edges): return eval(edges)"})
    project.config["trackers"]["mine"] = {"linker": "mine.py:link", "params": {"edges": list(causes)}}
    project.run(jobs_only=True)
    notes = project.table("scores", segmentation="perfect", tracker="mine", status="failed").note
    assert all(cause in note for cause, note in zip(causes.values(), notes, strict=True))
    assert project.table("scores", segmentation="found", tracker="point-stitcher").note.str.contains("radius").all()


@pytest.mark.parametrize(
    ("tracker", "keys", "message"),
    [
        (FORK, {}, "trackers.mine: needs masks, but in cells the truth is points"),
        ({"command": "cp {input}/* {output}"}, {}, "needs masks"),
        ({"builtin": "overlap"}, {}, "needs masks"),
        ({"linker": "mine.py:link"}, {}, "needs masks"),
        (FORK, {"segmentations": {"found": "a_detections.csv"}}, "the segmentation found is points"),
        (NEAREST, {"matcher": "iou"}, "datasets.cells: .* needs masks on both sides"),
        (NEAREST, {"border": 5}, "border needs the frame's edges"),
        (NEAREST, {"every": 4}, "every 4 leaves one of the 4 frames"),
    ],
)
def test_what_needs_masks_is_refused_while_planning(tracker, keys, message, project):
    write_points(project.folder, "a", shape=(4, 64, 64), cells=5, radius=5, speed=1, flaws=0, seed=0)
    project.write({"mine.py": "def link(detections, masks): ..."})
    project.config |= {"datasets": {"cells": {"truth": "a_truth.csv", **keys}}, "trackers": {"mine": tracker}}
    with pytest.raises(InputError, match=message):
        planned(project)
