"""Calls a function or a linker, through a worker in the tracker's own Python that imports it once."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .._util import atomic
from .._util.problems import InputError
from ..io.tracking import Tracking
from ..pixels.movie import HeldMovie
from ..tracks import lineage
from ..tracks.claims import Claim
from .guest.tragap_accesses import is_library
from .guest.tragap_packing import pack, unpack
from .process import GUEST, Limits, Process, check_status
from .program import Timing
from .runner import Given, Made, Runner

_EXIT_SECONDS = 5  # for what a tracker does as its process ends


class LoadError(InputError):
    """The program could not even be imported, so every setting would fail alike."""


class _Worker:
    def __init__(self, runner: FunctionRunner, log: Path) -> None:
        program = runner.program
        self._limits = Limits(program.timeout, program.memory_mb)
        self.named = runner.recorder.named((), links=[os.path.expanduser(program.text.rpartition(":")[0])])
        (incoming, self._requests), (self._replies, outgoing) = os.pipe(), os.pipe()
        command = [
            program.interpreter,
            "-u",
            str(GUEST / "tragap_worker.py"),
            program.text,
            str(incoming),
            str(outgoing),
        ]
        self.process: Process = runner.start(command, log, [incoming, outgoing])
        os.close(incoming)
        os.close(outgoing)
        self.shared: list[Any] = []  # the accesses that every call inherits
        self.wishes: dict[str, bool] | None = None

    def ask(self, request: Any = None) -> Any:
        """Send a request, if any, and wait for the next reply."""
        if request is not None:
            with suppress(BrokenPipeError):  # how it ended is told below
                os.write(self._requests, json.dumps(request).encode() + b"\n")
        if self.process.wait_for(self._replies, self._limits) and (line := os.read(self._replies, 1 << 20)):
            return json.loads(line)
        self.process.finish(self._limits)
        return {"status": 0, "is_last": True}

    def stop(self, grace_seconds: float) -> None:
        os.close(self._requests)
        with suppress(InputError):
            self.process.wait_for(None, Limits(grace_seconds))
        self.process.stop()
        os.close(self._replies)


class FunctionRunner(Runner):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._worker: _Worker | None = None
        self._files: dict[str, tuple[Given, Path]] = {}
        self._libraries: tuple[list[Any], list[Any]] = ([], [])

    def close(self, grace_seconds: float = _EXIT_SECONDS) -> None:
        if self._worker:
            self._worker.stop(grace_seconds)
        self._worker = None

    def _run(self, params: Mapping[str, Any], given: Given, log: Path, folder: Path) -> Made:
        try:
            worker = self._worker = self._worker or _Worker(self, log)
            wished = [name for name in self._wishes(worker, given) if name not in params]
            images = [given.images_path] if given.images_path and "images" in wished else []
            before = worker.named + self._named(params, images)
            own_log = os.path.abspath(log)
            worker.ask(self._request(params, given, wished) | {"log": own_log, "folder": str(folder)})
            accesses = worker.shared + worker.process.new_accesses()
            # Were the log handed on, the record of each call would list those of all before it.
            worker.shared = [access for access in accesses if access[0] != own_log]
            end = worker.ask({})
            accesses += worker.process.new_accesses()
        except BaseException:
            self.close(grace_seconds=0.001)
            raise
        if end["is_last"]:
            self.close()
        check_status(worker.process.what, end["status"])
        if not (folder / "outcome.json").exists():
            raise InputError(f"{worker.process.what} ended its process without returning")
        if "cause" in (facts := json.loads((folder / "outcome.json").read_bytes())):
            raise InputError(facts["cause"])
        used = [name for name in ("images", "voxel_size") if name in (worker.wishes or {})]
        used += ["voxel_size"] if "spacing" in wished else []
        return Made(self._returned(folder), Timing.of(facts), self._reads(accesses, before), sorted(set(used)))

    def _wishes(self, worker: _Worker, given: Given) -> list[str]:
        """What the signature names, and there is to give."""
        if worker.wishes is None:
            if "wishes" not in (loaded := worker.ask()):
                raise LoadError(loaded.get("cause", f"{worker.process.what} ended its process while it was imported"))
            worker.wishes = loaded["wishes"]
        lacking = {"images": not given.images_path, "masks": given.masks is None}
        # `spacing` is also a usual name for a pixel's size, so a default of the tracker's own is not overridden.
        is_default_kept = {"spacing": True, "voxel_size": given.voxel_size is None}
        return [
            name
            for name, is_required in worker.wishes.items()
            if not lacking.get(name) and (is_required or not is_default_kept.get(name))
        ]

    def _request(self, params: Mapping[str, Any], given: Given, wished: list[str]) -> dict[str, Any]:
        first = "detections" if self.program.kind == "linker" else "masks"
        small = {"spacing": given.spacing, "voxel_size": lambda: list(given.voxel_size or [1.0] * given.axes)}
        return {
            "inputs": {name: str(self._file(name, given)) for name in (first, *wished) if name not in small},
            "shape": given.masks.shape if given.masks is not None else [],
            "params": {name: small[name]() for name in wished if name in small} | dict(params),
        }

    def _file(self, name: str, given: Given) -> Path:
        """Written once for all settings. A new movie gets a new name, which tells the worker to load it."""
        if name in self._files and self._files[name][0] is not given:
            atomic.remove(self._files.pop(name)[1])
        if name not in self._files:
            path = self.scratch / f"{name}-{os.urandom(4).hex()}"
            if name == "masks":
                pack(path, given.masks or ())
            elif name == "detections":
                with path.open("wb") as file:
                    np.savez(file, allow_pickle=False, **given.detections())
            else:
                _save_stack(path, given.images())
            self._files[name] = given, path
        return self._files[name][1]

    def _returned(self, folder: Path) -> Any:
        if self.program.kind == "linker":
            return np.load(folder / "edges.npy")
        source = "the function's lineage"
        parents = lineage.from_pairs(json.loads((folder / "lineage.json").read_bytes()), source)
        claims = [Claim(source, *pair) for pair in parents.items()]
        return Tracking(HeldMovie(unpack(folder / "frames"), "what the function returned"), parents, claims)

    def _reads(self, accesses: list[Any], before: Any) -> list[Any]:
        """Libraries are thousands of files, and seldom differ from the last call's."""
        parts: tuple[list[Any], list[Any]] = ([], [])
        for access in accesses:
            parts[is_library(access[0])].append(access)
        if parts[1] != self._libraries[0]:
            self._libraries = parts[1], self.recorder.reads(parts[1])
        return self._libraries[1] + self.recorder.reads(parts[0], before, self.program.depends)


def _save_stack(path: Path, frames: Any) -> None:
    """A frame at a time, since raw movies are large."""
    first = frames[0]
    with path.open("wb") as file:
        header = {"descr": np.lib.format.dtype_to_descr(first.dtype), "fortran_order": False}
        np.lib.format.write_array_header_1_0(file, header | {"shape": (len(frames), *first.shape)})
        for t, frame in enumerate(frames):
            if frame.shape != first.shape or not np.can_cast(frame.dtype, first.dtype):
                raise InputError(f"images: frame {t} differs from the first in shape or number type")
            frame.astype(first.dtype, copy=False).tofile(file)
