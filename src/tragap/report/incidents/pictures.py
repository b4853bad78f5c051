"""Shares out a dataset's room for pictures: the blocks of the first incidents in the queue, as many as fit."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..sweep import Result
from .blocks import Blocks, shown_frames
from .ends import Ends
from .excerpt import Excerpt

_NEVER = np.iinfo(np.int32).max
_BYTES_AN_ERROR = 10


class MoviePlan:
    """The turn at which each block of a movie is first wanted, and the room that it takes.

    `incidents` are the movie's, with their `turn`; `errors` are theirs. `results[entry]` opens a result.
    """

    def __init__(
        self,
        incidents: pd.DataFrame,
        errors: Ends,
        results: Sequence[Callable[[], Result]],
        *,
        markers: bool,
        mask_sets: int,
    ) -> None:
        self._incidents, self._errors, self._results, self._markers = incidents, errors, results, markers
        result = results[incidents["entry"].iat[0]]()
        truth = result.matched.tables.truth
        frames = max(truth.frames, incidents["last"].max() + 1)  # another result's points may go on for longer
        blocks = self._blocks = Blocks.of(result, frames, markers=markers)
        box = errors.boxes(result.matched.pairing.truth, truth.centre)
        self._regions = list(blocks.regions(incidents, *box))
        self._turn = np.full(blocks.shape, _NEVER, np.int32)
        turns = incidents["turn"].tolist()
        for place in np.argsort(turns)[::-1].tolist():
            for region in self._regions[place]:
                self._turn[region] = turns[place]
        each, each_frame = blocks.bytes_of_images() if "images" in result.frame_files() else (0, 0)
        frame_turn = self._turn.reshape(frames, -1).min(axis=1)
        turn = np.r_[self._turn.ravel(), frame_turn, turns]
        size = blocks.bytes_of_objects(truth, len(results), mask_sets).ravel() + each
        size = np.r_[size, np.full(frames, each_frame), _BYTES_AN_ERROR * incidents["errors"]]
        self.turns, self.sizes = turn[turn < _NEVER], size[turn < _NEVER]

    def excerpt(self, last: int) -> tuple[dict[str, Any] | None, pd.DataFrame]:
        """What the page carries of the movie, and the frames to show of each incident that lies wholly within that."""
        kept = self._turn <= last
        drawn = self._incidents[[all(kept[region].all() for region in regions) for regions in self._regions]]
        begin, end = shown_frames(drawn, len(kept))
        frames = pd.DataFrame({"begin": begin, "end": end}, drawn.index, dtype=int)
        if drawn.empty:
            return None, frames
        errors = self._errors.only(np.isin(self._errors.incident, drawn.index))
        excerpt = Excerpt(self._blocks, kept, self._results[0]())
        for entry, result in enumerate(self._results):
            excerpt.add(entry, result(), errors.only(errors.entry == entry))
        return excerpt.content() | {"markers": self._markers}, frames


def last_turn(plans: Sequence[MoviePlan], room: float) -> int:
    """The last turn whose blocks all fit."""
    turn, size = np.concatenate([plan.turns for plan in plans]), np.concatenate([plan.sizes for plan in plans])
    order = np.argsort(turn)
    too_late = turn[order][np.cumsum(size[order]) > room]
    return int(too_late[0] if len(too_late) else _NEVER) - 1
