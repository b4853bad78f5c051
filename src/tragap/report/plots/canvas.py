"""One small figure with a title and a key, and the look of each tracker."""

import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..._util.naming import PERFECT, STITCHERS

INK = "#333333"
# Okabe and Ito's colours, which colour-blind readers can tell apart, and then some of Paul Tol's.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#999933", "#882255", "#8C613C", "#AA4499"),
)
MOST_VECTOR_MOVIES = 300
STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",
    "svg.hashsalt": "tragap",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titley": 1.0,
    "backend": "svg",
}
_MARKERS = "osD^vPX<>p*h"
_DASHES = [(), (1, 1.2), (6, 1.5, 1, 1.5), (9, 2), (6, 1.5, 1, 1.5, 1, 1.5)]
_FINE_DIGITS = re.compile(r"(?<=\d\.\d\d)\d+| (?=\n)")
_WIDTH, _LINE = 4.3, 0.18  # inches: of a figure, and of a line of text

Key = Sequence[tuple[str, dict[str, Any]]]
"""The names in a legend, each with its line's style."""


class Looks:
    """A tracker has one colour and marker in every plot, and a segmentation has one pattern of dashes."""

    def __init__(self, trackers: Iterable[str], segmentations: Iterable[str]) -> None:
        self._trackers = [name for name in trackers if name not in STITCHERS]
        self._segmentations = [name for name in dict.fromkeys(segmentations) if name != PERFECT]

    def tracker(self, name: str) -> dict[str, Any]:
        place = self._trackers.index(name) + 1 if name in self._trackers else 0
        colour = COLOURS[(place - 1) % len(COLOURS)] if place else INK
        return {"color": colour, "marker": _MARKERS[place % len(_MARKERS)], "markersize": 4, "linewidth": 1.5}

    def segmentation(self, name: str) -> dict[str, Any]:
        if name == PERFECT:
            return {"dashes": (4, 2), "markerfacecolor": "white"} if self._segmentations else {}
        return {"dashes": _DASHES[self._segmentations.index(name) % len(_DASHES)]}

    def entry(self, segmentation: str, tracker: str) -> dict[str, Any]:
        return self.tracker(tracker) | self.segmentation(segmentation)

    def key(self, entries: Iterable[tuple[str, str]]) -> Key:
        segmentations, trackers = (dict.fromkeys(names) for names in zip(*entries, strict=True))
        grey = {"color": "#888888", "linewidth": 1.5}
        return [(name, self.tracker(name)) for name in trackers] + [
            (f"on {name}", grey | self.segmentation(name)) for name in segmentations
        ]


class Canvas:
    """Margins are fixed and the key is laid out here, since fitting either would take as long as the drawing."""

    def __init__(self, title: str, dataset: str, x: str, y: str, *, key: Key = (), height: float = 2.1) -> None:
        self._title = f"{title}: {dataset}"
        heading = textwrap.wrap(short(title, 90), 46)
        columns = 2 if all(len(name) <= 24 for name, _ in key) else 1
        lines = -(-len(key) // columns)
        left, below, above = 0.75 if y else 0.2, 0.55 + _LINE * lines, _LINE * (len(heading) + 1) + 0.2
        figure = self._figure = Figure((_WIDTH, total := below + height + above))
        self.axes: Any = figure.add_axes((left / _WIDTH, below / total, 1 - (left + 0.25) / _WIDTH, height / total))
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
            axis.set_label_coords(0, 0)  # or it would be placed by measuring every tick

        def write(x: float, y: float, text: str, **style: Any) -> None:
            figure.text(x, y, text, transform=figure.dpi_scale_trans, **style)

        for place, line in enumerate(heading, 1):
            write(0.08, total - place * _LINE, line, fontsize=10, fontweight="bold")
        write(0.08, total - (len(heading) + 1) * _LINE, short(dataset, 58), color="#555555")
        write((left + _WIDTH - 0.25) / 2, below - 0.42, short(x, 50), ha="center")
        write(0.06, below + height / 2, y, rotation=90, va="center")
        for place, (name, style) in enumerate(key):
            at, level = 0.12 + place // lines * _WIDTH / 2, _LINE * (lines - place % lines) - 0.05
            sample = [at, at + 0.16, at + 0.32], [level] * 3
            figure.add_artist(Line2D(*sample, markevery=[1], transform=figure.dpi_scale_trans, **style))
            write(at + 0.4, level - 0.045, short(name, 52))

    def whole_x(self) -> None:
        self.axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))

    def name_rows(self, names: Sequence[str]) -> None:
        """A row for each name, which stands above it, where a long name has room."""
        axes = self.axes
        axes.set_ylim(len(names) - 0.55, -0.75)
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
        for place, name in enumerate(names):
            axes.text(0.003, place - 0.3, short(name, 62), transform=axes.get_yaxis_transform(), fontsize=8)

    def svg(self) -> str:
        text = io.StringIO()
        metadata = {"Date": None, "Creator": None, "Title": short(self._title, 300)}
        FigureCanvasSVG(self._figure).print_svg(text, metadata=metadata)
        # A hundredth of a point is fine enough, and makes the file a third smaller.
        return re.sub(r"<(?:path|use) [^>]*>", lambda tag: _FINE_DIGITS.sub("", tag[0]), text.getvalue())


def rows_height(count: int) -> float:
    return 0.4 * count + 0.1


def short(text: str, most: int) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
