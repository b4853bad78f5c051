"""Starts someone else's program under a guard, and waits for it within limits."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._util import bundle
from .._util.problems import InputError
from .descendants import adopt_orphans, kill_descendants
from .guard import UNWATCHABLE
from .program import STOPPED, Timing
from .syscalls import Unwatchable

GUEST = Path(__file__).resolve().parent / "guest"
# The adapters and examples are trackers. The rest of tragap is no part of one, even if a tracker imports it.
TRACKERS_IN_TRAGAP = [str(GUEST.parent / "builtin"), str(bundle.ROOT / "examples")]
_MEMORY_CHECK_SECONDS = 0.25


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    memory_mb: float | None = None


class Process:
    """`what` names it in messages. Its opens outside `ignored` go to `accesses`, by the kernel or by Python's hook."""

    def __init__(
        self,
        what: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        log: Path,
        accesses: Path,
        ignored: Sequence[str],
        by_kernel: bool,
        channels: Sequence[int] = (),
    ) -> None:
        self.what, self._accesses, self._read_bytes = what, accesses, 0
        accesses.write_bytes(b"")
        logging = [str(accesses), [*ignored, str(bundle.PACKAGE)], TRACKERS_IN_TRAGAP]
        if not by_kernel:
            path = os.pathsep.join(filter(None, [str(GUEST), environment.get("PYTHONPATH")]))
            environment = {**environment, "PYTHONPATH": path, "TRAGAP_ACCESS_LOG": json.dumps(logging)}
        adopt_orphans()  # in case the guard itself is killed
        self._report, report = os.pipe()
        with log.open("ab") as output:
            self._guard = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.guard"],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[report, *channels],
                start_new_session=True,
            )
        os.close(report)
        order = {"command": list(command), "environment": dict(environment), "log": logging, "by_kernel": by_kernel}
        assert self._guard.stdin
        self._lifeline = self._guard.stdin
        self._lifeline.write(json.dumps(order | {"report": report, "channels": list(channels)}).encode() + b"\n")
        self._lifeline.flush()

    def new_accesses(self) -> list[Any]:
        """The lines that the log has gained since the last call."""
        with self._accesses.open("rb") as file:
            file.seek(self._read_bytes)
            lines = file.read().rpartition(b"\n")[0]
        self._read_bytes += len(lines) + bool(lines)
        return list(json.loads(b"[" + lines.replace(b"\n", b",") + b"]"))

    def wait_for(self, channel: int | None, limits: Limits) -> bool:
        """Until there is something to read on the channel (true), or the program has ended."""
        deadline = time.monotonic() + (limits.seconds or 1e9)
        watched = [self._report] if channel is None else [channel, self._report]
        while (left := deadline - time.monotonic()) > 0:
            if ready := select.select(watched, [], [], min(left, _MEMORY_CHECK_SECONDS if limits.memory_mb else 60))[0]:
                return channel in ready
            if limits.memory_mb and self._memory_mb() > limits.memory_mb:
                raise InputError(f"{self.what} was stopped at its memory_mb of {limits.memory_mb:g}")
        raise InputError(f"{self.what} was stopped at its timeout of {limits.seconds:g} s")

    def finish(self, limits: Limits) -> Timing:
        """Wait for a good end, and raise for any other."""
        self.wait_for(None, limits)
        facts = json.loads(os.read(self._report, 1 << 16) or json.dumps({"cause": f"{self.what} was {STOPPED}"}))
        if UNWATCHABLE in facts:
            raise Unwatchable
        if "cause" in facts:
            raise InputError(facts["cause"])
        check_status(self.what, facts["status"])
        return Timing.of(facts)

    def stop(self) -> None:
        """End it, with all that it started."""
        with suppress(OSError):
            self._lifeline.close()
        self._guard.wait()
        kill_descendants()
        os.close(self._report)

    def _memory_mb(self) -> float:
        import psutil

        sizes = [0]
        with suppress(psutil.Error):
            sizes += [process.memory_info().rss for process in psutil.Process(self._guard.pid).children(recursive=True)]
        return max(sizes) / (1 << 20)


def check_status(what: str, status: int) -> None:
    if status < 0:
        cause = f"; it was {STOPPED}" if status == -signal.SIGKILL else ""
        raise InputError(f"{what} was killed by signal {-status} ({signal.strsignal(-status)}){cause}")
    if status:
        raise InputError(f"{what} exited with status {status}" + (" (a program was not found)" * (status == 127)))
