"""Writes one tracking in the formats for which `test_tool_files.py` has no file from the tool itself.

Each writer returns the arguments of `tragap.read`.
"""

import numpy as np
import pandas as pd
import tifffile
from PIL import Image

import tragap

from helpers import tiny, track_lines, write_ctc

WRITERS = {}

# One movie with a division: tracked, with labels that mean nothing over time, and as a row for each detection.
M, LINEAGE = tiny("1..4 1..4 23.4 23.4 2<1 3<1")
UNTRACKED = tiny("2..1 1..2 31.2 23.1")[0]
ROWS = pd.DataFrame(
    {
        "id": range(1, 11),
        "t": [0, 0, 1, 1, 2, 2, 2, 3, 3, 3],
        "y": 0.5,
        "x": [0.5, 6.5, 0.5, 6.5, 0.5, 2.5, 6.5, 0.5, 2.5, 6.5],
        "label": [2, 1, 1, 2, 3, 1, 2, 2, 3, 1],
        "parent_id": [-1, -1, 1, 2, 3, 3, 4, 5, 6, 7],
        "track_id": [1, 4, 1, 4, 2, 3, 4, 2, 3, 4],
        "parent_track_id": [-1, -1, -1, -1, 1, 1, -1, 1, 1, -1],
    }
)
EDGES = ROWS[ROWS.parent_id > 0].rename(columns={"parent_id": "source", "id": "target"})[["source", "target"]]


def is_faithful(path, truth=M, **options):
    masks, lineage = tragap.read(path, **options)
    row = tragap.score_tracking(truth, masks, LINEAGE, lineage, metrics=["division_f1"])
    return row["tra"] == row["division_f1"] == 1


def save(path, content, encoding="utf-8"):
    """Text, a table or an array, in the format of its name. A `#` in the name stands for each frame's number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if "#" in path.name:
        for t, frame in enumerate(content):
            save(path.with_name(path.name.replace("#", f"{t:03}")), frame)
    elif path.suffix == ".parquet":
        content.to_parquet(path)
    elif isinstance(content, str | pd.DataFrame):
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), encoding)
    elif path.suffix == ".tif":
        tifffile.imwrite(path, content, photometric="minisblack")
    elif path.suffix == ".png":
        Image.fromarray(content).save(path)
    elif path.suffix == ".zarr":
        import zarr

        zarr.create_array(path, data=content)
    else:
        np.save(path, content)
    return path


def writer(function):
    WRITERS[function.__name__] = function
    return function


class Sample:
    """A 2-D tracking, with the tables and the label-free segmentation that formats are made from."""

    def __init__(self, masks, lineage):
        from skimage.measure import regionprops

        self.masks, self.lineage, self.lines = masks, lineage, track_lines(masks, lineage)
        rng, rows, self.segmentation = np.random.default_rng(0), [], np.zeros_like(masks)
        for t, frame in enumerate(masks):
            regions = regionprops(frame)
            for region, label in zip(regions, 1 + rng.permutation(len(regions)), strict=True):
                self.segmentation[t][region.slice][region.image] = label
                rows.append((t, region.label, lineage.get(region.label, 0), label, *region.centroid, region))
        self.nodes = pd.DataFrame(rows, columns=["t", "track", "parent", "label", "y", "x", "region"])
        index = {vertex: row for row, vertex in enumerate(zip(self.nodes.t, self.nodes.track, strict=True))}
        self.edges = np.array([(index[a], index[b]) for a, b in tragap.tracking_graph(masks, lineage)["edges"]])

    def with_lineage(self, path):
        table = pd.DataFrame(list(self.lineage.items()), columns=["label", "parent"])
        table.to_csv(path.with_name("parents.csv"), index=False)
        return {"path": path, "lineage": path.with_name("parents.csv")}

    def over_segmentation(self, path):
        return {"path": path, "segmentation": write_ctc(path.with_name("seg"), self.segmentation, compression="lzw")}


@writer
def ctc_gt_folder(folder, sample):
    write_ctc(folder / "01_GT/TRA", sample.masks, sample.lineage, "man_track", compression="lzw")
    write_ctc(folder / "01_GT/SEG", sample.segmentation[:1], prefix="man_seg")
    return {"path": folder / "01_GT"}


@writer
def plain_tiff(folder, sample):
    tifffile.imwrite(folder / "a.tif", sample.masks, compression="zlib")
    return sample.with_lineage(folder / "a.tif")


@writer
def imagej_tiff(folder, sample):
    tifffile.imwrite(folder / "a.tif", sample.masks.astype(np.float32), imagej=True, metadata={"axes": "TYX"})
    return sample.with_lineage(folder / "a.tif")


@writer
def ome_tiff(folder, sample):
    tifffile.imwrite(folder / "a.ome.tif", sample.masks[:, None, None], metadata={"axes": "TZCYX"}, compression="lzw")
    return sample.with_lineage(folder / "a.ome.tif")


@writer
def npy(folder, sample):
    np.save(folder / "a.npy", sample.masks)
    return sample.with_lineage(folder / "a.npy")


@writer
def zarr_array(folder, sample):
    import zarr

    zarr.create_array(folder / "a.zarr", data=sample.masks.astype(np.int32), chunks=(1, *sample.masks.shape[1:]))
    return sample.with_lineage(folder / "a.zarr")


def write_geff(path, sample, columns, version=2, **metadata):
    import geff
    from geff.core_io import write_arrays

    ids = 1000 + 7 * np.arange(len(sample.nodes), dtype=np.uint64)[::-1]
    axes = [{"name": name, "type": "time" if name == "t" else "space"} for name in "tzyx" if name in columns]
    properties = {name: {"values": np.asarray(values), "missing": None} for name, values in columns.items()}
    metadata = geff.GeffMetadata(directed=True, axes=axes, node_props_metadata={}, edge_props_metadata={}, **metadata)
    write_arrays(path, ids, properties, ids[sample.edges], {}, metadata, zarr_format=version)


@writer
def trackmate_xml(folder, sample):
    from skimage.measure import find_contours

    size, spots = 0.25, []
    for node in sample.nodes.itertuples():
        contour = max(find_contours(np.pad(node.region.image, 1), fully_connected="high"), key=len)[:-1]
        corners = (contour - 1 + node.region.bbox[:2] - (node.y, node.x))[:, ::-1] * size
        spots.append(
            f'<Spot ID="{node.Index}" FRAME="{node.t}" POSITION_X="{node.x * size}" POSITION_Y="{node.y * size}" '
            f'POSITION_Z="0" RADIUS="1" VISIBILITY="1" ROI_N_POINTS="{len(corners)}">'
            f"{' '.join(map(str, corners.ravel()))}</Spot>"
        )
    frames, height, width = sample.masks.shape
    (folder / "a.xml").write_text(trackmate_text(spots, [sample.edges], [0], (frames, 1, height, width), size))
    return {"path": folder / "a.xml"}


def trackmate_text(spots, tracks, kept, shape, size):
    edges = ("".join(f'<Edge SPOT_SOURCE_ID="{a}" SPOT_TARGET_ID="{b}"/>' for a, b in track) for track in tracks)
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TrackMate><Model spatialunits="µm">
<AllSpots><SpotsInFrame>{"".join(spots)}</SpotsInFrame></AllSpots>
<AllTracks>{"".join(f'<Track TRACK_ID="{n}">{text}</Track>' for n, text in enumerate(edges))}</AllTracks>
<FilteredTracks>{"".join(f'<TrackID TRACK_ID="{n}"/>' for n in kept)}</FilteredTracks>
</Model><Settings><ImageData nframes="{shape[0]}" nslices="{shape[1]}" height="{shape[2]}" width="{shape[3]}"
pixelwidth="{size}" pixelheight="{size}" voxeldepth="{2 * size}"/></Settings></TrackMate>"""


@writer
def napari_columns(folder, sample):
    table = sample.nodes.assign(track_id=sample.nodes.track - 1)[["track_id", "t", "y", "x"]]
    table.to_csv(folder / "a.csv", index=False)
    parents = [(child - 1, parent - 1) for child, parent in sample.lineage.items()]
    pd.DataFrame(parents, columns=["child", "parent"]).to_csv(folder / "graph.csv", index=False)
    return sample.over_segmentation(folder / "a.csv") | {"lineage": folder / "graph.csv"}
