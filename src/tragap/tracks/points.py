"""Detections that have a position and no outline."""

from dataclasses import dataclass

from .._util.arrays import Array


@dataclass(frozen=True)
class Points:
    """The counterpart of a movie of masks: a row for each detection, in any order."""

    source: str
    frame: Array
    position: Array  # (z,) y, x in pixels
    label: Array  # from 1, and once in a frame; in a tracking it names the track
