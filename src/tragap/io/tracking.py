"""What reading any format gives: masks or points, a lineage, and the claims that only the masks can confirm."""

from dataclasses import dataclass, field

from .._util.problems import storable
from ..pixels.movie import Movie
from ..pixels.tables import Objects
from ..tracks.claims import Claim, contradictions
from ..tracks.points import Points


@dataclass
class Tracking:
    masks: Movie | Points
    lineage: dict[int, int] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    listed_in: str = ""  # the track file, if it is meant to list every label
    remarks: list[str] = field(default_factory=list)

    def notes(self, objects: Objects) -> list[str]:
        """Every claim that the masks contradict. Scores follow the masks."""
        first_number = self.masks.first_number if isinstance(self.masks, Movie) else 0
        return list(map(storable, self.remarks + contradictions(self.claims, objects, first_number, self.listed_in)))
