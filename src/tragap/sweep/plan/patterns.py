"""Paths with `{dataset}` and `{movie}` in them."""

import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ...io.layouts import may_hold_frames


def fill(pattern: str, dataset: str, movie: str = "{movie}") -> str:
    values = {"{dataset}": dataset, "{movie}": movie}
    return os.path.normpath(re.sub(r"\{(dataset|movie)\}", lambda found: values[found[0]], os.path.expanduser(pattern)))


def find_movies(pattern: str, dataset: str, columns: Mapping[str, str | None] | None = None) -> list[str]:
    """What `{movie}` can stand for, in natural order. With no `{movie}`, a path is one movie named as its dataset."""
    parts = fill(pattern, dataset).split("{movie}")
    if len(parts) == 1:
        return [dataset] if os.path.exists(parts[0]) else []
    fits = re.compile(re.escape(parts[0]) + "(?P<movie>[^/]+)" + "(?P=movie)".join(map(re.escape, parts[1:])))
    paths = glob.glob("*".join(map(glob.escape, parts)))
    if not parts[-1]:  # a bare {movie} also meets the notes and listings that lie among the movies
        paths = [path for path in paths if may_hold_frames(Path(path), columns)]
    movies = {found["movie"] for path in paths if (found := fits.fullmatch(path))} - {"__MACOSX"}
    return sorted(movies, key=lambda name: (re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name))
