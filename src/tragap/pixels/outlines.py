"""The perfect segmentation for truth that holds only markers."""

import numpy as np

from .runs import Runs
from .seg_truth import detections


def with_outlines(truth: Runs, outlines: Runs) -> Runs:
    """Give each truth object the outline that detects it and no other, and lay all markers on top."""
    marker, outline, _ = detections(truth, outlines)
    alone = np.bincount(outline, minlength=len(outlines.labels))[outline] == 1
    label = np.zeros(len(outlines.labels) + 1, np.uint64)  # the last entry stands for background
    label[outline[alone]] = truth.labels[marker[alone]]
    edges = np.unique(np.concatenate([truth.start, truth.stop, outlines.start, outlines.stop]))
    start, stop = edges[:-1], edges[1:]
    on_top = truth.owner_at(start)
    piece = np.where(on_top >= 0, np.append(truth.labels, np.uint64(0))[on_top], label[outlines.owner_at(start)])
    keep = piece.nonzero()[0]
    return Runs.build(truth.shape, start[keep], stop[keep], piece[keep])
