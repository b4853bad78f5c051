"""The names that tragap gives by itself."""

import re

PERFECT, ALL = "perfect", "all"
IOU_STITCHER, POINT_STITCHER = STITCHERS = ("iou-stitcher", "point-stitcher")

_THINNED = re.compile(r"(.*) \(every (\d+)\)", re.DOTALL)


def thinned_name(dataset: str, every: int) -> str:
    return dataset if every == 1 else f"{dataset} (every {every})"


def frame_interval(dataset: str) -> tuple[str, int]:
    """The dataset that this one was thinned from, and by how much: `("cells", 2)` for `cells (every 2)`."""
    match = _THINNED.fullmatch(dataset)
    return (match[1], int(match[2])) if match else (dataset, 1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
