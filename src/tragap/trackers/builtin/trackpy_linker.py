"""trackpy: the Crocker-Grier linker. It knows no divisions."""

import pandas as pd
import trackpy
from linker_tools import VoxelSize, length, positions, rows_by_frame

trackpy.quiet()


def link(
    detections: pd.DataFrame,
    *,
    spacing: float,
    voxel_size: VoxelSize = 1,
    max_distance: float | None = None,
    max_reach: float | None = None,
    memory: int = 0,
    adaptive: bool = True,
) -> list[tuple[int, int]]:
    rows, position = rows_by_frame(detections), positions(detections, voxel_size)
    limit = length(max_distance, max_reach, spacing, spacing)
    if len(rows) < 2 or not limit:
        return []
    frames = (position[in_frame] for in_frame in rows)
    # Where too many cells compete for the same links, trackpy gives up unless it may shrink the limit there.
    stop = min(limit, spacing) / 100 if adaptive else None
    # Its default strategy changes when Numba is installed, and with it which crowds count as too large.
    linked = trackpy.link_iter(frames, limit, memory=int(memory), adaptive_stop=stop, link_strategy="nonrecursive")
    edges = []
    last_row: dict[int, int] = {}
    for t, particles in linked:
        for particle, row in zip(particles, rows[t], strict=True):
            if particle in last_row:
                edges.append((last_row[particle], row))
            last_row[particle] = row
    return edges
