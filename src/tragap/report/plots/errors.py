"""Plots of the errors at each tracker's best setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from ...measures.causes import CAUSES
from ..words import number
from .canvas import Canvas, rows_height
from .plot import ENTRY, Plot, Subject

# Blues and green for the masks, grey for what is no fault, and warm colours for the links.
_CAUSE_COLOURS = dict(
    zip(CAUSES, ("#0072B2", "#56B4E9", "#009E73", "#999999", "#E69F00", "#8C613C", "#D55E00", "#CC79A7"), strict=True)
)


def losses(subject: Subject) -> Iterator[Plot]:
    title, entries = "Where the score is lost", subject.entries
    lost = np.zeros((len(entries), len(CAUSES)))
    for row in subject.details.causes.itertuples():
        lost[entries.index((row.segmentation, row.tracker)), list(CAUSES).index(row.cause)] = row.tra_lost
    present = [cause for cause, column in zip(CAUSES, lost.T, strict=True) if column.any()]
    key = [(cause, {"color": _CAUSE_COLOURS[cause], "linewidth": 7, "solid_capstyle": "butt"}) for cause in present]
    canvas = Canvas(title, subject.name, "TRA lost", "", key=key, height=rows_height(len(entries)))
    right = np.nan_to_num(lost).cumsum(axis=1)
    rows, causes = (lost > 0).nonzero()
    bars = [
        [(x, row + y) for x, y in ((end - width, -0.17), (end, -0.17), (end, 0.2), (end - width, 0.2))]
        for row, end, width in zip(rows, right[rows, causes], lost[rows, causes], strict=True)
    ]
    canvas.axes.add_collection(PolyCollection(bars, facecolors=np.array([*_CAUSE_COLOURS.values()])[causes].tolist()))
    for place, total in enumerate(right[:, -1]):
        canvas.axes.text(total, place + 0.14, f" {number(total)}", fontsize=8)
    canvas.axes.set_xlim(0, 1.2 * right.max() or 1)
    canvas.name_rows([f"{tracker} on {segmentation}" for segmentation, tracker in entries])
    caption = "1 − TRA at the best setting, by cause. Blue and green are errors in the masks, which no linker can undo."
    yield Plot("losses", title, caption, canvas.svg())


def by_length(subject: Subject) -> Iterator[Plot]:
    title = "Complete tracks by length"
    canvas = _lines(subject, title, "length in frames", "share without an error")
    for entry, rows in subject.details.by_length.groupby(ENTRY, sort=False):
        length, correct, total = rows[["length", "correct", "total"]].to_numpy(float).T
        canvas.axes.plot(length, correct / np.where(total, total, np.nan), **_style(subject, entry, len(rows)))
    canvas.axes.set_ylim(-0.03, 1.03)
    caption = "The share of true lineage stretches of each length that are followed without an error."
    yield Plot("by_length", title, caption, canvas.svg())


def over_time(subject: Subject) -> Iterator[Plot]:
    title, errors, lengths = "Errors over time", subject.details.errors, np.array([*subject.details.frames.values()])
    canvas = _lines(subject, title, "frame", "cost")
    rows, frame, cost = errors.groupby(ENTRY).indices, errors["frame"].to_numpy(int), errors["cost"].to_numpy(float)
    # A result of points may go on after its truth has ended.
    movies = (lengths[:, None] > np.arange(max(lengths.max(), frame.max(initial=0) + 1))).sum(axis=0).clip(1)
    for entry in subject.entries:
        own = rows.get(entry, [])
        style = _style(subject, entry, len(movies)) | {"linewidth": 1.1}
        canvas.axes.plot(np.bincount(frame[own], cost[own], len(movies)) / movies, **style)
    caption = "The cost of the errors in each frame, averaged over the movies that have that frame."
    yield Plot("over_time", title, caption, canvas.svg())


def _lines(subject: Subject, title: str, x: str, y: str) -> Canvas:
    canvas = Canvas(title, subject.name, x, y, key=subject.looks.key(subject.entries))
    canvas.whole_x()
    return canvas


def _style(subject: Subject, entry: tuple[str, str], points: int) -> dict[str, Any]:
    """A few markers along the line, staggered so that those of lines that coincide can all be seen."""
    step = 1 + points // 4
    return subject.looks.entry(*entry) | {"markevery": (subject.entries.index(entry) * (1 + step // 7) % step, step)}
