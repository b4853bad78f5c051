"""Which axes of a stored array are time and depth."""

from collections.abc import Sequence

from ..._util import limits
from ..._util.problems import InputError


def leading_axes(source: object, shape: Sequence[int], names: str, most: int = 2) -> list[int]:
    """The axes to keep before Y and X, time first. `names` has a letter for each axis: TZCSYX, or Q for unknown."""
    if "Y" not in names or "X" not in names:
        raise InputError(f"{source}: an array of shape {tuple(shape)} is no image")
    kept = [axis for axis, name in enumerate(names) if name not in "YX" and shape[axis] != 1]
    if any(names[axis] in "CS" for axis in kept):
        raise InputError(f"{source}: a colour or multi-channel image (axes {names}, shape {tuple(shape)}), not labels")
    if len(kept) > most:
        kind = "(T, Y, X) or (T, Z, Y, X)" if most == 2 else "one frame, (Y, X) or (Z, Y, X)"
        raise InputError(f"{source}: expected {kind}, but the shape is {tuple(shape)}")
    return sorted(kept, key=lambda axis: (names[axis] != "T", names[axis] == "Z"))


def guess_names(shape: Sequence[int]) -> str:
    """Axis letters for a bare array: the last two are Y and X, unless channels follow them."""
    channels_last = len(shape) > 3 and (shape[-1] == 1 or (shape[-1] <= 4 and min(shape[-3:-1]) > 8))
    return ("YXC" if channels_last else "YX").rjust(len(shape), "Q") if len(shape) > 1 else "Q"


def movie_shape(source: object, shape: Sequence[int], names: str) -> tuple[int, ...]:
    """`(T, Y, X)` or `(T, Z, Y, X)` for a stored array, within the limits. A lone image is a movie of one frame."""
    leading = [shape[axis] for axis in leading_axes(source, shape, names)] or [1]
    movie = (*leading, shape[names.index("Y")], shape[names.index("X")])
    limits.check_movie(source, movie[0], movie[1:])
    return movie
