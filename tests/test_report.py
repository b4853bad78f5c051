"""The demo, and the page in a real browser."""

import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from helpers import ROOT
from sweeps import SNAKEMAKE, TRACKERS, Project


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.call([*SNAKEMAKE, "-s", ROOT / "Snakefile", "--cores", "2"])
    return project


@pytest.fixture
def browse():
    """Opens a project's report. A console error or a request for anything but the page fails the test."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install chromium")
    trouble = []

    def open_report(project, width=1200):
        page = browser.new_page(viewport={"width": width, "height": 800})
        address = (project.results / "report.html").as_uri()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith((address, "data:")) or trouble.append(request.url))
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield open_report
        browser.close()
    assert trouble == []


def test_the_demo_has_something_to_say(demo):
    baseline = demo.table("summary", tracker="iou-stitcher").set_index("dataset")
    assert list(baseline.movies) == [4, 4, 4]
    assert list(baseline.work_on[["simulated-slow-cells", "simulated-fast-cells"]]) == ["segmentation", "linking"]
    assert demo.table("errors", dataset="simulated-3d").z.notna().all()
    assert demo.row("comparisons", dataset="all", segmentation="flawed").movies == 12
    plots = list(demo.results.glob("plots/simulated-3d/*.svg"))
    assert [ElementTree.parse(plot).getroot().tag[-3:] for plot in plots] == ["svg"]


def test_the_table_sorts_and_the_page_needs_no_network(demo, browse):
    page, summary = browse(demo), demo.table("summary")
    assert page.locator("main > section").evaluate_all("all => all.map(s => s.id)") == [
        *("answer", "ranking", "datasets", "run")
    ]
    ranks = page.locator("#ranking tbody td:first-child")
    assert ranks.all_inner_texts() == list(map(str, summary["rank"]))
    for ascending in (True, False):
        page.locator("#ranking").get_by_role("button", name="End to end").click()
        assert ranks.all_inner_texts() == list(
            map(str, summary.sort_values("tra_end_to_end", ascending=ascending)["rank"])
        )
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")


def test_the_page_fits_a_phone(demo, browse):
    assert browse(demo, width=390).evaluate("document.documentElement.scrollWidth") == 390


def test_names_stay_text(project, browse):
    names = "<b>x</b>", "=1+1", "@$\\frac$ {a}"
    project.simulate(movies=1)
    (project.folder / "data/cells/01_GT").rename(project.folder / "data/cells/-<i> 1_GT")
    project.config["datasets"] = {
        names[0]: {"truth": "data/cells/{movie}_GT", "segmentations": {names[1]: "data/cells/01_SEG"}}
    }
    project.config["trackers"] = {names[2]: {"function": f"{TRACKERS}:echo"}}
    project.run()
    page = browse(project)
    assert all(name in page.locator(part).inner_text() for name in names for part in ("#answer", "#ranking"))
    assert page.locator("i, b:text-is('x')").count() == 0
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    for table in ("scores", "gaps", "summary", "comparisons", "by_length", "errors"):
        assert len(project.table(table, dataset=names[0], segmentation=f"'{names[1]}", tracker=f"'{names[2]}"))
    assert set(project.table("scores").movie) == {"'-<i> 1"}
