"""What trackers are given, where they run, and what is made of their results."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tragap
from tragap._util.problems import InputError
from tragap.sweep.jobs.records import RunJob

from helpers import COUNTS, subset
from sweeps import FORK, NEAREST, TRACKERS, planned

WITHOUT_TRAGAP = """
    import importlib.util, os, sys
    import numpy as np
    def track(masks):
        sys.path = [path for path in sys.path if path not in os.environ.get("PYTHONPATH", "").split(":")]
        assert importlib.util.find_spec("tragap") is None
        with open("prefix", "w") as file:
            print(sys.prefix, os.environ.get("FROM_CONDA"), file=file, end="")
        return (masks > 0) * np.arange(1, len(masks) + 1)[:, None, None] * 1000 + masks
"""


def test_a_tracker_runs_in_a_venv_without_tragap(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.folder / "its env"], check=True)
    (packages,) = project.folder.glob("its env/lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    project.simulate(movies=1).pop("segmentations")
    project.write({"mine.py": WITHOUT_TRAGAP})
    project.config["trackers"] = {
        "function": {"function": "mine.py:track", "python": "its env/bin/python"},
        "command": {
            "command": "python -c 'import sys; print(sys.prefix)' > said; cp {input}/* {output}",
            "python": "its env",
        },
    }
    project.run(jobs_only=True)
    assert list(project.table("scores", n_pred_edges=0, det=1).tracker) == ["function", "command"]
    assert (project.folder / "prefix").read_text() == f"{project.folder}/its env None"
    assert (project.folder / "said").read_text() == f"{project.folder}/its env\n"


@pytest.mark.slow
def test_a_tracker_runs_in_a_conda_environment(project):
    if not shutil.which("conda"):
        pytest.skip("install conda")
    project.simulate(movies=1).pop("segmentations")
    environment = "channels: [conda-forge, nodefaults]\ndependencies: [{}]\nvariables: {{FROM_CONDA: set}}"
    project.write(
        {
            "mine.py": WITHOUT_TRAGAP,
            "good.yml": environment.format("python=3.10, numpy"),
            "bad.yml": environment.format("python=3.10, python=3.11"),
        }
    )
    project.config["trackers"] = {
        name: {"function": "mine.py:track", "conda": f"{name}.yml"} for name in ("good", "bad")
    }
    project.run("--dry-run")
    assert not project.results.exists()
    project.run(status=1)
    assert project.row("scores", tracker="good").det == 1
    assert "bad.yml: conda could not create" in project.row("scores", tracker="bad").note
    prefix, variable = (project.folder / "prefix").read_text().rsplit(maxsplit=1)
    assert (Path(prefix).parent, variable) == (project.results / ".tragap/environments", "set")
    del project.config["trackers"]["bad"]
    assert project.rerun() == set()


def test_a_job_imports_a_tracker_once_and_no_setting_meets_what_another_left(project):
    project.simulate().pop("segmentations")
    source = """
        import os, random, threading, time
        import numpy.random, numpy as np
        import tragap
        DRAWN = open("{name}.drawn", "a")
        print("imported", file=open("{name}.imports", "a"))
        random.seed(1)
        calls = []
        {start}
        def track(masks, k):
            calls.append(k)
            assert calls == [k] and masks.any() and random.random() == random.Random(1).random()
            print(np.random.rand(), file=DRAWN)
            if k == "abort":
                os.abort()
            tracked = tragap.stitch_by_iou(masks, 0.1)[0]
            masks[:] = 0
            return tracked
    """
    starts = {"plain": "", "threaded": "threading.Thread(target=time.sleep, args=[600], daemon=True).start()"}
    for name, start in starts.items():
        project.write({f"{name}.py": source.format(name=name, start=start)})
        project.config["trackers"][name] = {"function": f"{name}.py:track", "params": {"k": [1, "abort", float("inf")]}}
    project.run(jobs_only=True)
    stitched = list(project.table("scores", iou_threshold=0.1).tra)
    for name, imports in (("plain", 1), ("threaded", 6)):  # a fork would lack the thread
        assert list(project.table("scores", tracker=name, status="ok").tra) == np.repeat(stitched, 2).tolist()
        assert project.table("scores", tracker=name, status="failed").note.str.contains("signal 6").sum() == 2
        assert len((project.folder / f"{name}.imports").read_text().split()) == imports
        assert len(set((project.folder / f"{name}.drawn").read_text().split())) == 4
    # No call's record grows with the calls before it.
    assert max(path.read_text().count('.log"') for path in project.results.glob(".tragap/reads/*")) == 1


def test_a_tracker_may_use_a_pool_of_processes(project):
    project.simulate(movies=1).pop("segmentations")
    source = """
        import os, psutil
        from joblib import Parallel, delayed
        def track(masks, k):
            if k == 2:
                psutil.wait_procs([psutil.Process(int(pid)) for pid in open("pids") if psutil.pid_exists(int(pid))], 20)
            pids = set(Parallel(n_jobs=2)(delayed(os.getpid)() for _ in range(8)))
            assert k == 1 or not any(psutil.pid_exists(int(pid)) for pid in open("pids"))
            print(*pids, sep="\\n", file=open("pids", "w"), flush=True)
            return masks
    """
    project.write({"mine.py": source})
    project.config["trackers"]["mine"] = {"function": "mine.py:track", "params": {"k": [1, 2]}}
    project.run(jobs_only=True)
    assert list(project.table("scores", tracker="mine").status) == ["ok", "ok"]
    assert project.rerun(jobs_only=True) == set()


def test_a_command_that_spoils_its_input_spoils_no_other_setting(project):
    project.simulate(movies=1).pop("segmentations")
    project.config["trackers"]["mover"] = {"command": "mv {input}/* {output} # {k}", "settings": [{"k": 1}, {"k": 2}]}
    project.run(jobs_only=True)
    assert list(project.table("scores", tracker="mover").det) == [1, 1]


def test_what_a_signature_names_is_given(project):
    dataset = project.simulate(movies=1)
    dataset |= {"images": "data/cells/{movie}", "voxel_size": [2, 2], "every": [2]}
    del dataset["segmentations"]
    project.write(
        {
            "mine.py": """
                import numpy as np
                def track(masks, images, spacing="mine"):
                    assert spacing == "mine"
                    np.savez(f"function-{len(masks)}", masks=masks, images=images)
                    return masks
                def link(detections: KnownOnlyToTheTypeChecker, masks, *, images, voxel_size, spacing):
                    np.savez(f"linker-{len(masks)}", masks=masks, images=images, sizes=[*voxel_size, spacing])
                    detections.to_csv(f"detections-{len(masks)}.csv", index=False)
                    return []
            """
        }
    )
    project.config["trackers"] = {
        "function": {"function": "mine.py:track"},
        "linker": {"linker": "mine.py:link"},
        "own": {"command": "ls {images} >> listed; cp {images}/* {output}"},
    }
    dataset["images"] = "data/cells/{movie}_SEG"
    project.run(jobs_only=True)
    assert set(project.table("scores").status) == {"ok"}
    images = np.array(tragap.read(project.folder / "data/cells/01_SEG")[0])
    for every in (1, 2):
        function, linker = (np.load(project.folder / f"{kind}-{10 // every}.npz") for kind in ("function", "linker"))
        for given in (function, linker):
            np.testing.assert_array_equal(given["images"], images[::every])
        np.testing.assert_array_equal(function["masks"], linker["masks"])
        table = pd.read_csv(project.folder / f"detections-{10 // every}.csv")
        pd.testing.assert_frame_equal(table, tragap.detections(linker["masks"]))
        nearest = [
            np.sort(np.linalg.norm(frame[:, None] - frame, axis=2))[:, 1]
            for frame in (rows[["y", "x"]].to_numpy() for _, rows in table.groupby("t"))
        ]
        assert list(linker["sizes"]) == pytest.approx([2, 2, 2 * np.median(np.concatenate(nearest))])
    assert len((project.folder / "listed").read_text().split()) == 10 + 5
    dataset["images"] = "data/cells/{movie}"
    project.config["trackers"] = {"function": {"function": "mine.py:track"}, "blind": {"function": f"{TRACKERS}:echo"}}
    project.run(jobs_only=True)
    shutil.copy(project.folder / "data/cells/01/t000.tif", project.folder / "data/cells/01/t002.tif")
    assert {stem for _, step, stem in project.rerun(jobs_only=True) if step == "run"} == {"perfect.function"}


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("def f(masks, images): ...", {"function": "mine.py:f"}, "has no images, which mine needs"),
        ("", {"function": "mine.py:f", "python": "nowhere/python"}, "python: nowhere/python is no Python"),
        ("", {"function": "mine.py:f", "conda": "base"}, "conda: base is no environment file"),
        ("", {"function": "mine.py:f", "depends": ["absent"]}, "absent: is listed under depends"),
    ],
)
def test_what_cannot_run_is_refused_while_planning(source, keys, message, project):
    project.simulate(movies=1)
    project.write({"mine.py": source})
    project.config["trackers"]["mine"] = keys
    with pytest.raises(InputError, match=message):
        planned(project)


def test_an_interval_that_leaves_one_frame_and_a_missing_library_are_refused(project, monkeypatch):
    project.simulate(movies=1)["every"] = [9]
    planned(project)
    project.config["datasets"]["cells"]["every"] = [10]
    with pytest.raises(InputError, match=r"cells\.every, movie 01: every 10 leaves one of the 10 frames"):
        planned(project)
    monkeypatch.setattr("tragap.sweep.plan.programs.find_spec", lambda name: None)
    project.config["trackers"]["mine"] = {"builtin": "trackpy"}
    with pytest.raises(InputError, match=r"trackers\.mine: needs trackpy; install it with: pip install"):
        planned(project)


def test_what_a_function_gets_wrong_is_said(project):
    returns = {
        "tragap.stitch_by_iou(m)": "return the masks alone",
        "None": "returns masks whose labels are tracks, not None",
        "m > 0": "binary|bool",
        "m, {1: 2, 2: 1}": "has a cycle",
        "__import__('os')._exit(0)": "without returning",
        "__import__('sys').exit('no model')": "SystemExit: no model",
        "bytearray(600 << 20), __import__('time').sleep(60)": "memory_mb of 400",
    }
    project.simulate(movies=1).pop("segmentations")
    project.write({"mine.py": "import tragap\ndef f(m, value): return eval(value)", "broken.py": "import absent"})
    project.config["trackers"] = {
        "mine": {"function": "mine.py:f", "params": {"value": [*returns, "m, {1: 4}"]}, "memory_mb": 400},
        "broken": {"function": "broken.py:f", "params": {"k": [1, 2]}},
    }
    project.run(jobs_only=True)
    *failed, contradicted = project.table("scores", tracker="mine").itertuples()
    for row, cause in zip(failed, returns.values(), strict=True):
        assert (row.status, bool(pd.Series(row.note).str.contains(cause)[0])) == ("failed", True), row.note
    assert (contradicted.status, contradicted.note.count("parent 4 outlives the start of track 1")) == ("ok", 1)
    assert list(project.table("scores", tracker="broken").note) == ["ModuleNotFoundError: No module named 'absent'"] * 2


def test_timings_and_the_tracks_target(project):
    project.simulate()
    project.config["trackers"] = {
        "fork": FORK | {"settings": [{"min_cover": 0.2}, {"min_cover": 0.9, "iou_threshold": 0.6}]},
        "nearest": NEAREST,
        "heavy": {
            "command": "{python} -c 'import time; b = bytearray(200 << 20); time.sleep(0.3)'; cp {input}/* {output}"
        },
    }
    project.run()
    timings = project.table("timings")
    keys = ["dataset", "movie", "segmentation", "tracker", "params"]
    assert list(timings) == [*keys, "seconds", "cpu_seconds", "peak_mb"]
    assert len(timings.merge(project.table("scores"), on=keys, validate="1:1")) == len(timings) == 16
    heavy = timings[timings.tracker == "heavy"]
    assert ((heavy.seconds > heavy.cpu_seconds + 0.25) & heavy.peak_mb.between(200, 250)).all()
    assert (timings[timings.tracker != "heavy"].peak_mb < 200).all()

    before = project.stored()
    project.make("tracks")
    assert project.stored() == before
    folders = sorted(project.results.glob("tracks/cells/*/*/*"))
    assert len(folders) == 2 * 2 * 4
    for folder in folders:
        where = dict(zip(("movie", "segmentation", "tracker"), folder.parts[-3:], strict=True))
        (truth, lineage), (masks, parents) = map(
            tragap.read, (project.folder / f"data/cells/{where['movie']}_GT", folder)
        )
        found, listed = tragap.match(truth, masks, lineage, parents).errors(), project.table("errors", **where)
        columns = ["frame", "gt_label", "pred_label", "previous_pred_label"]
        np.testing.assert_array_equal(found[columns].astype(float), listed[columns].astype(float))
    project.config["trackers"]["frozen"] = {"results": "results/tracks/cells/{movie}/flawed/fork"}
    with pytest.raises(InputError, match="tracks that this sweep rewrites; copy it elsewhere"):
        planned(project)


@pytest.mark.slow
def test_a_baseline_runs_on_the_masks_of_others_and_the_gate_fails_last(project):
    project.simulate(movies=3, speed=3).pop("segmentations")
    project.config |= {"baseline": "fork", "fail_if_worse": True}
    project.config["trackers"] = {"fork": FORK, "unlinked": {"results": "data/cells/{movie}_SEG"}}
    printed = project.run(status=1)
    assert "unlinked" in printed.splitlines()[-1] and "worse" in printed.splitlines()[-1]
    row = project.row("comparisons", tracker="unlinked")
    assert (row.baseline, row.segmentation, row.verdict[:5]) == ("fork", "unlinked", "worse")
    assert row.value_baseline == pytest.approx(
        project.table("scores", tracker="fork", segmentation="unlinked").tra.mean()
    )
    project.config["trackers"]["unlinked"]["results"] = "data/cells/{movie}_GT"
    project.run()


def test_a_segmenter_runs_once_for_all_intervals(project):
    dataset = project.simulate(movies=1) | {"images": "data/cells/{movie}_SEG", "every": [1, 3]}
    dataset["segmentations"]["made"] = {"command": "echo >> calls; cp {images}/* {output}"}
    project.config["datasets"]["cells"] = dataset
    project.config["trackers"] = {"fork": FORK, "finished": {"results": "data/cells/{movie}_GT"}}
    project.run(jobs_only=True)
    assert (project.folder / "calls").read_text() == "\n"
    thinned = project.table("scores", dataset="cells (every 3)")
    assert set(thinned.tracker) == {"iou-stitcher", "fork"}
    made, read = (thinned[thinned.segmentation == name][list(COUNTS)].to_numpy() for name in ("made", "flawed"))
    np.testing.assert_array_equal(made, read)
    truth, masks = (np.array(tragap.read(project.folder / f"data/cells/01_{end}")[0])[::3] for end in ("GT", "SEG"))
    expected = subset(tragap.score_stitcher(truth, masks)[0], ("fn", "fp", "ns", "n_pred_edges"))
    assert subset(thinned[thinned.segmentation == "made"].iloc[0], expected) == expected


@pytest.mark.parametrize(
    ("cores", "keys", "sizes"),
    [
        (1, {}, [60]),
        (4, {}, [15] * 4),
        (4, {"threads": 2}, [30] * 2),
        (0, {}, [50, 10]),
        (0, {"timeout": 3600}, [4] * 15),
        (0, {"resources": {"runtime": 60}}, [1] * 60),
        (0, {"resources": {"runtime": 60}, "runs_per_job": 30}, [30] * 2),
    ],
)
def test_runs_are_spread_over_cores_and_packed_for_a_cluster(cores, keys, sizes, project):
    project.simulate(shape=(2, 32, 32), movies=3).pop("segmentations")
    project.config["trackers"]["mine"] = {"function": "mine.py:f", "params": {"k": list(range(20))}, **keys}
    jobs = [job for job in planned(project, cores=cores).jobs if isinstance(job, RunJob)]
    assert [len(job.tasks) for job in jobs] == sizes
    assert [json.loads(task.params)["k"] for job in jobs for task in job.tasks] == list(range(20)) * 3
    assert all(job.minutes > len(job.tasks) * keys.get("timeout", 0) / 60 for job in jobs)


def test_requests_follow_the_movie(project):
    def request(shape):
        project.simulate(str(shape), shape=shape, movies=1, cells=2).pop("segmentations")
        project.config["datasets"] = {str(shape): project.config["datasets"][str(shape)]}
        project.config["trackers"]["mine"] = {"function": "mine.py:f"}
        return [job.mem_mb for job in planned(project).jobs]

    assert all(small < large for small, large in zip(request((2, 32, 32)), request((2, 1500, 1500)), strict=True))
