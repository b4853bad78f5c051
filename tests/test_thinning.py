"""Movies and their lineages at a longer frame interval."""

import numpy as np
import pytest

from tragap._util.problems import InputError
from tragap.pixels.movie import HeldMovie
from tragap.tracks.points import Points
from tragap.tracks.thinning import check_every, first_frame, thin, thin_tracking

from helpers import noisy_pair, random_pair, tiny


@pytest.mark.parametrize(
    ("truth", "every", "expected"),
    [
        pytest.param("1. 1. 23 23 23 2<1 3<1", 2, "1. 23 23 2<1 3<1", id="division"),
        pytest.param("1.. 2.3 453 2<1 3<1 4<2 5<2", 2, "1.. 453 3<1 4<1 5<1", id="two-divisions-become-one"),
        pytest.param("1. 23 2. 2<1 3<1", 2, "1. 1.", id="a-daughter-is-never-seen"),
        pytest.param("1 . 2 2<1", 2, "1 1", id="a-gap-closes"),
        pytest.param("1 . 1", 2, "1 1", id="a-pause-closes"),
        pytest.param("1 1 . 2 2 2<1", 2, "1 . 2 2<1", id="a-gap-stays"),
        pytest.param("1 1 . 1 1", 2, "1 . 1", id="a-pause-stays"),
        pytest.param(".. 1. 1. 23 2<1 3<1", 3, ".. 23", id="the-mother-is-never-seen"),
        pytest.param("1 2 2<1", 1, "1 2 2<1", id="every-frame"),
        pytest.param(". . .", 2, ". .", id="nothing"),
    ],
)
def test_tiny_movies(truth, every, expected):
    masks, lineage = tiny(truth)
    movie, parents = thin_tracking(HeldMovie(masks, "truth"), lineage, every)
    assert (np.asarray(movie).tolist(), parents) == (tiny(expected)[0].tolist(), tiny(expected)[1])


def steps_back(objects, lineage):
    """Each `(frame, label)` with the one that it comes from."""
    back = {}
    for t, label in objects:
        own = [(u, other) for u, other in objects if other == label and u < t]
        parents = [(u, other) for u, other in objects if other == lineage.get(label)]
        if own or (parents and max(parents)[0] < t):
            back[t, label] = max(own or parents)
    return back


@pytest.mark.parametrize("seed", range(40))
def test_each_kept_point_is_linked_to_its_latest_kept_ancestor(seed):
    masks, _, lineage, _ = random_pair(seed, frames=12) if seed % 4 else noisy_pair(seed)
    every, start = 2 + seed % 3, seed % 5
    objects = [(t + start, int(label)) for t, frame in enumerate(masks) for label in np.unique(frame) if label]
    objects = [objects[row] for row in np.random.default_rng(seed).permutation(len(objects))]
    frame, label = np.array(objects).T
    points = Points("truth", frame, np.array(objects, float), label)  # a point's position says which it was

    back, expected = steps_back(objects, lineage), {}
    kept = [(t, label) for t, label in objects if (t - min(frame)) % every == 0]
    for point in kept:
        ancestor = back.get(point)
        while ancestor and ancestor not in kept:
            ancestor = back.get(ancestor)
        if ancestor:
            expected[point] = ancestor

    thinned, parents = thin_tracking(points, lineage, every, first_frame(points))
    now = zip(thinned.frame.tolist(), thinned.label.tolist(), strict=True)
    was = dict(zip(now, map(tuple, thinned.position.tolist()), strict=True))
    assert list(was.values()) == kept
    assert all(t == was[t, label][0] // every for t, label in was)
    assert {was[child]: was[parent] for child, parent in steps_back(list(was), parents).items()} == expected


def test_masks_and_points_stay_aligned_when_the_truth_starts_late():
    masks = HeldMovie(tiny("1 2 3 4 5 6")[0], "masks")
    points = Points("points", np.arange(6), np.zeros((6, 2)), np.arange(1, 7))
    assert np.asarray(thin(masks, 2, first=3))[:, 0, 0].tolist() == thin(points, 2, first=3).label.tolist() == [2, 4, 6]
    assert thin(points, 2, first=3).frame.tolist() == [0, 1, 2]


def test_an_interval_that_leaves_one_frame_is_refused():
    check_every("every", 4, frames=5)
    with pytest.raises(InputError, match="every 4 leaves one of the 4 frames"):
        check_every("every", 4, frames=4)
