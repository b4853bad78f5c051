"""The real movies, and simulated ones of other kinds."""

from functools import cache

import numpy as np
import tifffile

import tragap
from tragap._util import atomic
from tragap.io import ctc
from tragap.pixels.movie import stream
from tragap.pixels.scan import scan_one
from tragap.tracks.graph import Graph

from timing import DATA

REAL = {
    "bacteria": (DATA / "bacteria/TRA", DATA / "bacteria/DAMAGED"),
    "cellmigration": (DATA / "cellmigration/02_GT/TRA", DATA / "cellmigration/02_DAMAGED"),
}


@cache
def real(name):
    """Truth, lineage, segmentation and the stitcher's tracking, as arrays."""
    (truth, lineage), (segmentation, _) = map(tragap.read, REAL[name])
    truth, segmentation = np.array(truth), np.array(segmentation)
    return truth, lineage, segmentation, tragap.stitch_by_iou(segmentation)[0].astype(np.uint16)


def write_tracking(folder, masks, lineage=None, *, is_truth=False, compression="lzw", small_strips=True):
    """A folder in the challenge's layout, which the peers read too. tifffile's own strips are of 256 kB."""
    if folder.exists():
        return folder
    with atomic.writing(folder) as draft:
        draft.mkdir()
        for name, frame in zip(ctc.frame_names(len(masks), "man_track" if is_truth else "mask"), masks, strict=True):
            # The challenge's files have strips of about 8 kB, as libtiff writes them.
            rows = max(1, 8192 // frame[..., 0, :].nbytes * (len(frame) if frame.ndim == 3 else 1))
            options = {"compression": compression, "rowsperstrip": rows if small_strips else None}
            tifffile.imwrite(draft / name, frame, photometric="minisblack", **options)
        graph = Graph.from_labels(scan_one(stream(masks, "masks"))[0], lineage or {}, "ctc")
        ctc.write_track_file(draft / ("man_track.txt" if is_truth else "res_track.txt"), graph)
    return folder


def write_pair(folder, truth, result, lineage=None, **options):
    truth = write_tracking(folder / "01_GT/TRA", truth, lineage, is_truth=True, **options)
    return truth, write_tracking(folder / "01_RES", result, **options)


def real_folders(name, work, **options):
    """The truth and the stitcher's tracking as LZW folders."""
    truth, lineage, _, tracked = real(name)
    return write_pair(work / name, truth, tracked, lineage, **options)


def markers(frames, seed):
    """A dozen discs of 9 pixels across that wander in frames of 512 × 512, like most of the challenge's truth."""
    rng, movie = np.random.default_rng(seed), np.zeros((frames, 512, 512), np.uint16)
    disc = np.hypot(*np.ogrid[-4:5, -4:5]) <= 4
    corners = rng.uniform(0, 500, (12, 2)) + rng.normal(0, 2, (frames, 12, 2)).cumsum(axis=0)
    for frame, places in zip(movie, corners.clip(0, 500).astype(int), strict=True):
        for label, (y, x) in enumerate(places, 1):
            frame[y : y + 9, x : x + 9][disc] = label
    return movie


def tied(cells):
    """Two frames of a grid that moves by half a cell, so that all its overlaps are equal."""
    side = round(cells**0.5)
    frame = np.arange(1, side * side + 1, dtype=np.uint32).reshape(side, side).repeat(4, axis=0).repeat(4, axis=1)
    return np.array([np.pad(frame, (0, 2)), np.pad(frame, (2, 0))])


def confluent(frames, side, cell, seed, ragged=0.0, dtype=np.uint32):
    """Cells that fill the frame and drift. `ragged` is the share of pixels that take a neighbour's label."""
    rng, count = np.random.default_rng(seed), side // cell + 4
    labels = (1 + rng.permutation(count * count)).reshape(count, count).astype(dtype)
    y, x = np.ogrid[:side, :side]
    movie = np.empty((frames, side, side), dtype)
    for t, frame in enumerate(movie):
        row = y + cell * (1 + 0.3 * np.sin(x / (1.7 * cell) + 0.5 * t))
        column = x + cell * (1 + 0.3 * np.sin(y / (2.3 * cell) + 0.4 * t)) + 0.5 * cell * (row // cell % 2)
        frame[...] = labels[(row // cell).astype(int), (column // cell).astype(int)]
        if ragged:
            frame[...] = np.where(rng.random(frame.shape) < ragged, np.roll(frame, 2, 1), frame)
    return movie


def shifted(movie, seed):
    """Another tracking of a movie: moved by a pixel, and with new labels from half-way on."""
    result = np.roll(movie, 1, -1)
    renamed = np.append(0, 1 + np.random.default_rng(seed).permutation(int(movie.max()))).astype(movie.dtype)
    for frame in result[len(result) // 2 :]:
        frame[...] = renamed[frame]
    return result


class Embryo:
    """3-D frames, mostly background, with nuclei that grow in number from 4 to 200. Made one at a time."""

    def __init__(self, frames, seed, offset=0):
        rng = np.random.default_rng(seed)
        direction = rng.normal(size=(200, 3))
        direction *= rng.random((200, 1)) ** (1 / 3) / np.linalg.norm(direction, axis=1, keepdims=True)
        self.centres, self.frames = direction * (12, 150, 260) + (17, 256, 354 + offset), frames
        self.steps = rng.normal(0, (0.05, 1, 1), (frames, 200, 3)).cumsum(axis=0)

    def __len__(self):
        return self.frames

    def __iter__(self):
        z, y, x = np.ogrid[-2:3, -11:12, -11:12]
        ball = (z / 2.5) ** 2 + (y / 11) ** 2 + (x / 11) ** 2 <= 1
        for t in range(self.frames):
            frame = np.zeros((35, 512, 708), np.uint16)
            for label, centre in enumerate((self.centres + self.steps[t])[: 4 + 196 * t // (self.frames - 1)], 1):
                z, y, x = centre.clip((2, 11, 11), (32, 500, 696)).astype(int)
                frame[z - 2 : z + 3, y - 11 : y + 12, x - 11 : x + 12][ball] = label
            yield frame
