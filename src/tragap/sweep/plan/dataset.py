"""One dataset of the config: its movies, and what may run on them."""

from pathlib import Path

from ..._util.naming import PERFECT, POINT_STITCHER, thinned_name
from ..._util.problems import InputError, within
from ...io import challenge
from ...io.layouts import open_tracking
from ...measures.catalog import MEASURES
from ...measures.rules import Rules
from ...tracks.points import Points
from ...tracks.thinning import check_every, first_frame
from ..config.programs import has_own_masks, is_run
from ..config.resolve import trackers_of
from ..config.schema import Config
from ..records import PlannedMovie, Tracked
from ..sources import Source
from ..tasks import Scoring
from .inputs import DatasetFiles, reading_options
from .programs import Runnable, runnable
from .rules import rule_of
from .sizes import Sizes

_FOR_VERDICTS = ("division_f1", "tra_bridged")


class Dataset(DatasetFiles):
    """`programs` is keyed by name, and by whether that is a tracker's."""

    def __init__(self, name: str, config: Config, root: Path, sizes: Sizes, trackers: dict[str, Runnable]) -> None:
        super().__init__(name, config["datasets"][name], root)
        self.config, self.sizes = config, sizes
        self.programs = {(key, True): trackers[key] for key in trackers_of(config, name) if key in trackers}
        for key, keys in self.keys["segmentations"].items():
            if is_run(keys):
                where = f"{self.where}.segmentations.{key}"
                self.programs[key, False] = runnable(where, key, keys, rule_of(keys, key, name), root)
        for program in self.programs.values():
            if "images" in program.needs and "images" not in self.keys:
                raise InputError(f"{self.where}: has no images, which {program.name} needs")
        self._matching = {
            key: self.keys[key] for key in ("matcher", "radius", "voxel_size", "sparse") if key in self.keys
        }
        with within(self.where):
            self._rules = Rules(**self._matching, border=self.keys.get("border", 0))
        self._annotations = {movie: self.annotations(movie) for movie in self.movies}
        self._sources: dict[tuple[int, str], Source] = {}

    def planned_movies(self) -> list[PlannedMovie]:
        return [self._planned(movie, every) for every in self.keys["every"] for movie in self.movies]

    def trackers(self, every: int) -> Config:
        """One that brings its own masks can be given fewer frames only through `{images}`."""
        return {
            name: keys
            for name, keys in trackers_of(self.config, self.name).items()
            if every == 1 or not has_own_masks(keys) or (is_run(keys) and "images" in self.programs[name, True].needs)
        }

    def masks(self, source: Config, owner: Config, movie: str) -> Source:
        if (id(source), movie) not in self._sources:
            self._sources[id(source), movie] = self.source(source, movie, self.reading(owner)["missing_frames"])
        return self._sources[id(source), movie]

    def reading(self, keys: Config) -> Config:
        return reading_options(keys, self.keys["missing_frames"])

    def check_inputs(self, program: Runnable, segmentations: list[Tracked]) -> None:
        """Point truth leaves a tracker of masks without the perfect segmentation, but it must fit all the rest."""
        points = [given for given in segmentations[1:] or segmentations if not given.has_masks]
        if points and "masks" in program.needs:
            what = "the truth" if points[0].segmentation == PERFECT else f"the segmentation {points[0].segmentation}"
            raise InputError(
                f"config.trackers.{program.name}: needs masks, but in {self.name} {what} is points; "
                "make it a linker of detections alone, or list the datasets that it runs on under datasets"
            )

    def check_pairing(self, truth_has_masks: bool | None, result_has_masks: bool | None) -> None:
        if result_has_masks is False and POINT_STITCHER in trackers_of(self.config, self.name):
            raise InputError(f"config.trackers: the name {POINT_STITCHER!r} is taken; choose another")
        if truth_has_masks is not None and result_has_masks is not None:
            with within(self.where):
                self._rules.matcher_for(truth_has_masks, result_has_masks)

    def _planned(self, movie: str, every: int) -> PlannedMovie:
        inputs, config = dict(self._annotations[movie]), self.config
        size = self.sizes.of(truth := inputs["truth"])
        if not self.keys["segmentations"] and not any(map(has_own_masks, self.trackers(1).values())):
            self.check_pairing(size.has_masks, size.has_masks)
        if size.has_masks is False and "outlines" in inputs:
            raise InputError(
                f"{self.where}.outlines: has no effect, since the truth is points; give it as a segmentation"
            )
        if every > 1 and size.has_masks is not None:
            check_every(f"{self.where}.every, movie {movie}", every, size.frames or _span(truth))
        named = None if "border" in self.keys or size.has_masks is False else challenge.dataset_of(truth.path)
        border = self.keys.get("border", challenge.border_of(truth.path) if named else 0)
        metrics = [*config["metrics"], *(name for name in (config["rank_by"], *_FOR_VERDICTS) if name in MEASURES)]
        scoring = Scoring(config["convention"], config["weights"], metrics, self._matching | {"border": border})
        name = thinned_name(self.name, every)
        return PlannedMovie(name, movie, inputs, every, scoring, named.name if named else "", self.keys.get("markers"))


def _span(truth: Source) -> int:
    """The frames of a table, which has no header that tells them."""
    try:
        points = open_tracking(truth.path, **truth.options).masks
    except InputError:
        return 1 << 30  # its job will say what is wrong with it
    return int(points.frame.max(initial=0)) + 1 - first_frame(points) if isinstance(points, Points) else len(points)
