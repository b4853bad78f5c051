"""`tragap init`: a config for the challenge datasets in a folder, or for one that the run will download."""

import os
import re
from argparse import Namespace
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from .._util.problems import InputError, check_choice
from ..io import challenge
from ..trackers.builtin import BUILTINS

_PARTLY_ANNOTATED = ("Fluo-N3DL-DRO", "Fluo-N3DL-TRIC", "Fluo-N3DL-TRIF")
_DATASETS = (
    *("BF-C2DL-HSC", "BF-C2DL-MuSC", "DIC-C2DH-HeLa", "Fluo-C2DL-Huh7", "Fluo-C2DL-MSC", "Fluo-C3DH-A549"),
    *("Fluo-C3DH-A549-SIM", "Fluo-C3DH-H157", "Fluo-C3DL-MDA231", "Fluo-N2DH-GOWT1", "Fluo-N2DH-SIM+"),
    *("Fluo-N2DL-HeLa", "Fluo-N3DH-CE", "Fluo-N3DH-CHO", "Fluo-N3DH-SIM+", "PhC-C2DH-U373", "PhC-C2DL-PSC"),
    *_PARTLY_ANNOTATED,
)
_URL = "https://data.celltrackingchallenge.net/training-datasets/{}.zip"
_TERMS = """\
# The run downloads data of the Cell Tracking Challenge. Read its terms of use first:
# https://celltrackingchallenge.net/datasets/
# A publication must cite the challenge, and use outside the challenge may need permission."""


def run(options: Namespace) -> int:
    builtins = _builtins(options.trackers or [])
    comments = ["# Run it from this working directory with: tragap run FILE"]
    if options.folder.is_dir():
        datasets, trackers = _in_folder(options.folder)
    else:
        name = _challenge_name(str(options.folder))
        datasets, trackers = {name: _download(name)}, {}
        comments += [
            _TERMS,
            "# Most of its datasets come with imperfect masks too. To link those as well, add to the dataset:",
            f'#   segmentations: {{err_seg: "{name}/{{movie}}_ERR_SEG"}}',
        ]
    config = {"output": "results", "datasets": datasets}
    if trackers or builtins:
        config["trackers"] = trackers | builtins
    print(*comments, yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=1000), sep="\n", end="")
    return 0


def _builtins(given: list[str]) -> dict[str, Any]:
    names = " ".join(given).lower().replace(",", " ").split()
    for name in names:
        check_choice("built-in tracker", name, BUILTINS)
    return {name: {"builtin": name} for name in names}


def _challenge_name(given: str) -> str:
    known = {name.lower(): name for name in _DATASETS}
    if given.lower() not in known:
        hints = [f"; did you mean {known[near]}?" for near in get_close_matches(given.lower(), known, 1)]
        raise InputError(f"{given}: no such folder, nor a dataset of the Cell Tracking Challenge{''.join(hints)}")
    return known[given.lower()]


def _download(name: str) -> dict[str, Any]:
    """Only what every archive holds, since a path that matches nothing would stop the run."""
    paths = {"truth": f"{name}/{{movie}}_GT/TRA", "images": f"{name}/{{movie}}"}
    return {"url": _URL.format(name)} | paths | _annotation(Path("/", name))


def _annotation(folder: Path) -> dict[str, Any]:
    """What the challenge left unannotated in the dataset that the folder is named after."""
    sparse = {"sparse": True} if folder.resolve().name in _PARTLY_ANNOTATED else {}
    return {"border": challenge.border_of(folder)} | sparse


def _in_folder(root: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The datasets, and a tracker for the finished results that lie beside them."""
    found = _find(root)
    if not found:
        raise InputError(f"{root}: holds no Cell Tracking Challenge dataset (a folder such as 01_GT/TRA)")
    names = _names(list(found))
    results: dict[str, list[str]] = {}
    for folder, movies in found.items():
        if _all_have(folder, movies, "{movie}_RES"):
            place = folder.parent / "{dataset}" if folder.name == names[folder] else folder
            results.setdefault(str(place / "{movie}_RES"), []).append(names[folder])
    trackers = {}
    for number, (pattern, datasets) in enumerate(results.items(), 1):
        tracker = {"results": pattern} | ({"datasets": datasets} if len(datasets) < len(found) else {})
        trackers["res" if number == 1 else f"res-{number}"] = tracker
    return {names[folder]: _dataset(folder, movies) for folder, movies in found.items()}, trackers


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

    dataset = present({"truth": "{movie}_GT/TRA", "images": "{movie}"}) | _annotation(folder)
    segmentations = present({"err_seg": "{movie}_ERR_SEG"})
    silver = folder / "{movie}_ST" / "SEG"
    if all(challenge.outlines_beside(folder / f"{m}_GT" / "TRA") == folder / f"{m}_ST" / "SEG" for m in movies):
        dataset["outlines"] = segmentations["silver"] = str(silver)
    return dataset | ({"segmentations": segmentations} if segmentations else {})


def _all_have(folder: Path, movies: list[str], pattern: str) -> bool:
    return all((folder / pattern.replace("{movie}", movie)).is_dir() for movie in movies)
