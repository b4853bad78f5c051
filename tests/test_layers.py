"""Data flows one way: no folder imports one above it."""

import ast
from importlib.util import resolve_name

from helpers import ROOT

LAYERS = [
    *("_util", "pixels", "tracks", "measures", "io", "simulation", "trackers", "sweep"),
    *("analysis", "report", "workflow"),
]
PACKAGE = ROOT / "src/tragap"


def imports():
    """Each file with the layer that it is in and one that it imports. The public calls and commands are on top."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                for name in (f"{module}.{alias.name}".split(".") for alias in node.names):
                    if name[0] == "tragap" and name[1] != "__version__":
                        yield str(path.relative_to(PACKAGE)), parts[1], name[1]


def test_no_folder_imports_one_above_it():
    def height(layer):
        return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)

    found = list(imports())
    assert {layer for _, layer, _ in found} >= set(LAYERS)
    assert [(path, target) for path, layer, target in found if height(target) > height(layer)] == []


def test_what_follows_the_rows_knows_no_plan_or_store():
    later = [(path, target) for path, layer, target in imports() if layer in ("analysis", "report")]
    assert later
    assert [(path, target) for path, target in later if target in ("sweep", "trackers")] == []
