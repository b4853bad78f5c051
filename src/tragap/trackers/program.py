"""An outside program: how it is started, and what tells it from another."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from .._util.digests import digest
from . import command, conda
from .guest.tragap_accesses import is_system, is_within

STOPPED = "stopped from outside (out of memory, a time limit)"
_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "NUMEXPR_MAX_THREADS"),
    *("ZARR_THREADING__MAX_WORKERS", "BLOSC_NTHREADS"),
)
_OF_THE_JOB = ("SLURM_", "CUDA_VISIBLE_DEVICES", "TMPDIR", "PWD", "OLDPWD", "PYTHONPATH", "PATH", *_THREAD_LIMITS)


class Timing(Struct, frozen=True):
    seconds: float
    cpu_seconds: float
    peak_mb: float

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> Timing:
        peak_mb = facts["peak"] / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return cls(round(facts["seconds"], 4), round(facts["cpu_seconds"], 4), round(peak_mb, 1))


class Program(Struct, frozen=True):
    kind: Literal["function", "linker", "command"]
    text: str  # `file.py:name`, `package.module:name`, or a command line
    builtin: str = ""  # its name, which unlike its file's path is the same in every installation
    python: str | None = None
    conda_prefix: str | None = None
    depends: tuple[str, ...] = ()
    timeout: float | None = None
    memory_mb: float | None = None

    @property
    def interpreter(self) -> str:
        return (
            os.path.abspath(f"{self.conda_prefix}/bin/python") if self.conda_prefix else self.python or sys.executable
        )

    def environment(self, threads: int) -> dict[str, str]:
        """In a Python of its own, a command's `python` and scripts are that one's."""
        variables = dict(os.environ) | (conda.activation(Path(self.conda_prefix)) if self.conda_prefix else {})
        variables.pop("PYTHONPYCACHEPREFIX", None)  # bytecode there would be read in place of its source, unnoticed
        return variables | {"PATH": self._path(variables)} | thread_limits(threads)

    def _path(self, variables: Mapping[str, str]) -> str:
        own = [os.path.dirname(self.interpreter)] if self.interpreter != sys.executable else []
        return os.pathsep.join([*own, variables.get("PATH", os.defpath)])

    def identity(self) -> str:
        """All that decides which files it will read. What they hold is recorded when it runs."""
        libraries = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
        facts = [
            self.kind,
            self.builtin or self.text,
            self.python or "",
            os.path.basename(self.conda_prefix or ""),
            *self.depends,
        ]
        facts += [os.path.abspath(path) for path in libraries if not os.path.isdir(f"{path}/tragap/trackers")]
        if self.kind == "command":
            names = [name for name in command.variables(self.text) if not name.startswith(_OF_THE_JOB)]
            facts += [*(os.environ.get(name, "") for name in names), *self._on_path()]
        return digest([_wherever(fact) for fact in facts])

    def _on_path(self) -> Iterator[str]:
        path = self._path(os.environ)
        for word, _ in command.words(self.text, {}):
            found = "/" not in word and not self.conda_prefix and shutil.which(word, path=path)
            if found and not is_system(found):
                yield found


def thread_limits(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_LIMITS, str(threads))


def _wherever(text: str) -> str:
    """The same for a project that has moved, and for another environment that tragap is installed in."""
    for name, place in (("prefix", sys.prefix), ("here", os.getcwd())):
        if is_within(text, [place]):
            return f"{{{name}}}{text[len(place) :]}"
    return text
