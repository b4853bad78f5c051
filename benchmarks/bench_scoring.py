"""The Python calls, on the real movies and on simulated ones."""

from functools import partial

import numpy as np
import tifffile

import tragap
from tragap.measures.catalog import MEASURES

import movies
import peers
from timing import agree, costs, gains, heading, once, race

THRESHOLDS = np.linspace(0.02, 0.6, 20)


def read_loop(*folders):
    for folder in folders:
        for file in sorted(folder.glob("*.tif")):
            tifffile.imread(file, maxworkers=1)


def score_files(truth, result, **options):
    (gt, gt_lineage), (pred, pred_lineage) = tragap.read(truth), tragap.read(result)
    return tragap.score_tracking(gt, pred, gt_lineage, pred_lineage, **options)


def arrays(work):
    heading("Arrays in memory")
    for name in movies.REAL:
        _arrays(name, peers.spacr(work), *movies.real(name))


def _arrays(name, spacr, truth, lineage, segmentation, tracked):
    scorer = tragap.Scorer(truth, lineage)
    agree(name, scorer.score(tracked)["tra"], tragap.score_tracking(truth, tracked, lineage)["tra"])
    numpy_pass, score, again, one, twenty, stitcher = race(
        lambda: [np.count_nonzero(f[:, 1:] != f[:, :-1]) for movie in (truth, tracked) for f in movie],
        lambda: tragap.score_tracking(truth, tracked, lineage),
        lambda: scorer.score(tracked),
        lambda: tragap.sweep_thresholds(truth, segmentation, [0.1], lineage),
        lambda: tragap.sweep_thresholds(truth, segmentation, THRESHOLDS, lineage),
        lambda: tragap.score_stitcher(truth, segmentation, lineage),
        rounds=9,
    )
    rows = [tragap.score_tracking(truth, tracked, lineage, convention="spacr")]
    their_score = once(lambda: rows.append(spacr.score_tracking(truth, tracked, lineage)))
    their_stitcher = once(lambda: rows.append(spacr.score_stitcher(truth, segmentation, lineage)[0]))
    agree(name, *(row["tra"] for row in rows))
    costs(f"{name}: `score_tracking` against one NumPy pass", score, numpy_pass, 3)
    gains(f"{name}: `score_tracking` against spacr", score, their_score, 150)
    gains(f"{name}: `score_stitcher` against spacr", stitcher, their_stitcher, 80)
    costs(f"{name}: 20 thresholds against one", twenty, one, 1.5)
    costs(f"{name}: `Scorer.score` against `score_tracking`", again, score, 0.7)


def files(work):
    heading("`read` and `score_tracking` against a loop of `tifffile.imread`")
    for name in movies.REAL:
        _files(f"{name}, LZW", *movies.real_folders(name, work), 1.0)
        as_tifffile_writes = movies.real_folders(name, work / "large-strips", small_strips=False)
        _files(f"{name}, LZW as tifffile writes it", *as_tifffile_writes, 0.6, rounds=9)
    truth = movies.markers(84, seed=8)
    folders = movies.write_pair(work / "markers", truth, movies.shifted(truth, 9), small_strips=False)
    _files("simulated markers, 84 × 512 × 512, LZW as tifffile writes it", *folders, 0.5, rounds=9)
    _files("simulated 3-D, 100 × 35 × 512 × 708, LZW", *embryo_folders(work), 0.35, rounds=2)
    truth, lineage, _, tracked = movies.real("bacteria")
    kinds = {"bacteria": (truth, tracked, lineage)}
    for kind, ragged in (("simulated confluent", 0), ("simulated confluent, ragged", 0.3)):
        movie = movies.confluent(20, 1024, 32, seed=1, ragged=ragged, dtype=np.uint16)
        kinds[kind] = movie, movies.shifted(movie, 2), {}
    for kind, compression, dtype in [
        ("simulated confluent", "lzw", "uint16"),
        ("simulated confluent, ragged", "lzw", "uint16"),
        ("simulated confluent", "deflate", "int64"),
        ("bacteria", "deflate", "uint16"),
        ("bacteria", "zstd", "int64"),
        ("bacteria", None, "uint16"),
    ]:
        (gt, pred, parents), name = kinds[kind], f"{kind}, {compression or 'uncompressed'}, {dtype}"
        folders = [
            movies.write_tracking(work / name / side, masks.astype(dtype), lineage, compression=compression)
            for side, masks, lineage in (("truth", gt, parents), ("result", pred, {}))
        ]
        agree(name, score_files(*folders)["tra"], tragap.score_tracking(gt, pred, parents)["tra"])
        _files(name, *folders, 1.0 if compression == "lzw" else None)


def embryo_folders(work):
    return movies.write_pair(work / "embryo", movies.Embryo(100, 3), movies.Embryo(100, 3, offset=2))


def _files(name, truth, result, target, rounds=5):
    costs(name, *race(lambda: score_files(truth, result), lambda: read_loop(truth, result), rounds=rounds), target)


def measures(work):
    heading("Further measures")
    for name in movies.REAL:
        _measures(name, *movies.real_folders(name, work))
    frames = np.broadcast_to(np.arange(1, 1001).reshape(25, 40), (1001, 25, 40))
    rng = np.random.default_rng(0)
    matched = tragap.match(frames, frames * (rng.random(frames.shape) > 0.01))
    times = race(*(lambda n=n: tragap.compute_complete_tracks_by_length(matched, n) for n in (1000, 10)))
    costs("by length, a million edges: `max_length` 1000 against 10", *times, 2)


def _measures(name, truth, result):
    every, plain = race(lambda: score_files(truth, result, metrics="all"), lambda: score_files(truth, result))
    theirs, ours = {}, score_files(truth, result, metrics="all")
    peer = once(lambda: theirs.update(peers.quietly(peers.ctcmetrics_all, truth, result)))
    for measure in ("TRA", "LNK", "CT", "TF", "HOTA", "CHOTA", "IDF1", "MOTA"):
        agree(f"{name} {measure}", ours[measure.lower()], theirs[measure])
    costs(f"{name}: all measures against DET and TRA, from files", every, plain, 2)
    gains(f"{name}: all measures against py-ctcmetrics", every, peer, 30)
    gt, lineage, _, tracked = movies.real(name)
    older = [measure for measure in MEASURES if measure in ours and not measure.startswith(("edge_", "tra_bridged"))]

    def with_causes():
        matched = tragap.match(gt, tracked, lineage)
        return matched.score(metrics="all"), matched.causes()

    times = race(with_causes, lambda: tragap.match(gt, tracked, lineage).score(metrics=older), rounds=9)
    costs(f"{name}: causes, bridges and edge measures, against all measures without them", *times, 1.2)


def scale(work):
    heading("Ten times the size")
    for what, small, large in [
        ("100,000 touching cells a frame against 10,000", (4, 800, 8), (4, 2530, 8)),
        ("5,000 frames against 500", (500, 128, 16), (5000, 128, 16)),
    ]:
        pairs = [(movie := movies.confluent(*size, seed=4), movies.shifted(movie, 5)) for size in (large, small)]
        costs(
            f"`score_tracking` with all measures, {what}",
            *race(*(lambda p=p: tragap.score_tracking(*p, metrics="all") for p in pairs)),
            13,
        )
        costs(
            f"`sweep_thresholds`, {what}", *race(*(lambda p=p: tragap.sweep_thresholds(*p, [0.1]) for p in pairs)), 13
        )
    times = race(*(partial(tragap.stitch_by_iou, movies.tied(cells)) for cells in (100_000, 10_000)))
    costs("`stitch_by_iou`, 100,000 cells whose overlaps all tie against 10,000", *times, 20)


def calls(work):
    heading("Every call that spacr has too")
    small = movies.confluent(2, 64, 12, seed=6, dtype=np.uint16)
    truth, _, _, tracked = movies.real("cellmigration")
    for size, pair in {
        "64 × 64, 2 frames": (small, movies.shifted(small, 7)),
        "1024 × 1024, 10 frames": (truth[:10], tracked[:10]),
    }.items():
        gt, pred = pair
        arguments = dict.fromkeys(("overlap_counts", "iou_matrix", "link_frames"), (pred[0], pred[1]))
        arguments |= dict.fromkeys(("stitch_by_iou", "tracking_graph"), (pred,))
        arguments |= dict.fromkeys(
            (
                "match_vertices",
                "aogm_costs",
                "det_score",
                "tra_score",
                "identity_switches",
                "score_tracking",
                "score_stitcher",
            ),
            pair,
        )
        arguments["scores_table"] = ([tragap.score_tracking(gt, pred)] * 10,)
        for name, given in arguments.items():
            functions = (getattr(package, name) for package in (tragap, peers.spacr(work)))
            times = race(*(lambda f=f, given=given: f(*given) for f in functions), rounds=100 if gt is small else 2)
            gains(f"`{name}`, {size}", *times, 1)
