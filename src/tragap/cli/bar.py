"""A progress bar, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..pixels.movie import progress


@contextmanager
def frames_bar(total: int) -> Iterator[None]:
    """Counts the frames that are read inside the block, once that has taken half a second."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="frame", delay=0.5, leave=False) as bar:
        token = progress.set(bar.update)
        try:
            yield
        finally:
            progress.reset(token)
