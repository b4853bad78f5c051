"""The names that tragap gives by itself, and users' names as file names."""

import re

from .digests import digest

PERFECT, ALL = "perfect", "all"
IOU_STITCHER, POINT_STITCHER = STITCHERS = ("iou-stitcher", "point-stitcher")

_THINNED = re.compile(r"(.*) \(every (\d+)\)", re.DOTALL)


def thinned_name(dataset: str, every: int) -> str:
    return dataset if every == 1 else f"{dataset} (every {every})"


def frame_interval(dataset: str) -> tuple[str, int]:
    """The dataset that this one was thinned from, and by how much: `("cells", 2)` for `cells (every 2)`."""
    match = _THINNED.fullmatch(dataset)
    return (match[1], int(match[2])) if match else (dataset, 1)


def slug(name: str) -> str:
    """A name as a safe file name and wildcard. Names that differ only in case differ here too."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40].strip("-")
    return name if plain == name else f"{plain}_{digest(name)[:6]}"


def folder_name(name: str) -> str:
    """A name as it is, unless it cannot name a folder."""
    return slug(name) if "/" in name or name in (".", "..") else name


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
