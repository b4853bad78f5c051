"""The demo's page in a real browser, checked against the tables beside it."""

import re
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

from tragap.report.words import number

from helpers import ROOT
from reports import copied, downloaded, filter_incidents, program, table
from sweeps import SNAKEMAKE, Project

SLOW, FORK = "simulated-slow-cells", "overlap-fork"
ENTRY = ["dataset", "segmentation", "tracker"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.call([*SNAKEMAKE, "-s", ROOT / "Snakefile", "--cores", "2"])
    return project.results


def rows_of(table, **where):
    return table[(table[list(where)] == pd.Series(where)).all(axis=1)]


def test_the_demo_has_something_to_say(demo):
    baseline = rows_of(table(demo, "summary"), tracker="iou-stitcher").set_index("dataset")
    assert list(baseline.movies) == [4, 4, 4]
    assert list(baseline.work_on[[SLOW, "simulated-fast-cells"]]) == ["segmentation", "linking"]
    assert rows_of(table(demo, "errors"), dataset="simulated-3d").z.notna().all()
    assert list(rows_of(table(demo, "comparisons"), dataset="all", segmentation="flawed", tracker=FORK).movies) == [12]
    plots = sorted(demo.glob("plots/simulated-3d/*.svg"))
    assert [plot.stem for plot in plots] == ["by_length", "differences", "losses", "over_time", "thresholds"]
    assert all(ElementTree.parse(plot).getroot().tag.endswith("svg") for plot in plots)


def test_the_tables_say_what_the_files_say(demo, browse):
    page, scores = browse(demo), table(demo, "scores")
    assert page.locator("main > section").evaluate_all("all => all.map(s => s.id)") == [
        *("leaderboard", "gaps", "causes", "movies", "incidents", "plots", "run")
    ]
    page.locator("#leaderboard").get_by_role("button", name=SLOW).click()

    def shown(section):
        return page.locator(f"#{section} figure.table:visible").first

    board, expected = (
        copied(shown("leaderboard")),
        rows_of(table(demo, "leaderboard"), dataset=SLOW, segmentation="flawed"),
    )
    assert list(board.tracker) == list(expected.tracker) and board.tra.is_monotonic_decreasing
    for column in ("tra", "difference", "low", "high", "p_best", "det", "division_f1"):
        assert list(board[column]) == pytest.approx(list(expected[column]), nan_ok=True)
    assert shown("leaderboard").locator("td.ranking").all_inner_texts() == list(map(number, expected.value))
    assert pd.read_csv(downloaded(shown("leaderboard").get_by_role("button", name="Save CSV"))).equals(board)

    fork = rows_of(scores, dataset=SLOW, segmentation="flawed", tracker=FORK).set_index("movie").tra
    movies = copied(shown("movies")).set_index("movie")
    assert dict(movies[FORK]) == pytest.approx(dict(fork))
    assert shown("movies").locator(".worst").all_inner_texts() == [number(movies.min(axis=None))]

    lost = rows_of(copied(shown("causes")), segmentation="flawed", tracker=FORK).iloc[0]
    causes = rows_of(table(demo, "causes"), dataset=SLOW, segmentation="flawed", tracker=FORK)
    assert list(lost[causes.cause]) == pytest.approx(list(causes.tra_lost))
    assert lost.tra_lost == pytest.approx(1 - fork.mean())

    shown("movies").locator(".worst a").click()
    listed = copied(page.locator("#incidents"))
    assert set(zip(listed.movie, listed.tracker, strict=True)) == {movies.stack().idxmin()}


def test_a_table_sorts(demo, browse):
    gaps, summary = browse(demo).locator("#gaps"), table(demo, "summary")
    ranks = gaps.locator("tbody td:first-child")
    assert ranks.all_inner_texts() == list(map(str, summary["rank"].dropna().astype(int)))
    for ascending in (True, False):
        gaps.get_by_role("button", name="End to end").click()
        expected = summary.sort_values("tra_end_to_end", ascending=ascending).tra_end_to_end
        assert list(copied(gaps).tra_end_to_end) == pytest.approx(list(expected), nan_ok=True)


def test_the_incidents_are_the_errors(demo, browse):
    page, errors = browse(demo), table(demo, "errors").dropna(subset="cause")
    every, by = filter_incidents(page), [*ENTRY, "movie", "cause"]
    assert dict(every.groupby(by).cost.sum()) == dict(errors.groupby(by).cost.sum())
    assert dict(every.groupby(by).errors.sum()) == dict(errors.groupby(by).size())
    assert every.cost.is_monotonic_decreasing
    assert "cut short" not in page.locator(".tally").inner_text()
    where = {"dataset": SLOW, "movie": "02", "segmentation": "flawed", "tracker": FORK}
    for cause in ("missed", "bridge"):
        assert (
            filter_incidents(page, **where, cause=cause).cost.sum() == rows_of(errors, **where, cause=cause).cost.sum()
        )

    # Both work on the same masks, and only the fork knows divisions and gaps.
    assert {*filter_incidents(page, **where, who="tracker").cause} & {"missed", "merged", "extra", "bridge"} == {
        "bridge"
    }
    where["segmentation"] = "perfect"
    assert rows_of(errors, **where).empty
    spared = filter_incidents(page, **where, who="baseline")
    assert set(spared.tracker) == {"iou-stitcher"}
    assert spared.cost.sum() == rows_of(errors, **where | {"tracker": "iou-stitcher"}).cost.sum() > 0


def test_stepping_through_incidents_and_frames(demo, browse):
    page, where = browse(demo), {"dataset": "simulated-3d", "tracker": FORK, "cause": "missed"}
    errors, opened = rows_of(table(demo, "errors"), **where, kind="fn"), page.locator(".incident")
    for incident in filter_incidents(page, **where)[:10].itertuples():
        (error,) = rows_of(errors, movie=incident.movie, frame=incident.frame, gt_label=incident.gt_label).itertuples()
        text = opened.inner_text()
        assert f"movie {error.movie}, frame {error.frame}, z " in text and "projection along z" in text
        position = re.search(r"z ([\d.]+), y ([\d.]+), x ([\d.]+)", text).groups()
        assert list(map(float, position)) == pytest.approx([error.z, error.y, error.x], abs=0.051)
        assert f"{error.gt_label:.0f} in the truth, none in the result" in text
        assert opened.locator(".row h4").all_inner_texts() == ["Truth", f"{FORK} tracker", "iou-stitcher baseline"]
        assert opened.locator(f"[data-role=tracker] .current[data-frame='{error.frame}'] .missed").count() >= 1
        assert opened.locator("[data-role=truth] .current image").count() >= 1
        page.get_by_role("button", name="Next incident").click()
    page.keyboard.press("ArrowUp")
    assert opened.inner_text() == text
    opened.locator("[data-role=truth] .border").first.click()
    frames = opened.locator("[data-role=truth] .frame").evaluate_all("all => all.map(g => g.dataset.frame)")
    page.keyboard.press("ArrowRight")
    opened.get_by_role("button", name="Next frame").click()
    large = opened.locator(".enlarged .strip")
    assert large.evaluate_all("all => all.map(svg => svg.dataset.frame)") == [frames[2]] * 3
    assert large.first.bounding_box()["width"] > 2 * opened.locator(".border").first.bounding_box()["width"]


def test_a_plot_saves_with_its_title(demo, browse):
    page = browse(demo)
    saved = downloaded(page.locator("#plots a:visible", has_text="Save SVG").first).read_text()
    assert saved == (demo / f"plots/{SLOW}/thresholds.svg").read_text()
    texts = {text.text for text in ElementTree.fromstring(saved).findall(".//{*}text")}
    assert {"TRA against the stitcher's threshold", SLOW, FORK, "iou-stitcher"} <= texts
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")


def test_nothing_is_lost_on_paper(demo, browse, tmp_path):
    page, reader = browse(demo), program("pdftotext")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.run([reader, "-layout", tmp_path / "report.pdf", "-"], capture_output=True, text=True).stdout

    def is_printed(values):
        return re.search(".*".join(re.escape(number(value)) for value in values), text)

    for row in table(demo, "summary").itertuples():
        assert is_printed([row.gap, row.tra_end_to_end, row.tra_perfect, row.linking_loss, row.tra_held_out])
    for row in table(demo, "leaderboard").itertuples():
        assert is_printed([row.value, row.det, row.division_f1, row.tra_bridged])
    assert all(is_printed([tra]) for tra in table(demo, "gaps").tra_end_to_end)  # folded away on the screen
    assert "thresholds:" in text and text.count("In napari") == 8
    assert page.locator("details[open]").count() == 0


@pytest.mark.parametrize("width", [390, 768])
def test_the_page_fits_a_small_screen(demo, browse, width):
    page = browse(demo, width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    if width == 768:
        assert page.locator(".scroll").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")


def test_dark_mode_keeps_the_contrast(demo, browse):
    def brightness(page, selector, name):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    light, dark = (browse(demo, color_scheme=scheme) for scheme in ("light", "dark"))
    assert brightness(dark, "body", "backgroundColor") < 50 < 200 < brightness(light, "body", "backgroundColor")
    assert all(brightness(dark, text, "color") > 150 for text in ("td", "small", "a", "select"))
