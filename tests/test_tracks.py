"""`Tracks`, `detections`, `read_tracks`, `Tracks.write`, `Scorer.on` and `tragap convert`."""

import json

import geff
import numpy as np
import pandas as pd
import pytest
from ctc_metrics import evaluate_sequence
from geff.validate.data import ValidationConfig

import tragap
from tragap import InputError, Tracks

import oracle
from helpers import command, noisy_pair, pair, random_pair, subset, tiny, write_ctc, write_pair

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")

THREE = {"t": [0, 1, 1], "y": [0.0, 1.0, 2.0], "x": [0.0, 0.0, 0.0]}


def as_tracks(masks, lineage, seed=0, *, with_masks=True):
    """The oracle's graph, with its rows and edges shuffled and an index that is no row's position."""
    rng = np.random.default_rng(seed)
    table = tragap.detections(masks).sample(frac=1, random_state=rng)
    row = {vertex: place for place, vertex in enumerate(zip(table["t"], table["label"], strict=True))}
    edges = rng.permutation([(row[a], row[b]) for a, b in oracle.graph(masks, lineage)[1]])
    return Tracks(table, edges, masks) if with_masks else Tracks(table.drop(columns="label"), edges)


def by_place(tracks):
    """The graph with its kinds, each vertex named by its frame and position."""
    axes = [name for name in "tzyx" if name in tracks.detections]
    place = list(tracks.detections[axes].itertuples(index=False, name=None))
    name = list(zip(tracks.detections["t"], tracks.detections["track_id"], strict=True))
    kinds = tragap.tracking_graph(tracks)["edges"]
    assert len(kinds) == len(tracks.edges)
    return sorted(place), sorted((place[a], place[b], kinds[name[a], name[b]]) for a, b in tracks.edges)


@pytest.mark.parametrize("seed", range(6))
def test_detections_list_each_object(seed):
    masks = noisy_pair(seed)[0]
    expected = [
        (t, label, *np.argwhere(masks[t] == label).mean(axis=0), (masks[t] == label).sum())
        for t, label in sorted(oracle.graph(masks, {})[0])
    ]
    table = tragap.detections(masks)
    assert list(table) == ["t", "label", *"zyx"[1 - masks.ndim :], "area"]
    np.testing.assert_allclose(table.to_numpy(), expected)


def test_an_edge_is_a_division_when_its_source_has_several_children_or_it_skips_frames():
    tracks = Tracks({"t": [0, 1, 2, 2, 4, 4], "y": range(6), "x": 0}, [(0, 1), (1, 2), (1, 3), (3, 4), (0, 1)])
    graph = tragap.tracking_graph(tracks)
    assert graph["edges"] == {
        ((0, 1), (1, 1)): "track",
        **dict.fromkeys([((1, 1), (2, 2)), ((1, 1), (2, 3)), ((2, 3), (4, 4))], "division"),
    }
    assert (4, 5) in graph["vertices"]


@pytest.mark.parametrize("options", [{}, {"convention": "spacr"}, {"sparse": True}, {"border": 3}], ids=str)
def test_tracks_with_masks_equal_the_masks_painted_by_track(options):
    def painted(masks, lineage):
        """Only children in the next frame get their parent's label, since edges alone cannot tell them apart."""
        masks, edges = masks.copy(), oracle.graph(masks, lineage)[1]
        name, sources = {}, [a for a, _ in edges]
        for (a, b), kind in sorted(edges.items()):
            if kind == "division" and sources.count(a) == 1 and b[0] == a[0] + 1:
                masks[masks == b[1]] = name[b[1]] = name.get(a[1], a[1])
        return masks, {child: name.get(parent, parent) for child, parent in lineage.items() if child not in name}

    for seed in range(15):
        gt, pred, gt_lineage, pred_lineage = random_pair(seed)
        result, (pred_painted, pred_parents) = as_tracks(pred, pred_lineage, seed), painted(pred, pred_lineage)
        expected = tragap.score_tracking(gt, pred_painted, gt_lineage, pred_parents, metrics="all", **options)
        scorer = tragap.Scorer(gt, gt_lineage, metrics="all", **options)
        in_order = scorer.on(pred)
        pd.testing.assert_frame_equal(in_order.detections, tragap.detections(pred))
        place = result.detections.sort_values(["t", "label"]).index.argsort()
        for row in (scorer.score(result), scorer.on(result).score(result.edges), in_order.score(place[result.edges])):
            assert row == pytest.approx(expected, nan_ok=True, abs=1e-12), seed


@pytest.mark.parametrize("truth_has_masks", [True, False])
@pytest.mark.parametrize("result_has_masks", [True, False])
def test_no_measure_depends_on_the_order_of_rows(truth_has_masks, result_has_masks):
    options = {"metrics": "all"} | ({} if truth_has_masks or result_has_masks else {"radius": 2})
    for seed in range(8):
        gt, pred, gt_lineage, pred_lineage = random_pair(seed)
        rows = []
        for order in (1, 2):
            truth = as_tracks(gt, gt_lineage, order, with_masks=truth_has_masks)
            result = as_tracks(pred, pred_lineage, order, with_masks=result_has_masks)
            links = tragap.Scorer(truth, **options).on(result if result_has_masks else result.detections)
            rows += [tragap.score_tracking(truth, result, **options), links.score(result.edges)]
        assert all(row == pytest.approx(rows[0], nan_ok=True, abs=1e-12) for row in rows)


def test_every_call_takes_tracks():
    gt, pred, gt_lineage, pred_lineage = movies = pair("7.. 53. 53. 5<7 3<7", "4.. 42. 24.")
    truth, result = as_tracks(gt, gt_lineage), as_tracks(pred, pred_lineage)
    for call in (tragap.score_tracking, tragap.aogm_costs, tragap.tra_score):
        assert call(truth, result) == call(*movies)
    for call in (tragap.det_score, tragap.identity_switches, tragap.match_vertices):
        assert call(truth, result) == call(gt, pred)
    assert tragap.match(truth, result).errors().equals(tragap.match(*movies).errors())
    assert tragap.score_stitcher(truth, result)[0] == tragap.score_stitcher(gt, pred, gt_lineage)[0]
    assert tragap.sweep_thresholds(truth, result, [0.1]).equals(tragap.sweep_thresholds(gt, pred, [0.1], gt_lineage))
    np.testing.assert_array_equal(tragap.stitch_by_iou(result)[0], tragap.stitch_by_iou(pred)[0])


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([9, 9, 4], [9, 9, 4]),
        ([9, 4, 9], [1, 1, 2]),
        ([9, 9, 9], [1, 1, 2]),
        ([0, 0, 4], [1, 1, 2]),
        (list("aab"), [1, 1, 2]),
    ],
)
def test_track_ids_are_kept_only_where_they_fit_the_edges(ids, expected, tmp_path):
    Tracks(THREE | {"track_id": ids}, [(0, 1)]).write(tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["track_id"].tolist() == expected


def test_an_object_that_no_row_names_is_left_out():
    masks = tiny("12 12")[0]
    result = Tracks({"t": [0, 1], "label": [2, 2]}, [(0, 1)], iter(masks))
    assert subset(tragap.score_tracking(masks, result), ["fn", "fp", "ea"]) == {"fn": 2, "fp": 0, "ea": 1}
    np.testing.assert_array_equal(result.masks, masks)


def test_scoring_edges_touches_no_pixel():
    gt, pred, *_ = pair("12 12", "12 87")
    links = tragap.Scorer(gt).on(pred)
    gt[...] = pred[...] = 0
    assert [links.score(edges)["ea"] for edges in ([(0, 3), (1, 2)], [(0, 2)], [])] == [0, 2, 2]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("as_points", [False, True])
def test_rows_that_a_linker_reorders_in_place_are_refused(as_points):
    masks, _ = tiny("1.2 1.2")
    links = tragap.Scorer(masks).on(tragap.detections(masks)[["t", "y", "x"]] if as_points else masks)
    links.detections["feature"] = 7
    links.detections.index = [5, 6, 7, 8]
    assert links.score([(0, 2), (1, 3)])["tra"] == 1
    links.detections.sort_values(["t", "x"], ascending=[True, False], inplace=True, ignore_index=True)
    with pytest.raises(InputError, match="changed in place"):
        links.score([(0, 2)])


def test_an_edge_that_is_listed_again_is_one_edge():
    assert Tracks(THREE, [(0, 2), (0, 1), (0, 2)]).edges.tolist() == [[0, 2], [0, 1]]


def test_a_measure_that_needs_outlines_is_nan_for_points():
    masks = tiny("12 12")[0]
    points = as_tracks(masks, {}, with_masks=False)
    assert np.isnan(tragap.score_tracking(points, points, metrics=["seg"])["seg"])
    assert np.isnan(tragap.score_tracking(masks, points, seg_truth=masks)["op_ctb"])
    assert tragap.score_tracking(points, masks, seg_truth=masks)["seg"] == 1


def test_empty_tracks():
    nothing, some = Tracks(pd.DataFrame(columns=["t", "y", "x"]), []), Tracks(THREE | {"z": 1}, [(0, 1)])
    for truth in (some, tiny("1 1")[0], tiny("1 1")[0][:, None]):
        matched = tragap.match(truth, nothing, metrics="all")
        assert (matched.score()["tra"], matched.errors()["cost"].sum()) == (0, matched.score()["aogm_0"])
        assert np.isnan(tragap.match(nothing, truth, metrics="all").score()["tra"])


def test_points_outside_the_frames_get_a_note():
    with pytest.warns(tragap.InputWarning, match=r"1 of the result's 3 points lie outside.*\[2.0, 0.0\] in frame 1"):
        assert tragap.score_tracking(tiny("1 1")[0], Tracks(THREE, []))["fp"] == 1


def test_moved_points_are_followed_and_changed_rows_refused():
    truth, result = Tracks(THREE, [(0, 1)]), Tracks(THREE, [(0, 1)])
    result.detections["x"] += 5
    assert tragap.tra_score(truth, result, radius=1) == 0
    result.detections["t"] *= 2
    with pytest.raises(InputError, match="make a new Tracks"):
        tragap.tra_score(truth, result, radius=1)


@pytest.mark.parametrize(
    "edges",
    [{(0, 1), (0, 2)}, iter([[0, 1], [0, 2]]), np.array([[0.0, 1], [0, 2]]), pd.DataFrame({"a": 0, "b": [1, 2]})],
    ids=lambda edges: type(edges).__name__,
)
def test_edges_in_any_container(edges):
    assert sorted(Tracks(THREE, edges).edges.tolist()) == [[0, 1], [0, 2]]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(0, 1), (0, 3)], r"edge 1, \(0, 3\): there is no row 3 among the 3 detections"),
        ([(-1, 1)], "there is no row -1"),
        ([(0, 1.5)], "there is no row 1.5"),
        ([(0, None)], "there is no row nan"),
        ([(1, 0)], "backwards, from row 1 in frame 1 to row 0 in frame 0"),
        ([(1, 2)], "row 1 and row 2 are in the same frame"),
        ([(0, 0)], "in the same frame"),
        ([(0, 1, 0.9)], r"their shape is \(1, 3\)"),
        ([(0, 1), (2,)], "some are not two numbers"),
        ([("0", "1")], "they hold '0'"),
        (None, "not NoneType"),
    ],
)
def test_a_bad_edge_is_named(edges, message):
    links = tragap.Scorer(Tracks(THREE, [])).on(THREE)
    for call in (lambda: Tracks(THREE, edges), lambda: links.score(edges)):
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize(
    ("changes", "masks", "message"),
    [
        ({"t": [0, 0, 1]}, None, r"edge 1, \(1, 2\): row 2 has two parents, row 0 and row 1"),
        ({"y": [0, np.nan, 0]}, None, "row 1 of the detections: y is NaN"),
        ({"z": [0, 0, np.inf]}, None, "row 2 of the detections: z is inf"),
        ({"x": [0, "left", 0]}, None, "row 1 of the detections: x is left"),
        ({"x": pd.array([0, None, 0], "Int64")}, None, "row 1 of the detections: x is <NA>"),
        ({"t": [0, 0.5, 1]}, None, "row 1 of the detections: t is 0.5, but must be a whole number"),
        ({"t": [-1, 0, 1]}, None, "row 0 of the detections: t is -1"),
        ({"t": [0, 1, 10**12]}, None, "past the limit"),
        ({}, "1. 12", "no column label"),
        ({"label": [1, 1, 3]}, "1. 12", "row 2 of the detections: there is no label 3 in the masks, frame 1"),
        ({"label": [1, 2, 2]}, "1. 12", "row 2 of the detections: label 2 in frame 1 is row 1 too"),
        ({"label": [1, 0, 2]}, "1. 12", "row 1 of the detections: label is 0"),
        ({"label": [1, 1, 2]}, "1.", "row 1 of the detections: t is 1, but the masks have 1 frames"),
    ],
)
def test_a_bad_detection_is_named(changes, masks, message):
    edges, masks = [(0, 2), (1, 2)] if "two parents" in message else [], masks and tiny(masks)[0]
    with pytest.raises(InputError, match=message):
        Tracks(THREE | changes, edges, masks)


def test_what_is_no_tracking_is_refused():
    tracks, masks = Tracks(THREE, []), tiny("1 1")[0]
    with pytest.raises(InputError, match="give no lineage with it"):
        tragap.score_tracking(masks, tracks, None, {2: 1})
    with pytest.raises(InputError, match=r"make it Tracks\(detections, edges\)"):
        tragap.score_tracking(masks, tracks.detections)
    with pytest.raises(InputError, match=r"Scorer\.sweep with reaches"):
        tragap.sweep_thresholds(masks, tracks, [0.1])
    with pytest.raises(InputError, match="give reaches and no thresholds"):
        tragap.Scorer(masks).sweep(tracks, [0.1])


@pytest.mark.parametrize("name", ["out.csv", "out.geff", "out"])
def test_what_is_written_reads_back_to_the_same_graph(name, tmp_path):
    """The sources have only children, gaps, labels that pause and return, and two or three axes."""
    for seed in range(4):
        masks, _, lineage, _ = noisy_pair(seed) if seed % 2 else random_pair(seed, depth=(2,) * (seed % 4 // 2))
        folder = tmp_path / str(seed)
        source = tragap.read_tracks(write_ctc(folder / "in", masks.astype(np.uint16), lineage))
        assert tragap.tracking_graph(source)["edges"] == oracle.graph(masks, lineage)[1]
        source.write(folder / name)
        again = tragap.read_tracks(folder / name)
        assert by_place(again) == by_place(source)
        assert (again.masks is None) == (name == "out.csv")
        if again.masks is None:
            again.write(folder / "points.geff")
            assert by_place(tragap.read_tracks(folder / "points.geff")) == by_place(source)
        else:
            assert tragap.score_tracking(masks, again, lineage)["aogm"] == 0


@pytest.mark.parametrize("name", ["out.csv", "out.geff"])
@pytest.mark.parametrize(
    "columns",
    [THREE, THREE | {"z": 0}, THREE | {"t": [4, 5, 9], "x": [-1 / 3, 1e-9, 1e9 / 7]}, dict.fromkeys("tyx", ())],
    ids=["plain", "flat", "late", "empty"],
)
def test_points_keep_their_rows_and_exact_positions(columns, name, tmp_path):
    tracks = Tracks(pd.DataFrame(columns)[::-1], [(2, 0), (2, 1)][: len(columns["t"])])
    tracks.write(tmp_path / name)
    again = tragap.read_tracks(tmp_path / name)
    assert again.detections[list(columns)].to_numpy().tolist() == tracks.detections.to_numpy().tolist()
    assert again.edges.tolist() == tracks.edges.tolist()


@pytest.mark.parametrize("name", ["out.csv", "out.geff", "out"])
def test_ids_too_large_for_other_tools_are_renumbered(name, tmp_path):
    masks = np.array([[[2**64 - 1, 0, 2**62]]] * 2, np.uint64)
    Tracks(tragap.detections(masks), [(0, 2), (1, 3)], masks).write(tmp_path / name)
    again = tragap.read_tracks(tmp_path / name)
    assert (set(again.detections["track_id"]), tragap.tra_score(masks, again)) == ({1, 2}, 1)


@pytest.mark.parametrize("with_masks", [True, False])
def test_geff_opens_in_its_own_library(with_masks, tmp_path):
    masks, _, lineage, _ = random_pair(3)
    tracks = as_tracks(masks, lineage, with_masks=with_masks)
    tracks.write(tmp_path / "a.geff")
    checks = ValidationConfig(graph=True, lineage=True, tracklet=True)
    graph, metadata = geff.read(tmp_path / "a.geff", data_validation=checks, backend="networkx")
    assert [axis.name for axis in metadata.axes] == ["t", "y", "x"]
    assert sorted(graph.edges) == sorted(map(tuple, tracks.edges + 1))
    assert [graph.nodes[row + 1]["x"] for row in range(len(graph))] == tracks.detections["x"].tolist()


@pytest.mark.parametrize(
    "movies", [random_pair(5), pair("12. 12. 12. 33. 3<1", "12. .2. 12. 33. 3<1")], ids=["random", "pause"]
)
def test_challenge_folders_open_in_py_ctcmetrics(movies, tmp_path):
    for folder, name in zip(write_pair(tmp_path / "in", *movies), ("01_GT/TRA", "01_RES"), strict=True):
        tragap.read_tracks(folder).write(tmp_path / name)
    theirs = evaluate_sequence(str(tmp_path / "01_RES"), str(tmp_path / "01_GT"), ["Valid", "TRA"], threads=1)
    assert (theirs["Valid"], theirs["TRA"]) == (1, pytest.approx(tragap.tra_score(*movies)))


def test_writing_refuses_what_would_lose_data(tmp_path):
    Tracks(THREE, []).write(tmp_path / "a.csv")
    tracks = tragap.read_tracks(tmp_path / "a.csv")
    for name, message in [
        ("a.csv", "would write into the input"),
        ("folder", "needs masks"),
        (".", "already exists"),
        ("a.parquet", "cannot write .parquet"),
    ]:
        with pytest.raises(InputError, match=message):
            tracks.write(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_physical_positions_are_not_laid_on_masks(tmp_path):
    (tmp_path / "a.csv").write_text("track_id,t,y (um),x (um)\n1,0,0,1\n")
    with pytest.warns(tragap.InputWarning, match="positions are in um"):
        tracks = tragap.read_tracks(tmp_path / "a.csv")
    tracks.write(tmp_path / "a.geff")
    for physical in (tracks, tragap.read_tracks(tmp_path / "a.geff")):
        with pytest.raises(InputError, match="give pixel_size"):
            tragap.det_score(tiny(".1")[0], physical)
    assert tragap.det_score(tiny(".1")[0], tragap.read_tracks(tmp_path / "a.csv", pixel_size=0.5)) == 1


def test_shapes_with_no_pixel_size_keep_their_own_positions(data, tmp_path):
    source = data / "ecoli-trackmate/Ecoli_growth_on_agar_pad.geff"
    nodes = geff.read(source)[0].nodes.values()
    expected = sorted([node["FRAME"], node["cell_y"], node["cell_x"]] for node in nodes)
    with pytest.warns(tragap.InputWarning, match="positions are in micrometer"):
        tracks = tragap.read_tracks(source)
    tracks.write(tmp_path / "a.geff")
    command("convert", source, tmp_path / "a.csv")
    for read in (tracks, *(tragap.read_tracks(tmp_path / name) for name in ("a.geff", "a.csv"))):
        assert sorted(read.detections[["t", "y", "x"]].to_numpy().tolist()) == expected
        assert tragap.tracking_graph(read) == tragap.tracking_graph(tracks)
    assert tragap.tra_score(tragap.read_tracks(source.with_suffix(".xml")), tracks) == 1
    for needs_pixels in (
        lambda: tracks.write(tmp_path / "folder"),
        lambda: Tracks(tracks.detections, tracks.edges, tracks.masks).write(tmp_path / "b.csv"),
        lambda: tragap.score_tracking(tracks, tracks, radius=1),
        lambda: tragap.Scorer(tracks).on(tracks.detections),
    ):
        with pytest.raises(InputError, match="in physical units; give pixel_size"):
            needs_pixels()


def test_convert_stitch_and_score_in_all_four_pairings(tmp_path):
    write_pair(tmp_path, *pair("1.2 1.2 342 3<1 4<1", "1.2 1.2 142"))

    def run(words):
        done = command(*words.split(), cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert run("convert 01_GT truth.csv") == "7 detections and 5 edges in 3 frames: truth.csv\n"
    run("stitch truth.csv result.csv --reach 0.25")
    pairings = ["01_GT 01_RES", "01_GT result.csv", "truth.csv 01_RES", "truth.csv result.csv"]
    for pairing in pairings:
        row = json.loads(run(f"score {pairing} --json"))
        assert subset(row, ["aogm", "ea", "ec"]) == {"aogm": 2.5, "ea": 1, "ec": 1}
