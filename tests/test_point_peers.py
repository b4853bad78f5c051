"""Agreement with traccuracy and laptrack on real point truth, with links and points damaged."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import traccuracy
from laptrack.scores import calc_scores
from scipy.spatial import KDTree
from traccuracy.matchers import PointMatcher
from traccuracy.metrics import BasicMetrics, CompleteTracks, DivisionMetrics, TrackOverlapMetrics

import tragap

from helpers import subset

pytestmark = pytest.mark.filterwarnings("ignore")

RADIUS = 1
EMBRYOS = [f"astec/Pm0{number}.csv" for number in range(2, 10)]
SOURCES = [name if name == "astec/Pm06.csv" else pytest.param(name, marks=pytest.mark.slow) for name in EMBRYOS]
SOURCES += [pytest.param("c2c12/truth.csv", marks=pytest.mark.slow)]


def damaged(table, edges, rng):
    """Points moved, missed and added, and links cut, redirected and bridged. Also each row's name in the truth."""
    axes, frame = [axis for axis in "zyx" if axis in table], table["t"].to_numpy()
    previous, chance = np.full(len(table), -1), rng.random(len(table))
    previous[edges[:, 1]] = edges[:, 0]
    kept = rng.random(len(table)) > 0.02
    bridged = (previous >= 0) & ~kept[previous] & (chance > 0.5)
    previous[bridged] = previous[previous[bridged]]
    for row in np.flatnonzero((chance < 0.01) & (frame > frame.min())):
        previous[row] = rng.choice(np.flatnonzero(frame == frame[row] - 1))
    previous[(chance > 0.99) | ~kept[previous] | ~kept] = -1
    # The documented differences: three-way divisions, and daughters that divide in their first frame.
    children = np.bincount(previous + 1, minlength=len(table) + 1)[1:]
    previous[(children[previous] > 2) | ((children > 1) & (children[previous] > 1))] = -1
    astray = rng.random(len(table)) < 0.01  # each is a miss and an extra point, with its links
    moved = table[axes] + rng.uniform(-0.3, 0.3, (len(table), len(axes))) * RADIUS + 1e5 * astray[:, None]
    rows = rng.permutation(np.flatnonzero(kept))
    place = np.zeros(len(table), int)
    place[rows] = np.arange(len(rows))
    links = place[np.column_stack([previous, np.arange(len(table))])[previous >= 0]]
    return tragap.Tracks(moved.assign(t=frame).iloc[rows], links), np.where(astray[rows], -1 - rows, rows)


def their_graph(tracks):
    graph = nx.DiGraph()
    graph.add_nodes_from(enumerate(tracks.detections.to_dict("records"), 1))
    graph.add_edges_from((tracks.edges + 1).tolist())
    return traccuracy.TrackingGraph(graph, location_keys=tuple(axis for axis in "zyx" if axis in tracks.detections))


@pytest.mark.parametrize("source", SOURCES)
def test_traccuracy_and_laptrack(source, data):
    read = tragap.read_tracks(data / source)
    table = read.detections.drop(columns="track_id")
    # A point with a close neighbour is moved far off, so that every match is unambiguous.
    close = KDTree(table.assign(t=1e3 * table["t"])).query_pairs(2 * RADIUS, output_type="ndarray")[:, 1]
    table.loc[close, "x"] -= 1e4 + 10 * close
    # traccuracy counts no tracklet below a three-way division, of which c2c12 has one.
    edges = read.edges[pd.Series(read.edges[:, 0]).groupby(read.edges[:, 0]).cumcount() < 2]
    truth = tragap.Tracks(table, edges)
    result, name = damaged(table, edges, np.random.default_rng(0))
    ours = tragap.score_tracking(truth, result, radius=RADIUS, metrics="all")

    metrics = [BasicMetrics(), DivisionMetrics(), TrackOverlapMetrics(), CompleteTracks()]
    found = traccuracy.run_metrics(their_graph(truth), their_graph(result), PointMatcher(RADIUS), metrics)[0]
    basic, divisions, overlap, complete = (metric["results"] for metric in found)
    theirs = {
        "fn": basic["False Negative Nodes"],
        "fp": basic["False Positive Nodes"],
        **{f"edge_{kind.lower()}": basic[f"Edge {kind}"] for kind in ("Precision", "Recall")},
        **{
            f"division_{k.lower()}": divisions["Frame Buffer 0"][f"Division {k}"] for k in ("Precision", "Recall", "F1")
        },
        **subset(overlap, ["track_purity", "target_effectiveness"]),
        **subset(complete, ["complete_lineages", "complete_tracklets"]),
    }

    def named(tracks, names):
        vertex = list(zip(tracks.detections["t"].tolist(), names.tolist(), strict=True))
        return [(vertex[a], vertex[b]) for a, b in tracks.edges]

    edges = named(truth, np.arange(len(table))), named(result, name)
    frames = set(table["t"])
    theirs["edge_jaccard"] = calc_scores(*edges, include_frames=frames, track_scores=False)["Jaccard_index"]
    assert subset(ours, theirs) == pytest.approx(theirs, abs=1e-9)
    assert 0.8 < ours["edge_jaccard"] < 0.95


def test_real_points_in_any_order_score_1(data):
    """Two daughters in this movie are born on the very same spot."""
    read = tragap.read_tracks(data / "c2c12/truth.csv")
    assert (len(read.detections), len(read.edges)) == (85_576, 85_462)
    assert read.detections.duplicated(["t", "y", "x"]).sum() == 1
    table = read.detections.drop(columns="track_id")
    truth, backwards = tragap.Tracks(table, read.edges), tragap.Tracks(table[::-1], len(table) - 1 - read.edges)
    assert tragap.tra_score(truth, backwards) == tragap.Scorer(truth).on(backwards).score(backwards.edges)["tra"] == 1


def test_real_centroids_against_masks_equal_the_same_points_painted(data):
    (masks, _), truth = tragap.read(data / "bacteria/DAMAGED"), tragap.read_tracks(data / "bacteria/TRA")
    result, table = tragap.stitch_by_iou(masks)[0], truth.detections
    painted = np.zeros(result.shape, np.uint16)
    painted[table["t"], table["y"].round().astype(int), table["x"].round().astype(int)] = table["label"]
    expected = tragap.score_tracking(tragap.Tracks(table, truth.edges, painted), result, metrics="all")
    row = tragap.score_tracking(tragap.Tracks(table, truth.edges), result, metrics="all")
    assert row == pytest.approx(expected, abs=1e-12, nan_ok=True)
    assert min(row["fn"], row["fp"], row["ns"]) > 0
