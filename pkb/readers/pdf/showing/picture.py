"""A PDF's pages as pictures, and where their words stand in those pictures."""

import struct
import zlib
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pkb.readers.pdf import annotations
from pkb.readers.pdf.document import LOCK, Document
from pkb.readers.pdf.page import Box, Span
from pkb.readers.pdf.words import PageText

MAX_PIXELS = 4000  # along either side: a page may be a metre long and a finger wide


class Area(NamedTuple):
    """A rectangle on a page's picture, in shares of its width and height from the top left."""

    page: int
    left: float
    top: float
    width: float
    height: float


class Words(NamedTuple):
    """A page's words as the reader found them, which is with the text upright."""

    page: int
    spans: list[Span]
    shown: Box  # the page, turned as it is drawn
    quarters: int  # the turns from upright to drawn

    def area(self, upright: Box) -> Area:
        box, page = upright.turned(self.quarters), self.shown
        width, height = page.right - page.left, page.top - page.bottom
        return Area(
            self.page,
            (box.left - page.left) / width,
            (page.top - box.top) / height,
            (box.right - box.left) / width,
            (box.top - box.bottom) / height,
        )


class Pictures(Document):
    """An open PDF to draw. Pages are numbered from 1."""

    def size(self, number: int) -> tuple[float, float]:
        with LOCK:
            width, height = self._pdf.get_page_size(number - 1)
        return width, height

    def png(self, number: int, width: int) -> bytes:
        with LOCK, closing(self._pdf[number - 1]) as page:
            scale = min(width / page.get_width(), MAX_PIXELS / max(page.get_size()))
            with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
                pixels = bitmap.to_numpy()[:, :, :3].copy()
        return _png(pixels)

    def words(self, number: int) -> Words:
        with LOCK, closing(self._pdf[number - 1]) as page:
            rotation, text = page.get_rotation(), PageText(page.get_textpage())
            if rotation != 90 * text.quarters:
                page.set_rotation(90 * text.quarters)  # or pdfium would sort the words wrongly
                text = PageText(page.get_textpage())
                page.set_rotation(rotation)
            spans, fields = text.words([], []), annotations.read(page, text.quarters).fields
            shown = Box(*page.get_bbox()).turned(rotation // 90)
        spans = annotations.filled_in(spans, fields) if fields else spans
        return Words(number, spans, shown, (rotation // 90 - text.quarters) % 4)


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Pillow is only an extra, and a plain PNG is three chunks."""
    height, width, _ = pixels.shape
    red, green, blue = pixels.transpose(2, 0, 1)
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)  # a third of the work
    rows = red if is_grey else pixels.reshape(height, -1)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 0 if is_grey else 2, 0, 0, 0),
        b"IDAT" + zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes(), 1),  # each row unfiltered
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
