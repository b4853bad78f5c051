"""The table of errors, with where each lies and why it arose."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .._util.arrays import Array, follow
from ..pixels.tables import Objects
from .causes import CAUSES, causes_of
from .errors import KINDS, costs_of, frames_of, list_errors
from .pairing import Pairing

if TYPE_CHECKING:
    import pandas as pd


def error_table(p: Pairing, truth_objects: Objects, result_centre: Array, weights: Mapping[str, float]) -> pd.DataFrame:
    import pandas as pd

    errors = list_errors(p, truth_objects)

    def optional(values: Array, missing: Array) -> pd.arrays.IntegerArray:
        small = not values.size or values.max() < 1 << 63
        return pd.arrays.IntegerArray(values.astype(np.int64 if small else np.uint64), missing)

    def labels(truth: Array, result: Array, prefix: str = "") -> dict[str, object]:
        return {
            prefix + name: optional(follow(graph.labels, follow(graph.track, vertex), 0), vertex < 0)
            for name, graph, vertex in (("gt_label", p.truth, truth), ("pred_label", p.result, result))
        }

    centres = np.concatenate([truth_objects.centre, result_centre])
    position = centres[np.where(errors.truth >= 0, errors.truth, len(p.truth) + errors.result)].round(2)
    frame = frames_of(p, errors.truth, errors.result)
    before = frames_of(p, errors.truth_before, errors.result_before)
    columns: dict[str, Any] = {
        "kind": np.array(KINDS)[errors.kind],
        "frame": frame,
        **labels(errors.truth, errors.result),
        "z": position[:, 0] if position.shape[1] == 3 else np.full(len(position), np.nan),
        "y": position[:, -2],
        "x": position[:, -1],
        "previous_frame": optional(before, before < 0),
        **labels(errors.truth_before, errors.result_before, "previous_"),
        "cost": costs_of(errors, weights),
        "cause": np.array([*CAUSES, np.nan], object)[causes_of(p, errors)],
    }
    order = np.lexsort((*position.T[::-1], errors.kind, frame))
    return pd.DataFrame({name: column[order] for name, column in columns.items()}, copy=False)
