"""Trackers that fail, runs that are killed, and disks that fill."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest

from sweeps import NO_CLUSTER, TRACKERS, Project


def test_a_faulty_tracker_fails_its_own_rows_and_is_all_that_is_retried(project):
    causes = {
        "crash": "RuntimeError: no GPU today",
        "hang": "timeout of 5 s",
        "shape": "has shape (63, 64)",
        "killed": "stopped from outside",
    }
    project.simulate(movies=1).pop("segmentations")
    for fault in causes:
        project.config["trackers"][fault] = {"function": f"{TRACKERS}:faulty", "params": {"fault": fault}}
    project.config["trackers"]["hang"]["timeout"] = 5
    project.config["trackers"]["sound"] = {"function": f"{TRACKERS}:stitcher"}
    printed, answer = project.run(status=1), project.page().partition('id="leaderboard"')[0]
    assert set(project.table("scores", status="ok").tracker) == {"iou-stitcher", "sound"}
    for fault, cause in causes.items():
        assert cause in project.row("scores", tracker=fault, status="failed").note
        assert project.row("comparisons", tracker=fault).verdict == "cannot tell"
        (log,) = project.results.glob(f"logs/cells/01/track_{fault}.*")
        assert "about to go wrong" in log.read_text()
        assert all(part in text for part in (cause, log.name) for text in (printed, answer))
    (project.folder / "mended").touch()
    assert {stem for _, _, stem in project.rerun()} == {f"perfect.{fault}" for fault in causes}
    assert set(project.table("scores").status) == {"ok"}


def prepared(folder):
    project = Project(folder)
    project.simulate()
    project.config["trackers"]["copy"] = {"command": "cp {input}/* {output}"}
    return project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = prepared(tmp_path_factory.mktemp("undisturbed"))
    project.run()
    return project.csv_bytes()


def assert_whole_or_absent(project, undisturbed):
    for name, content in undisturbed.items():
        assert not (project.results / name).exists() or (project.results / name).read_bytes() == content


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))])
def test_a_killed_run_resumes_to_the_same_bytes(seed, undisturbed, tmp_path):
    project, rng = prepared(tmp_path), random.Random(seed)
    results = rng.randint(1, 19)  # of 20
    with subprocess.Popen(project.command("--quiet"), cwd=tmp_path, env=NO_CLUSTER, start_new_session=True) as run:
        while not (len(project.stored()) >= results if seed else (project.results / "logs/report.all.log").exists()):
            assert run.poll() is None
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.3))
        os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == -signal.SIGKILL
    assert_whole_or_absent(project, undisturbed)
    done = project.stored()
    project.run()
    assert project.csv_bytes() == undisturbed
    assert done.items() <= project.stored().items()


@pytest.mark.parametrize("room", [1000, 30_000])
def test_a_full_disk_leaves_nothing_that_looks_finished(room, undisturbed, tmp_path):
    project = prepared(tmp_path)
    full = subprocess.run(
        project.command(),
        cwd=tmp_path,
        env=NO_CLUSTER,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.returncode
    assert "File too large" in full.stderr
    assert not list(project.results.glob("*.csv"))
    project.run()
    assert project.csv_bytes() == undisturbed


def test_inputs_are_never_written_and_the_cores_change_no_byte(undisturbed, tmp_path):
    project = prepared(tmp_path)
    inputs = [tmp_path / "data", *(tmp_path / "data").rglob("*")]
    for path in inputs:
        path.chmod(0o555)
    changed = [path.stat().st_ctime_ns for path in inputs]
    project.run("--cores", "1")
    assert project.csv_bytes() == undisturbed
    assert [path.stat().st_ctime_ns for path in inputs] == changed
    project.config["output"] = "data/cells/01_SEG/out"
    assert "would write into the input" in project.run(status=2)


def test_frames_whose_names_are_not_utf_8(project):
    dataset = project.simulate(movies=2)
    project.run(jobs_only=True)
    expected = project.table("scores", movie="01").tra.tolist()
    for frame in list(project.folder.glob("data/cells/*_SEG/*.tif")):
        frame.rename(frame.with_name(os.fsdecode("µm_".encode("latin-1")) + frame.name))
    min(project.folder.glob("data/cells/02_SEG/*003.tif")).write_bytes(b"II*\0")
    dataset["images"] = dataset["segmentations"]["flawed"]
    assert "02_SEG/?m_mask003.tif" in project.run(status=1)
    assert project.table("scores", movie="01").tra.tolist() == expected
