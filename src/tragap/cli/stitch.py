"""`tragap stitch`. Masks are read twice, to link and then to paint, so that memory holds no more than tables."""

from argparse import Namespace
from pathlib import Path

from .._util.arrays import Array, stable_order
from .._util.problems import InputError
from ..io.layouts import open_segmentation
from ..io.writing import check_target, inputs_of, write_tracks
from ..measures.rules import Rules
from ..pixels.movie import Movie, check_scale, stream
from ..pixels.scan import scan_one
from ..pixels.tables import Objects
from ..tracks import point_stitcher, stitcher
from ..tracks.graph import Graph
from ..tracks.nearby import spacing
from ..tracks.points import Points
from . import reading
from .bar import frames_bar


def run(options: Namespace) -> int:
    found = open_segmentation(options.segmentation, **reading.keywords(options, tracked=False))
    kind, idle = ("points", ["iou_threshold"]) if isinstance(found, Points) else ("masks", ["reach", "voxel_size"])
    for name in idle:
        if getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} has no effect, since {found.source} holds {kind}")
    check_target(options.output, kind == "masks", inputs_of(options.segmentation))
    if isinstance(found, Points):
        reach = point_stitcher.check_reach(1 if options.reach is None else options.reach)
        graph, frames = _by_distance(found, reach, Rules(voxel_size=options.voxel_size), options.output)
    else:
        threshold = stitcher.check_threshold(0.1 if options.iou_threshold is None else options.iou_threshold)
        graph, frames = _by_overlap(found, threshold, options.output)
    print(f"{len(graph.labels):,} tracks in {frames:,} frames: {options.output}")
    return 0


def _by_overlap(movie: Movie, threshold: float, output: Path) -> tuple[Graph, int]:
    check_scale("to write them as masks", movie)
    suffix = output.suffix.lower()
    with frames_bar(movie, *[movie] * (suffix != ".csv")):
        objects, motion = scan_one(stream(movie, movie.source), geometry=suffix in (".csv", ".geff"), motion=True)
        graph = _chained(objects, stitcher.assign(objects, motion).kept(threshold))
        write_tracks(output, objects, graph, stream(movie, movie.source))
    return graph, objects.frames


def _by_distance(points: Points, reach: float, rules: Rules, output: Path) -> tuple[Graph, int]:
    objects = points.objects()
    limit = point_stitcher.limit_of(reach, spacing(objects, rules.voxel_size))
    graph = _chained(objects, point_stitcher.link(objects, limit, rules.voxel_size))
    write_tracks(output, objects, graph, order=stable_order(points.rows), unit=points.unit)
    return graph, objects.frames


def _chained(objects: Objects, previous: Array) -> Graph:
    return Graph.from_chains(objects, previous, stitcher.chains(previous), "ctc")
