"""Reports made in process from movies in memory, and a browser to read them with."""

import json
import shutil
from functools import cache
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import tragap
from tragap.pixels.movie import HeldMovie
from tragap.report.build import build
from tragap.report.sweep import RowKey, Sweep
from tragap.report.viewer.pair import Pair

STITCHER = "iou-stitcher"
TIMES = {"seconds": 1.25, "cpu_seconds": 1.0, "peak_mb": 64.0}


class Frames(HeldMovie):
    def __init__(self, masks, prefix):
        super().__init__(masks, prefix)
        self.file_of = f"{prefix}{{:03}}.tif".format


class Images(Frames):
    def __init__(self, frames):
        super().__init__(np.zeros(frames.shape, np.uint8), "t")
        self.frame = frames.__getitem__


class Runs:
    """The rows of a sweep. A tracking is `(masks, lineage)` or a `Tracks`, and a text in its place is a crash."""

    def __init__(self, **config):
        self.config = {"rank_by": "tra", "margin": 0.001, "fail_if_worse": False, "weights": {}, "convention": "ctc"}
        self.config |= config
        self.rows, self.results, self.markers = [], {}, ""

    def add(self, truth, result, tracker=STITCHER, params=None, *, images=None, radius=None, **names):
        params = params or {STITCHER: {"iou_threshold": 0.1}, "point-stitcher": {"reach": 1}}.get(tracker, {})
        names = {"dataset": "cells", "movie": "01", "segmentation": "flawed"} | names
        key = RowKey(**names, tracker=tracker, params=json.dumps(params))
        row = key._asdict() | {"iou_threshold": np.nan, "status": "failed", "note": result, "left_out": False}
        row |= {"role": "stitcher" if tracker.endswith("stitcher") else "tracker", "log": f"logs/{len(self.rows)}.log"}
        if not isinstance(result, str):
            (gt, gt_lineage), (pred, pred_lineage) = (s if isinstance(s, tuple) else (s, None) for s in (truth, result))
            matched = tragap.match(gt, pred, gt_lineage, pred_lineage, radius=radius)
            sides = (Frames(s, name) if isinstance(s, np.ndarray) else None for s, name in ((gt, "gt"), (pred, "mask")))
            self.results[key] = Pair(matched, *sides, None if images is None else Images(images))
            row |= matched.score(metrics=["division_f1", "tra_bridged", "lnk"]) | {"status": "ok", "note": ""}
        self.rows.append(row)

    def report(self, folder):
        scores = pd.DataFrame(self.rows)
        facts = {"border": 0, "border_from": "", "assumed_whole": False, "shaped_markers": 0, "voxel_size": None}
        movies = scores[["dataset", "movie"]].drop_duplicates()
        sweep = Sweep(
            config=self.config,
            simulated=False,
            output=str(folder),
            scores=scores,
            movies=movies.assign(**facts, markers=self.markers),
            inputs=movies.assign(role="truth", path="data", fingerprint="0"),
            timings=scores.loc[(scores.role == "tracker") & (scores.status == "ok"), [*RowKey._fields]].assign(**TIMES),
            result=self.results.__getitem__,
        )
        build(sweep, folder)
        return folder


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv", dtype={"movie": str})


@cache
def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"install {names[0]}")


def chromium():
    executable = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=executable, args=flags)
        yield browser
        browser.close()


def reading(browser):
    """Opens the report in a folder. A console message or a request for anything but the page is a failure."""
    trouble, pages = [], []

    def open_report(folder, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        own = ((folder / "report.html").as_uri(), "data:", "blob:")
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
        page.goto(own[0])
        page.wait_for_selector(".tally")
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []


def copied(scope):
    """The table that the Copy button in `scope` puts on the clipboard."""
    scope.get_by_role("button", name="Copy").click()
    scope.get_by_text("Copied").wait_for()
    return pd.read_csv(StringIO(scope.page.evaluate("navigator.clipboard.readText()")), sep="\t", dtype={"movie": str})


def downloaded(button):
    with button.page.expect_download() as download:
        button.click()
    return download.value.path()


def filter_incidents(page, **wanted):
    """Sets these filters and clears the others. Returns the list as it copies."""
    for name in ("dataset", "movie", "segmentation", "tracker", "cause", "who"):
        page.select_option(f".filters [name={name}]", wanted.get(name, ""))
    return copied(page.locator("#incidents"))
