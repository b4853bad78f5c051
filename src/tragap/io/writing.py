"""Writes a tracking as a CSV table, a GEFF graph or a challenge folder. Each reads back to the same graph."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._util import atomic
from .._util.arrays import Array, follow
from .._util.extras import require
from .._util.problems import InputError
from ..pixels.movie import Movie, check_scale, label_dtype
from ..pixels.runs import Runs
from ..pixels.tables import Objects, signed
from ..tracks.graph import Graph
from ..tracks.points import Points
from . import ctc
from .graphs.drawing import Drawing
from .layouts import Location, companions

_OTHER_FORMATS = """
    .tsv .txt .parquet .feather .xls .xlsx .json .xml .graphml .pkl .mat
    .tif .tiff .png .npy .npz .h5 .hdf5 .zarr .trk .gz .zip
"""
_EXACT_IN_FLOATS = 1 << 53  # larger ids do not survive most readers, so then all tracks are numbered from 1
_ROWS_AT_A_TIME = 1 << 16
_GEFF_UNITS = {"": "pixel"} | dict.fromkeys(("micron", "microns", "um", "µm", "μm"), "micrometer")
_CHUNK = (16, 1024, 1024)


def inputs_of(*given: Location | None) -> list[Path]:
    """These paths, and the files and folders that are read with them."""
    paths = [Path(path).resolve() for path in given if path is not None]
    return paths + [other for path in paths for other in companions(path) if other.exists()]


def unit_notes(found: Movie | Points) -> list[str]:
    """A note if the positions that a source gives are not in the pixels of its images."""
    if isinstance(found, Points) and found.unit:
        return [f"{found.source}: its positions are in {found.unit}, and stay so; give pixel_size to have pixels"]
    return []


def on_true_scale(found: Movie | Points, target: Path | None = None) -> Movie | Points:
    """Shapes with no pixel size become points in their file's units, unless they are for a target that needs masks."""
    takes_points = target is None or target.suffix.lower() in (".csv", ".geff")
    if isinstance(found, Drawing) and found.has_made_up_scale and takes_points:
        return found.points()
    check_scale("to write them as masks", found)
    return found


def check_target(path: Path, has_masks: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse what `write_tracks` would, and a place among the inputs, before any work is done."""
    atomic.refuse_inside(path, *inputs)
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS.split():
        raise InputError(f"{path}: cannot write {suffix}; give a .csv, a .geff, or a folder for the challenge's layout")
    if suffix == ".csv":
        if path.is_dir():
            raise InputError(f"{path}: is a folder")
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: already exists and is not empty; remove it or choose another folder")
    elif suffix == ".geff":
        require("geff", path)
    elif not has_masks:
        raise InputError(f"{path}: a challenge folder needs masks, but these tracks are points; write .csv or .geff")


def write_tracks(
    path: Path,
    objects: Objects,
    graph: Graph,
    frames: Iterable[Runs] = (),
    *,
    order: Array | None = None,
    unit: str = "",
) -> None:
    """Write by the path's suffix, whole or not at all, with the graph's labels as the track ids.

    frames: the runs from which `objects` was made, if it has masks. A CSV table does not read them.
    order: the vertices in the order of the rows to write, if that is not their own.
    unit: of the positions, if they are not in pixels.
    """
    check_target(path, objects.has_masks)
    suffix, order = path.suffix.lower(), np.arange(len(graph)) if order is None else order
    if graph.labels.max(initial=0) > _EXACT_IN_FLOATS:
        graph = replace(graph, labels=np.arange(1, len(graph.labels) + 1, dtype=np.uint64))
    with atomic.writing(path.resolve()) as draft:
        if suffix == ".csv":
            write_csv(draft, _columns(objects, graph, order))
        elif suffix == ".geff":
            _write_geff(draft, _columns(objects, graph, order), objects, _painted(objects, graph, frames), unit)
        else:
            graph = graph.without_pauses()  # which the challenge's rules forbid
            write_challenge_folder(draft, objects, graph, frames, is_truth=path.name == "TRA")


def _columns(objects: Objects, graph: Graph, order: Array) -> dict[str, Array]:
    ids = np.empty(len(order), np.int64)
    ids[order] = np.arange(1, len(order) + 1)  # not from 0, which many tools take for "no parent"
    labels = signed(graph.labels)
    columns = {
        "id": ids,
        **{name: column for name, column in objects.columns().items() if name not in ("label", "area")},
        "parent_id": follow(ids, graph.previous),
        "track_id": labels[graph.track],
        "parent_track_id": follow(labels, graph.parent)[graph.track],
    }
    return {name: column[order] for name, column in columns.items()}


def write_challenge_folder(
    folder: Path, objects: Objects, graph: Graph, frames: Iterable[Runs], is_truth: bool
) -> None:
    prefix, track_file = ("man_track", "man_track.txt") if is_truth else ("mask", "res_track.txt")
    ctc.write_frames(folder, _painted(objects, graph, frames), objects.frames, prefix)
    ctc.write_track_file(folder / track_file, graph)


def _painted(objects: Objects, graph: Graph, frames: Iterable[Runs]) -> Iterator[Array]:
    return (graph.painted(objects, t, runs) for runs, t in zip(frames, range(objects.frames), strict=True))


def write_csv(path: Path, columns: Mapping[str, Array]) -> None:
    """Columns of numbers, each in the shortest form that reads back the same."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(columns) + "\n")
        for start in range(0, len(columns["t"]), _ROWS_AT_A_TIME):
            texts = (map(repr, column[start : start + _ROWS_AT_A_TIME].tolist()) for column in columns.values())
            file.write("\n".join(map(",".join, zip(*texts, strict=True))) + "\n")


def _write_geff(path: Path, columns: dict[str, Array], objects: Objects, frames: Iterator[Array], unit: str) -> None:
    import geff.core_io
    import geff_spec
    import zarr

    ids, parents = columns.pop("id"), columns.pop("parent_id")
    del columns["parent_track_id"]
    axes = [geff_spec.Axis(name="t", type="time", unit="frame")]
    axes += [
        geff_spec.Axis(name=name, type="space", unit=_GEFF_UNITS.get(unit, unit)) for name in "zyx" if name in columns
    ]
    # GEFF's own tracklets may not end at a gap or an only child, as these tracks do, so they are named apart.
    metadata = geff.GeffMetadata(
        directed=True,
        axes=axes,
        node_props_metadata={},
        edge_props_metadata={},
        extra={"tragap": {"track": "track_id"}},
    )
    if objects.has_masks:
        columns["label"] = columns["track_id"]
        metadata.related_objects = [geff_spec.RelatedObject(type="labels", path="segmentation", node_prop="label")]
    edges = np.column_stack([parents, ids])[parents > 0].astype(np.uint64)
    properties: Any = {name: {"values": column, "missing": None} for name, column in columns.items()}
    geff.core_io.write_arrays(str(path), ids.astype(np.uint64), properties, edges, {}, metadata)
    if objects.has_masks:
        shape = objects.shape.tolist()
        masks = zarr.open_group(str(path), mode="r+").create_array(
            "segmentation",
            shape=(objects.frames, *shape),
            chunks=(1, *np.clip(shape, 1, _CHUNK[-len(shape) :]).tolist()),
            dtype=label_dtype(columns["label"]),
            attributes={"_ARRAY_DIMENSIONS": [axis.name for axis in axes]},
        )
        for t, frame in enumerate(frames):
            masks[t] = frame
