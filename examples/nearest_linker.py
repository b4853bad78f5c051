"""The shortest linker: each detection follows the nearest one in the frame before, so divisions come for free.

trackers:
  nearest:
    linker: examples/nearest_linker.py:link
    params: {max_distance: [8, 16]}
"""

import numpy as np


def link(detections, max_distance=12):
    """`detections` has the columns t, (z,) y, x. Returns pairs of its row positions, the earlier first."""
    frame, position = detections["t"].to_numpy(), detections.filter(["z", "y", "x"]).to_numpy()
    edges = []
    for t in np.unique(frame[np.isin(frame - 1, frame)]):
        before, now = np.flatnonzero(frame == t - 1), np.flatnonzero(frame == t)
        distance = np.linalg.norm(position[now, None] - position[before], axis=2)
        near = distance.min(axis=1) <= max_distance
        edges += zip(before[distance.argmin(axis=1)][near], now[near], strict=True)
    return edges
