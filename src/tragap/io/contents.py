"""What a folder holds: which of its entries are the labels, and which tables give their links."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from .._util.problems import InputError
from .frames import names
from .frames.zarr import is_zarr
from .graphs.geff import is_geff
from .tables import columns, table
from .tables.lineage import may_be_lineage
from .tables.table import Table
from .tables.tracks import lists_edges

STACKS = (".tif", ".tiff", ".npy", ".npz")
GRAPHS = (".xml", ".trk", ".trks", ".h5", ".hdf5")
TRACK_FILE = re.compile(r"((man|res)_track|lineage)\.(txt|csv|tsv)", re.IGNORECASE)
OFFICIAL = ("man_track.txt", "res_track.txt")
_ONE_FRAME = re.compile(r"(mask|man_track|man_seg|t)[0-9]+\.\w+|.*(\.png|_seg\.npy|_cp_masks\.\w+)", re.IGNORECASE)
_MAY_HOLD_LINEAGE = re.compile(
    r"(?!.*(log|config|param))(.*(lineage|tracks|parent|division|edges|graph|tree).*)"
    r"\.(csv|tsv|txt|parquet|json|xlsx?|ods|pkl|pickle|mat|graphml|gml|dat|db|h5|hdf5)",
    re.IGNORECASE,
)
_MERGES = re.compile(r"(?<![a-z])merges?(?![a-z])")
_NAMED_FOR_LINKS = re.compile(
    "track|lineage|edge|link|spot|node|vertices|split|parent|graph|lbep|^output", re.IGNORECASE
)


class NoMovieError(InputError):
    """A folder holds nothing that can be read."""


class Kind(IntEnum):
    """What a name says of some images. A folder's highest kind is its content."""

    RAW = 0
    UNKNOWN = 1
    LABELS = 2
    TRACKED = 3


def _words(pattern: str) -> str:
    return f"(?<![a-z])({pattern})(?![a-z])"


# The first that fits. The truth ranks with results, so that a folder which holds both is refused.
_KINDS = [
    (Kind.LABELS, re.compile(r"(un|pre|not)[-_ ]?(track|link)|_cp_masks|_seg\.npy|segm\.npz")),
    (Kind.RAW, re.compile("overlay|preview|" + _words("vis|viz|visuali[sz]ations?|plots?|rgb|logs?"))),
    (Kind.TRACKED, re.compile("track(?!astra|mate|py)|linked|stitched|truth|" + _words("tra|gt|res|results?|pred"))),
    (Kind.LABELS, re.compile("mask|label|seg")),
    (Kind.RAW, re.compile(_words("raw|images?|imgs?|inputs?"))),
]


@dataclass(frozen=True)
class Entry:
    """A file or folder, or with `files` the numbered frames in the folder `path`."""

    path: Path
    kind: Kind
    files: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.files[0] if self.files else self.path.name


def _kind(name: str) -> Kind:
    return next((kind for kind, pattern in _KINDS if pattern.search(name.lower())), Kind.UNKNOWN)


def is_graph(path: Path) -> bool:
    return path.suffix.lower() in GRAPHS or is_geff(path)


def entries(folder: Path, listed: Iterable[str]) -> list[Entry]:
    """Everything in a folder that may hold a movie."""
    listed = list(listed)
    series = {
        template: files
        for template, files in names.image_series(listed).items()
        if len(files) > 1 or _ONE_FRAME.fullmatch(files[0])
    }
    framed = {name for files in series.values() for name in files}
    if any(len(files) > 1 for files in series.values()):  # then a lone picture is no movie
        series = {key: files for key, files in series.items() if len(files) > 1 or names.is_cellpose(key)}
    labels = names.label_series({key: files for key, files in series.items() if _kind(key) != Kind.TRACKED})
    segmented = {names.raw_stem(name) for name in listed if names.is_cellpose(name)}
    found = []
    for key, files in series.items():
        is_passed_over = _kind(key) == Kind.LABELS and key not in labels
        is_raw = bool(segmented) and any(Path(name).stem in segmented for name in files) and not names.is_cellpose(key)
        found.append(Entry(folder, Kind.RAW if is_passed_over or is_raw else _kind(key), tuple(files)))
    for path in (folder / name for name in listed if name not in framed):
        if path.suffix.lower() in STACKS or (path.is_dir() and _may_hold_movie(path)):
            found.append(Entry(path, Kind.TRACKED if is_geff(path) else _kind(path.name)))
        elif path.suffix.lower() in GRAPHS:
            found.append(Entry(path, Kind.TRACKED if _holds_tracks(path) else Kind.RAW))
    return found


def _may_hold_movie(folder: Path) -> bool:
    endings = (*STACKS, *GRAPHS, ".png")
    return is_zarr(folder) or any(
        name.lower().endswith(endings) or (folder / name).is_dir() for name in names.visible(folder)
    )


def table_files(folder: Path, listed: Iterable[str]) -> list[Path]:
    """Those in a folder, and in its subfolders that hold no movie."""
    paths = [folder / name for name in listed if not name.lower().endswith((*STACKS, ".png"))]
    for inner in [path for path in paths if path.is_dir() and not _may_hold_movie(path)]:
        paths += [inner / name for name in names.visible(inner)]
    return [path for path in paths if path.suffix.lower() in table.SUFFIXES]


def unread(folder: Path, listed: Iterable[str]) -> list[Path]:
    """Files whose names say that they may hold a lineage."""
    return [folder / name for name in listed if _MAY_HOLD_LINEAGE.fullmatch(name)]


def is_challenge(entry: Entry) -> bool:
    return bool(entry.files and re.match("(mask|man_track)[0-9]", entry.name.lower()))


def _holds_tracks(path: Path) -> bool:
    if path.suffix.lower() == ".xml":
        with path.open("rb") as file:
            return b"<TrackMate" in file.read(4096)
    return path.suffix.lower().startswith(".trk") or _kind(path.name) == Kind.TRACKED


def choose(folder: Path, found: list[Entry], *, has_track_file: bool, tracked: bool) -> Entry | None:
    """The entry that is the folder's movie."""
    best = _best(found, has_track_file, tracked)
    if len(best) > 1:
        listing = ", ".join(entry.name for entry in best[:6])
        if all(entry.files for entry in best):
            raise InputError(f"{folder}: holds several series of images ({listing}); keep one in a folder")
        raise InputError(f"{folder}: holds several movies; give the path of one of {listing}")
    return best[0] if best else None


def _best(found: list[Entry], has_track_file: bool, tracked: bool) -> list[Entry]:
    geffs = [entry for entry in found if not entry.files and is_geff(entry.path)]
    if tracked and len(geffs) == 1 and not has_track_file:  # which knows its own masks
        return geffs
    if (challenge := list(filter(is_challenge, found))) and (has_track_file or len(challenge) > 1):
        return challenge
    images = [entry for entry in found if entry.files or not is_graph(entry.path)]
    found = images if images and (has_track_file or not tracked) else found
    kinds = {entry.kind for entry in found if tracked or entry.kind != Kind.TRACKED or entry.name.lower() == "tra"}
    kind = max(kinds if kinds & {Kind.LABELS} else {entry.kind for entry in found}, default=None)
    best = [entry for entry in found if entry.kind == kind]
    for is_preferred in (
        lambda entry: entry.name.endswith("segm.npz"),  # Cell-ACDC's other results have longer names
        lambda entry: bool(entry.files) and (entry.kind < Kind.LABELS or names.is_cellpose(entry.name)),
    ):
        best = list(filter(is_preferred, best)) or best
    if len(best) == 1 and best[0] not in images:  # masks beside a graph may be its segmentation, or another result
        return best + [entry for entry in images if entry.kind >= Kind.LABELS or entry.files]
    return best


def gives_links(rows: Table) -> bool:
    if rows.has("t"):
        is_named = bool(_NAMED_FOR_LINKS.search(rows.source.name))
        return bool(rows.find("track_id", *columns.PARENTS)) or (rows.has("id") and is_named)
    return lists_edges(rows) or rows.has("source", "target") or may_be_lineage(rows)


def is_unnamed(rows: Table) -> bool:
    """Whether only its four columns of numbers suggest that a table is a track file."""
    return not rows.has_header and not _NAMED_FOR_LINKS.search(rows.source.name)


def link_tables(paths: Iterable[Path], mapping: Mapping[str, str | None]) -> list[Table]:
    """Those of some files that are tables of links, by their first lines. A table of merges is refused."""
    found = []
    for path in paths:
        if path.suffix.lower() not in table.SUFFIXES or not path.is_file():
            continue
        is_meant = bool(TRACK_FILE.fullmatch(path.name) or re.fullmatch(r"tracks?\.\w+", path.name.lower()))
        try:
            rows = Table(path, mapping)
        except InputError:
            if is_meant or (path.suffix.lower() != ".txt" and _NAMED_FOR_LINKS.search(path.name)):
                raise
            continue  # a log, say
        if _MERGES.search(path.stem.lower()) and not rows.has("t"):
            _refuse_merges(rows)
        elif TRACK_FILE.fullmatch(path.name) or (is_meant and rows.names) or gives_links(rows):
            found.append(rows)
    return found


def refuse_merges(paths: Iterable[Path]) -> None:
    link_tables(paths, {})


def _refuse_merges(rows: Table) -> None:
    if gives_links(rows) and len(rows):
        raise InputError(
            f"{rows.where(0)}: a track has two parents (a merge or fusion), which a cell lineage cannot hold; "
            "track with merging off, or move this file away to score without its links"
        )


def choose_tables(folder: Path, found: list[Table]) -> list[Path]:
    """The table that gives the links, then the one with its parents or edges if there is one."""
    official = [rows for rows in found if rows.source.name.lower() in OFFICIAL]
    found = official or list(filter(gives_links, found)) or found  # TrackMate's table of tracks only sums them up
    found = [rows for rows in found if _NAMED_FOR_LINKS.search(rows.source.name)] or found
    main, second = ([rows.source for rows in found if rows.has("t") == wanted] for wanted in (True, False))
    for paths in (main, second):
        if len(paths) > 1:
            raise InputError(
                f"{folder}: holds both {paths[0].name} and {paths[1].name}; give the one to use as the lineage"
            )
    return main + second
