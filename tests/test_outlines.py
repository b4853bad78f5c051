"""The perfect segmentation of truth that holds markers."""

import tracemalloc

import numpy as np
import pytest

import tragap
from tragap.pixels.movie import Movie
from tragap.pixels.outlines import PerfectMasks

from helpers import tiny


def grown(markers, outlines):
    perfect = PerfectMasks(markers, outlines)
    return np.array([cells.paint(cells.labels) for _, cells in perfect]), perfect


@pytest.mark.parametrize(
    ("markers", "outlines", "expected", "shaped"),
    [
        pytest.param(".1... ..1..", "777.. .888.", "111.. .111.", 0, id="all-outlined"),
        pytest.param(".1... ...1.", "777.. .....", "111.. ..111", 1, id="from-the-frame-before"),
        pytest.param("...1. .1...", "..... 7777.", "..111 1111.", 1, id="from-later-and-cut-at-the-edge"),
        pytest.param(
            "..1.. ..1.. ..1.. ..1..", ".777. ..... ..... 77777", ".111. .111. 11111 11111", 2, id="the-nearest"
        ),
        pytest.param("..1.. ..... ..1..", ".777. ..... .....", ".111. ..... .111.", 1, id="across-a-pause"),
        pytest.param(".1...2.", "777....", "111.222", 1, id="never-outlined"),
        pytest.param("..1....2.. ...1..2...", "7777788888 .77777777.", "1111122222 .11112222.", 2, id="shared-outline"),
        pytest.param(".1..2. .1.2..", "777888 ..888.", "111222 11222.", 1, id="a-real-outline-lies-on-top"),
        pytest.param("111.22 111.22", "777... 777...", "111.22 111.22", 0, id="whole-cells-stay"),
        pytest.param(".1. .1.", "... ...", ".1. .1.", 0, id="no-outline-anywhere"),
    ],
)
def test_a_marker_with_no_outline_gets_a_shape(markers, outlines, expected, shaped):
    cells, perfect = grown(tiny(markers)[0], tiny(outlines)[0])
    np.testing.assert_array_equal(cells, tiny(expected)[0])
    assert perfect.shaped == shaped
    assert len(list(perfect)) == len(cells)
    assert perfect.shaped == shaped


def moving_cells(seed, shape, frames=12):
    """Round cells that move further than their markers are wide, and a tenth of which have no outline."""
    rng, grid = np.random.default_rng(seed), np.moveaxis(np.indices(shape), 0, -1)
    markers, outlines = np.zeros((2, frames, *shape), np.uint16)
    for label, x in enumerate(range(4, shape[-1], 13), 1):
        for t in range(frames):
            distance = np.linalg.norm(grid - [*np.array(shape[:-1]) // 2, x + 2 * (t % 2)], axis=-1)
            markers[t][distance == 0] = label
            outlines[t][distance < 5] = rng.integers(1, 9999) * (rng.random() > 0.1)
    return markers, outlines


@pytest.mark.parametrize("shape", [(11, 70), (9, 11, 70)])
def test_missing_outlines_do_not_break_the_stitchers_tracks(shape):
    markers, outlines = moving_cells(1, shape)
    cells, perfect = grown(markers, outlines)
    assert perfect.shaped == np.count_nonzero(outlines[markers > 0] == 0) > 0
    assert perfect.outlined + perfect.shaped == np.count_nonzero(markers)
    row = tragap.score_tracking(markers, tragap.stitch_by_iou(cells)[0])
    assert (row["det"], row["tra"]) == (1, 1)


@pytest.mark.parametrize("seed", range(10))
def test_det_stays_1_and_labels_sway_nothing(seed):
    rng = np.random.default_rng(seed)
    markers = np.zeros((5, 16 * 16), np.uint16)
    for frame in markers:
        frame[rng.choice(len(frame), 9, replace=False)] = 1 + rng.permutation(12)[:9]
    markers, outlines = markers.reshape(5, 16, 16), rng.integers(30, size=(5, 4, 4)).repeat(4, 1).repeat(4, 2)
    cells, perfect = grown(markers, outlines)
    assert perfect.shaped > 0
    assert tragap.det_score(markers, cells) == 1
    renamed = np.append(0, 1 + rng.permutation(12))
    np.testing.assert_array_equal(grown(renamed[markers], outlines)[0], renamed[cells])


def test_memory_does_not_hold_the_movie():
    class Repeated(Movie):
        def __init__(self, frames, length):
            super().__init__("a movie", length, frames.shape[1:])
            self.frames = frames

        def frame(self, t):
            return self.frames[0 if t else 1]

    markers, outlines = (np.tile(frames, (1, 30, 1)) for frames in moving_cells(3, (11, 70), frames=2))
    outlines[1] = 0
    outlines[0] = (outlines[0] > 0) * np.arange(1, 7).repeat(13)[:70]

    def peak(length):
        tracemalloc.start()
        assert sum(1 for _ in PerfectMasks(Repeated(markers, length), Repeated(outlines, length))) == length
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    assert peak(100)[0] - peak(10)[0] < 90 * markers[0].nbytes / 4
