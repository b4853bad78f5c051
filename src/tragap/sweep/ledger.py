"""Which files among the user's in the output folder are tragap's. Only those are ever deleted."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from .._util import atomic
from . import layout
from .store import Store

_IN_FOLDERS = re.compile(r"mask[0-9]{3,}\.tif|res_track\.txt|(tracks|detections)\.csv")


class Ledger:
    """A name that ends in a slash claims the frames and tables in that folder."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def names(self) -> set[str]:
        names = self._store.load(layout.WRITTEN, list[str]) or ()
        return {name for name in names if not os.path.isabs(name) and ".." not in name.split("/")}

    def claim(self, names: Iterable[str]) -> None:
        """Before the files are made."""
        self._store.save(layout.WRITTEN, sorted({*self.names(), *names}))

    def remove(self, is_unwanted: Callable[[str], bool]) -> None:
        names = self.names()
        unwanted = set(filter(is_unwanted, names))
        for name in unwanted:
            with suppress(OSError):
                if name.endswith("/"):
                    _empty(self._store.root / name)
                    (self._store.root / name).rmdir()
                else:
                    (self._store.root / name).unlink()
                for parent in list(Path(name).parents)[:-1]:
                    (self._store.root / parent).rmdir()
        self._store.save(layout.WRITTEN, sorted(names - unwanted))

    def fill(self, name: str, write: Callable[[Path], None]) -> None:
        """Replace a claimed folder's frames and tables. Whatever else a user has put in it stays."""
        folder = self._store.root / name
        with atomic.temporary(self._store.scratch) as draft:
            write(draft)
            folder.parent.mkdir(parents=True, exist_ok=True)
            if not folder.exists():
                os.rename(draft, folder)
                return
            _empty(folder)
            for file in sorted(draft.iterdir()):
                os.replace(file, folder / file.name)


def _empty(folder: Path) -> None:
    for file in folder.iterdir():
        if _IN_FOLDERS.fullmatch(file.name):
            file.unlink()
