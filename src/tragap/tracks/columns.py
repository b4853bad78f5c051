"""The columns of a DataFrame of detections as arrays, checked. An error names the row by its position."""

from typing import TYPE_CHECKING

import numpy as np

from .._util import limits
from .._util.arrays import Array
from .._util.problems import InputError
from .points import FARTHEST

if TYPE_CHECKING:
    import pandas as pd


def frames_of(table: pd.DataFrame) -> Array:
    frame = _whole(table, "t", 0)
    limits.check_movie("the detections", int(frame.max(initial=0)) + 1, ())
    return frame.astype(np.int64, copy=False)


def labels_of(table: pd.DataFrame) -> Array:
    return _whole(table, "label", 1).astype(np.uint64)


def positions_of(table: pd.DataFrame) -> Array:
    axes = "zyx" if "z" in table else "yx"
    position = np.empty((len(table), len(axes)))
    for name, values in zip(axes, position.T, strict=True):
        values[:] = _numbers(table, name)
        _check(table, name, abs(values) < FARTHEST, "which is no position")
    return position


def _whole(table: pd.DataFrame, name: str, least: int) -> Array:
    values = _numbers(table, name)
    fits = values >= least
    if values.dtype.kind == "f":
        fits &= (values == np.floor(values)) & (values < 2.0**64)
    _check(table, name, fits, f"but must be a whole number of {least} or more")
    return values


def _numbers(table: pd.DataFrame, name: str) -> Array:
    """NaN stands for whatever is no number."""
    import pandas as pd

    if (count := list(table.columns).count(name)) != 1:
        found = ", ".join(map(str, table.columns))[:200] or "none"
        raise InputError(
            f"the detections have {count or 'no'} column{'s' * (count > 1)} {name}; they need t and (z,) y, x, "
            f"or t and label with masks, but their columns are {found}"
        )
    column = table[name]
    if column.dtype.kind in "mMc":
        raise InputError(f"the detections' {name} must be plain numbers, not {column.dtype}")
    if column.dtype.kind not in "iuf":
        column = pd.to_numeric(column.astype(object), errors="coerce")
    is_whole = column.dtype.kind in "iu" and not column.hasnans
    return np.asarray(column.to_numpy() if is_whole else column.to_numpy(float, na_value=np.nan))


def _check(table: pd.DataFrame, name: str, fits: Array, fault: str) -> None:
    if not fits.all():
        row = int(fits.argmin())
        value = table[name].iloc[row]
        shown = "NaN" if isinstance(value, float | np.floating) and value != value else value
        raise InputError(f"row {row} of the detections: {name} is {shown}, {fault}")
