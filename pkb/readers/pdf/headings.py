"""Headings: those that the document's outline names, and those that its type shows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pkb.readers.pdf import roles
from pkb.readers.pdf.page import Bookmark, Line, Page, same_size
from pkb.readers.pdf.paragraphs import Body, Paragraph
from pkb.readers.pdf.tables import cells
from pkb.readers.pdf.tables.finding import Table
from pkb.readers.reflow import BULLET

_LARGE = 1.15  # times the size of the body
_MAX_LENGTH = 200
_MAX_DEPTH = 8
_MAX_WITHOUT_COVER = 10  # pages
_NUMBERING = re.compile(
    r"(?:(?:chapter|appendix|part|section) )?(?:\d+|[a-z]|[ivx]+)(?:\.\d+)*[.:]? "
)
_TITLED = re.compile(
    r"(?:(?:Item|Article|Section|Note|§) )?\d[\d.A-C]* [A-Z]"
)  # and may end in a stop
_SECTION = re.compile(r"\d\d?((?:\.\d+)*)\.? ")


class Outlined(NamedTuple):
    """The lines of a heading that the outline names."""

    lines: list[Line]
    depth: int


def outlined(pages: Sequence[Page], outline: Sequence[Bookmark]) -> dict[Line, Outlined]:
    """The outline's headings, by their first line. An entry that its page lacks is left out."""
    by_page = defaultdict(list)
    for bookmark in outline:
        by_page[bookmark.page].append(bookmark)
    found: dict[Line, Outlined] = {}
    for page in pages:
        if page.number not in by_page:
            continue
        runs = _runs(page.lines)
        for title, depth, _ in by_page[page.number]:
            free = [run for run in runs.get(_key(title), []) if run[0] not in found]
            if free and _key(title):
                run = max(free, key=lambda run: (run[0].size, run[0].bold))
                found[run[0]] = Outlined(run, depth)
    return found


def _runs(lines: list[Line]) -> dict[str, list[list[Line]]]:
    """Each run of up to three lines in one size, by its key."""
    runs = defaultdict(list)
    for start, first in enumerate(lines):
        for end in range(start + 1, min(start + 3, len(lines)) + 1):
            if not same_size(first, lines[end - 1]):
                break
            runs[_key(" ".join(line.text for line in lines[start:end]))].append(lines[start:end])
    return runs


def _key(text: str) -> str:
    """What a heading and its entry share. Either may lack the section's number."""
    text = unicodedata.normalize("NFKC", text).casefold()
    while (number := _NUMBERING.match(text)) and number.end() < len(text):
        text = text[number.end() :]
    return re.sub(r"\W+", "", text)


def looks_like_heading(paragraph: Paragraph, body: Body) -> bool:
    text, lines = paragraph.text, paragraph.lines
    if (
        len(text) > _MAX_LENGTH
        or paragraph.role
        or BULLET.match(text)
        or sum(map(str.isalpha, text)) < 2
    ):
        return False
    if roles.is_named_section(text):
        return True
    if text.endswith((".", ",", ";", "。")) and not (text.isupper() or _TITLED.match(text)):
        return False
    if cells.is_caption(text) or cells.MONEY.search(text):
        return False
    if all(line.size >= _LARGE * body.size for line in lines):
        return True
    is_bold = not body.bold and all(line.bold and line.size > 0.95 * body.size for line in lines)
    is_aside = text[0].islower() or text[0] == "(" or text.endswith(":") or cells.UNITS.search(text)
    return is_bold and not is_aside and len(lines) <= 2 and len(lines[0].spans) <= 2


def set_paths(parts: Sequence[Paragraph | Table], title: str) -> None:
    """Give each part the headings that it stands under."""
    headings = [part for part in parts if isinstance(part, Paragraph) and part.is_heading]
    inner_sizes = {heading.lines[0].size for heading in headings if heading.page > 1}
    cover = (
        {
            heading
            for heading in headings
            if heading.lines[0].size not in inner_sizes
            and heading.depth is None
            and heading.text != title
        }
        if parts and parts[-1].page > _MAX_WITHOUT_COVER
        else set()
    )
    stack: list[Paragraph] = []
    path: tuple[str, ...] = ()
    for part in parts:
        if isinstance(part, Paragraph) and part.is_heading:
            if part.page > 1:  # the large print of a cover does not head the chapters
                stack = [heading for heading in stack if heading not in cover]
            while stack and (len(stack) >= _MAX_DEPTH or not _outranks(stack[-1], part, title)):
                stack.pop()
            stack.append(part)
            path = tuple(heading.text for heading in stack)
        part.headings = path


def _outranks(upper: Paragraph, lower: Paragraph, title: str) -> bool:
    if upper.depth is not None and lower.depth is not None:
        return upper.depth < lower.depth
    if lower.depth is not None:
        return upper.text == title
    if roles.is_abstract(upper.text):
        return False
    one, other = upper.lines[0], lower.lines[0]
    if not same_size(one, other):
        return one.size > other.size
    numbers = _SECTION.match(one.text), _SECTION.match(other.text)
    if numbers[0] and numbers[1]:
        return numbers[0][1].count(".") < numbers[1][1].count(".")
    return (one.bold, one.text.isupper()) > (other.bold, other.text.isupper())


def title_of(page: Page, body: Body) -> str:
    """The largest type near the top of the first page, if it stands out."""
    lines = [line for line in page.lines[:8] if len(line.text) > 3]
    largest = max(lines, key=lambda line: line.size, default=None)
    if largest is None or largest.size < _LARGE * body.size:
        return ""
    run = takewhile(lambda line: same_size(line, largest), lines[lines.index(largest) :])
    text = " ".join(line.text for line in run)
    is_section = _SECTION.match(text)  # an excerpt may open with "1 Introduction"
    return text if len(text) <= _MAX_LENGTH and not is_section else ""
