"""PDF files and scans.

`document` takes each page's lines from pdfium, and `scans` takes them from OCR. `furniture` drops
what is not the author's text, and `layout` makes blocks of the rest.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from pkb.cancelling import checkpoint
from pkb.content import Content
from pkb.errors import Unreadable
from pkb.readers.ocr import UnreadPages
from pkb.readers.pdf import furniture, scans
from pkb.readers.pdf.document import Document
from pkb.readers.pdf.layout import Layout
from pkb.readers.pdf.page import Bookmark, Page
from pkb.readers.pdf.paper.reference import DOI_KEYS, description_of
from pkb.readers.pdf.paragraphs import body_of

_NO_TITLE = re.compile(
    r"^(?:untitled|microsoft \w+ -|(?:document|slide) ?\d*$)|\.[a-z]{3,4}$", re.I
)
_LOGO = 0.03  # the share of a page that a picture may cover and be no more than a logo
_SCAN = 0.6


def read(data: bytes, recognised: Mapping[int, str] = {}) -> Content:
    """The content of a PDF. `recognised` has what `ocr.recognise` made of pages with no text."""
    with closing(Document(data)) as document:
        stated = {key: document.metadata(key) for key in ("Title", "Author", *DOI_KEYS)}
        outline = document.outline()
        pages = []
        for number in range(1, document.length + 1):
            checkpoint()
            page = document.page(number)
            pages.append(_with_ocr(page, recognised[number]) if number in recognised else page)
    content = content_of(pages, outline)
    is_titled = stated["Title"] and not _NO_TITLE.search(stated["Title"])
    content = replace(content, title=stated["Title"] if is_titled else content.title)
    # No date but a paper's: a PDF records when it was exported, not when it was published.
    if described := description_of(pages, content, stated):
        return described.over(content)
    return replace(content, author=stated["Author"])


def content_of(pages: Sequence[Page], outline: Sequence[Bookmark] = ()) -> Content:
    body = body_of(pages)
    bare = furniture.removed(pages, body)
    unread = tuple(page.number for page in bare if _is_unread(page))
    if not any(page.lines for page in bare) and not unread:
        bare = list(pages)  # what is all that a document says is not furniture
    if unread and not any(page.lines and not _is_unread(page) for page in bare):
        raise UnreadPages(unread)
    layout = Layout(bare, body, outline)
    if not (blocks := layout.blocks()):
        raise Unreadable("it has no text")
    return Content(layout.title, tuple(blocks), unread_pages=unread)


def _is_unread(page: Page) -> bool:
    """Whether the page is a picture, with at most a stamp in its margins."""
    if not page.lines:
        return page.picture > _LOGO
    return page.picture > _SCAN and all(furniture.is_in_margin(page, line) for line in page.lines)


def _with_ocr(page: Page, recognised: str) -> Page:
    """The page as OCR read it. Real text that OCR missed or misread is kept beside it."""
    scan = scans.page_of(recognised, page.number)
    if not scan.lines:
        return replace(page, picture=0)
    seen = "".join(line.text for line in scan.lines).replace(" ", "")
    missed = [line.marked_text for line in page.lines if line.text.replace(" ", "") not in seen]
    return replace(
        scan,
        label=page.label,
        asides=missed,
        annotations=page.annotations,
        watermarks=page.watermarks,
    )
