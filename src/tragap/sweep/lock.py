"""One run at a time in an output folder, and no job that outlives its run."""

import errno
import fcntl
import os
import threading
import time
from pathlib import Path

from .._util import atomic
from .._util.problems import InputError
from . import layout

_VARIABLE = "TRAGAP_RUN"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # as on some cluster file systems
_POLL_SECONDS = 2


def take(root: Path) -> None:
    """Hold the folder until this process ends, however it ends, and sweep up after earlier runs."""
    (root / layout.WORK).mkdir(parents=True, exist_ok=True)
    try:
        _hold(root / layout.LOCK)
    except BlockingIOError:
        raise InputError(f"{root}: another run is writing here; wait for it, or set another output") from None
    atomic.remove(root / layout.SCRATCH)
    (root / layout.SCRATCH).mkdir(exist_ok=True)
    # Jobs wait on a lock of this run's own, so that they are never in the way of the next run.
    os.environ.setdefault(_VARIABLE, f"{os.uname().nodename}.{os.urandom(6).hex()}")
    _hold(root / layout.SCRATCH / os.environ[_VARIABLE])


def end_with_the_run(root: Path) -> None:
    """Exit at once when the run dies on this machine, or when the next one takes the folder."""
    run = os.environ.pop(_VARIABLE, "")
    if run:
        is_here = run.rpartition(".")[0] == os.uname().nodename
        threading.Thread(target=_watch, args=[root / layout.SCRATCH / run, is_here], daemon=True).start()


def _watch(mark: Path, is_here: bool) -> None:
    try:
        if is_here:  # another machine may not see the lock
            fcntl.flock(os.open(mark, os.O_RDONLY), fcntl.LOCK_SH)
            os._exit(1)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            os._exit(1)
    for exists in (False, True):  # a shared file system may be late to show it
        while mark.exists() == exists:
            time.sleep(_POLL_SECONDS)
    os._exit(1)


def _hold(path: Path) -> None:
    try:
        fcntl.flock(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
