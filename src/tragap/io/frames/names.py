"""Which files of a folder are the frames, and in what order."""

import os
import re
from itertools import pairwise
from pathlib import Path

from ..._util.problems import InputError

_DIGITS = re.compile(r"[0-9]+")
_IMAGE = re.compile(r"\.(tiff?|png|npy)$", re.IGNORECASE)
_CELLPOSE = re.compile(r"(_cp_masks\.\w+|_seg\.npy)$", re.IGNORECASE)
_CELLPOSE_EXTRA = re.compile(r"_(outlines|flows|dp|cellprob|cp_output)(_cp_masks)?\.\w+$")
# Where a folder holds several series of images, the earliest of these that fits names the labels.
_LABEL_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"_cp_masks\.tif$",
        r"_cp_masks\.png$",
        r"_seg\.npy$",
        r"^(mask|man_track|man_seg)#\.",
        "mask|label|seg",
    )
]

Series = dict[str, list[str]]


def visible(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if not name.startswith((".", "~$", "__MACOSX")))


def image_series(names: list[str]) -> Series:
    """The numbered image files, grouped by their name with `#` for each number."""
    series: Series = {}
    for name in names:
        if _IMAGE.search(name) and _DIGITS.search(name):
            series.setdefault(_DIGITS.sub("#", name.lower()).replace(".tiff", ".tif"), []).append(name)
    return series


def label_series(series: Series) -> Series:
    """Those that are named like labels."""
    series = {template: names for template, names in series.items() if not _CELLPOSE_EXTRA.search(template)}
    for pattern in _LABEL_NAMES:
        if fitting := {template: names for template, names in series.items() if pattern.search(template)}:
            return fitting
    return {}


def is_cellpose(name: str) -> bool:
    return bool(_CELLPOSE.search(name))


def raw_stem(name: str) -> str:
    """Of the image that Cellpose made a file from."""
    return _CELLPOSE.sub("", name)


def only_series(folder: Path, series: Series) -> list[str]:
    longer = [names for names in series.values() if len(names) > 1]
    if len(series) > 1 and len(longer) != 1:
        examples = ", ".join(names[0] for names in list(series.values())[:4])
        raise InputError(f"{folder}: holds several series of images ({examples}); keep one in a folder")
    return (longer or list(series.values()))[0]


def numbers_in(name: str) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(name)]


def number_frames(folder: Path, names: list[str]) -> dict[int, str]:
    """Each file by its frame number: the number in the names that tells the files apart."""
    columns = list(zip(*map(numbers_in, names), strict=True))
    varying = [column for column in columns if len(set(column)) > 1] or columns[-1:]
    distinct = [column for column in varying if len(set(column)) == len(names)]
    if not distinct and len(varying) > 1:
        raise InputError(f"{folder}: several numbers vary in names like {names[0]}; a folder holds one movie's frames")
    column = min(distinct or varying, key=lambda numbers: max(numbers) - min(numbers))
    ordered = sorted(zip(column, names, strict=True))
    for (number, name), (following, other) in pairwise(ordered):
        if number == following:
            raise InputError(f"{folder}: frame number {number} appears twice, in {name} and {other}")
    span = max(column) - min(column)
    if any(max(rival) - min(rival) == span and _ranks(rival) != _ranks(column) for rival in distinct):
        raise InputError(f"{folder}: cannot tell which number in names like {names[0]} is the frame")
    return dict(ordered)


def _ranks(numbers: tuple[int, ...]) -> list[int]:
    return sorted(range(len(numbers)), key=numbers.__getitem__)
