"""Bad input gets an error that names the file and the cause; damaged and huge input gets one quickly."""

import os
import resource
import shutil
import struct
import zipfile
import zlib

import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image

import tragap
from tragap._util.problems import InputError
from tragap.simulation import simulate_truth
from tragap.sweep.config.file import read_config_file
from tragap.sweep.config.resolve import resolve

from formats import WRITERS, Sample, trackmate_text
from helpers import ROOT, command, tiny, write_ctc

MOVIE, LINEAGE = tiny("1.. 2.3 2.3 2<1 3<1")


def load(path, **options):
    masks, lineage = tragap.read(path, **options)
    return tragap.tracking_graph(masks, lineage)


def frame(pixels, **options):
    return lambda folder: tifffile.imwrite(folder / "mask001.tif", pixels, **options)


def tracks(text):
    return lambda folder: (folder / "res_track.txt").write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "mask001.tif").unlink(), "frame 1 is missing"),
        (lambda folder: os.link(folder / "mask001.tif", folder / "mask0001.tif"), "frame number 1 appears twice"),
        (lambda folder: os.truncate(folder / "mask001.tif", 270), "mask001.tif: the file is truncated"),
        (lambda folder: os.truncate(folder / "mask001.tif", 0), "mask001.tif: cannot be read"),
        (frame(np.zeros((2, 6, 3), np.uint8), photometric="rgb"), "mask001.tif: a colour"),
        (frame(MOVIE[1] / 4), "mask001.tif.*not probabilities"),
        (frame(-MOVIE[1].astype(int)), "mask001.tif.*negative"),
        (frame(MOVIE[1, :1]), "mask001.tif.*shape"),
        (tracks("1 0 0 0\n2 1 2\n3 1 2 1\n"), "res_track.txt, line 2: expected 4 values"),
        (tracks("1 0 0 0\n2 1 x 1\n"), "res_track.txt, line 2.*not a number"),
        (tracks("1 0 0 0\n2.5 1 2 1\n"), "res_track.txt, line 2.*not a whole number"),
        (tracks("1 0 0 0\n2 2 1 1\n"), "res_track.txt, line 2.*ends before it begins"),
        (tracks("label,parent\n#DIV/0!,1\n3,1\n"), "res_track.txt, line 2: label '#DIV/0!' is not a number"),
        (tracks("label,parent\nabout 2,1\n3,1\n"), "res_track.txt, line 2: label 'about 2' is not a number"),
        (tracks('"1 0 0 0"\n"2 1 2 1"\n'), "res_track.txt, line 2: expected four whole numbers"),
        (tracks("Export failed\n"), "res_track.txt: expected four whole numbers"),
        (tracks("1 0 0 2\n2 1 2 1\n"), "res_track.txt.*cycle"),
        (tracks("1 0 0 0\n2 1 2 1\n2 1 2 3\n"), "res_track.txt: track 2 has two parents"),
    ],
)
def test_a_damaged_folder(damage, message, tmp_path):
    damage(write_ctc(tmp_path, MOVIE, LINEAGE))
    with pytest.raises(ValueError, match=message):
        load(tmp_path)


def test_a_colour_png(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "mask0.png")
    with pytest.raises(ValueError, match=r"mask0.png: a colour image"):
        load(tmp_path)


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"compression": "lzw"}, {"ome": True}], ids=str)
def test_a_stack_cut_anywhere_never_reads_as_another_movie(options, tmp_path):
    path, movie = tmp_path / "a.tif", np.random.default_rng(0).integers(0, 9, (6, 8, 8), np.uint16)
    tifffile.imwrite(path, movie, metadata={"axes": "TYX"}, **options)
    refused = 0
    for size in range(path.stat().st_size - 1, 0, -13):
        os.truncate(path, size)
        try:
            np.testing.assert_array_equal(tragap.read(path)[0], movie)
        except InputError as error:
            refused += "a.tif" in str(error)
    assert refused > 50


def test_a_binary_mask_is_refused_but_one_cell_is_not(tmp_path):
    with pytest.raises(ValueError, match=r"mask001.tif.*binary mask"):
        load(write_ctc(tmp_path / "binary", tiny("1.. 1.1")[0] * 255))
    assert len(load(write_ctc(tmp_path / "one", tiny("1.. 11.")[0]))["edges"]) == 1
    assert len(load(write_ctc(tmp_path / "listed", tiny("1.. 1.1")[0], {}))["edges"]) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track_id,t,label\n1,0,9", "line 2: there is no label 9"),
        ("track_id,t,y,x\n1,0,0,5", "line 2: there is no object"),
        ("track_id,t,label\n1,7,1", "line 2: frame 7 is past"),
        ("track_id,t,label\n1,1,2\n1,1,3", "line 3: track 1 appears twice"),
        ("track_id,t,label\n1,0,1\n2,0,1", "two tracks lie on object 1"),
        ("", "the table is empty"),
        ('"ID t x y"\n"1 0 0 0"', "but found the columns"),
        ("track_id,t\n1,0", "needs a label column"),
        ("source_frame,source_label,target_frame,target_label\n1,2,2,2\n1,3,2,2", "two parents"),
    ],
)
def test_a_table_that_does_not_fit_its_masks(text, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=f"a.csv.*{message}"):
        load(tmp_path / "a.csv", segmentation=write_ctc(tmp_path / "seg", MOVIE))


@pytest.mark.parametrize("name", ["a_seg.npy", "a.npy"])
def test_a_pickle_runs_no_code(name, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    np.save(tmp_path / name, {"masks": MOVIE[0], "more": Trap()})
    with pytest.raises(ValueError, match=r"only arrays and plain containers|never loaded"):
        load(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def mutations(content, count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        damaged = bytearray(content)
        for _ in range(rng.integers(1, 4)):
            at, size = rng.integers(len(damaged) + 1), rng.integers(1, 5)
            junk = rng.bytes(size) if rng.random() < 0.5 else bytes(rng.choice(list(b'0199-., \n"e:[{'), size).tolist())
            damaged[at : [at + size, at + size, at, None][rng.integers(4)]] = junk
        yield damaged


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("ctc_gt_folder", "**/man_track.txt"),
        ("ctc_gt_folder", "**/man_track001.tif"),
        ("imagej_tiff", "a.tif"),
        ("ome_tiff", "a.ome.tif"),
        ("npy", "a.npy"),
        ("npy", "parents.csv"),
        ("trackmate_xml", "a.xml"),
    ],
)
def test_damaged_bytes_give_a_result_or_our_own_error(name, file, tmp_path):
    arguments = WRITERS[name](tmp_path, Sample(*simulate_truth((5, 16, 18), 2, 4, 1, seed=1, division_rate=0.3)))
    damage_repeatedly(*tmp_path.glob(file), arguments)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("cellpose_png/t002_cp_masks.png", ""),
        ("cellpose_npy/t001_seg.npy", ""),
        ("acdc/Images/s1_segm.npz", ""),
        ("acdc/Images/s1_acdc_output.csv", ""),
        ("ome/v2tyx.zarr/labels/cells/.zattrs", "v2tyx.zarr"),
        ("deepcell/a.trk", "a.trk"),
        ("trackastra0/a.zarr/tracking_graph.geff/.zattrs", "a.zarr"),
        ("trackastra0/edges.csv", "edges.csv"),
        ("ultrack0/tracks.csv", "tracks.csv"),
        ("funtracks_2d/gui_tracks.csv", "gui_tracks.csv"),
        ("layouts/nodes_only.csv", "nodes_only.csv"),
        ("layouts/ilastik.csv", "ilastik.csv"),
        ("btrack/2d.csv", "2d.csv"),
        ("laptrack/split_df.csv", ""),
    ],
)
def test_a_tools_damaged_file_gives_a_result_or_our_own_error(file, path, data, tmp_path):
    tool = file.partition("/")[0]
    shutil.copytree(data / "tool-files" / tool, tmp_path / tool, copy_function=shutil.copyfile)
    arguments = {"path": tmp_path / tool / path, "segmentation": data / "tool-files/seg0.npy"}
    damage_repeatedly(tmp_path / file, arguments)


def damage_repeatedly(path, arguments):
    refused = 0
    for damaged in mutations(path.read_bytes(), int(os.environ.get("TRAGAP_FUZZ_ROUNDS", 100)), seed=0):
        path.write_bytes(damaged)
        try:
            load(**arguments)
        except InputError:
            refused += 1
    assert refused


def test_a_damaged_config_gives_a_result_or_our_own_error(tmp_path):
    refused = 0
    for damaged in mutations((ROOT / "config/demo.yaml").read_bytes().split(b"folder.\n")[-1], 200, seed=0):
        (tmp_path / "a.yaml").write_bytes(damaged)
        try:
            resolve(read_config_file(tmp_path / "a.yaml"))
        except InputError:
            refused += 1
    assert refused


def huge_tiff(folder):
    tifffile.imwrite(folder / "a.tif", MOVIE[0], metadata=None)
    with tifffile.TiffFile(folder / "a.tif", mode="r+b") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(200_000)
    return folder / "a.tif"


def huge_png(folder):
    Image.new("L", (1, 1)).save(folder / "mask0.png")
    content = bytearray((folder / "mask0.png").read_bytes())
    content[16:24] = struct.pack(">II", 200_000, 200_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (folder / "mask0.png").write_bytes(content)
    return folder


def huge_npz(folder):
    with zipfile.ZipFile(folder / "a.npz", "w") as archive, archive.open("arr_0.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"shape": (2, 10**5, 10**5), "fortran_order": False, "descr": "<u2"})
    return folder / "a.npz"


def long_zarr(folder):
    zarr.create_array(folder / "a.zarr", shape=(10**9, 64, 64), dtype="u2")
    return folder / "a.zarr"


def huge_xml(folder):
    (folder / "a.xml").write_text(trackmate_text([], [], [], (2, 1, 10**6, 10**6), 1))
    return folder / "a.xml"


def far_frame_number(folder):
    (write_ctc(folder, MOVIE) / "mask002.tif").rename(folder / "mask99999999999.tif")
    return folder


def huge_table(folder):
    os.truncate(write_ctc(folder, MOVIE, LINEAGE) / "res_track.txt", 3 * 10**9)
    return folder


@pytest.mark.parametrize("make", [huge_tiff, huge_png, huge_npz, long_zarr, huge_xml, far_frame_number, huge_table])
def test_input_past_a_limit_is_refused_within_little_memory_and_time(make, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    (tmp_path / "in").mkdir()
    done = command("stitch", make(tmp_path / "in"), tmp_path / "out", "--missing-frames=empty", preexec_fn=cap)
    if make is huge_table:  # which stitching has no use for
        done = command("score", tmp_path / "in", tmp_path / "in", preexec_fn=cap)
    assert done.returncode == 2
    assert "past the limit" in done.stderr
