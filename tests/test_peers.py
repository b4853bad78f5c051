"""Agreement with py-ctcmetrics and traccuracy, and each place where we differ on purpose."""

import shutil

import numpy as np
import pytest
import traccuracy
from ctc_metrics import evaluate_sequence
from traccuracy.loaders import load_ctc_data
from traccuracy.matchers import CTCMatcher, IOUMatcher
from traccuracy.metrics import CompleteTracks, DivisionMetrics, TrackOverlapMetrics

import tragap

from helpers import COUNTS, command, pair, random_pair, score_paths, subset, write_pair

pytestmark = pytest.mark.filterwarnings("ignore")

SAME_NAMES = ("det", "tra", "lnk", "ct", "tf", "cca", "hota", "chota", "idf1", "mota")
THEIR_NAMES = {name: name.upper() for name in SAME_NAMES} | {"bio": "BIO(1)", "op_clb": "OP_CLB(1)"}
THEIR_NAMES |= {kind: f"AOGM_{kind.upper()}" for kind in COUNTS} | {f"bc{i}": f"BC({i})" for i in range(4)}


def ctcmetrics(truth, result, with_seg=False):
    extra = ["seg", "op_csb", "op_ctb"] if with_seg else []
    asked = [name.upper() for name in (*SAME_NAMES, "bc", "bio", "op_clb", *extra)]
    found = evaluate_sequence(str(result), str(truth.parent), asked, threads=1)
    names = THEIR_NAMES | {name: name.upper() for name in extra}
    return {ours: np.nan if found[theirs] is None else found[theirs] for ours, theirs in names.items()}


def assert_equal(ours, theirs):
    assert subset(ours, theirs) == pytest.approx(theirs, abs=1e-9, nan_ok=True)


def in_time_order(*folders):
    """py-ctcmetrics joins only children rightly only when parents are listed before them."""
    for file in (file for folder in folders for file in folder.glob("*_track.txt")):
        file.write_text("".join(sorted(file.read_text().splitlines(True), key=lambda line: int(line.split()[1]))))
    return folders


@pytest.mark.parametrize("seed", range(40))
def test_py_ctcmetrics_on_random_movies(seed, tmp_path):
    movies = random_pair(seed, depth=(2,) * (seed % 4 == 0))
    assert_equal(
        tragap.score_tracking(*movies, metrics="all"), ctcmetrics(*in_time_order(*write_pair(tmp_path, *movies)))
    )


def test_py_ctcmetrics_on_a_real_result(data, tmp_path):
    truth, result = (shutil.copytree(data / "bacteria" / name, tmp_path / name) for name in ("TRA", "RES"))
    ours = score_paths(data / "bacteria/TRA", data / "bacteria/RES", metrics="all")
    result.chmod(0o755)
    (result / "man_track.txt").rename(result / "res_track.txt")
    assert_equal(ours, ctcmetrics(truth, result))


@pytest.mark.parametrize(
    ("truth", "damaged"),
    [
        ("bacteria/TRA", "bacteria/DAMAGED"),
        ("cellmigration/02_GT/TRA", "cellmigration/02_DAMAGED"),
    ],
)
@pytest.mark.slow
def test_py_ctcmetrics_on_what_tragap_stitch_writes(data, tmp_path, truth, damaged):
    assert command("stitch", data / damaged, tmp_path / "RES").returncode == 0
    seg = (data / truth).with_name("SEG")
    ours = score_paths(data / truth, tmp_path / "RES", metrics="all", seg_truth=seg if seg.exists() else None)
    assert_equal(ours, ctcmetrics(data / truth, tmp_path / "RES", seg.exists()))


def traccuracy_row(folders, matcher):
    def run(metric):
        graphs = (load_ctc_data(str(folder), run_checks=False) for folder in folders)
        return traccuracy.run_metrics(*graphs, matcher, [metric])[0][0]["results"]

    divisions, complete = run(DivisionMetrics())["Frame Buffer 0"], run(CompleteTracks())
    return {
        **subset(run(TrackOverlapMetrics()), ["track_purity", "target_effectiveness"]),
        **subset(complete, ["complete_lineages", "complete_tracklets"]),
        **{f"division_{name.lower()}": divisions[f"Division {name}"] for name in ("Precision", "Recall", "F1")},
    }


@pytest.mark.parametrize("seed", range(24))
def test_traccuracy_on_one_to_one_cases(seed, tmp_path):
    movies = random_pair(seed, merges=False, odd_divisions=False, gaps=seed % 3 == 0)
    matcher, options = (
        (IOUMatcher(0.8, one_to_one=True), {"matcher": "iou", "iou_threshold": 0.8}) if seed % 2 else (CTCMatcher(), {})
    )
    theirs = traccuracy_row(write_pair(tmp_path, *movies), matcher)
    if theirs["division_recall"] == 0:
        theirs["division_f1"] = 0
    assert_equal(tragap.score_tracking(*movies, metrics="all", **options), theirs)


def test_differs_division_f1_is_0_when_nothing_is_found(tmp_path):
    movies = pair("1. 23 2<1 3<1", "1. 12")
    assert np.isnan(traccuracy_row(write_pair(tmp_path, *movies), CTCMatcher())["division_f1"])
    assert tragap.score_tracking(*movies, metrics="all")["division_f1"] == 0


def test_differs_the_order_of_the_track_file_does_not_matter(tmp_path):
    folders = write_pair(tmp_path, *pair("1.. 24. 23. 2<1 4<1 3<4", "1.. 23. 23. 2<1 3<1"))
    assert score_paths(*folders, metrics="all")["chota"] == 1
    assert ctcmetrics(*folders)["chota"] < 1
    assert ctcmetrics(*in_time_order(*folders))["chota"] == 1


def test_differs_each_edge_is_in_one_tracklet(tmp_path):
    """traccuracy may count an edge again when a daughter divides in her first frame, by the order of the labels."""
    movies = pair("5... 4.3. 123. 4<5 3<5 1<4 2<4", "1... 2.3. 453. 4<2 5<2")
    assert tragap.score_tracking(*movies, metrics="all")["target_effectiveness"] == 3 / 5
    assert traccuracy_row(write_pair(tmp_path, *movies), CTCMatcher())["target_effectiveness"] == 3 / 7


def test_differs_merged_cells_are_unmatched_not_an_error(tmp_path):
    movies = pair("1.. 23. 2<1 3<1", "1.. 11.")
    assert tragap.score_tracking(*movies, metrics="all")["division_recall"] == 0
    with pytest.raises(TypeError, match="match"):
        traccuracy_row(write_pair(tmp_path, *movies), CTCMatcher())


def test_differs_daughters_pair_one_to_one_whatever_their_labels(tmp_path):
    theirs = set()
    for result in ("1.. 2.. 32.", "1.. 3.. 23."):
        movies = pair("1.. 2.. 23. 2<1 3<1", f"{result} 2<1 3<1")
        assert tragap.score_tracking(*movies, metrics="all")["bc1"] == 1
        theirs.add(ctcmetrics(*write_pair(tmp_path / result, *movies))["bc1"])
    assert theirs == {0, 1}


def test_differs_lnk_is_undefined_with_no_edges(tmp_path):
    folders = write_pair(tmp_path, *pair("1.. .2.", "1.. .2."))
    assert np.isnan(score_paths(*folders, metrics="all")["lnk"])
    with pytest.raises(ZeroDivisionError):
        ctcmetrics(*folders)


def test_differs_daughters_of_a_three_way_division_are_checked(tmp_path):
    movies = pair("1.. 234 234 2<1 3<1 4<1", "1.. 234 235 2<1 3<1 4<1")
    assert traccuracy_row(write_pair(tmp_path, *movies), CTCMatcher())["complete_lineages"] == 1
    assert tragap.score_tracking(*movies, metrics="all")["complete_lineages"] == 0
