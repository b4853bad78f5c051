"""The sweep that runs when no config is given, on simulated movies."""

import json
from pathlib import Path
from typing import Any

from .._util import bundle
from . import layout
from .config.file import read_config_file

_MOVIES = ("01", "02", "03", "04")
# What limits each: the masks, the links, the masks again, and the links between points.
_DATASETS: dict[str, dict[str, Any]] = {
    "simulated-slow-cells": {"shape": (24, 200, 240), "cells": 26, "radius": 10, "speed": 0.9, "flaws": 0.14},
    "simulated-fast-cells": {"shape": (24, 200, 240), "cells": 44, "radius": 7, "speed": 4.2, "flaws": 0.004},
    "simulated-3d": {"shape": (14, 24, 96, 96), "cells": 22, "radius": 6, "speed": 1.6, "flaws": 0.02},
    "simulated-points": {"shape": (24, 200, 240), "cells": 40, "radius": 8, "speed": 2.0, "flaws": 0.01},
}


def config() -> dict[str, Any]:
    return read_config_file(bundle.ROOT / "config" / "demo.yaml")


def located(resolved: dict[str, Any], root: Path) -> dict[str, Any]:
    """The config with the places of the movies and the examples filled in."""
    text = json.dumps(resolved)
    for word, place in (("SIMULATED", root / layout.SIMULATED), ("EXAMPLES", bundle.ROOT / "examples")):
        text = text.replace(f'"{word}/', json.dumps(f"{place}/")[:-1])
    return dict(json.loads(text))


def simulate(dataset: str, folder: Path) -> None:
    from ..simulation import write_movie, write_points

    write, seed = write_points if dataset.endswith("points") else write_movie, 100 * list(_DATASETS).index(dataset)
    folder.mkdir()
    for number, movie in enumerate(_MOVIES):
        write(folder, movie, seed=seed + number, **_DATASETS[dataset])
