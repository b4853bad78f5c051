"""Finds a dataset's movies and their files."""

import os
from pathlib import Path

from .._util.problems import InputError
from ..io import challenge
from . import fingerprints, layout
from .config import Config
from .download import fetch
from .patterns import fill, find_movies
from .schema import unknown

PATH_KEYS = ("path", "segmentation", "lineage")


class DatasetFiles:
    def __init__(self, name: str, dataset: Config, root: Path) -> None:
        self.name, self._dataset, self._where = name, dataset, f"config.datasets.{name}"
        self._unpacked: Path | None = None
        if "url" in dataset:
            self._unpacked = root / "downloads" / layout.digest([dataset["url"], dataset.get("sha256", "").lower()])
            fetch(dataset["url"], dataset.get("sha256"), self._unpacked, root / layout.SCRATCH)
        self._located: dict[str, str] = {}
        self.movies = self._find_movies()
        sources = {"truth": dataset["truth"]} | {
            f"segmentations.{key}": s for key, s in dataset["segmentations"].items()
        }
        sources |= {key: {"path": dataset[key]} for key in ("outlines", "seg_truth", "images") if dataset.get(key)}
        for key, source in sources.items():
            check_patterns(f"{self._where}.{key}", source, [self])

    def _find_movies(self) -> list[str]:
        pattern = self._locate(self._dataset["truth"]["path"])
        found = find_movies(pattern, self.name)
        if not found:
            raise InputError(f"{self._where}.truth: {_nothing_at(pattern)}")
        chosen = list(dict.fromkeys(self._dataset.get("movies", found)))
        if strange := [movie for movie in chosen if movie not in found]:
            raise InputError(f"{self._where}.movies: {unknown('movie', strange[0], found)} Quote names such as '01'.")
        return chosen

    def _locate(self, pattern: str) -> str:
        """A relative path is looked for in the dataset's download first."""
        if pattern not in self._located:
            inside = self._unpacked and str(self._unpacked / pattern)
            self._located[pattern] = inside if inside and find_movies(inside, self.name) else pattern
        return self._located[pattern]

    def path(self, pattern: str, movie: str) -> str:
        return fill(self._locate(pattern), self.name, movie)

    def source(self, source: Config, movie: str, missing_frames: str = "error") -> Config:
        paths = {key: self.path(source[key], movie) for key in PATH_KEYS if key in source}
        return _fingerprinted(paths) | {"missing_frames": source.get("missing_frames", missing_frames)}

    def annotations(self, movie: str) -> dict[str, Config]:
        """The truth, and whichever of the outlines, SEG truth and images the movie has."""
        truth = self.source(self._dataset["truth"], movie)
        found = {"truth": truth}
        defaults = {"outlines": challenge.outlines_beside, "seg_truth": challenge.seg_truth_beside, "images": None}
        for key, beside in defaults.items():
            if self._dataset.get(key):
                found[key] = _fingerprinted({"path": self.path(self._dataset[key], movie)})
            elif key not in self._dataset and beside and (path := beside(truth["path"])):
                found[key] = _fingerprinted({"path": str(path)})
        return found

    def truth_path(self, movie: str) -> str:
        return self.path(self._dataset["truth"]["path"], movie)


def check_patterns(where: str, source: Config, datasets: list[DatasetFiles]) -> None:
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


def _fingerprinted(paths: dict[str, str]) -> Config:
    return {**paths, "fingerprint": layout.digest([fingerprints.of_data(path) for path in paths.values()])}
