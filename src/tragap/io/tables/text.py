"""Text tables as people and tools save them. The first lines give the layout; the rest is read a block at a time."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO

import numpy as np
from charset_normalizer import from_bytes

from ..._util.arrays import Array, join
from ..._util.problems import InputError
from . import columns

BLANK = np.iinfo(np.int64).min  # stands for an empty cell; text becomes infinity
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "-", "[]"}
_WORDS = {"true": "1", "false": "0"} | dict.fromkeys(_BLANKS, str(BLANK))
_NUMBER = re.compile(r"[-+]?[0-9.,]*[0-9][0-9.,]*(e[-+]?[0-9]+)?", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # but #DIV/0! is a spreadsheet's broken cell
_UNIT = re.compile(rf"-?|[(\[].*[)\]]|{columns.UNITS}", re.IGNORECASE)
_THREE_ZEROS = [re.compile(r"\.000(?![0-9])"), re.compile(",000(?![0-9])")]  # two, since a fixed start is found faster
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the first that fits is taken
_HEAD_LINES = 100
_BLOCK_CHARACTERS = 1 << 20


class TextFile:
    def __init__(self, path: Path, mapping: Mapping[str, str | None]) -> None:
        self.path, self._mapping = path, mapping
        with path.open("rb") as file:
            head = file.read(1 << 14) + file.readline(1 << 14)
        head += bytes(len(head) % 2)  # so that no character is cut in two
        found = from_bytes(head, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        self._encoding = min((name for match in found for name in match.could_be_from_charset), key=_ENCODINGS.index)
        self.names: list[str] = []
        self.first_row: Sequence[str] = ()  # of a table with no header
        self.has_header, self.separator, self._skipped = False, " ", 0
        self._read_head()

    @cached_property
    def has_three_zeros(self) -> bool:
        """Anywhere after a point or comma, as in a thousand written 1.000."""
        return any(pattern.search(text) for _, text in self._blocks() for pattern in _THREE_ZEROS)

    def _open(self) -> IO[str]:
        return self.path.open(encoding=self._encoding.replace("utf_8", "utf_8_sig"), errors="replace")

    def _read_head(self) -> None:
        head: list[tuple[int, str]] = []
        above, size = "", 0
        with self._open() as file:
            for number, line in enumerate(file, 1):
                if _has_content(line):
                    head.append((number, line))
                    size += len(line)
                elif not head and line.strip():
                    above = line
                if len(head) == _HEAD_LINES:
                    break
        self.estimated_rows = len(head) if len(head) < _HEAD_LINES else self.path.stat().st_size * len(head) // size
        if not head:
            return
        numbers, lines = zip(*head, strict=True)
        sample = lines[-9:]
        self.separator = next((mark for mark in ";\t,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")
        if self.separator == "\t" and not re.search("[a-df-z]", lines[0], re.IGNORECASE):
            self.separator = " "
        rows = self._split(numbers, lines)
        header, start = self._find_header(rows)
        if header is None:  # np.savetxt writes the header as a comment
            words = re.findall(r"[^#\s,;|]+", above)
            header = words if len(words) == _filled(rows[0]) and self._known(words) > 1 else None
        self.has_header, self._skipped = header is not None, numbers[start - 1] if start else 0
        if header is None:
            self.first_row = rows[0]
            self.names = [f"value {n + 1}" for n in range(_filled(rows[0]))]
        else:  # a last column may have no name
            self.names = header[: max(_filled(header), min(map(_filled, rows[start:]), default=0))]

    def _find_header(self, rows: list[list[str]]) -> tuple[list[str] | None, int]:
        """The names, and the first row of data. Of the lines before the numbers, the header is the one most like it."""
        start = next((index for index, row in enumerate(rows) if _is_data(row)), len(rows))
        if start < len(rows) - 1 and _filled(rows[start]) != _filled(rows[start + 1]) and not _is_data(rows[start + 1]):
            start += 2  # a title that starts with a number
        if not start:
            return None, 0
        if start == len(rows) and not any(map(self._known, rows)):
            return rows[0], 1
        at = max(
            range(start), key=lambda index: (self._known(rows[index]), -index if self._known(rows[index]) else index)
        )
        if at and self._known(_overlaid(rows[at - 1], rows[at])) > self._known(rows[at]) and not rows[at][0].strip():
            at -= 1
        header = rows[at]
        # TrackMate repeats its names in other words, Mastodon splits them over two lines, and both add the units.
        while at + 1 < start and not any(_NUMBER.fullmatch(cell.strip()) for cell in rows[at + 1]):
            pairs = [(upper, lower.strip()) for upper, lower in zip_longest(header, rows[at + 1], fillvalue="")]
            if all(_UNIT.fullmatch(lower) for _, lower in pairs):
                header = [f"{upper} ({unit})" if (unit := lower.strip("()[]-")) else upper for upper, lower in pairs]
            elif self._known(merged := _overlaid(header, rows[at + 1])) > self._known(header):
                header = merged
            elif not self._known(rows[at + 1]):
                break
            at += 1
        return header, at + 1

    def _known(self, names: list[str]) -> int:
        return len(columns.assign(names, self._mapping))

    def _split(self, numbers: Sequence[int], lines: Sequence[str]) -> list[list[str]]:
        tidy = (" ".join(line.split()) if self.separator == " " else line.strip(" \xa0\n") for line in lines)
        rows = list(csv.reader(tidy, delimiter=self.separator, skipinitialspace=True, strict=True))
        if len(rows) != len(lines):
            number = next((n for n, line in zip(numbers, lines, strict=True) if line.count('"') % 2), numbers[0])
            raise InputError(f"{self.path}, line {number}: a quoted value runs over the end of its line")
        return rows

    def _blocks(self) -> Iterator[tuple[int, str]]:
        """The text under the header, in whole lines, with the number of each block's first."""
        with self._open() as file:
            number, size = 1 + sum(1 for _ in islice(file, self._skipped)), 1 << 12
            while text := file.read(size) + file.readline():
                text = text.removesuffix("\n")
                yield number, text
                number, size = number + text.count("\n") + 1, min(16 * size, _BLOCK_CHARACTERS)

    def _rows(self, first: int, text: str) -> tuple[list[int], list[list[str]]]:
        lines = text.split("\n")
        numbers = [number for number, line in enumerate(lines, first) if _has_content(line)]
        rows, width = self._split(numbers, [lines[number - first] for number in numbers]), len(self.names)
        if set(map(len, rows)) - {width}:
            for number, row in zip(numbers, rows, strict=True):
                if len(row) < width or _filled(row) > width:
                    raise InputError(f"{self.path}, line {number}: expected {width} values, found {_filled(row)}")
        return numbers, rows

    def cells(self, column: int) -> Iterator[str]:
        return (row[column].strip() for block in self._blocks() for row in self._rows(*block)[1])

    def load(self, wanted: Sequence[int]) -> tuple[Array, dict[int, Array]]:
        """Each row's line number, and some columns as numbers."""
        lines: list[Array] = []
        parts: dict[int, list[Array]] = {column: [] for column in wanted}
        kinds: dict[int, np.dtype] = {}
        for first, text in self._blocks():
            if block := kinds and self._read_plain(text, kinds):
                lines.append(np.arange(first, first + len(block[wanted[0]])))
            else:
                numbers, rows = self._rows(first, text)
                lines.append(np.array(numbers, np.int64))
                block = {column: self._numbers([row[column] for row in rows]) for column in wanted}
                kinds = {column: values.dtype for column, values in block.items()}
            for column, values in block.items():
                parts[column].append(values)
        return join(lines), {column: _joined(parts.pop(column)) for column in wanted}

    def _read_plain(self, text: str, kinds: dict[int, np.dtype]) -> dict[int, Array]:
        """The quick way, for a block that holds numbers of the same kinds as the last and nothing odd."""
        mark = self.separator
        if "#" in text or not text.strip():
            return {}
        text = f"\n{text}\n" if mark == "," else f"\n{text}\n".replace(",", ".")
        if block := self._parse_plain(text, kinds):
            return block
        for gap in (mark + mark, mark + mark, mark + "\n", "\n" + mark) if mark != " " else ():
            text = text.replace(gap, f"{gap[0]}{BLANK}{gap[1]}")
        return self._parse_plain(text, kinds)

    def _parse_plain(self, text: str, kinds: dict[int, np.dtype]) -> dict[int, Array]:
        lines, mark = text[1:-1].split("\n"), self.separator
        dtype = [(str(column), kinds.get(column, "U1")) for column in range(len(self.names))]
        try:
            rows = np.loadtxt(lines, dtype, comments=None, delimiter=mark.strip(" ") or None, quotechar='"', ndmin=1)
        except ValueError:
            return {}
        block = {column: rows[str(column)].copy() for column in kinds}
        has_empty_row = np.all([values == BLANK for values in block.values()], axis=0).any()
        return {} if len(rows) != len(lines) or has_empty_row else block

    def _numbers(self, cells: list[str]) -> Array:
        with suppress(ValueError, OverflowError):
            return np.array(cells, np.int64)
        return parse_numbers(cells if self.separator == "," else [cell.replace(",", ".") for cell in cells])


def parse_numbers(cells: Sequence[str]) -> Array:
    """Integers if every cell is one, else floats."""
    cells = [_WORDS.get(cell.strip().lower(), cell) for cell in cells]
    for kind in (np.int64, float):
        with suppress(ValueError, OverflowError):
            return np.array(cells, kind)
    return np.array([_number_or_infinity(cell) for cell in cells])


def _number_or_infinity(cell: str) -> float:
    try:
        return float(cell.strip().removeprefix("[").removesuffix("]").replace("−", "-"))  # napari's parents are lists
    except ValueError:
        return np.inf


def _joined(parts: list[Array]) -> Array:
    return np.concatenate(parts) if parts else np.zeros(0, np.int64)


def _overlaid(upper: list[str], lower: list[str]) -> list[str]:
    return [below.strip() or above for above, below in zip_longest(upper, lower, fillvalue="")]


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t,;"\xa0\x1a\n')) and not _COMMENT.match(line)


def _is_data(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip().lower() not in _BLANKS]
    return bool(cells) and (
        bool(_NUMBER.fullmatch(cells[0])) or sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 1
    )


def _filled(row: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((index for index, cell in enumerate(row, 1) if cell.strip()), default=0)
