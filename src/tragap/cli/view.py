"""`tragap view`."""

from argparse import Namespace
from collections.abc import Iterable

from .._util.naming import PERFECT
from .._util.problems import InputError, check_choice
from ..analysis.names import ROW
from ..io.raw import open_raw
from ..pixels.movie import Movie
from ..report.findings import find
from ..report.sweep import RowKey
from ..report.viewer.pair import Pair
from ..report.viewer.window import Window, check_screen
from ..report.words import listed
from ..workflow.results import open_sweep
from . import matching

_OF_A_SWEEP = ("dataset", "movie", "segmentation", "tracker")


def run(options: Namespace) -> int:
    open_window(options).run()
    return 0


def open_window(options: Namespace) -> Window:
    own = ("truth", "result", "incident", "command", *(() if options.result else _OF_A_SWEEP))
    given = [name for name, value in vars(options).items() if value not in (None, False) and name not in own]
    if options.result:
        _refuse([name for name in given if name in _OF_A_SWEEP and name != "segmentation"], "a sweep's folder")
    else:
        defaults = {"convention": "ctc", "missing_frames": "error"}
        _refuse([name for name in given if getattr(options, name) != defaults.get(name)], "a TRUTH and a RESULT")
    check_screen()
    return _of_pair(options) if options.result else _of_sweep(options)


def _refuse(names: Iterable[str], other_form: str) -> None:
    for name in names:
        raise InputError(f"--{name.replace('_', '-')} has no effect here; it goes with {other_form}")


def _of_pair(options: Namespace) -> Window:
    matched, truth, result = matching.match(options, geometry=True)
    if isinstance(truth, Movie) and isinstance(result, Movie):
        truth, result = truth.fit(result), result.fit(truth)
    tables, images = matched.tables, None
    if options.images:
        images = open_raw(options.images, tables.truth.shape.tolist() or tables.result.shape.tolist() or None)
        if len(images) < tables.truth.frames:
            raise InputError(f"{options.images}: has {len(images)} frames, but the truth has {tables.truth.frames}")
    voxel_size = options.voxel_size or getattr(truth, "pixel_size", None)
    pair = Pair(matched, truth, result, images)
    return Window(pair, options.result.resolve().name, voxel_size=voxel_size, first=options.incident)


def _of_sweep(options: Namespace) -> Window:
    findings = find(open_sweep(options.truth))
    rows = findings.best
    if rows.empty:
        raise InputError(f"{options.truth}: no tracker has a score in this sweep")
    for name in _OF_A_SWEEP:
        choices, wanted = rows[name].unique().tolist(), getattr(options, name)
        if wanted is None:
            usual = [choice for choice in choices if (name, choice) != ("segmentation", PERFECT)] or choices
            if len(usual) > 1:
                raise InputError(f"choose a --{name} from {listed(choices, 30)}")
            wanted = usual[0]
        check_choice(name, str(wanted), choices)
        rows = rows[rows[name] == str(wanted)]
    key, movies = RowKey(*rows[ROW].iloc[0]), findings.sweep.movies.set_index(["dataset", "movie"])
    return Window(
        findings.sweep.result(key),
        f"{key.tracker} on {key.segmentation}, {key.dataset}, movie {key.movie}",
        weights=findings.weights,
        voxel_size=movies["voxel_size"][key.dataset, key.movie],
        first=options.incident,
    )
