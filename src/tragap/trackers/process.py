"""Runs someone else's program, with a time limit."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from .._util.problems import InputError


def run_program(command: Sequence[str], what: str, timeout: float | None) -> None:
    """Its output goes where ours does. It stays in our process group, so whatever stops the run stops it too."""
    sys.stdout.flush()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise InputError(f"{what} was stopped at its timeout of {timeout:g} s") from None
        finally:
            if process.poll() is None:
                _kill_with_descendants(process.pid)
    if status < 0:
        raise InputError(f"{what} was killed by signal {-status} ({signal.strsignal(-status)})")
    if status:
        raise InputError(f"{what} exited with status {status}" + (" (a program was not found)" * (status == 127)))


def _kill_with_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
