"""Logs what a Python process opens, where the kernel cannot be asked. Python runs this file as it starts."""

from __future__ import annotations

import errno
import json
import os
import sys
import threading
from importlib.machinery import PathFinder
from typing import Any

# Each event as the flags of an open that would do as much.
_FLAGS = {"open": 0, "os.listdir": 0, "os.scandir": 0, "os.mkdir": os.O_EXCL}
_FLAGS.update({"os.rename": os.O_WRONLY, "os.remove": os.O_WRONLY})


def _listen(order: str) -> None:
    from tragap_accesses import AccessLog

    log, busy = AccessLog(*json.loads(order)), set()

    def hook(event: str, arguments: Any) -> None:
        if event not in _FLAGS or threading.get_ident() in busy:
            return
        named, flags = arguments[: 2 if event == "os.rename" else 1], arguments[2] if event == "open" else _FLAGS[event]
        busy.add(threading.get_ident())  # the log opens files too
        try:
            for path in (os.fsdecode(path) for path in named if path is not None and not isinstance(path, int)):
                if not log.opened(os.path.abspath(path), flags):
                    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        finally:
            busy.discard(threading.get_ident())

    def on_import(event: str, arguments: Any) -> None:
        if event == "import" and arguments[1]:  # a compiled module, which Python loads without opening it
            hook("open", (arguments[1], None, 0))

    sys.addaudithook(hook)
    sys.addaudithook(on_import)


def _run_the_one_that_this_hides() -> None:
    hidden = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != os.path.dirname(__file__)])
    if hidden and hidden.loader:
        from importlib.util import module_from_spec

        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize" and "TRAGAP_ACCESS_LOG" in os.environ:
    _listen(os.environ["TRAGAP_ACCESS_LOG"])
    _run_the_one_that_this_hides()
