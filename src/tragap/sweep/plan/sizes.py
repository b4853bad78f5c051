"""How large each source is and whether it has masks, from its headers."""

from math import prod

from msgspec import Struct

from ..._util.digests import digest
from ..._util.problems import InputError
from ...io.layouts import peek
from ..sources import Source


class Size(Struct, frozen=True, array_like=True):
    has_masks: bool | None  # None if it cannot be opened, which its job will explain
    frames: int = 0  # 0 where only reading it all would tell
    frame_pixels: int = 0
    points: int = 0

    @property
    def weight(self) -> float:
        """The work of measuring it, in pixels."""
        return self.frames * (self.frame_pixels + 1e5) + 300 * self.points + 1e6


class Sizes:
    """`known` holds what an earlier plan found."""

    def __init__(self, known: dict[str, Size]) -> None:
        self._known, self.found = known, dict[str, Size]()

    def of(self, source: Source, is_tracked: bool = True) -> Size:
        key = digest([source, is_tracked])
        if key not in self.found:
            try:
                self.found[key] = self._known.get(key) or _peek(source, is_tracked)
            except InputError, OSError:
                return Size(None)
        return self.found[key]


def _peek(source: Source, is_tracked: bool) -> Size:
    found = peek(source.path, **source.options, tracked=is_tracked)
    frames, *frame_shape = found.shape or (0, 0)
    return Size(found.has_masks, frames, prod(frame_shape), found.detections)
