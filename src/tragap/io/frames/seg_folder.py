"""The challenge's `NN_GT/SEG`: outlines for some frames, or for single slices of them."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..._util.problems import InputError, reading
from ...pixels.movie import Movie
from ...pixels.runs import Runs, runs_of_frame
from ...pixels.seg_truth import SegTruth
from . import names

_SLICE = re.compile(r"man_seg_([0-9]+)_([0-9]+)\.tiff?", re.IGNORECASE)


def open_seg_truth(source: Any, first_number: int = 0) -> SegTruth:
    """From a path, a movie, or a mapping from `frame` or `(frame, slice)` to labels.

    Files pair by the numbers in their names, and `first_number` is that of the truth's first frame.
    """
    if isinstance(source, str | PathLike):
        path = Path(source)
        return _open_folder(path / "SEG" if (path / "SEG").is_dir() else path, first_number)
    if isinstance(source, Movie):
        first = max(0, source.first_number - first_number)
        return SegTruth(source.source, {(first + t, None): partial(source.runs, t) for t in range(len(source))})
    frames = source.items() if isinstance(source, Mapping) else enumerate(source)
    return SegTruth(
        "seg_truth",
        {
            key if isinstance(key, tuple) else (key, None): partial(runs_of_frame, frame, f"seg_truth, frame {key}")
            for key, frame in frames
            if frame is not None
        },
    )


def _open_folder(folder: Path, first_number: int) -> SegTruth:
    from .folder import FrameFiles

    with reading(folder):
        listed = names.visible(folder)
    files: dict[tuple[int, int | None], str] = {
        (int(found[1]), int(found[2])): name for name in listed if (found := _SLICE.fullmatch(name))
    }
    if series := names.image_series([name for name in listed if not _SLICE.fullmatch(name)]):
        whole = names.number_frames(folder, names.only_series(folder, names.label_series(series) or series))
        files |= {(t, None): name for t, name in whole.items()}
    if not files:
        raise InputError(f"{folder}: holds no outlines such as man_seg000.tif")
    reader = FrameFiles()
    loaders: dict[tuple[int, int | None], Callable[[], Runs]] = {
        (t - first_number, z): partial(reader.runs, folder / name, str(folder / name)) for (t, z), name in files.items()
    }
    return SegTruth(folder, loaders)
