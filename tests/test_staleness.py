"""No edit leaves an old score standing, and no unrelated one runs a tracker again."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import psutil
import pytest
import tifffile

import tragap

from helpers import ROOT, tiny, write_ctc
from sweeps import FORK, NO_CLUSTER, TRACKERS, Project

# Each tracker is the stitcher at a threshold that it finds somewhere. An edit turns 0.1 into 0.4.
SCRIPT = """
    import sys
    from tragap.cli import main
    main(["stitch", *sys.argv[1:3], "--iou-threshold", str({})])
"""
FUNCTION = """
    import glob, sys
    import numpy as np
    import tragap
    def track(masks, model=None):
        return tragap.stitch_by_iou(masks, float({}))[0]
"""
ARGUMENTS = "{input} {output}"
STITCH = "{python} -m tragap stitch {input} {output} --iou-threshold"


def function(name, threshold, **keys):
    return {f"{name}.py": FUNCTION.format(threshold)}, {"function": f"{name}.py:track", **keys}


def case(files, tracker, **more_files):
    return files | more_files, tracker


CASES = {
    "cd": ({"tools/t.py": SCRIPT.format(0.1)}, {"command": f"cd tools && {{python}} t.py {ARGUMENTS}"}),
    "variable": ({"kit/t.py": SCRIPT.format(0.1)}, {"command": f"{{python}} $TOOLS/t.py {ARGUMENTS}"}),
    "pythonpath": (
        {"src/t.py": SCRIPT.format(0.1)},
        {"command": f"PYTHONPATH=src:$PYTHONPATH {{python}} -m t {ARGUMENTS}"},
    ),
    "isolated": (
        {"run.sh": '"$1" -I inner/read.py', "inner/read.py": "print(open('inner/t').read())", "inner/t": "0.1"},
        {"command": f"{STITCH} $(bash run.sh {{python}})"},
    ),
    "dataset": ({"models/cells.pt": "0.1"}, {"command": f"{STITCH} $(cat models/{{dataset}}.pt)"}),
    "privileged": (  # which the kernel cannot watch, so that Python's own hook must
        {"hooked/t.py": SCRIPT.format("open('hooked/model').read()"), "hooked/model": "0.1"},
        {"command": f"./setuid && {{python}} hooked/t.py {ARGUMENTS}"},
    ),
    "inserted": case(
        *function("inserted", "sys.path.insert(0, 'far') or __import__('helper').T"), **{"far/helper.py": "T = 0.1"}
    ),
    "folder": case(*function("folder", "open(model + '/w').read()", params={"model": "net"}), **{"net/w": "0.1"}),
    "xml": case(*function("xml_", "open(model).read()", params={"model": "m.xml"}), **{"m.xml": "0.1"}),
    "no-suffix": case(*function("bare", "open(model).read()", params={"model": "weights"}), weights="0.1"),
    "opened": case(*function("opened", "open('fixed.txt').read()"), **{"fixed.txt": "0.1"}),
    "npz": function("npz", "np.load(model)['t']", params={"model": "m.npz"}),
    "hdf5": function("hdf5", "__import__('h5py').File('m.h5', 'r+')['t'][()]"),
    "listed": case(*function("listed", "max(glob.glob('epochs/*'))[-3:]"), **{"epochs/0.1": ""}),
    "link": case(*function("link", "open('latest').read()"), **{"v/0.1": "0.1", "v/0.4": "0.4"}),
    "library": case(
        *function("library", "__import__('knob').T", python="env/bin/python"),
        **{"env/lib/python{}.{}/site-packages/knob.py".format(*sys.version_info): "T = 0.1"},
    ),
    "repointed": (
        {"v1/t.py": FUNCTION.format("1 / 10"), "v2/t.py": FUNCTION.format("4 / 10")},
        {"function": "current/t.py:track"},
    ),
    "appears": function("appears", "open(model).read() if glob.glob(model) else 1 / 10", params={"model": "tuned"}),
    "series": case(*function("series", "open(max(glob.glob('epoch_*'))).read()"), epoch_1="1e-1"),
    "open-on-import": (
        {"early.py": FUNCTION.format("FILE.read()") + "    FILE = open('early.txt')", "early.txt": "0.1"},
        {"function": "early.py:track", "params": {"model": [1, 2]}},
    ),
    "saved-back": (
        {"state": "0.1"},
        {"command": f"{STITCH} $(head -n 1 state); echo >> state", "depends": ["state"]},
    ),
    "optional": (
        {"optional.py": "\n    try: from tuning import T\n    except ImportError: T = 1 / 10" + FUNCTION.format("T")},
        {"function": "optional.py:track"},
    ),
    "staged": ({"deep/t": "0.1"}, {"command": f'cd deep; ln -s "$(pwd)"/t u; t=$(cat u); rm u; {STITCH} $t'}),
    "same-size-and-date": function("disguised", 0.1),
}


def set_other_models(folder, threshold):
    np.savez(folder / "m.npz", t=threshold)
    with h5py.File(folder / "m.h5", "w") as file:
        file["t"] = threshold
    (folder / "epochs" / str(threshold)).touch()
    for link, target in (("latest", f"v/{threshold}"), ("current", "v1" if threshold == 0.1 else "v2")):
        (folder / link).unlink(missing_ok=True)
        (folder / link).symlink_to(target)
    for name in ("tuned", "epoch_2", "tuning.py") if threshold == 0.4 else ():
        (folder / name).write_text("T = 0.4" if name.endswith(".py") else "0.4")


def rewrite_keeping_size_and_date(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The trackers that ran and each one's TRA: at first, after unrelated edits, and after an edit for each."""
    project = Project(tmp_path_factory.mktemp("stale") / "my project")
    folder, environment = project.folder, NO_CLUSTER | {"TOOLS": "kit"}
    project.simulate(movies=1, speed=3).pop("segmentations")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "outer.pth").write_text(f"{Path(np.__file__).parents[1]}\n{Path(tragap.__file__).parents[1]}\n")
    Path(shutil.copy(shutil.which("true"), folder / "setuid")).chmod(0o4755)
    for name, (files, tracker) in CASES.items():
        project.write(files)
        project.config["trackers"][name] = tracker
    set_other_models(folder, 0.1)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "disguised.py"], check=True)

    def run(is_quick=True):
        work = project.rerun(env=environment, jobs_only=is_quick)
        ran = {stem.partition(".")[2] for _, step, stem in work if step == "run"}
        return ran, dict(project.table("scores").groupby("tracker").tra.agg(set))

    first = run()
    others = ["notes.txt", "unused.py", "tools/unused.py", "src/unused.py", "far/unused.py", "models/other.pt"]
    project.write(dict.fromkeys([*others, f"{packages}/unused.py"], "unrelated"))
    for path in folder.glob("*.py"):
        os.utime(path) if path.name != "disguised.py" else path.chmod(0o600)
    unrelated = run()
    for files, _ in CASES.values():
        for name in (name for name, text in files.items() if "0.1" in text and not name.startswith("v/")):
            rewrite_keeping_size_and_date(folder / name, (folder / name).read_bytes().replace(b"0.1", b"0.4"))
    os.utime(packages / "knob.py")  # as an installer does, or Python itself would go on with the old bytecode
    set_other_models(folder, 0.4)
    stitched = dict(project.table("scores", tracker="iou-stitcher")[["iou_threshold", "tra"]].values)
    return stitched, first, unrelated, run(is_quick=False)


@pytest.mark.slow
def test_an_edit_runs_its_tracker_again_and_an_unrelated_one_does_not(edited, subtests):
    stitched, (_, first), (needless, unchanged), (_, last) = edited
    for name in CASES:
        with subtests.test(name):
            assert first[name] == unchanged[name] == {stitched[0.1]}
            assert name not in needless
            assert last[name] == {stitched[0.4]} != {stitched[0.1]}


def test_a_tracker_edited_during_a_run_and_restored_keeps_no_score_of_the_edit(project):
    project.simulate(movies=1, speed=3).pop("segmentations")
    shutil.copytree(project.folder / "data/cells/01_GT", project.folder / "data/cells/02_GT")
    project.write({"t.py": SCRIPT.format(0.1), "original.py": SCRIPT.format(0.1), "edit.py": SCRIPT.format(0.4)})
    project.config["trackers"]["mine"] = {"command": f"{{python}} t.py {ARGUMENTS}; echo > turn; read < done"}
    for pipe in ("turn", "done"):
        os.mkfifo(project.folder / pipe)
    editor = "for v in edit original original; do read < turn; cp $v.py t.py; echo > done; done"
    with subprocess.Popen(["bash", "-c", editor], cwd=project.folder) as editing:
        try:
            project.run(jobs_only=True)
            rows = project.table("scores", tracker="mine")
            assert list(rows.status) == ["ok", "failed"]
            assert "t.py changed during the run" in rows.note.iloc[1]
            assert {movie for movie, _, _ in project.rerun(jobs_only=True)} == {"02"}
        finally:
            editing.kill()
    assert list(project.table("scores", tracker="mine").tra) == list(project.table("scores", iou_threshold=0.1).tra)


def test_masks_replaced_by_others_of_the_same_size_and_date(project):
    write_ctc(project.folder / "truth", *tiny("11.22 11.22"))
    frame = write_ctc(project.folder / "masks", tiny("11.22 11.22")[0]) / "mask001.tif"
    project.config["datasets"]["cells"] = {"truth": "truth", "segmentations": {"masks": "masks"}}
    project.config["trackers"]["fork"] = {"function": f"{TRACKERS}:stitcher"}
    project.run(jobs_only=True)
    tifffile.imwrite(frame, tiny("22.11")[0][0])  # the same cells under other labels are the same input
    assert {step for _, step, _ in project.rerun(jobs_only=True)} == {"measure", "score"}
    tifffile.imwrite(project.folder / "other.tif", tiny("22...")[0][0])
    rewrite_keeping_size_and_date(frame, (project.folder / "other.tif").read_bytes())
    assert {stem for _, step, stem in project.rerun(jobs_only=True) if step == "run"} == {"masks.fork"}
    assert set(project.table("scores", segmentation="masks").fn) == {1}


def test_perfect_masks_follow_the_outlines_and_come_back_whole(project):
    write_ctc(project.folder / "truth", *tiny(".1..2. .1..2."))
    write_ctc(project.folder / "outlines", tiny("111222 111222")[0])
    dataset = project.config["datasets"]["cells"] = {"truth": "truth"}
    written = project.results / "perfect/cells/cells"

    def covered(outlines):
        dataset["outlines"] = outlines
        project.make("perfect_masks")
        return (np.array(tragap.read(written)[0]) > 0).mean(axis=(1, 2)).tolist()

    assert [covered(outlines) for outlines in ("outlines", False, "outlines")] == [[1, 1], [1 / 3, 1 / 3], [1, 1]]
    (written / "mask001.tif").unlink()
    (written / "res_track.txt").write_text("1 0 0 0")
    assert covered("outlines") == [1, 1]
    assert (written / "res_track.txt").read_text() == "1 0 0 0"


def test_no_release_measure_or_baseline_runs_a_tracker_again(project):
    project.simulate(movies=1).pop("segmentations")
    project.config["trackers"] = {"fork": FORK, "stitch": {"command": f"{STITCH} 0.1"}}
    project.config["metrics"] = ["ct"]
    first = project.rerun(jobs_only=True)
    newer = project.folder / "newer"
    for part in ("src", "workflow"):
        shutil.copytree(ROOT / part, newer / part)
    shutil.copytree(ROOT / "examples", newer / "examples")
    environment = NO_CLUSTER | {"PYTHONPATH": str(newer / "src")}
    with (newer / "src/tragap/report/page.py").open("a") as page:
        page.write("# edited\n")
    assert project.rerun(jobs_only=True, env=environment) == set()
    source = newer / "src/tragap/__init__.py"
    source.write_text(source.read_text().replace('__version__ = "', '__version__ = "1!'))
    project.config |= {"metrics": ["hota"], "rank_by": "lnk", "baseline": "stitch"}
    assert project.rerun(env=environment) == {work for work in first if work[1] != "run"}
    assert project.table("scores").hota.notna().all()
    assert (project.row("comparisons", tracker="fork").baseline, "1!" in project.page()) == ("stitch", True)


def test_a_copied_project_reruns_nothing_until_its_own_tracker_is_edited(project, tmp_path):
    project.simulate(movies=1, speed=3).pop("segmentations")
    project.write({"mine.py": FUNCTION.format(0.1)})
    project.config["trackers"]["mine"] = {"function": "mine.py:track"}
    project.run(jobs_only=True)
    copy = Project(Path(shutil.copytree(project.folder, tmp_path / "copy")))
    copy.config = project.config
    assert "run" not in {step for _, step, _ in copy.rerun(jobs_only=True)}
    copy.write({"mine.py": FUNCTION.format(0.4)})
    copy.run(jobs_only=True)
    assert copy.row("scores", tracker="mine").tra == copy.row("scores", iou_threshold=0.4).tra


def test_a_trackers_own_logs_and_caches_are_no_inputs(project):
    project.simulate().pop("segmentations")
    notes = "echo {movie} >> calls.txt; mkdir -p work; cat calls.txt > work/new; mv work/new work/state; cat work/state"
    notes += "; mkdir -p runs; mkdir runs/$(ls runs | wc -l); echo $((2 * 3)) '*'"
    project.config["trackers"]["mine"] = {"command": f"{notes}; cp {{input}}/* {{output}}"}
    caching = (
        "test -e {folder}/{movie} || cp {input}/mask000.tif {folder}/{movie}; cat {folder}/{movie} >/dev/null # {k}"
    )
    project.config["trackers"]["caching"] = {
        "command": f"mkdir -p {{folder}}; cp {{input}}/* {{output}}; {caching}",
        "params": {"folder": "cache", "k": [1, 2]},
    }
    project.run(jobs_only=True)
    assert set(project.table("scores").status) == {"ok"}
    project.config["margin"] = 0.01
    assert project.rerun(jobs_only=True) == set()


def test_a_library_that_gains_a_hard_link_during_a_run_has_not_changed(project):
    project.simulate(movies=1).pop("segmentations")
    project.write({"site-packages/a": ""})
    project.config["trackers"]["mine"] = {"command": "cd site-packages; cat a; ln a b; cp {input}/* {output}"}
    project.run(jobs_only=True)
    assert project.row("scores", tracker="mine").status == "ok"


def test_neither_snakemakes_records_nor_whole_stored_files_are_taken_for_granted(project):
    project.simulate(movies=1).pop("segmentations")
    project.config["trackers"]["mine"] = {"command": "cp {input}/* {output}"}
    project.run()
    shutil.rmtree(project.folder / ".snakemake")
    for path in project.stored():  # as after a power cut
        path.write_bytes(b"")
    project.config["thresholds"] = [0.3]
    project.make("results/scores.csv")
    assert project.row("scores", tracker="iou-stitcher").iou_threshold == 0.3


def test_a_forced_tracker_runs_again(project):
    project.simulate(movies=1).pop("segmentations")
    project.config["trackers"] = {name: {"command": "cp {input}/* {output}"} for name in ("mine", "other")}
    project.run(jobs_only=True)
    assert {stem for _, _, stem in project.rerun("--forcerun", "track_mine")} == {"perfect.mine"}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


LINGERING = """
    import os, subprocess, time
    def track(masks, k):
        if k == 2 and not os.path.exists("pids"):
            detached = subprocess.check_output("setsid sleep 600 >/dev/null & echo $!", shell=True, text=True)
            with open("draft", "w") as pids:
                print(os.getpid(), detached, file=pids)
            os.rename("draft", "pids")
            time.sleep(600)
        return masks
"""


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["snakemake-alone", "its-group"])
def test_nothing_of_a_tracker_outlives_a_killed_run_and_its_finished_settings_stay(kill, project):
    project.simulate(movies=1).pop("segmentations")
    project.write({"mine.py": LINGERING})
    project.config["trackers"]["mine"] = {"function": "mine.py:track", "params": {"k": [1, 2, 3]}}
    command = project.command("--cores", "1", "--quiet")
    with subprocess.Popen(command, cwd=project.folder, env=NO_CLUSTER, start_new_session=True) as run:
        wait_for((project.folder / "pids").exists)
        kill(run.pid, signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, (project.folder / "pids").read_text().split())))
    (finished,) = project.results.glob(".tragap/results/*/*/*/kept-*")
    project.run(jobs_only=True)
    assert list(project.table("scores", tracker="mine").status) == ["ok"] * 3
    assert list(finished.parent.glob("kept-*")) == [finished]


def test_a_timeout_ends_a_detached_child_and_fails_one_setting(project):
    project.simulate(movies=1).pop("segmentations")
    project.write({"mine.py": LINGERING})
    project.config["trackers"]["mine"] = {"function": "mine.py:track", "params": {"k": [1, 2, 3]}, "timeout": 5}
    project.run(jobs_only=True)
    assert list(project.table("scores", tracker="mine").status) == ["ok", "failed", "ok"]
    assert not any(map(is_alive, (project.folder / "pids").read_text().split()))
