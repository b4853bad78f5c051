"""What every way of running a program shares. One runner serves many movies and settings."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._util import atomic
from .._util.arrays import Array
from ..io.tracking import Tracking
from ..pixels.movie import Movie
from .process import Process
from .program import Program, Timing
from .reads import Reads
from .recorder import Recorder, State
from .syscalls import Unwatchable


@dataclass(frozen=True, eq=False)
class Given:
    """All that a program may ask for on one movie. What is costly is made only then."""

    dataset: str
    movie: str
    masks: Movie | None = None  # shuffled
    detections: Callable[[], Mapping[str, Array]] = dict  # shuffled likewise
    spacing: Callable[[], float] = float
    voxel_size: Sequence[float] | None = None  # if the dataset gives one
    axes: int = 2
    images_path: str | None = None
    images: Callable[[], Sequence[Array]] = list
    images_are_thinned: bool = False  # so that the path holds more frames than the masks
    reading: Mapping[str, Any] = field(default_factory=dict)  # the keywords with which a command's output is opened


@dataclass
class Made:
    result: Tracking | Array  # a linker's is its edges
    timing: Timing
    reads: list[Reads]
    used: list[str] = field(default_factory=list)  # of `images` and `voxel_size`


class Runner:
    """`scratch` is its own to write in, and lies in `work`, where nothing is a program's input."""

    def __init__(self, program: Program, threads: int, scratch: Path, work: Path) -> None:
        self.program, self.threads, self.scratch = program, threads, scratch.resolve()
        self.recorder = Recorder(os.path.abspath(work))
        self.by_kernel = True

    def run(self, params: Mapping[str, Any], given: Given, log: Path, folder: Path) -> Made:
        """One setting on one movie. The result may be read from `folder`, which is empty at first."""
        try:
            return self._run(params, given, log, folder)
        except Unwatchable:
            self.by_kernel = False
            atomic.remove(folder)
            folder.mkdir()
            return self._run(params, given, log, folder)

    def close(self) -> None:
        pass

    def _run(self, params: Mapping[str, Any], given: Given, log: Path, folder: Path) -> Made:
        raise NotImplementedError

    def start(self, command: Sequence[str], log: Path, channels: Sequence[int] = ()) -> Process:
        return Process(
            f"the {self.program.kind}",
            command,
            self.program.environment(self.threads),
            log=log,
            accesses=self.scratch / "accesses",
            ignored=[str(self.scratch)],
            by_kernel=self.by_kernel,
            channels=channels,
        )

    def _named(self, params: Mapping[str, Any], paths: Sequence[str]) -> list[State]:
        """Before a run. A parameter may name a file that the program uses only once it is there."""
        texts = list(map(os.path.expanduser, _texts(params)))
        return self.recorder.named([*paths, *self.program.depends, *texts], expected=texts)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
