"""What a user's Python files import, found without running them."""

import ast
import os
import sys
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path


def files_of(module: str, beside: Path | None = None) -> list[Path]:
    """The source of the whole package that holds a module."""
    return [path for place in _places(module, beside) for path in _sources(place)]


def follow(files: list[Path]) -> tuple[list[Path], list[str]]:
    """The files with all the user's own code that they lead to, and the releases of the libraries that it imports."""
    found, libraries = list(dict.fromkeys(files)), set()
    seen = set(found)
    for file in found:  # which grows
        for place in (place for name in _imported(file) for place in _places(name, file.parent)):
            if _is_installed(place):
                libraries |= {record.name for record in place.parent.glob(f"{place.stem}-*.dist-info")}
            elif place not in seen:
                found += [path for path in _sources(place) if path not in seen]
                seen.update(found, [place])
    return found, sorted(libraries)


def _imported(file: Path) -> list[str]:
    names = set()
    if file.suffix == ".py" and not _is_installed(file):
        with suppress(OSError, SyntaxError, ValueError):  # the job will say what is wrong with it
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    names |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    names.add(node.module)
    # tragap has a fingerprint of its own.
    return sorted({name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"tragap"})


def _places(module: str, beside: Path | None) -> list[Path]:
    top, folders = module.partition(".")[0], [os.path.abspath(beside or "."), os.getcwd(), *sys.path]
    found = PathFinder.find_spec(top, folders)
    if found is None and top.isidentifier() and top not in sys.modules:
        found = find_spec(top)  # an editable install
    if found and found.submodule_search_locations:
        return [Path(folder) for folder in found.submodule_search_locations]
    return [Path(found.origin)] if found and found.has_location and found.origin else []


def _sources(place: Path) -> list[Path]:
    return sorted(place.rglob("*.py")) if place.is_dir() else [place]


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
