"""What a user can say about a source that its files leave open."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np

from .._util.arrays import Array
from .._util.problems import InputError, check_choice, check_number
from .tables.columns import checked_mapping

PixelSize = float | Sequence[float] | None
Columns = Mapping[str, str | None] | None


@dataclass(frozen=True)
class Options:
    fill: bool = False  # whether a frame number with no file is an empty frame
    pixel_size: tuple[float, ...] = ()
    columns: Mapping[str, str | None] = field(default_factory=dict)
    first_frame: int | None = None
    lineage: Path | None = None  # if it is given, none is looked for

    @classmethod
    def checked(
        cls,
        missing_frames: str,
        pixel_size: PixelSize,
        columns: Columns,
        first_frame: int | None,
        lineage: str | PathLike[str] | None = None,
    ) -> Options:
        check_choice("missing_frames", missing_frames, ("error", "empty"))
        if first_frame is not None and check_number("first_frame", first_frame) % 1:
            raise InputError(f"first_frame must be a whole number, not {first_frame!r}")
        first = None if first_frame is None else int(first_frame)
        file = None if lineage is None else Path(lineage)
        if file is not None and not file.is_file():
            raise InputError(f"{file}: " + ("a lineage is a file" if file.exists() else "no such file or folder"))
        return cls(missing_frames == "empty", _checked_size(pixel_size), checked_mapping(columns), first, file)

    def size_for(self, axes: int, source: object) -> Array:
        """The pixel size along each of so many axes."""
        size = self.pixel_size or (1.0,)
        if 1 < len(size) < axes:
            raise InputError(f"{source}: its positions are 3-D, so pixel_size needs z, y and x")
        return np.broadcast_to(size[-axes:], axes)

    def in_pixels(self, position: Array, source: object) -> Array:
        return position / self.size_for(position.shape[1], source) if self.pixel_size else position


def _checked_size(given: PixelSize) -> tuple[float, ...]:
    if given is None:
        return ()
    listed = [given] if isinstance(given, Real | str) or not isinstance(given, Iterable) else list(given)
    size = tuple(check_number("pixel_size", value) for value in listed)
    if not 1 <= len(size) <= 3 or not all(size):
        raise InputError(f"pixel_size must be one size above 0, or one for each of (z,) y, x, not {given!r}")
    return size
