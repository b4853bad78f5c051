"""The kinds of job, each a rule of the workflow, and the memory and time that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, prod
from typing import Any

from .config import Config
from .layout import digest, slug
from .records import MEASURE, MEASURE_LARGE, SCORE, WRITE_PERFECT

# A movie below this is measured in about a second, far less than a cluster takes to start a job.
LIGHT_PIXELS = 5 * 10**8
_ALIASES = {"mem_mb": ("mem", "mem_mib", "mem_mb_per_cpu"), "runtime": ()}


@dataclass(frozen=True)
class Stage:
    name: str
    is_light: bool = False
    program: Config = field(default_factory=dict)

    @property
    def threads(self) -> int:
        return int(self.program.get("threads", 1))

    @property
    def resources(self) -> list[str]:
        given = self.program.get("resources", {})
        return list(given | {name: 0 for name, aliases in _ALIASES.items() if not given.keys() & aliases})

    def request(self, resource: str, shape: Sequence[int], attempt: int) -> Any:
        """Memory and time double with each retry. Other resources are as the config gives them."""
        amount = (self._estimates(shape) | self.program.get("resources", {}))[resource]
        return amount * 2 ** (attempt - 1) if resource in _ALIASES and isinstance(amount, int) else amount

    def _estimates(self, shape: Sequence[int]) -> dict[str, int]:
        frame, movie = prod(shape[1:]) / 1e6, prod(shape) / 1e6
        # A few 64-bit frames, and tables for a cell in every few hundred pixels.
        memory, minutes = 500 + 24 * frame + 0.5 * movie, 5 + movie / 2000
        if self.program.keys() & {"function", "command"}:  # which may hold the whole movie several times over
            memory += 500 + 16 * movie
            minutes += self.program["timeout"] / 60 if "timeout" in self.program else 30 + movie / 100
        return {"mem_mb": ceil(memory), "runtime": ceil(minutes)}


def program_stage(name: str, dataset: str | None = None) -> str:
    """The rule of a tracker, or of a dataset's segmenter."""
    word = slug(name if dataset is None else f"{dataset}_{name}")
    unique = f"_{digest([dataset, name])[:4]}" if "-" in word or dataset is not None else ""
    return f"{'track' if dataset is None else 'segment'}_{word.replace('-', '_')}{unique}"


def measuring_stage(shape: Sequence[int]) -> str:
    return MEASURE if prod(shape) < LIGHT_PIXELS else MEASURE_LARGE


def has_own_stage(program: Config) -> bool:
    return bool(program.keys() & {"function", "command", "threads", "resources"})


def stages(config: Config) -> list[Stage]:
    programs = {program_stage(name): tracker for name, tracker in config["trackers"].items()}
    for dataset, keys in config["datasets"].items():
        programs |= {program_stage(name, dataset): program for name, program in keys["segmentations"].items()}
    return [
        Stage(MEASURE, is_light=True),
        Stage(MEASURE_LARGE),
        *(Stage(name, program=program) for name, program in programs.items() if has_own_stage(program)),
        Stage(SCORE, is_light=True),
        Stage(WRITE_PERFECT, is_light=True),
    ]
