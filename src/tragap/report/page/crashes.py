"""The failures as the page tells them: once for each tracker or input, however many runs they took down."""

from pathlib import Path
from typing import NamedTuple

from ..._util.naming import counted
from ..findings import Failure, Findings
from ..words import listed

_LOG_TAIL_BYTES, _MOST_LINES = 1500, 5


class Line(NamedTuple):
    """One error line, with the first run that gave it."""

    note: str
    where: str
    log: Path
    tail: str


class Crash(NamedTuple):
    culprit: str
    extent: str
    lines: list[Line]
    more_lines: int


def crashes(findings: Findings) -> list[Crash]:
    by_culprit: dict[str, list[Failure]] = {}
    for failure in findings.failures:
        is_input = failure.is_truth or failure.what.startswith("the segmentation ")
        trackers = failure.rows["tracker"][failure.rows["role"] != "stitcher"]
        culprit = failure.what if is_input or trackers.empty else trackers.iat[0]
        by_culprit.setdefault(culprit, []).append(failure)
    return [_crash(findings, culprit, failures) for culprit, failures in by_culprit.items()]


def _crash(findings: Findings, culprit: str, failures: list[Failure]) -> Crash:
    movies = {(failure.dataset, failure.movie) for failure in failures}
    extent = f"{counted(len(movies), 'movie')} of {listed(dict.fromkeys(failure.dataset for failure in failures), 3)}"
    tried = {params for key, grid in findings.scores.grids.items() if key.tracker == culprit for params in grid.params}
    if (failed := {params for failure in failures for params in failure.rows["params"]}) < tried:
        extent += f", at {len(failed)} of its {len(tried)} settings"
    first: dict[str, Failure] = {}
    for failure in failures:
        first.setdefault(failure.note, failure)
    lines = [
        Line(note, f"{failure.dataset}, movie {failure.movie}, {failure.what}", log, _tail(log))
        for note, failure in list(first.items())[:_MOST_LINES]
        for log in [Path(findings.sweep.output, failure.log)]
    ]
    return Crash(culprit, extent, lines, len(first) - len(lines))


def _tail(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""
