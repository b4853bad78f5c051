import json
import os
import pty
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tragap

from helpers import command, pair, random_pair, subset, tiny, write_ctc, write_pair


@pytest.fixture
def folders(tmp_path):
    return write_pair(tmp_path, *random_pair(2))


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("", {}),
        ("--metrics all --convention spacr --border 2", {"metrics": "all", "convention": "spacr", "border": 2}),
        ("--metrics CT,bc1 --sparse", {"metrics": ["ct", "bc1"], "sparse": True}),
        ("--matcher point --radius 3 --voxel-size 1 2", {"matcher": "point", "radius": 3, "voxel_size": (1, 2)}),
    ],
)
def test_json_is_the_row_alone(folders, words, options):
    done = command("score", *folders, "--json", *words.split())
    row = tragap.score_tracking(*random_pair(2), name="01_RES", **options)
    assert json.loads(done.stdout) == {key: None if value != value else value for key, value in row.items()}
    assert (done.returncode, done.stderr) == (0, "")


def test_text_and_the_list_of_errors(folders, tmp_path):
    done = command("score", *folders, "--errors", tmp_path / "errors.csv")
    matched = tragap.match(*random_pair(2))
    assert done.stdout.split()[:2] == ["tra", f"{matched.score()['tra']:.6f}"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "errors.csv"), matched.errors(), check_dtype=False)


def test_the_causes_are_printed_largest_first(tmp_path):
    done = command("score", *write_pair(tmp_path, *pair("12 12 12", "12 .2 13")))
    lines = [line.split(":")[0].split() for line in done.stdout.split("\n\n")[2].splitlines()[1:]]
    assert lines == [["missed", f"{13 / 66:.6f}", "3", "errors"], ["broken", "link", f"{1.5 / 66:.6f}", "1", "error"]]


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        ("--fail-under tra=0.93,det=1", []),
        ("--fail-under tra=0.95", ["tra is 0.930233, below --fail-under tra=0.95"]),
        ("--fail-under TRA=0.9302326", [f"tra is {20 / 21.5}, below --fail-under tra=0.9302326"]),
        ("--fail-under bc0=0 --fail-under edge_recall=.5", ["bc0 is undefined, so it", "edge_recall is 0.000000"]),
    ],
)
def test_fail_under_says_why_after_all_is_written(words, lines, tmp_path):
    folders = write_pair(tmp_path, *pair("1 1", "1 2"))
    done = command("score", *words.split(), *folders, "--json", "--errors", tmp_path / "errors.csv")
    assert done.returncode == bool(lines)
    assert all(wanted in line for wanted, line in zip(lines, done.stderr.splitlines(), strict=True))
    assert json.loads(done.stdout)["ea"] == sum(pd.read_csv(tmp_path / "errors.csv")["kind"] == "ea") == 1


def test_a_real_result_scores_as_it_lies(data):
    done = command("score", data / "bacteria/TRA", data / "bacteria/RES", "--json")
    assert json.loads(done.stdout)["tra"] == pytest.approx(0.997738815, abs=1e-9)


def test_a_track_file_that_disagrees_is_named_line_by_line(tmp_path):
    truth, result = write_pair(tmp_path, *pair("1.. 12. 123", "1.. 12. 123"))
    (result / "res_track.txt").write_text("1 0 1 0\n2 1 2 1\n9 0 0 0\n")
    done = command("score", truth, result, "--json")
    assert json.loads(done.stdout)["tra"] == 1
    notes = ["line 1: track 1 is listed in", "line 2: parent 1 outlives", "line 3: track 9 is in no frame", "labels 3"]
    assert all(note in line for note, line in zip(notes, done.stderr.splitlines(), strict=True))


def test_stitch_writes_a_ctc_result(tmp_path):
    masks = random_pair(3, depth=(3,))[1]
    assert (
        command("stitch", write_ctc(tmp_path / "in", masks), tmp_path / "out", "--iou-threshold", 0.9).returncode == 0
    )
    np.testing.assert_array_equal(tragap.read(tmp_path / "out")[0], tragap.stitch_by_iou(masks, 0.9)[0])
    done = command("score", tmp_path / "out", tmp_path / "out", "--json")
    assert subset(json.loads(done.stdout), ["tra"]) == {"tra": 1}
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score 01_GT nowhere", "nowhere: no such file"),
        ("score 01_GT binary", "binary mask"),
        ("score 01_GT short", "short has 2 frames"),
        ("score 01_GT 01_RES --metrics hoto", "unknown measure 'hoto'; choose from"),
        ("score 01_GT 01_RES --errors 01_RES/res_track.txt", "would write into the input"),
        ("score 01_GT 01_RES --fail-under fn=0", "unknown score 'fn'; choose from tra, det"),
        ("score 01_GT 01_RES --fail-under tra=95", "a number up to 1, such as tra=0.95"),
        ("score 01_GT 01_RES --iou-threshold 0.3", "iou_threshold has no effect"),
        ("convert 01_RES 01_RES/a.csv", "would write into the input"),
        ("convert 01_RES short", "short: already exists"),
        ("stitch 01_RES out --reach 1", "--reach has no effect"),
        ("score 01_GT", "required: RESULT"),
        ("stitch 01_RES out --iou-threshold 2", "iou_threshold must be a number from 0 to 1"),
        ("stitch 01_RES 01_RES/out", "would write into the input"),
        ("stitch 01_RES short", "short: already exists"),
        ("stitch binary out", "binary mask"),
        ("init short", "holds no Cell Tracking Challenge dataset"),
        ("run nowhere.yaml", "nowhere.yaml"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(words, message, tmp_path):
    write_pair(tmp_path, *pair("1.2 1.2 1.2", "1.2 1.2 1.2"))
    write_ctc(tmp_path / "binary", tiny("1.1 1.1 1.1")[0])
    write_ctc(tmp_path / "short", tiny("1.2 1.2")[0])

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before, done = contents(), command(*words.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert contents() == before


@pytest.mark.parametrize("words", ["score 01_GT 01_RES", "stitch 01_RES out"])
def test_a_slow_command_shows_a_bar_on_a_terminal(words, folders, tmp_path):
    slowed = """
import sys, time, tragap.cli, tragap.io.frames.folder as folder
runs = folder.FolderMovie.runs
folder.FolderMovie.runs = lambda movie, t: time.sleep(0.05) or runs(movie, t)
tragap.cli.main(sys.argv[1:])
"""
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    subprocess.run(["stty", "rows", "24", "cols", "80"], stdin=terminal, check=True)
    subprocess.run([sys.executable, "-c", slowed, *words.split()], stderr=terminal, cwd=tmp_path, check=True)
    assert b"/18 [" in os.read(screen, 10000)
