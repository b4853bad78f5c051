"""Logs the files that a program opens, each with its state at that moment."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Sequence

READ, LIST, WRITE = "read", "list", "write"
ABSENT = "absent"
SMALL_BYTES = 1 << 20

_LIBRARY = re.compile(r"/(site|dist)-packages(/|$)|/lib(64)?/python3[.0-9]*t?(/|$)")
_BYTECODE = re.compile(r"/__pycache__/([^/]+?)\.[^./]+(\.opt-[0-9])?\.pyc$")
# The system differs between the nodes of a cluster without the tracker changing.
_SYSTEM = re.compile(
    r"/(proc|sys|etc|(usr/)?(s?bin|lib(32|64|exec)?)|usr/share|var/(run|cache|lib/sss))(/|$)|/run/(?!media/)|/dev/(?!shm/.*/)"
)
# Records of what is installed change with every other package, and with every release of tragap.
_BOOKKEEPING = re.compile(r"\.(dist|egg)-info(/|$)|/pyvenv\.cfg$|/__pycache__(/|$)|-packages/[^/]*tragap[^/]*\.pth$")


def is_library(path: str) -> bool:
    return bool(_LIBRARY.search(path))


def is_system(path: str) -> bool:
    return bool(_SYSTEM.match(path)) and "-packages/" not in path


def is_within(path: str, folders: Sequence[str]) -> bool:
    return any(path == folder or path.startswith(folder.rstrip("/") + "/") for folder in folders)


def signature_of(status: os.stat_result) -> str:
    """A file's size and date can be kept or forged by a copy, but not its change time and inode as well."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}:{status.st_ctime_ns}"


def hash_file(path: str) -> str:
    import hashlib

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(SMALL_BYTES), b""):
            digest.update(block)
    return digest.hexdigest()[:24]


class AccessLog:
    """Appends lines of `[path, how, signature, content]`. Nothing within `ignored` is logged, unless within `kept`."""

    def __init__(self, path: str, ignored: Sequence[str], kept: Sequence[str]) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        self._ignored, self._kept = ignored, kept

    def opened(self, path: str, flags: int) -> bool:
        """Log an open that is about to happen. False means that it must fail as if there were no such file."""
        if (
            not (flags & os.O_WRONLY or is_system(path) or is_library(path))
            and (target := os.path.realpath(path)) != path
        ):
            self._log(target, flags)  # the link may be a passing one of the program's own
        return self._log(path, flags)

    def _log(self, path: str, flags: int) -> bool:
        if (is_within(path, self._ignored) and not is_within(path, self._kept)) or is_system(path):
            return True
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL):
            if not (flags & os.O_EXCL and os.path.lexists(path)):  # else it is going to fail
                self._write(path)
            return True
        source, is_bytecode = _BYTECODE.subn(r"/\1.py", path)
        if is_bytecode and not is_library(path):
            # Python trusts bytecode by its source's size and second, so it may run code that has been edited away.
            return is_within(path, self._kept) and self._log(source, flags)
        if not _BOOKKEEPING.search(source):
            self._read(source, flags)
        return True

    def _write(self, path: str) -> None:
        if not is_within(path, self._ignored) and not _BOOKKEEPING.search(path):
            self._add(path, WRITE)

    def _read(self, path: str, flags: int) -> None:
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                self._add(path, LIST)
            elif stat.S_ISREG(status.st_mode):
                # What people edit is hashed at once, since it may be edited again before the program ends.
                at_once = status.st_size <= SMALL_BYTES and not is_library(path)
                self._add(path, READ, signature_of(status), hash_file(path) if at_once else "")
                if flags & os.O_RDWR:
                    self._add(path, WRITE)
        except OSError:
            if flags & os.O_CREAT:
                self._write(path)
            elif not os.path.exists(path):
                self._add(path, READ, ABSENT, ABSENT)

    def _add(self, path: str, how: str, signature: str = "", content: str = "") -> None:
        os.write(self._file, json.dumps([path, how, signature, content]).encode() + b"\n")
