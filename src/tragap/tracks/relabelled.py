"""A segmentation with each detection's object labelled by its track."""

import numpy as np

from .._util.arrays import Array, find, group_starts
from .._util.problems import InputError
from ..pixels.movie import HeldMovie, RunMovie
from ..pixels.runs import Runs
from .points import vertex_order


class Relabelled(RunMovie):
    """`frame`, `label` and `track` have a row for each detection. Objects that no row names are dropped."""

    def __init__(self, masks: HeldMovie, frame: Array, label: Array, track: Array) -> None:
        super().__init__(masks.source, len(masks), masks.shape[1:])
        self.has_tracks, self.first_number, self.pixel_size = True, masks.first_number, masks.pixel_size
        self.has_made_up_scale = masks.has_made_up_scale
        self._masks, self._tracks = masks, []
        if (past := frame >= len(masks)).any():
            row = past.argmax()
            raise InputError(f"row {row} of the detections: t is {frame[row]}, but the masks have {len(masks)} frames")
        order = vertex_order(frame, label)
        if not (fresh := group_starts(frame[order]) | group_starts(label[order])).all():
            other, row = order[fresh.argmin() - 1 :][:2]
            raise InputError(
                f"row {row} of the detections: label {label[row]} in frame {frame[row]} is row {other} too"
            )
        bounds = np.searchsorted(frame[order], np.arange(len(masks) + 1))
        for t in range(len(masks)):
            drawn, rows = masks.runs(t).labels, order[bounds[t] : bounds[t + 1]]
            if ((owner := find(drawn, label[rows])) < 0).any():
                row = rows[owner.argmin()]
                raise InputError(f"row {row} of the detections: there is no label {label[row]} in {masks.where(t)}")
            self._tracks.append(np.zeros(len(drawn), track.dtype))
            self._tracks[t][owner] = track[rows]

    def runs(self, t: int) -> Runs:
        return self._masks.runs(t).relabel(self._tracks[t])
