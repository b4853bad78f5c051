"""Writes one tracking in every format, as its tool does. Each writer returns the arguments of `tragap.read`."""

import io
import json
import tarfile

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
def trackastra_ctc(folder, sample):
    return {"path": write_ctc(folder, sample.masks.astype(np.int32), sample.lineage, "man_track0", compression="zstd")}


@writer
def cellpose_png(folder, sample):
    for t, frame in enumerate(sample.masks):
        Image.fromarray(frame).save(folder / f"well3_t{t + 1}_cp_masks.png")
        tifffile.imwrite(folder / f"well3_t{t + 1}.tif", frame // 3, compression="zstd")
    return sample.with_lineage(folder)


@writer
def cellpose_seg_npy(folder, sample):
    for t, frame in enumerate(sample.masks):
        flows = [np.ones((1, *frame.shape, 3), np.uint8), np.ones((3, *frame.shape), np.float32)]
        content = {"masks": frame, "outlines": frame, "flows": flows, "filename": "a.tif", "diameter": np.float64(3)}
        np.save(folder / f"img{t:03}_seg.npy", content)
    return sample.with_lineage(folder)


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
def cell_acdc(folder, sample):
    (folder / "Images").mkdir()
    np.savez_compressed(folder / "Images/s1_segm.npz", sample.masks)
    nodes = sample.nodes
    table = {"frame_i": nodes.t, "Cell_ID": nodes.track, "parent_ID_tree": nodes.parent.replace(0, -1)}
    pd.DataFrame(table).to_csv(folder / "Images/s1_acdc_output.csv", index=False)
    return {"path": folder}


@writer
def zarr_array(folder, sample):
    import zarr

    zarr.create_array(folder / "a.zarr", data=sample.masks.astype(np.int32), chunks=(1, *sample.masks.shape[1:]))
    return sample.with_lineage(folder / "a.zarr")


def _ome_zarr(folder, sample, version):
    import zarr

    def describe(group, **attributes):
        group.attrs.update({"ome": attributes} if version == 3 else attributes)

    scales = [{"axes": [{"name": name} for name in "tczyx"], "datasets": [{"path": "0"}, {"path": "1"}]}]
    image = zarr.open_group(folder / "a.zarr", mode="w", zarr_format=version)
    labels = image.create_group("labels")
    cells = labels.create_group("cells")
    describe(image, multiscales=scales)
    describe(labels, labels=["cells"])
    describe(cells, multiscales=scales, **{"image-label": {}})
    full = sample.masks[:, None, None]
    for group, name, pixels in ((image, "0", full // 3), (cells, "0", full), (cells, "1", full[..., ::2, ::2])):
        group.create_array(name, data=pixels, chunks=(2, 1, 1, 512, 512))
    return sample.with_lineage(folder / "a.zarr")


@writer
def ome_zarr_04(folder, sample):
    return _ome_zarr(folder, sample, 2)


@writer
def ome_zarr_05(folder, sample):
    return _ome_zarr(folder, sample, 3)


@writer
def deepcell_trk(folder, sample):
    tracks = {
        str(label): {
            "label": int(label),
            "frames": list(range(begin, end + 1)),
            "daughters": [child for child, mother in sample.lineage.items() if mother == label],
            "parent": parent or None,
        }
        for label, begin, end, parent in sample.lines
    }
    array = io.BytesIO()
    np.save(array, sample.masks[..., None])
    with tarfile.open(folder / "a.trk", "w:gz", compresslevel=1) as archive:
        for name, content in (("lineage.json", json.dumps(tracks).encode()), ("tracked.npy", array.getvalue())):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return {"path": folder / "a.trk"}


def _write_geff(path, sample, columns, version=2, **metadata):
    import geff
    from geff.core_io import write_arrays

    ids = 1000 + 7 * np.arange(len(sample.nodes), dtype=np.uint64)[::-1]
    axes = [{"name": name, "type": "time" if name == "t" else "space"} for name in "tzyx" if name in columns]
    properties = {name: {"values": np.asarray(values), "missing": None} for name, values in columns.items()}
    metadata = geff.GeffMetadata(directed=True, axes=axes, node_props_metadata={}, edge_props_metadata={}, **metadata)
    write_arrays(path, ids, properties, ids[sample.edges], {}, metadata, zarr_format=version)


@writer
def geff_with_labels(folder, sample):
    import zarr

    zarr.create_array(folder / "pixels", data=sample.segmentation, chunks=(1, *sample.masks.shape[1:]))
    nodes = sample.nodes
    _write_geff(
        folder / "a.geff",
        sample,
        {"t": nodes.t, "y": nodes.y, "x": nodes.x, "mark": nodes.label, "track_id": nodes.track},
        version=3,
        related_objects=[{"type": "labels", "path": "../pixels", "node_prop": "mark"}],
        track_node_props={"tracklet": "track_id"},
    )
    return {"path": folder / "a.geff"}


@writer
def trackastra_geff(folder, sample):
    import zarr

    group = zarr.open_group(folder / "a.zarr", mode="w", zarr_format=2)
    group.create_array("segmentation", data=sample.segmentation, chunks=(1, *sample.masks.shape[1:]))
    _write_geff(folder / "a.zarr/tracking_graph.geff", sample, sample.nodes[["t", "y", "x", "label"]])
    return {"path": folder / "a.zarr"}


@writer
def ultrack_geff(folder, sample):
    nodes, shapes = sample.nodes, np.empty(len(sample.nodes), object)
    for row, region in enumerate(nodes.region):
        shapes[row] = region.image
    columns = {"t": nodes.t, "z": nodes.y * 0, "y": nodes.y, "x": nodes.x, "mask": shapes}
    _write_geff(folder / "a.geff", sample, columns | {"bbox": [region.bbox for region in nodes.region]})
    return {"path": folder / "a.geff"}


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


def _ultrack_table(sample):
    nodes, parent_id = sample.nodes, np.full(len(sample.nodes), -1)
    parent_id[sample.edges[:, 1]] = sample.edges[:, 0] + 1000
    table = {"track_id": nodes.track, "t": nodes.t, "y": nodes.y, "x": nodes.x, "id": nodes.index + 1000}
    return pd.DataFrame(table | {"parent_track_id": nodes.parent.replace(0, -1), "parent_id": parent_id})


@writer
def ultrack_csv(folder, sample):
    _ultrack_table(sample).to_csv(folder / "tracks.csv", index=False)
    return sample.over_segmentation(folder / "tracks.csv")


@writer
def ultrack_parquet(folder, sample):
    _ultrack_table(sample).drop(columns="parent_track_id").to_parquet(folder / "tracks.parquet")
    return sample.over_segmentation(folder / "tracks.parquet")


@writer
def btrack_csv(folder, sample):
    nodes = sample.nodes
    table = pd.DataFrame({"ID": nodes.track, "t": nodes.t, "x": nodes.x, "y": nodes.y, "z": 0})
    table = table.assign(
        parent=nodes.parent.where(nodes.parent > 0, nodes.track), root=0, state=5, generation=0, dummy=0
    )
    table.astype(float).to_csv(folder / "a.csv", sep=" ", index=False)
    return sample.over_segmentation(folder / "a.csv")


@writer
def btrack_hdf5(folder, sample):
    import h5py

    nodes, ends = sample.nodes, np.cumsum([end - begin + 1 for _, begin, end, _ in sample.lines])
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("segmentation/images", data=sample.segmentation, compression="gzip")
        file["objects/obj_type_1/coords"] = np.stack([nodes.t, nodes.x, nodes.y, 0 * nodes.t, 1 + 0 * nodes.t], axis=1)
        file["tracks/obj_type_1/tracks"] = np.lexsort((nodes.t, nodes.track))
        file["tracks/obj_type_1/map"] = np.stack([np.append(0, ends[:-1]), ends], axis=1)
        file["tracks/obj_type_1/LBEPRG"] = [
            (track, b, e, parent or track, 0, 0) for track, b, e, parent in sample.lines
        ]
    return {"path": folder / "a.h5"}


@writer
def laptrack_tables(folder, sample):
    import networkx as nx
    from laptrack.data_conversion import tree_to_dataframe

    nodes = sample.nodes
    vertex = list(zip(nodes.t, nodes.groupby("t").cumcount(), strict=True))
    tree = nx.DiGraph()
    tree.add_nodes_from(vertex)
    tree.add_edges_from((vertex[a], vertex[b]) for a, b in sample.edges)
    labels = [nodes.label[nodes.t == t].to_numpy()[:, None] for t in range(len(sample.masks))]
    tracks, splits, merges = tree_to_dataframe(tree, labels)
    tracks.rename(columns={"coord-0": "label"}).to_csv(folder / "track_df.csv")
    splits.to_csv(folder / "split_df.csv")
    merges.to_csv(folder / "merge_df.csv")
    return sample.over_segmentation(folder)


@writer
def trackastra_edges(folder, sample):
    ends = [sample.nodes[["t", "label"]].to_numpy()[end] for end in sample.edges.T]
    columns = ["source_frame", "source_label", "target_frame", "target_label"]
    pd.DataFrame(np.hstack(ends), columns=columns).assign(weight=0.9).to_csv(folder / "a.csv", index=False)
    return sample.over_segmentation(folder / "a.csv")


@writer
def napari_columns(folder, sample):
    table = sample.nodes.assign(track_id=sample.nodes.track - 1)[["track_id", "t", "y", "x"]]
    table.to_csv(folder / "a.csv", index=False)
    parents = [(child - 1, parent - 1) for child, parent in sample.lineage.items()]
    pd.DataFrame(parents, columns=["child", "parent"]).to_csv(folder / "graph.csv", index=False)
    return sample.over_segmentation(folder / "a.csv") | {"lineage": folder / "graph.csv"}
