"""The sweep that runs when no config is given, on simulated movies."""

import json
from typing import Any

from .._util import atomic, bundle
from . import layout
from .config import Config
from .config_file import read_config_file
from .store import Store

_MOVIES = ("01", "02", "03", "04")
# What limits each: the masks, the links, and the masks again.
_DATASETS: dict[str, dict[str, Any]] = {
    "simulated-slow-cells": {"shape": (24, 200, 240), "cells": 26, "radius": 10, "speed": 0.9, "flaws": 0.14},
    "simulated-fast-cells": {"shape": (24, 200, 240), "cells": 44, "radius": 7, "speed": 4.2, "flaws": 0.004},
    "simulated-3d": {"shape": (14, 24, 96, 96), "cells": 22, "radius": 6, "speed": 1.6, "flaws": 0.02},
}


def config() -> Config:
    return read_config_file(bundle.ROOT / "config" / "demo.yaml")


def simulate(resolved: Config, store: Store) -> Config:
    """Write the movies unless they are there, and return the config with their place filled in."""
    from ..simulation import write_movie

    folder = store.root / "simulated"
    for seed, (dataset, recipe) in enumerate(_DATASETS.items()):
        if not (folder / dataset).exists():
            with atomic.writing(folder / dataset, store.root / layout.SCRATCH) as draft:
                for number, movie in enumerate(_MOVIES):
                    write_movie(draft, movie, seed=100 * seed + number, **recipe)
    text = json.dumps(resolved)
    for word, place in (("SIMULATED", folder), ("EXAMPLES", bundle.ROOT / "examples")):
        text = text.replace(f'"{word}/', json.dumps(f"{place}/")[:-1])
    return dict(json.loads(text))
