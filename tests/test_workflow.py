"""The sweep through Snakemake: its tables, its reruns and its inputs."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile

import tragap

from helpers import COUNTS, ROOT, command, score_paths, subset, tiny, write_ctc
from sweeps import FORK, SNAKEMAKE


def test_the_real_movies_give_the_expected_rows(data, project):
    config = (data / "sweep.yaml").read_text().replace("../shared/data", str(data))
    (project.folder / "real.yaml").write_text(config)
    project.results = project.folder / "results/real"
    expected = pd.read_csv(data / "expected.csv")
    res = f"trackers={{RES: {{results: {data}/bacteria/RES, datasets: [bacteria]}}}}"
    for convention, rows in expected.groupby("convention"):
        options = ["--configfile", "real.yaml", "--config", f"convention={convention}", res]
        project.call([*SNAKEMAKE, "-s", ROOT / "Snakefile", "--cores", "2", *options])
        keys, numbers = list(rows)[:4], [*COUNTS, "switches", "det", "tra", "tra_ceiling"]
        found = rows[keys].merge(project.table("scores"), how="left", on=keys, validate="1:1")
        np.testing.assert_allclose(found[numbers], rows[numbers], rtol=0, atol=1e-9)


def test_the_tables_follow_from_the_rows(project):
    project.simulate(movies=3)["segmentations"]["true"] = "data/cells/{movie}_GT/TRA"
    project.simulate("bare", movies=1).pop("segmentations")
    project.config["weights"] = {"fp": 3}
    printed = project.run()
    assert "TRA gaps" in printed
    assert printed.endswith("Report: results/report.html\n")
    assert "steps (100%) done" in printed
    assert "not the standard ones (fp=3)" in project.page()

    scores = project.table("scores", dataset="cells", iou_threshold=0.4)
    flawed, perfect = (scores[scores.segmentation == name] for name in ("flawed", "perfect"))
    gt, lineage = tragap.read(project.folder / "data/cells/02_GT")
    row = tragap.score_stitcher(
        gt, tragap.read(project.folder / "data/cells/02_SEG")[0], lineage, 0.4, {"fp": 3}, metrics="all"
    )[0]
    assert subset(flawed.iloc[1], row) == pytest.approx(row, nan_ok=True)

    gap = project.row("gaps", segmentation="flawed", iou_threshold=0.4)
    assert (gap.movies, gap.failed) == (3, 0)
    assert gap.gap == pytest.approx(perfect.tra.mean() - flawed.tra.mean())
    assert gap.tra_pooled == pytest.approx(1 - flawed.aogm.sum() / flawed.aogm_0.sum())
    assert gap.linking_loss == pytest.approx(flawed.tra_ceiling.mean() - flawed.tra.mean())
    assert gap.segmentation_loss == pytest.approx(1 - flawed.tra_ceiling.mean())
    ranked = project.table("gaps", dataset="cells")
    assert list(ranked["rank"]) == [1, 2, 3, 4]
    assert ranked.tra_end_to_end.is_monotonic_decreasing

    summary = project.table("summary")
    assert list(zip(summary.segmentation, summary.work_on, strict=True)) == [
        ("flawed", "segmentation"),
        ("true", "linking"),
        ("perfect", "linking"),
    ]
    assert np.isnan(summary.gap[2])
    assert "tuned on itself" in summary.note[2]

    best = summary.iou_threshold[0]
    errors, rows = (
        project.table("errors", segmentation="flawed"),
        project.table("scores", segmentation="flawed", iou_threshold=best),
    )
    assert list(errors.groupby("movie").cost.sum()) == list(rows.aogm)
    counts = []
    for movie in rows.movie:
        (gt, lineage), (masks, _) = (tragap.read(project.folder / f"data/cells/{movie}_{end}") for end in ("GT", "SEG"))
        matched = tragap.match(gt, tragap.stitch_by_iou(masks, best)[0], lineage)
        counts.append(list(tragap.compute_complete_tracks_by_length(matched, 10).values()))
    np.testing.assert_array_equal(
        project.table("by_length", segmentation="flawed")[["correct", "total"]], np.sum(counts, axis=0)
    )


def test_reruns_are_exact(project):
    project.simulate()
    assert len(project.rerun()) == 8
    first, written = project.csv_bytes(), (project.results / "report.html").stat().st_mtime_ns
    assert project.rerun("--cores", "1") == set()
    assert "Nothing to be done" in project.printed
    assert (project.results / "report.html").stat().st_mtime_ns == written

    frame, its_jobs = (
        project.folder / "data/cells/02_SEG/mask009.tif",
        {("02", stage, "flawed") for stage in ("measure", "score")},
    )
    kept = frame.rename(project.folder / "kept.tif")
    assert project.rerun(status=1) == set()
    assert list(project.table("scores", status="failed").movie) == ["02", "02"]
    tifffile.imwrite(frame, np.zeros((64, 64), np.uint16))
    assert project.rerun() == its_jobs
    assert project.csv_bytes() != first
    frame.write_bytes(kept.read_bytes())
    assert project.rerun() == its_jobs
    assert project.csv_bytes() == first

    project.config["thresholds"] = [0.1, 0.25]
    with project.watching_pixels() as scanned:
        assert {stage for _, stage, _ in project.rerun(env=scanned.environment)} == {"score"}
    assert not scanned.frames
    assert set(project.table("scores", status="ok").iou_threshold) == {0.1, 0.25}


def test_what_leaves_the_config_leaves_the_outputs_and_users_files_stay(project):
    project.simulate("first", 1), project.simulate("second", 1)
    project.config["trackers"]["fork"] = {"command": "cp data/{dataset}/{movie}_GT/TRA/* {output}"}
    project.run()
    mine = [project.results / name for name in ("notes.txt", "plots/second/mine.svg", "logs/second/01/mine.log")]
    for path in mine:
        path.write_text("mine")
    del project.config["datasets"]["second"], project.config["trackers"]
    assert project.rerun() == set()
    assert not re.search("second|fork", project.page() + b"".join(project.csv_bytes().values()).decode())
    assert sorted(project.results.glob("[pl]*/second/**/*.*")) == sorted(mine[1:])
    assert mine[0].read_text() == "mine"

    (project.results / "summary.csv").write_text("my own summary")
    assert "summary.csv: is not tragap's" in project.run(status=2)
    assert (project.results / "summary.csv").read_text() == "my own summary"


def test_a_bad_movie_fails_alone_and_flatters_nothing(project):
    project.simulate(movies=4)["segmentations"]["true"] = "data/cells/{movie}_GT/TRA"
    os.truncate(project.folder / "data/cells/01_GT/TRA/man_track003.tif", 20)
    write_ctc(project.folder / "data/cells/02_GT/TRA", np.zeros((10, 64, 64), np.uint16), {}, "man_track")
    os.truncate(project.folder / "data/cells/03_SEG/mask003.tif", 20)
    assert "03_SEG/mask003.tif" in project.run(status=1)
    ok = project.table("scores", status="ok", iou_threshold=0.1)
    assert sorted(zip(ok.movie, ok.segmentation, strict=True)) == [
        *(("03", name) for name in ("perfect", "true")),
        *(("04", name) for name in ("flawed", "perfect", "true")),
    ]
    assert project.table("scores", movie="01").note.str.contains("man_track003.tif").all()
    assert project.table("scores", movie="02").note.str.contains("the truth is empty").all()
    assert project.table("gaps", segmentation="flawed")[["rank", "tra_end_to_end", "gap"]].isna().all(axis=None)
    true = project.row("gaps", segmentation="true", iou_threshold=0.1)
    assert (true.movies, true.tra_end_to_end) == (2, pytest.approx(ok[ok.segmentation == "true"].tra.mean()))
    assert "mask003.tif" in project.page().partition('id="leaderboard"')[0]


def test_markers_need_outlines(project):
    cells = tiny("111111..222222. .111111..222222 111111..222222.")[0]
    markers = tiny(".1.......2..... ....1.......2.. .1.......2.....")[0]
    for name in ("outlined", "bare", "only-seg"):
        write_ctc(project.folder / name / "01_GT/TRA", markers, {}, "man_track")
        project.config["datasets"][name] = {"truth": name + "/{movie}_GT/TRA", "segmentations": {"cells": "cells"}}
    write_ctc(project.folder / "cells", cells)
    write_ctc(project.folder / "outlined/01_ST/SEG", cells, prefix="man_seg")
    write_ctc(project.folder / "only-seg/01_GT/SEG", cells[:1], prefix="man_seg")
    del project.config["datasets"]["only-seg"]["segmentations"]
    project.config["trackers"]["fork"] = {
        "results": "{dataset}/01_GT",
        "perfect_results": "{dataset}/01_GT",
        "datasets": ["outlined"],
    }
    project.run()
    assert project.row("summary", dataset="outlined", segmentation="cells").tra_perfect == 1
    for name in ("bare", "only-seg"):
        row = project.row("summary", dataset=name)
        assert np.isnan([row.tra_perfect, row.gap]).all()
        assert "markers" in row.note
    assert project.row("summary", dataset="bare").tra_end_to_end == 1
    assert "The gap is withheld" in project.page()


def test_init_prints_a_config_that_runs(project):
    project.simulate("Fluo-N2DL-HeLa")
    folder = project.folder / "data/Fluo-N2DL-HeLa"
    for movie in ("01", "02"):
        (folder / f"{movie}_SEG").rename(folder / f"{movie}_ERR_SEG")
        shutil.copytree(folder / f"{movie}_GT/TRA", folder / f"{movie}_ST/SEG", ignore=shutil.ignore_patterns("*.txt"))
        assert command("stitch", folder / f"{movie}_ERR_SEG", folder / f"{movie}_RES").returncode == 0
    (project.folder / "found.yaml").write_text(command("init", "data", cwd=project.folder).stdout)
    project.call([*SNAKEMAKE[:2], "tragap", "run", "found.yaml", "--cores", "2"])
    assert set(project.table("scores").segmentation) == {"perfect", "err_seg", "silver", "res"}
    row = project.row("scores", movie="01", tracker="res")
    assert row.fp == score_paths(folder / "01_GT", folder / "01_RES", border=25)["fp"]
    assert row.fp < score_paths(folder / "01_GT", folder / "01_RES")["fp"]


def test_perfect_masks_are_written_shuffled_before_any_result_exists(project):
    project.simulate(movies=1)
    project.config["trackers"]["fork"] = {"results": "runs/{movie}", "perfect_results": "runs-on-truth/{movie}"}
    project.make("perfect_masks")
    row = score_paths(project.folder / "data/cells/01_GT", project.results / "perfect/cells/01")
    assert (row["det"], row["n_pred_edges"]) == (1, 0)
    assert "config.trackers.fork." in project.run(status=2)


def test_lint_is_clean_and_a_dry_run_reads_no_pixels(project):
    project.simulate()
    project.config["trackers"]["fork"] = FORK
    assert "good condition" in project.run("--lint")
    with project.watching_pixels() as planning:
        printed = project.run("--dry-run", env=planning.environment)
    assert re.search(r"measure +\d+\n(.*\n)*track_fork +2\n", printed)
    assert not planning.frames
    assert not project.results.exists()
    with project.watching_pixels() as scoring:
        project.call(
            [*SNAKEMAKE[:2], "tragap", "score", "data/cells/01_GT", "data/cells/01_GT"], env=scoring.environment
        )
    assert scoring.frames


def test_a_dry_run_of_the_demo_writes_nothing(project):
    assert re.search(r"simulate +4\n", project.call([*SNAKEMAKE[:2], "tragap", "run", "--dry-run"]))
    assert {path.name for path in project.folder.iterdir()} <= {".snakemake"}


def test_another_snakefile_imports_the_workflow(project):
    project.simulate(movies=1)
    project.run()
    (project.folder / "Snakefile").write_text(f"""
rule mine:
    input: "inner/results/summary.csv"
    output: "copy.csv"
    shell: "cp {{input}} {{output}}"

module tragap:
    snakefile: "{ROOT}/Snakefile"
    config: {project.config}
    prefix: "inner"

use rule * from tragap as tragap_*
""")
    project.call([*SNAKEMAKE, "--cores", "2"])
    assert (project.folder / "copy.csv").read_bytes() == project.csv_bytes()["summary.csv"]


def test_a_mistake_in_the_config_stops_the_run_before_any_job(project):
    project.simulate()["segmentations"]["flawed"] = "data/{movie}_SEG"
    assert "segmentations.flawed: nothing matches data/{movie}_SEG" in project.run(status=2)
    project.config["threshold"] = [0.1]
    assert project.run(status=2).endswith("unknown key 'threshold'; did you mean 'thresholds'?\n")
    assert not project.results.exists()


def test_a_rule_that_a_user_adds_reruns_when_its_code_changes(project):
    project.simulate(movies=1).pop("segmentations")
    rule = """
        include: "{root}/Snakefile"

        rule mine:
            input: "results/summary.csv"
            output: "lines.txt"
            shell: "head -n {lines} {{input}} > {{output}}"
    """
    for lines in (1, 2):
        project.write({"Snakefile": rule.format(root=ROOT, lines=lines)})
        project.make("lines.txt", "--snakefile", "Snakefile")
        assert (project.folder / "lines.txt").read_text().count("\n") == lines


def test_a_working_directory_that_cannot_be_written_is_named(project):
    project.simulate(movies=1)
    project.command()
    done = command("run", project.folder / "sweep.yaml", cwd="/proc")  # which not even root can write in
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "the working directory /proc cannot be written to" in done.stderr
