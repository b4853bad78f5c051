import networkx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import tragap
from tragap._util import assignment, tangles

import oracle
from helpers import noisy_pair, random_pair, tiny

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")  # noisy lineages contradict their masks


def best_total(weights):
    return weights[linear_sum_assignment(weights, maximize=True)].sum()


@pytest.mark.parametrize("seed", range(60))
def test_total_iou_equals_the_dense_solvers(seed):
    rng = np.random.default_rng(seed)
    shape = (2, 12, 12) if seed % 2 else (2, 3, 6, 6)
    previous, current = rng.integers(0, rng.integers(2, 60), shape).repeat(2, axis=-1)
    current = np.roll(current, 1)
    rows, columns, iou = oracle.iou_matrix(previous, current)
    for ours, theirs in zip(tragap.iou_matrix(previous, current), (rows, columns, iou), strict=True):
        np.testing.assert_allclose(ours, theirs)
    links = tragap.link_frames(previous, current, 0)
    assert sum(link[2] for link in links) == pytest.approx(best_total(iou))
    assert len({link[0] for link in links}) == len({link[1] for link in links}) == len(links)
    assert all(value == iou[rows.index(a), columns.index(b)] > 0 for a, b, value in links)


def test_total_iou_on_a_real_movie(data):
    masks, _ = tragap.read(data / "bacteria/DAMAGED")
    table = tragap.stitch_by_iou(masks, 0)[1]
    dense = sum(best_total(tragap.iou_matrix(masks[t], masks[t + 1])[2]) for t in range(len(masks) - 1))
    assert table["iou"].sum() == pytest.approx(dense)


@pytest.mark.parametrize("ties", [False, True])
def test_a_tangle_too_large_for_a_dense_matrix(ties):
    rng = np.random.default_rng(0)
    weights = (rng.random((700, 650)) < 0.01) * (1 if ties else rng.uniform(0.5, 1, (700, 650)))
    left, right = weights.nonzero()
    chosen = assignment.best_pairs(left, right, weights[left, right].astype(float))
    assert weights[left[chosen], right[chosen]].sum() == pytest.approx(best_total(weights))
    assert len(set(left[chosen])) == len(set(right[chosen])) == chosen.sum()


@pytest.mark.parametrize("seed", range(60))
def test_a_tangle_in_phases(seed, monkeypatch):
    for module, name, value in (assignment, "_DENSE_CELLS", 0), (tangles, "_SPARSE", 0):
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(tangles, "min_weight_full_bipartite_matching", None)  # so that only the phases can answer
    rng = np.random.default_rng(seed)
    shape, levels = rng.integers(20, 90, 2), [1, 2, 5, 10**9][seed % 4]
    weights = (rng.random(shape) < rng.uniform(0.03, 0.3)) * (1 + rng.integers(1, levels + 1, shape) / levels)
    left, right = weights.nonzero()
    chosen = assignment.best_pairs(left, right, weights[left, right])
    assert weights[left[chosen], right[chosen]].sum() == pytest.approx(best_total(weights), abs=1e-9)
    assert len(set(left[chosen])) == len(set(right[chosen])) == chosen.sum()


@pytest.mark.parametrize("phases", [1, 64])
def test_a_grid_that_moves_by_half_a_cell(phases, monkeypatch):
    """With holes it takes several phases, and would stall SciPy's bipartite matching.

    If they run out, SciPy's solver takes over."""
    monkeypatch.setattr(tangles, "_MOST_PHASES", phases)
    monkeypatch.setattr(tangles, "_SPARSE", 0)
    rng = np.random.default_rng(0)
    grid = np.arange(1, 8101).reshape(90, 90)
    movie = np.array([(grid * (rng.random(grid.shape) > 0.05)).repeat(2, 0).repeat(2, 1) for _ in range(2)])
    movie[1] = np.roll(movie[1], (1, 1), (0, 1))
    before, after = movie[:, (movie > 0).all(axis=0)]
    pairs = networkx.Graph(zip(before.tolist(), (-after).tolist(), strict=True))
    most = len(networkx.bipartite.maximum_matching(pairs, set(before.tolist()))) // 2
    assert tragap.stitch_by_iou(movie)[1]["iou"].count() == most
    renamed = np.append(0, 1 + rng.permutation(8100))
    assert tragap.score_tracking(*(tragap.stitch_by_iou(one)[0] for one in (movie, renamed[movie])))["aogm"] == 0


def test_the_threshold_applies_after_the_assignment():
    previous, current = tiny("111111122. 4433333333")[0]
    assert [link[:2] for link in tragap.link_frames(previous, current, 0)] == [(1, 4), (2, 3)]
    assert tragap.iou_matrix(previous, current)[2][0, 0] == 0.5
    assert tragap.link_frames(previous, current, 0.3) == []
    assert len(tragap.link_frames(previous, current, 0.25)) == 2


def test_overlaps_of_crowded_frames():
    rng = np.random.default_rng(0)
    frames = rng.integers(0, 400, (2, 400, 400))
    frames[0, :20] = frames[1, 100:200] = 0
    expected = np.zeros((400, 400), int)
    np.add.at(expected, tuple(frames), 1)
    np.testing.assert_array_equal(tragap.overlap_counts(*frames)[2], expected[1:, 1:])


def test_overlap_counts():
    counts = tragap.overlap_counts(*tiny("55.7 .332")[0])
    assert [part.tolist() for part in counts] == [[5, 7], [2, 3], [[0, 4], [4, 0]]]


def test_ids_count_by_frame_then_label_and_no_gap_is_bridged():
    tracked, table = tragap.stitch_by_iou(tiny("7.3 2.. 9.4")[0])
    np.testing.assert_array_equal(tracked, tiny("2.1 2.. 2.3")[0])
    assert list(table) == ["frame", "original_label", "track_id", "iou"]
    assert table.fillna(-1).to_numpy().tolist() == [
        [0, 3, 1, -1],
        [0, 7, 2, -1],
        [1, 2, 2, 1],
        [2, 4, 3, -1],
        [2, 9, 2, 1],
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_sweep_equals_scoring_each_painted_movie(seed):
    gt, masks, lineage, _ = (noisy_pair if seed % 2 else random_pair)(seed)
    table = tragap.sweep_thresholds(gt, masks, [0, 0.3, 0.8], lineage, metrics="all")
    assert table.equals(tragap.Scorer(gt, lineage, metrics="all").sweep(masks, [0, 0.3, 0.8]))
    assert table["tra"].is_monotonic_decreasing
    for swept in table.to_dict("records"):
        row, tracked, _ = tragap.score_stitcher(gt, masks, lineage, swept["iou_threshold"], metrics="all")
        assert row == pytest.approx(swept, nan_ok=True)
        del row["iou_threshold"]
        assert tragap.score_tracking(gt, tracked, lineage, name=row["name"], metrics="all") == pytest.approx(
            row, nan_ok=True
        )


@pytest.mark.parametrize("seed", range(20))
def test_ties_do_not_depend_on_labels(seed):
    rng = np.random.default_rng(seed)
    masks = rng.integers(0, 9, (4, 3, 5))
    renamed = np.array([np.append(0, 1 + rng.permutation(8))[frame] for frame in masks])
    a, b = (tragap.stitch_by_iou(movie, 0)[0].ravel() for movie in (masks, renamed))
    assert len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("threshold", [-0.1, 1.1, float("nan"), "0.1", None])
def test_a_threshold_outside_0_to_1_is_refused(threshold):
    with pytest.raises(ValueError, match="iou_threshold must be a number from 0 to 1"):
        tragap.stitch_by_iou(tiny("1 1")[0], threshold)
