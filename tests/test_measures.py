"""The further measures, the matchers and the located errors."""

import numpy as np
import pytest
import tifffile

import tragap

from helpers import COUNTS, noisy_pair, pair, random_pair, subset, tiny, write_ctc

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")  # noisy lineages contradict their masks

NAN = float("nan")
DIVIDING = "1. 1. 23 23 2<1 3<1"


def measured(truth, result, **options):
    return tragap.score_tracking(*pair(truth, result), metrics="all", **options)


@pytest.mark.parametrize(
    ("truth", "result", "expected"),
    [
        ("1 1", ". .", {"det": 0, "tra": 0, "lnk": 0, "hota": 0, "idf1": 0, "track_purity": NAN}),
        ("12 ..", "12 ..", {"det": 1, "tra": 1, "lnk": NAN, "bc0": NAN, "cca": NAN, "division_f1": NAN}),
        (".1. ... 2.3 2<1 3<1", ".1. ... 2.3 2<1 3<1", {"tra": 1, "bc0": 1}),
        ("1. 2. 23 2<1 3<1", "1. 2. 23 2<1 3<1", {"tra": 1, "bc0": 1}),
        (DIVIDING, "1. 1. 1. 23 2<1 3<1", {"bc0": 0, "bc1": 1, "tra": 1 - 16 / 67.5}),
        ("1 1 2 2<1", "1 1 1", {"ec": 1, "lnk": 2 / 3, "switches": 0}),
        ("12 12", "11 11", {"idf1": 0.5}),
        ("1 1 2 2 2", "1 1 1 1 3", {"tf": 2 / 3}),
        ("2 2 1 1 1", "1 1 1 1 3", {"tf": 5 / 6}),
        (DIVIDING, "1. 1. 12 12", {"division_f1": 0, "division_recall": 0, "division_precision": NAN}),
        ("1.. 234 2<1 3<1 4<1", "1.. 234 2<1 3<1 4<1", {"division_f1": 0, "bc0": 1, "complete_lineages": 1}),
        ("1.. 234 234 2<1 3<1 4<1", "1.. 234 235 2<1 3<1 4<1", {"complete_lineages": 0, "complete_tracklets": 3 / 4}),
        (". .", "1 1", {"hota": NAN, "ct": NAN, "mota": NAN}),
    ],
)
def test_small_cases(truth, result, expected):
    assert subset(measured(truth, result), expected) == pytest.approx(expected, nan_ok=True)


def test_every_defined_score_of_a_renamed_copy_is_1():
    row, plain = measured("12 12", "21 21"), tragap.aogm_costs(*pair("1", "1"))
    scores = {name: value for name, value in row.items() if isinstance(value, float) and name not in plain}
    assert {name for name, value in scores.items() if value != 1} == {
        *("bc0", "bc1", "bc2", "bc3", "cca", "division_precision", "division_recall", "division_f1")
    }
    assert all(value == 1 or np.isnan(value) for value in scores.values())


@pytest.mark.parametrize(
    "matcher", [{}, {"matcher": "iou", "iou_threshold": 0.2}, {"matcher": "point", "radius": 4}], ids=str
)
def test_scores_depend_on_neither_labels_nor_order(matcher):
    for seed in range(30):
        rng, movies = np.random.default_rng(seed), (noisy_pair if seed % 2 else random_pair)(seed)
        masks, lineages = [], []
        for movie, lineage in zip(movies[:2], movies[2:], strict=True):
            name = np.append(0, 1 + rng.permutation(500))
            masks.append(name[movie])
            lineages.append({name[child]: name[parent] for child, parent in reversed(lineage.items())})
        row, renamed = (tragap.score_tracking(*both, metrics="all", **matcher) for both in (movies, masks + lineages))
        fixed = [name for name in row if name not in ("tf", "bio", "op_clb")]
        assert subset(renamed, fixed) == pytest.approx(subset(row, fixed), nan_ok=True, abs=1e-12)
        matched = tragap.match(*movies, **matcher)
        for name in rng.permutation(list(row)[list(row).index("lnk") :]):
            assert matched.score(metrics=[name])[name] == pytest.approx(row[name], nan_ok=True)


def test_seg_pairs_files_by_their_numbers(tmp_path):
    gt, pred, *_ = pair("1111.. 1111.. 111122", "1111.. 1111.. 111...")
    (tmp_path / "SEG").mkdir()
    tifffile.imwrite(tmp_path / "SEG/man_seg002.tif", gt[2])
    row = tragap.score_tracking(gt, pred, seg_truth=tmp_path / "SEG")
    assert row["seg"] == (3 / 4 + 0) / 2
    assert row["op_csb"] == (row["det"] + row["seg"]) / 2
    assert row["op_ctb"] == (row["tra"] + row["seg"]) / 2
    assert tragap.score_tracking(gt, pred, seg_truth={2: gt[2]}) == row


def test_seg_scores_each_slice_alone(tmp_path):
    gt, pred = (tiny(slices)[0][None] for slices in ("1111 1111 1111", "1111 111. 1..."))
    for z in (1, 2):
        tifffile.imwrite(tmp_path / f"man_seg_000_00{z}.tif", gt[0, z])
    assert tragap.score_tracking(gt, pred, seg_truth=tmp_path)["seg"] == (3 / 4 + 0) / 2


def test_seg_truth_past_the_movie_is_refused(tmp_path):
    gt = tiny("1 1 1")[0]
    with pytest.raises(ValueError, match="outlines for frame 2, but the movie has 2"):
        tragap.score_tracking(gt[:2], gt[:2], seg_truth=write_ctc(tmp_path, gt, prefix="man_seg"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"ns": 1, "fn": 1, "fp": 1}),
        ({"matcher": "iou"}, {"ns": 0, "fn": 2, "fp": 1}),
        ({"matcher": "iou", "iou_threshold": 0.7}, {"ns": 0, "fn": 3, "fp": 2}),
        ({"matcher": "point", "radius": 2}, {"ns": 0, "fn": 1, "fp": 0}),
        ({"matcher": "point", "radius": 2, "voxel_size": (1, 2)}, {"ns": 0, "fn": 2, "fp": 1}),
    ],
)
def test_matchers(options, expected):
    assert subset(tragap.match(*pair("112.3.", "111..2"), **options).score(), expected) == expected


def test_the_point_matcher_needs_a_radius():
    with pytest.raises(ValueError, match="radius"):
        tragap.match(*pair("1", "1"), matcher="point")


def test_errors_are_located():
    errors = tragap.match(*pair("12. 12. 12.", "12. 21. 2.5")).errors()
    columns = ["kind", "frame", "gt_label", "pred_label", "y", "x"]
    rows = [tuple(row) for row in errors[columns].fillna(0).itertuples(index=False)]
    assert rows == [
        *((kind, 1, *where) for kind in ("ed", "ea", "switch") for where in [(1, 2, 0.5, 0.5), (2, 1, 0.5, 2.5)]),
        ("fn", 2, 2, 0, 0.5, 2.5),
        ("fp", 2, 0, 5, 0.5, 4.5),
        ("ea", 2, 2, 0, 0.5, 2.5),
    ]


@pytest.mark.parametrize("options", [{}, {"convention": "spacr"}, {"border": 1}, {"sparse": True}], ids=str)
def test_each_counted_error_is_listed_once(options):
    for seed in range(20):
        movies = (noisy_pair if seed % 2 else random_pair)(seed)
        matched = tragap.match(*movies, **options)
        row, errors = matched.score(), matched.errors()
        assert [sum(errors["kind"] == kind) for kind in (*COUNTS, "switch")] == [row[k] for k in (*COUNTS, "switches")]
        assert errors["cost"].sum() == row["aogm"]
        for error in errors.dropna(subset="gt_label").itertuples():
            centre = np.argwhere(movies[0][error.frame] == error.gt_label).mean(axis=0)
            assert (error.z, error.y, error.x)[-len(centre) :] == pytest.approx(centre, abs=0.006)


def test_pairs_counted_in_blocks_give_the_same_measures(monkeypatch):
    expected = tragap.score_tracking(*noisy_pair(1), metrics="all")
    monkeypatch.setattr("tragap._util.arrays._BLOCK", 3)
    assert tragap.score_tracking(*noisy_pair(1), metrics="all") == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_chota_is_the_same_whether_its_sums_go_together_or_apart(seed, monkeypatch):
    together = tragap.score_tracking(*random_pair(seed), metrics="chota")["chota"]
    monkeypatch.setattr("tragap.measures.identity._FEW_PAIRS", 0)
    assert tragap.score_tracking(*random_pair(seed), metrics="chota")["chota"] == together
