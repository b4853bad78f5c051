"""Fetches a dataset's `url` and unpacks it, once."""

import io
import re
import shutil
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
            _unpack_tar(url, tar, folder)
    else:
        with zipfile.ZipFile(file) as archive:
            size = 0
            for entry in archive.infolist():
                _check(url, entry.filename, size := size + entry.file_size)
            archive.extractall(folder)


def _unpack_tar(url: str, tar: tarfile.TarFile, folder: Path) -> None:
    """tarfile's own safe filter is missing before Python 3.11.4. Links come last, so nothing is written through one."""
    size, links = 0, []
    for member in tar:
        _check(url, member.name, size := size + member.size)
        path = folder / member.name
        (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
        if member.issym():
            links.append(member)
        elif member.isfile() or member.islnk():
            with tar.extractfile(member) or io.BytesIO() as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
    for member in links:
        (folder / member.name).symlink_to(member.linkname)
    for member in links:
        if not (folder / member.name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{url}: the link {member.name} leads outside the destination")


def _check(url: str, member: str, size_so_far: int) -> None:
    limits.check(url, size_so_far, limits.UNPACKED_BYTES, "bytes unpacked")
    if (path := PurePosixPath(member)).is_absolute() or ".." in path.parts:
        raise InputError(f"{url}: {member} would unpack outside its folder")
