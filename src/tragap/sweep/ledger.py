"""Which files among the user's in the output folder are tragap's. Only those are ever deleted."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from .._util import atomic
from .._util.digests import digest
from . import layout
from .store import Store


class Ledger:
    """A name that ends in a slash claims what `fill` puts in that folder."""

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
                    self._empty(name)
                    (self._store.root / name).rmdir()
                else:
                    (self._store.root / name).unlink()
                for parent in list(Path(name).parents)[:-1]:
                    (self._store.root / parent).rmdir()
        self._store.save(layout.WRITTEN, sorted(names - unwanted))

    def fill(self, name: str, write: Callable[[Path], None]) -> None:
        """Replace what was put in a claimed folder. Whatever else a user has put in it stays."""
        folder = self._store.root / name
        with atomic.temporary(self._store.scratch) as draft:
            write(draft)
            self._empty(name)
            self._store.save(_list_of(name), sorted(os.listdir(draft)))
            folder.parent.mkdir(parents=True, exist_ok=True)
            if not folder.exists():
                os.rename(draft, folder)
                return
            for file in sorted(draft.iterdir()):
                os.replace(file, folder / file.name)

    def _empty(self, folder: str) -> None:
        for name in self._store.load(_list_of(folder), list[str]) or ():
            (self._store.root / folder / os.path.basename(name)).unlink(missing_ok=True)
        atomic.remove(self._store.root / _list_of(folder))


def _list_of(folder: str) -> str:
    """Each folder has its own, since jobs fill them at the same time."""
    return f"{layout.FILLED}/{digest(folder.rstrip('/'))}.json"
