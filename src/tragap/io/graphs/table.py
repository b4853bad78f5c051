"""Tables as people and tools save them: CSV with any of the usual separators, and Parquet."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.extras import require
from ..._util.problems import InputError, reading

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "-"}
_NUMBER = re.compile(r"[-+]?[0-9.,]*[0-9][0-9.,]*(e[-+]?[0-9]+)?", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # but #DIV/0! is a spreadsheet's broken cell
_KNOWN_NAME = re.compile(r"(\w+_)?(id|label|track|frame|parent|child|mother|daughter)|[lbeptzyx]")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass
class Table:
    """Columns by name, in lower case with underscores. With no header, they are named "0", "1" and so on."""

    source: Path
    columns: dict[str, Any]
    lines: Sequence[int]
    has_header: bool = True
    decimal_comma: bool = False
    doubled: Collection[str] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str) -> str | None:
        return next((name for name in names if name in self.columns), None)

    def where(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}" if len(self) else str(self.source)

    def real(self, name: str, *, blank: float | None = None) -> Array:
        """A column of numbers. An empty cell takes the value `blank`, or is refused."""
        cells = self._cells(name)
        try:
            values = np.array(cells, float)
        except (TypeError, ValueError):
            values = np.array([self._parse(name, row, cell) for row, cell in enumerate(cells)])
        if blank is not None:
            values[np.isnan(values)] = blank
        self._refuse(name, ~np.isfinite(values), "is not a number")
        return values

    def whole(self, name: str, *, blank: int | None = None, least: int | None = None) -> Array:
        cells = self._cells(name)
        try:
            exact = not isinstance(cells, np.ndarray) or cells.dtype.kind in "biu"
            values = np.array(cells, np.int64) if exact else self._rounded(name, blank)
        except InputError:
            raise
        except (ValueError, OverflowError):
            values = self._rounded(name, blank)
        if least is not None:
            self._refuse(name, values < least, f"is below {least}")
        return values

    def _rounded(self, name: str, blank: int | None) -> Array:
        values, cells = self.real(name, blank=blank), self.columns[name]
        self._refuse(name, (values != np.floor(values)) | (abs(values) > 2**53), "is not a whole number")
        if not isinstance(cells, np.ndarray) and any(cell.isdigit() for cell in cells):
            grouped = np.array([bool(_THOUSANDS.fullmatch(cell)) for cell in cells])
            self._refuse(name, grouped, "is ambiguous; write it with no thousands separator")
        return values.astype(np.int64)

    def _cells(self, name: str) -> Any:
        if name in self.doubled:
            raise InputError(f"{self.source}: has two columns named {name}")
        return self.columns[name]

    def _parse(self, name: str, row: int, cell: Any) -> float:
        text = str(cell).strip().lower()
        if text in ("true", "false"):
            return float(text == "true")
        try:
            return float("nan" if text in _BLANKS else text.replace(",", ".") if self.decimal_comma else text)
        except ValueError:
            raise self._error(name, row, "is not a number") from None

    def _refuse(self, name: str, bad: Array, cause: str) -> None:
        if bad.any():
            raise self._error(name, int(bad.argmax()), cause)

    def _error(self, name: str, row: int, cause: str) -> InputError:
        column = name if self.has_header else f"value {int(name) + 1}"
        return InputError(f"{self.where(row)}: {column} {str(self.columns[name][row])[:40]!r} {cause}")


def read_table(path: Path) -> Table:
    with reading(path):
        limits.check(path, path.stat().st_size, limits.TEXT_BYTES, "bytes")
        if path.suffix.lower() == ".parquet":
            return _read_parquet(path)
        return _read_text(path, path.read_text(encoding="utf-8-sig").split("\n"))


def _read_parquet(path: Path) -> Table:
    file = require("pyarrow.parquet", path).ParquetFile(path)
    limits.check(path, file.metadata.num_rows, limits.TEXT_BYTES // 10, "rows")
    stored = file.read(use_threads=False)
    columns = {_column_name(name): stored[name].to_numpy() for name in stored.column_names}
    return Table(path, columns, range(1, stored.num_rows + 1))


def _read_text(path: Path, text: list[str]) -> Table:
    numbers = [n for n, line in enumerate(text, 1) if line.strip(' \t,;"\xa0\x1a') and not _COMMENT.match(line)]
    lines = [text[n - 1].strip(" \xa0") for n in numbers]
    if not lines:
        return Table(path, {}, [], has_header=False)
    sample = lines[-9:]
    separator = next((mark for mark in ";\t,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")
    if separator == " " or (separator == "\t" and not re.search("[a-df-z]", lines[0], re.IGNORECASE)):
        separator, lines = " ", [" ".join(line.split()) for line in lines]
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    if len(rows) != len(lines):
        raise InputError(f"{path}: a quoted value runs over the end of its line")
    start = _first_data_row(rows)
    header, rows, numbers = rows[start - 1] if start else None, rows[start:], numbers[start:]
    if header is None and numbers[0] > 1:  # np.savetxt writes the header as a comment
        words = re.findall(r"[^#\s,;|]+", text[numbers[0] - 2])
        header = words if len(words) == _filled(rows[0]) and _known_names(words) > 1 else None
    width = _filled(header or rows[0])
    if set(map(len, rows)) - {width}:
        for number, row in zip(numbers, rows, strict=True):
            if len(row) < width or _filled(row) > width:
                raise InputError(f"{path}, line {number}: expected {width} values, found {_filled(row)}")
    names = [_column_name(cell) for cell in header[:width]] if header else [str(index) for index in range(width)]
    columns = {name: [row[index] for row in rows] for index, name in enumerate(names)}
    doubled = {name for name in columns if names.count(name) > 1}
    return Table(path, columns, numbers, header is not None, separator != ",", doubled)


def _first_data_row(rows: list[list[str]]) -> int:
    """Of the lines before the numbers begin, the header is the one most like it. Any above it are titles."""
    start = next((index for index, row in enumerate(rows) if _is_data(row)), None)
    if start is None:
        return 1
    if start < len(rows) - 1 and _filled(rows[start]) != _filled(rows[start + 1]) and not _is_data(rows[start + 1]):
        start += 2  # a title that starts with a number
    return 1 + max(range(start), key=lambda index: (_known_names(rows[index]), index), default=-1)


def _known_names(row: list[str]) -> int:
    return sum(bool(_KNOWN_NAME.fullmatch(_column_name(cell))) for cell in row)


def _is_data(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip().lower() not in _BLANKS]
    return bool(cells) and (
        bool(_NUMBER.fullmatch(cells[0])) or sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 1
    )


def _filled(row: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((index for index, cell in enumerate(row, 1) if cell.strip()), default=0)


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())
