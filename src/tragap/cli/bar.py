"""A progress bar, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..pixels.movie import Movie, progress


@contextmanager
def frames_bar(*sources: object) -> Iterator[None]:
    """Counts the frames that are read inside the block, once that has taken half a second.

    sources: each is read once, if it is a movie.
    """
    total = sum(len(source) for source in sources if isinstance(source, Movie))
    if not total or not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="frame", delay=0.5, leave=False) as bar:
        token = progress.set(bar.update)
        try:
            yield
        finally:
            progress.reset(token)
