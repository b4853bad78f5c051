"""Whole processes: time against the peers, and memory."""

import json
import shutil
import sys

import numpy as np

import movies
import peers
from bench_points import OURS, c2c12_tables
from bench_scoring import embryo_folders
from timing import TRAGAP, agree, costs, gains, heading, once, output, peak_mb, race, report


def commands(work):
    heading("Whole processes")
    for name in movies.REAL:
        _score(name, *movies.real_folders(name, work))
        _stitch(name, work)
    _tables(work)
    truth, _, _, tracked = movies.real("bacteria")
    markers = movies.markers(100, seed=8)
    for name, pair in {
        "bacteria 60 times over": ([*truth, *truth[::-1]] * 30, [*tracked, *tracked[::-1]] * 30),
        "simulated markers, 20,000 frames": ([*markers] * 200, [*movies.shifted(markers, 9)] * 200),
        "simulated 3-D, 200 frames": (movies.Embryo(200, 3), movies.Embryo(200, 3, offset=2)),
    }.items():
        _cores(name, *movies.write_pair(work / name, *pair, small_strips=False))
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


def _tables(work):
    files = c2c12_tables(work)
    ours, theirs, command = {}, {}, [*TRAGAP, "score", *files, "--radius", 3, "--json", "--metrics", *OURS]
    times = race(
        lambda: ours.update(json.loads(output(command))),
        lambda: theirs.update(json.loads(output([sys.executable, peers.__file__, "traccuracy_tables", *files]))),
        rounds=3,
    )
    agree("c2c12", ours["edge_recall"], theirs["Edge Recall"])
    gains("c2c12 as tables: `tragap score` against traccuracy", *times, 10)


def _cores(name, truth, result):
    rows = []
    commands = ([*TRAGAP, "score", truth, result, "--json", "--cores", cores] for cores in (2, 1))
    times = race(*(lambda command=command: rows.append(json.loads(output(command))) for command in commands))
    agree(name, *(row["aogm"] for row in rows))
    gains(f"{name}: `tragap score` on 2 cores against 1", *times, 1.7)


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
