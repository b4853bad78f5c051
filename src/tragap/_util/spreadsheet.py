"""CSV text in which no cell can be taken for a formula."""

import csv
import io
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """Text that a spreadsheet would evaluate gets a leading apostrophe."""
    lines = [",".join(map(_quoted, table.columns))] if header else []
    lines += map(",".join, zip(*(_cells(column) for _, column in table.items()), strict=True))
    return "\n".join([*lines, ""])


def _cells(column: pd.Series) -> list[str]:
    """Each distinct value is formatted once, which on a list of errors is several times quicker than `to_csv`."""
    import numpy as np

    codes, distinct = column.factorize()
    as_cell: Any = (lambda value: _quoted(_as_text(value))) if column.dtype.kind == "O" else str
    return list(np.array([*map(as_cell, distinct.tolist()), ""], object)[codes].tolist())  # a missing one has code -1


def _quoted(value: Any) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerow([value, ""])
    return text.getvalue().removesuffix(",\r\n")


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith((*"=+-@\t\r",)) else value
