"""From the differences on each movie and their interval to a verdict."""

from collections.abc import Mapping
from typing import NamedTuple

from .._util.arrays import Array
from .tuning import NOISE

BETTER, WORSE, GOOD_ENOUGH, MIXED, CANNOT_TELL = "better", "worse", "is good enough", "mixed", "cannot tell"
NEW_MOVIES, THESE_MOVIES = "new movies", "these movies"

# What a measure barely sees, and the lead in each such thing that matters. None stands for the margin.
BLIND_SPOTS: dict[str, dict[str, float | None]] = {"tra": {"tra_bridged": None, "division_f1": 0.05}}


class Verdict(NamedTuple):
    kind: str
    scope: str = ""

    def text(self, against_stitcher: bool) -> str:
        subject = ("stitcher " if against_stitcher else "baseline ") if self.kind == GOOD_ENOUGH else ""
        return subject + self.kind + (f" on {THESE_MOVIES}" if self.scope == THESE_MOVIES else "")


def kind_of(text: str) -> str:
    """A verdict's text without its subject and scope."""
    return next(kind for kind in (BETTER, WORSE, GOOD_ENOUGH, MIXED, CANNOT_TELL) if kind in text)


def hidden_gains(leads: Mapping[str, float], measure: str, margin: float) -> list[str]:
    """The measures in which the tracker has a lead that `measure` does not show."""
    return [
        name
        for name, least in BLIND_SPOTS.get(measure, {}).items()
        if leads[name] > (margin if least is None else least) + NOISE
    ]


def verdict(differences: Array, low: float, high: float, *, hidden_gain: bool, margin: float) -> Verdict:
    """The first that holds for new movies, by the interval, or else for these movies, by their extremes."""
    difference = differences.mean()
    for scope, least, most in ((NEW_MOVIES, low, high), (THESE_MOVIES, differences.min(), differences.max())):
        if least > NOISE and (difference >= margin - NOISE or hidden_gain):
            return Verdict(BETTER, scope)
        if most < -NOISE and difference <= -margin + NOISE:
            return Verdict(MIXED if hidden_gain else WORSE, scope)
        if most < margin - NOISE:
            return Verdict(MIXED if hidden_gain else GOOD_ENOUGH, scope)
    return Verdict(CANNOT_TELL)
