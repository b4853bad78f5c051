"""One row's tracking beside its truth, restored from the store for error lists and pictures."""

from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from .._util.arrays import Array
from .._util.problems import InputError
from ..io.raw import brightest, open_raw
from ..measures.matched import Matched
from ..pixels.movie import Movie
from ..pixels.runs import Runs
from ..report.sweep import RowKey
from ..sweep.jobs.collecting import Collected
from ..sweep.measured import Measured
from ..sweep.scored import Matcher
from ..sweep.store import Store
from ..sweep.tasks import Done
from ..tracks.thinning import thin
from .tidy import Origin

_OPEN_RESULTS = 16


class StoredResults:
    """The report goes through a movie's trackers one after another, so what they share is held for a while."""

    def __init__(self, store: Store, collected: Collected, origins: dict[RowKey, Origin]) -> None:
        self.store, self.plan, self._outcomes, self._origins = store, collected.plan, collected.outcomes, origins
        self.matcher = lru_cache(_OPEN_RESULTS)(self._matcher)
        self.images = lru_cache(2)(self._images)

    def result(self, key: RowKey) -> StoredResult:
        return StoredResult(self, self._origins[key])

    def stored(self, task: str) -> str:
        done = self._outcomes[task]
        assert isinstance(done, Done)
        return done.file

    def _matcher(self, movie: int, measured: str) -> Matcher:
        return Matcher(Measured(self.store.root, self.stored(measured)), self.plan.movies[movie].scoring)

    def _images(self, place: int, shape: tuple[int, ...], first: int) -> Movie:
        movie = self.plan.movies[place]
        images: Movie = open_raw(Path(movie.inputs["images"].path), shape or None)
        return thin(images, movie.every, first)


class StoredResult:
    def __init__(self, results: StoredResults, origin: Origin) -> None:
        self._results, self._tracked, self._setting = results, origin.tracked, origin.stitched_at
        self._movie = results.plan.movies[origin.tracked.movie]

    @cached_property
    def _matcher(self) -> Matcher:
        return self._results.matcher(self._tracked.movie, self._tracked.measured)

    @property
    def measured(self) -> Measured:
        return self._matcher.measured

    @cached_property
    def matched(self) -> Matched:
        if self._setting is not None:
            return self._matcher.detections.stitched(self._setting)
        run, results = self._tracked.run, self._results
        return self._matcher.tracked(
            results.store.root / results.stored(run) if run and self._tracked.is_linked else None
        )

    def truth_runs(self, t: int) -> Runs | None:
        return masks.runs(t) if isinstance(masks := self.measured.truth, Movie) else None

    def result_runs(self, t: int) -> Runs | None:
        return masks.runs(t) if isinstance(masks := self.measured.result, Movie) else None

    def image(self, t: int) -> Array | None:
        if "images" not in self._movie.inputs:
            return None
        images = self._images
        if t >= len(images):
            raise InputError(f"{images.source}: has {len(images)} frames, so none numbered {t}")
        return brightest(images.frame(t), self.measured.tables.truth.centre.shape[1])

    def frame_files(self) -> dict[str, list[str]]:
        facts = self.measured.facts
        found = {"truth": facts.truth.files, "result": facts.result.files}
        if "images" in self._movie.inputs:
            with suppress(InputError):  # which the pictures will tell
                found["images"] = self._images.file_names()
        return {role: names for role, names in found.items() if names}

    @property
    def _images(self) -> Movie:
        tables = self.measured.tables
        shape = max(tables.truth.shape, tables.result.shape, key=len)
        return self._results.images(self._tracked.movie, tuple(shape.tolist()), self.measured.facts.first_frame)
