"""The tasks of one movie at one frame interval."""

import json
from typing import Any

from ..._util.digests import digest
from ..._util.file_names import slug
from ..._util.naming import PERFECT
from .. import layout
from ..config.programs import has_own_masks, params_text
from ..records import PlannedMovie, Tracked
from ..sources import Source
from ..tasks import MeasureTask, PerfectTask, RunTask, ScoreTask, Truth
from .dataset import Dataset
from .programs import Runnable
from .rules import has_rule, rule_of
from .work import MEASURE, WRITE_PERFECT, Group, Step, Work

Config = dict[str, Any]


class MoviePlanner:
    def __init__(self, work: Work, dataset: Dataset, movie: PlannedMovie, place: int) -> None:
        self._work, self._dataset, self._movie, self._place = work, dataset, movie, place
        inputs = movie.inputs
        self._truth = Truth(inputs["truth"], inputs.get("outlines"), inputs.get("seg_truth"), movie.every)
        self._size = dataset.sizes.of(inputs["truth"])
        self._tracked: list[Tracked] = []

    def plan(self) -> list[Tracked]:
        perfect = self._perfect()
        segmentations = [perfect]
        for name, keys in self._dataset.keys["segmentations"].items():
            segmentations += self._own_masks(name, keys, is_tracker=False)
        trackers, of_trackers = self._dataset.trackers(self._movie.every), []
        for name, keys in trackers.items():
            if has_own_masks(keys):
                of_trackers += self._own_masks(name, keys, is_tracker=True)
                if "perfect_results" in keys and self._movie.every == 1:
                    self._finished(PERFECT, name, keys["perfect_results"], keys)
            else:
                self._dataset.check_inputs(self._dataset.programs[name, True], segmentations)
                self._link_all(name, segmentations)
        if (baseline := self._dataset.config.get("baseline")) in trackers and not has_own_masks(trackers[baseline]):
            self._link_all(baseline, of_trackers)
        return self._tracked

    def _perfect(self) -> Tracked:
        task = MeasureTask(**self._names(MEASURE.name, PERFECT), truth=self._truth)
        has_masks = self._size.has_masks is not False
        perfect = self._measure(task, Group(Step.MEASURE, MEASURE.name), PERFECT, None, {}, has_masks)
        folder = layout.perfect_masks(self._movie.dataset, self._movie.name)
        writing = PerfectTask(**self._names(WRITE_PERFECT.name, PERFECT), measured=perfect.measured, folder=folder)
        self._work.add(writing, self._size, Group(Step.WRITE_PERFECT, WRITE_PERFECT.name))
        return perfect

    def _own_masks(self, name: str, keys: Config, *, is_tracker: bool) -> list[Tracked]:
        """From files, or from a command. Each of a command's settings is a segmentation of its own."""
        tracker = name if is_tracker else None
        if "command" not in keys:
            return [self._finished(name, tracker, keys["results"] if is_tracker else keys, keys)]
        program, made = self._dataset.programs[name, is_tracker], []
        for params in program.settings:
            words = ", ".join(f"{key}={value}" for key, value in params.items())
            segmentation = f"{name} ({words})" if len(program.settings) > 1 else name
            run = self._run(program, params, segmentation, tracker, None)
            names = self._names(MEASURE.name, segmentation, tracker, params)
            task = MeasureTask(**names, truth=self._truth, run=run, is_tracked=is_tracker)
            made.append(
                self._measure(task, Group(Step.MEASURE, MEASURE.name, program.rule.name), segmentation, tracker, params)
            )
            made[-1].run = run
        return made

    def _finished(self, segmentation: str, tracker: str | None, source: Config, keys: Config) -> Tracked:
        role = f"masks of {tracker} on {PERFECT}" if segmentation == PERFECT else f"masks of {segmentation}"
        files = self._movie.inputs[role] = self._dataset.masks(source, keys, self._movie.name)
        own_rule = rule_of(keys, tracker or segmentation, None if tracker else self._dataset.name).name
        group = Group(Step.MEASURE, own_rule if has_rule(keys) else MEASURE.name, own_rule if tracker else "")
        names = self._names(MEASURE.name, segmentation, tracker)
        task = MeasureTask(**names, truth=self._truth, files=files, is_tracked=bool(tracker))
        return self._measure(task, group, segmentation, tracker, {}, self._has_masks(files, bool(tracker)))

    def _has_masks(self, files: Source, is_tracked: bool) -> bool:
        has_masks = self._dataset.sizes.of(files, is_tracked).has_masks
        self._dataset.check_pairing(self._size.has_masks, has_masks)
        return self._size.has_masks is not False if has_masks is None else has_masks

    def _measure(
        self,
        task: MeasureTask,
        group: Group,
        segmentation: str,
        tracker: str | None,
        params: Config,
        has_masks: bool = True,
    ) -> Tracked:
        measured = self._work.add(task, self._size, group).id
        is_stitched = segmentation != PERFECT or not tracker
        return self._score(
            Tracked(self._place, segmentation, tracker, params_text(params), is_stitched, has_masks, measured), measured
        )

    def _link_all(self, tracker: str, inputs: list[Tracked]) -> None:
        program = self._dataset.programs[tracker, True]
        for given in inputs:
            for params in program.settings if given.has_masks or "masks" not in program.needs else ():
                self._link(program, params, given)

    def _link(self, program: Runnable, params: Config, given: Tracked) -> None:
        segmentation, is_linked = given.segmentation, program.program.kind == "linker"
        run, measured = self._run(program, params, segmentation, program.name, given.measured), given.measured
        if not is_linked:
            names = self._names(MEASURE.name, segmentation, program.name, params)
            task = MeasureTask(**names, truth=self._truth, run=run, given=given.measured, is_tracked=True)
            measured = self._work.add(task, self._size, run).id
        tracked = Tracked(
            self._place, segmentation, program.name, params_text(params), False, given.has_masks, measured
        )
        tracked.run, tracked.is_linked = run, is_linked
        self._score(tracked, run)

    def _run(self, program: Runnable, params: Config, segmentation: str, tracker: str | None, given: str | None) -> str:
        # A segmenter runs once, on every frame, and its masks are thinned like any others.
        every, truth = self._movie.every if tracker else 1, self._truth
        task = RunTask(
            **self._names(program.rule.name, segmentation, tracker, params, None if tracker else self._dataset.name),
            program=program.identity,
            params=params_text(params),
            given=given,
            is_tracker=bool(tracker),
            dataset=self._dataset.name,
            movie=self._movie.name,
            truth=Truth(truth.source, None, None, every),
            images=self._movie.inputs.get("images"),
            voxel_size=self._dataset.keys.get("voxel_size"),
            reading=self._dataset.reading(program.keys) if program.program.kind == "command" else {},
        )
        self._work.programs[program.rule.name] = program
        return self._work.add(task, self._size, Group(Step.LINK if given else Step.SEGMENT, program.rule.name)).id

    def _score(self, tracked: Tracked, after: str) -> Tracked:
        swept: Config = {
            key: self._dataset.config[key] if tracked.is_stitched else [] for key in ("thresholds", "reaches")
        }
        task = ScoreTask(
            **self._names("score", tracked.segmentation, tracked.tracker, json.loads(tracked.params)),
            measured=tracked.measured,
            edges=tracked.run if tracked.is_linked else None,
            scoring=self._movie.scoring,
            **swept,
        )
        tracked.scored = self._work.add(task, self._size, after).id
        self._tracked.append(tracked)
        return tracked

    def _names(
        self,
        rule: str,
        segmentation: str,
        tracker: str | None = None,
        params: Config | None = None,
        dataset: str | None = None,
    ) -> dict[str, Any]:
        folder = f"{slug(dataset or self._movie.dataset)}/{slug(self._movie.name)}"
        stem = ".".join(
            [
                *map(slug, filter(None, [segmentation, tracker])),
                *([digest(json.dumps(params, sort_keys=True))[:8]] if params else []),
            ]
        )
        return {"slot": f"{folder}/{stem}", "log": f"logs/{folder}/{rule}.{stem}.log"}
