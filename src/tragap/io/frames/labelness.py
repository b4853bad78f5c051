"""Telling labels from microscope images."""

import numpy as np

from ..._util.arrays import Array


def looks_like_labels(frame: Array) -> bool:
    """Whether a frame is mostly flat, as no image with noise is."""
    is_whole = frame.dtype.kind in "iu" or bool((frame == np.floor(frame)).all())
    return is_whole and 2 * int(np.count_nonzero(frame[..., 1:] != frame[..., :-1])) <= frame.size
