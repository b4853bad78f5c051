"""Files that are read many at a time, without tifffile, give what tifffile gives for each alone."""

import pickle
import struct
from datetime import datetime

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import tragap
from tragap._util.problems import InputError
from tragap.io.frames.survey import survey

from helpers import write_ctc


def sparse_movie(rng, shape, dtype=np.uint16):
    """Most strips are empty, and some frames are."""
    busy_rows = rng.random((*shape[:-1], 1)) < rng.random((shape[0], *[1] * (len(shape) - 1))) ** 2
    return (rng.integers(0, 9, shape) * busy_rows).astype(dtype)


def assert_reads_as(path, expected):
    masks = tragap.read(path)[0]
    np.testing.assert_array_equal(np.array(masks), expected)
    for order in (range(len(masks)), range(len(masks))[::-1], range(0, len(masks), 2)):
        for t, runs in ((t, masks.runs(t)) for t in order):
            np.testing.assert_array_equal(runs.paint(runs.labels), expected[t])


def options_from(rng):
    compression = str(rng.choice(["lzw", "zlib", "zstd", "packbits"]))
    return {
        "compression": compression,
        "predictor": compression != "packbits" and bool(rng.integers(2)),
        "rowsperstrip": int(rng.integers(1, 14)),
        "byteorder": str(rng.choice(["<", ">"])),
    }


@pytest.mark.parametrize("seed", range(30))
def test_a_folder_in_which_some_files_are_saved_another_way(seed, tmp_path):
    rng = np.random.default_rng(seed)
    movie = sparse_movie(rng, (70, *[(12, 7), (3, 11, 5), (1, 9)][seed % 3]), rng.choice(["u1", "u2", "i4"]))
    write_ctc(tmp_path, movie, **options_from(rng))
    for t in rng.integers(0, len(movie), 4):
        other = options_from(rng) | [{}, {"bigtiff": True}, {"compression": None, "predictor": None}][t % 3]
        tifffile.imwrite(tmp_path / f"mask{t:03}.tif", movie[t].astype("u4"), photometric="minisblack", **other)
    assert_reads_as(tmp_path, movie)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [("f4", {}), ("u2", {}), ("u4", {"predictor": True}), ("u4", {"compression": "zlib"}), ("u4", {"rowsperstrip": 7})],
)
def test_a_file_that_differs_in_one_tag(dtype, options, tmp_path):
    movie, usual = np.random.default_rng(0).integers(0, 9, (6, 12, 7)), {"compression": "lzw", "rowsperstrip": 6}
    for t, frame in enumerate(movie):
        tifffile.imwrite(tmp_path / f"mask{t:03}.tif", frame.astype("u4"), **usual)
    tifffile.imwrite(tmp_path / "mask003.tif", movie[3].astype(dtype), **usual | options)
    assert_reads_as(tmp_path, movie)


@pytest.mark.parametrize("seed", range(9))
def test_a_stack(seed, tmp_path):
    rng = np.random.default_rng(seed)
    movie = sparse_movie(rng, (70, *[(12, 7), (3, 11, 5), (2, 9)][seed % 3]))
    tifffile.imwrite(tmp_path / "a.tif", movie, photometric="minisblack", **options_from(rng))
    assert_reads_as(tmp_path / "a.tif", movie)


WRITERS = {
    "tifffile": lambda path, frame, t: tifffile.imwrite(
        path, frame, compression="lzw", datetime=datetime(2020, 1, 1, 0, t)
    ),
    "libtiff": lambda path, frame, t: path.write_bytes(imagecodecs.tiff_encode(frame, compression="lzw")),
    "pillow": lambda path, frame, t: Image.fromarray(frame).save(path, compression="tiff_lzw"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_tifffile_opens_only_the_first_file(writer, tmp_path, monkeypatch):
    movie, opened, real = sparse_movie(np.random.default_rng(0), (20, 301, 200)), set(), tifffile.TiffFile
    for t, frame in enumerate(movie):
        WRITERS[writer](tmp_path / f"mask{t:03}.tif", frame, t)
    monkeypatch.setattr(tifffile, "TiffFile", lambda path: opened.add(path.name) or real(path))
    assert_reads_as(tmp_path, movie)
    assert opened == {"mask000.tif"}


def test_files_that_each_have_tags_of_their_own(tmp_path):
    movie = sparse_movie(np.random.default_rng(0), (40, 6, 7))
    for t, frame in enumerate(movie):
        tifffile.imwrite(tmp_path / f"mask{t:03}.tif", frame, compression="lzw", description=f"frame {t}")
    assert_reads_as(tmp_path, movie)


def test_a_folder_can_be_sent_to_another_process(tmp_path):
    movie = sparse_movie(np.random.default_rng(0), (4, 6, 7))
    masks = tragap.read(write_ctc(tmp_path, movie, compression="lzw"))[0]
    assert len(tragap.detections(masks))
    np.testing.assert_array_equal(np.array(pickle.loads(pickle.dumps(masks))), movie)


def scrambled(path):
    with tifffile.TiffFile(path) as file:
        start = file.pages.first.dataoffsets[0]
    path.write_bytes(path.read_bytes()[:start].ljust(path.stat().st_size, b"\xff"))


def saving(frame):
    return lambda path: tifffile.imwrite(path, frame, photometric="minisblack", compression="lzw")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "truncated"),
        (lambda path: path.write_bytes(b""), "cannot be read"),
        (lambda path: path.unlink(), "No such file"),
        (scrambled, "cannot be read"),
        (saving(np.full((6, 7), -4, np.int16)), "label -4 is negative"),
        (saving(np.ones((7, 6), np.int16)), r"its shape is \(7, 6\)"),
    ],
)
def test_a_damaged_file_among_its_like_is_named(damage, message, tmp_path):
    masks = tragap.read(write_ctc(tmp_path, np.ones((12, 6, 7), np.int16), compression="lzw"))[0]
    damage(tmp_path / "mask005.tif")
    with pytest.raises(InputError, match=f"mask005.tif.*{message}"):
        tragap.detections(masks)


@pytest.mark.parametrize("entries", [0, 1])
def test_pages_that_form_a_loop(entries, tmp_path):
    tags = struct.pack("<HHII", 256, 4, 1, 7) * entries
    (tmp_path / "a.tif").write_bytes(b"II*\0" + struct.pack("<IH", 8, entries) + tags + struct.pack("<I", 8))
    assert survey(str(tmp_path / "a.tif")) is None


def test_a_file_whose_writer_stopped_after_the_header(tmp_path):
    write_ctc(tmp_path, np.ones((3, 4, 5), np.uint16), compression="lzw")
    (tmp_path / "mask002.tif").write_bytes(b"II*\0\0\0\0\0")
    with pytest.raises(InputError, match=r"mask002\.tif: the file is truncated"):
        tragap.detections(tragap.read(tmp_path)[0])
