"""A few pages of a source, with a stretch of it highlighted: beside an answer, or by itself."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from driver.app.visit import NOT_HERE, Visit
from pkb.browsing.copies import Copy, pdf_of, quoted_copy
from pkb.document import Span
from pkb.errors import Unreadable
from pkb.report import Citation

if TYPE_CHECKING:
    from pkb.readers.pdf.showing.picture import Area

SHOWN = 5  # pages, or parts of a text
WIDTHS = (1000, 1400, 2000)  # pixels: beside an answer, there on a sharp screen, and zoomed


class PdfPage(NamedTuple):
    number: int
    width: float
    height: float
    areas: list["Area"]


class Paragraph(NamedTuple):
    block: Span
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class Source:
    """It has either `pages` or `paragraphs`."""

    copy: Copy
    shown: range  # of its pages or parts
    total: int
    pages: list[PdfPage] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    is_unplaced: bool = False  # the stretch could not be found on its page, as on a scan
    citation: Citation | None = None
    number: int = 0  # of the quotation
    of: int = 0


def quoted_source(visit: Visit, citations: Sequence[Citation], number: int) -> Source | None:
    if not 1 <= number <= len(citations):
        return None
    citation = citations[number - 1]
    source = source_at(visit, quoted_copy(visit.pkb, citation), citation.start, citation.end)
    return replace(source, citation=citation, number=number, of=len(citations))


def source_at(visit: Visit, copy: Copy, start: int, end: int) -> Source:
    """The pages around `copy.text[start:end]`, or from the one that the visit asks for."""
    pages = None
    if visit.text("as") != "text":
        with suppress(Unreadable, OSError):  # the file has just changed, and its text will do
            pages = _pages(visit, copy, start, end)
    if pages and (not pages.is_unplaced or visit.text("as") == "pages"):
        return pages
    shown = _window(visit, copy.part_at(start), len(copy.parts))
    blocks = (block for number in shown for block in copy.parts[number - 1])
    paragraphs = [_paragraph(copy.text, block, start, end) for block in blocks]
    return Source(copy, shown, len(copy.parts), paragraphs=paragraphs, is_unplaced=bool(pages))


def picture(visit: Visit) -> Response:
    from pkb.readers.pdf.showing.picture import Pictures

    number, width = visit.request.path_params["page"], visit.number("width")
    if (data := pdf_of(visit.pkb, visit.id)) is not None:
        with closing(Pictures(data)) as pdf:
            if 1 <= number <= pdf.length:
                png = pdf.png(number, width if width in WIDTHS else WIDTHS[0])
                return Response(png, media_type="image/png")
    raise HTTPException(404, NOT_HERE)


def _pages(visit: Visit, copy: Copy, start: int, end: int) -> Source | None:
    if copy.pdf is None or copy.document is None:
        return None
    # Not at the top: pdfium and NumPy would double the time that the app takes to start.
    from pkb.readers.pdf.showing.highlights import highlights
    from pkb.readers.pdf.showing.picture import Pictures

    blocks = copy.document.blocks_in(start, end) if start < end else []
    with closing(Pictures(copy.pdf)) as pdf:
        areas = highlights(pdf, copy.document, start, end) if blocks else []
        first = areas[0].page if areas else blocks[0].locator.page if blocks else 1
        shown = _window(visit, first, pdf.length)
        pages = [PdfPage(n, *pdf.size(n), [a for a in areas if a.page == n]) for n in shown]
        return Source(copy, shown, pdf.length, pages, is_unplaced=bool(blocks and not areas))


def _window(visit: Visit, middle: int, total: int) -> range:
    first = min(max(visit.number("from", middle - SHOWN // 2), 1), max(total, 1))
    return range(first, min(first + SHOWN, total + 1))


def _paragraph(text: str, block: Span, start: int, end: int) -> Paragraph:
    left, right = (min(max(at, block.start), block.end) for at in (start, end))
    return Paragraph(block, text[block.start : left], text[left:right], text[right : block.end])
