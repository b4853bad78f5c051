"""The trackers that ship with tragap. This module imports none of their libraries.

An adapter is loaded by its path, perhaps in an environment that has no tragap, so it imports only its library and
`linker_tools`. It takes each length in two forms: `NAME_distance` as it is, or `NAME_reach` in spacings.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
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
    numbers: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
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
        lengths = [f"{length}_{form}" for length in self.lengths for form in ("distance", "reach")]
        return [*lengths, *self.numbers, *self.whole, *self.flags]

    def check(self, parameter_names: Iterable[str]) -> None:
        """Refuse a parameter that the adapter lacks, and a length that one setting gives in both forms."""
        names = list(parameter_names)
        for name in names:
            if name not in self.parameters:
                raise InputError(f"{self.name} has no parameter {name!r}; it takes {', '.join(self.parameters)}")
        for length in self.lengths:
            if f"{length}_distance" in names and f"{length}_reach" in names:
                raise InputError(f"{length}_distance and {length}_reach set the same length; give one of them")

    def check_setting(self, setting: Mapping[str, Any]) -> None:
        """`check`, and the values too. A negative distance, once squared, would pass for a positive one."""
        self.check(setting)
        for name, value in setting.items():
            if name in self.flags:
                if not isinstance(value, bool):
                    raise InputError(f"{name} must be true or false, not {value!r}")
            elif not check_number(name, value).is_integer() and name in self.whole:
                raise InputError(f"{name} must be a whole number, not {value!r}")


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
            whole=("gap_frames",),
            library="laptrack",
        ),
        Builtin(
            "trackpy",
            _HERE / "trackpy_linker.py",
            {"max_reach": _log(0.2, 2), "memory": _whole(0, 2)},
            lengths=("max",),
            whole=("memory",),
            flags=("adaptive",),
            library="trackpy",
        ),
        Builtin(
            "overlap",
            bundle.ROOT / "examples" / "overlap_tracker.py",
            {"iou_threshold": _log(0.01, 0.5), "min_cover": [0.05, 0.8], "min_balance": [0.1, 0.9]},
            numbers=("iou_threshold", "min_cover", "min_balance"),
            kind="function",
            entry="track",
        ),
    )
}
