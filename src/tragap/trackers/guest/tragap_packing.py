"""Frames of labels in a file that NumPy alone can write and read, and that stays small however large they are."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np


def pack(path: str | os.PathLike[str], frames: Iterable[Any]) -> None:
    with open(path, "wb") as file:
        for frame in map(np.asarray, frames):
            flat = frame.reshape(-1).astype(float) if frame.dtype.kind == "O" else frame.reshape(-1)
            starts = np.append(flat.size > 0, flat[1:] != flat[:-1]).nonzero()[0]
            file.write(json.dumps([frame.shape, flat.dtype.str, len(starts)]).encode() + b"\n")
            file.write(np.diff(starts, append=flat.size).astype("<i8").tobytes() + flat[starts].tobytes())


def unpack(path: str | os.PathLike[str]) -> Iterator[Any]:
    with open(path, "rb") as file:
        for shape, kind, count in map(json.loads, iter(file.readline, b"")):
            lengths, values = (np.frombuffer(file.read(count * np.dtype(k).itemsize), k) for k in ("<i8", kind))
            yield np.repeat(values, lengths).reshape(shape)
