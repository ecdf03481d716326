"""PDF files: the lines on each page, and where they stand."""

import atexit
import ctypes
import math
import re
import threading
from contextlib import closing
from statistics import median

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pkb.cancelling import checkpoint
from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers import layout
from pkb.readers.limits import MAX_PDF_PAGES
from pkb.readers.pdflines import Line, Span, repaired, resumed, resumes
from pkb.readers.reflow import raised

# pdfium is not thread-safe, even across documents. The lock is held for a page at a time, so that
# a long file holds up no other. Everything is closed under it, so that no finalizer calls pdfium.
_LOCK = threading.RLock()
# pypdfium2 unloads the library at exit, which would crash a thread that is still inside it.
atexit.register(_LOCK.acquire)

_PLACEHOLDER = re.compile(r"\(?(?:anonymous|unknown|unspecified)\)?", re.IGNORECASE)
_DIGIT = re.compile(r"[−–+-]?\d")
_LINE = re.compile(r"[^\r\n\x02]+\x02?")  # pdfium gives a hyphen at the end of a line as \x02
_WORD = re.compile(r"[^ \t\xa0]+")
_COLUMN_GAP = 1.2  # in ems; wider than any space between words
_NO_TITLE = re.compile(
    r"^(?:untitled|microsoft \w+ -|(?:document|slide) ?\d*$)|\.[a-z]{3,4}$", re.I
)


def read(data: bytes) -> Content:
    with _LOCK:
        document = _open(data)
        length = len(document)
        title, author = (_metadata(document, key) for key in ("Title", "Author"))
    try:
        if length > MAX_PDF_PAGES:
            raise Unreadable(f"it has more than {MAX_PDF_PAGES:,} pages")
        pages = []
        for index in range(length):
            checkpoint()
            with _LOCK:
                pages.append(_lines(document, index))
    finally:
        with _LOCK:
            document.close()
    blocks = layout.blocks(pages)
    if not blocks:
        raise Unreadable("it has no text (a scan needs OCR first)")
    if not title or _NO_TITLE.search(title):
        title = layout.title(pages)
    # No date: a PDF records when it was exported, not when it was published.
    return Content(title, tuple(blocks), author)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted") from error
        raise


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        value = one_line(document.get_metadata_value(key))
    except UnicodeError:
        return ""
    return "" if _PLACEHOLDER.fullmatch(value) else value


def _lines(document: pdfium.PdfDocument, index: int) -> list[Line]:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        handle = text_page.raw
        # Character by character, as only then do positions in the text match pdfium's indexes.
        codes = (raw.FPDFText_GetUnicode(handle, i) for i in range(text_page.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffe" for code in codes)
        lines: list[Line] = []
        for match in _LINE.finditer(text):
            line = _line(handle, text, match, index + 1, lines[-1] if lines else None)
            if line and lines and resumes(lines[-1], line):
                lines[-1] = resumed(lines[-1], line)
            elif line:
                lines.append(line)
        return lines


def _line(
    handle: object, text: str, match: re.Match[str], page: int, previous: Line | None
) -> Line | None:
    words = list(_WORD.finditer(text, *match.span()))
    if not words:
        return None
    samples = [words[len(words) * n // 4].start() for n in (0, 2, 3)]
    size = median(_size(handle, index) for index in samples)
    baseline = median(_baseline(handle, index) for index in samples)
    # pdfium often starts a new line at an exponent, which is raised against the one before.
    is_index = previous and 0 < baseline - previous.baseline < 0.7 * previous.size
    level = (previous.baseline, previous.size) if previous and is_index else (baseline, size)
    spans: list[Span] = []
    for word in words:
        left, right = _box(handle, word.start()).left, _box(handle, word.end() - 1).right
        spelled = _with_exponents(handle, word, *level)
        if spans and left - spans[-1].right < _COLUMN_GAP * size:
            last = spans.pop()
            spans.append(Span(f"{last.text} {spelled}", last.left, right))
        else:
            spans.append(Span(spelled, left, right))
    spans = [Span(clean, s.left, s.right) for s in spans if (clean := repaired(s.text))]
    return Line(tuple(spans), page, baseline, size) if spans else None


def _with_exponents(handle: object, word: re.Match[str], baseline: float, size: float) -> str:
    """The word with its raised digits still raised: neither 10⁶ nor "in 2019.³" may change."""

    def spell(digit: re.Match[str]) -> str:
        index = word.start() + digit.start()
        is_raised = _baseline(handle, index) > baseline + 0.2 * size
        return raised(digit[0]) if is_raised and _size(handle, index) < 0.9 * size else digit[0]

    return _DIGIT.sub(spell, word[0])


def _box(handle: object, index: int) -> raw.FS_RECTF:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(handle, index, box)
    return box


def _baseline(handle: object, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    return y.value


def _size(handle: object, index: int) -> float:
    """The size on the page: many writers set type at size 1, and scale it."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size: float = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    return round(size, 1) or 1.0
