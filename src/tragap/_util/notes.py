"""Notes on input that can be scored, but may not be what was meant. In Python they are warnings."""

import inspect
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_SHOWN = 20
_PACKAGE = __name__.partition(".")[0]


class InputWarning(UserWarning):
    """The input contradicts itself, such as a lineage its masks. `notes` lists every instance.

    >>> import warnings, tragap
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     _ = tragap.Scorer([[[1, 2]]], {2: 1})
    >>> caught[0].message.notes
    ["the truth's lineage: parent 1 outlives the start of track 2, so they are not linked"]
    """

    notes: Sequence[str] = ()


def warn(notes: Sequence[str]) -> None:
    """One warning for all the notes, at the line that called into tragap."""
    if not notes:
        return
    more = [f"and {len(notes) - _SHOWN:,} more"] if len(notes) > _SHOWN else []
    warning = InputWarning("\n".join([*notes[:_SHOWN], *more]))
    warning.notes = notes
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{_PACKAGE}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


@contextmanager
def printing_notes() -> Iterator[None]:
    """Inside the block, each note is a line on standard error, whatever the filters for warnings say."""
    with warnings.catch_warnings(action="always", category=InputWarning):
        show_other = warnings.showwarning

        def show(message: Warning | str, *where: Any, **more: Any) -> None:
            if isinstance(message, InputWarning):
                print(*(f"tragap: note: {note}" for note in message.notes), sep="\n", file=sys.stderr)
            else:
                show_other(message, *where, **more)

        warnings.showwarning = show
        yield
