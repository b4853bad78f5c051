"""Points on either side: the four pairings, the point stitcher and the spacing."""

from itertools import permutations

import numpy as np
import pytest

import tragap
from tragap.tracks import nearby, point_stitcher
from tragap.tracks.points import Points

from helpers import COUNTS, random_pair, subset, tiny


def points(rows):
    """From rows of `label, t, (z,) y, x`."""
    rows = np.array(rows, float)
    return Points("the points", rows[:, 1].astype(int), rows[:, 2:], rows[:, 0].astype(int))


def a_pixel_of_each(masks, rng):
    """Rows for `points`, shuffled and off the pixels' centres, and those pixels painted."""
    rows, painted = [], np.zeros_like(masks)
    for t, frame in enumerate(masks):
        for label in np.unique(frame[frame > 0]):
            pixel = rng.choice(np.argwhere(frame == label))
            painted[t, *pixel] = label
            rows.append([label, t, *(pixel + rng.uniform(-0.49, 0.49, len(pixel)))])
    return rng.permutation(rows), painted


@pytest.mark.parametrize("options", [{}, {"border": 3}, {"sparse": True}, {"convention": "spacr"}], ids=str)
def test_truth_points_equal_the_same_points_painted(options):
    for seed in range(20):
        gt, pred, *lineages = random_pair(seed, depth=(2,) * (seed % 2))
        rows, painted = a_pixel_of_each(gt, np.random.default_rng(seed))
        ours, theirs = (
            tragap.score_tracking(truth, pred, *lineages, metrics="all", **options) for truth in (points(rows), painted)
        )
        assert ours == pytest.approx(theirs, nan_ok=True, abs=0)


@pytest.mark.parametrize("options", [{}, {"border": 3}, {"sparse": True}], ids=str)
def test_result_points_equal_the_objects_that_they_lie_in(options):
    """The oracle paints each point over the whole truth object under it, or as one pixel on the background."""
    for seed in range(20):
        gt, pred, *lineages = random_pair(seed, depth=(2,) * (seed % 2))
        rows, painted = a_pixel_of_each(pred, np.random.default_rng(seed))
        for t, *pixel in np.argwhere((painted > 0) & (gt > 0)):
            painted[t][gt[t] == gt[t, *pixel]] = painted[t, *pixel]
        ours, theirs = (
            tragap.score_tracking(gt, result, *lineages, metrics="all", **options) for result in (points(rows), painted)
        )
        assert ours == pytest.approx(theirs, nan_ok=True, abs=0)


@pytest.mark.parametrize(("voxel_size", "extra"), [(None, {2, 3, 4}), ((10, 1), {1, 3, 4})])
def test_the_point_nearest_the_centroid_detects(voxel_size, extra):
    truth = np.pad(np.ones((1, 5, 5), int), [(0, 0), (0, 0), (0, 3)])
    result = points([[1, 0, 1, 2], [2, 0, 2, 4], [3, 0, 2, 6], [4, 0, -9, 2]])
    errors = tragap.match(truth, result, voxel_size=voxel_size).errors()
    assert (set(errors["kind"]), set(errors["pred_label"])) == ({"fp"}, extra)


def test_a_radius_selects_the_point_matcher_in_every_pairing():
    gt, pred, *lineages = random_pair(4)
    centres = [
        points([[v, t, *np.argwhere(f == v).mean(axis=0)] for t, f in enumerate(masks) for v in np.unique(f[f > 0])])
        for masks in (gt, pred)
    ]
    expected = tragap.score_tracking(gt, pred, *lineages, matcher="point", radius=1.7)
    assert expected != tragap.score_tracking(gt, pred, *lineages)
    for truth in (gt, centres[0]):
        for result in (pred, centres[1]):
            assert tragap.score_tracking(truth, result, *lineages, radius=1.7) == expected


def test_points_against_points_need_a_radius_unless_they_are_the_truths_own():
    rows = [[label, t, 0, 10 * label] for t in (3, 4, 5) for label in (1, 2)]
    row = tragap.score_tracking(points(rows), points(rows[:3]))
    assert {kind: row[kind] for kind in COUNTS if row[kind]} == {"fn": 3, "ea": 3}
    with pytest.raises(ValueError, match=r"\[0.0, 10.5\] in frame 3 is not exactly.*try radius 5,"):
        tragap.score_tracking(points(rows), points([[1, 3, 0, 10.5]]))
    later = tragap.score_tracking(points(rows), points([*rows, [1, 6, 0, 10]]), radius=1)
    assert subset(later, ["fn", "fp"]) == {"fn": 0, "fp": 1}


@pytest.mark.parametrize("together", [1, 4])
def test_daughters_born_on_one_spot_are_told_apart_by_their_links(together):
    def family(left, right, shift=0.0):
        rows = [[1, 0, 0, 5]] + [[label, t, 0, 5] for label in (left, right) for t in range(1, together + 1)]
        return points(np.add([*rows, [left, together + 1, 0, 0], [right, together + 1, 0, 9]], [0, 0, shift, 0]))

    lineage = {2: 1, 3: 1}
    for truth, result in permutations([(2, 3), (3, 2)]):
        assert tragap.tra_score(family(*truth), family(*result), lineage, lineage) == 1
        assert tragap.tra_score(family(*truth), family(*result, 0.5), lineage, lineage, radius=1) == 1


@pytest.mark.parametrize(
    ("truth", "result", "options", "message"),
    [
        ([[1, 0, 0, 0, 0]], [[1, 0, 0, 0]], {}, r"is 3-D \(z, y, x\), but the points is 2-D"),
        ([[1, 0, 0, 0, 0]], "1", {}, "is 3-D.*but the result is 2-D"),
        ("1", [[1, 0, 0, 0, 0]], {}, "is 3-D.*but the truth is 2-D"),
        ("1 1", [[1, 2, 0, 0]], {}, "a point in frame 2, but the truth has 2 frames"),
        ([[1, 2, 0, 0]], "1 1", {}, "a point in frame 2, but the result has 2 frames"),
        ("1", [[1, 0, 0, 0]], {"matcher": "iou"}, "the result is points"),
        ([[1, 0, 0, 0]], [[1, 0, 0, 0]], {"matcher": "ctc"}, "both sides are points"),
        ([[1, 0, 0, 0]], [[1, 0, 0, 0]], {"border": 2}, "border needs the frame's edges"),
        ([[1, 0, 0, 0]], [[1, 0, 0, 0]], {"radius": 2, "voxel_size": (1, 1, 1)}, "voxel_size has 3 values"),
    ],
)
def test_sides_that_do_not_fit_are_refused(truth, result, options, message):
    sides = [tiny(side)[0] if isinstance(side, str) else points(side) for side in (truth, result)]
    with pytest.raises(ValueError, match=message):
        tragap.score_tracking(*sides, **options)


def test_too_many_candidates_are_refused_before_they_are_listed():
    crowd = points(np.column_stack([np.arange(1, 6001), np.zeros(6000), np.random.default_rng(0).random((6000, 2))]))
    with pytest.raises(ValueError, match="frame 0: 36,000,000 pairs of points within 10 of each other is past"):
        tragap.score_tracking(crowd, crowd, radius=10)


@pytest.mark.parametrize("seed", range(30))
def test_spacing_and_the_point_stitcher_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(nearby, "_BATCH_POINTS", 7)
    rng = np.random.default_rng(seed)
    scale = rng.uniform(0.3, 3, 2 + seed % 2)
    frames = [rng.uniform(-9, 9, (count, len(scale))) for count in [3, *rng.integers(0, 6, 6)]]
    objects = points([[i + 1, t, *at] for t, frame in enumerate(frames) for i, at in enumerate(frame)]).objects()

    def distances(a, b):
        return np.linalg.norm((a[:, None] - b) * scale, axis=2)

    apart = np.median([sorted(row)[1] for frame in frames if len(frame) > 1 for row in distances(frame, frame)])
    assert nearby.spacing(objects, scale) == pytest.approx(apart)
    limit, best = apart * rng.choice([0.5, 1, 2, 1e4]), 0
    for t in range(1, len(frames)):
        worth = (limit - distances(*sorted(frames[t - 1 : t + 1], key=len))).clip(0)
        best += max(worth[range(len(worth)), list(p)].sum() for p in permutations(range(worth.shape[1]), len(worth)))
    previous = point_stitcher.link(objects, limit, scale)
    (later,) = (previous >= 0).nonzero()
    assert len(set(previous[later])) == len(later)
    assert set(objects.frame[later] - objects.frame[previous[later]]) <= {1}
    steps = np.linalg.norm((objects.centre[later] - objects.centre[previous[later]]) * scale, axis=1)
    assert (limit - steps).sum() == pytest.approx(best)


def test_the_point_stitchers_ties_do_not_depend_on_rows_or_ids():
    grid = [[t, 2 * y + t % 2, 2 * x + t % 2] for t in range(3) for y in range(3) for x in range(3)]
    found = set()
    for seed in range(5):
        rng = np.random.default_rng(seed)
        objects = points(np.column_stack([1 + rng.permutation(len(grid)), rng.permutation(grid)])).objects()
        previous, at = point_stitcher.link(objects, 3), np.column_stack([objects.frame, objects.centre]).tolist()
        found.add(frozenset((*at[a], *at[b]) for b, a in enumerate(previous) if a >= 0))
    assert list(map(len, found)) == [18]
