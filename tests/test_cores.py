"""A movie that several processes share gives the scores, errors and refusals that one process gives."""

import os
import re
import select
import signal
import subprocess
import sys

import h5py
import numpy as np
import psutil
import pytest
import tifffile
import zarr

import tragap
from tragap._util import forking
from tragap.cli import main
from tragap.pixels import parts

from helpers import random_pair, tiny, write_ctc

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.. may lead:DeprecationWarning")


@pytest.fixture
def shared(monkeypatch):
    """Tiny movies are shared too. It lists the number of processes of each pass that was."""
    passes = []
    monkeypatch.setattr(parts, "_PIXELS_A_PROCESS", 1)
    monkeypatch.setattr(parts, "forked_map", lambda *given: passes.append(given[2]) or forking.forked_map(*given))
    return passes


@pytest.fixture
def score(shared, tmp_path, capsys):
    """What the command says with three cores, which must be what it says with one."""

    def with_cores(count, words):
        status = main(["score", *map(str, words), "--errors", str(tmp_path / "errors.csv"), "--cores", str(count)])
        return status, *capsys.readouterr(), "" if status else (tmp_path / "errors.csv").read_text()

    def score(*words):
        shared.clear()
        alone, together = with_cores(1, words), with_cores(3, words)
        assert shared == [3]
        assert together == alone
        return together

    return score


def as_tiff(folder, masks, **options):
    tifffile.imwrite(folder / "a.tif", masks, photometric="minisblack", **options)
    return [folder / "a.tif"]


def as_npy(folder, masks):
    np.save(folder / "a.npy", masks)
    return [folder / "a.npy"]


def as_zarr(folder, masks):
    zarr.create_array(folder / "a.zarr", data=masks, chunks=(2, *masks.shape[1:]))
    return [folder / "a.zarr"]


def as_points(folder, masks):
    tragap.read_tracks(as_npy(folder, masks)[0]).write(folder / "points.csv")
    return [folder / "points.csv"]


def as_btrack(folder, masks):
    table = tragap.detections(masks)
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("segmentation/images", data=masks, chunks=(1, *masks.shape[1:]), compression="gzip")
        file["objects/obj_type_1/coords"] = table.assign(z=0, label=0)[["t", "x", "y", "z", "label"]].to_numpy()
        rows = np.arange(len(table))
        file["tracks/obj_type_1/tracks"], file["tracks/obj_type_1/map"] = rows, rows[:, None] + [0, 1]
        file["tracks/obj_type_1/LBEPR"] = np.column_stack([rows + 1, table.t, table.t, rows + 1, rows + 1, 0 * rows])
    return [folder / "a.h5"]


FORMATS = {
    "folder": lambda folder, masks: [write_ctc(folder / "frames", masks, compression="lzw")],
    "plain tiff": as_tiff,
    "lzw tiff": lambda folder, masks: as_tiff(folder, masks, compression="lzw"),
    "npy": as_npy,
    "zarr": as_zarr,
    "hdf5": as_btrack,
    "points": as_points,
    "table": lambda folder, masks: [*as_points(folder, masks), "--segmentation", folder / "a.npy"],
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_kind_of_result(name, score, tmp_path, monkeypatch):
    monkeypatch.setattr("tragap.io.frames.chunked._BLOCK_BYTES", 1)
    gt, pred, lineage, _ = random_pair(5, frames=60)
    gt, pred = (masks.repeat(4, axis=1).repeat(4, axis=2) for masks in (gt, pred))  # past a file's buffer
    truth = write_ctc(tmp_path / "01_GT/TRA", gt, lineage, "man_track")
    write_ctc(tmp_path / "01_GT/SEG", gt[:40], prefix="man_seg")
    (tmp_path / "result").mkdir()
    status, printed, _, errors = score(truth, *FORMATS[name](tmp_path / "result", pred), "--metrics", "all")
    assert status == 0
    assert bool(re.search(r"\nseg +0\.", printed)) == (name != "points")
    assert errors.count("\n") > 20


def test_point_truth(score, tmp_path):
    gt, pred, _, lineage = random_pair(6, frames=30)
    outlines = write_ctc(tmp_path / "SEG", gt[:20], prefix="man_seg")
    result = write_ctc(tmp_path / "result", pred, lineage)
    assert "\nseg " in score(*as_points(tmp_path, gt[:25]), result, "--seg-truth", outlines)[1]
    assert (
        "but the movie has 9"
        in score(*as_points(tmp_path, gt[:5]), *as_tiff(tmp_path, pred[:9]), "--seg-truth", outlines)[2]
    )
    assert "has 9 frames, counted from 0" in score(*as_points(tmp_path, gt), *as_tiff(tmp_path, pred[:9]))[2]


@pytest.mark.parametrize("seed", range(12))
def test_labels_that_are_in_pieces(seed, score, tmp_path):
    """Noise is refused about half of the time, by a count that every frame adds to."""
    rng = np.random.default_rng(seed)
    frames = int(rng.integers(8, 120))
    movie = rng.integers(0, 3, (frames, 1, 4)) + np.arange(frames)[:, None, None] // rng.integers(2, 6) * 3
    movie[:, :, 1] *= np.arange(frames)[:, None] % rng.integers(2, 6) == 0
    score(*as_npy(tmp_path, movie), tmp_path / "a.npy")


@pytest.mark.parametrize("born", range(1, 9))
def test_daughters_that_keep_their_mothers_label_in_any_part(born, score, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_cut", lambda *_: [range(0, 3), range(3, 4), range(4, 6), range(6, 10)])
    movie = tiny(" ".join(["111.2"] * born + ["1.1.2"] * 2 + ["....2"] * (8 - born)))[0]
    assert f"frame {born + 1}: label 1 covers separate cells" in score(*as_npy(tmp_path, movie), tmp_path / "a.npy")[2]


def test_a_binary_mask_and_a_damaged_frame(score, tmp_path):
    gt = random_pair(1, frames=30)[0]
    truth = write_ctc(tmp_path / "truth", gt, {})
    assert "frame 0: this is a binary mask" in score(truth, *as_npy(tmp_path, gt > 0))[2]
    result = write_ctc(tmp_path / "result", gt)
    tifffile.imwrite(result / "mask021.tif", gt[0, 1:])
    (result / "mask027.tif").write_bytes(b"")
    assert "mask021.tif (frame 21): its shape is (7, 24), but the first frame's is (8, 24)" in score(truth, result)[2]


def test_a_sweeps_limit_on_threads_holds(shared, tmp_path, monkeypatch):
    words = ["score", *[str(as_npy(tmp_path, random_pair(1)[0])[0])] * 2]
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    for allowed, expected in {"1": [], "2": [2], "64": [3], "": [3]}.items():
        shared.clear()
        monkeypatch.setenv("OMP_NUM_THREADS", allowed)
        assert (main(words), shared) == (0, expected)


def test_a_worker_that_is_killed_is_told():
    with pytest.raises(ChildProcessError, match="try fewer --cores"):
        list(forking.forked_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(4), 2))


def test_workers_end_with_their_parent():
    script = "import os, time; from tragap._util.forking import forked_map;"
    script += "list(forked_map(lambda _: (os.write(1, b'at work\\n'), time.sleep(60)), range(2), 2))"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"at work\n"] * 2
        assert len(psutil.Process(parent.pid).children()) == 2
        parent.kill()
        assert select.select([parent.stdout], [], [], 30)[0]
        assert parent.stdout.read() == b""  # which comes once no process holds the pipe
