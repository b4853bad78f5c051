"""`tragap stitch`. The movie is read twice, to link and then to paint, so that memory holds no more than tables."""

from argparse import Namespace

import numpy as np

from .._util import atomic
from .._util.problems import InputError
from ..io import ctc
from ..io.layouts import open_segmentation
from ..pixels.movie import label_dtype, stream
from ..pixels.scan import scan_one
from ..tracks.graph import Graph
from ..tracks.points import Points
from ..tracks.stitcher import assign, chains, check_threshold
from . import reading
from .bar import frames_bar


def run(options: Namespace) -> int:
    threshold, output = check_threshold(options.iou_threshold), options.output
    atomic.refuse_inside(output, options.segmentation)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output}: already exists and is not empty; remove it or choose another folder")
    movie = open_segmentation(options.segmentation, **reading.keywords(options, tracked=False))
    if isinstance(movie, Points):
        raise InputError(f"{movie.source}: holds points, but overlaps need masks")
    with frames_bar(2 * len(movie)), atomic.writing(output.resolve()) as draft:
        objects, motion = scan_one(stream(movie, movie.source), motion=True)
        previous = assign(objects, motion).kept(threshold)
        graph = Graph.from_chains(objects, previous, chains(previous), "ctc")
        label = np.asarray(graph.track + 1, label_dtype(graph.labels))
        parts = zip(stream(movie, movie.source), objects.by_frame(), strict=True)
        ctc.write_frames(draft, (runs.paint(label[part]) for runs, part in parts), len(movie))
        ctc.write_track_file(draft / "res_track.txt", graph)
    print(f"{len(graph.labels):,} tracks in {len(movie):,} frames: {output}")
    return 0
