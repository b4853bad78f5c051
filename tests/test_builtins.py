"""The built-in trackers through Snakemake, on their real libraries."""

import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import yaml

import tragap
from tragap.trackers.builtin import BUILTINS
from tragap.trackers.conda import find_conda

from helpers import command, write_ctc
from sweeps import NO_CLUSTER, Project

# From Fukai and Kawaguchi, Bioinformatics 39, btac799: max_distance, the other two distances, gap_frames.
PUBLISHED = {
    (38, 29, 1): (0.999345, 0.999672, 0.999672),
    (20, 20, 0): (0.999017, 0.999321, 0.999696),
    (11, 29, 1): (0.998971, 0.999462, 0.999509),
    (5, 5, 0): (0.985871, 0.986286, 0.999573),
}


def c2c12_scores(project, data, **keys):
    pytest.importorskip("laptrack")
    project.config = {
        "datasets": {"c2c12": {"truth": str(data / "c2c12/truth.csv")}},
        "trackers": {"laptrack": {"builtin": "laptrack", **keys}},
    }
    project.run()
    return project.table("scores", tracker="laptrack")


@pytest.mark.slow
def test_laptrack_gives_the_published_scores(project, data):
    settings = [
        {"max_distance": link, "split_distance": other, "gap_distance": other, "gap_frames": frames}
        for link, other, frames in PUBLISHED
    ]
    scores = c2c12_scores(project, data, settings=settings).set_index("params")
    found = scores.loc[list(map(json.dumps, settings)), ["edge_jaccard", "edge_recall", "edge_precision"]]
    assert found.to_numpy() == pytest.approx(np.array(list(PUBLISHED.values())), abs=5e-7)


@pytest.mark.slow
def test_the_default_search_comes_near_the_published_best(project, data):
    scores = c2c12_scores(project, data)
    assert len(scores) == 32
    assert scores.edge_jaccard[scores.tra.idxmax()] >= 0.9992


def dividing(frames=5):
    """Two cells drift along x. The first divides for the last frame."""
    masks = np.zeros((frames, 70, 40), np.uint16)
    for t, frame in enumerate(masks):
        frame[5:35, t : t + 20], frame[45:65, t : t + 20] = 1, 2
    masks[-1, 5:35] = 0
    masks[-1, 3:15, frames : frames + 20], masks[-1, 25:37, frames : frames + 20] = 3, 4
    return masks, {3: 1, 4: 1}


def passing():
    """Two cells pass each other, two slices apart. Counted in voxels, each ends nearer to where the other was."""
    masks = np.zeros((3, 3, 8, 24), np.uint16)
    for t, frame in enumerate(masks):
        frame[0, :, 4 * t : 4 * t + 10], frame[2, :, 4 - 4 * (t > 0) : 14 - 4 * (t > 0)] = 1, 2
    return masks, {}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    for library in ("laptrack", "trackpy", "motile"):
        pytest.importorskip(library)
    if not find_conda():
        pytest.skip("btrack needs conda, mamba or micromamba")
    project = Project(tmp_path_factory.mktemp("builtins"))
    for name, movie, keys in (("2d", dividing(), {}), ("3d", passing(), {"voxel_size": [10, 1, 1]})):
        tragap.read_tracks(write_ctc(project.folder / name, *movie)).write(project.folder / f"{name}.csv")
        project.config["datasets"] |= {f"{name}-masks": {"truth": name, **keys}}
        project.config["datasets"] |= {f"{name}-points": {"truth": f"{name}.csv", **keys}}
    project.config["trackers"] = {name: {"builtin": name, "trials": 8} for name in BUILTINS}
    project.config["trackers"]["overlap"]["datasets"] = ["2d-masks", "3d-masks"]
    project.run()
    return project


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["2d-masks", "2d-points", "3d-masks", "3d-points"])
@pytest.mark.parametrize("name", BUILTINS)
def test_each_builtin_finds_every_link_that_it_can_model(swept, name, dataset):
    scores = swept.table("scores", tracker=name, dataset=dataset)
    if name == "overlap" and dataset.endswith("points"):
        assert scores.empty
        return
    assert scores.tra.count() == 8
    # Of the nine edges in 2-D, trackpy cannot have the one to a second daughter.
    assert scores.edge_jaccard.max() == pytest.approx(8 / 9 if name == "trackpy" and "2d" in dataset else 1)


def test_a_setting_that_explodes_fails_only_its_own_row(project):
    pytest.importorskip("trackpy")
    crowd = [f"{y * 8 + x + 1},{t},{y},{x + t / 10}" for t in (0, 1) for y in range(8) for x in range(8)]
    (project.folder / "crowd.csv").write_text("\n".join(["track_id,t,y,x", *crowd]))
    project.config["datasets"]["crowd"] = {"truth": "crowd.csv"}
    project.config["trackers"]["trackpy"] = {"builtin": "trackpy", "params": {"max_reach": [3, 0.5], "adaptive": False}}
    project.run(status=1)
    exploded, fine = project.table("scores", tracker="trackpy").itertuples()
    assert np.isnan(exploded.tra)
    assert "SubnetOversizeException" in exploded.note
    assert fine.tra == 1


def test_from_a_challenge_name_to_a_leaderboard_at_two_intervals(project, tmp_path):
    for movie in ("01", "02"):
        write_ctc(tmp_path / f"zipped/Fluo-N2DH-SIM+/{movie}_GT/TRA", *dividing(), "man_track")
        write_ctc(tmp_path / f"zipped/Fluo-N2DH-SIM+/{movie}", dividing()[0], prefix="t")
    shutil.make_archive(tmp_path / "training-datasets/Fluo-N2DH-SIM+", "zip", tmp_path / "zipped")
    written = command("init", "Fluo-N2DH-SIM+", "--trackers", "overlap", cwd=project.folder).stdout
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        here = f"http://127.0.0.1:{server.server_port}"
        project.config = yaml.safe_load(written.replace("https://data.celltrackingchallenge.net", here))
        dataset = project.config["datasets"]["Fluo-N2DH-SIM+"]
        assert dataset["url"].startswith(here)
        dataset["every"], project.config["trackers"]["overlap"]["trials"] = [1, 2], 4
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            project.run(env=NO_CLUSTER | {"no_proxy": "127.0.0.1"})
        finally:
            server.shutdown()
    for name, edges in (("Fluo-N2DH-SIM+", 9), ("Fluo-N2DH-SIM+ (every 2)", 5)):
        assert set(project.table("scores", dataset=name).n_gt_edges) == {edges}
        first = project.row("leaderboard", dataset=name, rank=1)
        assert (first.tracker, first.value) == ("overlap", 1)
