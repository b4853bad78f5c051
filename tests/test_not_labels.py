"""Masks that do not give each cell its own label are refused, and masks that do are not."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import tragap
from tragap._util.problems import InputError
from tragap.pixels.pieces import pieces
from tragap.pixels.runs import runs_of_frame

from formats import M, save
from helpers import tiny

CELLS = tiny("1...4 1...4 2.3.4 2.3.4")[0].repeat(3, axis=1).repeat(3, axis=2)
INSIDE = ndimage.binary_erosion(CELLS, np.ones((1, 3, 3)))


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_those_that_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    shape = [(9, 11), (4, 5, 6), (1, 9), (7, 1)][seed % 4]
    frame = rng.integers(1, 4, shape) * (rng.random(shape) < rng.random())
    runs = runs_of_frame(frame, "")
    regions = [ndimage.label(frame == label, np.ones((3,) * frame.ndim))[0] for label in runs.labels]
    expected = [(at, area) for at, found in enumerate(regions) for area in np.bincount(found.ravel())[1:]]
    assert sorted(zip(*pieces(runs), strict=True)) == sorted(expected)


@pytest.mark.parametrize("make", [lambda m: m, list, iter, lambda m: m.astype(int), lambda m: m * np.uint8(255)])
def test_a_binary_array(make):
    with pytest.raises(InputError, match="the result, frame 0: this is a binary mask"):
        tragap.score_tracking(M, make(M > 0))


def test_one_cell_may_be_boolean_or_broken_for_a_frame():
    one = tiny("1.. 11. .11")[0]
    assert tragap.score_tracking(one, one > 0)["tra"] == 1
    assert tragap.score_tracking(one, tiny("1.. 1.1 .11")[0])["fn"] == 1


@pytest.mark.parametrize("values", [(0, 2, 1), (0, 1, 2), (0, 255, 127), (1, 3, 2), (2, 1, 1)], ids=str)
def test_a_mask_of_classes(values, tmp_path):
    classes = np.pad(
        np.array(values, np.uint8)[(CELLS > 0) + 1 * INSIDE], ((0, 0), (1, 1), (1, 1)), constant_values=values[0]
    )
    for masks in (classes, tragap.read(save(tmp_path / "a.tif", classes))[0]):
        with pytest.raises(InputError, match="frame 0: this is a mask of classes"):
            tragap.tracking_graph(masks)


def test_daughters_that_keep_their_mothers_label(tmp_path):
    lineages = np.array([0, 1, 1, 1, 2])[CELLS]
    tifffile.imwrite(tmp_path / "a.tif", lineages[:3].astype(np.float32), imagej=True, metadata={"axes": "TYX"})
    for path in (tmp_path / "a.tif", save(tmp_path / "b.tif", lineages.astype(np.uint16))):
        with pytest.raises(InputError, match=r"label 1 covers separate cells.*TrackMate's label image"):
            tragap.tracking_graph(tragap.read(path)[0])
    save(tmp_path / "b.txt", "1 0 3 0\n2 0 3 0\n")
    assert len(tragap.tracking_graph(tragap.read(tmp_path / "b.tif")[0])["vertices"]) == 8
    assert len(tragap.tracking_graph(tragap.read(save(tmp_path / "c.tif", lineages[:3]))[0])["vertices"]) == 6
