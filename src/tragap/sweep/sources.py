"""A user's files, with a fingerprint that changes when they do. No pixel is read for it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from .._util.digests import digest
from .._util.problems import InputError
from ..trackers.states import signature

PATH_KEYS = ("path", "segmentation", "lineage")


class Source(Struct, frozen=True):
    path: str
    options: dict[str, Any]  # the keywords with which it is opened
    fingerprint: str

    @classmethod
    def at(cls, output: Path, path: str, **options: Any) -> Source:
        """`output` does not count, should it lie among the files."""
        from ..io.layouts import companions  # most jobs only carry a source, and need no reader

        places = [Path(given) for given in (path, *map(options.get, PATH_KEYS)) if given]
        for place in list(places):
            with suppress(InputError, OSError):  # the job will say what is wrong with it
                places += companions(place)
        return cls(path, options, digest([signature(str(place), without=output) for place in places]))

    @property
    def paths(self) -> list[str]:
        return [self.path, *(self.options[key] for key in PATH_KEYS if key in self.options)]

    def check_unchanged(self, output: Path) -> None:
        if Source.at(output, self.path, **self.options) != self:
            raise InputError(f"{self.path}: changed during the run")
