"""A tracker's `search`: ranges of parameters, and the settings drawn from them.

The draw never looks at a score. A search that learnt from every movie would leak the held-out one.
"""

from collections.abc import Collection, Mapping
from math import floor, isfinite, log10
from typing import Any, TypedDict

from ..._util import limits
from ..._util.problems import InputError, check_choice

TRIALS = 32
_DRAWS_LOG2 = 13  # more draws than trials, since a setting that rounds to an earlier one is passed over


class Range(TypedDict):
    low: float
    high: float
    log: bool
    integer: bool


def resolve_search(where: str, search: Mapping[str, Any], whole: Collection[str] = ()) -> dict[str, Range]:
    """Each `[low, high]` or `{low, high, log, integer}` in its full form. Those named in `whole` are integers."""
    if not isinstance(search, Mapping) or not search:
        raise InputError(f"{where}: must give a range for each parameter, such as {{max_distance: [5, 80]}}")
    return {str(name): _range(f"{where}.{name}", given, name in whole) for name, given in search.items()}


def sample(search: Mapping[str, Range], trials: int = TRIALS) -> list[dict[str, float]]:
    """The first `trials` distinct settings of a seeded Sobol sequence; fewer if the ranges hold no more."""
    from scipy.stats import qmc

    limits.check("trials", trials, limits.GRID_SETTINGS, "settings")
    names, settings = sorted(search), {}
    for point in qmc.Sobol(len(names), seed=0).random_base2(_DRAWS_LOG2).tolist():
        values = tuple(_value(search[name], share) for name, share in zip(names, point, strict=True))
        settings[values] = dict(zip(names, values, strict=True))
        if len(settings) == trials:
            break
    return list(settings.values())


def _range(where: str, given: Any, whole: bool) -> Range:
    if isinstance(given, list | tuple) and len(given) == 2:
        given = {"low": given[0], "high": given[1]}
    if not isinstance(given, Mapping):
        cause = "the range is empty" if given in (None, [], ()) else f"{given!r} is no range"
        raise InputError(f"{where}: {cause}; write [low, high], or list single values under params")
    for key in given:
        try:
            check_choice("key", key, Range.__annotations__)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    for flag in ("log", "integer"):
        if not isinstance(given.get(flag, False), bool):
            raise InputError(f"{where}.{flag}: must be true or false, not {given[flag]!r}")
    log, integer = given.get("log", False), given.get("integer", False) or whole
    low, high = (_end(where, given, end, integer) for end in ("low", "high"))
    if low > high:
        raise InputError(f"{where}: the range is reversed: low is {low:g}, and high {high:g}")
    if low == high:
        raise InputError(f"{where}: the range from {low:g} to {high:g} is empty; give a fixed value under params")
    if log and low <= 0:
        raise InputError(f"{where}: a log range must start above 0, not at {low:g}")
    return Range(low=low, high=high, log=log, integer=integer)


def _end(where: str, given: Mapping[str, Any], end: str, integer: bool) -> float:
    if end not in given:
        raise InputError(f"{where}: the range has no {end}")
    try:
        value = float(str(given[end]))  # YAML takes 1e-3 for text
    except ValueError:
        value = float("nan")
    if not isfinite(2 * value):  # so that the width is finite too
        raise InputError(f"{where}: {end} must be a finite number, not {given[end]!r}")
    if integer and not value.is_integer():
        raise InputError(f"{where}: {end} must be a whole number, not {value:g}")
    return int(value) if integer else value


def _value(bounds: Range, share: float) -> float:
    """The value that lies `share` of the way through a range."""
    low, high = bounds["low"], bounds["high"]
    top = high + 1 if bounds["integer"] else high  # the last whole number gets a stretch of its own, like the others
    value = low ** (1 - share) * top**share if bounds["log"] else low + share * (top - low)
    if bounds["integer"]:
        value = floor(value)
    else:  # a thousand steps or more across the range, and on a log scale three digits of the value
        step = min((high - low) / 1000, value / 100) if bounds["log"] else (high - low) / 1000
        value = round(value, -floor(log10(step))) if step else value
    return min(max(value, low), high)
