"""A tracker or segmenter of the config as a program, checked against this machine."""

import ast
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..._util.digests import digest
from ..._util.problems import InputError, reading
from ...trackers import command, conda
from ...trackers.builtin import BUILTINS
from ...trackers.program import Program
from .. import layout
from ..config.programs import settings
from ..config.schema import Config
from ..jobs.records import EnvironmentJob
from .rules import Rule


@dataclass(eq=False)
class Runnable:
    name: str
    keys: Config
    rule: Rule
    program: Program
    identity: str
    environment: EnvironmentJob | None
    settings: list[Config]
    needs: set[str]  # of `masks` and `images`, as far as can be told without running it

    @property
    def files(self) -> list[str]:
        """Those that the config itself names."""
        code = [] if self.program.kind == "command" else [self.program.text.rpartition(":")[0]]
        return [os.path.expanduser(path) for path in (*code, *self.program.depends)]


def runnable(where: str, name: str, keys: Config, rule: Rule, root: Path) -> Runnable:
    for listed in keys.get("depends", ()):
        if not Path(listed).expanduser().exists():
            raise InputError(f"{listed}: is listed under depends, but does not exist")
    if "builtin" in keys:
        keys = _as_file(where, keys) | keys
    (kind,) = (kind for kind in ("function", "linker", "command") if kind in keys)
    environment = _environment(f"{where}.conda", keys["conda"]) if "conda" in keys else None
    program = Program(
        kind,
        keys[kind],
        keys.get("builtin", ""),
        python=_python(f"{where}.python", keys["python"]) if "python" in keys else None,
        conda_prefix=str(root / environment.prefix) if environment else None,
        depends=tuple(map(os.path.expanduser, keys.get("depends", ()))),
        timeout=keys.get("timeout"),
        memory_mb=keys.get("memory_mb"),
    )
    grid = settings(keys)
    return Runnable(name, keys, rule, program, program.identity(), environment, grid, _needs(program, set(grid[0])))


def _as_file(where: str, keys: Config) -> Config:
    builtin = BUILTINS[keys["builtin"]]
    written: Config = {builtin.kind: f"{builtin.file}:{builtin.entry}"}
    if keys.keys() & {"python", "conda"}:
        return written
    if builtin.conda:
        return written | {"conda": str(builtin.conda)}
    if builtin.library and not find_spec(builtin.library):
        raise InputError(f"{where}: needs {builtin.library}; install it with: {builtin.install}")
    return written


def _python(where: str, given: str) -> str:
    """An interpreter, or the folder of its environment. A link stays one, since a venv's Python is a link."""
    path = os.path.expanduser(given)
    if not (found := shutil.which(f"{path}/bin/python" if os.path.isdir(path) else path)):
        raise InputError(f"{where}: {given} is no Python that can be run; give a path such as venv/bin/python")
    return os.path.abspath(found)


def _environment(where: str, file: str) -> EnvironmentJob:
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{where}: {file} is no environment file; for an environment that exists, use python instead")
    if not conda.find_conda():
        raise InputError(f"{where}: needs conda, mamba or micromamba on PATH, to create the environment of {path}")
    with reading(path):
        text = path.read_bytes()
        listed = [path.parent / os.fsdecode(name) for name in re.findall(rb"-\s+-r\s*(?:file:)?(\S+)", text)]
        name = digest([text, *(other.read_bytes() for other in listed if other.is_file())])
    what = f"Creating the conda environment of {file}"
    return EnvironmentJob(
        rule="conda_environment", what=what, conda_file=str(path), prefix=f"{layout.ENVIRONMENTS}/{name}"
    )


def _needs(program: Program, params: set[str]) -> set[str]:
    if program.kind == "command":
        asked = command.placeholders(program.text)
        return {need for need, placeholder in (("masks", "input"), ("images", "images")) if placeholder in asked}
    needs = {"masks"} if program.kind == "function" else set()
    return needs | ({"masks", "images"} & _required_parameters(program.text) - params)


def _required_parameters(reference: str) -> set[str]:
    """Those after the first. Importing the tracker is its job's work, so its source is only read."""
    place, _, name = reference.rpartition(":")
    path = Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py").expanduser()
    with suppress(OSError, SyntaxError, ValueError):  # the job will say what is wrong with it
        for node in reversed(ast.parse(path.read_bytes()).body):
            if isinstance(node, ast.FunctionDef) and node.name == name and not node.decorator_list:
                signature, ordered = node.args, [*node.args.posonlyargs, *node.args.args]
                keywords = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
                required = ordered[1 : len(ordered) - len(signature.defaults)]
                return {given.arg for given in (*required, *(given for given, default in keywords if not default))}
    return set()
