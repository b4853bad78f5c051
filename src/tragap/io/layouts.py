"""Recognises what lies at a path, and hands it to that format's module."""

import re
from os import PathLike
from pathlib import Path

from .._util.problems import InputError, check_choice, reading
from ..pixels.movie import Movie
from .frames import names, npy
from .frames.folder import FolderMovie
from .frames.tiff import TiffMovie
from .frames.zarr import is_zarr, open_zarr
from .graphs import table
from .graphs.geff import is_geff, read_geff, related_masks
from .graphs.lineage_table import with_lineage
from .graphs.track_table import is_only_lineage, lists_detections, read_tracks
from .tracking import Tracking

Location = str | PathLike[str]

_STACKS = {".tif": TiffMovie, ".tiff": TiffMovie, ".npy": npy.open_npy, ".npz": npy.open_npz}
_TRACKINGS = (".xml", ".trk", ".trks", ".h5", ".hdf5")
_TRACK_FILE = re.compile(r"((man|res)_track|lineage)\.(txt|csv|tsv)", re.IGNORECASE)
_TRACK_TABLE = re.compile(r"(?!.*(split|merge)).*(track|edge).*\.(csv|tsv|parquet)", re.IGNORECASE)
_SPLITS = re.compile(r".*split.*\.(csv|tsv|parquet)", re.IGNORECASE)
_ONE_FRAME = re.compile(r"(mask|man_track|man_seg|t)[0-9]+\.\w+|.*(\.png|_seg\.npy|_cp_masks\.\w+)", re.IGNORECASE)
_INNER_FOLDERS = ("tra", "masks", "seg", "images")


def read(
    path: Location,
    *,
    segmentation: Location | None = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
) -> tuple[Movie, dict[int, int]]:
    """`(masks, lineage)` from a file or folder in any supported format. Frames load on demand.

    segmentation: the masks that a table or graph of tracks refers to, if they do not lie with it.
    lineage: a track file or table of parents, if it does not lie with the frames.
    missing_frames: `"empty"` takes a frame number with no file for an empty frame.
    """
    tracking = open_tracking(path, segmentation=segmentation, lineage=lineage, missing_frames=missing_frames)
    return tracking.masks, tracking.lineage


def open_tracking(
    path: Location,
    *,
    segmentation: Location | Movie | None = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
) -> Tracking:
    """`read`, with the means to tell where a track file and its masks disagree."""
    check_choice("missing_frames", missing_frames, ("error", "empty"))
    opener = _Opener(missing_frames == "empty")
    masks = segmentation if isinstance(segmentation, Movie | None) else opener.masks(Path(segmentation))
    return opener.tracking(Path(path), masks, None if lineage is None else Path(lineage))


def open_segmentation(path: Location, missing_frames: str = "error") -> Movie:
    """The frames alone. Their labels mean nothing over time, so a track file beside them is not read."""
    return _Opener(missing_frames == "empty").masks(Path(path))


def may_hold_frames(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (*_STACKS, *_TRACKINGS)


def companions(path: Path) -> list[Path]:
    """Whatever reading a path may open outside it."""
    if path.is_dir():
        graphs = [folder for folder in (path, *path.glob("*.geff"), *path.glob("*tracks")) if is_geff(folder)]
        return [masks for graph in graphs for masks in related_masks(graph)]
    if path.name.endswith(".npz") and "segm" in path.name:
        return [_acdc_output(path)]
    return [path.parent] if _TRACK_FILE.fullmatch(path.name) else []


def _acdc_output(segm: Path) -> Path:
    return segm.with_name("acdc_output".join(segm.stem.rsplit("segm", 1)) + ".csv")


class _Opener:
    def __init__(self, fill: bool) -> None:
        self.fill = fill

    def masks(self, path: Path) -> Movie:
        return self.tracking(path, None, None, with_tables=False).masks

    def tracking(self, path: Path, masks: Movie | None, lineage: Path | None, with_tables: bool = True) -> Tracking:
        suffix = path.suffix.lower()
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            with reading(path):
                return self._folder(path, masks, lineage, with_tables)
        if suffix in table.SUFFIXES:
            return self._table(path, masks, lineage)
        if suffix in _TRACKINGS:
            return _read_whole_tracking(path, masks)
        if suffix == ".png" or path.name.lower().endswith("_seg.npy"):
            return _join(FolderMovie(path.parent, {0: path.name}), lineage)
        if suffix not in _STACKS:
            known = ", ".join([*_STACKS, *_TRACKINGS, *table.SUFFIXES])
            raise InputError(f"{path}: unknown format; give a folder of frames, a Zarr or GEFF folder, or {known}")
        if with_tables and lineage is None and path.name.endswith(".npz") and "segm" in path.name:  # Cell-ACDC
            output = _acdc_output(path)
            if output.is_file() and (rows := table.read_table(output)).find("parent_id_tree", "relative_id"):
                return with_lineage(npy.open_npz(path), rows)
        return _join(_STACKS[suffix](path), lineage)

    def _table(self, path: Path, masks: Movie | None, splits: Path | None) -> Tracking:
        rows = table.read_table(path)
        if masks is None and _TRACK_FILE.fullmatch(path.name):
            masks = self.masks(path.parent)
        if not rows.columns and not _TRACK_FILE.fullmatch(path.name):
            raise InputError(f"{path}: the table is empty, with not even a header")
        if masks is None or lists_detections(rows):
            return read_tracks(rows, masks, table.read_table(splits) if splits else None)
        return with_lineage(masks, rows)

    def _folder(self, folder: Path, masks: Movie | None, lineage: Path | None, with_tables: bool) -> Tracking:
        if is_geff(folder):
            return read_geff(folder, masks, self.masks)
        listed = names.visible(folder)
        if (
            with_tables
            and len(
                graphs := [name for name in listed if name.endswith((".geff", "tracks")) and is_geff(folder / name)]
            )
            == 1
        ):
            return read_geff(folder / graphs[0], masks, self.masks)
        if is_zarr(folder):
            return _join(open_zarr(folder), lineage)
        if with_tables:
            lineage = lineage or _track_file(folder, listed)
        tracks = _one(folder, listed, _TRACK_TABLE) if with_tables and not lineage else None
        content = self._content(folder, listed)
        if tracks and (content is None or lists_detections(table.read_table(tracks))):
            own = self.masks(content) if isinstance(content, Path) else content
            if own is None or not is_only_lineage(table.read_table(tracks)):
                return self._table(tracks, masks if own is None else own, _one(folder, listed, _SPLITS))
            return _join(own, tracks)
        if isinstance(content, Path):
            return self.tracking(content, masks, lineage, with_tables)
        if content is not None:
            content.has_tracks = any(map(_TRACK_FILE.fullmatch, listed))
            return _join(content, lineage)
        if with_tables and len(tables := [name for name in listed if name.lower().endswith((".csv", ".parquet"))]) == 1:
            return self._table(folder / tables[0], masks, None)
        raise InputError(f"{folder}: holds no frames (numbered .tif or .png files) and no stack or graph")

    def _content(self, folder: Path, listed: list[str]) -> Movie | Path | None:
        """The folder's frames, or else the one file or folder in it that holds them."""
        series = names.image_series(listed)
        labels = names.label_series(series)
        if not labels:
            segm = [name for name in listed if name.endswith("segm.npz")]
            inner = [name for wanted in _INNER_FOLDERS for name in listed if name.lower() == wanted]
            if chosen := (segm if len(segm) == 1 else inner):
                return folder / chosen[0]
        if series:
            files = names.number_frames(folder, names.only_series(folder, labels or series))
            if len(files) > 1 or _ONE_FRAME.fullmatch(files[min(files)]):
                return FolderMovie(folder, files, self.fill, _extent(folder, series, files) if self.fill else None)
        entries = [name for name in listed if may_hold_frames(folder / name)]
        if len(entries) > 1:
            raise InputError(f"{folder}: holds no numbered frames; give the path of one of {', '.join(entries[:6])}")
        return folder / entries[0] if entries else None


def _join(masks: Movie, lineage: Path | None) -> Tracking:
    if lineage is None:
        return Tracking(masks)
    rows = table.read_table(lineage)
    return with_lineage(masks, rows) if is_only_lineage(rows) else read_tracks(rows, masks)


def _read_whole_tracking(path: Path, masks: Movie | None) -> Tracking:
    from .graphs import btrack, deepcell, trackmate

    if path.suffix.lower().startswith(".trk"):
        return deepcell.read_trk(path)
    return (trackmate.read_trackmate if path.suffix.lower() == ".xml" else btrack.read_btrack)(path, masks)


def _one(folder: Path, listed: list[str], pattern: re.Pattern[str]) -> Path | None:
    found = [name for name in listed if pattern.fullmatch(name)]
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {found[0]} and {found[1]}; give the one to use as the lineage")
    return folder / found[0] if found else None


def _track_file(folder: Path, listed: list[str]) -> Path | None:
    official = [name for name in listed if name.lower() in ("man_track.txt", "res_track.txt")]
    return _one(folder, official or listed, _TRACK_FILE)


def _extent(folder: Path, series: names.Series, files: dict[int, str]) -> range | None:
    """The frame numbers of the raw images that Cellpose's masks lie beside."""
    stem = re.sub(r"(_cp_masks|_seg)\.\w+$", "", files[min(files)])
    for images in series.values():
        if len(images) > 1 and any(Path(name).stem == stem for name in images):
            numbers = [*names.number_frames(folder, images), *files]
            return range(min(numbers), max(numbers) + 1)
    return None
