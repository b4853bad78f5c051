"""Puts the report, and the best settings' tracks, in the output folder."""

import os
from functools import partial

from .._util import atomic
from ..analysis.tuning import best_settings
from ..report import files
from ..report.sweep import RowKey
from ..sweep import layout
from ..sweep.jobs.exporting import write_tracking
from ..sweep.ledger import Ledger
from ..sweep.store import Store
from ..sweep.tasks import Done, Outcomes
from ..trackers.states import signature
from .results import open_sweep


def write_report(store: Store) -> None:
    """All files are drafted before the first is put in place."""
    from ..report.build import build

    with atomic.temporary(store.scratch) as drafts:
        built = build(open_sweep(store.root), drafts)
        Ledger(store).claim(name for name in built.files if name not in files.FINALS)
        for name in built.files:
            (store.root / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(drafts / name, store.root / name)
    gate = f"{built.gate}\n" if built.gate else ""
    store.save(layout.SUMMARY, built.summary + gate)
    store.save(layout.GATE, gate)


def write_tracks(store: Store) -> Outcomes:
    sweep, ledger = open_sweep(store.root), Ledger(store)
    best = sweep.scores[sweep.scores["status"] == "ok"].merge(best_settings(sweep.scores, sweep.config["rank_by"]))
    keys = [RowKey(*row) for row in best[list(RowKey._fields)].itertuples(index=False)]
    folders = {layout.tracks(*key[:-1]): key for key in keys}
    ledger.claim(f"{folder}/" for folder in folders)
    for folder, key in folders.items():
        result = sweep.result(key)
        ledger.fill(folder, partial(write_tracking, result.measured, result.matched))  # type: ignore[attr-defined]
    return {folder: Done(folder, signature(str(store.root / folder))) for folder in folders}
