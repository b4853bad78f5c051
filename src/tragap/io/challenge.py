"""The Cell Tracking Challenge's folder layout, and the borders that it leaves unannotated."""

import os
from pathlib import Path

from .frames import names

_BORDERS = {
    50: "DIC-C2DH-HeLa Fluo-C2DL-Huh7 Fluo-C2DL-MSC Fluo-C3DH-H157 Fluo-N2DH-GOWT1 Fluo-N3DH-CE Fluo-N3DH-CHO "
    "PhC-C2DH-U373",
    25: "BF-C2DL-HSC BF-C2DL-MuSC Fluo-C3DL-MDA231 Fluo-N2DL-HeLa PhC-C2DL-PSC",
    0: "Fluo-C3DH-A549 Fluo-C3DH-A549-SIM Fluo-N2DH-SIM+ Fluo-N3DH-SIM+ Fluo-N3DL-DRO Fluo-N3DL-TRIC Fluo-N3DL-TRIF",
}
_BORDER_OF = {name: width for width, known in _BORDERS.items() for name in known.split()}


def dataset_of(truth: str | Path) -> Path | None:
    """The nearest folder of a path that has exactly the name of one of the challenge's datasets."""
    path = Path(os.path.abspath(truth))
    return next((folder for folder in (path, *path.parents) if folder.name in _BORDER_OF), None)


def border_of(truth: str | Path) -> int:
    """The challenge's width for `dataset_of`, or 0."""
    return _BORDER_OF[folder.name] if (folder := dataset_of(truth)) else 0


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
