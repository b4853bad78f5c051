"""The same bytes from an installed package and from a cluster."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from helpers import ROOT
from sweeps import FORK, NO_CLUSTER, SNAKEMAKE

FIRST_RELEASE = "9d73be0"
ON_SLURM = [
    *(*SNAKEMAKE[:2], "tragap", "run", "sweep.yaml", "--profile", "slurm"),
    # The test cluster keeps no accounts, and nobody else is waiting on it.
    *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2"),
]


def need_slurm():
    if not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode:
        pytest.skip("no Slurm is running")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_a_sweep(source, project, tmp_path):
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    programs = tmp_path / "an environment/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", package], check=True)
    project.simulate(movies=1)
    project.config["trackers"]["fork"] = FORK
    project.run()
    expected, bare = project.csv_bytes(), NO_CLUSTER | {"PATH": os.defpath, "PYTHONPATH": ""}
    shutil.rmtree(project.results)
    project.call([programs / "tragap", "run", "sweep.yaml", "--cores", "2"], env=bare)
    assert project.csv_bytes() == expected
    assert "simulate" in project.call([programs / "tragap", "run", "--dry-run"], env=bare)
    shutil.rmtree(programs.parent)


@pytest.mark.slow
def test_slurm_gives_the_local_runs_bytes(project):
    need_slurm()
    project.simulate().pop("segmentations")
    partition = subprocess.check_output(["sinfo", "--noheader", "--format=%R"], text=True).split()[0]
    stitch = """
        test -z "$SLURM_JOB_ID" || squeue --noheader --job $SLURM_JOB_ID --format '%P %m' >> {movie}.jobs
        test {movie} = 01
        {python} -m tragap stitch {input} {output}
    """
    project.config["trackers"]["fork"] = {"command": stitch, "resources": {"slurm_partition": partition, "mem_mb": 700}}
    project.run(status=1)
    local = project.csv_bytes()
    assert list(project.table("scores", tracker="fork").status) == ["ok", "failed"]
    shutil.rmtree(project.results)
    project.call([*ON_SLURM, "--retries", "1"], status=1, env=os.environ)
    assert project.csv_bytes() == local
    assert (project.folder / "01.jobs").read_text().split() == [partition, "700M"]  # it finished, and is not retried
    assert len(list(project.results.glob("logs/track_fork.*"))) == 1  # one job served both movies
    assert (project.folder / "02.jobs").read_text().split() == [partition, "700M", partition, "1400M"]


@pytest.mark.slow
def test_the_reason_why_slurm_refuses_a_job_is_shown(project):
    need_slurm()
    project.simulate(movies=1).pop("segmentations")
    run = [*ON_SLURM, "--retries", "0", "--default-resources", "slurm_partition=nowhere"]
    project.command()
    assert "invalid partition specified: nowhere" in project.call(run, status=1, env=os.environ)
    assert set(project.table("scores").status) == {"failed"}


def test_a_folder_and_a_config_of_the_first_release_are_taken_up(project, tmp_path):
    old = tmp_path / "old"
    old.mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", FIRST_RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip("this is not a git checkout with its history")
    subprocess.run(["tar", "-x", "-C", old], input=archive.stdout, check=True)
    project.simulate(movies=1)["images"] = "data/cells/{movie}"
    project.config["trackers"] = {
        "fork": {"function": f"{old}/examples/overlap_tracker.py:track", "params": {"min_cover": 0.3}, "timeout": 100},
        "finished": {"results": "data/cells/{movie}_GT"},
    }
    project.command()
    first = [*SNAKEMAKE[:2], "tragap", "run", "sweep.yaml", "all", "perfect_masks", "--cores", "2"]
    project.call(first, env=NO_CLUSTER | {"PYTHONPATH": str(old / "src")})
    before = {name: project.table(name) for name in ("scores", "errors", "by_length")}
    project.write({"results/notes.txt": "mine"})
    printed = project.call(first[:5] + first[7:]).lower()
    assert not any(word in printed for word in ("warning", "incomplete", "error in", "metadata"))
    for name, table in before.items():
        pd.testing.assert_frame_equal(project.table(name)[list(table)], table)
    assert (project.results / "notes.txt").read_text() == "mine"
    assert len(list(project.results.glob("perfect/cells/01/*.tif"))) == 10
    assert not list(project.results.glob(".tragap/[mst]*/cells"))  # the old tables
