"""The same bytes from an installed package and from a cluster."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT
from sweeps import FORK, NO_CLUSTER, SNAKEMAKE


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


def test_slurm_gives_the_local_runs_bytes(project):
    if not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode:
        pytest.skip("no Slurm is running")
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
    # The test cluster keeps no accounts, and nobody else is waiting on it.
    quick = (
        "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
    )
    run = [*SNAKEMAKE[:2], "tragap", "run", "sweep.yaml", "--profile", "slurm", "--retries", "1", *quick.split()]
    project.call(run, status=1, env=os.environ)
    assert project.csv_bytes() == local
    assert (project.folder / "01.jobs").read_text().split() == [partition, "700M"]  # it finished, and is not retried
    assert len(list(project.results.glob("logs/track_fork.*"))) == 1  # one job served both movies
    assert (project.folder / "02.jobs").read_text().split() == [partition, "700M", partition, "1400M"]
