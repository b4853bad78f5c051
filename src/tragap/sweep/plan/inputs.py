"""Finds a dataset's movies and their files."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..._util.problems import InputError
from ...io import challenge
from ..config.schema import Config, unknown
from ..sources import PATH_KEYS, Source
from .patterns import fill, find_movies
from .provided import download_folder

READING_KEYS = ("missing_frames", "pixel_size", "columns", "first_frame")


class DatasetFiles:
    def __init__(self, name: str, dataset: Config, root: Path) -> None:
        self.name, self.keys, self.where, self._root = name, dataset, f"config.datasets.{name}", root
        self._unpacked = root / download_folder(dataset) if "url" in dataset else None
        self._located: dict[str, str] = {}
        self.movies = self._find_movies()
        sources = {"truth": dataset["truth"]} | {
            f"segmentations.{key}": s for key, s in dataset["segmentations"].items()
        }
        sources |= {key: {"path": dataset[key]} for key in ("outlines", "seg_truth", "images") if dataset.get(key)}
        for key, source in sources.items():
            check_patterns(f"{self.where}.{key}", source, [self])

    def _find_movies(self) -> list[str]:
        pattern = self._locate(self.keys["truth"]["path"])
        found = find_movies(pattern, self.name, self.keys["truth"].get("columns"))
        if not found:
            raise InputError(f"{self.where}.truth: {_nothing_at(pattern)}")
        chosen = list(dict.fromkeys(self.keys.get("movies", found)))
        if strange := [movie for movie in chosen if movie not in found]:
            raise InputError(f"{self.where}.movies: {unknown('movie', strange[0], found)} Quote names such as '01'.")
        return chosen

    def _locate(self, pattern: str) -> str:
        """A relative path is looked for in the dataset's download first."""
        if pattern not in self._located:
            inside = self._unpacked and str(self._unpacked / pattern)
            self._located[pattern] = inside if inside and find_movies(inside, self.name) else pattern
        return self._located[pattern]

    def path(self, pattern: str, movie: str) -> str:
        return fill(self._locate(pattern), self.name, movie)

    def source(self, source: Config, movie: str, missing_frames: str = "error") -> Source:
        paths = {key: self.path(source[key], movie) for key in PATH_KEYS if key in source}
        return Source.at(self._root, **paths, **reading_options(source, missing_frames))

    def annotations(self, movie: str) -> dict[str, Source]:
        """The truth, and whichever of the outlines, SEG truth and images the movie has."""
        found = {"truth": self.source(self.keys["truth"], movie)}
        defaults = {"outlines": challenge.outlines_beside, "seg_truth": challenge.seg_truth_beside, "images": None}
        for key, beside in defaults.items():
            if self.keys.get(key):
                found[key] = Source.at(self._root, self.path(self.keys[key], movie))
            elif key not in self.keys and beside and (path := beside(found["truth"].path)):
                found[key] = Source.at(self._root, str(path))
        return found

    def truth_path(self, movie: str) -> str:
        return self.path(self.keys["truth"]["path"], movie)


def reading_options(keys: Config, missing_frames: str) -> Config:
    return {"missing_frames": missing_frames} | {key: keys[key] for key in READING_KEYS if key in keys}


def check_patterns(where: str, source: Config, datasets: Sequence[DatasetFiles]) -> None:
    """Refuse a pattern that fits no movie, or that gives two movies the same files. Any other gap is a failed row."""
    movies = [(files, movie) for files in datasets for movie in files.movies]
    for pattern in (source[key] for key in PATH_KEYS if key in source):
        truths: dict[str, str] = {}
        for files, movie in movies:
            path, truth = files.path(pattern, movie), files.truth_path(movie)
            if truths.setdefault(path, truth) != truth:
                missing = "{dataset}" if "{movie}" in pattern or len(files.movies) == 1 else "{movie}"
                raise InputError(f"{where}: {path} would serve several movies; put {missing} in the path")
        if not any(map(os.path.exists, truths)):
            tried = next(iter(truths))
            raise InputError(f"{where}: {_nothing_at(pattern)}" + (f", such as {tried}" if tried != pattern else ""))


def _nothing_at(pattern: str) -> str:
    return f"nothing matches {pattern}" + ("" if os.path.isabs(pattern) else f" from {os.getcwd()}")
