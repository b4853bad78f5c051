"""The keys of a tracker or a segmentation, and the settings that they describe."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

from ..._util import limits
from ..._util.problems import InputError, within
from ...trackers.builtin import BUILTINS
from ...trackers.command import placeholders
from .schema import Config, unknown
from .search import TRIALS, resolve_search, sample

_PLACEHOLDERS = ("input", "output", "images", "dataset", "movie", "threads", "python")
_FOR_RUNNING = ("params", "settings", "search", "trials", "depends", "python", "conda", "memory_mb", "runs_per_job")
_FOR_FILES = ("pixel_size", "columns", "first_frame")


def resolve_tracker(where: str, tracker: Config) -> None:
    if "builtin" in tracker:
        _fill_builtin(where, tracker)
    _resolve(where, tracker, "results", "function", "linker", "command", "builtin")
    if "perfect_results" in tracker and not has_own_masks(tracker):
        raise InputError(f"{where}: is run on the perfect segmentation here, so it takes no perfect_results")
    if "command" not in tracker and (idle := [key for key in _FOR_FILES if key in tracker]):
        raise InputError(f"{where}: {idle[0]} is for what a command writes; for results, put it beside their path")
    if "builtin" in tracker:
        ends = [{name: ends[end] for name, ends in tracker.get("search", {}).items()} for end in ("low", "high")]
        with within(where):
            for setting, end in product(_listed_settings(tracker), ends):
                BUILTINS[tracker["builtin"]].check_setting(setting | end)


def resolve_segmentation(where: str, segmentation: Config) -> None:
    _resolve(where, segmentation, "path", "command")
    if not has_own_masks(segmentation):
        raise InputError(f"{where}: a segmenter starts from {{images}} and has no {{input}}")


def has_own_masks(program: Config) -> bool:
    return not (
        program.keys() & {"function", "linker", "builtin"} or "input" in placeholders(program.get("command", ""))
    )


def is_run(program: Config) -> bool:
    return not program.keys() & {"results", "path"}


def settings(program: Config) -> list[dict[str, Any]]:
    """Every combination of `settings`, the listed `params` and the trials of `search`, in the config's order."""
    trials = sample(program["search"], program["trials"]) if "search" in program else [{}]
    combinations = (listed | trial for listed, trial in product(_listed_settings(program), trials))
    return list({params_text(dict(sorted(params.items()))): params for params in combinations}.values())


def params_text(params: Mapping[str, Any]) -> str:
    return json.dumps(params, ensure_ascii=False)


def _listed_settings(program: Config) -> list[dict[str, Any]]:
    grid = _grid(program)
    return [
        setting | dict(zip(grid, values, strict=True))
        for setting in program.get("settings", [{}])
        for values in product(*grid.values())
    ]


def _grid(program: Config) -> dict[str, list[Any]]:
    return {key: value if isinstance(value, list) else [value] for key, value in program.get("params", {}).items()}


def _fill_builtin(where: str, tracker: Config) -> None:
    tracker["builtin"] = name = tracker["builtin"].strip().lower()
    if name not in BUILTINS:
        raise InputError(f"{where}.builtin: {unknown('built-in', name, BUILTINS)} There are {', '.join(BUILTINS)}.")
    builtin = BUILTINS[name]
    if not any(tracker.get(key) for key in ("params", "settings")):
        tracker.setdefault("search", dict(builtin.search))
    tracker.setdefault("timeout", builtin.timeout)
    tracker.setdefault("memory_mb", builtin.memory_mb)


def _resolve(where: str, program: Config, *kinds: str) -> None:
    """The first kind is the one that names finished files."""
    if sum(kind in program for kind in kinds) != 1:
        raise InputError(f"{where}: needs exactly one of {', '.join(kinds)}")
    if kinds[0] in program and (idle := [key for key in _FOR_RUNNING if program.get(key)]):
        raise InputError(f"{where}: {idle[0]} has no effect with {kinds[0]}, where nothing is run")
    if "python" in program and "conda" in program:
        raise InputError(f"{where}: has both python and conda; give one environment")
    if "search" in program:
        whole = BUILTINS[program["builtin"]].whole if "builtin" in program else ()
        program["search"] = resolve_search(f"{where}.search", program["search"], whole)
        program.setdefault("trials", TRIALS)
    elif "trials" in program:
        raise InputError(f"{where}: trials has no effect without search")
    grid, listed = _grid(program), program.get("settings", [{}])
    if empty := [key for key, values in grid.items() if not values]:
        raise InputError(f"{where}.params.{empty[0]}: must not be an empty list")
    count = len(listed) * prod(map(len, grid.values())) * program.get("trials", 1)
    limits.check(where, count, limits.GRID_SETTINGS, "settings")
    for setting in listed:
        names = Counter([*setting, *grid, *program.get("search", {})])
        if twice := [name for name, uses in names.items() if uses > 1]:
            raise InputError(f"{where}: {twice[0]} is set in more than one of params, settings and search")
        if "command" in program:
            _check_command(where, placeholders(program["command"]), list(names))


def _check_command(where: str, used: list[str], parameters: list[str]) -> None:
    if strange := [name for name in used if name not in (*_PLACEHOLDERS, *parameters)]:
        cause = unknown("placeholder", strange[0], (*_PLACEHOLDERS, *parameters))
        raise InputError(f"{where}.command: {cause} Write {{{{{strange[0]}}}}} for plain braces.")
    if clash := [name for name in parameters if name in _PLACEHOLDERS]:
        raise InputError(f"{where}.params: the name {clash[0]!r} is taken; choose another")
    if unused := [name for name in ("output", *parameters) if name not in used]:
        raise InputError(f"{where}.command: has no {{{unused[0]}}}")
