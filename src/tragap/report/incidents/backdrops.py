"""The raw image of some blocks of a frame, as JPEG."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from ..._util.arrays import Array
from .blocks import Blocks

_WHITE = 200  # darker than the outlines that are drawn over it


def backdrops(image: Array, blocks: Blocks, kept: Array) -> Iterator[dict[str, Any]]:
    """A picture for each layer of blocks, projected along z. All have one contrast, and black for what is not kept."""
    if image.ndim != kept.ndim:
        return
    sample = image[..., :: 1 + image.shape[-2] // 100, :: 1 + image.shape[-1] // 100].astype(np.float32)
    sample = sample.max(axis=0) if image.ndim == 3 else sample
    dark, bright = np.percentile(np.nan_to_num(sample, posinf=0, neginf=0), [1, 99.7])
    size, step = blocks.size.tolist(), blocks.step
    for layer, plane in enumerate(kept.reshape(-1, *kept.shape[-2:])):
        if not plane.any():
            continue
        where = [np.array([layer]), *plane.nonzero()][-kept.ndim :]
        box = [
            slice(*np.clip([(at.min() + first) * side, (at.max() + first + 1) * side], 0, length).tolist())
            for at, first, side, length in zip(where, blocks.first, size, image.shape, strict=True)
        ]
        if not (crop := image[tuple(box)]).size:
            continue
        crop = (crop.max(axis=0) if crop.ndim == 3 else crop).astype(np.float32)
        grey = np.nan_to_num((np.asarray(Image.fromarray(crop).reduce(step)) - dark) / ((bright - dark) or 1))
        y, x = (
            np.arange(part.start, part.stop, step) // side - first
            for part, side, first in zip(box[-2:], size[-2:], blocks.first[-2:], strict=True)
        )
        picture = io.BytesIO()
        pixels = (_WHITE * grey.clip(0, 1) * plane[np.ix_(y, x)]).astype(np.uint8)
        Image.fromarray(pixels).save(picture, "jpeg", quality=50, optimize=True)
        yield {
            "depth": [box[0].start, box[0].stop - 1] if image.ndim == 3 else None,
            "box": {"x": box[-1].start, "y": box[-2].start, "width": len(x) * step, "height": len(y) * step},
            "jpeg": base64.b64encode(picture.getvalue()).decode(),
        }
