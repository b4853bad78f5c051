"""Sizes past which input is refused before anything large is allocated."""

from collections.abc import Sequence
from math import prod

from .problems import InputError

FRAME_PIXELS = 8 * 10**9
FRAMES = 10**6
UNPACKED_BYTES = 2 * 10**11
TEXT_BYTES = 2 * 10**9
GRID_SETTINGS = 1000
RESULTS = 5 * 10**5


def check(source: object, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{source}: {amount:,} {unit} is past the limit of {limit:,}")


def check_movie(source: object, frames: int, frame_shape: Sequence[int]) -> None:
    check(source, frames, FRAMES, "frames")
    check(source, prod(map(int, frame_shape)), FRAME_PIXELS, "pixels a frame")
