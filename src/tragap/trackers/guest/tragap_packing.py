"""Frames of labels in a file that NumPy alone can write and read, and that stays small however large they are."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np


def pack(path: str | os.PathLike[str], frames: Iterable[Any]) -> None:
    with open(path, "wb") as file:
        for frame in map(np.asarray, frames):
            flat = frame.reshape(-1).astype(float) if frame.dtype.kind == "O" else frame.reshape(-1)
            starts = np.append(flat.size > 0, flat[1:] != flat[:-1]).nonzero()[0]
            for part in (np.array(frame.shape, np.int64), np.diff(starts, append=flat.size), flat[starts]):
                np.save(file, part, allow_pickle=False)


def unpack(path: str | os.PathLike[str]) -> Iterator[Any]:
    with open(path, "rb") as file:
        while file.peek(1):
            shape, lengths, values = (np.load(file, allow_pickle=False) for _ in range(3))
            yield np.repeat(values, lengths).reshape(shape)
