"""From a path to the files that make up a tracking, by names and headers alone."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from .._util.problems import InputError, reading
from ..pixels.movie import Movie
from . import beside, contents
from .contents import GRAPHS, STACKS, TRACK_FILE, Entry, Kind
from .frames import names, npy
from .frames.folder import FolderMovie
from .frames.tiff import TiffMovie
from .frames.zarr import is_zarr, open_zarr
from .graphs.geff import is_geff
from .options import Options
from .tables.table import SUFFIXES


@dataclass(frozen=True)
class Source:
    images: Entry | None = None
    graph: Path | None = None
    tables: list[Path] = field(default_factory=list)  # the links, and then their parents or edges
    doubtful: list[Path] = field(default_factory=list)  # tables beside a stack, which may be another's
    chosen_in: Path | None = None  # the folder in which names chose the images
    rivals: list[Entry] = field(default_factory=list)  # other images there, which their names do not rule out
    may_be_raw: bool = False
    unread: list[Path] = field(default_factory=list)  # files that may hold the lineage, if no table gave one


def locate(path: Path, options: Options, *, tracked: bool) -> Source:
    """Unless `tracked`, only the detections are wanted."""
    source = _locate(path, options, tracked)
    if (lineage := options.lineage) is None:
        return source
    if source.graph:
        raise InputError(f"{source.graph}: holds its own lineage, so {lineage} would be ignored; leave that out")
    return replace(
        source, tables=[lineage, *links_of(lineage, options)] if source.images else [source.tables[0], lineage]
    )


def _locate(path: Path, options: Options, tracked: bool) -> Source:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    with reading(path):
        if is_geff(path) or (suffix in GRAPHS and not path.is_dir()):
            return Source(graph=path)
        if path.is_dir():
            listed = names.visible(path)
            if is_zarr(path) and not _holds_graph(path, listed, tracked):
                return _stack(path, options, tracked)
            return locate_among(path, listed, options, tracked=tracked)
        if suffix in SUFFIXES:
            return Source(tables=[path, *(links_of(path, options) if tracked and not options.lineage else ())])
        if suffix == ".png" or path.name.lower().endswith("_seg.npy"):
            return Source(Entry(path.parent, Kind.LABELS, (path.name,)))
        if suffix in STACKS:
            return _stack(path, options, tracked)
    known = ", ".join([*STACKS, *GRAPHS, *SUFFIXES])
    raise InputError(f"{path}: unknown format; give a folder of frames, a Zarr or GEFF folder, or {known}")


def _holds_graph(group: Path, listed: list[str], tracked: bool) -> bool:
    folders = [group / name for name in listed[:100] if (group / name).is_dir()]
    return any(map(is_geff, folders)) and (tracked or all(map(is_geff, folders)))


def links_of(table: Path, options: Options) -> list[Path]:
    found = [rows.source for rows in contents.link_tables(beside.links_of(table), options.columns) if not rows.has("t")]
    if len(found) > 1:
        raise InputError(f"{table}: both {found[0].name} and {found[1].name} lie beside it; give one as the lineage")
    return found


def _stack(path: Path, options: Options, tracked: bool) -> Source:
    source = Source(Entry(path, Kind.UNKNOWN))
    if not tracked or options.lineage:
        return source
    if own := contents.link_tables([*beside.acdc_output(path), *beside.named_after(path)], options.columns):
        stems = {rows.source.stem for rows in own if rows.source.suffix != ".parquet"}  # ultrack writes both
        own = [rows for rows in own if rows.source.suffix != ".parquet" or rows.source.stem not in stems]
        return replace(source, tables=contents.choose_tables(path.parent, own))
    found = [rows.source for rows in contents.link_tables(beside.for_any_stack(path), options.columns)]
    if len(found) == 1 and TRACK_FILE.fullmatch(found[0].name) and not beside.other_stacks(path):
        return replace(source, tables=found)
    return replace(source, doubtful=found)


def locate_among(folder: Path, listed: list[str], options: Options, *, tracked: bool) -> Source:
    """The source that some entries of a folder make up."""
    found = contents.entries(folder, listed)
    has_track_file = bool(options.lineage) or any(name.lower() in contents.OFFICIAL for name in listed)
    paths = contents.table_files(folder, listed)
    tables = contents.link_tables(paths, options.columns) if tracked and not options.lineage else []
    lone = [path for path in paths if path.suffix.lower() != ".txt"]
    if any(rows.has("t") for rows in tables):  # whose positions raw images do not help with
        found = [entry for entry in found if entry.kind > Kind.RAW or entry.path.name == "Images"]
    if (entry := contents.choose(folder, found, has_track_file=has_track_file, tracked=tracked)) is None:
        tables = tables or contents.link_tables(paths, options.columns)
        tables = [rows for rows in tables if rows.has("t")] if options.lineage else tables
        if chosen := contents.choose_tables(folder, tables) or (lone if len(lone) == 1 else []):
            return Source(tables=chosen)
        raise contents.NoMovieError(
            f"{folder}: holds no frames (numbered .tif or .png files) and no stack, graph or table"
        )
    source = Source(entry) if entry.files else _locate(entry.path, options, tracked)
    if (images := source.images) is None or not tracked:
        return source
    if beside.acdc_output(images.path):  # each of Cell-ACDC's results has a table of its own
        tables = [rows for rows in tables if "acdc_output" not in rows.source.name]
    if tables and (has_track_file or not source.tables):
        is_doubtful = all(map(contents.is_unnamed, tables)) and not source.tables
        chosen = [rows.source for rows in tables] if is_doubtful else contents.choose_tables(folder, tables)
        source = replace(source, tables=[] if is_doubtful else chosen, doubtful=chosen if is_doubtful else [])
    if not source.tables and not source.doubtful and not options.lineage:
        source = replace(source, unread=[*source.unread, *contents.unread(folder, listed)])
    if (has_track_file and contents.is_challenge(entry)) or _is_from_a_segmenter(images):
        return source
    others, is_under_a_table = [other for other in found if other != entry], any(rows.has("t") for rows in tables)
    if entry.kind < Kind.LABELS:
        may_be_raw = is_under_a_table or bool(others)
        return replace(source, chosen_in=folder, may_be_raw=True) if may_be_raw and not source.chosen_in else source
    rivals = [] if is_under_a_table else [other for other in others if other.kind == Kind.UNKNOWN]
    may_be_raw = any(other.kind == Kind.LABELS for other in others) and entry.name.lower() != "tra"
    return replace(source, chosen_in=folder, rivals=rivals, may_be_raw=may_be_raw) if rivals or may_be_raw else source


def _is_from_a_segmenter(images: Entry) -> bool:
    """Cellpose and Cell-ACDC leave their masks with the raw images."""
    return names.is_cellpose(images.name) or bool(beside.acdc_output(images.path))


def open_images(entry: Entry, options: Options) -> Movie:
    path = entry.path
    if entry.files:
        listed = names.visible(path)
        is_series = len(entry.files) > 1 or bool(names.numbers_in(entry.name))
        files = names.number_frames(path, list(entry.files)) if is_series else {0: entry.name}
        extent = _extent(path, listed, files) if options.fill else None
        movie = FolderMovie(path, files, options.fill, extent, options.first_frame)
        movie.has_tracks = any(map(TRACK_FILE.fullmatch, listed))
        return movie
    if path.is_dir():
        return open_zarr(path)
    return {".npy": npy.open_npy, ".npz": npy.open_npz}.get(path.suffix.lower(), TiffMovie)(path)


def _extent(folder: Path, listed: list[str], files: dict[int, str]) -> range | None:
    """The frame numbers of the raw images that Cellpose's masks lie beside."""
    stem = names.raw_stem(files[min(files)])
    for images in names.image_series(listed).values():
        if len(images) > 1 and any(Path(name).stem == stem for name in images):
            numbers = [*names.number_frames(folder, images), *files]
            return range(min(numbers), max(numbers) + 1)
    return None
