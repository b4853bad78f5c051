"""A dataset's plots, as SVG. Colour stands for the segmentation and the line's dashes for the tracker."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .details import Details
from .findings import Findings

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
_INK = "#333333"
_DASHES = [(5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 2.5), (10, 2), (6, 1.5, 1, 1.5, 1, 1.5)]
_OPERATION_COLOURS = {"fn": BLUE, "ns": SKY, "fp": GREEN, "ea": ORANGE, "ed": RED, "ec": YELLOW}
_WIDTH, _LINE = 4.3, 0.18  # inches: of a figure, and of a line of its legend
_MOST_VECTOR_MOVIES = 300
_STYLE: Any = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",
    "svg.hashsalt": "tragap",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titley": 1.0,
    "legend.frameon": False,
}


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


def plots_of(findings: Findings, details: Details) -> list[Plot]:
    if details.by_length.empty:
        return []
    caption = "The share of true lineage stretches of each length that are followed without an error."
    with mpl.rc_context(mpl.rcParamsDefault | _STYLE | {"backend": "svg"}):
        curves = details.by_length.groupby(["tracker", "segmentation"], sort=False)
        axes, lines, names = _axes(2.0, len(curves), "length in frames", "share without an error", whole_x=True), [], []
        for (tracker, segmentation), rows in curves:
            lines += axes.plot(rows["length"], rows["correct"] / rows["total"])
            names.append(_short(f"{tracker} on {segmentation}", 46))
        return [Plot("by_length", "Complete tracks by length", caption, _svg(axes, lines, names))]


def _short(text: str, most: int) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _axes(height: float, legend_lines: int, x: str, y: str, *, whole_x: bool = False) -> Any:
    """Margins are fixed, since fitting them would draw each figure twice."""
    left, below = 0.78 if y else 0.2, 0.55 + _LINE * legend_lines + 0.1 * bool(legend_lines)
    figure = Figure((_WIDTH, total := height + below + 0.1))
    axes = figure.add_axes((left / _WIDTH, below / total, (_WIDTH - left - 0.25) / _WIDTH, height / total))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole_x))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    figure.text((left + _WIDTH - 0.25) / 2 / _WIDTH, (below - 0.43) / total, x, ha="center")
    figure.text(0.02, (below + height / 2) / total, y, rotation=90, va="center")
    return axes


def _rows(names: Sequence[str], legend_lines: int, x: str) -> Any:
    """A row for each name, which stands above it, where a long name has room."""
    axes = _axes(0.5 * len(names) + 0.1, legend_lines, x, "")
    axes.set_ylim(len(names) - 0.55, -0.7)
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    backdrop = {"facecolor": "white", "linewidth": 0, "pad": 1, "alpha": 0.85}
    for place, name in enumerate(names):
        axes.text(0.003, place - 0.32, name, transform=axes.get_yaxis_transform(), fontsize=9, bbox=backdrop)
    return axes


def _svg(axes: Any, handles: Sequence[Any] = (), labels: Sequence[str] = (), columns: int = 1) -> str:
    if handles:
        spacing = {"labelspacing": 0.4, "handlelength": 2.6 if columns == 1 else 1, "columnspacing": 1}
        axes.figure.legend(handles, labels, loc="lower left", ncols=columns, fontsize=9, **spacing)
    text = io.StringIO()
    FigureCanvasSVG(axes.figure).print_svg(text, metadata={"Date": None, "Creator": None})
    return text.getvalue()
