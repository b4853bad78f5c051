"""Runs a command, once for each movie and setting."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._util import atomic
from ..io import ctc
from ..io.layouts import open_output
from . import command
from .process import Limits
from .runner import Given, Made, Runner
from .states import signature

_LIKE_A_PATH = re.compile(r"[^{}$\s]*([^{}$\s]/|\.[A-Za-z])[^{}$\s]*")


class CommandRunner(Runner):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._written: dict[str, tuple[Given, str]] = {}

    def _run(self, params: Mapping[str, Any], given: Given, log: Path, folder: Path) -> Made:
        template, program = self.program.text, self.program
        (folder / "output").mkdir(parents=True)
        asked = command.placeholders(template)
        values = {**params, "dataset": given.dataset, "movie": given.movie, "threads": self.threads}
        words = dict(command.words(template, values))
        named = [path for path, to_search in words.items() if not (to_search and self.by_kernel)]
        values |= {"python": program.interpreter, "output": str(folder.resolve() / "output")}
        if "input" in asked:
            values["input"] = self._frames("input", given, given.masks, "mask")
        if given.images_path and "images" in asked:
            named.append(given.images_path)
            thinned = given.images_are_thinned and self._frames("images", given, given.images(), "t")
            values["images"] = thinned or os.path.abspath(given.images_path)
        before = self._named(params, named)
        before += self.recorder.named((), expected=filter(_LIKE_A_PATH.fullmatch, named), links=words)
        process = self.start(command.shell_command(template, values), log)
        try:
            timing = process.finish(Limits(program.timeout, program.memory_mb))
        finally:
            process.stop()
        reads = self.recorder.reads(process.new_accesses(), before, program.depends)
        result = open_output(folder.resolve(), segmentation=given.masks, **given.reading)
        return Made(result, timing, reads, ["images"] if "images" in asked else [])

    def _frames(self, name: str, given: Given, frames: Any, prefix: str) -> str:
        """Written once for all settings, unless one of them changes the files."""
        folder = self.scratch / name
        if self._written.get(name) != (given, signature(str(folder))):
            atomic.remove(folder)
            ctc.write_frames(folder, frames, len(frames), prefix)
            self._written[name] = given, signature(str(folder))
        return str(folder)
