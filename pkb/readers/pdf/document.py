"""An open PDF. Every use of pdfium passes through here."""

import atexit
import logging
import re
import threading
import weakref
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pkb.content import one_line
from pkb.errors import Unreadable
from pkb.readers.limits import MAX_PDF_PAGES
from pkb.readers.pdf import annotations, drawings
from pkb.readers.pdf.line_numbers import LineNumbers
from pkb.readers.pdf.lines import lines_of
from pkb.readers.pdf.page import Bookmark, Box, Page, Span
from pkb.readers.pdf.spelling import repaired
from pkb.readers.pdf.words import PageText, Slanted

# pdfium is not thread-safe, even across documents. The lock is held for a page at a time, so that
# a long file holds up no other. Everything is closed under it, so that no finalizer calls pdfium.
LOCK = threading.RLock()
# At exit, finalizers close pdfium's objects and pypdfium2 unloads it. Either would crash a thread
# that is still inside it, so the lock is taken first. Exit handlers run in reverse, and the one for
# finalizers is registered when the first is made.
weakref.finalize(LOCK, lambda: None)
atexit.register(LOCK.acquire)
# It warns of XFA forms and of outlines that loop, and both are read all the same.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())

_PLACEHOLDER = re.compile(r"\(?(?:anonymous|unknown|unspecified)\)?", re.IGNORECASE)
_FEW_WORDS = 60  # a page with no more may be a scan with a stamp on it


class Document:
    def __init__(self, source: bytes | Path) -> None:
        with LOCK:
            self._pdf = _open(source)
            self.length = len(self._pdf)
        self._line_numbers = LineNumbers()

    def close(self) -> None:
        with LOCK:
            self._pdf.close()

    def metadata(self, key: str) -> str:
        try:
            with LOCK:
                value = one_line(self._pdf.get_metadata_value(key))
        except UnicodeError:
            return ""
        return "" if _PLACEHOLDER.fullmatch(value) else value

    def outline(self) -> list[Bookmark]:
        found = []
        with LOCK:
            for entry in islice(self._pdf.get_toc(), MAX_PDF_PAGES):
                target = entry.get_dest()
                if target and (index := target.get_index()) is not None:
                    try:
                        found.append(Bookmark(one_line(entry.get_title()), entry.level, index + 1))
                    except UnicodeError:
                        continue
        return found

    def page(self, number: int) -> Page:
        with LOCK, closing(self._pdf[number - 1]) as page:  # which closes its text too
            text = PageText(page.get_textpage())
            if page.get_rotation() != 90 * text.quarters:
                page.set_rotation(90 * text.quarters)  # or pdfium would sort the words wrongly
                text = PageText(page.get_textpage())
            box = Box(*page.get_bbox()).turned(text.quarters)
            rules, dividers = drawings.lines(page, text.quarters)
            added = annotations.read(page, text.quarters)
            if text.is_legible:
                words = text.words(rules, added.strike_outs)
                picture = drawings.picture_share(page) if len(words) <= _FEW_WORDS else 0
            else:
                words, picture = [], 1
            label = self._label(number)
        words = self._line_numbers.removed_from(words)
        if added.fields:
            words = annotations.filled_in(words, added.fields)
        lines = lines_of(words, rules, dividers, number)
        asides, watermarks = _asides_and_watermarks(text.slanted, words)
        return Page(number, box, lines, label, rules, asides, added.comments, picture, watermarks)

    def picture(self, number: int, pixels: int) -> Any:
        """A page as a PIL image, with this many pixels along its longer side."""
        with LOCK, closing(self._pdf[number - 1]) as page:
            # Comments are read as text, so OCR is not to see them.
            bitmap = page.render(scale=pixels / max(page.get_size()), draw_annots=False)
            with closing(bitmap):
                return bitmap.to_pil().copy()

    def _label(self, number: int) -> str:
        try:
            label = one_line(self._pdf.get_page_label(number - 1))
        except UnicodeError:
            return ""
        return "" if label == str(number) else label


def _open(source: bytes | Path) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted") from error
        raise Unreadable("it is not a valid PDF file") from error
    if len(pdf) > MAX_PDF_PAGES:
        pdf.close()
        raise Unreadable(f"it has more than {MAX_PDF_PAGES:,} pages")
    pdf.init_forms()
    return pdf


def _asides_and_watermarks(
    slanted: list[Slanted], words: list[Span]
) -> tuple[list[str], list[str]]:
    """The slanted text. Watermarks are large and diagonal."""
    large = 1.5 * median(word.size for word in words) if slanted and words else 24
    asides: list[str] = []
    watermarks: list[str] = []
    for piece in slanted:
        if text := repaired(piece.text):
            (watermarks if piece.angle % 90 and piece.size >= large else asides).append(text)
    return asides, watermarks
