"""A truth and a result as a measuring task stores them: tables, and runs for trackers and pictures."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ..pixels.movie import Movie
from ..pixels.scan import Tables
from ..pixels.seg_truth import SegScores
from ..pixels.tables import Objects, Overlaps
from ..tracks.points import Points
from .archive import Archive, ArchivedMovie

_TABLES = {"truth": Objects, "result": Objects, "cover": Overlaps, "motion": Overlaps, "seg": SegScores}


class Side(Struct):
    runs_in: str  # the archive that holds its runs, if another does
    lineage: list[tuple[int, int]] | None  # None for a segmentation
    notes: list[str] = []
    files: list[str] = []  # the name of each frame's own


class Facts(Struct):
    truth: Side
    result: Side
    content: str = ""  # a digest of the result as a tracker gets it
    is_truth: bool = False  # whether the result is the truth itself, whose runs then serve both
    is_outlined: bool = False  # whether the result is markers grown into outlines, of which some fitted
    shaped_markers: int = 0
    first_number: int = 0  # in the name of the truth's first file
    pixel_size: list[float] | None = None
    unscaled: str = ""  # the truth's source, if neither side's files give the size of a pixel
    first_frame: int = 0  # of the truth, from which frames are thinned


class Measured:
    def __init__(self, root: Path, name: str) -> None:
        self._root, self.name = root, name
        with Archive(root / name) as archive:
            self.facts = archive.get_facts(Facts)

    @cached_property
    def tables(self) -> Tables:
        with Archive(self._root / self.name) as archive:
            return Tables(*(archive.get(name, kind) if archive.has(name) else None for name, kind in _TABLES.items()))  # type: ignore[arg-type]

    @cached_property
    def truth(self) -> Movie | Points:
        return self._side("truth", self.facts.truth, self.tables.truth)

    @cached_property
    def result(self) -> Movie | Points:
        return self._side("result", self.facts.result, self.tables.result)

    def _side(self, name: str, side: Side, objects: Objects) -> Movie | Points:
        if not objects.has_masks:
            return Points(f"the {name}", objects.frame, objects.centre, objects.label)
        movie = ArchivedMovie(
            self._root / (side.runs_in or self.name), "truth" if self.facts.is_truth else name, f"the {name}"
        )
        movie.pixel_size, movie.has_made_up_scale = self.facts.pixel_size, bool(self.facts.unscaled)
        movie.source = self.facts.unscaled or movie.source
        return movie


def put_measured(archive: Archive, tables: Tables, facts: Facts) -> None:
    for name in _TABLES:
        if (table := getattr(tables, name)) is not None:
            archive.put(name, table)
    archive.put_facts(facts)
