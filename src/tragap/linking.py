"""The public calls for a tracking as a graph: detections, and the edges between them."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.arrays import Array, follow, number, stable_order
from ._util.notes import warn
from ._util.problems import InputError
from .pixels.movie import HeldMovie, Masks, Movie, stream
from .pixels.tables import signed
from .tracks.columns import frames_of, labels_of, positions_of
from .tracks.edges import as_pairs, number_tracks, predecessors, track_starts
from .tracks.graph import Graph
from .tracks.points import Points, vertex_order
from .tracks.relabelled import Relabelled
from .tracks.tabulate import objects_of

if TYPE_CHECKING:
    import pandas as pd

    from .io.options import Columns, PixelSize

Location = str | PathLike[str]


def detections(masks: Masks) -> "pd.DataFrame":
    """A row for each object of a movie, by frame and then label.

    The columns are `t, label, (z,) y, x, area`: the frame from 0, the object's label, its centroid in pixels, and
    its number of pixels.

    masks: a `(T, Y, X)` or `(T, Z, Y, X)` array of labels, or any sequence of frames.

    >>> import tragap
    >>> tragap.detections([[[1, 1, 0, 2]], [[0, 5, 5, 5]]])
       t  label    y    x  area
    0  0      1  0.0  0.5     2
    1  0      2  0.0  3.0     1
    2  1      5  0.0  2.0     3
    """
    import pandas as pd

    if isinstance(masks, Tracks | pd.DataFrame):
        raise InputError("detections takes a movie of masks; a Tracks has its own, as .detections")
    return pd.DataFrame(objects_of(masks, "the masks").columns())


class Tracks:
    """A tracking as detections and the edges between them. Every call that takes masks and a lineage takes one.

    An edge is of the kind `division` when its source has several children or it skips frames. A detection with no
    edge is a track of one frame. Nothing given is modified.

    detections: a DataFrame, or a dict of columns, with `t` and `(z,) y, x` in pixels, or with `t` and `label` if
        there are `masks`. Other columns are kept, and make no edge. If `track_id` or `label` names exactly the
        tracks that the edges make, errors and written files use it; otherwise tracks are numbered from 1.
    edges: pairs of row positions in `detections` (from 0, whatever its index), the earlier first.
    masks: the segmentation whose objects the labels name. An object that no row names is left out.

    >>> import tragap
    >>> points = {"t": [0, 1, 1], "y": [5.0, 4.0, 6.0], "x": [5.0, 5.0, 5.0]}
    >>> truth, result = tragap.Tracks(points, [(0, 1), (0, 2)]), tragap.Tracks(points, [(0, 1)])
    >>> truth
    <Tracks of 3 points and 2 edges>
    >>> tragap.score_tracking(truth, result, metrics="edge_recall")["edge_recall"]
    0.5
    """

    def __init__(self, detections: Any, edges: Any, masks: Masks | None = None) -> None:
        table = _as_table(detections)
        frame = frames_of(table)
        pairs = as_pairs(edges, len(frame))
        previous = predecessors(pairs, frame)
        if len(pairs) > np.count_nonzero(previous >= 0):  # an edge that is listed again is still one edge
            pairs = pairs[np.sort(np.unique(pairs[:, 1], return_index=True)[1])]
        first = track_starts(frame, previous).nonzero()[0]
        # Tracks are put in order of where they begin, so that no measure can depend on the order of the rows.
        label = None if masks is None else labels_of(table)
        place = positions_of(table)[first].T if label is None else [label[first]]
        first = first[np.lexsort((*place[::-1], frame[first]))]
        track = _named(table, number_tracks(previous, first), first)
        child = first[previous[first] >= 0]
        lineage = dict(zip(track[child].tolist(), track[previous[child]].tolist(), strict=True))
        movie = None
        if masks is not None and label is not None:
            movie = Relabelled(held := HeldMovie(masks, "the masks"), frame, label, track)
            masks = held if hasattr(masks, "__next__") else masks  # an iterator is spent by now
        self._keep(table, pairs, masks, movie, frame, track, lineage)

    def _keep(
        self,
        table: "pd.DataFrame",
        edges: Array,
        masks: Masks | None,
        movie: Movie | None,
        frame: Array,
        track: Array,
        lineage: dict[int, int],
    ) -> None:
        """`movie` is the masks labelled by `track`. The arrays are copied into the narrowest types, to save memory."""
        self._table, self._masks, self._movie, self._lineage = table, masks, movie, lineage
        self._edges, self._frame, self._track = (
            values.astype(np.min_scalar_type(values.max(initial=0))) for values in (edges, frame, track)
        )
        self._label = None if movie is None else labels_of(table)
        self._source, self._unit = "", ""  # of a file, and of its positions if they are not in pixels
        self._inputs: list[Path] = []

    @property
    def detections(self) -> "pd.DataFrame":
        """A row for each detection."""
        return self._table

    @property
    def edges(self) -> Array:
        """Pairs of row positions in `detections`, as a read-only array of shape (n, 2)."""
        return self._wide_edges

    @property
    def masks(self) -> Masks | None:
        """The movie in which `t` and `label` find each detection's object, or None for points."""
        return self._masks

    @cached_property
    def _wide_edges(self) -> Array:
        edges = self._edges.astype(np.int64)
        edges.flags.writeable = False
        return edges

    def __repr__(self) -> str:
        kind = "points" if self._movie is None else "objects"
        return f"<Tracks of {len(self._frame):,} {kind} and {len(self._edges):,} edges>"

    def write(self, path: Location) -> None:
        """Write the tracks so that `read_tracks` gives the same graph back.

        path: a `.csv` gets `id, t, (z,) y, x, parent_id, track_id, parent_track_id`, with ids from 1, -1 for no
            parent, and no masks. A `.geff` gets the graph and any masks. Any other name is a new folder in the Cell
            Tracking Challenge's layout, which needs masks: a result, or a truth if it is named `TRA`.

        >>> import pathlib, tempfile, tragap
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "tracks.csv")
        ...     tragap.Tracks({"t": [0, 1], "y": [2, 2], "x": [3, 4]}, [(0, 1)]).write(path)
        ...     print(path.read_text(), end="")
        id,t,y,x,parent_id,track_id,parent_track_id
        1,0,2.0,3.0,-1,1,-1
        2,1,2.0,4.0,1,1,-1
        """
        from .io.writing import check_target, on_true_scale, write_tracks

        check_target(Path(path), self._movie is not None, self._inputs)
        found, lineage = self._opened("the tracks")
        found = on_true_scale(found, Path(path))
        objects = objects_of(found, "the tracks")
        frames = () if isinstance(found, Points) else stream(found, "the tracks")
        write_tracks(
            Path(path),
            objects,
            Graph.from_labels(objects, lineage, "ctc"),
            frames,
            order=self._vertices(),
            unit=self._unit,
        )

    def _opened(self, role: str) -> tuple[Movie | Points, dict[int, int]]:
        """What scoring takes: masks or points that are labelled by track, and their lineage."""
        frame = frames_of(self._table)
        if not np.array_equal(frame, self._frame) or (
            self._label is not None and not np.array_equal(labels_of(self._table), self._label)
        ):
            raise InputError(f"{role}: its detections have other rows than its edges were made for; make a new Tracks")
        if self._movie is not None:
            return self._movie, self._lineage
        rows = vertex_order(self._frame, self._track)
        columns = self._frame[rows], positions_of(self._table)[rows], self._track[rows]
        return Points(self._source or role, *columns, self._unit), self._lineage

    def _vertices(self) -> Array:
        """The vertex of each row."""
        vertex = np.empty(len(self._frame), np.int64)
        vertex[vertex_order(self._frame, self._track)] = np.arange(len(vertex))
        return vertex


def read_tracks(
    path: Location,
    *,
    segmentation: Location | Movie | None = None,
    lineage: Location | None = None,
    missing_frames: str = "error",
    pixel_size: "PixelSize" = None,
    columns: "Columns" = None,
    first_frame: int | None = None,
) -> Tracks:
    """A `Tracks` from anything that `read` takes, and from tables and graphs that have no masks.

    Its detections have `t, (z,) y, x, track_id`, and with masks also `label` and `area`. Edges keep the kinds that
    the file's track ids give them. Where a track file contradicts its masks, an `InputWarning` says so.

    path: a file or folder in any supported format.
    segmentation, lineage, missing_frames, pixel_size, columns, first_frame: as in `read`.

    >>> import pathlib, tempfile, tragap
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tracks.csv")
    ...     _ = path.write_text("track_id,t,y,x\\n7,0,2,3\\n7,1,2,4\\n")
    ...     tragap.read_tracks(path).edges.tolist()
    [[0, 1]]
    """
    import pandas as pd

    from .io.layouts import open_tracking
    from .io.writing import inputs_of, on_true_scale, unit_notes

    tracking = open_tracking(
        path,
        segmentation=segmentation,
        lineage=lineage,
        missing_frames=missing_frames,
        pixel_size=pixel_size,
        columns=columns,
        first_frame=first_frame,
    )
    found = on_true_scale(tracking.masks)
    objects = objects_of(found, str(path))
    warn(tracking.notes(objects) + unit_notes(found))
    graph = Graph.from_labels(objects, tracking.lineage, "ctc")
    table, previous, track = objects.columns() | {"track_id": signed(objects.label)}, graph.previous, objects.label
    if isinstance(found, Points):  # which keep the order of the file's rows
        vertex = stable_order(rows := found.rows)
        table = {name: column[vertex] for name, column in table.items()}
        previous, track = follow(rows, previous)[vertex], track[vertex]
    edges = np.column_stack([previous, np.arange(len(previous))])[previous >= 0]
    movie, tracks = None if isinstance(tracking.masks, Points) else tracking.masks, Tracks.__new__(Tracks)
    if movie is not None:
        table["label"] = table["track_id"]
    tracks._keep(pd.DataFrame(table), edges, movie, movie, table["t"], track, graph.lineage())
    tracks._source, tracks._unit = str(path), found.unit if isinstance(found, Points) else ""
    tracks._inputs = inputs_of(path, segmentation if isinstance(segmentation, str | PathLike) else None, lineage)
    return tracks


def _named(table: "pd.DataFrame", track: Array, first: Array) -> Array:
    """Each row's track by a column that names exactly these tracks, if there is one, or else by its place from 1."""
    for name in ("track_id", "label"):
        ids = np.asarray(table.get(name, ()))
        if ids.shape != track.shape or ids.dtype.kind not in "iu" or ids.min(initial=1) < 1:
            continue
        if np.array_equal(ids[first][track], ids) and len(number(ids[first])[0]) == len(first):
            return ids
    return track + 1


def _as_table(given: Any) -> "pd.DataFrame":
    import pandas as pd

    try:
        return pd.DataFrame(given).reset_index(drop=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"detections must be a DataFrame or a dict of columns ({error})") from None
