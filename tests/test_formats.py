"""What each tool writes reads as the same tracking."""

import io
import json
import shutil
import sys
import tarfile
from collections import Counter

import numpy as np
import pytest
import tifffile

import tragap
from tragap.io.layouts import peek
from tragap.simulation import simulate_segmentation, simulate_truth

from formats import LINEAGE, ROWS, WRITERS, M, Sample, is_faithful, save, trackmate_text
from helpers import score_paths, tiny, track_lines, write_ctc


@pytest.fixture(scope="module")
def sample():
    return Sample(*simulate_truth((12, 60, 70), 8, 6, 1.5, seed=3, division_rate=0.08))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_identical_counts(name, sample, tmp_path):
    folder = tmp_path / "née [1] *" / "data"
    folder.mkdir(parents=True)
    masks, lineage = tragap.read(**WRITERS[name](folder, sample))
    truth = tragap.stitch_by_iou(simulate_segmentation(sample.masks, 0.2, 0))[0]
    assert len(sample.lineage) > 5
    assert tragap.score_tracking(truth, masks, None, lineage) == tragap.score_tracking(
        truth, sample.masks, None, sample.lineage
    )
    assert tragap.score_tracking(sample.masks, masks, sample.lineage, lineage, seg_truth=sample.masks)["op_ctb"] == 1


def test_a_missing_library_gives_the_install_command(sample, tmp_path, monkeypatch):
    arguments = WRITERS["zarr_array"](tmp_path, sample)
    monkeypatch.setitem(sys.modules, "zarr", None)
    with pytest.raises(ValueError, match="pip install zarr"):
        tragap.read(**arguments)


@pytest.mark.parametrize("depth", [(), (3,)])
@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "i4", "i8", "f4", ">f8"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lzw", "rowsperstrip": 3},
        {"compression": "zlib", "rowsperstrip": 1, "predictor": True},
        {"compression": "zstd", "bigtiff": True},
        {"compression": "packbits", "rowsperstrip": 7},
        {"compression": "lzma"},
        {"compression": "lzw", "tile": (16, 16)},
    ],
    ids=str,
)
def test_tiff_encodings(options, dtype, depth, tmp_path):
    rng = np.random.default_rng(0)
    masks = rng.integers(0, 200, (2, *depth, 40, 33)) * (rng.random((2, *depth, 40, 1)) < 0.2)
    if options.get("predictor") and dtype == "i8":
        options = options | {"predictor": False}  # which tifffile does not write
    tifffile.imwrite(tmp_path / "stack.tif", masks.astype(dtype), photometric="minisblack", **options)
    for path in (write_ctc(tmp_path / "frames", masks.astype(dtype), **options), tmp_path / "stack.tif"):
        np.testing.assert_array_equal(tragap.read(path)[0], masks)
        assert tragap.score_tracking(masks, tragap.read(path)[0], seg_truth=masks)["op_ctb"] == 1


@pytest.mark.parametrize(
    ("arrange", "options"),
    [
        (lambda movie: movie, {"imagej": True, "metadata": {"axes": "TZYX"}}),
        (lambda movie: movie.swapaxes(0, 1), {"ome": True, "metadata": {"axes": "ZTYX"}}),
        (lambda movie: movie[None, :, None, ..., None], {"photometric": "minisblack"}),
    ],
)
def test_stacks_are_read_by_their_axes(arrange, options, tmp_path):
    movie = np.random.default_rng(0).integers(0, 9, (5, 2, 6, 7), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", arrange(movie), **options)
    np.testing.assert_array_equal(tragap.read(tmp_path / "a.tif")[0], movie)


@pytest.mark.parametrize("options", [{"photometric": "rgb", "planarconfig": "separate"}, {"imagej": True}], ids=str)
def test_three_frames_that_tifffile_took_for_channels(options, tmp_path):
    movie = tiny("12 12 21")[0]
    tifffile.imwrite(tmp_path / "a.tif", movie, **options)
    np.testing.assert_array_equal(tragap.read(tmp_path / "a.tif")[0], movie)


@pytest.mark.parametrize("name", ["mask{}.tif", "MASK{:04}.TIF", "exp2_t{}_ch01.tiff", "{} (copy).tif"])
@pytest.mark.parametrize("first", [0, 1, 995])
def test_frames_go_by_their_numbers_whatever_lies_beside_them(name, first, tmp_path):
    movie = np.arange(1, 13, dtype=np.uint8).reshape(12, 1, 1)
    for t, frame in enumerate(movie):
        tifffile.imwrite(tmp_path / name.format(first + t), frame)
    for clutter in (".DS_Store", "._" + name.format(first), "TRA_log.txt", "Thumbs.db", "overview.png"):
        (tmp_path / clutter).write_text("clutter")
    np.testing.assert_array_equal(tragap.read(tmp_path)[0], movie)


@pytest.mark.parametrize("unwritten", [0, 1, 3])
def test_unwritten_frames_can_be_empty(unwritten, tmp_path):
    truth = tiny("12 12 12 12")[0]
    (write_ctc(tmp_path, truth) / f"mask{unwritten:03}.tif").unlink()
    masks = truth.copy()
    masks[unwritten] = 0
    assert tragap.score_tracking(truth, tragap.read(tmp_path, missing_frames="empty")[0]) == tragap.score_tracking(
        truth, masks
    )
    with pytest.raises(ValueError, match=r"frame 1 is missing|has 3 frames"):
        tragap.score_tracking(truth, tragap.read(tmp_path)[0])


TRACK_FILE = "1 0 0 0\n2 1 1 1\n3 1 1 1\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TRACK_FILE,
        TRACK_FILE.encode("utf-16"),
        ("Durée à 37 °C\nL B E P\n" + TRACK_FILE).encode("cp1252"),
        TRACK_FILE.replace("\n", "\r\n"),
        TRACK_FILE.replace("\n", "\r"),
        *(TRACK_FILE.replace(" ", mark) for mark in ("\t", ",", ";", ", ", "   ")),
        "L B E P\n" + TRACK_FILE,
        "label,begin,end,parent\n" + TRACK_FILE.replace(" ", ","),
        "My tracks\n\nL B E P\n" + TRACK_FILE,
        "\n" + TRACK_FILE.replace("\n", " \n\n"),
        TRACK_FILE.replace(" ", ".0 "),
        TRACK_FILE.replace("0 0 0", "0 0 -1").strip(),
        "1.000000000000000000e+00 0 0 0\n2 1 1 1\n3 1 1 1",
        "# parent,label\n0,1\n1,2\n1,3\n",
        "# one line a track\n" + TRACK_FILE,
        "2024 run\nL B E P\n" + TRACK_FILE,
        "parent;label\n;1\n1;2\n1;3\n;\n",
    ],
    ids=repr,
)
def test_track_files_as_people_save_them(text, tmp_path):
    write_ctc(tmp_path, tiny("1. 23")[0])
    (tmp_path / "res_track.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert tragap.read(tmp_path)[1] == {2: 1, 3: 1}


def over(tmp_path, segmentation, text):
    (tmp_path / "a.csv").write_text(text)
    return tragap.read(tmp_path / "a.csv", segmentation=write_ctc(tmp_path / "seg", segmentation))


def test_a_gap_in_a_table_starts_a_child_track_and_dummies_are_skipped(tmp_path):
    text = "ID t x y z parent dummy\n1 0 0 0 0 1 0\n1 1 0 0 0 1 1\n1 2 0 0 0 1 0\n"
    masks, lineage = over(tmp_path, tiny("5. .5 5.")[0], text)
    np.testing.assert_array_equal(masks, tiny("1. .. 2.")[0])
    assert lineage == {2: 1}


def test_a_centroid_may_lie_outside_its_cell(tmp_path):
    ring = np.pad(np.pad(np.zeros((3, 3), np.uint8), 1, constant_values=4), 1)[None]
    np.testing.assert_array_equal(over(tmp_path, ring, "track_id,t,y,x\n7,0,3,3\n")[0], ring // 4 * 7)


def test_a_table_with_decimal_commas(tmp_path):
    masks, _ = over(tmp_path, tiny("12 12")[0], "Track ID;Frame;Y;X\n0;0;0,5;0,5\n0;1;0,5;2,5\n")
    np.testing.assert_array_equal(masks, tiny("1. .1")[0])


def test_a_budding_mother_keeps_her_id(tmp_path):
    np.savez(tmp_path / "a_segm.npz", tiny("1. 12")[0])
    rows = "frame_i,Cell_ID,relationship,relative_ID\n0,1,mother,-1\n1,1,mother,2\n1,2,bud,1\n"
    (tmp_path / "a_acdc_output.csv").write_text(rows)
    masks, lineage = tragap.read(tmp_path)
    assert lineage == {2: 1}
    assert tragap.tracking_graph(masks, lineage)["edges"] == {((0, 1), (1, 1)): "track"}


def test_trackmate_filters_and_balls(tmp_path):
    spots = [
        f'<Spot ID="{n}" FRAME="{n % 2}" POSITION_X="{2 + 4 * (n // 2)}" POSITION_Y="2" POSITION_Z="1" RADIUS="1" '
        f'VISIBILITY="{int(n != 4)}"/>'
        for n in range(6)
    ]
    (tmp_path / "a.xml").write_text(trackmate_text(spots, [[(0, 1)], [(2, 3)]], [0], (2, 3, 9, 30), 0.5))
    masks = np.array(tragap.read(tmp_path / "a.xml")[0])
    assert tragap.tracking_graph(masks) == {"vertices": {(0, 1), (1, 1), (1, 2)}, "edges": {((0, 1), (1, 1)): "track"}}
    z, y, x = np.indices((3, 9, 30))
    np.testing.assert_array_equal(masks[0], (z - 1) ** 2 + (y / 2 - 2) ** 2 + (x / 2 - 2) ** 2 <= 1)


@pytest.fixture
def ecoli(data):
    return lambda ending: data / "ecoli-trackmate" / f"Ecoli_growth_on_agar_pad{ending}"


def test_trackmate_xml_and_geff_give_one_graph(ecoli):
    graphs = [tragap.tracking_graph(*tragap.read(ecoli(ending))) for ending in (".xml", ".geff")]
    assert graphs[0] == graphs[1]
    assert len(graphs[0]["vertices"]) == ecoli(".xml").read_text().count("<Spot ID") == 526
    assert score_paths(ecoli(".xml"), ecoli(".geff"))["tra"] == 1


def test_trackmate_tracks_against_its_own_ctc_export(ecoli):
    def described(lines):
        span = {label: (begin, end) for label, begin, end, _ in lines}
        return Counter((begin, end, span.get(parent)) for _, begin, end, parent in lines)

    masks, lineage = tragap.read(ecoli(".xml"))
    ours = described(track_lines(np.array(masks), lineage))
    theirs = described(np.loadtxt(ecoli("_TMtoCTC.txt"), int).tolist())
    assert (theirs.total(), (theirs & ours).total()) == (99, 92)
    # The export is of another state of the session: it lacks one of the XML's three lineages, cuts two tracks in two,
    # and has three tracks with no parent, whereas every spot of the XML descends from frame 0.
    cut = [(13, 13, (7, 12)), (14, 22, (7, 12)), (17, 20, (14, 16)), (22, 22, (17, 20))]
    assert theirs - ours == Counter([*cut, (20, 20, None), (21, 22, None), (21, 22, None)])
    assert {begin for begin, _, parent in ours if parent is None} == {0}


def test_trackmate_gaps_read_and_fusions_are_refused(ecoli):
    edges = tragap.tracking_graph(*tragap.read(ecoli("_with_gaps.xml")))["edges"]
    assert any(b[0] - a[0] > 1 for a, b in edges)
    with pytest.raises(ValueError, match=r"with_fusions.xml, spot \d+: has two parents \(a merge or fusion\)"):
        tragap.read(ecoli("_with_fusions.xml"))


def test_a_trackmate_spot_that_another_hides_is_still_a_detection(tmp_path):
    spots = [
        f'<Spot ID="{n}" FRAME="{n // 2}" POSITION_X="4" POSITION_Y="4" POSITION_Z="0" RADIUS="2"/>' for n in range(4)
    ]
    (tmp_path / "a.xml").write_text(trackmate_text(spots, [[(0, 2)], [(1, 3)]], [0, 1], (2, 1, 9, 9), 1))
    masks, lineage = tragap.read(tmp_path / "a.xml")
    assert sorted(np.bincount(masks[0].ravel())[1:]) == [1, 12]
    assert len(tragap.tracking_graph(masks, lineage)["edges"]) == 2


def geff_of_m(path, nodes, edges=None, edge_flags=None, **metadata):
    from geff import GeffMetadata
    from geff.core_io import write_arrays

    def stored(columns):
        return {name: {"values": np.asarray(values), "missing": None} for name, values in columns.items()}

    links = ROWS[ROWS.parent_id > 0][["parent_id", "id"]].to_numpy().tolist() + (edges or [])
    metadata = GeffMetadata(directed=True, node_props_metadata={}, edge_props_metadata={}, **metadata)
    write_arrays(path, np.array(ROWS.id), stored(nodes), np.array(links), stored(edge_flags or {}), metadata)
    return path


@pytest.mark.parametrize(
    "nodes",
    [
        {"frame": ROWS.t, "centroid-0": ROWS.y, "centroid-1": ROWS.x},
        {"t": ROWS.t, "pos": ROWS[["y", "x"]]},
        {"t": ROWS.t, "y": ROWS.y, "x": ROWS.x, "label": ROWS.track_id},
    ],
    ids=" ".join,
)
def test_geff_without_axes_or_masks(nodes, tmp_path):
    path = geff_of_m(tmp_path / "a.geff", nodes, [[1, 4]], {"solution": [True] * 8 + [False]})
    assert is_faithful(path, segmentation=save(tmp_path / "seg.npy", M))
    assert tragap.score_tracking(M, tragap.read_tracks(path), LINEAGE)["tra"] == 1
    assert not peek(path).has_masks


@pytest.mark.parametrize("flag", ["solution", "VISIBILITY"])
def test_geff_nodes_that_are_hidden_or_not_chosen(flag, tmp_path):
    nodes = {"t": ROWS.t, "y": ROWS.y, "x": ROWS.x, flag: (ROWS.id != 10).astype(int)}
    tracks = tragap.read_tracks(geff_of_m(tmp_path / "a.geff", nodes))
    assert (len(tracks.detections), len(tracks.edges)) == (9, 7)


def test_a_geff_edge_that_runs_backwards(tmp_path):
    nodes = {"t": ROWS.t.where(ROWS.id != 2, 2), "y": ROWS.y, "x": ROWS.x}
    with pytest.raises(ValueError, match="runs backwards, from frame 2 to frame 1"):
        tragap.read_tracks(geff_of_m(tmp_path / "a.geff", nodes))


def test_btracks_h5_counts_only_the_objects_that_pass_its_filter(data, tmp_path):
    import h5py

    shutil.copyfile(data / "tool-files/btrack/2d.h5", tmp_path / "a.h5")
    expected = tragap.read_tracks(tmp_path / "a.h5").detections
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        objects = file["objects/obj_type_1"]
        coords = np.vstack([[0, 1, 1, 0, 0], objects.pop("coords")[()]])
        objects["coords"], objects["properties/area"] = coords, [5] + [70] * 22
        file["tracks/obj_type_1"].attrs["f_expr"] = "area>60"
    assert tragap.read_tracks(tmp_path / "a.h5").detections.equals(expected)


def test_a_trk_whose_frames_stop_early(tmp_path):
    array = io.BytesIO()
    np.save(array, M[..., None])
    tracks = {1: [0, 1], 2: [2, 3], 3: [2, 3], 4: [0, 1]}
    listed = {label: {"frames": frames, "parent": LINEAGE.get(label)} for label, frames in tracks.items()}
    with tarfile.open(tmp_path / "a.trk", "w:gz") as archive:
        for name, content in (("lineage.json", json.dumps(listed).encode()), ("tracked.npy", array.getvalue())):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    with pytest.warns(UserWarning, match="track 4 is drawn but not listed in frame 2"):
        assert is_faithful(tmp_path / "a.trk")
