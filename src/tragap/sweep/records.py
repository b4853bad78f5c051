"""What a plan says of the rows that it will give."""

from msgspec import Struct

from .sources import Source
from .tasks import Scoring


class PlannedMovie(Struct):
    dataset: str
    name: str
    inputs: dict[str, Source]  # by role
    every: int
    scoring: Scoring
    border_from: str  # the folder whose name gave the border, if one did
    markers: bool | None  # what the config says of the truth


class Tracked(Struct):
    """A segmentation to stitch, a tracker's result, or both at once, with the tasks that lead to its rows."""

    movie: int  # its place in the plan
    segmentation: str
    tracker: str | None
    params: str
    is_stitched: bool
    has_masks: bool  # as far as is known before anything is read
    measured: str
    scored: str = ""
    run: str | None = None
    is_linked: bool = False  # whether the run gave edges, not masks


class Plan(Struct):
    config: str  # as JSON
    simulated: bool
    movies: list[PlannedMovie]
    tracked: list[Tracked]
