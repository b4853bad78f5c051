"""Short digests that change when an input does. No pixel is read for them."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .. import __version__
from .._util import bundle
from .._util.problems import InputError
from ..io.layouts import companions
from . import imports
from .config import Config, settings
from .layout import digest

_CLUTTER = re.compile(r"\.(?!z(array|attrs|group)$).*|.*(_log\.txt|\.log|\.pyc)|__pycache__|Thumbs\.db")
_PROGRAM_FILE = re.compile(
    r".+\.(py|sh|r|jl|m|jar|groovy|ijm|js|pl|ya?ml|json|toml|ini|cfg|pth?|ckpt|onnx|safetensors|keras|h5|pkl)",
    re.IGNORECASE,
)
_SMALL_BYTES = 1 << 20


@cache
def of_tragap() -> str:
    """The code itself counts, since two installs from git can bear one version number."""
    files = sorted(path for path in bundle.PACKAGE.rglob("*.*") if path.suffix in (".py", ".html", ".css", ".js"))
    return digest(
        [__version__, *(_content(path) for path in files if "bundled" not in path.relative_to(bundle.PACKAGE).parts)]
    )


def of_data(path: str) -> str:
    """From the names, sizes and modification times of all that is read at a path."""
    places = [Path(path)]
    with suppress(InputError, OSError):  # the job will say what is wrong with it
        places += companions(Path(path))
    return digest([sorted(_listing(str(place), "", set())) for place in places])


def of_program(program: Config) -> str:
    """From the files that a function, command, parameter or `depends` names, and from what those import."""
    words = re.findall(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')|[^\s"'=;|&<>()]+""", program.get("command", ""))
    modules = re.findall(r"\s-m\s+([\w.]+)", program.get("command", ""))
    if place := program.get("function", "").rpartition(":")[0]:
        (words if place.endswith(".py") else modules).append(place)
    words += {value: 0 for params in settings(program) for value in params.values() if isinstance(value, str)}
    files = [path for word in [*words, *" ".join(words).split()] if (path := _program_file(os.path.expanduser(word)))]
    files += [path for module in modules for path in imports.files_of(module)]
    for listed in program.get("depends", ()):
        if not (path := Path(listed).expanduser()).exists():
            raise InputError(f"{listed}: is listed under depends, but does not exist")
        files.append(path)
    sources, libraries = imports.follow(files)
    return digest([[_content(path) for path in sources], libraries])


def _program_file(word: str) -> Path | None:
    if _PROGRAM_FILE.fullmatch(word) and os.path.isfile(word):
        return Path(word)
    return Path(found) if (found := shutil.which(word)) and ("/" in word or _is_script(found)) else None


def _is_script(path: str) -> bool:
    """Compiled programs on PATH, such as python or cp, differ from shell to shell without the tracker changing."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(2) == b"#!"
    return False


def _content(path: Path) -> str:
    """Small files count by content, so that a fresh checkout of the same code reruns nothing."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _SMALL_BYTES:
            return hashlib.sha256(path.read_bytes()).hexdigest()
    return digest(sorted(_listing(str(path), "", set())))


def _listing(path: str, name: str, seen: set[tuple[int, int]]) -> Iterator[tuple[str, int, int]]:
    try:
        status = os.stat(path)
        if not stat.S_ISDIR(status.st_mode):
            yield name, status.st_size, status.st_mtime_ns
        elif (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            for entry in sorted(os.listdir(path)):
                if not _CLUTTER.fullmatch(entry):
                    yield from _listing(f"{path}/{entry}", f"{name}/{entry}", seen)
    except OSError:
        yield name, -1, -1
