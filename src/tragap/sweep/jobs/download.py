"""Fetches a dataset's `url` and unpacks it, once."""

import re
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlparse

from ..._util import atomic, limits
from ..._util.problems import InputError, describe, reading

_ARRAY_ARCHIVES = (".npz", ".trk", ".trks")


def without_secrets(url: str) -> str:
    parts = urlparse(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def fetch(url: str, sha256: str | None, target: Path, scratch: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")  # it would print the whole URL
    parts, shown = urlparse(url), without_secrets(url)
    name = PurePosixPath(unquote(parts.path)).name.strip(".") or "download"
    with atomic.writing(target, scratch) as draft, atomic.temporary(scratch) as folder:
        try:
            file = Path(pooch.retrieve(url, sha256 and sha256.lower(), name, folder, progressbar=True))
        except (OSError, ValueError) as error:
            cause = re.sub(r"\?\S+|(?<=://)\S*@", "", describe(error))
            raise InputError(f"{shown}: cannot be downloaded ({cause})") from error
        draft.mkdir()
        with reading(shown):
            _unpack(shown, file, draft)


def _unpack(url: str, file: Path, folder: Path) -> None:
    if file.suffix in _ARRAY_ARCHIVES or not (
        file.suffix == ".zip" or zipfile.is_zipfile(file) or tarfile.is_tarfile(file)
    ):
        file.rename(folder / file.name)
    elif file.suffix != ".zip" and tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            size = 0
            for member in tar:
                _check(url, member.name, size := size + member.size)
                tar.extract(member, folder, filter="data")
    else:
        with zipfile.ZipFile(file) as archive:
            size = 0
            for entry in archive.infolist():
                _check(url, entry.filename, size := size + entry.file_size)
            archive.extractall(folder)


def _check(url: str, member: str, size_so_far: int) -> None:
    limits.check(url, size_so_far, limits.UNPACKED_BYTES, "bytes unpacked")
    if (path := PurePosixPath(member)).is_absolute() or ".." in path.parts:
        raise InputError(f"{url}: {member} would unpack outside its folder")
