"""Whole processes: time against the peers, and memory."""

import json
import shutil
import sys

import numpy as np

import movies
import peers
from bench_scoring import embryo_folders
from timing import TRAGAP, agree, costs, gains, heading, once, output, peak_mb, race, report


def commands(work):
    heading("Whole processes")
    for name in movies.REAL:
        _score(name, *movies.real_folders(name, work))
        _stitch(name, work)
    costs(
        "`tragap --help` against starting Python",
        *race(lambda: output([*TRAGAP, "--help"]), lambda: output([sys.executable, "-c", ""])),
    )


def _score(name, truth, result):
    command = [*TRAGAP, "score", truth, result, "--json"]
    row = json.loads(output(command))
    for peer, shown, target, column in (
        ("traccuracy", "traccuracy", 15, None),
        ("ctcmetrics", "py-ctcmetrics", 20, "TRA"),
    ):
        answers = []
        run_peer = lambda: answers.append(json.loads(output([sys.executable, peers.__file__, peer, truth, result])))  # noqa: B023, E731
        ours, theirs = min(race(lambda: output(command))), min(race(run_peer, rounds=2))
        # traccuracy counts merges in its own way, so only its misses and extras must agree.
        for a, b in (
            [(row["tra"], answers[0][column])] if column else [(row[k], answers[0][f"{k}_nodes"]) for k in ("fn", "fp")]
        ):
            agree(f"{name} {peer}", a, b)
        gains(f"{name}: `tragap score` against {shown}", ours, theirs, target)


def _stitch(name, work):
    def stitch():
        shutil.rmtree(work / "stitched", ignore_errors=True)
        output([*TRAGAP, "stitch", movies.REAL[name][1], work / "stitched"])

    theirs = once(lambda: peers.spacr(work).stitch_by_iou(movies.real(name)[2]))
    gains(
        f"{name}: `tragap stitch`, files to files, against spacr's `stitch_by_iou` on arrays", *race(stitch), theirs, 1
    )


def memory(work):
    heading("Peak memory of `tragap score`")
    for name in movies.REAL:
        report(name, "", peak_mb([*TRAGAP, "score", *movies.real_folders(name, work)]), " MB", at_most=100)
    report("simulated 3-D", "", peak_mb([*TRAGAP, "score", *embryo_folders(work)]), " MB", at_most=300)
    peaks = []
    for times in (1, 10):
        frames = [*movies.real("cellmigration")[0]] * times
        folder = movies.write_tracking(work / f"repeated-{times}", frames)
        peaks.append(peak_mb([*TRAGAP, "score", folder, folder]))
    added = 9 * 2 * sum(len(np.unique(frame)) - 1 for frame in movies.real("cellmigration")[0])
    measured = f"{peaks[0]:.0f} MB, then {peaks[1]:.0f} MB"
    report(
        "cellmigration ten times over: added for each object", measured, 2**20 * (peaks[1] - peaks[0]) / added, " bytes"
    )
