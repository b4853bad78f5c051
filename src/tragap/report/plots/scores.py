"""Plots of the measure that ranks: against the settings, against the baseline, and against the frame interval."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from ..._util.file_names import slug
from ...analysis.scores import Key
from ..boards import STAR, starred
from .canvas import INK, MOST_VECTOR_MOVIES, Canvas, rows_height, short
from .plot import ENTRY, Plot, Subject

_STITCHER_AXES = {"iou_threshold": "IoU threshold", "reach": "reach, in spacings"}
_MOST_CATEGORIES = 8


def thresholds(subject: Subject) -> Iterator[Plot]:
    """A dataset has both stitchers where only some of its segmentations are points."""
    settings, measure = subject.settings, subject.findings.rank_by
    stitched = settings[(settings["role"] == "stitcher") & settings["complete"]]
    level = settings[(settings["role"] != "stitcher") & settings["best"]]
    for place, (stitcher, swept) in enumerate(stitched.groupby("tracker", sort=False)):
        (parameter,) = json.loads(swept["params"].iat[0])
        title = f"{subject.measure} against the stitcher's {'reach' if parameter == 'reach' else 'threshold'}"
        key = subject.looks.key(pd.concat([swept, level])[ENTRY].itertuples(index=False, name=None))
        canvas = Canvas(title, subject.name, _STITCHER_AXES[parameter], subject.measure, key=key)
        scores = subject.findings.scores
        for segmentation in swept["segmentation"].unique():
            grid, style = (
                scores.grids[Key(subject.name, segmentation, stitcher)],
                subject.looks.entry(segmentation, stitcher),
            )
            x = np.array([json.loads(params)[parameter] for params in grid.params])[grid.complete]
            order = np.argsort(x)
            movies = scores.column(measure)[grid.rows[:, grid.complete]][:, order]
            # One line with breaks draws far faster than a line for each movie.
            broken = np.tile([*x[order], np.nan], len(movies)), np.c_[movies, np.full(len(movies), np.nan)].ravel()
            thin = {"linewidth": 0.5, "alpha": 0.3, "rasterized": len(movies) > MOST_VECTOR_MOVIES}
            canvas.axes.plot(*broken, **style | thin | {"marker": "_" if len(x) == 1 else ""})
            canvas.axes.plot(x[order], pd.DataFrame(movies).mean().to_numpy(), **style)
        for index, row in enumerate(level.itertuples()):
            style = subject.looks.entry(row.segmentation, row.tracker) | {"markevery": [1], "linewidth": 1.2}
            across = canvas.axes.get_yaxis_transform()
            canvas.axes.plot(
                [0, (index + 1) / (len(level) + 1), 1], [getattr(row, measure)] * 3, transform=across, **style
            )
        caption = "The stitcher's mean (thick) and each movie (thin). Other trackers are level lines at their best."
        yield Plot("reaches" if place else "thresholds", title, caption, canvas.svg())


def differences(subject: Subject) -> Iterator[Plot]:
    findings = subject.findings
    compared = subject.rows(findings.comparisons)
    if (compared := compared[compared["movies"] > 0]).empty:
        return
    title, margin = "Tracker minus baseline", findings.margin
    canvas = Canvas(title, subject.name, f"difference in {subject.measure}", "", height=rows_height(len(compared)))
    axes, movies = canvas.axes, subject.rows(findings.pairs).groupby(ENTRY)["difference"]
    axes.axvspan(-margin, margin, color="#e4e4e4", linewidth=0)
    axes.axvline(0, color="#aaaaaa", linewidth=0.8)
    for place, row in enumerate(compared.itertuples()):
        each, style = movies.get_group((row.segmentation, row.tracker)).to_numpy(), subject.looks.tracker(row.tracker)
        dots = {"alpha": 0.55, "markersize": 3, "linewidth": 0, "rasterized": len(each) > MOST_VECTOR_MOVIES}
        axes.plot(each, np.full(len(each), place + 0.2), **style | dots)
        axes.plot([row.low, row.difference, row.high], [place - 0.05] * 3, markevery=[1], **style | {"markersize": 5})
    canvas.name_rows(
        [
            f"{short(row.tracker, 18)} on {short(row.segmentation, 14)}: {starred(row.verdict)}"
            for row in compared.itertuples()
        ]
    )
    caption = (
        "A mark for each movie, at held-out settings, below the mean and its 95% interval. Right of zero, the tracker "
        f"is ahead. The grey band is the margin of {margin:g}."
    )
    star = f" {STAR}" if any(starred(verdict) != verdict for verdict in compared["verdict"]) else ""
    yield Plot("differences", title, caption + star, canvas.svg())


def intervals(subject: Subject) -> Iterator[Plot]:
    rows = subject.rows(subject.findings.intervals)
    if not (lines := [(entry, line) for entry, line in rows.groupby(ENTRY, sort=False) if entry in subject.entries]):
        return
    title = f"{subject.measure} against the frame interval"
    key = subject.looks.key(entry for entry, _ in lines)
    canvas = Canvas(title, subject.name, "one frame kept in", subject.measure, key=key)
    for entry, line in lines:
        canvas.axes.plot(*line[["every", "value"]].to_numpy(float).T, **subject.looks.entry(*entry))
    canvas.axes.set_xticks(rows["every"].unique())
    caption = "Each tracker when frames are dropped, tuned anew for each interval and scored at held-out settings."
    yield Plot("intervals", title, caption, canvas.svg())


def parameters(subject: Subject) -> Iterator[Plot]:
    settings = subject.settings
    for tracker, rows in settings[settings["role"] != "stitcher"].groupby("tracker", sort=False):
        params = [json.loads(text) for text in rows["params"]]
        for name in dict.fromkeys(name for setting in params for name in setting):
            tried = rows.assign(value=pd.Series([setting.get(name) for setting in params], rows.index, object))
            if tried["value"].map(json.dumps).groupby(tried["segmentation"]).nunique().max() > 1:
                yield _parameter(subject, tracker, name, tried[tried["value"].notna()])


def _parameter(subject: Subject, tracker: str, name: str, rows: pd.DataFrame) -> Plot:
    title, measure = f"{tracker}: {subject.measure} against {name}", subject.findings.rank_by
    chosen: dict[str, Any] = {"marker": "o", "markersize": 11, "color": INK, "fillstyle": "none", "linewidth": 0}
    failed: dict[str, Any] = {"marker": "x", "color": "#D55E00", "linewidth": 0}
    styles = {
        segmentation: subject.looks.entry(segmentation, tracker) | {"linewidth": 0, "dashes": (), "marker": marker}
        for segmentation, marker in zip(rows["segmentation"].unique(), "osD^v" * len(rows), strict=False)
    }
    key = [*((f"on {segmentation}", style) for segmentation, style in styles.items()), ("chosen", chosen)]
    key += [] if rows["complete"].all() else [("failed", failed)]
    canvas = Canvas(title, subject.name, name, subject.measure, key=key)
    axes, y = canvas.axes, rows[measure].to_numpy(float)
    x = _positions(axes, list(rows["value"]))
    for segmentation, style in styles.items():
        own = (rows["segmentation"] == segmentation).to_numpy()
        axes.plot(x[own], y[own], **style)
    axes.plot(x[rows["best"]], y[rows["best"]], **chosen)
    lost = x[~rows["complete"]]
    axes.plot(lost, np.full(len(lost), 0.03), transform=axes.get_xaxis_transform(), **failed)
    axes.margins(0.07)
    caption = "A mark for each setting, as the mean over movies. Its other parameters may differ too."
    return Plot(f"parameter-{slug(f'{tracker}-{name}')}", title, caption, canvas.svg())


def _positions(axes: Any, values: list[Any]) -> Any:
    """Numbers lie on a scale, a logarithmic one if they span much. Anything else is a category."""
    if all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        x = np.array(values, float)
        if np.isfinite(x).all():
            if x.min() > 0 and x.max() > 30 * x.min():
                axes.set_xscale("log")
                axes.xaxis.set(minor_locator=NullLocator(), major_formatter=StrMethodFormatter("{x:g}"))
                axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if x.max() < 1000 * x.min() else (1,), numticks=7))
            return x
    places, names = pd.factorize(np.array(list(map(str, values))))
    step = -(-len(names) // _MOST_CATEGORIES)
    room = max(4, 48 // len(names[::step]))
    axes.set_xticks(range(0, len(names), step), [short(name, room) for name in names[::step]])
    return places
