"""Simulated movies of round cells that wander, touch and divide, with a flawed segmentation and a noisy image."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ._util.arrays import Array
from .io import ctc
from .pixels.movie import stream
from .pixels.scan import scan_one
from .tracks.graph import Graph


def simulate_truth(
    shape: Sequence[int], cells: int, radius: float, speed: float, seed: int, division_rate: float = 0.02
) -> tuple[Array, dict[int, int]]:
    """Masks whose labels are tracks, and their lineage. `speed` is a cell's typical step along each axis, in pixels."""
    masks, lineage = np.zeros(shape, np.uint16), dict[int, int]()
    for frame, cells_now in zip(masks, _wander(shape, cells, radius, speed, seed, division_rate, lineage), strict=True):
        _draw(frame, *cells_now)
    return masks, lineage


def _wander(
    shape: Sequence[int],
    cells: int,
    radius: float,
    speed: float,
    seed: int,
    division_rate: float,
    lineage: dict[int, int],
) -> Iterator[tuple[Array, Array, Array]]:
    """The labels, positions and sizes of the cells in each frame. Divisions are added to `lineage`."""
    rng, room = np.random.default_rng(seed), np.array(shape[1:])
    label, position = np.arange(1, cells + 1), rng.uniform(0, room, (cells, len(room)))
    size = radius * rng.uniform(0.85, 1.15, cells)
    for t in range(shape[0]):
        position = position + rng.normal(0, speed, position.shape)
        mothers = (rng.random(len(label)) < division_rate * (t > 0)) & (size > 0.9 * radius)
        daughters = label.max() + 1 + np.arange(2 * mothers.sum())
        lineage |= dict(zip(daughters.tolist(), np.tile(label[mothers], 2).tolist(), strict=True))
        apart = rng.normal(size=position[mothers].shape)
        apart *= 0.55 * size[mothers, None] / np.linalg.norm(apart, axis=1, keepdims=True)
        label = np.concatenate([label[~mothers], daughters])
        position = np.concatenate([position[~mothers], position[mothers] + apart, position[mothers] - apart])
        size = np.concatenate([size[~mothers], np.tile(0.78 * size[mothers], 2)])
        size += 0.06 * (radius - size).clip(0)
        position = _jostle(position, size, room)
        yield label, position, size


def _jostle(position: Array, size: Array, room: Array) -> Array:
    """Cells push each other away until they only touch, and stay in the frame."""
    for _ in range(4):
        offset = position[:, None] - position
        distance = np.linalg.norm(offset, axis=2) + 1e-9
        squeeze = (0.85 * (size[:, None] + size) - distance).clip(0)
        position = (position + 0.4 * (offset * (squeeze / distance)[..., None]).sum(axis=1)).clip(2, room - 3)
    return position


def _draw(frame: Array, label: Array, position: Array, size: Array) -> None:
    nearest = np.ones(frame.shape, np.float32)
    for value, centre, reach in zip(label, position, size, strict=True):
        box = tuple(
            slice(max(0, int(c - reach)), min(n, int(c + reach) + 2)) for c, n in zip(centre, frame.shape, strict=True)
        )
        distance = sum((axis - c) ** 2 for axis, c in zip(np.ogrid[box], centre, strict=True)) / reach**2
        frame[box][distance < nearest[box]] = value
        np.minimum(nearest[box], distance, out=nearest[box])


def simulate_segmentation(truth: Array, flaws: float, seed: int) -> Array:
    """The truth shifted by a pixel, with a share of its cells missed, merged or split, specks, and new labels."""
    rng, result = np.random.default_rng(seed), np.zeros_like(truth)
    for source, target in zip(truth, result, strict=True):
        frame, top = np.roll(source, rng.integers(-1, 2, 2), (-2, -1)), int(source.max())
        frame[..., [0, -1], :] = frame[..., [0, -1]] = 0
        labels = np.unique(frame[frame > 0])
        for label in labels[rng.random(len(labels)) < flaws]:
            pixels, flaw = (frame == label).nonzero(), rng.integers(4)
            beside = [v for step in (-1, 1) for v in np.roll(frame, step, -1)[pixels] if v not in (0, label)]
            if flaw == 0:
                frame[tuple(axis[pixels[-1] > np.quantile(pixels[-1], 0.6)] for axis in pixels)] = top = top + 1
            else:
                frame[pixels] = beside[0] if flaw > 1 and beside else 0
        for _ in range(rng.poisson(flaws * len(labels) / 2)):
            speck = frame[tuple(slice(at, at + 4) for at in rng.integers(0, frame.shape))]
            speck[speck == 0] = top = top + 1
        target[...] = np.append(0, 1 + rng.permutation(top))[frame]
    return result


def simulate_image(truth: Array, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    brightness = np.append(30, rng.integers(110, 200, truth.max())).astype(np.uint8)[truth]
    rim = (truth != np.roll(truth, 1, -1)) | (truth != np.roll(truth, 1, -2))
    return np.where(rim, 70, brightness).astype(np.uint8) + rng.integers(0, 40, truth.shape, np.uint8)


def write_movie(
    folder: Path, name: str, *, shape: Sequence[int], cells: int, radius: float, speed: float, flaws: float, seed: int
) -> None:
    """Write `NAME_GT/TRA`, the segmentation `NAME_SEG` and the images `NAME`."""
    truth, lineage = simulate_truth(shape, cells, radius, speed, seed)
    ctc.write_frames(folder / f"{name}_GT" / "TRA", truth, len(truth), "man_track")
    graph = Graph.from_labels(scan_one(stream(truth, name))[0], lineage, "ctc")
    ctc.write_track_file(folder / f"{name}_GT" / "TRA" / "man_track.txt", graph)
    ctc.write_frames(folder / f"{name}_SEG", simulate_segmentation(truth, flaws, seed), len(truth))
    ctc.write_frames(folder / name, simulate_image(truth, seed), len(truth), "t")


def write_points(
    folder: Path, name: str, *, shape: Sequence[int], cells: int, radius: float, speed: float, flaws: float, seed: int
) -> None:
    """Write the tracks `NAME_truth.csv` and the points `NAME_detections.csv`.

    The detections are off by about a tenth of `radius`. A share `flaws` of the cells is missed, and half as many
    points are added.
    """
    rng, lineage, axes = np.random.default_rng([seed, 1]), dict[int, int](), ",".join("zyx"[1 - len(shape) :])
    truth, detections = [f"track_id,t,{axes},parent_track_id"], [f"t,{axes}"]

    def text(position: Array) -> str:
        return ",".join(f"{value:.2f}" for value in position)

    for t, (labels, positions, _) in enumerate(_wander(shape, cells, radius, speed, seed, 0.02, lineage)):
        rows = zip(labels.tolist(), positions, strict=True)
        truth += [f"{label},{t},{text(position)},{lineage.get(label, -1)}" for label, position in rows]
        found = (positions + rng.normal(0, radius / 10, positions.shape))[rng.random(len(labels)) >= flaws]
        extra = rng.uniform(0, shape[1:], (rng.poisson(flaws * len(labels) / 2), len(shape) - 1))
        detections += [f"{t},{text(position)}" for position in rng.permutation(np.concatenate([found, extra]))]
    folder.mkdir(parents=True, exist_ok=True)
    for kind, lines in (("truth", truth), ("detections", detections)):
        (folder / f"{name}_{kind}.csv").write_text("\n".join(lines) + "\n")
