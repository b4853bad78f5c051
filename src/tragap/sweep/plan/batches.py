"""How many tasks share a job, and the memory and time that the job asks for.

Starting a job costs a quarter of a second here, a tracker's imports seconds, and a cluster's queue a minute or more.
`cores` is how many the jobs are spread over. It is 0 on a cluster, where they are packed instead.
"""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

from .programs import Runnable
from .sizes import Size

_WORTH_A_JOB = 2e7  # pixels, which take about as long to measure as a job takes to start
_MOST_MEASURED = 5e9
_LEAST_RUN, _MOST_RUN = 1e7, {True: 5e8, False: 2e9}  # by whether the job goes to a cluster
_MOST_MINUTES = 240  # so that a job of several runs fits the queues that one run would


def split[Item](items: Sequence[Item], sizes: Sequence[Size], cores: int, program: Runnable | None) -> list[list[Item]]:
    """Runs of a program, or else measuring."""
    if program:
        return _split_runs(items, sizes, cores, program)
    weights = [size.weight for size in sizes]
    return _cut(items, weights, _MOST_MEASURED, min(cores, ceil(sum(weights) / _WORTH_A_JOB)))


def _split_runs[Item](items: Sequence[Item], sizes: Sequence[Size], cores: int, program: Runnable) -> list[list[Item]]:
    most, keys = _MOST_RUN[not cores], program.keys
    runs = keys.get("runs_per_job")
    if not runs and not cores and "runtime" in program.rule.given:  # which is the time of one run
        runs = 1
    if runs:
        return _cut(items, [1] * len(items), runs, 0)
    least = max(_LEAST_RUN, 0 if cores else most * keys.get("timeout", 0) / 60 / _MOST_MINUTES)
    weights = [max(least, size.weight) for size in sizes]
    return _cut(items, weights, most, cores // program.rule.threads)


def _cut[Item](items: Sequence[Item], weights: Sequence[float], most: float, parts: int) -> list[list[Item]]:
    """Consecutive items, in `parts` about equal batches or in as many more as keep each within `most`."""
    total, places, passed = sum(weights), [], 0.0
    if parts * most >= total:
        for weight in weights:
            places.append(int((passed + weight / 2) * parts / total))
            passed += weight
    else:
        for weight in weights:
            is_full = bool(places) and passed + weight > most
            places.append((places[-1] if places else 0) + is_full)
            passed = weight if is_full else passed + weight
    return [[item for _, item in batch] for _, batch in groupby(zip(places, items, strict=True), lambda pair: pair[0])]


def requests(sizes: Sequence[Size], program: Runnable | None = None) -> dict[str, int]:
    # A few 64-bit frames, and tables for a cell in every few hundred pixels.
    per_pixel = 16.5 if program else 0.5  # a program may hold the whole movie several times over
    memory = (1000 if program else 500) + max(24 * size.frame_pixels + per_pixel * size.weight for size in sizes) / 1e6
    minutes = 5 + sum(size.weight for size in sizes) / 2e9
    if program and "timeout" in program.keys:
        minutes += len(sizes) * program.keys["timeout"] / 60
    elif program:
        minutes += 28 + sum(2 + size.weight / 1e8 for size in sizes)
    return {"mem_mb": ceil(memory), "minutes": ceil(minutes)}
