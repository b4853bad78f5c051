"""A table of scores as users bring it: a DataFrame, or a scores.csv that a spreadsheet may have saved again."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from .._util.arrays import Array
from .._util.problems import InputError, check_choice, reading
from .names import ROW

_TEXT = [*ROW, "status", "note", "role"]
_BLANKS = ["", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "-"]
_TITLE_LINES = 20
_SPREADSHEET_GUARD = re.compile(r"^'(?= *[-=+@])")


def tidy(scores: pd.DataFrame | Path, measure: str, optional: Sequence[str]) -> pd.DataFrame:
    """Names as text and scores as numbers, with only the columns that are asked for."""
    numbers = list(dict.fromkeys([measure, *optional]))
    source = str(scores) if isinstance(scores, Path) else "the scores"
    table = _read(scores, numbers) if isinstance(scores, Path) else scores
    if missing := [name for name in ROW if name not in table]:
        raise InputError(f"{source}: no column {missing[0]}; a table of scores needs {', '.join(ROW)} and a measure")
    if measure not in table:
        raise InputError(f"{source}: no column {measure}; add it to the sweep's metrics, or rank by another score")
    if doubled := [name for name in table.columns[table.columns.duplicated()] if name in (*_TEXT, *numbers)]:
        raise InputError(f"{source}: two columns are named {doubled[0]}")
    names = pd.DataFrame({name: _text(table[name], name) for name in _TEXT if name in table})
    blank = names[ROW[:-1]].eq("").to_numpy()
    kept = ~blank.all(axis=1) | table[measure].notna().to_numpy()
    if (unnamed := blank.any(axis=1) & kept).any():
        row = int(unnamed.argmax())
        raise InputError(f"{source}: row {row + 1} of the table has no {ROW[blank[row].argmax()]}")
    if not kept.any():
        raise InputError(f"{source}: there are no rows")
    if not kept.all():
        table, names = table[kept], names[kept]
    columns = {name: _numbers(table[name], names, source) for name in numbers if name in table}
    return names.assign(**columns)


def _read(path: Path, numbers: list[str]) -> pd.DataFrame:
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            separator, header = _header(path, file)
            return pd.read_csv(
                file,
                sep=separator,
                header=None,
                names=range(len(header)),
                index_col=False,
                usecols=[place for place, name in enumerate(header) if name in (*_TEXT, *numbers)],
                dtype={place: "category" for place, name in enumerate(header) if name in _TEXT},
                keep_default_na=False,  # a movie may be named NA
                na_values={place: _BLANKS for place, name in enumerate(header) if name in numbers},
                skipinitialspace=True,
            ).rename(columns=header.__getitem__)
        except UnicodeDecodeError:
            raise InputError(f"{path}: is not UTF-8 text; save it as CSV UTF-8") from None


def _header(path: Path, lines: Iterable[str]) -> tuple[str, list[str]]:
    """The separator and the column names, from the first line that holds them. Any lines above it are titles."""
    for line in islice(lines, _TITLE_LINES):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if sum(name in names for name in ROW) > 2:
                return separator, names
    raise InputError(f"{path}: no header with the columns {', '.join(ROW)}; is this a sweep's scores.csv?")


def _text(column: pd.Series, name: str) -> pd.Categorical:
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # settings given as mappings
        codes, values = pd.factorize(column.map(str))
    cleaned = [*(_SPREADSHEET_GUARD.sub("", str(value).strip()).strip() for value in values), ""]
    if name == "status":
        cleaned = [value.lower() or "ok" for value in cleaned]
        for value in cleaned:
            check_choice("status", value, ("ok", "failed"))
    merged, categories = pd.factorize(np.array(cleaned, object))
    return pd.Categorical.from_codes(merged[codes], categories)


def _numbers(column: pd.Series, names: pd.DataFrame, source: str) -> Array:
    given = column
    if column.dtype.kind not in "iuf":
        # No score reaches a thousand, so a comma in one is a decimal comma.
        given = column.astype("string").str.strip().str.replace(",", ".").str.replace("−", "-")
        given = given.mask(given.isin(_BLANKS))
    values = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    bad = given.notna().to_numpy() & ~np.isfinite(values)
    if bad.any():
        row = int(bad.argmax())
        where = ", ".join(f"{name} {names[name].iat[row]}" for name in ROW)
        raise InputError(f"{source}: {column.name} {str(column.iat[row])[:40]!r} is not a number ({where})")
    return given.to_numpy(object, na_value=np.nan).astype(float) if given is not column else values
