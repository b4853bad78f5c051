"""Has Linux report each file that a program or its descendants are about to open, run, create, rename or delete.

This is seccomp's user notification; see seccomp_unotify(2). Unlike a hook inside Python, it also sees what compiled
libraries and other languages open, and no setting of the program's can turn it off.
"""

import ctypes
import errno
import fcntl
import os
import select
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .guest.tragap_accesses import AccessLog


class _Machine(NamedTuple):
    audit_code: int
    seccomp: int
    calls: dict[int, str]


_MACHINES = {
    "x86_64": _Machine(
        0xC000003E,
        317,
        {2: "open", 59: "execve", 82: "rename", 83: "mkdir", 85: "creat", 87: "unlink", 257: "openat"}
        | {258: "mkdirat", 263: "unlinkat", 264: "renameat", 316: "renameat", 437: "openat2"},
    ),
    "aarch64": _Machine(
        0xC00000B7,
        277,
        {34: "mkdirat", 35: "unlinkat", 38: "renameat", 56: "openat", 221: "execve", 276: "renameat", 437: "openat2"},
    ),
}
_RELATIVE = ("openat", "openat2", "mkdirat", "renameat", "unlinkat")  # each path follows the folder that it starts from
_FLAGS = {"execve": 0, "mkdir": os.O_EXCL, "mkdirat": os.O_EXCL}
_FIRST_KERNEL = (5, 5)  # which can let a reported call go ahead
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NEW_LISTENER, _NOT_INTERRUPTED, _NO_SLOWDOWN = 1, 8, 32, 4
_NO_NEW_PRIVILEGES = 38
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTICE, _ANSWER = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_WORKING_DIRECTORY = -100
_PATH_BYTES = 4096


class Unwatchable(Exception):
    """The program cannot be watched this way."""


def watch_this_process() -> int:
    """From now on its calls wait for an answer on the returned descriptor, which another process must serve."""
    machine = _MACHINES.get(os.uname().machine)
    if sys.platform != "linux" or machine is None or _kernel() < _FIRST_KERNEL:
        raise Unwatchable
    count = len(machine.calls)
    steps = [(_LOAD, 0, 0, 4), (_JUMP_IF_EQUAL, 0, count + 1, machine.audit_code), (_LOAD, 0, 0, 0)]
    steps += [(_JUMP_IF_EQUAL, count - index, 0, number) for index, number in enumerate(machine.calls)]
    steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
    program, libc = struct.pack("HP", len(steps), ctypes.addressof(code)), ctypes.CDLL(None)
    libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    for newer in (_NOT_INTERRUPTED, 0):
        if (listener := libc.syscall(machine.seccomp, _SET_FILTER, _NEW_LISTENER | _NO_SLOWDOWN | newer, program)) >= 0:
            return int(listener)
    raise Unwatchable


def serve(listener: int, log: AccessLog) -> None:
    """Log and answer calls until no watched process is left."""
    calls, waiting = _MACHINES[os.uname().machine].calls, select.poll()
    waiting.register(listener, select.POLLIN)
    is_first = True
    while waiting.poll()[0][1] & select.POLLIN:
        notice = bytearray(_NOTICE.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, notice)
        except FileNotFoundError, InterruptedError:  # the caller was interrupted or killed
            continue
        token, pid, _, number, _, _, *arguments = _NOTICE.unpack(notice)
        try:
            accesses = list(_accesses(pid, calls[number], arguments))
        except OSError, ValueError, OverflowError:  # a bad address, or a process that hides its memory, as ssh does
            if is_first:
                raise Unwatchable from None
            accesses = []
        if calls[number] == "execve" and any(_gains_privileges(path) for path, _ in accesses):
            raise Unwatchable
        allowed, is_first = all(log.opened(path, flags) for path, flags in accesses), False
        with suppress(FileNotFoundError):
            fcntl.ioctl(listener, _SEND, _ANSWER.pack(token, 0, *((0, _CONTINUE) if allowed else (-errno.ENOENT, 0))))


def _accesses(pid: int, call: str, arguments: list[int]) -> Iterator[tuple[str, int]]:
    """Each path of a call, with the flags of an open that would do as much to it."""
    memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    try:
        for _ in range(2 if call.startswith("rename") else 1):
            folder = ctypes.c_int(arguments.pop(0)).value if call in _RELATIVE else _WORKING_DIRECTORY
            path = os.fsdecode(os.pread(memory, _PATH_BYTES, arguments.pop(0)).partition(b"\0")[0])
            flags = arguments[0] if call.startswith("open") else _FLAGS.get(call, os.O_WRONLY)
            if call == "openat2":
                flags = int.from_bytes(os.pread(memory, 8, flags), sys.byteorder)
            if path and not flags & os.O_PATH:
                yield _absolute(pid, folder, path), flags
    finally:
        os.close(memory)


def _absolute(pid: int, folder: int, path: str) -> str:
    if not path.startswith("/"):
        path = os.readlink(f"/proc/{pid}/{'cwd' if folder == _WORKING_DIRECTORY else f'fd/{folder}'}") + "/" + path
    # Links stay as they are, since pointing one elsewhere is a change. But `..` leaves the folder that a link leads to.
    above, up, below = path.rpartition("/../")
    return os.path.normpath(os.path.join(os.path.realpath(above + up), below) if up else path)


def _gains_privileges(program: str) -> bool:
    """Such as sudo, or Singularity's starter, which a watched process cannot use."""
    with suppress(OSError):
        return bool(os.stat(program).st_mode & (stat.S_ISUID | stat.S_ISGID))
    return False


def _kernel() -> tuple[int, ...]:
    major, minor = os.uname().release.replace("-", ".").split(".")[:2]
    return int(major), int(minor)
