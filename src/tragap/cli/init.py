"""`tragap init`: a config for the datasets in a folder."""

import os
import re
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from .._util.problems import InputError
from ..io import challenge


def run(options: Namespace) -> int:
    if not options.folder.is_dir():
        raise InputError(f"{options.folder}: no such folder")
    found = _find(options.folder)
    if not found:
        raise InputError(f"{options.folder}: holds no Cell Tracking Challenge dataset (a folder such as 01_GT/TRA)")
    names = _names(list(found))
    config: dict[str, Any] = {"output": "results", "datasets": {}}
    results: dict[str, list[str]] = {}
    for folder, movies in found.items():
        config["datasets"][names[folder]] = _dataset(folder, movies)
        if _all_have(folder, movies, "{movie}_RES"):
            place = folder.parent / "{dataset}" if folder.name == names[folder] else folder
            results.setdefault(str(place / "{movie}_RES"), []).append(names[folder])
    for number, (pattern, datasets) in enumerate(results.items(), 1):
        tracker = {"results": pattern} | ({"datasets": datasets} if len(datasets) < len(found) else {})
        config.setdefault("trackers", {})["res" if number == 1 else f"res-{number}"] = tracker
    print("# Run it from this working directory with: tragap run FILE")
    print(yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=1000), end="")
    return 0


def _find(root: Path) -> dict[Path, list[str]]:
    """Each folder that holds `NN_GT/TRA`, with its `NN`."""
    found, seen = {}, set()
    for parent, folders, _ in os.walk(root, followlinks=True):
        fresh = os.path.realpath(parent) not in seen
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if fresh and not re.search(r"^\.|^__MACOSX|\.(zarr|geff)$", name))
        if movies := [name[:-3] for name in folders if name.endswith("_GT") and Path(parent, name, "TRA").is_dir()]:
            found[Path(parent)] = movies
            folders[:] = [name for name in folders if name.partition("_")[0] not in movies]
    return found


def _names(folders: list[Path]) -> dict[Path, str]:
    """A folder's own name, or as much of its path as tells it from the others."""
    names = {folder: folder.resolve().name for folder in folders}
    uses = Counter(["all", *names.values()])
    return {
        folder: name if uses[name] == 1 else "-".join((*folder.parts[:-1], name)).strip("/-")
        for folder, name in names.items()
    }


def _dataset(folder: Path, movies: list[str]) -> dict[str, Any]:
    def present(patterns: dict[str, str]) -> dict[str, Any]:
        return {key: str(folder / pattern) for key, pattern in patterns.items() if _all_have(folder, movies, pattern)}

    dataset = present({"truth": "{movie}_GT/TRA", "images": "{movie}"})
    dataset["border"] = challenge.border_of(folder)
    segmentations = present({"err_seg": "{movie}_ERR_SEG"})
    silver = folder / "{movie}_ST" / "SEG"
    if all(challenge.outlines_beside(folder / f"{m}_GT" / "TRA") == folder / f"{m}_ST" / "SEG" for m in movies):
        dataset["outlines"] = segmentations["silver"] = str(silver)
    return dataset | ({"segmentations": segmentations} if segmentations else {})


def _all_have(folder: Path, movies: list[str], pattern: str) -> bool:
    return all((folder / pattern.replace("{movie}", movie)).is_dir() for movie in movies)
