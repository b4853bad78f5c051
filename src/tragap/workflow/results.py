"""A finished sweep as the report and the viewer take it."""

import json
from pathlib import Path

import pandas as pd

from .._util.problems import InputError
from ..report.sweep import Sweep
from ..sweep import layout
from ..sweep.jobs.collecting import Collected
from ..sweep.store import Store
from .stored_results import StoredResults
from .tidy import Tidy


def open_sweep(output: str | Path) -> Sweep:
    store = Store(Path(output))
    receipts = [name for name in store.names_in(layout.COLLECTED) if name.endswith(".done.json")]
    collected: Collected | None = store.load(receipts[-1], Collected) if receipts else None
    if collected is None:
        raise InputError(f"{output}: holds no finished sweep; give the output folder of one, or run it again")
    plan, tidy = collected.plan, Tidy(store, collected)
    inputs = [
        (movie.dataset, movie.name, role, source.path, source.fingerprint)
        for movie in plan.movies
        for role, source in movie.inputs.items()
    ]
    return Sweep(
        config=json.loads(plan.config),
        simulated=plan.simulated,
        output=str(output),
        scores=tidy.scores(),
        movies=tidy.movies(),
        inputs=pd.DataFrame(inputs, columns=["dataset", "movie", "role", "path", "fingerprint"]),
        timings=tidy.timings(),
        result=StoredResults(store, collected, tidy.origins).result,
    )
