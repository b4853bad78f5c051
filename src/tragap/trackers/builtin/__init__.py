"""The trackers that ship with tragap. This module imports none of their libraries.

An adapter is loaded by its path, perhaps in an environment that has no tragap, so it imports only its library and
`linker_tools`. It takes each length in two forms: `NAME_distance` as it is, or `NAME_reach` in spacings.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any, Literal

from ..._util import bundle
from ..._util.problems import InputError, check_number

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Builtin:
    name: str
    file: Path
    search: Mapping[str, Any]  # used when the config sets no parameter; written as in a config
    lengths: tuple[str, ...] = ()  # each is NAME_distance or NAME_reach
    numbers: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # with the least and greatest value
    whole: tuple[str, ...] = ()  # those of the numbers that count something
    flags: tuple[str, ...] = ()
    kind: Literal["linker", "function"] = "linker"
    entry: str = "link"
    library: str | None = None  # the module that must be installed
    conda: Path | None = None  # the environment that it runs in, unless the config names another
    timeout: float = 600  # seconds for one movie and setting
    memory_mb: int = 8000

    @property
    def install(self) -> str:
        return f"pip install {self.library}" if self.library else ""

    @property
    def parameters(self) -> list[str]:
        return [*(name for length in self.lengths for name in _forms(length)), *self.numbers, *self.flags]

    def check(self, parameter_names: Iterable[str]) -> None:
        """Refuse a parameter that the adapter lacks, and a length that one setting gives in both forms."""
        names = list(parameter_names)
        for name in names:
            if name not in self.parameters:
                raise InputError(f"{self.name} has no parameter {name!r}; it takes {', '.join(self.parameters)}")
        for distance, reach in map(_forms, self.lengths):
            if distance in names and reach in names:
                raise InputError(f"{distance} and {reach} set the same length; give one of them")

    def check_setting(self, setting: Mapping[str, Any]) -> None:
        """`check`, and the values too. A negative distance, once squared, would pass for a positive one."""
        self.check(setting)
        for name, value in setting.items():
            if name in self.flags:
                if not isinstance(value, bool):
                    raise InputError(f"{name} must be true or false, not {value!r}")
            elif not check_number(name, value, *self.numbers.get(name, (0, inf))).is_integer() and name in self.whole:
                raise InputError(f"{name} must be a whole number, not {value!r}")


def _forms(length: str) -> tuple[str, str]:
    return f"{length}_distance", f"{length}_reach"


def _log(low: float, high: float) -> dict[str, Any]:
    return {"low": low, "high": high, "log": True}


def _whole(low: int, high: int) -> dict[str, Any]:
    return {"low": low, "high": high, "integer": True}


BUILTINS = {
    builtin.name: builtin
    for builtin in (
        Builtin(
            "laptrack",
            _HERE / "laptrack_linker.py",
            {
                "max_reach": _log(0.25, 4),
                "split_reach": _log(0.25, 4),
                "gap_reach": _log(0.25, 4),
                "gap_frames": _whole(0, 3),
            },
            lengths=("max", "split", "gap"),
            numbers={"gap_frames": (0, inf)},
            whole=("gap_frames",),
            library="laptrack",
        ),
        Builtin(
            "trackpy",
            _HERE / "trackpy_linker.py",
            {"max_reach": _log(0.25, 4), "memory": _whole(0, 2)},
            lengths=("max",),
            numbers={"memory": (0, 1000)},
            whole=("memory",),
            flags=("adaptive",),
            library="trackpy",
        ),
        Builtin(
            "motile",
            _HERE / "motile_linker.py",
            {"max_reach": _log(0.25, 4), "split_cost": [0, 1]},
            lengths=("max",),
            numbers={"split_cost": (0, inf), "neighbours": (1, 100)},
            whole=("neighbours",),
            library="motile",
        ),
        Builtin(
            "btrack",
            _HERE / "btrack_linker.py",
            {"max_reach": _log(0.4, 1.6), "noise": _log(0.08, 0.5), "prob_not_assign": _log(0.001, 0.02)},
            lengths=("max",),
            numbers={"noise": (0.001, 10), "prob_not_assign": (1e-12, 0.999)},
            library="btrack",
            conda=_HERE / "btrack.yml",
        ),
        Builtin(
            "overlap",
            bundle.ROOT / "examples" / "overlap_tracker.py",
            {"iou_threshold": _log(0.01, 0.5), "min_cover": [0.05, 0.8], "min_balance": [0.1, 0.9]},
            numbers=dict.fromkeys(("iou_threshold", "min_cover", "min_balance"), (0, 1)),
            kind="function",
            entry="track",
        ),
    )
}
