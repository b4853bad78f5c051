"""The names by which a table of scores is read."""

import re

PERFECT, ALL = "perfect", "all"
KEYS = ["dataset", "segmentation", "tracker"]
SETTING = [*KEYS, "params"]
ROW = ["dataset", "movie", "segmentation", "tracker", "params"]

# A saved scores.csv has no `role` and no table of movies, so these are all that tells the stitcher and marker truth.
STITCHERS = ("iou-stitcher", "point-stitcher")
MARKERS = "the truth holds markers"

_THINNED = re.compile(r"(.*) \(every (\d+)\)", re.DOTALL)


def frame_interval(dataset: str) -> tuple[str, int]:
    """The dataset that this one was thinned from, and by how much: `("cells", 2)` for `cells (every 2)`."""
    match = _THINNED.fullmatch(dataset)
    return (match[1], int(match[2])) if match else (dataset, 1)
