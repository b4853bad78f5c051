"""Outputs that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .problems import InputError


@contextmanager
def writing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A path at which to make a file or folder, which becomes `target` on success.

    It lies beside the target, or in `scratch` on the same file system.
    """
    folder = scratch or target.parent
    for needed in (folder, target.parent):
        needed.mkdir(parents=True, exist_ok=True)
    draft = folder / f".tragap-{os.urandom(6).hex()}.partial"
    try:
        yield draft
        os.replace(draft, target)
    finally:
        remove(draft)


@contextmanager
def temporary(scratch: Path) -> Iterator[Path]:
    """An empty folder in `scratch`, which goes when the block ends."""
    folder = scratch / os.urandom(6).hex()
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        remove(folder)


def write_text(target: Path, text: str, scratch: Path | None = None) -> None:
    with writing(target, scratch) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def refuse_inside(output: Path, *inputs: str | Path | None) -> None:
    place = output.resolve()
    for source in inputs:
        if source and place.is_relative_to(os.path.realpath(source)):
            raise InputError(f"{output}: this would write into the input {source}; choose another place")
