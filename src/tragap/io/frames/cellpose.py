"""Cellpose's `_seg.npy`, a pickle. Unpickling may run code, so nothing in it is ever called, not even NumPy."""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from .npy import read_header


class _Record:
    """Stands in for an array, scalar, dtype or path, and only keeps what the pickle says of it."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


_LIBRARIES = {
    "numpy": {"_reconstruct", "ndarray", "dtype", "scalar", "_frombuffer"},
    "builtins": {"set", "frozenset"},
    "collections": {"OrderedDict"},
    "pathlib": {"Path", "PosixPath", "WindowsPath", "PurePath", "PurePosixPath", "PureWindowsPath"},
}


# The pure-Python unpickler, because the C one sizes a table by a number that the file supplies.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name in _LIBRARIES.get(module.partition(".")[0], ()):
            return dict if name == "OrderedDict" else type("Record", (_Record,), {})
        raise pickle.UnpicklingError(f"it holds {module}.{name}; only arrays and plain containers are loaded")


def read_seg_npy(path: Path) -> Array:
    with reading(path), path.open("rb") as file:
        limits.check(path, size := path.stat().st_size, limits.UNPACKED_BYTES, "bytes")
        # A length in the pickle must not make us allocate more than the file holds.
        stream: Any = SimpleNamespace(read=lambda count: file.read(min(count, size)), readline=file.readline)
        if read_header(file)[2].kind != "O":
            return np.load(path, allow_pickle=False)
        (content,) = _Unpickler(stream).load().state[-1]
        if not isinstance(content, dict) or "masks" not in content:
            raise InputError(f"{path}: has no masks, so it is not a Cellpose _seg.npy")
        _, shape, dtype, fortran, data = content["masks"].state
        number_type = np.dtype(dtype.state[1] + dtype.arguments[0])
        masks = np.frombuffer(data, number_type).reshape(shape, order="F" if fortran else "C")
        return masks[0] if masks.ndim == 3 and len(masks) == 1 else masks
