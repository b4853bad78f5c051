"""The compressed strips of TIFF pages, decoded by libtiff many at a time."""

import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import imagecodecs
import numpy as np

from ..._util.arrays import Array
from ...pixels.runs import BAND_PIXELS, Band

_PACKBITS = 32773
_LIBTIFF_CODECS = {5, 8, 32946, 50000, _PACKBITS}  # LZW, deflate, old deflate, ZSTD
_MOST_BLANKS = 64


class Coding(NamedTuple):
    """All that is needed to decode a page's strips."""

    byteorder: str
    height: int
    width: int
    rows: int  # of each strip but the last
    bits: int
    compression: int
    predictor: int
    sample_format: int

    @property
    def strips(self) -> int:
        return -(-self.height // self.rows)


def coding_of(page: Any) -> Coding | None:
    """None for a page that is left to tifffile."""
    if (
        page.compression not in _LIBTIFF_CODECS
        or page.is_tiled
        or not page.samplesperpixel == page.imagedepth == page.fillorder == 1
        or page.predictor not in ((1,) if page.compression == _PACKBITS else (1, 2))  # libtiff would ignore it
        or page.bitspersample not in (8, 16, 32, 64)
    ):
        return None
    shape = page.imagelength, page.imagewidth, min(page.rowsperstrip, page.imagelength)
    codes = page.bitspersample, page.compression, page.predictor, page.sampleformat
    return Coding(page.parent.byteorder, *map(int, shape + codes))


class StripDecoder:
    """Decodes only the strips that hold something. Empty strips compress to bytes that it has seen before."""

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        self._blank: set[bytes] = set()
        self._shortest_busy: dict[int, int] = {}  # in bytes, by a strip's rows

    def bands(self, strips: list[bytes], first_row: int = 0) -> Iterator[Band]:
        """`strips` are those of one page after another."""
        coding, blank = self.coding, self._blank
        rows, step = coding.rows, max(1, BAND_PIXELS // (coding.rows * coding.width))
        busy = [index for index, strip in enumerate(strips) if not blank or strip not in blank]
        page, place = np.divmod(np.array(busy, np.int64), coding.strips)
        top, lacking = first_row + page * coding.height + place * rows, coding.strips * rows - coding.height
        # A page's last strip may be short, and can then only end a band.
        ends = ((place == coding.strips - 1).nonzero()[0] + 1).tolist() if lacking else []
        for begin, end in pairwise([0, *ends, len(busy)]):
            for at in range(begin, end, step):
                chosen = slice(at, min(at + step, end))
                parts = [strips[index] for index in busy[chosen]]
                is_short = busy[chosen.stop - 1] % coding.strips == coding.strips - 1
                pixels = self._decode(parts, len(parts) * rows - lacking * is_short)
                first, last = int(top[at]), int(top[chosen.stop - 1])
                if last - first == (len(parts) - 1) * rows:
                    yield first, pixels
                else:
                    yield (top[chosen, None] + np.arange(rows)).ravel()[: len(pixels)], pixels

    def _decode(self, strips: list[bytes], height: int) -> Array:
        pixels, rows = np.asarray(imagecodecs.tiff_decode(_repack(self.coding, strips, height))), self.coding.rows
        if whole := strips[: height // rows]:
            shortest = whole.index(min(whole, key=len))
            self._learn(whole[shortest], pixels[shortest * rows : (shortest + 1) * rows])
        if height % rows:
            self._learn(strips[-1], pixels[-(height % rows) :])
        return pixels

    def _learn(self, strip: bytes, pixels: Array) -> None:
        """An empty strip is no longer than a busy one, so few need a look."""
        if len(strip) > self._shortest_busy.get(len(pixels), len(strip)) or len(self._blank) == _MOST_BLANKS:
            return
        if pixels.any():
            self._shortest_busy[len(pixels)] = len(strip)
        else:
            self._blank.add(strip)


def _repack(coding: Coding, strips: list[bytes], height: int) -> bytes:
    """A TIFF file of just these strips, still compressed, for libtiff to decode in one call."""
    order, count = coding.byteorder, len(strips)
    sizes = list(map(len, strips))
    tables = 8 + 2 + 11 * 12 + 4  # after the header and a directory of eleven tags
    offsets = list(accumulate(sizes[:-1], initial=tables + 8 * count))
    tags = [
        (256, 1, coding.width),
        (257, 1, height),
        (258, 1, coding.bits),
        (259, 1, coding.compression),
        (262, 1, 1),
        (273, count, tables if count > 1 else offsets[0]),
        (277, 1, 1),
        (278, 1, coding.rows),
        (279, count, tables + 4 * count if count > 1 else sizes[0]),
        (317, 1, coding.predictor),
        (339, 1, coding.sample_format),
    ]
    fields = [field for code, length, value in tags for field in (code, 4, length, value)]
    layout = f"{order}2sHIH{'HHII' * len(tags)}I{2 * count}I"
    head = struct.pack(layout, b"II" if order == "<" else b"MM", 42, 8, len(tags), *fields, 0, *offsets, *sizes)
    return b"".join([head, *strips])
