"""Work shared among copies of this process. Threads would mostly wait for each other's turn in Python."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_work: Any = None  # in a worker; it comes by the fork, so it need not be pickled


def usable_cores() -> int:
    """Those that this process may run on, or fewer if `OMP_NUM_THREADS` says so, as it does in a sweep."""
    cores = (os.process_cpu_count() or 1) if sys.platform == "linux" else 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(allowed) or cores) if allowed.isdecimal() else cores


def forked_map[Task, Answer](work: Callable[[Task], Answer], tasks: Sequence[Task], processes: int) -> Iterator[Answer]:
    """`map`, which raises what the earliest failing task raised. Only Linux can fork safely."""
    if processes < 2 or sys.platform != "linux":
        yield from map(work, tasks)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(processes, get_context("fork"), _begin, (work,)) as pool:
        try:
            yield from pool.map(_do, tasks)
        except BrokenProcessPool:
            raise ChildProcessError("a worker was stopped, perhaps for lack of memory; try fewer --cores") from None


def _begin(work: Callable[[Any], Any]) -> None:
    from threading import Thread

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl-C prints no traceback
    _take_own_places()
    Thread(target=_end_with_parent, daemon=True).start()


def _do(task: Any) -> Any:
    return _work(task)


def _take_own_places() -> None:
    """A fork shares its place in each open file with its parent, so those that are only read are opened again."""
    import fcntl
    from glob import glob

    for path in filter(os.path.isfile, glob("/proc/self/fd/*")):
        shared = int(os.path.basename(path))
        if shared > 2 and fcntl.fcntl(shared, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            own = os.open(path, os.O_RDONLY)
            os.lseek(own, os.lseek(shared, 0, os.SEEK_CUR), os.SEEK_SET)
            os.dup2(own, shared)
            os.close(own)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
