"""A truth and a result that lie in files, with the same face as one row of a sweep."""

from dataclasses import dataclass

from ..._util.arrays import Array
from ...io.raw import brightest
from ...measures.matched import Matched
from ...pixels.movie import Movie
from ...pixels.runs import Runs
from ...tracks.points import Points


@dataclass(frozen=True)
class Pair:
    matched: Matched
    truth: Movie | Points
    result: Movie | Points
    images: Movie | None = None

    def truth_runs(self, t: int) -> Runs | None:
        return self.truth.runs(t) if isinstance(self.truth, Movie) else None

    def result_runs(self, t: int) -> Runs | None:
        return self.result.runs(t) if isinstance(self.result, Movie) else None

    def image(self, t: int) -> Array | None:
        axes = self.matched.tables.truth.centre.shape[1]
        return None if self.images is None else brightest(self.images.frame(t), axes)

    def frame_files(self) -> dict[str, list[str]]:
        sides = {"truth": self.truth, "result": self.result, "images": self.images}
        return {name: side.file_names() for name, side in sides.items() if isinstance(side, Movie)}
