"""CSV text in which no cell can be taken for a formula."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def csv_text(table: "pd.DataFrame", *, header: bool = True) -> str:
    """Text that a spreadsheet would evaluate gets a leading apostrophe."""
    text = {
        name: column.map({value: _as_text(value) for value in column.unique()})
        for name, column in table.items()
        if column.dtype.kind == "O"
    }
    return table.assign(**text).to_csv(index=False, header=header, lineterminator="\n")


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith((*"=+-@\t\r",)) else value
