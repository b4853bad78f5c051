"""A table as templates/parts.html shows it. Each cell has its text, and the plain values that are copied and sorted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..words import number, params_words


@dataclass(frozen=True)
class Column:
    title: str
    names: Sequence[str]  # of the plain columns that it stands for
    kind: str = "number"  # a class of the style sheet
    small: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class Cell:
    text: str
    values: Sequence[Any]
    small: str = ""
    kind: str = ""
    heat: float = 0  # from 0 to 1: how strongly it is shaded
    marks: Sequence[tuple[str, float, float]] = ()  # a drawing: each part's class, and its ends from 0 to 1
    incidents: dict[str, str] = field(default_factory=dict)  # the filter that it links to

    @property
    def plain(self) -> list[Any]:
        return [None if pd.isna(v) else v.item() if isinstance(v, np.generic) else v for v in self.values]


@dataclass(frozen=True)
class Table:
    name: str  # of the file that it saves as
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


TRACKER = Column("Tracker", ["tracker", "params"], "tracker")


def named(title: str) -> Column:
    return Column(title, [title.lower()], "text")


def text(value: str, **more: Any) -> Cell:
    return Cell(value, [value], **more)


def score(value: float, **more: Any) -> Cell:
    return Cell(number(value), [value], **more)


def rank(value: Any) -> Cell:
    return Cell("" if pd.isna(value) else str(value), [value])


def tracker_cell(row: Mapping[str, Any]) -> Cell:
    return Cell(row["tracker"], [row["tracker"], row["params"]], params_words(row["params"]))
