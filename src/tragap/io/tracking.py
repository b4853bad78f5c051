"""What reading any format gives: frames, a lineage, and the claims that only the frames can confirm."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._util.arrays import largest, number, smallest
from ..pixels.movie import Movie
from ..pixels.tables import Objects


class Claim(NamedTuple):
    """What one line of a track file says of a track. Some tables give no frames."""

    where: str
    label: int
    parent: int
    frames: tuple[int, int] | None = None


@dataclass
class Tracking:
    masks: Movie
    lineage: dict[int, int] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    listed_in: str = ""  # the track file, if it is meant to list every label
    remarks: list[str] = field(default_factory=list)

    def notes(self, objects: Objects) -> list[str]:
        """Every claim that the masks contradict. Scores follow the masks."""
        if not self.claims and not self.listed_in:
            return self.remarks
        labels, track = number(objects.label)
        columns = (extreme(track, objects.frame, len(labels)) for extreme in (smallest, largest))
        found = zip(*(column.tolist() for column in (*columns, np.bincount(track))), strict=True)
        spans = dict(zip(labels.tolist(), found, strict=True))
        earliest = min((claim.frames[0] for claim in self.claims if claim.frames), default=0)
        shift = self.masks.first_number if earliest >= self.masks.first_number else 0
        notes = [f"{claim.where}: {cause}" for claim in self.claims for cause in _contradictions(claim, spans, shift)]
        if self.listed_in and (unlisted := sorted(spans.keys() - {claim.label for claim in self.claims})):
            notes.append(f"{self.listed_in}: no line for the drawn labels {', '.join(map(str, unlisted))}")
        return self.remarks + notes


def _contradictions(claim: Claim, spans: dict[int, tuple[int, int, int]], shift: int) -> list[str]:
    if claim.label not in spans:
        return [f"track {claim.label} is in no frame"]
    begin, end, count = spans[claim.label]
    causes = []
    if claim.frames and (claim.frames != (begin + shift, end + shift) or count <= end - begin):
        drawn = f"{begin + shift} to {end + shift}" + (" with a gap" if count <= end - begin else "")
        causes.append(
            f"track {claim.label} is listed in frames {claim.frames[0]} to {claim.frames[1]} but drawn in {drawn}"
        )
    if claim.parent > 0 and claim.parent != claim.label:
        if claim.parent not in spans:
            causes.append(f"parent {claim.parent} of track {claim.label} is in no frame")
        elif spans[claim.parent][1] >= begin:
            causes.append(outlives(claim.parent, claim.label))
    return causes


def outlives(parent: int, child: int) -> str:
    return f"parent {parent} outlives the start of track {child}, so they are not linked"
