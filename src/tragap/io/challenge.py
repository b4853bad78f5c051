"""The Cell Tracking Challenge's folder layout, and the borders that it leaves unannotated."""

import os
from pathlib import Path

from .frames import names

_BORDERS = {
    50: "DIC-C2DH-HeLa Fluo-C2DL-Huh7 Fluo-C2DL-MSC Fluo-C3DH-H157 Fluo-N2DH-GOWT1 Fluo-N3DH-CE Fluo-N3DH-CHO "
    "PhC-C2DH-U373",
    25: "BF-C2DL-HSC BF-C2DL-MuSC Fluo-C3DL-MDA231 Fluo-N2DL-HeLa PhC-C2DL-PSC",
}


def border_of(truth: str | Path) -> int:
    """The challenge's width if the path names one of its datasets, else 0."""
    path = os.path.abspath(truth).lower()
    return next((width for width, known in _BORDERS.items() if any(name in path for name in known.lower().split())), 0)


def seg_truth_beside(truth: str | Path) -> Path | None:
    """`NN_GT/SEG` for `NN_GT/TRA` or `NN_GT`, if it holds outlines."""
    folder = _annotation_folder(truth) / "SEG"
    return folder if (folder.parent / "TRA").is_dir() and _image_numbers(folder) else None


def outlines_beside(truth: str | Path) -> Path | None:
    """`NN_ST/SEG`, or else `NN_GT/SEG`, if it has a file for every frame of the truth."""
    gold = _annotation_folder(truth)
    if not (gold / "TRA").is_dir():
        return None
    frames = _image_numbers(gold / "TRA")
    candidates = [gold.parent / f"{gold.name.removesuffix('_GT')}_ST" / "SEG", gold / "SEG"]
    return next((folder for folder in candidates if frames and _image_numbers(folder) == frames), None)


def _annotation_folder(truth: str | Path) -> Path:
    return Path(truth).parent if Path(truth).name == "TRA" else Path(truth)


def _image_numbers(folder: Path) -> set[tuple[int, ...]]:
    try:
        series = names.image_series(names.visible(folder))
    except OSError:
        return set()
    return {tuple(names.numbers_in(name)) for files in series.values() for name in files}
