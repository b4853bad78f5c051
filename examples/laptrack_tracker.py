"""An adapter for laptrack's overlap tracker. It needs `pip install laptrack`.

trackers:
  laptrack:
    function: examples/laptrack_tracker.py:track
    params: {cutoff: [0.7, 0.9]}
"""

import numpy as np
from laptrack import OverLapTrack

# A link costs 1 minus the share of the later object that the earlier one covers.
COST = (1.0, 0.0, 0.0, 0.0, -1.0)


def track(masks, cutoff=0.9):
    tracker = OverLapTrack(
        cutoff=cutoff,
        metric_coefs=COST,
        gap_closing_cutoff=False,
        splitting_cutoff=cutoff,
        splitting_metric_coefs=COST,
    )
    rows, splits, _ = tracker.predict_overlap_dataframe(masks)
    tracked = np.zeros_like(masks)
    for t, in_frame in rows.reset_index().groupby("frame"):
        track_of = np.zeros(masks[t].max() + 1, tracked.dtype)
        track_of[in_frame["label"]] = in_frame["track_id"] + 1  # laptrack counts from 0, which is background here
        tracked[t] = track_of[masks[t]]
    return tracked, {row.child_track_id + 1: row.parent_track_id + 1 for row in splits.itertuples()}
