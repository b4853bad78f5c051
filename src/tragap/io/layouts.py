"""Opens whatever lies at a path."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from .._util.notes import warn
from .._util.problems import InputError, reading
from ..pixels.movie import Movie
from ..tracks.points import Points
from . import beside, contents
from .frames import names
from .frames.zarr import is_zarr
from .graphs import geff
from .locating import Source, locate, locate_among, open_images
from .opening import open_detections, open_masks, open_source
from .options import Columns, Options, PixelSize
from .tables import tracks
from .tables.columns import checked_mapping
from .tables.table import SUFFIXES, Table, open_tables
from .tracking import Tracking

Location = str | PathLike[str]
Segmentation = Location | Movie | Points | None


def read(
    path: Location,
    *,
    segmentation: Segmentation = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
    pixel_size: PixelSize = None,
    columns: Columns = None,
    first_frame: int | None = None,
) -> tuple[Movie, dict[int, int]]:
    """`(masks, lineage)` from a file or folder in any supported format. Frames load on demand.

    What was left out of the files, such as a parent that is in no frame, is given as a warning.

    path: the frames, a stack, a graph or a table.
    segmentation: the masks that a table or graph of tracks refers to, if they do not lie with it.
    lineage: a track file, or a table of parents or edges, if it does not lie with the frames or the table.
    missing_frames: `"empty"` takes a frame number with no file for an empty frame.
    pixel_size: `(z,) y, x` or one size for all, if the positions of a table or graph are in physical units.
    columns: the columns whose names are not recognised, by role, as in `{"t": "Slice", "parent": "Origin"}`.
        A role that is mapped to None is not read.
    first_frame: the number that a table or the files' names give to the movie's first frame, if they leave it open.

    >>> import pathlib, tempfile, numpy as np
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/cells.npy", [[[1, 1]], [[2, 3]]])
    ...     _ = pathlib.Path(folder, "cells.csv").write_text("label,parent\\n2,1\\n3,1\\n")
    ...     masks, lineage = read(f"{folder}/cells.npy")
    >>> masks.shape, lineage
    ((2, 1, 2), {2: 1, 3: 1})
    """
    tracking = open_tracking(
        path,
        segmentation=segmentation,
        lineage=lineage,
        missing_frames=missing_frames,
        pixel_size=pixel_size,
        columns=columns,
        first_frame=first_frame,
    )
    if isinstance(tracking.masks, Points):
        raise InputError(
            f"{path}: holds tracks but no masks; open it with read_tracks, "
            "or give the segmentation that they were made from"
        )
    warn(tracking.remarks)
    return tracking.masks, tracking.lineage


def open_tracking(
    path: Location,
    *,
    segmentation: Segmentation = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
    pixel_size: PixelSize = None,
    columns: Columns = None,
    first_frame: int | None = None,
) -> Tracking:
    """`read` for points too, with the means to tell where a track file and its masks disagree."""
    options = Options.checked(missing_frames, pixel_size, columns, first_frame, lineage)
    return open_source(locate(Path(path), options, tracked=True), _opened(segmentation, options), options)


def open_segmentation(
    path: Location,
    missing_frames: str = "error",
    *,
    pixel_size: PixelSize = None,
    columns: Columns = None,
    first_frame: int | None = None,
) -> Movie | Points:
    """The detections alone. Their labels mean nothing over time, so a track file beside them is not read."""
    options = Options.checked(missing_frames, pixel_size, columns, first_frame)
    return open_detections(locate(Path(path), options, tracked=False), options)


def open_output(
    folder: Path,
    *,
    segmentation: Segmentation = None,
    missing_frames: str = "error",
    tracked: bool = True,
    pixel_size: PixelSize = None,
    columns: Columns = None,
    first_frame: int | None = None,
) -> Tracking:
    """What a command wrote into `folder` as `output`, as `output.*` or as both. Nothing else there is looked at."""
    options = Options.checked(missing_frames, pixel_size, columns, first_frame)
    with reading(folder):
        made = [name for name in names.visible(folder) if name == "output" or name.startswith(("output.", "output_"))]
        made = [name for name in made if not (folder / name).is_dir() or names.visible(folder / name)]
        if not made:
            raise InputError("the command wrote nothing to {output}")
        try:
            source = locate_among(folder, made, options, tracked=tracked)
        except contents.NoMovieError:
            inner = [f"output/{name}" for name in names.visible(folder / "output")] if "output" in made else []
            wrote = ", ".join([*inner, *(name for name in made if name != "output" or not inner)][:6])
            raise InputError(
                f"the command wrote no frames, stack, graph or table to {{output}}, only {wrote}"
            ) from None
    if not tracked:
        return Tracking(open_detections(source, options))
    return open_source(source, _opened(segmentation, options), options)


def _opened(segmentation: Segmentation, options: Options) -> Movie | Points | None:
    return segmentation if isinstance(segmentation, Movie | Points | None) else open_masks(Path(segmentation), options)


def may_hold_frames(path: Path, columns: Columns = None) -> bool:
    """Whether a path that a pattern found may be a movie, of masks or points, rather than a file that goes with one."""
    if path.suffix.lower() in SUFFIXES and path.is_file():
        try:
            return tracks.lists_detections(table := Table(path, checked_mapping(columns))) or _may_need_columns(table)
        except InputError:
            return path.suffix.lower() != ".txt"  # opening it will say what is wrong
    return path.is_dir() or path.suffix.lower() in (*contents.STACKS, *contents.GRAPHS)


def _may_need_columns(table: Table) -> bool:
    return table.has("y", "x") and not table.has("source", "target")


def companions(path: Path) -> list[Path]:
    """Whatever reading a path may open outside it, or would open if it existed."""
    found = []
    if path.suffix.lower() in SUFFIXES and not path.is_dir():
        links = beside.links_of(path)
        found += [*links, *(merges for table in (path, *links) for merges in beside.merges_of(table))]
        found += [path.parent] if contents.TRACK_FILE.fullmatch(path.name) else []
    elif path.is_dir():
        graphs = [graph for graph in (path, *_folders_in(path)) if geff.is_geff(graph)]
        found += [masks for graph in graphs for masks in geff.related_masks(graph)]
    if path.suffix.lower() in contents.STACKS or (is_zarr(path) and not geff.is_geff(path)):
        shared = beside.for_any_stack(path)
        tables = [*beside.acdc_output(path), *beside.named_after(path), *shared]
        found += tables + [
            more for table in tables if table.is_file() for more in companions(table) if more != path.parent
        ]
        found += beside.other_stacks(path) if any(table.is_file() for table in shared) else []
    return [other for other in dict.fromkeys(found) if other != path]


def _folders_in(folder: Path, depth: int = 3) -> list[Path]:
    """Those that may be graphs. The chunks of an array are not searched."""
    if not depth or geff.is_geff(folder) or (folder / ".zarray").exists():
        return []
    inner = [entry for entry in folder.iterdir() if entry.is_dir() and entry.name != "c" and not entry.name.isdigit()]
    return inner + [deeper for entry in inner for deeper in _folders_in(entry, depth - 1)]


@dataclass(frozen=True)
class Peek:
    """What the names and headers of a source tell."""

    has_masks: bool
    shape: tuple[int, ...] | None = None  # (T, (Z,) Y, X), where a header gives it
    detections: int = 0  # about how many a table or graph lists


def peek(
    path: Location,
    *,
    segmentation: Location | None = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
    pixel_size: PixelSize = None,
    columns: Columns = None,
    first_frame: int | None = None,
    tracked: bool = True,
) -> Peek:
    """Takes the options of `open_tracking`, or unless `tracked` those of `open_segmentation`. It reads no pixels."""
    options = Options.checked(missing_frames, pixel_size, columns, first_frame, lineage)
    source = locate(Path(path), options, tracked=tracked)
    if source.images:
        return Peek(True, open_images(source.images, options).shape)
    found = _peek_graph(source.graph) if source.graph else _peek_table(source, options)
    if segmentation is None and source.tables and contents.TRACK_FILE.fullmatch(source.tables[0].name):
        segmentation = source.tables[0].parent if Path(path).is_file() and not found.detections else None
    if segmentation is None:
        return found
    under = peek(segmentation, missing_frames=missing_frames, tracked=False)
    return Peek(under.has_masks, under.shape, max(found.detections, under.detections))


def _peek_table(source: Source, options: Options) -> Peek:
    table = open_tables(source.tables, options.columns)[0]
    return Peek(False, None, table.estimated_rows if tracks.lists_detections(table) else 0)


def _peek_graph(path: Path) -> Peek:
    from .graphs import btrack, trackmate

    if path.is_dir():
        own = geff.own_masks(path)
        return Peek(geff.has_masks(path), peek(own, tracked=False).shape if own else None, geff.node_count(path))
    if path.suffix.lower() == ".xml":
        shape = trackmate.image_shape(path)
        return Peek(shape is not None, shape, path.stat().st_size // 600)
    if path.suffix.lower().startswith(".trk"):  # compressed whole, so its header may lie behind the raw pixels
        return Peek(True)
    file, kind, masks = btrack.open_btrack(path)
    with reading(path):
        return Peek(masks is not None, None if masks is None else masks.shape, len(file[f"tracks/{kind}/tracks"]))
