"""What a track file or a lineage says of each track, and where the detections contradict it. Scores follow those."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._util.arrays import largest, number, smallest
from ..pixels.tables import Objects


class Claim(NamedTuple):
    """What one line of a track file says of a track. Some tables give no frames."""

    where: str
    label: int
    parent: int
    frames: tuple[int, int] | None = None


def lineage_notes(lineage: Mapping[int, int], objects: Objects, source: str) -> list[str]:
    """A note for each entry of a clean lineage that makes no edge, in the words that a track file's would have."""
    return contradictions([Claim(source, *pair) for pair in lineage.items()], objects)


def contradictions(claims: Sequence[Claim], objects: Objects, first_number: int = 0, listed_in: str = "") -> list[str]:
    """A note for each claim that the objects contradict.

    first_number: in the name of the first frame's file, from which a track file may count.
    listed_in: the track file, if it is meant to list every label.
    """
    if not claims and not listed_in:
        return []
    labels, track = number(objects.label)
    columns = (extreme(track, objects.frame, len(labels)) for extreme in (smallest, largest))
    found = zip(*(column.tolist() for column in (*columns, np.bincount(track))), strict=True)
    spans = dict(zip(labels.tolist(), found, strict=True))
    earliest = min((claim.frames[0] for claim in claims if claim.frames), default=0)
    shift = first_number if earliest >= first_number else 0
    pauses = _pauses(objects) if any(count <= end - begin for begin, end, count in spans.values()) else {}
    notes = [f"{claim.where}: {cause}" for claim in claims for cause in _causes(claim, spans, pauses, shift)]
    if listed_in and (unlisted := sorted(spans.keys() - {claim.label for claim in claims})):
        notes.append(f"{listed_in}: no line for the drawn labels {', '.join(map(str, unlisted))}")
    return notes


def _pauses(objects: Objects) -> dict[int, int]:
    """For each label that pauses, the first frame that it is absent from."""
    order = np.argsort(objects.label, kind="stable")[::-1]
    label, frame = objects.label[order], objects.frame[order]
    resumes = (label[:-1] == label[1:]) & (frame[:-1] - frame[1:] > 1)
    return dict(zip(label[1:][resumes].tolist(), (frame[1:][resumes] + 1).tolist(), strict=True))


def _causes(claim: Claim, spans: dict[int, tuple[int, int, int]], pauses: dict[int, int], shift: int) -> list[str]:
    if claim.label not in spans:
        return [f"track {claim.label} is in no frame"]
    begin, end, _ = spans[claim.label]
    causes = []
    if claim.frames and (claim.frames != (begin + shift, end + shift) or claim.label in pauses):
        drawn = f"{begin + shift} to {end + shift}"
        if claim.label in pauses:
            drawn += f" with a gap at frame {pauses[claim.label] + shift}, which no edge spans"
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
