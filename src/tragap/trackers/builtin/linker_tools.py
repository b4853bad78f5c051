"""What the adapters share. They import it by its bare name, from their own folder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
VoxelSize = Sequence[float] | float


def length(distance: float | None, reach: float | None, spacing: float, default: float) -> float:
    """A length that was given as it is, or in spacings, or not at all."""
    if reach is not None:
        return reach and reach * spacing  # the spacing of lone cells is infinite, and 0 still means 0
    return default if distance is None else distance


def positions(detections: pd.DataFrame, voxel_size: VoxelSize) -> Array:
    axes = [axis for axis in "zyx" if axis in detections]
    return detections[axes].to_numpy(float) * np.asarray(voxel_size)


def rows_by_frame(detections: pd.DataFrame) -> list[Array]:
    """The row positions in each frame from the first to the last. An empty frame stays, so that a gap is one."""
    frame = detections["t"].to_numpy(np.int64)
    if not len(frame):
        return []
    return np.split(np.argsort(frame, kind="stable"), np.cumsum(np.bincount(frame - frame.min()))[:-1])
