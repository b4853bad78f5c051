"""The napari window, and the keys that step through the incidents."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from ..._util.naming import counted
from ..._util.problems import InputError
from ..incidents.blocks import cell_size
from ..incidents.grouping import group_errors
from ..sweep import Result
from .layers import layers

NEXT, PREVIOUS = "N", "Shift-N"
_CELLS_ACROSS = 7  # that the window shows round an incident
_INSTALL = 'pip install "napari[pyqt6]"'


def check_screen() -> None:
    """Qt aborts the process in which it fails to start, so it is tried in another."""
    missing = [] if find_spec("napari") else [f"napari, which is not installed ({_INSTALL})"]
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        missing.append("a display, but DISPLAY is not set (over ssh, use ssh -X, or open report.html instead)")
    if missing:
        raise InputError(f"view needs {', and '.join(missing)}")
    script = "from qtpy.QtWidgets import QApplication; QApplication([])"
    tried = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, errors="replace")
    if "Traceback" in tried.stderr:
        raise InputError(f"view needs Qt for napari ({_INSTALL}): {tried.stderr.splitlines()[-1]}")
    if tried.returncode:
        raise InputError(f"view cannot open a window: {' '.join(tried.stderr.splitlines()[:2])}")


class Window:
    """Opens at incident number `first`, counted from 1 and costliest first."""

    def __init__(
        self,
        result: Result,
        title: str,
        *,
        weights: Mapping[str, float] | None = None,
        voxel_size: Sequence[float] | None = None,
        first: int | None = None,
    ) -> None:
        self._incidents, errors = group_errors(result.matched.errors(weights))
        if first is not None and not 1 <= first <= len(self._incidents):
            raise InputError(f"there is no incident {first}; this result has {len(self._incidents)}")
        self._axes = list("zyx"[-result.matched.tables.truth.centre.shape[1] :])
        # In units of the finest axis, so that a frame keeps its pixels as coordinates in y and x.
        sizes = np.ones(len(self._axes)) if voxel_size is None else np.array(voxel_size, float)
        self._scale = np.r_[1, sizes / sizes[-1]]
        self._cell, self._files = cell_size(result, markers=False)[-1], result.frame_files()
        described = list(layers(result, errors))
        import napari

        self.viewer = napari.Viewer(title=f"tragap: {title}")
        for data, options, kind in described:
            layer = self.viewer.add_layer(napari.layers.Layer.create(data, options | {"scale": self._scale}, kind))
            layer.editable = False
            if kind == "labels" and layer.name == "truth":
                layer.contour = 1
        self.viewer.dims.axis_labels = ("frame", *self._axes)
        if "z" in self._axes:  # a point has no depth, so it would show in one slice only
            self.viewer.dims.thickness = (0, self._cell, 0, 0)
            for layer in self.viewer.layers:
                layer.projection_mode = "all" if isinstance(layer, napari.layers.Points) else "none"
        self.viewer.bind_key(NEXT, lambda _: self.show(self._place + 1), overwrite=True)
        self.viewer.bind_key(PREVIOUS, lambda _: self.show(self._place - 1), overwrite=True)
        self._caption = self.viewer.canvas.overlays.text
        self._caption.update({"visible": True, "position": "top_left", "text": "There are no errors."})
        self.show((first or 1) - 1)

    def show(self, place: int) -> None:
        """Go to an incident by its place in the list. Past either end, the list begins again."""
        self._place = place % max(1, len(self._incidents))
        if self._incidents.empty:
            return
        incident = self._incidents.iloc[self._place]
        point = incident[["frame", *self._axes]].to_numpy(float) * self._scale
        self.viewer.dims.set_point(range(len(point) - 2), point[:-2].tolist())
        camera = self.viewer.scene.camera
        camera.center = tuple(point[1:])
        camera.zoom = min(self.viewer.canvas.size) / (_CELLS_ACROSS * self._cell)
        self._caption.text = self._words(incident)

    def _words(self, incident: Any) -> str:
        frames = " to ".join(dict.fromkeys(str(incident[end]) for end in ("first", "last")))
        truth, result = ("none" if pd.isna(incident[name]) else incident[name] for name in ("gt_label", "pred_label"))
        files = ", ".join(filter(None, (names[incident["frame"]] for names in self._files.values())))
        return (
            f"Incident {self._place + 1} of {len(self._incidents)}: {incident['cause']}, cost {incident['cost']:g}, "
            f"{counted(incident['errors'], 'error')}, frame {frames}\n"
            f"Label {truth} in the truth, {result} in the result. {files}\n"
            f"{NEXT}: next incident, {PREVIOUS}: previous"
        )

    def run(self) -> None:
        import napari

        napari.run()
