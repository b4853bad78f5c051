"""laptrack: an assignment between each pair of frames, then one more that closes gaps and adds divisions."""

import pandas as pd
from laptrack import LapTrack
from linker_tools import VoxelSize, length, positions, rows_by_frame


def link(
    detections: pd.DataFrame,
    *,
    spacing: float,
    voxel_size: VoxelSize = 1,
    max_distance: float | None = None,
    max_reach: float | None = None,
    split_distance: float | None = None,
    split_reach: float | None = None,
    gap_distance: float | None = None,
    gap_reach: float | None = None,
    gap_frames: int = 2,
) -> list[tuple[int, int]]:
    rows, position = rows_by_frame(detections), positions(detections, voxel_size)
    if len(rows) < 2:
        return []
    limit = length(max_distance, max_reach, spacing, spacing)
    # Its cutoffs are squared distances.
    tracker = LapTrack(  # type: ignore[call-arg]
        cutoff=limit**2,
        splitting_cutoff=length(split_distance, split_reach, spacing, limit) ** 2 or False,
        gap_closing_cutoff=length(gap_distance, gap_reach, spacing, limit) ** 2 or False,
        gap_closing_max_frame_count=gap_frames,
    )
    graph = tracker.predict([position[in_frame] for in_frame in rows])
    return [(rows[t][i], rows[u][j]) for (t, i), (u, j) in graph.edges]
