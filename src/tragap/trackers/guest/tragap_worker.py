"""Imports a tracker once, and calls it for one setting after another: `tragap_worker.py REFERENCE IN_FD OUT_FD`.

Each call runs in a fork, so that it meets the tracker as it was imported, and a crash costs no second import.
"""

from __future__ import annotations

import json
import os
import resource
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from tragap_accesses import is_library
from tragap_calls import Misuse, load, read_input, save_edges, save_tracking, wishes
from tragap_forks import Forks, can_fork


def serve(reference: str, requests: Any, replies: Any) -> None:
    def reply(**message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    forks = Forks()
    sys.meta_path.append(_MissingModules)
    try:
        function = load(reference)
    except (Exception, SystemExit) as error:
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
        if not can_fork():
            _call(function, inputs, request, outcome)
            forks.flush()
            return reply(status=0, is_last=True)
        status = forks.run(partial(_call, function, inputs, request, outcome))
        with suppress(OSError, ValueError), open(outcome) as file:
            libraries = json.load(file).get("libraries", [])
        reply(status=status, is_last=False)


class _MissingModules:
    """Tries to open what an import did not find, so that the log has it, and the tracker reruns once it is there."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        for folder in () if path else sys.path:
            for file in (f"{name}.py", f"{name}/__init__.py"):
                with suppress(OSError, TypeError):
                    open(os.path.join(folder, file)).close()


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
    except (Exception, SystemExit) as error:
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


def _report(error: BaseException) -> str:
    traceback.print_exc()
    text = " ".join(str(error).split())
    return text if isinstance(error, Misuse) else f"{type(error).__name__}: {text}"


if __name__ == "__main__":
    tracker, *channels = sys.argv[1:]
    del sys.argv[1:]
    for channel in channels:
        os.set_inheritable(int(channel), False)
    with open(int(channels[0])) as incoming, open(int(channels[1]), "w") as outgoing:
        serve(tracker, incoming, outgoing)
