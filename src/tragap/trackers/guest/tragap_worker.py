"""Imports a tracker once, and calls it for one setting after another: `tragap_worker.py REFERENCE IN_FD OUT_FD`.

Each call runs in a fork, so that it meets the tracker as it was imported, and a crash costs no second import.
"""

from __future__ import annotations

import fcntl
import gc
import json
import os
import random
import resource
import sys
import time
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any

from tragap_accesses import is_library
from tragap_calls import Misuse, load, read_input, save_edges, save_tracking, wishes

_FORK_SAFE_THREADS = ("jemalloc_bg_thd",)


def serve(reference: str, requests: Any, replies: Any) -> None:
    def reply(**message: Any) -> None:
        _flush()
        print(json.dumps(message), file=replies, flush=True)

    try:
        function = load(reference)
    except Exception as error:
        return reply(cause=_report(error))
    reply(wishes=wishes(function))
    inputs: dict[str, tuple[str, Any]] = {}
    libraries: list[str] = []
    for request in map(json.loads, iter(requests.readline, "")):
        with open(request["log"], "a") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        for name, path in request["inputs"].items():
            if inputs.get(name, [None])[0] != path:
                inputs.pop(name, None)  # before the next is made, since both may not fit
                inputs[name] = path, read_input(name, path, request["shape"])
        _import_ahead(libraries)
        reply()  # what was read so far counts for every later call
        requests.readline()
        outcome = os.path.join(request["folder"], "outcome.json")
        if not _can_fork():
            _call(function, inputs, request, outcome)
            return reply(status=0, is_last=True)
        state, offsets = random.getstate(), _offsets()
        gc.freeze()  # else each fork's collector would walk, and so copy, all that was imported
        _flush()
        pid = os.fork()
        if not pid:
            random.setstate(state)  # a fork reseeds it, which would undo a seed set on import
            _call_and_exit(function, inputs, request, outcome)
        status = os.waitpid(pid, 0)[1]
        for descriptor, offset in offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        with suppress(OSError, ValueError), open(outcome) as file:
            libraries = json.load(file).get("libraries", [])
        reply(status=-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status), is_last=False)


def _call_and_exit(*call: Any) -> None:
    status = 1
    try:
        _call(*call)
        status = 0
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
        traceback.print_exc()
    finally:
        _flush()
        os._exit(status)


def _call(function: Any, inputs: dict[str, tuple[str, Any]], request: dict[str, Any], outcome: str) -> None:
    first, *further = request["inputs"]
    known, surroundings = set(sys.modules), (dict(os.environ), list(sys.path))
    start, cpu = time.perf_counter(), sum(os.times()[2:4]) + time.process_time()
    try:
        returned = function(inputs[first][1], **{name: inputs[name][1] for name in further}, **request["params"])
        facts: dict[str, Any] = {
            "seconds": time.perf_counter() - start,
            "cpu_seconds": sum(os.times()[2:4]) + time.process_time() - cpu,
            "peak": max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)),
        }
        (save_edges if first == "detections" else save_tracking)(returned, request["folder"])
    except Exception as error:
        facts = {"cause": _report(error)}
    if surroundings == (dict(os.environ), sys.path):  # else it may have prepared for what it imported
        files = {name: vars(module).get("__file__") for name, module in _modules() if name not in known}
        facts["libraries"] = [name for name, file in files.items() if isinstance(file, str) and is_library(file)]
    with open(outcome, "w") as file:
        json.dump(facts, file)


def _modules() -> list[tuple[str, Any]]:
    return [(name, module) for name, module in list(sys.modules.items()) if type(module) is type(sys)]


def _import_ahead(libraries: list[str]) -> None:
    """What one call imported by itself, the next ones need not."""
    while libraries:
        with suppress(Exception):
            import_module(libraries.pop(0))


def _offsets() -> dict[int, int]:
    """Of the files that were opened for reading on import. A fork shares them, and moves them for the next."""
    offsets = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # a pipe, or the listing's own
            if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY:
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets


def _can_fork() -> bool:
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


def _report(error: Exception) -> str:
    traceback.print_exc()
    text = " ".join(str(error).split())
    return text if isinstance(error, Misuse) else f"{type(error).__name__}: {text}"


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()


if __name__ == "__main__":
    tracker, *channels = sys.argv[1:]
    del sys.argv[1:]
    for channel in channels:
        os.set_inheritable(int(channel), False)
    with open(int(channels[0])) as incoming, open(int(channels[1]), "w") as outgoing:
        serve(tracker, incoming, outgoing)
