"""The error that a user can mend, and the checks that every layer shares."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the file, frame or key, and the cause."""


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{source}: cannot be read ({describe(error)})") from error


@contextmanager
def within(where: object) -> Iterator[None]:
    """Say where a mistake was made."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def storable(text: str) -> str:
    """With `?` for each byte of a file's name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def describe(error: BaseException) -> str:
    """An exception in one line."""
    if isinstance(error, OSError) and error.strerror:
        return storable(error.strerror + (f": {error.filename}" if error.filename else ""))
    text = storable(" ".join(str(error).split()))
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"


def check_choice(what: str, value: object, choices: Iterable[str]) -> None:
    if value not in (choices := list(choices)):
        raise InputError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")


def check_number(what: str, value: Any, low: float = 0, high: float = float("inf")) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= min(high, 1e300):
        bounds = f"from {low:g} to {high:g}" if high < float("inf") else f"of {low:g} or more"
        raise InputError(f"{what} must be a number {bounds}, not {value!r}")
    return float(value)
