"""Hands the files of a source to their formats' modules, and joins what those give."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._util.problems import InputError
from ..pixels.movie import Movie, stream
from ..pixels.scan import scan_one
from ..tracks.points import Points
from . import beside, contents
from .contents import TRACK_FILE, Entry, Kind
from .frames.folder import FolderMovie
from .graphs.geff import read_geff
from .locating import Source, links_of, locate, open_images
from .options import Options
from .tables import tracks
from .tables.lineage import with_lineage
from .tables.table import Table, open_tables
from .tracking import Tracking


def open_detections(source: Source, options: Options) -> Movie | Points:
    if source.images:
        return open_images(source.images, options)
    if source.graph:
        return _read_graph(source.graph, None, options).masks
    if TRACK_FILE.fullmatch(source.tables[0].name):
        return open_masks(source.tables[0].parent, options)
    return tracks.read_detections(_not_empty(open_tables(source.tables[:1], options.columns)[0]), options)


def open_masks(path: Path, options: Options) -> Movie | Points:
    """The segmentation under a table or graph, to which their options do not apply."""
    plain = Options(options.fill)
    return open_detections(locate(path, plain, tracked=False), plain)


def open_source(source: Source, on: Movie | Points | None, options: Options) -> Tracking:
    """`on` is the segmentation, for a table or graph."""
    if source.graph:
        return _read_graph(source.graph, on, options)
    if source.images is None:
        return _open_tables(source.tables, on, options)
    # With a table of detections, `first_frame` speaks of the table.
    dated = source.tables[:1] if options.first_frame is not None else []
    is_dated = any(tracks.lists_detections(Table(path, options.columns)) for path in dated)
    masks = open_images(source.images, replace(options, first_frame=None) if is_dated else options)
    _check_choice(source, source.images, masks, options)
    if source.tables:
        return _join(masks, source.tables, options)
    if source.doubtful:
        return _settle_doubts(source.images.path, masks, source.doubtful, options)
    _refuse_idle(masks.source, "comes with no table or graph", columns=options.columns, pixel_size=options.pixel_size)
    remark = "{}: may hold the lineage, but is no table of parents that can be read, so no track has a parent"
    return Tracking(masks, remarks=list(map(remark.format, source.unread)))


def _read_graph(path: Path, on: Movie | Points | None, options: Options) -> Tracking:
    if path.is_dir():
        return read_geff(path, on, lambda related: open_masks(related, options), options)
    from .graphs import btrack, deepcell, trackmate

    _refuse_idle(path, "is no table", columns=options.columns)
    if path.suffix.lower().startswith(".trk"):
        _refuse_idle(path, "holds no positions", pixel_size=options.pixel_size)
        return deepcell.read_trk(path)
    return (trackmate.read_trackmate if path.suffix.lower() == ".xml" else btrack.read_btrack)(path, on, options)


def _refuse_idle(source: object, reason: str, **given: object) -> None:
    for option in filter(given.get, given):
        raise InputError(f"{source}: {reason}, so {option} has no effect")


def _not_empty(table: Table) -> Table:
    if not table.names and not TRACK_FILE.fullmatch(table.source.name):
        raise InputError(f"{table.source}: the table is empty, with not even a header")
    return table


def _tables(paths: list[Path], options: Options) -> tuple[Table, Table | None]:
    contents.refuse_merges(merges for path in paths for merges in beside.merges_of(path))
    table, *second = open_tables(paths, options.columns)
    return table, second[0] if second else None


def _open_tables(paths: list[Path], on: Movie | Points | None, options: Options) -> Tracking:
    table, second = _tables(paths, options)
    if not tracks.lists_detections(_not_empty(table)):
        if on is None and TRACK_FILE.fullmatch(table.source.name):
            on = open_masks(table.source.parent, options)
        if table.has("source", "target"):
            raise InputError(
                f"{table.source}: holds only edges; give the table of their spots, and this as its lineage"
            )
        if on is not None and second is None:
            return with_lineage(on, table)
    return tracks.read_tracks(table, second, on, options)


def _join(masks: Movie, paths: list[Path], options: Options) -> Tracking:
    table, second = _tables(paths, options)
    if not tracks.lists_detections(table):
        _refuse_idle(table.source, "holds no positions", pixel_size=options.pixel_size)
        return with_lineage(masks, table)
    return tracks.join_tracks(table, second, masks, options)


def _check_choice(source: Source, chosen: Entry, masks: Movie, options: Options) -> None:
    """Names chose these images among others, and the pixels must bear that out."""
    folder = source.chosen_in
    name = chosen.name if chosen.files and chosen.path == folder else chosen.path.name
    if source.may_be_raw and not _holds_labels(masks):
        raise InputError(f"{folder}: {name} does not look like labels; give the path of the tracked masks or the table")
    for rival in source.rivals:
        try:
            other = open_images(rival, options) if rival.files else open_masks(rival.path, options)
            is_rival = isinstance(other, Movie) and other.shape == masks.shape and _holds_labels(other)
        except InputError:
            continue
        if is_rival:
            raise InputError(
                f"{folder}: both {rival.name} and {name} hold labels; "
                "give the path of the tracked ones, or keep them in a folder of their own"
            )


def _holds_labels(movie: Movie) -> bool:
    """Whether a frame has few values or is mostly flat, as no image with noise is."""
    frame = movie[len(movie) // 2]
    if frame.dtype.kind == "f" and (frame != np.floor(frame)).any():
        return False
    steps = frame[..., 1:] != frame[..., :-1]
    return 2 * int(np.count_nonzero(steps)) <= frame.size or len(np.unique(frame)) <= 8


def _settle_doubts(stack: Path, masks: Movie, paths: list[Path], options: Options) -> Tracking:
    """A table that is not named after a stack is its lineage if it describes that stack, and no other beside it."""
    fitting = {path: found for path in paths if (found := _if_described(masks, path, options))}
    if not fitting:
        masks.has_tracks = False
        remark = "{}: does not describe {}, so it is not read; if it belongs to it, give it as the lineage"
        return Tracking(masks, remarks=[remark.format(path, stack.name) for path in paths])
    (path, tracking), *more = fitting.items()
    rivals = [other for other, found in more if found.lineage != tracking.lineage]
    if rivals:
        raise InputError(f"{stack}: both {path.name} and {rivals[0].name} describe it; give one as the lineage")
    for other in (
        beside.other_stacks(stack) if tracking.lineage and not more and not isinstance(masks, FolderMovie) else ()
    ):
        with suppress(InputError):
            if _if_described(open_images(Entry(other, Kind.UNKNOWN), options), path, options):
                rivals.append(other)
    if rivals:
        raise InputError(
            f"{path}: describes both {stack.name} and {rivals[0].name}; name it after its stack, as "
            f"{stack.stem}{path.suffix}, or give it as the lineage"
        )
    return tracking


def _if_described(masks: Movie, path: Path, options: Options) -> Tracking | None:
    try:
        table, second = _tables([path, *links_of(path, options)], options)
        if tracks.lists_detections(table):
            return tracks.if_labelled_by_track(table, second, masks, options)
        tracking = with_lineage(masks, table)
    except InputError:
        return None
    notes = replace(tracking, listed_in="").notes(scan_one(stream(masks, ""))[0])
    return tracking if 2 * len({note.partition(": ")[0] for note in notes}) < len(tracking.claims) else None
