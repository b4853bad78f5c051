"""A dataset's plots, as SVG. Colour stands for the segmentation and the line's dashes for the tracker."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..measures.aogm import OPERATIONS
from ..sweep.details import Details
from ..sweep.merging import Dataset, Setting, mean
from ..sweep.ranking import Row
from ..sweep.records import PERFECT, STITCHER
from .sentences import number, setting_name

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


def plots_of(
    dataset: Dataset, details: list[Details], comparisons: list[Row], weights: dict[str, float], margin: float
) -> list[Plot]:
    with mpl.rc_context(mpl.rcParamsDefault | _STYLE | {"backend": "svg"}):
        return list(_plots(dataset, details, [row for row in comparisons if row["pairs"]], weights, margin))


def _plots(
    dataset: Dataset, details: list[Details], compared: list[Row], weights: dict[str, float], margin: float
) -> Iterator[Plot]:
    if not details:
        return
    yield Plot(
        "thresholds",
        "TRA against threshold",
        "The stitcher's mean (thick) and each movie (thin). Other trackers have no threshold and are level lines.",
        _thresholds(dataset, details),
    )
    yield Plot(
        "losses",
        "Where the score is lost",
        "1 − TRA at the best setting, split into the six weighted operations. The first three are errors in the masks; "
        "each missed or merged cell also brings missing links.",
        _losses(details, weights),
    )
    if compared:
        yield Plot(
            "differences",
            "Tracker minus stitcher",
            "A dot for each movie, at held-out settings, with the mean and its 95% interval. Right of zero, the "
            f"tracker is ahead. The grey band is the margin of {margin:g}.",
            _differences(compared, margin),
        )
    yield Plot(
        "by_length",
        "Complete tracks by length",
        "The share of true lineage stretches of each length that are followed without an error.",
        _by_length(dataset, details),
    )
    yield Plot(
        "over_time",
        "Errors over time",
        "The weighted cost of the errors in each frame, averaged over the movies that have that frame.",
        _over_time(dataset, details),
    )


def _thresholds(dataset: Dataset, details: list[Details]) -> str:
    axes, lines = _axes(2.3, len(details), "IoU threshold", "TRA"), []
    for best in (detail.setting for detail in details):
        style = _style(dataset, best)
        if best.tracker != STITCHER:
            lines.append(axes.axhline(best.mean("tra"), **style))
            continue
        swept = sorted(dataset.settings[best.segmentation, STITCHER], key=lambda setting: setting.threshold or 0)
        x = [setting.threshold for setting in swept]
        movies = np.array([[outcome["tra"] for outcome in setting.outcomes] for setting in swept])
        # One line with breaks draws far faster than a line for each movie.
        broken = np.tile([*x, np.nan], movies.shape[1]), np.vstack([movies, movies[0] * np.nan]).T.ravel()
        thin = {"linewidth": 0.6, "alpha": 0.4, "rasterized": movies.shape[1] > _MOST_VECTOR_MOVIES}
        axes.plot(*broken, color=style["color"], marker="_" if len(x) == 1 else "", **thin)
        lines += axes.plot(x, movies.mean(axis=1), marker="o", markersize=4, **style)
    return _svg(axes, lines, _names(details))


def _losses(details: list[Details], weights: dict[str, float]) -> str:
    axes = _rows(_names(details), 3, "TRA lost")
    left, bars = np.zeros(len(details)), []
    for kind, colour in _OPERATION_COLOURS.items():
        share = [
            mean(
                [
                    weights[kind] * outcome[kind] / max(outcome["aogm"], outcome["aogm_0"])
                    for outcome in d.setting.outcomes
                ]
            )
            for d in details
        ]
        bars.append(axes.barh(range(len(details)), share, 0.38, left, color=colour, edgecolor="white", linewidth=0.4))
        left += share
    for place, total in enumerate(left):
        axes.text(total, place, f" {number(total)}", va="center", fontsize=9)
    axes.set_xlim(0, 1.25 * left.max() or 1)
    return _svg(axes, bars, [f"{OPERATIONS[kind]} ({kind})" for kind in _OPERATION_COLOURS], columns=2)


def _differences(rows: list[Row], margin: float) -> str:
    names = [_short(f"{row['tracker']} on {row['segmentation']}", 34) + f": {row['verdict']}" for row in rows]
    axes = _rows(names, 0, "difference in TRA")
    axes.axvspan(-margin, margin, color="#e4e4e4", linewidth=0)
    axes.axvline(0, color="#888888", linewidth=0.8)
    for place, row in enumerate(rows):
        movies = [fork["tra"] - baseline["tra"] for baseline, fork in row["pairs"]]
        dots = {"color": BLUE, "alpha": 0.55, "markersize": 4, "rasterized": len(movies) > _MOST_VECTOR_MOVIES}
        axes.plot(movies, np.full(len(movies), place + 0.2), "o", **dots)
        axes.plot(
            [row["low"], row["difference"], row["high"]],
            [place - 0.05] * 3,
            "D-",
            color=_INK,
            markevery=[1],
            markersize=5,
        )
    return _svg(axes)


def _by_length(dataset: Dataset, details: list[Details]) -> str:
    axes, lines = _axes(2.0, len(details), "length in frames", "share without an error", whole_x=True), []
    for detail in details:
        correct, total = detail.by_length.T
        lines += axes.plot(
            1 + np.arange(len(total)), correct / np.where(total, total, np.nan), **_style(dataset, detail.setting)
        )
    axes.set_ylim(-0.02, 1.02)
    return _svg(axes, lines, _names(details))


def _over_time(dataset: Dataset, details: list[Details]) -> str:
    axes, lines = _axes(2.0, len(details), "frame", "cost", whole_x=True), []
    for detail in details:
        movies = (np.array(detail.frames)[:, None] > np.arange(max(detail.frames))).sum(axis=0)
        cost = np.bincount(detail.errors["frame"], detail.errors["cost"], len(movies))
        lines += axes.plot(cost / movies, **_style(dataset, detail.setting) | {"linewidth": 1.3})
    axes.set_ylim(bottom=0)
    return _svg(axes, lines, _names(details))


def _style(dataset: Dataset, setting: Setting) -> dict[str, Any]:
    segmentations, trackers = (list(dict.fromkeys(names)) for names in zip(*dataset.settings, strict=True))
    colours = [BLUE, ORANGE, GREEN, PINK, SKY, RED]
    colour = (
        _INK
        if setting.segmentation == PERFECT
        else colours[(segmentations.index(setting.segmentation) - 1) % len(colours)]
    )
    dashes = () if setting.tracker == STITCHER else _DASHES[(trackers.index(setting.tracker) - 1) % len(_DASHES)]
    return {"color": colour, "dashes": dashes, "linewidth": 1.8}


def _names(details: list[Details]) -> list[str]:
    return [_short(setting_name(detail.setting), 46) for detail in details]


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
