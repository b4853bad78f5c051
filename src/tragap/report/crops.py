"""Draws one crop of labels, over the raw image if there is one."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from .._util.arrays import Array
from .plots import GREEN, ORANGE, PINK, SKY

_SIZE = 176
_COLOURS = (SKY, ORANGE, GREEN, PINK)


def crop_png(labels: Array, focus: Sequence[int], raw: Array | None, mark: Sequence[int] | None) -> bytes:
    """The tracks in `focus` are coloured in that order, and the others outlined. 3-D is projected along z."""
    focus = list(dict.fromkeys(focus))
    if labels.ndim == 3:
        front = np.where(np.isin(labels, np.array(focus, labels.dtype)), labels, 0).max(axis=0)
        labels = np.where(front > 0, front, labels.max(axis=0))
    scale = _SIZE / max(labels.shape)
    grid = np.ix_(
        *((np.arange(max(1, round(size * scale))) / scale).astype(int).clip(max=size - 1) for size in labels.shape)
    )
    labels = labels[grid]
    grey = np.where(labels > 0, 70, 18) if raw is None else _stretched(raw)[grid]
    picture = np.repeat(grey[..., None], 3, axis=2).astype(float)
    padded = np.pad(labels, 1, mode="edge")
    rim = (labels > 0) & np.any(
        [labels != padded[y : y + len(labels), x : x + labels.shape[1]] for y, x in ((0, 1), (2, 1), (1, 0), (1, 2))],
        axis=0,
    )
    picture[rim] = 190
    for index, track in enumerate(focus):
        colour, inside = np.array(ImageColor.getrgb(_COLOURS[index % len(_COLOURS)])), labels == track
        picture[inside] = 0.35 * picture[inside] + 0.65 * colour
        picture[inside & rim] = colour
    image = Image.fromarray(picture.astype(np.uint8))
    if mark:
        y, x = ((value + 0.5) * scale for value in mark)
        for line in ((x - 5, y, x + 5, y), (x, y - 5, x, y + 5)):
            ImageDraw.Draw(image).line(line, "white", 2)
    buffer = io.BytesIO()
    image.quantize(64, Image.Quantize.FASTOCTREE).save(buffer, "png")
    return buffer.getvalue()


def _stretched(raw: Array) -> Array:
    values = np.nan_to_num(raw.astype(float))
    low, high = np.percentile(values, [1, 99.5])
    return 170 * ((values - low) / ((high - low) or 1)).clip(0, 1)
