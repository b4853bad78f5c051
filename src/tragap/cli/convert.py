"""`tragap convert`. Masks are read twice, to measure and then to paint, so that memory holds no more than tables."""

from argparse import Namespace

from .._util.arrays import stable_order
from .._util.notes import warn
from ..io.layouts import open_tracking
from ..io.writing import check_target, inputs_of, on_true_scale, unit_notes, write_tracks
from ..pixels.movie import stream
from ..tracks.graph import Graph
from ..tracks.points import Points
from ..tracks.tabulate import objects_of
from . import reading
from .bar import frames_bar


def run(options: Namespace) -> int:
    tracking = open_tracking(options.input, **reading.keywords(options))
    found, output = on_true_scale(tracking.masks, options.output), options.output
    check_target(output, not isinstance(found, Points), inputs_of(options.input, options.segmentation, options.lineage))
    with frames_bar(found, *[found] * (output.suffix.lower() != ".csv")):
        objects = objects_of(found, found.source)
        graph = Graph.from_labels(objects, tracking.lineage, "ctc")
        if isinstance(found, Points):
            write_tracks(output, objects, graph, order=stable_order(found.rows), unit=found.unit)
        else:
            write_tracks(output, objects, graph, stream(found, found.source))
    warn(tracking.notes(objects) + unit_notes(found))
    print(f"{len(graph):,} detections and {graph.edge_count:,} edges in {objects.frames:,} frames: {output}")
    return 0
