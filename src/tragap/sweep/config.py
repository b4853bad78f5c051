"""The config in its full form, checked in all that needs no look at the data."""

import json
import os
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from .._util import limits
from .._util.problems import InputError
from ..trackers.command import placeholders
from .records import ALL, PERFECT, STITCHER
from .schema import conform, unknown

Config = dict[str, Any]

_PLACEHOLDERS = ("input", "output", "images", "dataset", "movie", "threads", "python")


def resolve(given: Mapping[str, Any]) -> Config:
    """Sources become `{"path": ...}`, and every default is filled in."""
    config = conform(given)
    config["output"] = os.path.normpath(os.path.expanduser(config["output"]))
    if {"{", "}"} & set(config["output"]):
        raise InputError("config.output: Snakemake cannot write to a path with braces in it")
    config["thresholds"] = list(dict.fromkeys(map(float, config["thresholds"])))
    config["metrics"] = [name.strip().lower() for listed in config["metrics"] for name in listed.split(",")]
    limits.check("config.thresholds", len(config["thresholds"]), limits.GRID_SETTINGS, "settings")
    _refuse_names("config.datasets", config["datasets"], ALL)
    _refuse_names("config.trackers", config["trackers"], PERFECT, STITCHER)
    for name, tracker in config["trackers"].items():
        _resolve_tracker(f"config.trackers.{name}", tracker, config)
    own_masks = [name for name, tracker in config["trackers"].items() if has_own_masks(tracker)]
    for name, dataset in config["datasets"].items():
        where = f"config.datasets.{name}"
        dataset.setdefault("missing_frames", config["missing_frames"])
        dataset["truth"] = _source(dataset["truth"]) | (
            {"lineage": dataset.pop("lineage")} if "lineage" in dataset else {}
        )
        dataset["segmentations"] = {key: _source(value) for key, value in dataset["segmentations"].items()}
        _refuse_names(f"{where}.segmentations", dataset["segmentations"], PERFECT, *own_masks)
        for key, segmentation in dataset["segmentations"].items():
            _check_program(f"{where}.segmentations.{key}", segmentation, "path", "command")
            if takes_masks(segmentation):
                raise InputError(
                    f"{where}.segmentations.{key}: a segmenter starts from {{images}} and has no {{input}}"
                )
        for key, program in [*dataset["segmentations"].items(), *trackers_of(config, name).items()]:
            if "images" in placeholders(program.get("command", "")) and "images" not in dataset:
                raise InputError(f"{where}: has no images, which the command of {key} needs")
    return config


def trackers_of(config: Config, dataset: str) -> dict[str, Config]:
    return {
        name: tracker for name, tracker in config["trackers"].items() if dataset in tracker.get("datasets", [dataset])
    }


def takes_masks(program: Config) -> bool:
    return "function" in program or "input" in placeholders(program.get("command", ""))


def has_own_masks(tracker: Config) -> bool:
    return not takes_masks(tracker)


def settings(program: Config) -> Iterator[dict[str, Any]]:
    """Every combination of the listed parameters, in the config's order."""
    grid = _grid(program)
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return iter({params_text(params): params for params in combinations}.values())


def params_text(params: Mapping[str, Any]) -> str:
    return json.dumps(params, ensure_ascii=False)


def params_words(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in params.items())


def _grid(program: Config) -> dict[str, list[Any]]:
    return {key: value if isinstance(value, list) else [value] for key, value in program.get("params", {}).items()}


def _source(value: str | Config) -> Config:
    return {"path": value} if isinstance(value, str) else value


def _refuse_names(where: str, names: Mapping[str, Any], *taken: str) -> None:
    for name in names:
        if name in taken or not name.strip():
            raise InputError(f"{where}: the name {name!r} is taken; choose another")


def _resolve_tracker(where: str, tracker: Config, config: Config) -> None:
    _check_program(where, tracker, "results", "function", "command")
    if "perfect_results" in tracker and takes_masks(tracker):
        raise InputError(f"{where}: is run on the perfect segmentation here, so it takes no perfect_results")
    tracker |= {key: _source(tracker[key]) for key in ("results", "perfect_results") if key in tracker}
    for name in tracker.get("datasets", ()):
        if name not in config["datasets"]:
            raise InputError(f"{where}.datasets: {unknown('dataset', name, config['datasets'])}")


def _check_program(where: str, program: Config, *kinds: str) -> None:
    """The first kind is the one that names finished files."""
    if sum(kind in program for kind in kinds) != 1:
        raise InputError(f"{where}: needs exactly one of {', '.join(kinds)}")
    if kinds[0] in program and (idle := [key for key in ("params", "depends") if program.get(key)]):
        raise InputError(f"{where}: {idle[0]} has no effect with {kinds[0]}, where nothing is run")
    grid = _grid(program)
    if empty := [key for key, values in grid.items() if not values]:
        raise InputError(f"{where}.params.{empty[0]}: must not be an empty list")
    limits.check(f"{where}.params", prod(map(len, grid.values())), limits.GRID_SETTINGS, "settings")
    if "command" in program:
        used = placeholders(program["command"])
        if strange := [name for name in used if name not in (*_PLACEHOLDERS, *grid)]:
            cause = unknown("placeholder", strange[0], (*_PLACEHOLDERS, *grid))
            raise InputError(f"{where}.command: {cause} Write {{{{{strange[0]}}}}} for plain braces.")
        if clash := [name for name in grid if name in _PLACEHOLDERS]:
            raise InputError(f"{where}.params: the name {clash[0]!r} is taken; choose another")
        if unused := [name for name in ("output", *grid) if name not in used]:
            raise InputError(f"{where}.command: has no {{{unused[0]}}}")
