"""Writes a large tracking in the layouts of the tools, whose own sample files are too small to time."""

import io
import json
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from formats import WRITERS, Sample, write_geff, writer
from helpers import write_ctc

__all__ = ["WRITERS", "Sample"]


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
def cell_acdc(folder, sample):
    (folder / "Images").mkdir()
    np.savez_compressed(folder / "Images/s1_segm.npz", sample.masks)
    nodes = sample.nodes
    table = {"frame_i": nodes.t, "Cell_ID": nodes.track, "parent_ID_tree": nodes.parent.replace(0, -1)}
    pd.DataFrame(table).to_csv(folder / "Images/s1_acdc_output.csv", index=False)
    return {"path": folder}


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


@writer
def geff_with_labels(folder, sample):
    import zarr

    zarr.create_array(folder / "pixels", data=sample.segmentation, chunks=(1, *sample.masks.shape[1:]))
    nodes = sample.nodes
    write_geff(
        folder / "a.geff",
        sample,
        {"t": nodes.t, "y": nodes.y, "x": nodes.x, "mark": nodes.label, "track_id": nodes.track},
        version=3,
        related_objects=[{"type": "labels", "path": "../pixels", "node_prop": "mark"}],
        track_node_props={"tracklet": "track_id"},
    )
    return {"path": folder / "a.geff"}


@writer
def ultrack_geff(folder, sample):
    nodes, shapes = sample.nodes, np.empty(len(sample.nodes), object)
    for row, region in enumerate(nodes.region):
        shapes[row] = region.image
    columns = {"t": nodes.t, "z": nodes.y * 0, "y": nodes.y, "x": nodes.x, "mask": shapes}
    write_geff(folder / "a.geff", sample, columns | {"bbox": [region.bbox for region in nodes.region]})
    return {"path": folder / "a.geff"}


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
        file["tracks/obj_type_1/LBEPR"] = [(track, b, e, parent or track, 0, 0) for track, b, e, parent in sample.lines]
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
