"""The config in its full form."""

import os
from collections.abc import Mapping
from typing import Any

from ..._util import limits
from ..._util.naming import ALL, IOU_STITCHER, PERFECT, POINT_STITCHER, thinned_name
from ..._util.problems import InputError
from ...trackers.command import placeholders
from .programs import has_own_masks, resolve_segmentation, resolve_tracker
from .schema import Config, conform, unknown


def resolve(given: Mapping[str, Any]) -> Config:
    """Sources become `{"path": ...}`, and every default is filled in."""
    config = conform(given)
    config["output"] = os.path.normpath(os.path.expanduser(config["output"]))
    if {"{", "}"} & set(config["output"]):
        raise InputError("config.output: Snakemake cannot write to a path with braces in it")
    for key in ("thresholds", "reaches"):
        config[key] = list(dict.fromkeys(map(float, config[key])))
        limits.check(f"config.{key}", len(config[key]), limits.GRID_SETTINGS, "settings")
    config["metrics"] = [name.strip().lower() for listed in config["metrics"] for name in listed.split(",")]
    config["rank_by"] = config["rank_by"].strip().lower()
    thinned = [thinned_name(name, n) for name, keys in config["datasets"].items() for n in keys["every"] if n > 1]
    _refuse_names("config.datasets", config["datasets"], ALL, *thinned)
    _refuse_names("config.trackers", config["trackers"], PERFECT, IOU_STITCHER)
    for name, tracker in config["trackers"].items():
        _resolve_tracker(f"config.trackers.{name}", tracker, config)
    for name, dataset in config["datasets"].items():
        _resolve_dataset(name, dataset, config)
    _check_baseline(config)
    return config


def trackers_of(config: Config, dataset: str) -> dict[str, Config]:
    return {
        name: tracker for name, tracker in config["trackers"].items() if dataset in tracker.get("datasets", [dataset])
    }


def _resolve_tracker(where: str, tracker: Config, config: Config) -> None:
    resolve_tracker(where, tracker)
    tracker |= {key: _source(tracker[key]) for key in ("results", "perfect_results") if key in tracker}
    for name in tracker.get("datasets", ()):
        if name not in config["datasets"]:
            raise InputError(f"{where}.datasets: {unknown('dataset', name, config['datasets'])}")


def _resolve_dataset(name: str, dataset: Config, config: Config) -> None:
    where = f"config.datasets.{name}"
    dataset.setdefault("missing_frames", config["missing_frames"])
    dataset["every"] = sorted({1, *dataset["every"]})
    dataset["truth"] = _source(dataset["truth"]) | ({"lineage": dataset.pop("lineage")} if "lineage" in dataset else {})
    dataset["segmentations"] = {key: _source(value) for key, value in dataset["segmentations"].items()}
    own_masks = [key for key, tracker in config["trackers"].items() if has_own_masks(tracker)]
    _refuse_names(f"{where}.segmentations", dataset["segmentations"], PERFECT, *own_masks)
    for key, segmentation in dataset["segmentations"].items():
        resolve_segmentation(f"{where}.segmentations.{key}", segmentation)
    for key, program in [*dataset["segmentations"].items(), *trackers_of(config, name).items()]:
        if "images" in placeholders(program.get("command", "")) and "images" not in dataset:
            raise InputError(f"{where}: has no images, which the command of {key} needs")


def _check_baseline(config: Config) -> None:
    baseline = config.get("baseline", IOU_STITCHER)
    if baseline not in (known := [*config["trackers"], IOU_STITCHER, POINT_STITCHER]):
        raise InputError(f"config.baseline: {unknown('tracker', baseline, known)}")
    if config["fail_if_worse"] and not config["trackers"].keys() - {baseline}:
        raise InputError(
            "config.fail_if_worse: there is no tracker to compare with the baseline, so it could never fail"
        )


def _source(value: str | Config) -> Config:
    return {"path": value} if isinstance(value, str) else value


def _refuse_names(where: str, names: Mapping[str, Any], *taken: str) -> None:
    for name in names:
        if name in taken or not name.strip():
            raise InputError(f"{where}: the name {name!r} is taken; choose another")
