"""The config's checks, and the datasets that it finds or downloads."""

import hashlib
import io
import shutil
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from tragap._util import limits
from tragap.sweep.config.file import read_config_file
from tragap.sweep.config.programs import settings
from tragap.sweep.config.resolve import resolve
from tragap.sweep.jobs.download import fetch
from tragap.sweep.plan.patterns import find_movies
from tragap.sweep.plan.planner import Planner
from tragap.sweep.store import Store

from helpers import tiny, write_ctc

CLEAN = "margin: 0.001\nthresholds: [0.1]\ndatasets:\n  2024:\n    truth: é/{movie}\n    border: 25\n"
DATASETS = "datasets: {a: {truth: a}}\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("[0.1]", "0.1"),
        CLEAN.replace("[0.1]", "['0.1', .1]"),
        CLEAN.replace("25", "25.0"),
        f"---\n# mine\n{CLEAN}trackers:\nweights:\n",
    ],
    ids=repr,
)
def test_configs_as_people_type_them(text, tmp_path):
    (tmp_path / "a.yaml").write_bytes(text.encode())
    assert resolve(read_config_file(tmp_path / "a.yaml")) == resolve(yaml.safe_load(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys such as datasets"),
        ("output: a", "datasets"),
        ("datasets: {a: {thruth: a}}", "datasets.a: unknown key 'thruth'; did you mean 'truth'"),
        ("datasets:\n\ta: 1", "line 2.*indent with spaces"),
        ("datasets:\n  a:\n    truth: {movie}_GT", "line 3.*quote a value"),
        ("datasets:\n  a: {truth: a}\n  a: {truth: b}", "line 3: a is given twice"),
        ("datasets: {all: {truth: a}}", "'all' is taken"),
        ("datasets: {a: {truth: a, segmentations: {perfect: b}}}", "'perfect' is taken"),
        ("datasets: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("datasets:\n  a:\n    truth: {movie}", r'truth: put quotes round "{movie}"'),
        ("datasets: {a: {truth: a, segmentations: {b: {movie}}}}", r'b: put quotes round "{movie}"'),
        ("datasets: {a: {truth: a, every: [2]}, a (every 2): {truth: a}}", "is taken"),
        (DATASETS + "baseline: mine", "baseline: unknown tracker 'mine'"),
        (DATASETS + "fail_if_worse: true", "could never fail"),
        (DATASETS + "trackers: {b: {linker: 'b:c', python: p, conda: c}}", "give one environment"),
        (DATASETS + "trackers: {b: {linker: 'b:c', trials: 3}}", "trials has no effect"),
        (DATASETS + "trackers: {b: {linker: 'b:c', settings: [{d: 1}], params: {d: 2}}}", "d is set in more than one"),
        (DATASETS + "trackers: {b: {command: 'b {input} {output} {d}', settings: [{d: 1}, {}]}}", "placeholder 'd'"),
        (DATASETS + "trackers: {b: {results: a, python: p}}", "python has no effect"),
        (DATASETS + "trackers: {b: {builtin: laptrak}}", "did you mean 'laptrack'"),
        (DATASETS + "trackers: {b: {builtin: laptrack, params: {memory: 1}}}", "trackers.b: .* no parameter 'memory'"),
        (DATASETS + "trackers: {b: {builtin: laptrack, search: {gate: [1, 2]}}}", "no parameter 'gate'"),
        (DATASETS + "trackers: {b: {linker: 'b:c', search: {d: [2, 1]}}}", "search.d: the range is reversed"),
        (DATASETS + "thresholds: [1.5]", "thresholds.0: must be at most 1"),
        (DATASETS + "thresholds: [.nan]", "thresholds.0: must be a number"),
        (DATASETS + "thresholds: 0,1", "thresholds.0: must be a number"),
        (DATASETS + "weights: {fm: 1}", "weights: unknown key 'fm'"),
        (DATASETS + "trackers: {b: {results: a, command: c}}", "exactly one of"),
        (DATASETS + "trackers: {b: {function: b.py}}", "file.py:name"),
        (DATASETS + "trackers: {b: {command: 'b {inptu} {output}'}}", "did you mean 'input'"),
        (DATASETS + "trackers: {b: {command: 'b {input} {output}', params: {c: 1}}}", "has no {c}"),
        (DATASETS + "trackers: {b: {command: 'b {images} {output}'}}", "has no images"),
        (
            DATASETS + f"trackers: {{b: {{function: 'b:c', params: { ({n: [1, 2] for n in range(60)}) }}}}}",
            "past the limit",
        ),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        resolve(read_config_file(tmp_path / "a.yaml"))


def test_lists_are_swept_as_a_grid():
    grid = settings({"params": {"a": [1, 2], "b": "x", "c": [[3, 4], None]}})
    assert [tuple(params.values()) for params in grid] == [(a, "x", c) for a in (1, 2) for c in ([3, 4], None)]


def test_settings_are_crossed_with_the_grid_and_the_search():
    given = {"linker": "a:b", "settings": [{"a": [1, 2]}, {"b": 3}], "params": {"c": [4, 5]}, "search": {"d": [0, 1]}}
    tracker = resolve({"datasets": {"a": {"truth": "a"}}, "trackers": {"b": given | {"trials": 3}}})["trackers"]["b"]
    found = settings(tracker)
    drawn = [params.pop("d") for params in found]
    assert found == [one | {"c": c} for one in given["settings"] for c in (4, 5) for _ in range(3)]
    assert drawn == drawn[:3] * 4


def test_too_many_jobs_are_refused(tmp_path):
    for number in range(501):
        (tmp_path / str(number)).mkdir()
    tracker = {"function": "a:b", "params": {"c": list(range(1000))}}
    config = resolve({"datasets": {"a": {"truth": f"{tmp_path}/{{movie}}"}}, "trackers": {"b": tracker}})
    with pytest.raises(ValueError, match="results to score is past the limit"):
        Planner(config, Store(tmp_path / "out"))


def test_movies_are_found_in_natural_order(tmp_path):
    for name in ("10", "2", "é [1]", ".hidden"):
        (tmp_path / "a [b]" / name / f"{name}_GT").mkdir(parents=True)
    assert find_movies(f"{tmp_path}/{{dataset}}/{{movie}}/{{movie}}_GT", "a [b]") == ["2", "10", "é [1]"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves its `folder` on loopback, and counts the requests."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            self.server.requests += 1

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        server.folder, server.url, server.requests = tmp_path / "served", f"http://127.0.0.1:{server.server_port}", 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_dataset_is_downloaded_once(server, project, tmp_path):
    with zipfile.ZipFile(server.folder / "a.zip", "w") as archive:
        for path in write_ctc(tmp_path / "frames", *tiny("1. 23 2<1 3<1")).iterdir():
            archive.write(path, f"cells/01_GT/TRA/{path.name}")
    project.config["datasets"]["cells"] = {
        "url": f"{server.url}/a.zip?token=hush",
        "sha256": hashlib.sha256((server.folder / "a.zip").read_bytes()).hexdigest(),
        "truth": "cells/{movie}_GT/TRA",
    }
    downloaded, project.config["datasets"] = project.config["datasets"], {"local": {"truth": str(tmp_path / "frames")}}
    project.run()
    project.config["datasets"] = downloaded
    assert "Downloading" in project.run("--dry-run")
    assert (server.requests, (project.results / "downloads").exists()) == (0, False)
    shutil.rmtree(project.folder / ".snakemake")  # whose records must not be what tells that the report is due
    assert "hush" not in project.make("results/scores.csv", "--printshellcmds")
    assert project.row("scores", dataset="cells", iou_threshold=0.1).n_gt_vertices == 3
    assert project.rerun() == set()
    assert server.requests == 1
    assert "hush" not in project.page()


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [
        ("missing.zip", None, "404"),
        ("large.zip", "0" * 64, "SHA256 hash"),
        ("large.zip", None, "bytes unpacked is past the limit"),
        ("outside.zip", None, "would unpack outside"),
        ("link.tar", None, "outside the destination"),
        ("cut.zip", None, "cannot be read"),
    ],
)
def test_a_bad_download_leaves_nothing(name, sha256, message, server, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    for file, member, size in (("large.zip", "a", 2000), ("outside.zip", "../a", 1)):
        with zipfile.ZipFile(server.folder / file, "w") as archive:
            archive.writestr(member, bytes(size))
    with tarfile.open(server.folder / "link.tar", "w") as archive:
        link = tarfile.TarInfo("a")
        link.type, link.linkname = tarfile.SYMTYPE, "../.."
        archive.addfile(link, io.BytesIO())
    (server.folder / "cut.zip").write_bytes((server.folder / "large.zip").read_bytes()[:500])
    with pytest.raises(ValueError, match=message) as raised:
        fetch(f"{server.url}/{name}?token=hush", sha256, tmp_path / "out/data", tmp_path / "out/scratch")
    assert [path.name for path in (tmp_path / "out").rglob("*")] == ["scratch"]
    assert "hush" not in str(raised.value)


def test_a_tar_is_unpacked_with_its_links(server, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/file").write_text("text")
    (tmp_path / "a/soft").symlink_to("file")
    (tmp_path / "a/hard").hardlink_to(tmp_path / "a/file")
    with tarfile.open(server.folder / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a", "a")
    fetch(f"{server.url}/a.tar.gz", None, tmp_path / "data", tmp_path / "scratch")
    assert {path.name: path.read_text() for path in (tmp_path / "data/a").iterdir()} == dict.fromkeys(
        ["file", "soft", "hard"], "text"
    )
