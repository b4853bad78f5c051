"""A table whose columns are asked for by their roles. Opening it reads only its first lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.extras import require
from ..._util.problems import InputError, reading
from . import columns
from .text import BLANK, TextFile, parse_numbers

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


class ParquetFile:
    has_header, has_three_zeros, separator = True, False, ""
    first_row: Sequence[str] = ()

    def __init__(self, path: Path) -> None:
        self._file = require("pyarrow.parquet", path).ParquetFile(path)
        self.names: list[str] = self._file.schema_arrow.names
        self.estimated_rows: int = self._file.metadata.num_rows
        limits.check(path, self.estimated_rows, limits.TEXT_BYTES // 10, "rows")

    def _column(self, column: int) -> Array:
        return np.asarray(self._file.read([self.names[column]], use_threads=False).column(0).to_numpy())

    def cells(self, column: int) -> Iterator[str]:
        return map(str, self._column(column))

    def load(self, wanted: Sequence[int]) -> tuple[Array, dict[int, Array]]:
        return np.arange(1, self.estimated_rows + 1), {column: _numbers(self._column(column)) for column in wanted}


def _numbers(values: Array) -> Array:
    if values.dtype.kind not in "biuf":
        return parse_numbers(list(map(str, values)))
    return values.astype(float if values.dtype.kind == "f" else np.int64, copy=False)


class Table:
    def __init__(self, source: Path, mapping: Mapping[str, str | None]) -> None:
        with reading(source):
            limits.check(source, source.stat().st_size, limits.TEXT_BYTES, "bytes")
            self._file = ParquetFile(source) if source.suffix.lower() == ".parquet" else TextFile(source, mapping)
        self.source, self.mapping, self.names = source, mapping, self._file.names
        self.has_header, self.estimated_rows = self._file.has_header, self._file.estimated_rows
        self.roles = columns.assign(self.names, mapping) if self.has_header or mapping else {}
        self._values: dict[int, Array] = {}

    def has(self, *roles: str) -> bool:
        return all(role in self.roles for role in roles)

    def find(self, *roles: str) -> str | None:
        return next((role for role in roles if role in self.roles), None)

    def name(self, role: str) -> str:
        return self.names[self.roles[role][0]].strip()

    def key(self, role: str) -> str:
        return columns.key(self.name(role)) if self.has(role) else ""

    def described(self) -> str:
        return f"the columns {', '.join(self.names)[:200]}" if self.has_header else f"{len(self.names)} values"

    def starts_with_integers(self) -> bool:
        values = parse_numbers(self._file.first_row)
        return bool((np.isfinite(values) & (values == np.floor(values))).all())

    @cached_property
    def _lines(self) -> Array:
        return self._load({column for role, found in self.roles.items() if role != "relationship" for column in found})

    def _load(self, wanted: set[int]) -> Array:
        with reading(self.source):
            lines, values = self._file.load(sorted(wanted))
        self._values |= values
        return lines

    def release(self) -> None:
        """Forget the columns, which may be large, but not the line numbers that messages need."""
        self._values = {}

    def __len__(self) -> int:
        return len(self._lines)

    def where(self, row: int) -> str:
        return self.places([row])[0] if len(self) else str(self.source)

    def places(self, rows: list[int]) -> list[str]:
        start = f"{self.source}, {'line' if isinstance(self._file, TextFile) else 'row'} "
        return [start + str(line) for line in self._lines[rows].tolist()]

    def text(self, role: str) -> Array:
        with reading(self.source):
            return np.array(list(self._file.cells(self.roles[role][0])), str)

    def column(self, column: int) -> Array:
        """Any column as it was parsed: `BLANK` or NaN where it is empty, and infinite where it holds text."""
        if not len(self):  # which loads every column that has a role
            return np.zeros(0, np.int64)
        if column not in self._values:
            self._load({column})
        return self._values[column]

    def _of(self, role: str) -> tuple[Array, Array]:
        """A role's values, and where they are empty."""
        values, *others = map(self.column, self.roles[role])
        for column, other in zip(self.roles[role][1:], others, strict=True):
            if (differ := (values != other) & ~(_is_blank(values) & _is_blank(other))).any():
                raise InputError(
                    f"{self.where(int(differ.argmax()))}: the two columns {self.name(role)} and {self.names[column]} "
                    f"differ; keep one, or choose it with columns, as {role}=NAME"
                )
        return values, _is_blank(values)

    def real(self, role: str) -> Array:
        values, empty = self._of(role)
        self._refuse(role, empty | ~np.isfinite(values), "is not a number")
        # Where commas do not part the cells, 640 and 1.280 may both be whole numbers.
        if values.dtype.kind == "f" and self._file.separator not in ("", ",") and 0 < values.max(initial=0) < 1000:
            is_whole = values == np.floor(values)
            if is_whole.mean() > 0.1 and not is_whole.all() and (values == values.round(3)).all():
                self._refuse_thousands(role)
        return values.astype(float, copy=False)

    def whole(self, role: str, *, blank: int | None = None, least: int | None = None) -> Array:
        """A column of integers. An empty cell takes the value `blank`, or is refused."""
        values, empty = self._of(role)
        if blank is None:
            self._refuse(role, empty, "is not a number")
        elif empty.any():
            values = np.where(empty, blank, values)
        if values.dtype.kind == "f":
            self._refuse(role, ~np.isfinite(values), "is not a number")
            self._refuse(role, (values != np.floor(values)) | (abs(values) > 2**53), "is not a whole number")
            if values.max(initial=0) < 1000 and self._file.has_three_zeros:
                self._refuse_thousands(role)
            values = values.astype(np.int64)
        if least is not None:
            self._refuse(role, values < least, f"is below {least}")
        return values

    def _refuse_thousands(self, role: str) -> None:
        cells = self.text(role).tolist()
        grouped = np.array([bool(_THOUSANDS.fullmatch(cell)) for cell in cells])
        if any(cell.isdigit() for cell in cells) and grouped.sum() == sum("." in cell or "," in cell for cell in cells):
            self._refuse(role, grouped, "is ambiguous; write it with no thousands separator")

    def _refuse(self, role: str, bad: Array, cause: str) -> None:
        if bad.any():
            row = int(bad.argmax())
            cell = next(islice(self._file.cells(self.roles[role][0]), row, None))
            raise InputError(f"{self.where(row)}: {self.name(role)} {cell[:40]!r} {cause}")


def _is_blank(values: Array) -> Array:
    return np.asarray((values == BLANK) | (values != values))


def open_tables(paths: Sequence[Path], mapping: Mapping[str, str | None]) -> list[Table]:
    """Tables that are read together. Each column that the user names must be in one of them."""
    tables = [Table(path, mapping) for path in paths]
    for role, name in mapping.items():
        if name and not any(columns.named(table.names, name) for table in tables):
            raise InputError(f"{paths[0]}: has no column {name!r} to take as {role}, only {tables[0].described()}")
    return tables
