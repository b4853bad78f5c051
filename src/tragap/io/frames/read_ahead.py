"""Small frames that are asked for in order are read several at a time, since each call to decode has a fixed cost."""

from collections.abc import Callable
from contextlib import suppress
from math import prod

from ...pixels.runs import Runs

_MOST_FRAMES, _MOST_PIXELS = 64, 1 << 23


def at_a_time(shape: tuple[int, ...]) -> int:
    """How many frames or planes of this shape to read together."""
    return min(_MOST_FRAMES, max(1, _MOST_PIXELS // max(1, prod(shape))))


class ReadAhead:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._length, self._step = shape[0], at_a_time(shape[1:])
        self._ready: dict[int, Runs] = {}
        self._next = 1

    def get(self, t: int, read: Callable[[range], list[Runs]]) -> Runs | None:
        """`read` gives the first few of some frames. None means that the frame is to be read by itself."""
        is_in_order, self._next = t == self._next, t + 1
        if not is_in_order:
            self._ready = {}
        elif not self._ready:
            with suppress(Exception):  # a damaged frame is named when it is read by itself
                self._ready = dict(enumerate(read(range(t, min(t + self._step, self._length))), t))
        return self._ready.pop(t, None)
