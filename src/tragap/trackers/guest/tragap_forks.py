"""Runs calls in forks of a process that has imported a tracker, each as if that process were its own."""

from __future__ import annotations

import fcntl
import gc
import io
import os
import pickle
import random
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

_FORK_SAFE_THREADS = ("jemalloc_bg_thd",)


class Forks:
    """It is made before the tracker is imported."""

    def __init__(self) -> None:
        self._unseeded = _random_states()
        self._files: list[Any] = [sys.stdout, sys.stderr]

    def flush(self) -> None:
        """Also the files that the tracker holds open, which a fork would write twice or not at all."""
        self._files += [found for found in gc.get_objects() if type(found) in (io.TextIOWrapper, io.BufferedWriter)]
        self._files = [file for file in dict.fromkeys(self._files) if _flushed(file)]

    def run(self, call: Callable[[], None]) -> int:
        """Returns the fork's exit status, or minus the signal that killed it."""
        states, offsets = _random_states(), _offsets()
        self.flush()
        gc.freeze()  # else each fork's collector would walk, and so copy, all that was imported
        pid = os.fork()
        if not pid:
            self._be_the_fork(call, states)
        status = os.waitpid(pid, 0)[1]
        with suppress(OSError):
            os.killpg(pid, signal.SIGTERM)  # a pool of workers would idle on
        for descriptor, offset in offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _be_the_fork(self, call: Callable[[], None], states: tuple[Any, bytes]) -> None:
        status = 1
        try:
            os.setpgid(0, 0)
            # As in a new process, numbers repeat only if the import set a seed. A fork reseeds Python's, not NumPy's.
            if states[0] != self._unseeded[0]:
                random.setstate(states[0])
            if states[1] == self._unseeded[1]:
                np.random.seed()
            call()
            self.flush()
            status = 0
        finally:
            os._exit(status)


def can_fork() -> bool:
    """Not once there are threads, as CUDA, JAX and Java start: a fork would lack them, and hang or crash."""
    if not os.path.isdir("/proc/self/task"):
        return False
    if _threads() > 1:  # OpenBLAS stops its own at a fork, and starts them again when it needs them
        pid = os.fork()
        if not pid:
            os._exit(0)
        os.waitpid(pid, 0)
    return _threads() == 1


def _threads() -> int:
    count = 0
    for thread in os.listdir("/proc/self/task"):
        with suppress(OSError), open(f"/proc/self/task/{thread}/comm") as name:
            count += name.read().strip() not in _FORK_SAFE_THREADS
    return count


def _flushed(file: Any) -> bool:
    with suppress(OSError, ValueError):  # closed
        file.flush()
        return True
    return False


def _random_states() -> tuple[Any, bytes]:
    return random.getstate(), pickle.dumps(np.random.get_state())


def _offsets() -> dict[int, int]:
    """Of the files that were opened for reading on import. A fork shares them, and moves them for the next."""
    offsets = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # a pipe, or the listing's own
            if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY:
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets
