"""`tragap view`: its layers, its refusals, and the real napari on a virtual screen."""

import json
import os
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest

import tragap
from tragap.cli import main
from tragap.pixels.movie import HeldMovie
from tragap.report.incidents.grouping import group_errors
from tragap.report.viewer import window
from tragap.report.viewer.layers import layers
from tragap.report.viewer.pair import Pair

from helpers import pair, write_ctc, write_pair
from reports import program
from sweeps import FORK

TRUTH, RESULT = "1..4 1..4 23.4 23.4 23.4 2<1 3<1", "7..8 7..8 76.8 76.. 76.9"


@pytest.mark.skipif(not find_library("GL"), reason="install libgl1, without which napari cannot be imported")
@pytest.mark.filterwarnings("ignore:`json_encoders`")  # from within napari
def test_frames_load_on_demand():
    gt, pred, gt_lineage, _ = pair(TRUTH, RESULT)
    truth, read = HeldMovie(gt, "the truth"), []
    runs, truth.runs = truth.runs, lambda t: read.append(t) or runs(t)
    matched = tragap.match(gt, pred, gt_lineage)
    made = layers(Pair(matched, truth, HeldMovie(pred, "the result")), group_errors(matched.errors()).errors)
    made = {options["name"]: options | {"data": data} for data, options, _ in made}
    assert len(read) == 1  # for the size of a cell
    read.clear()
    assert np.array_equal(made["truth"]["data"][4].compute(), gt[4]) and read == [4]
    assert made["truth tracks"]["graph"] == {2: [1], 3: [1]}


@pytest.mark.parametrize(
    ("words", "has_napari", "display", "message"),
    [
        (["a", "b"], False, ":0", 'needs napari, which is not installed (pip install "napari[pyqt6]")'),
        (["a", "b"], True, "", "needs a display, but DISPLAY is not set"),
        (["a", "b", "--tracker", "x"], True, "", "--tracker has no effect here"),
        (["a", "--radius", "3"], True, "", "--radius has no effect here"),
    ],
)
def test_it_says_what_is_missing(words, has_napari, display, message, monkeypatch, capsys):
    monkeypatch.setattr(window, "find_spec", lambda _: has_napari)
    monkeypatch.setattr(window.sys, "platform", "linux")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert main(["view", *words]) == 2
    assert message in capsys.readouterr().err


# Runs each command up to napari's event loop, and there presses real keys and says what is on the screen.
DRIVER = """
import json, sys
import napari
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication
from tragap.cli import main

def press_keys():
    viewer, seen = napari.current_viewer(), []
    frame = next(widget for widget in QApplication.topLevelWidgets() if widget.windowTitle() == viewer.title)
    for modifier in (None, Qt.NoModifier, Qt.ShiftModifier):
        if modifier is not None:
            QTest.keyClick(frame.focusWidget() or frame, Qt.Key_N, modifier)
        QApplication.processEvents()
        red, green, _, _ = viewer.screenshot(flash=False).astype(int).T
        place = [viewer.dims.point[0], *viewer.scene.camera.center[-2:]]
        seen.append([viewer.canvas.overlays.text.text, place, bool(((red > 200) & (green < 130)).any())])
    layers = {layer.name: type(layer).__name__ for layer in viewer.layers}
    print(json.dumps({"layers": layers, "seen": seen}, default=float))
    viewer.close()

napari.run = press_keys
for words in json.loads(sys.argv[1]):
    print(json.dumps(main(["view", *words])))
"""


@pytest.fixture
def screen(tmp_path):
    """An environment with a virtual screen of its own."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "CACHE")}
        yield os.environ | homes | {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


@pytest.mark.slow
def test_napari_steps_from_one_incident_to_the_next(project, screen, tmp_path):
    gt, pred, *lineages = pair(TRUTH, RESULT)
    gt, pred = (np.kron(side, np.ones((1, 8, 8), np.uint16)) for side in (gt, pred))
    truth, result = write_pair(tmp_path, gt, pred, *lineages)
    tragap.read_tracks(truth).write(tmp_path / "points.csv")
    project.simulate(movies=1, shape=(5, 12, 48, 48), cells=8, flaws=0.3)
    project.config["trackers"]["fork"] = FORK
    project.run()
    commands = [
        [truth, result, "--images", write_ctc(tmp_path / "01", gt, prefix="t")],
        [tmp_path / "points.csv", result, "--incident", "2"],
        [project.results, "--tracker", "fork"],
        [truth, truth],
        [project.results],
        [truth, result, "--incident", "3"],
    ]
    command = [sys.executable, "-c", DRIVER, json.dumps(commands, default=str)]
    done = subprocess.run(command, env=screen, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    printed = list(map(json.loads, done.stdout.splitlines()))
    masks, points, sweep, flawless = printed[0:8:2]
    assert [printed[1:8:2], printed[8:]] == [[0] * 4, [2, 2]]
    assert "choose a --tracker from iou-stitcher and fork" in done.stderr and "there is no incident 3" in done.stderr

    tracks = {"result tracks": "Tracks", "truth tracks": "Tracks", "errors": "Points"}
    assert masks["layers"] == {"images": "Image", "result": "Labels", "truth": "Labels"} | tracks
    assert points["layers"] == {"result": "Labels", "truth": "Points"} | tracks
    miss, division = [3, 7.5, 55.5], [2, 7.5, 23.5]
    assert [place for _, place, _ in masks["seen"]] == [miss, division, miss]
    assert [place for _, place, _ in points["seen"]] == [division, miss, division]
    assert "Incident 1 of 2: missed, cost 13" in masks["seen"][0][0] and "man_track003.tif" in masks["seen"][0][0]
    assert "Incident 2 of 2: missed division" in masks["seen"][1][0]

    errors = project.table("errors", tracker="fork", segmentation="flawed")
    for _, place, _ in sweep["seen"]:
        assert np.isclose(errors[["frame", "y", "x"]], place).all(axis=1).any()
    assert all(is_ringed for each in (masks, points, sweep) for _, _, is_ringed in each["seen"])
    assert {(text, is_ringed) for text, _, is_ringed in flawless["seen"]} == {("There are no errors.", False)}
