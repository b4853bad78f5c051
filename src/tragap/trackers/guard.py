"""The parent of a tracker's process. It logs what that opens, and lets nothing of it outlive the job.

It reads its order from standard input, and stops the program when that closes, as it does however the job ends. It has
a session of its own, so that it survives the killing of the job's process group for long enough.
"""

import json
import os
import signal
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from . import syscalls
from .descendants import adopt_orphans, kill_descendants
from .guest.tragap_accesses import AccessLog

UNWATCHABLE = "unwatchable"


def main() -> None:
    order = json.loads(sys.stdin.readline())
    adopt_orphans()
    ours, theirs = socket.socketpair()
    start, pid = time.perf_counter(), os.fork()
    if not pid:
        _become(order, theirs)
    theirs.close()
    for channel in order["channels"]:
        os.close(channel)
    facts: dict[str, Any] = {}

    def stop(*_: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    def watch(listeners: list[int]) -> None:
        try:
            if not listeners:
                raise syscalls.Unwatchable
            syscalls.serve(listeners[0], AccessLog(*order["log"]))
        except syscalls.Unwatchable:
            facts[UNWATCHABLE] = True
            stop()
        except OSError as error:  # a full disk: a result whose reads are unknown could not be kept
            facts["cause"] = f"what it reads cannot be logged ({error.strerror})"
            stop()

    def follow_the_job() -> None:
        os.read(0, 1)
        stop()

    signal.signal(signal.SIGTERM, stop)
    if order["by_kernel"]:
        threading.Thread(target=watch, args=[socket.recv_fds(ours, 1, 1)[1]], daemon=True).start()
    threading.Thread(target=follow_the_job, daemon=True).start()
    while (ended := os.wait4(-1, 0))[0] != pid:
        pass
    seconds, usage = time.perf_counter() - start, ended[2]
    kill_descendants()
    facts |= {"status": os.waitstatus_to_exitcode(ended[1]), "seconds": seconds, "peak": usage.ru_maxrss}
    with suppress(BrokenPipeError):
        os.write(order["report"], json.dumps(facts | {"cpu_seconds": usage.ru_utime + usage.ru_stime}).encode())


def _become(order: dict[str, Any], parent: socket.socket) -> None:
    try:
        os.setpgid(0, 0)
        os.close(order["report"])
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        if order["by_kernel"]:
            try:
                # Not socket.send_fds, which imports: until the guard has this descriptor, any open would wait for ever.
                listener = struct.pack("i", syscalls.watch_this_process())
                parent.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, listener)])
            except syscalls.Unwatchable:
                parent.close()
                signal.pause()
        os.execvpe(order["command"][0], order["command"], order["environment"])
    except OSError as error:
        print(f"{order['command'][0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        os._exit(127)


if __name__ == "__main__":
    main()
    os._exit(0)  # without waiting on the threads
