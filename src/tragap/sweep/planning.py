"""Turns a config into jobs."""

from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any

from .._util import atomic, limits
from .._util.problems import InputError
from ..io import challenge
from ..io.layouts import open_tracking
from ..measures.catalog import resolve_metrics
from ..trackers.command import placeholders
from . import fingerprints, layout, stages
from .config import Config, has_own_masks, params_words, settings, trackers_of
from .inputs import PATH_KEYS, DatasetFiles, check_patterns
from .layout import digest, slug
from .records import PERFECT, SCORE, WRITE_PERFECT, Job, MoviePlan, Run


class Planner:
    """`shapes` holds the movie sizes that an earlier plan found, by the truth's fingerprint."""

    def __init__(self, config: Config, root: Path, shapes: Mapping[str, list[int]]) -> None:
        try:
            resolve_metrics(config["metrics"], True)
        except InputError as error:
            raise InputError(f"config.metrics: {error}") from None
        self.config, self._root, self._shapes = config, root, shapes
        self._files = [DatasetFiles(name, dataset, root) for name, dataset in config["datasets"].items()]
        limits.check("config", sum(map(self._job_count, self._files)), limits.JOBS, "jobs")
        self._programs: dict[str, str] = {}

    def check_results(self) -> None:
        """Apart from the other checks, because results may not exist until `perfect_masks` has run."""
        for name, tracker in self.config["trackers"].items():
            datasets = [files for files in self._files if name in trackers_of(self.config, files.name)]
            for key in tracker.keys() & {"results", "perfect_results"}:
                check_patterns(f"config.trackers.{name}.{key}", tracker[key], datasets)

    def movies(self) -> list[MoviePlan]:
        plans = [_MoviePlanner(self, files, movie).plan() for files in self._files for movie in files.movies]
        paths = {source[key] for plan in plans for source in plan.inputs.values() for key in PATH_KEYS if key in source}
        atomic.refuse_inside(self._root, *sorted(paths))
        return plans

    def shape(self, truth: Config) -> list[int]:
        """From the files' headers. What cannot be opened is light work: its job only has to say why."""
        if truth["fingerprint"] in self._shapes:
            return self._shapes[truth["fingerprint"]]
        try:
            return list(
                open_tracking(**{key: value for key, value in truth.items() if key != "fingerprint"}).masks.shape
            )
        except InputError:
            return [0, 0, 0]

    def program_fingerprint(self, stage: str, program: Config) -> str:
        if stage not in self._programs:
            self._programs[stage] = fingerprints.of_program(program)
        return self._programs[stage]

    def _job_count(self, files: DatasetFiles) -> int:
        def count(programs: Any) -> int:
            return sum(prod(len(v) for v in p.get("params", {}).values() if isinstance(v, list)) for p in programs)

        trackers = trackers_of(self.config, files.name).values()
        segmentations = 1 + count(self.config["datasets"][files.name]["segmentations"].values())
        linkers, own = count(t for t in trackers if not has_own_masks(t)), count(filter(has_own_masks, trackers))
        return 2 * len(files.movies) * (segmentations * (1 + linkers) + own)


class _MoviePlanner:
    def __init__(self, planner: Planner, files: DatasetFiles, movie: str) -> None:
        self._planner, self._files, self._config = planner, files, planner.config
        self._dataset = self._config["datasets"][files.name]
        inputs = files.annotations(movie)
        border = self._dataset.get("border", challenge.border_of(inputs["truth"]["path"]))
        self._plan = MoviePlan(files.name, movie, inputs, planner.shape(inputs["truth"]), border)
        self._scoring = {key: self._config[key] for key in ("convention", "weights", "metrics")}
        self._scoring |= {"border": border, "sparse": self._dataset["sparse"]}

    def plan(self) -> MoviePlan:
        dataset, inputs = self._plan.dataset, self._plan.inputs
        perfect = self._add_run(PERFECT, None, {}, {"perfect": True, "outlines": inputs.get("outlines")})
        folder = layout.perfect_masks(dataset, self._plan.name)
        self._add_job(WRITE_PERFECT, PERFECT, {"input": self._measure(perfect).output, "folder": folder})
        segmentations = [perfect]
        for name, program in self._dataset["segmentations"].items():
            segmentations += self._own_masks(name, None, program, "path", stages.program_stage(name, dataset))
        for name, tracker in trackers_of(self._config, dataset).items():
            stage = stages.program_stage(name)
            if has_own_masks(tracker):
                self._own_masks(name, name, tracker, "results", stage)
                if "perfect_results" in tracker:
                    masks = self._finished(f"{name} on {PERFECT}", tracker["perfect_results"], tracker)
                    self._add_run(PERFECT, name, {}, masks, stage, tracker, stitched=False)
                continue
            for given in segmentations:
                for params in settings(tracker):
                    masks = self._program(stage, tracker, params) | {"input": self._measure(given).output}
                    run = self._add_run(given.segmentation, name, params, masks, stage, tracker, stitched=False)
                    run.steps.insert(0, self._measure(given).name)
        return self._plan

    def _own_masks(self, name: str, tracker: str | None, program: Config, finished_key: str, stage: str) -> list[Run]:
        """Masks from files, or from a command. Each setting of a grid is a segmentation of its own."""
        if finished_key in program:
            source = program[finished_key] if tracker else program
            return [self._add_run(name, tracker, {}, self._finished(name, source, program), stage, program)]
        grid = list(settings(program))
        names = [f"{name} ({params_words(params)})" for params in grid] if len(grid) > 1 else [name]
        return [
            self._add_run(segmentation, tracker, params, self._program(stage, program, params), stage, program)
            for segmentation, params in zip(names, grid, strict=True)
        ]

    def _finished(self, role: str, source: Config, owner: Config) -> Config:
        missing_frames = owner.get("missing_frames", self._dataset["missing_frames"])
        self._plan.inputs[f"masks of {role}"] = files = self._files.source(source, self._plan.name, missing_frames)
        return {"files": files}

    def _program(self, stage: str, program: Config, params: Config) -> Config:
        task: Config = {key: program[key] for key in ("function", "command") if key in program}
        task |= {"params": params, "fingerprint": self._planner.program_fingerprint(stage, program)}
        if "command" in program:
            task["names"] = {"dataset": self._plan.dataset, "movie": self._plan.name}
            task["missing_frames"] = program.get("missing_frames", self._dataset["missing_frames"])
            if "images" in placeholders(program["command"]):
                task["images"] = self._plan.inputs["images"]
        return task

    def _add_run(
        self,
        segmentation: str,
        tracker: str | None,
        params: Config,
        masks: Config,
        stage: str = "",
        program: Config | None = None,
        *,
        stitched: bool = True,
    ) -> Run:
        program, inputs = program or {}, self._plan.inputs
        stem = ".".join(map(slug, filter(None, [segmentation, tracker, digest(params)[:6] if params else None])))
        task = masks | {"truth": inputs["truth"], "seg_truth": inputs.get("seg_truth")}
        stage = stage if stages.has_own_stage(program) else stages.measuring_stage(self._plan.shape)
        measure = self._add_job(stage, stem, task | {"stitched": stitched, "tracked": bool(tracker)})
        measure.timeout = program.get("timeout")
        thresholds = self._config["thresholds"] if stitched else []
        score = self._add_job(SCORE, stem, self._scoring | {"input": measure.output, "thresholds": thresholds})
        self._plan.runs.append(Run(segmentation, tracker, params, stitched, [measure.name, score.name]))
        return self._plan.runs[-1]

    def _add_job(self, stage: str, stem: str, task: Config) -> Job:
        name = f"{stem}-{digest([fingerprints.of_tragap(), task])}"
        self._plan.jobs[name] = Job(stage, slug(self._plan.dataset), slug(self._plan.name), name, task)
        return self._plan.jobs[name]

    def _measure(self, run: Run) -> Job:
        return self._plan.jobs[run.steps[-2]]
