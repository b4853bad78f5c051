"""Of the files in a folder or beside a stack, the right ones are read, and none that holds a lineage is passed over."""

import numpy as np
import pytest
import tifffile
import zarr

import tragap
from tragap._util.problems import InputError
from tragap.io import challenge
from tragap.io.layouts import Peek, companions, may_hold_frames, open_output, open_tracking, peek
from tragap.io.raw import open_raw, raw_frame

from formats import EDGES, LINEAGE, ROWS, UNTRACKED, M, is_faithful, save, trackmate_text
from helpers import tiny

TRACKS = "1 0 1 0\n2 2 3 1\n3 2 3 1\n4 0 3 0\n"
TABLE = ROWS[["track_id", "t", "y", "x", "parent_track_id"]]
RAW = np.random.default_rng(0).integers(100, 4000, M.shape, np.uint16)
XML = trackmate_text([], [], [], (4, 1, 2, 8), 1)


def lay_out(folder, files):
    for name, content in files.items():
        save(folder / name, content)
    return folder


LAYOUTS = [
    ("a.tif", {"a.tif": M, "res_track.txt": TRACKS}),
    ("a.npy", {"a.npy": M, "man_track.txt": TRACKS, "raw.tif": RAW}),
    ("a.tif", {"a.tif": M, "a.txt": TRACKS, "res_track.txt": "9 0 0 0\n"}),
    ("a.ome.tif", {"a.ome.tif": M, "a_lineage.csv": "label,parent\n2,1\n3,1\n"}),
    ("a.zarr", {"a.zarr": M, "a.csv": TABLE, "a.parquet": TABLE}),
    ("a.tif", {"a.tif": M, "seg.tif": UNTRACKED, "tracks.csv": TABLE}),
    ("a.tif", {"a.tif": UNTRACKED, "a.csv": TABLE}),
    ("", {"a.tif": M, "res_track.txt": TRACKS}),
    ("", {"mask#.tif": M, "tracks.txt": TRACKS, "TRA_log.txt": "Frame 1\nTRA measure: 0.9\n"}),
    ("", {"mask#.tif": M, "cells.txt": TRACKS, "areas.csv": "frame,label,area\n0,1,4\n"}),
    ("", {"mask#.tif": M, "family.csv": "Label,Mother\n2,1\n3,1\n"}),
    ("", {"mask#.tif": M, "res_track.txt": TRACKS, "tracked_#.png": UNTRACKED, "a.xml": XML}),
    ("", {"tracked_#.tif": M, "masks/mask#.tif": UNTRACKED, "res_track.txt": TRACKS}),
    ("", {"tracked_masks/t#.tif": M, "untracked/t#.tif": UNTRACKED, "lineage.txt": TRACKS}),
    ("", {"tracked.tif": M, "images/t#.tif": RAW, "tracked.txt": TRACKS}),
    ("", {"cells.npy": M, "raw/t#.tif": RAW, "res_track.txt": TRACKS}),
    ("", {"labels.tif": M, "t#.tif": RAW, "res_track.txt": TRACKS}),
    ("", {"mask#.tif": UNTRACKED, "tracks.csv": TABLE}),
    ("", {"track_#.tif": RAW, "track_#_cp_masks.png": UNTRACKED, "tracks.csv": TABLE}),
    ("", {"masks.tif": UNTRACKED, "spots.csv": ROWS.iloc[:, :4], "edges.csv": EDGES, "tracks.csv": "TRACK_ID,N\n0,6"}),
    ("", {"masks/mask#.tif": UNTRACKED, "result.csv": ROWS[["id", "parent_id", "t", "y", "x"]]}),
    ("", {"masks/mask#.tif": UNTRACKED, "tracks/a.csv": TABLE}),
    ("", {"masks.tif": UNTRACKED, "tracks.csv": TABLE.iloc[:, :4], "lineage.csv": "child,parent\n2,1\n3,1\n"}),
    ("", {"mask#.tif": M, "tracks.csv": TABLE.assign(y=TABLE.y * 50, x=TABLE.x * 50)}),
]


@pytest.mark.parametrize(("path", "files"), LAYOUTS, ids=[" ".join(files) for _, files in LAYOUTS])
def test_a_layout_is_read_whole(path, files, tmp_path):
    assert is_faithful(lay_out(tmp_path, files) / path)
    assert peek(tmp_path / path) == Peek(True, M.shape)


@pytest.mark.parametrize(
    ("path", "files", "message"),
    [
        ("", {"out_#.tif": M, "masks/mask#.tif": UNTRACKED}, "both out_000.tif and masks hold labels"),
        ("", {"out.tif": M, "seg.tif": UNTRACKED, "res_track.txt": TRACKS}, "both out.tif and seg.tif hold labels"),
        ("", {"01_GT/TRA/man_track#.tif": M, "01_RES/mask#.tif": M}, "one of 01_GT, 01_RES"),
        ("", {"man_track#.tif": M, "mask#.tif": M, "res_track.txt": TRACKS}, "several series of images"),
        ("", {"tracking_#.tif": RAW, "masks/t#_cp_masks.png": M}, "tracking_000.tif does not look like labels"),
        ("", {"t#.tif": RAW, "tracks.csv": TABLE}, "t000.tif does not look like labels"),
        ("", {"m#.tif": M, "a.csv": TABLE, "merges.csv": "parent,child\n4,2\n"}, "merges.csv, line 2: a track has two"),
        ("tracks.csv", {"tracks.csv": TABLE, "splits.csv": "parent,child\n1,2\n"}, "line 7: its parent differs in"),
        ("a.tif", {"a.tif": M, "a.txt": "1 0 1 0\n2 2 x 1\n"}, "a.txt, line 2: value 3 'x' is not a number"),
        ("", {"mask#.tif": M, "a.csv": "mother,daughter_1,daughter_2\n1,2,3\n"}, "name them with columns"),
        ("", {"tracked.tif": M, "result.tif": M}, "one of result.tif, tracked.tif"),
        ("", {"mask#.tif": UNTRACKED, "a.xml": XML}, "one of a.xml, mask000.tif"),
        ("", {"mask#.tif": M, "a_tracks.txt": TRACKS, "b_tracks.txt": TRACKS}, "both a_tracks.txt and b_tracks.txt"),
        ("b.tif", {"a.tif": M, "b.tif": M, "man_track.txt": TRACKS}, "describes both b.tif and a.tif"),
    ],
)
def test_two_readings_are_both_named(path, files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        tragap.read(lay_out(tmp_path, files) / path)


def test_a_track_file_of_another_stack_is_left_with_a_warning(tmp_path):
    lay_out(tmp_path, {"a.tif": M, "seg.tif": UNTRACKED, "res_track.txt": TRACKS})
    with pytest.warns(UserWarning, match="res_track.txt: does not describe seg.tif"):
        assert tragap.read(tmp_path / "seg.tif")[1] == {}
    assert is_faithful(tmp_path / "a.tif")


@pytest.mark.parametrize(("name", "text"), [("lineage.json", "{}"), ("tree.csv", "a,b\n1,2"), ("roi.txt", "9 9 50 50")])
def test_a_file_that_may_hold_the_lineage_is_named(name, text, tmp_path):
    with pytest.warns(UserWarning, match=f"{name}: (may hold the lineage|does not describe)"):
        assert tragap.read(lay_out(tmp_path, {"mask#.tif": M, name: text}))[1] == {}


def test_an_option_with_no_effect_is_refused(tmp_path):
    with pytest.raises(InputError, match="comes with no table or graph, so columns has no effect"):
        tragap.read(lay_out(tmp_path, {"mask#.tif": M}), columns={"t": "Slice"})
    with pytest.raises(InputError, match="holds no positions, so pixel_size has no effect"):
        tragap.read(lay_out(tmp_path, {"res_track.txt": TRACKS}), pixel_size=2)


def test_a_lineage_that_is_given_is_read_or_refused(tmp_path):
    lay_out(tmp_path, {"a.xml": XML, "b.txt": TRACKS, "m/mask#.tif": M, "m/a_tracks.txt": "x", "m/tracks.txt": "x"})
    assert is_faithful(tmp_path / "m", lineage=tmp_path / "b.txt")
    with pytest.raises(InputError, match=r"none.txt: no such file"):
        tragap.read(tmp_path / "a.xml", lineage=tmp_path / "none.txt")
    with pytest.raises(InputError, match=r"holds its own lineage, so .*b.txt would be ignored"):
        tragap.read(tmp_path / "a.xml", lineage=tmp_path / "b.txt")


@pytest.mark.parametrize(
    "files",
    [
        {"output.tif": M, "output.txt": TRACKS, "output.log": "done"},
        {"output.npy": M, "output_tracks.txt": TRACKS, "output.json": "{}"},
        {"output/mask#.tif": M, "output.txt": TRACKS},
        {"output/mask#.tif": M, "output/res_track.txt": TRACKS, "output.log": "done", "output.txt": "done"},
        {"output/log.txt": "done", "output.tif": M, "output/res_track.txt": TRACKS},
        {"output.csv": TABLE, "output.log": "done"},
        {"output/tracks.csv": TABLE, "output/plots/a.png": M[0]},
        {"output/a.csv": TABLE, "output.out": "done"},
    ],
    ids=" ".join,
)
def test_what_a_command_wrote(files, tmp_path):
    (tmp_path / "output").mkdir()
    lay_out(tmp_path, files | {"input/mask#.tif": UNTRACKED})
    found = open_output(tmp_path, segmentation=tmp_path / "input")
    assert tragap.tracking_graph(found.masks, found.lineage) == tragap.tracking_graph(M, LINEAGE)


def test_a_command_that_wrote_nothing_to_read(tmp_path):
    (tmp_path / "output").mkdir()
    with pytest.raises(InputError, match="the command wrote nothing"):
        open_output(tmp_path)
    with pytest.raises(InputError, match=r"wrote no frames, stack, graph or table to \{output\}, only output.log"):
        open_output(lay_out(tmp_path, {"output.log": "done"}))


def test_companions_hold_every_file_that_changes_the_reading(tmp_path):
    for number, (path, files) in enumerate([*LAYOUTS[:7], ("tracks.csv", {"tracks.csv": TABLE, "splits.csv": ""})]):
        folder = lay_out(tmp_path / str(number), {path: files[path]})
        others = {name: content for name, content in files.items() if name != path}
        before = companions(folder / path)
        after = companions(lay_out(folder, others) / path)
        assert {folder / name for name in files if name.endswith((".txt", ".csv"))} <= {folder / path, *before}
        assert {folder / name for name in files} <= {folder / path, *after}


def test_peek_and_patterns_take_points(tmp_path):
    lay_out(tmp_path, {"a.csv": TABLE, "b.csv": "t,y,x\n0,1,1\n", "c.txt": TRACKS, "d.txt": "a log", "m.npy": M})
    assert [path.name for path in sorted(tmp_path.iterdir()) if may_hold_frames(path)] == ["a.csv", "b.csv", "m.npy"]
    assert peek(tmp_path / "a.csv") == Peek(False, None, 11)
    assert peek(tmp_path / "a.csv", segmentation=tmp_path / "m.npy") == Peek(True, M.shape, 11)


MOVING = tiny("1... .1.. ..1. ...1")[0]


@pytest.mark.parametrize("name", ["mask{:03}.tif", "t{}_cp_masks.png"])
@pytest.mark.parametrize(("first", "absent"), [(1, 3), (0, 0)])
def test_frames_from_one_may_lack_the_first_or_the_last(name, first, absent, tmp_path):
    for t in {0, 1, 2, 3} - {absent}:
        save(tmp_path / name.format(first + t), MOVING[t])
    expected = MOVING * (np.arange(4) != absent)[:, None, None]
    movie = tragap.read(tmp_path, missing_frames="empty")[0].fit(MOVING)
    np.testing.assert_array_equal(movie, expected)
    assert (movie.file_of(1), movie.file_of(absent)) == (name.format(first + 1), "")


def test_frames_that_fit_either_way_need_first_frame(tmp_path):
    still = tiny("12 12 12")[0]
    lay_out(tmp_path, {"t1_cp_masks.png": still[0], "t2_cp_masks.png": still[1]})
    with pytest.raises(InputError, match="may count from 0 or from 1; say which with first_frame"):
        tragap.score_tracking(still, tragap.read(tmp_path, missing_frames="empty")[0])
    for first, expected in ((0, ".. 12 12"), (1, "12 12 ..")):
        movie = tragap.read(tmp_path, missing_frames="empty", first_frame=first)[0]
        np.testing.assert_array_equal(movie.fit(still), tiny(expected)[0])


def test_the_note_on_a_pause_names_the_frame(tmp_path):
    lay_out(tmp_path, {"mask#.tif": tiny("1 1 . 1 . 1")[0], "res_track.txt": "1 0 5 0\n"})
    found = open_tracking(tmp_path)
    (note,) = found.notes(tragap.match(found.masks, found.masks).tables.truth)
    assert "with a gap at frame 2" in note


@pytest.mark.parametrize(
    ("path", "folder", "border"),
    [
        ("compare-with-Fluo-N2DL-HeLa/yeast/GT", None, 0),
        ("Fluo-N2DL-HeLa/01_GT/TRA", "Fluo-N2DL-HeLa", 25),
        ("DIC-C2DH-HeLa/more/Fluo-N2DL-HeLa/01_GT", "Fluo-N2DL-HeLa", 25),
        ("Fluo-N2DL-HeLa/Fluo-N2DH-SIM+/01_GT", "Fluo-N2DH-SIM+", 0),
    ],
)
def test_the_border_comes_from_the_nearest_folder_of_exactly_that_name(path, folder, border):
    assert (getattr(challenge.dataset_of(path), "name", None), challenge.border_of(path)) == (folder, border)


CHANNELS = np.random.default_rng(0).integers(0, 250, (5, 3, 6, 7), np.uint8)  # T, C, Y, X


def ome_zarr_image(path):
    group = zarr.open_group(path.with_suffix(".zarr"), mode="w")
    zarr.create_array(path.with_suffix(".zarr") / "0", data=CHANNELS[:, :, None], chunks=(1, 1, 1, 6, 7))
    scales = [{"axes": [{"name": name} for name in "tczyx"], "datasets": [{"path": "0"}]}]
    group.attrs["ome"] = {"multiscales": scales}


@pytest.mark.parametrize(
    "write",
    [
        lambda path: tifffile.imwrite(path, CHANNELS, imagej=True, metadata={"axes": "TCYX"}),
        lambda path: tifffile.imwrite(
            path, CHANNELS.swapaxes(0, 1), ome=True, metadata={"axes": "CTYX"}, compression="zlib"
        ),
        lambda path: tifffile.imwrite(path, np.moveaxis(CHANNELS, 1, -1), photometric="rgb", compression="lzw"),
        lambda path: [tifffile.imwrite(path, frame, append=True, photometric="minisblack") for frame in CHANNELS],
        lambda path: np.save(path.with_suffix(".npy"), CHANNELS),
        lambda path: np.savez(path.with_suffix(".npz"), np.moveaxis(CHANNELS, 1, -1)),
        lambda path: save(path.with_suffix("") / "t#.tif", CHANNELS),
        lambda path: lay_out(path.with_suffix(""), {"t#.png": np.moveaxis(CHANNELS, 1, -1), "t#_cp_masks.png": M}),
        ome_zarr_image,
    ],
)
def test_raw_images_of_several_channels(write, tmp_path):
    write(tmp_path / "a.tif")
    (path,) = tmp_path.iterdir()
    np.testing.assert_array_equal(open_raw(path, (6, 7)), np.moveaxis(CHANNELS, 1, -1))
    np.testing.assert_array_equal(raw_frame(path, 4, (6, 7)), CHANNELS[4].max(axis=0))
    with pytest.raises(InputError, match=r"but the masks' is \(8, 8\)"):
        open_raw(path, (8, 8))


def test_an_ome_zarr_image_is_not_labels(tmp_path):
    ome_zarr_image(tmp_path / "a")
    with pytest.raises(InputError, match="an OME-Zarr image with no labels"):
        tragap.read(tmp_path / "a.zarr")
