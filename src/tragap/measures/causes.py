"""Why each counted error arose. The counts alone would blame the linker for every link to a missed cell."""

from collections.abc import Mapping
from math import fsum
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array, follow, ratio
from .errors import KINDS, Errors
from .pairing import Pairing

CAUSES = {
    "missed": "cells that nothing detects, and their links",
    "merged": "cells that share one object, and their links",
    "extra": "objects that are no cell",
    "bridge": "right links across a missed cell, which TRA charges for",
    "missed division": "links from a mother to her daughters that are absent or not marked as a division",
    "false division": "links out of a division that is not in the truth",
    "swap": "links to the wrong cell, and the right ones that they displace",
    "broken link": "other links that are absent or of the wrong kind",
}
"""Each cause with its meaning. An error has the first that fits."""
MASK_CAUSES = ("missed", "merged", "extra")
"""The causes that no linker can remove. Their cost is that of `tra_ceiling`."""


class Share(NamedTuple):
    """What one cause accounts for. Over all causes, `cost` adds up to `aogm` and `tra_lost` to 1 − TRA."""

    count: int  # type: ignore[assignment]
    cost: float
    tra_lost: float


def causes_of(p: Pairing, errors: Errors) -> Array:
    """The place in `CAUSES` of each error's cause; -1 for a switch, which is not counted."""
    fn, fp, ns, ed, ea, ec, switch = (errors.kind == place for place in range(len(KINDS)))
    ends = np.stack([errors.truth, errors.truth_before])
    on_wrong_link = np.zeros(len(p.truth) + 1, bool)  # the last entry takes the ends that are no truth vertex
    on_wrong_link[ends[:, ed]] = True
    fits = {
        "missed": fn | ea & (follow(p.matching.detector, ends) < 0).any(axis=0),
        "merged": ns | ea & (follow(p.matching.partner, ends) < 0).any(axis=0),
        "extra": fp,
        "bridge": ed & follow(p.bridges.ends, errors.truth, False),
        "missed division": (ea | ec) & follow(p.truth.divides, errors.truth_before, False),
        "false division": (ed | ec) & follow(p.tracking.divides[p.counted], errors.result_before, False),
        "swap": ed | ea & on_wrong_link[ends].any(axis=0),
        "broken link": ~switch,
    }
    return np.select([fits[cause] for cause in CAUSES], list(range(len(CAUSES))), -1)


def shares(p: Pairing, errors: Errors, weights: Mapping[str, float], cost_of_nothing: float) -> dict[str, Share]:
    cause = causes_of(p, errors)
    cells = (cause * len(KINDS) + errors.kind)[cause >= 0]
    counts = np.bincount(cells, minlength=len(CAUSES) * len(KINDS)).reshape(len(CAUSES), -1)
    costs = [fsum(row) for row in (counts * [weights.get(kind, 0.0) for kind in KINDS]).tolist()]
    # TRA stops at 0, so the causes of a result that is worse than nothing share out that whole loss.
    whole = max(cost_of_nothing, fsum(costs)) if cost_of_nothing else 0
    return {
        name: Share(count, cost, ratio(cost, whole))
        for name, count, cost in zip(CAUSES, counts.sum(axis=1).tolist(), costs, strict=True)
    }
