"""Each format against its own library, on the bacteria movie."""

import io
import tarfile
import tempfile
from collections import deque
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import geff
import h5py
import numpy as np
import pandas as pd
import tifffile
import zarr
from PIL import Image

import tragap
from tragap.io.layouts import open_tracking

import movies
from timing import DATA, agree, costs, heading, once, race, report
from writers import WRITERS, Sample


def _tiffs(folder, pattern="seg/*.tif"):
    for file in folder.glob(pattern):
        tifffile.imread(file, maxworkers=1)


def _trk(folder):
    with tarfile.open(folder / "a.trk") as archive:
        np.load(io.BytesIO(archive.extractfile("tracked.npy").read()))


def _hdf5(folder):
    with h5py.File(folder / "a.h5") as file:
        file["segmentation/images"][:]


def _geff(path):
    return geff.core_io.read_to_memory(path, structure_validation=False)


LIBRARIES = {
    "ctc_gt_folder": lambda folder: _tiffs(folder, "*/TRA/*.tif"),
    "trackastra_ctc": lambda folder: _tiffs(folder, "*.tif"),
    "cellpose_png": lambda folder: deque((np.asarray(Image.open(file)) for file in folder.glob("*.png")), 0),
    "cellpose_seg_npy": lambda folder: deque((np.load(file, allow_pickle=True) for file in folder.glob("*.npy")), 0),
    **dict.fromkeys(("plain_tiff", "imagej_tiff", "ome_tiff"), lambda folder: _tiffs(folder, "*.tif")),
    "npy": lambda folder: np.load(folder / "a.npy"),
    "cell_acdc": lambda folder: np.load(folder / "Images/s1_segm.npz")["arr_0"],
    "zarr_array": lambda folder: zarr.open(folder / "a.zarr", mode="r")[:],
    "ome_zarr_05": lambda folder: zarr.open(folder / "a.zarr/labels/cells/0", mode="r")[:],
    "deepcell_trk": _trk,
    "btrack_hdf5": _hdf5,
    "geff_with_labels": lambda folder: (_geff(folder / "a.geff"), zarr.open(folder / "pixels", mode="r")[:]),
    "ultrack_csv": lambda folder: (pd.read_csv(folder / "tracks.csv"), _tiffs(folder)),
    "ultrack_parquet": lambda folder: (pd.read_parquet(folder / "tracks.parquet"), _tiffs(folder)),
    "btrack_csv": lambda folder: (pd.read_csv(folder / "a.csv", sep=" "), _tiffs(folder)),
    "laptrack_tables": lambda folder: (pd.read_csv(folder / "track_df.csv"), _tiffs(folder.parent)),
    "trackastra_edges": lambda folder: (pd.read_csv(folder / "a.csv"), _tiffs(folder)),
    "napari_columns": lambda folder: (pd.read_csv(folder / "a.csv"), _tiffs(folder)),
}
# These libraries give shapes and no pixels, so drawing the frames is timed apart.
SHAPE_LIBRARIES = {
    "trackmate_xml": lambda folder: [
        np.array(spot.text.split(), float) for spot in ElementTree.parse(folder / "a.xml").iter("Spot")
    ],
    "ultrack_geff": lambda folder: _geff(folder / "a.geff"),
}


def formats(work):
    heading("`read` and every frame, against the format's own library (bacteria)")
    sample = Sample(*movies.real("bacteria")[:2])
    for name in LIBRARIES | SHAPE_LIBRARIES:
        with tempfile.TemporaryDirectory(dir=work) as temporary:
            (folder := Path(temporary, name)).mkdir()
            _format(name, folder, sample)
    for table in (DATA / "c2c12/truth.csv", DATA / "astec/Pm02.csv"):
        times = race(partial(open_tracking, table), partial(pd.read_csv, table))
        costs(f"{table.parent.name}: a table of points, checked and linked", *times)


def _format(name, folder, sample):
    arguments, shown = WRITERS[name](folder, sample), name.replace("_", " ")
    masks, lineage = tragap.read(**arguments)
    agree(name, 1, tragap.score_tracking(sample.masks, masks, sample.lineage, lineage)["det"])
    if name in LIBRARIES:
        costs(shown, *race(lambda: deque(tragap.read(**arguments)[0], 0), lambda: LIBRARIES[name](folder)), 1.5)
    else:
        costs(
            f"{shown}, the shapes", *race(lambda: tragap.read(**arguments), lambda: SHAPE_LIBRARIES[name](folder)), 1.5
        )
        report(f"{shown}, drawing all frames", "", once(lambda: deque(masks, 0)), " s")
