"""The page and the paper's tables for sweeps that are made to order."""

import json
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from markdown_it import MarkdownIt

import tragap
from tragap.report import page as report_page
from tragap.report.incidents import catalog

from helpers import random_pair, tiny
from reports import STITCHER, Runs, copied, downloaded, filter_incidents, program, table


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(report_page, "plots_of", lambda *_: [])


def drawn(page, role):
    """What a row's pictures and its tree show, by the state of each part."""

    def states(selector):
        classes = page.locator(f"[data-role={role}] {selector}").evaluate_all("all => all.map(e => e.classList[1])")
        return " ".join(sorted(classes))

    assert states(".strip .arrow") == states(".tree .link:not(.lacking)")
    assert states(".strip .object:not(.other)") == states(".tree .node")
    return states(".tree .node:not(.right, .concerned)"), states(".tree .link")


STORIES = {  # the truth and the result; then the result's faulty objects, and its links
    "missed": ("1 1 1", "1 . 2", "missed", "lacking lacking"),
    "merged": ("12 12", "12 11", "merged", "free lacking"),
    "extra": ("1. 1.", "12 12", "extra extra", "free"),
    "bridge": ("1 1 1", "1 . 2 2<1", "missed", "bridge lacking lacking"),
    "missed division": ("1. 23 2<1 3<1", "1. 12", "", "kind lacking"),
    "false division": ("1. 1.", "1. 23 2<1 3<1", "extra", "free kind"),
    "swap": ("12 12", "12 21", "", "lacking lacking wrong wrong"),
    "broken link": ("1 1 1", "1 1 2", "", "lacking right"),
}


def test_each_picture_shows_what_its_caption_says(tmp_path, browse, no_plots):
    runs = Runs()
    for cause, (truth, result, *_) in STORIES.items():
        runs.add(tiny(truth), tiny(truth), movie=cause)
        runs.add(tiny(truth), tiny(result), "mine", movie=cause)
    page = browse(runs.report(tmp_path))
    for cause, (truth, _, *expected) in STORIES.items():
        (incident,) = filter_incidents(page, movie=cause, cause=cause, who="tracker").itertuples()
        assert drawn(page, "tracker") == tuple(expected), cause
        assert drawn(page, "baseline")[0] == "" and set(drawn(page, "baseline")[1].split()) <= {"right"}
        true_links = 0 if cause == "extra" else len(tragap.tracking_graph(*tiny(truth))["edges"])
        assert len(drawn(page, "truth")[1].split()) == true_links
        assert incident.truth_file == f"gt{incident.frame:03}.tif"
        assert f"truth: {incident.truth_file}, result: mask{incident.frame:03}.tif" in page.inner_text(".facts")
    assert filter_incidents(page, who="baseline").empty


# Every incident's scene, as the faults that the row of its own tracker shows.
FAULTS_SHOWN = """async () => {
  const [{ loadIncidents }, { sceneOf }] = await Promise.all([import("tragap/data"), import("tragap/scene")]);
  return (await loadIncidents()).incidents.filter((incident) => incident.drawn).map((incident) => {
    const { rows: [, row], crop } = sceneOf(incident);
    const label = incident.resultLabel || incident.truthLabel;
    const here = (node) => node.frame === incident.frame && node.label === label;
    const links = [...row.links, ...row.lacking].filter(({ to }) => here(to));
    const { x, y } = crop.corner(incident.frame);
    return {
      kind: incident.kind,
      shown: [...row.nodes.filter(here), ...links].map((it) => it.state),
      inside: [incident.x - x, incident.y - y].every((at) => at >= 0 && at <= crop.side),
    };
  });
}"""


def assert_all_show_their_fault(page):
    wanted = {"fn": {"missed"}, "fp": {"extra"}, "ns": {"merged"}, "ed": {"wrong", "bridge"}, "ec": {"kind"}}
    scenes = page.evaluate(FAULTS_SHOWN)
    assert [s for s in scenes if not (s["inside"] and wanted.get(s["kind"], {"lacking"}) & {*s["shown"]})] == []
    return len(scenes)


def test_every_incident_of_random_movies_shows_its_fault(tmp_path, browse, no_plots):
    runs = Runs()
    for seed in range(12):
        gt, pred, gt_lineage, pred_lineage = random_pair(seed, depth=(2,) * (seed % 2))
        runs.add((gt, gt_lineage), (pred, pred_lineage), dataset=f"{gt.ndim - 1}-D", movie=str(seed))
    page = browse(runs.report(tmp_path))
    assert assert_all_show_their_fault(page) == len(filter_incidents(page)) > 100


def test_a_long_miss_is_one_incident_and_its_strip_says_what_it_leaves_out(tmp_path, browse, no_plots):
    runs = Runs()
    runs.add(tiny("1 " * 18), tiny("1 " + ". " * 16 + "2"))
    page = browse(runs.report(tmp_path))
    assert list(filter_incidents(page).errors) == [16 + 17]
    assert "in frames 1 to 16 (16 frames)" in page.inner_text(".story")
    assert "leaves out 6 frames in the middle" in page.inner_text(".remarks")


@pytest.mark.parametrize("truth_is", ["dots", "points"])
def test_a_crop_shows_the_whole_cell_where_the_truth_has_no_outline(tmp_path, browse, no_plots, truth_is):
    cells, dots = np.zeros((2, 3, 200, 200), np.uint16)
    cells[:, 20:80, 20:80], cells[:, 120:180, 120:180] = 1, 2
    dots[:, 25, 25], dots[:, 150, 150] = 1, 2  # the first lies in a corner of its cell
    found, runs = cells.copy(), Runs()
    found[1, :100] = 0
    points = tragap.Tracks(tragap.detections(dots)[["t", "y", "x"]], [(0, 2), (1, 3), (2, 4), (3, 5)])
    runs.add((dots, {}) if truth_is == "dots" else points, (found, {}), images=cells)
    page = browse(runs.report(tmp_path))
    tile = page.locator("[data-role=truth] .current svg")
    x, y, width, height = map(float, tile.get_attribute("viewBox").split())
    assert max(x, y) <= 20 and min(x + width, y + height) >= 80 and width < 200
    assert tile.locator("image").count() == 1


def test_a_list_that_is_cut_short_says_so_and_keeps_each_costliest_cause(tmp_path, browse, no_plots, monkeypatch):
    monkeypatch.setattr(catalog, "MOST_LISTED", 9)
    monkeypatch.setattr(report_page, "PAGE_BYTES", 1)
    runs = Runs()
    for seed in (1, 4, 5):
        gt, pred, gt_lineage, pred_lineage = random_pair(seed)
        runs.add((gt, gt_lineage), (pred, pred_lineage), movie=str(seed))
        runs.add((gt, gt_lineage), (gt, {}), "undivided", movie=str(seed))
    page, errors = browse(runs.report(tmp_path)), table(tmp_path, "errors")
    listed = filter_incidents(page)
    left_out = re.search(r"cut short: up to \d+ \w+ incidents \(cost ([\d,.]+)\)", page.inner_text(".tally"))[1]
    assert len(listed) == 9 and listed.cost.sum() + float(left_out.replace(",", "")) == errors.cost.sum()
    assert page.locator(".incident-list").get_by_text("no picture").count()
    for tracker, cause in errors.groupby(["tracker", "cause"]).cost.sum().groupby("tracker").idxmax():
        filter_incidents(page, tracker=tracker, cause=cause)
        assert page.locator(".pictures").count() == 1
    assert assert_all_show_their_fault(page) >= 2


def test_a_crash_is_shown_once_and_is_no_tie(tmp_path, browse):
    runs, line = Runs(), "RuntimeError: <img src=x onerror=alert(1)> no GPU"
    for dataset in "ab":
        for movie in "123":
            runs.add(tiny("1 1"), tiny("1 2"), dataset=dataset, movie=movie)
            runs.add(tiny("1 1"), line, "broken", dataset=dataset, movie=movie)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/1.log").write_text("</pre><script>alert(2)</script>")
    page = browse(runs.report(tmp_path))
    assert page.text_content("body").count(line) == 1
    assert f"broken failed on 6 movies of a and b: {line}" in page.inner_text("#failures")
    assert page.text_content("#failures pre") == "</pre><script>alert(2)</script>"
    rows = page.locator("#leaderboard tbody tr", has_text="broken").all_text_contents()
    assert rows == ["brokenfailed"] * 3
    assert "cannot tell" not in page.text_content("main").partition("Held out")[0]
    assert (tmp_path / "leaderboard.md").read_text().count("| failed |") == 3


def test_a_sweep_in_which_everything_failed_has_a_page(tmp_path, browse):
    runs = Runs()
    runs.add(tiny("1 1"), tiny("1 1"))
    runs.rows[0] |= {"status": "failed", "note": "unreadable"}
    page = browse(runs.report(tmp_path))
    assert "unreadable" in page.inner_text("#failures") and "No incident" in page.inner_text(".tally")


@pytest.mark.filterwarnings("ignore::tragap.InputWarning")
def test_odd_results_are_drawn_too(tmp_path, browse):
    def points(*rows, edges=()):
        return tragap.Tracks(pd.DataFrame(rows, columns=list("tzyx")), edges)

    runs, (masks, _) = Runs(rank_by="division_f1", baseline="mine"), tiny("12 12")
    far = points((4, -5, -900, 0.01), (5, -5, -900, 0.02), (5, 1e7, 1e7, 1e7), edges=[(0, 1)])
    cases = {
        "empty": ((masks[:, None], {}), (0 * masks[:, None], {}), None),
        "one frame": (tiny("12"), tiny("1."), None),
        "points on masks": ((masks, {}), tragap.Tracks(pd.DataFrame({"t": [0, 1], "y": [0, 50], "x": 0}), []), None),
        "far and late": (far, points((4, -5, -900, 0.01), (5, -5, -900, 0.02)), 1),
    }
    for dataset, (truth, result, radius) in cases.items():
        runs.add(truth, truth, dataset=dataset, radius=radius)
        runs.add(truth, result, "mine", dataset=dataset, radius=radius)
    runs.add(far, points((4, -5, -900, 0.01), (9, 0, 0, 0)), "longer", dataset="far and late", radius=1)
    page = browse(runs.report(tmp_path))
    assert set(filter_incidents(page, who="baseline").dataset) == set(cases)
    assert assert_all_show_their_fault(page) == len(filter_incidents(page))
    assert "Trackers are ranked by division F1" in page.inner_text("#leaderboard")


NAMES = ["a_b&c", "=1+1", "</script><i>x</i>", "@$\\frac$ {a}|[b]%#~^", 'tab\t"é" β 细胞']


@pytest.fixture(scope="module")
def oddly_named(tmp_path_factory):
    runs, where = Runs(), {"dataset": "<b>x</b> & y_z", "segmentation": "+1'"}
    for movie in ("-<i> 1", "2"):
        runs.add(tiny("1 1 1"), tiny("1 2 3"), movie=movie, **where)
        for name in NAMES:
            for value in ("<u>", 2):
                runs.add(tiny("1 1 1"), tiny("1 1 2"), name, {"$x/y$": value}, movie=movie, **where)
    return runs.report(tmp_path_factory.mktemp("names"))


def test_names_stay_text(oddly_named, browse):
    page = browse(oddly_named)
    assert all(name in page.text_content(part) for name in NAMES for part in ("#leaderboard", "#gaps", "#incidents"))
    assert page.locator("u, i:text('x'), b:text-is('x')").count() == 0
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    inert = [f"'{name}" if name[0] in "=@" else name for name in NAMES]
    assert list(copied(page.locator("#leaderboard")).tracker) == [*inert, STITCHER]
    saved = pd.read_csv(downloaded(page.locator("#incidents").get_by_role("button", name="Save CSV")))
    assert set(saved.movie) == {"'-<i> 1", "2"} and set(saved.segmentation) == {"'+1'"}
    filter_incidents(page, tracker=NAMES[3])
    command = page.inner_text(".incident code").replace("tragap", "printf '%s\\n'", 1)
    words = subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout.splitlines()
    assert words[2:6] == ["--dataset=<b>x</b> & y_z", "--movie=-<i> 1", "--segmentation=+1'", f"--tracker={NAMES[3]}"]
    assert set(table(oddly_named, "errors").tracker) == {*inert, STITCHER}


def test_the_markdown_table_keeps_its_columns_and_names(oddly_named):
    html = MarkdownIt("commonmark").enable("table").render((oddly_named / "leaderboard.md").read_text())
    rows = [["".join(cell.itertext()) for cell in row] for row in ElementTree.fromstring(f"<p>{html}</p>").iter("tr")]
    board = table(oddly_named, "leaderboard")
    assert [row[1] for row in rows[1:]] == [*(name.replace("\t", " ") for name in NAMES), STITCHER]
    assert [float(row[2]) for row in rows[1:]] == pytest.approx(list(board.value), abs=5e-5)


@pytest.mark.parametrize(
    "source", ["leaderboard", r"\documentclass{article}\begin{document}\input{leaderboard}END\stop"]
)
def test_the_latex_table_compiles_alone_and_in_a_paper(oddly_named, tmp_path, source):
    (tmp_path / "leaderboard.tex").write_bytes((oddly_named / "leaderboard.tex").read_bytes())
    command = [program("pdflatex"), "-halt-on-error", "-jobname=out", source.replace(r"\stop", r"\end{document}")]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    text = subprocess.run([program("pdftotext"), "-layout", "out.pdf", "-"], cwd=tmp_path, capture_output=True).stdout
    assert re.search(rb"1 +a.b&c +0\.9545", text) and (b"END" in text) == ("END" in source)


@pytest.mark.slow
def test_firefox_loads_the_page_with_no_error(oddly_named, tmp_path):
    """The page is served beside one that watches it, so that no driver is needed."""
    reported = []
    watcher = """<!doctype html><iframe></iframe><script>
      const [frame, trouble] = [document.querySelector("iframe").contentWindow, []];
      fetch("/report.html").then((response) => response.text()).then((text) => {
        frame.document.open();
        for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
          frame.addEventListener(kind, (event) => trouble.push(`${kind} ${event.message ?? event.reason ?? ""}`), true);
        frame.document.write(text);
        frame.document.close();
        const timer = setInterval(() => {
          const strips = frame.document.querySelectorAll(".strip").length;
          if (!strips && !trouble.length) return;
          clearInterval(timer);
          fetch("/", { method: "POST", body: JSON.stringify({ strips, trouble }) });
        }, 200);
      });</script>"""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(watcher.encode() if self.path == "/" else (oddly_named / "report.html").read_bytes())

        def do_POST(self):
            reported.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            Thread(target=server.shutdown).start()

    firefox = program("firefox-esr", "firefox")
    quiet = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}
    quiet |= {"network.connectivity-service.enabled": False, "datareporting.policy.dataSubmissionEnabled": False}
    (tmp_path / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in quiet.items()))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        command = [
            firefox,
            "--headless",
            "--no-remote",
            "--profile",
            tmp_path,
            f"http://127.0.0.1:{server.server_port}/",
        ]
        with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}) as process:
            serving = Thread(target=server.serve_forever, daemon=True)
            serving.start()
            serving.join(120)
            process.terminate()
    assert reported == [{"strips": 3, "trouble": []}]


@pytest.mark.slow
def test_ten_trackers_on_ten_datasets_fit_one_screen_and_the_paper(tmp_path, browse, no_plots):
    runs, results = Runs(), ["1 1 1 1", "1 1 1 2", "1 1 2 3", "1 . 2 3"]
    for dataset in range(10):
        for movie in range(2):
            where = {"dataset": f"Fluo-N2DL-HeLa-{dataset}", "movie": str(movie)}
            runs.add(tiny(results[0]), tiny(results[1]), **where)
            for tracker in range(10):
                setting = {"max_distance": 12.3456, "split_distance": 23.4567, "gap_frames": 2}
                runs.add(tiny(results[0]), tiny(results[(tracker + movie) % 4]), f"tracker-{tracker}", setting, **where)
    page = browse(runs.report(tmp_path))
    for tab in page.locator("#leaderboard .choices button").all()[:2]:
        tab.click()
        rows = page.locator("#leaderboard tbody tr:visible")
        last = rows.last.bounding_box()
        assert rows.count() == 11 and last["y"] + last["height"] + page.evaluate("scrollY") <= 800
    board = copied(page.locator("#leaderboard figure:visible"))
    assert set(board.seconds.dropna()) == {1.25} and set(board.peak_mb.dropna()) == {64}
    page.set_viewport_size({"width": 700, "height": 800})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 700


def texts_of(plot):
    return {text.text for text in ElementTree.parse(plot).findall(".//{*}text")}


def test_the_score_is_plotted_against_each_parameter_and_the_frame_interval(tmp_path, browse):
    runs, results = Runs(), {2: "1 2 3", 20: "1 1 1", 200: "1 1 2", 2000: "it exploded"}
    for dataset in ("cells", "cells (every 2)"):
        runs.add(tiny("1 1 1"), tiny("1 1 1" if dataset == "cells" else "1 2 3"), dataset=dataset)
        for reach, result in results.items():
            setting = {"reach": reach, "mode": "far" if reach > 20 else "near", "fixed": 1}
            runs.add(tiny("1 1 1"), tiny(result) if reach < 2000 else result, "mine", setting, dataset=dataset)
    page, plots = browse(runs.report(tmp_path)), tmp_path / "plots/cells"
    assert sorted(plot.stem for plot in plots.glob("parameter-*")) == ["parameter-mine-mode", "parameter-mine-reach"]
    assert {"mine: TRA against reach", "chosen", "failed", "10", "1000"} <= texts_of(plots / "parameter-mine-reach.svg")
    assert {"near", "far"} <= texts_of(plots / "parameter-mine-mode.svg")
    assert {"TRA against the frame interval", "1", "2", "mine", STITCHER} <= texts_of(plots / "intervals.svg")
    assert not (tmp_path / "plots/cells (every 2)/intervals.svg").exists()
    assert yaml.safe_load(page.inner_text(".chosen code")) == {"params": {"reach": 20, "mode": "near", "fixed": 1}}
    assert "at 1 of its 4 settings: it exploded" in page.inner_text("#failures")
    assert "good enough up to every frame" in page.inner_text("#leaderboard")
