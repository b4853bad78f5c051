"""Overlap linking that also finds divisions and closes gaps of one frame. A starting point for a fork.

trackers:
  overlap-fork:
    function: examples/overlap_tracker.py:track
    params: {min_cover: [0.2, 0.4]}
"""

import numpy as np

from tragap import link_frames, overlap_counts


def track(masks, iou_threshold=0.02, min_cover=0.2, min_balance=0.6):
    """Returns the masks painted with track ids, and `{child: parent}`.

    An unlinked object is a daughter when at least `min_cover` of it lies on a cell of the frame before, and it is
    about as large as the object linked to that cell (the smaller has `min_balance` of the larger's area).
    """
    tracked, lineage = np.zeros_like(masks), {}
    lost = np.zeros_like(masks[0])  # the tracks that were last seen two frames ago
    for t, frame in enumerate(masks):
        before, area = tracked[t - 1] if t else lost, np.bincount(frame.ravel())
        heir = {track: label for track, label, _ in link_frames(before, frame, iou_threshold)}
        track_of = np.zeros(len(area), tracked.dtype)
        track_of[list(heir.values())] = list(heir)
        unlinked = np.where(track_of[frame] > 0, 0, frame)
        parent = {label: track for track, label, _ in link_frames(lost, unlinked, iou_threshold)}
        lost = np.where(np.isin(before, list(heir)), 0, before)

        tracks, labels, shared = overlap_counts(before, unlinked)
        for label, cover in zip(labels, shared.T, strict=True):
            mother = tracks[cover.argmax()] if cover.max(initial=0) >= min_cover * area[label] else 0
            if label not in parent and mother in heir:
                sisters = [label, heir[mother]]
                if area[sisters].min() >= min_balance * area[sisters].max():
                    parent |= dict.fromkeys(sisters, mother)
                    del heir[mother]

        for label in sorted({*labels, *parent}):  # daughters, cells back from a gap and newcomers start tracks
            track_of[label] = len(lineage) + 1
            lineage[len(lineage) + 1] = parent.get(label, 0)
        tracked[t] = track_of[frame]
    return tracked, lineage
