"""The built-in linkers, called directly on their real libraries. test_builtins.py runs them in a sweep."""

import ast
import runpy
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tragap._util.problems import InputError
from tragap.sweep.config.search import resolve_search, sample
from tragap.trackers.builtin import BUILTINS

IN_THIS_PYTHON = ["laptrack", "trackpy", "motile"]


@cache
def linker(name):
    builtin = BUILTINS[name]
    pytest.importorskip(builtin.library)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(builtin.file.parent)
        return runpy.run_path(builtin.file)[builtin.entry]


def edges(name, points, spacing=20, **params):
    detections = pd.DataFrame(points, columns=["t", *"zyx"[4 - len(points[0]) :]] if points else ["t", "y", "x"])
    return sorted((int(a), int(b)) for a, b in linker(name)(detections, spacing=spacing, **params))


@pytest.mark.parametrize("builtin", BUILTINS.values(), ids=BUILTINS)
def test_the_listed_parameters_are_the_adapters_own_and_the_default_search_is_valid(builtin):
    (function,) = (node for node in ast.parse(builtin.file.read_text()).body if vars(node).get("name") == builtin.entry)
    names = {argument.arg for argument in function.args.args[1:] + function.args.kwonlyargs}
    assert names - {"spacing", "voxel_size"} == set(builtin.parameters)
    settings = sample(resolve_search("search", builtin.search))
    assert len(settings) == 32
    for setting in settings:
        builtin.check_setting(setting)


@pytest.mark.parametrize(
    ("name", "setting", "cause"),
    [
        ("trackpy", {"split_distance": 5}, "trackpy has no parameter 'split_distance'"),
        ("laptrack", {"spacing": 5}, "no parameter 'spacing'"),
        ("laptrack", {"gap_distance": 5, "gap_reach": 1}, "gap_distance and gap_reach"),
        ("laptrack", {"max_distance": -5}, "max_distance must be a number of 0 or more"),
        ("laptrack", {"gap_frames": 1.5}, "gap_frames must be a whole number"),
        ("trackpy", {"adaptive": "no"}, "adaptive must be true or false"),
        ("btrack", {"prob_not_assign": 1}, "prob_not_assign must be a number from"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, setting, cause):
    with pytest.raises(InputError, match=cause):
        BUILTINS[name].check_setting(setting)


@pytest.mark.parametrize("name", IN_THIS_PYTHON)
def test_the_limit_is_a_distance_or_a_number_of_spacings(name):
    step_of_five = [(7, 0, 0), (8, 3, 4)]
    assert edges(name, step_of_five, max_distance=5.1) == edges(name, step_of_five, max_reach=0.26) == [(0, 1)]
    assert edges(name, step_of_five, max_distance=4.9) == edges(name, step_of_five, max_reach=0.24) == []
    assert edges(name, step_of_five, spacing=np.inf, max_reach=1) == [(0, 1)]
    assert edges(name, step_of_five, spacing=np.inf, max_reach=0) == []


@pytest.mark.parametrize("name", IN_THIS_PYTHON)
def test_voxel_size_decides_which_cell_is_nearer(name):
    points = [(0, 2, 0, 0), (0, 0, 0, 6), (1, 0, 0, 0)]
    assert edges(name, points, voxel_size=(1, 1, 1)) == [(0, 2)]
    assert edges(name, points, voxel_size=(5, 1, 1)) == [(1, 2)]


@pytest.mark.parametrize("name", IN_THIS_PYTHON)
@pytest.mark.parametrize(
    "points", [[], [(3, 0, 0), (3, 9, 9)], [(0, 0, 0), (5, 0, 0)]], ids=["none", "one-frame", "far"]
)
def test_nothing_to_link(name, points):
    assert edges(name, points) == []


@pytest.mark.parametrize(("name", "off"), [("laptrack", {"split_distance": 0}), ("motile", {"split_cost": 1})])
def test_divisions(name, off):
    points = [(0, 0, 0), (1, 0, -4), (1, 0, 5)]
    assert edges(name, points) == [(0, 1), (0, 2)]
    assert edges(name, points, **off) == [(0, 1)]


@pytest.mark.parametrize(
    ("name", "params", "bridged"),
    [
        ("laptrack", {"gap_frames": 2}, True),
        ("laptrack", {"gap_frames": 1}, False),
        ("laptrack", {"gap_frames": 2, "gap_distance": 0}, False),
        ("trackpy", {"memory": 1}, True),
        ("trackpy", {"memory": 0}, False),
        ("motile", {}, False),
    ],
)
def test_an_empty_frame_is_a_gap(name, params, bridged):
    assert edges(name, [(0, 0, 0), (2, 0, 1)], **params) == [(0, 1)] * bridged


def test_trackpy_gets_through_a_crowd_only_if_adaptive():
    crowd = [(t, y, x + t / 10) for t in (0, 1) for y in range(8) for x in range(8)]
    assert edges("trackpy", crowd, spacing=1, max_reach=3) == [(row, row + 64) for row in range(64)]
    with pytest.raises(pytest.importorskip("trackpy").SubnetOversizeException):
        edges("trackpy", crowd, spacing=1, max_reach=3, adaptive=False)


@pytest.mark.parametrize("seed", range(5))
def test_motile_finds_the_cheapest_links(seed):
    """Against an assignment in which each mother has a second, dearer place."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    mothers, children = np.split(np.random.default_rng(seed).uniform(0, 50, (25, 2)), [10])
    cost = cdist(mothers, children, "sqeuclidean") / 20**2 - 1
    places = np.minimum(0, np.vstack([cost, cost + 0.3]))
    expected = [(a % 10, b + 10) for a, b in zip(*linear_sum_assignment(places), strict=True) if places[a, b] < 0]
    points = [(t, *point) for t, frame in enumerate((mothers, children)) for point in frame]
    assert edges("motile", points, split_cost=0.3, neighbours=10) == sorted(expected)
