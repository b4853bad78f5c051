"""What a program is given on one movie."""

from collections.abc import Sequence
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Array
from ...io.raw import open_raw
from ...pixels.movie import Movie
from ...pixels.tables import Objects
from ...trackers.runner import Given
from ...trackers.shuffle import Shuffled, shuffled_detections
from ...tracks.nearby import spacing
from ...tracks.points import Points
from ...tracks.thinning import first_frame, thin
from ..measured import Measured
from ..tasks import RunTask
from .measuring import open_source


class RunInput(NamedTuple):
    given: Given
    key: object  # all of it that a kept result is keyed on
    like: Movie | Points  # whose length and shape the result must have
    frame: Array | None = None  # of each detection

    @classmethod
    def measured(cls, task: RunTask, measured: Measured) -> RunInput:
        objects, masks = measured.tables.result, measured.result
        if isinstance(masks, Movie):
            masks.source = "its input"
        given = Given(
            masks=Shuffled(masks) if isinstance(masks, Movie) else None,
            detections=partial(shuffled_detections, objects),
            spacing=partial(_spacing, objects, task.voxel_size),
            voxel_size=task.voxel_size,
            axes=objects.centre.shape[1],
            **_of_the_movie(task, masks, measured.facts.first_frame),
        )
        return cls(given, measured.facts.content, masks, objects.frame)

    @classmethod
    def without_masks(cls, task: RunTask) -> RunInput:
        """For a program that makes its own. Of the truth only the header is read."""
        truth: Any = open_source(task.truth.source).masks
        like = thin(truth, task.truth.every, first := first_frame(truth))
        return cls(Given(**_of_the_movie(task, like, first)), getattr(like, "shape", None), like)


def _of_the_movie(task: RunTask, like: Movie | Points, first: int) -> dict[str, Any]:
    path, every = task.images and task.images.path, task.truth.every

    def images() -> Movie:
        raw: Movie = open_raw(Path(str(path)), like.shape[1:] if isinstance(like, Movie) else None)
        return thin(raw, every, first)

    return {
        "dataset": task.dataset,
        "movie": task.movie,
        "images_path": path,
        "images": images,
        "images_are_thinned": every > 1,
        "reading": task.reading | {"tracked": task.is_tracker},
    }


def _spacing(objects: Objects, voxel_size: Sequence[float] | None) -> float:
    """Where no frame has two detections apart, the extent of all of them stands in."""
    if (typical := spacing(objects, voxel_size)) > 0 and isfinite(typical):
        return typical
    extent = np.linalg.norm(np.ptp(objects.centre, axis=0) * (voxel_size or 1)) if len(objects) else 0
    return float(extent or 1)
