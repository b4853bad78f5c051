"""The state of a file or folder: its signature, which is quick to get, and its content, which a copy shares."""

import fnmatch
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from .._util.digests import digest
from .guest.tragap_accesses import ABSENT, hash_file, signature_of

Kind = Literal["file", "tree", "listing", "series", "link"]
"""A file, a folder with all in it, a folder's names, the names that fit a pattern, or where a path really leads."""

CHANGED = "changed while in use"

_CLUTTER = re.compile(r"\.(?!z(array|attrs|group)$).*|.*(_log\.txt|\.log|\.pyc)|__pycache__|Thumbs\.db")
_MOST_HASHED_BYTES = 1 << 28  # past this, reading a file again would cost more than a needless rerun is likely to


def signature(path: str, kind: Kind = "tree", without: os.PathLike[str] | None = None) -> str:
    try:
        if kind == "file":
            return signature_of(os.stat(path))
        if kind == "listing":
            return digest(_members(path))
        if kind == "series":
            return digest(sorted(fnmatch.filter(_members(os.path.dirname(path)), os.path.basename(path))))
        if kind == "link":
            return os.path.relpath(os.path.realpath(path), path)
    except OSError:
        return ABSENT
    passed = {
        (status.st_dev, status.st_ino) for status in ([os.stat(without)] if without and os.path.isdir(without) else [])
    }
    files = [(name, status and signature_of(status)) for name, status in _walk(path, "", passed)]
    return ABSENT if files == [("", None)] else digest(files)


class Contents:
    """Hashes each state of a file once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], str] = {}

    def of(self, path: str, kind: Kind, seen: str) -> str:
        """What the path held when it had the signature `seen`."""
        if kind not in ("file", "tree") or seen == ABSENT:
            return seen
        if (path, seen) not in self._known:
            content = CHANGED
            with suppress(OSError):
                files = [(name, status.st_size) for name, status in _walk(path, "", set()) if status]
                if sum(size for _, size in files) > _MOST_HASHED_BYTES:
                    content = seen
                elif kind == "file":
                    content = hash_file(path)
                else:
                    content = digest([(name, hash_file(path + name)) for name, _ in files])
            self._known[path, seen] = content if _is_as_seen(path, kind, seen) else CHANGED
        return self._known[path, seen]


def _is_as_seen(path: str, kind: Kind, seen: str) -> bool:
    """conda and uv share a package's files by hard links, and each new link moves the change time alone."""
    with suppress(OSError):
        if kind == "file" and (status := os.stat(path)).st_nlink > 1:
            return signature_of(status).rpartition(":")[0] == seen.rpartition(":")[0]
    return signature(path, kind) == seen


def _members(folder: str) -> list[str]:
    return sorted(name for name in os.listdir(folder) if not _CLUTTER.fullmatch(name))


def _walk(top: str, name: str, visited: set[tuple[int, int]]) -> Iterator[tuple[str, os.stat_result | None]]:
    try:
        status = os.stat(top + name)
        if stat.S_ISREG(status.st_mode):
            yield name, status
        elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
            visited.add((status.st_dev, status.st_ino))
            for member in _members(top + name):
                yield from _walk(top, f"{name}/{member}", visited)
    except OSError:
        yield name, None
