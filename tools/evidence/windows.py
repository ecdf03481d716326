"""A document as the stretches that are ranked and shown: whole paragraphs, items and rows."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from pkb.content import Locator
from pkb.document import Document, Sentence, Span

WINDOW_CHARS = 600
LONG_DOCUMENT = 20_000  # characters
SIGNPOST_CHARS = 100
WHOLE_CHARS = 1200  # a paragraph, list, table or note up to this long is never shown in part


@dataclass(frozen=True)
class Window:
    document: Document
    start: int
    end: int
    locator: Locator = field(compare=False)

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def setting(self) -> str:
        """The words that say what it is about, though they stand elsewhere."""
        return setting_of(self.locator)

    def sentences(self) -> list[Sentence]:
        return said(self.document.sentences(self.start, self.end))

    def runs_into(self, other: "Window") -> bool:
        return self.document == other.document and 0 <= other.start - self.end <= 2


def setting_of(locator: Locator) -> str:
    return " ".join(filter(None, [*locator.headings, locator.caption, locator.lead_in]))


def windows(document: Document, start: int = 0, end: int | None = None) -> list[Window]:
    """Those of the blocks that overlap `text[start:end]`. None crosses into another section."""
    found: list[Window] = []
    only_headings = False
    for piece in _pieces(document, document.blocks_in(start, end)):
        last = found[-1] if found else None
        fits = last and piece.end - last.start <= WINDOW_CHARS
        is_heading = names_a_subject(document, piece.start, piece.end)
        if last and only_headings and (fits or not is_heading):
            found[-1] = Window(document, last.start, piece.end, piece.locator)
        elif last and fits and not is_heading and _part(last.locator) == _part(piece.locator):
            found[-1] = Window(document, last.start, piece.end, last.locator)
        else:
            found.append(Window(document, piece.start, piece.end, piece.locator))
        only_headings = is_heading
    return found


def in_full(window: Window) -> list[Sentence]:
    """The window, with the rest of a short note, table or list, and what a colon leads to."""
    document = window.document
    if len(document.text) <= WHOLE_CHARS:
        return said(document.sentences())
    nearby = document.blocks_in(window.start - WHOLE_CHARS, window.end + WHOLE_CHARS)
    own = document.blocks_in(window.start, window.end)
    start, end = window.start, window.end
    if window.text.endswith((":", "：")):
        led_to = document.blocks_in(end, end + WINDOW_CHARS)
        led_to = list(takewhile(lambda block: block.kind != "heading", led_to))
        end = min(max((block.end for block in led_to), default=end), end + WHOLE_CHARS)
    for group in {_group(block.locator) for block in own} - {None}:
        members = [block for block in nearby if _group(block.locator) == group]
        if members[-1].end - members[0].start <= WHOLE_CHARS:
            start, end = min(start, members[0].start), max(end, members[-1].end)
    return said(document.sentences(start, end))


def said(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Without the headings that the text below them is shown under."""
    return [s for s in sentences if s.kind != "heading" or not is_signpost(s.document, s.start)]


def names_a_subject(document: Document, start: int, end: int) -> bool:
    """Whether this is a heading, or a line that is used as one: short, unfinished, above prose."""
    blocks = document.blocks_in(start, end + 3)
    if blocks[0].kind == "heading":
        return len(document.blocks) > 1  # or it is all that the document says
    if len(blocks) != 2 or blocks[0][:2] != (start, end):
        return False
    line, following = blocks
    is_short = end - start < SIGNPOST_CHARS < following.end - following.start
    is_prose = line.kind == following.kind == "prose" and not line.locator.lead_in
    return is_short and is_prose and _is_title(document.text[start:end])


def is_signpost(document: Document, start: int) -> bool:
    """Whether the block that starts here is a short heading with something under it."""
    index = bisect_left(document.blocks, start, key=lambda block: block.start)
    if index + 1 >= len(document.blocks):
        return False
    block, following = document.blocks[index : index + 2]
    path, below = block.locator.headings, following.locator.headings
    is_short = block.kind == "heading" and block.end - block.start <= SIGNPOST_CHARS
    is_sibling = following.kind == "heading" and len(below) <= len(path)
    return is_short and bool(path) and below[: len(path)] == path and not is_sibling


def in_reading_order(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The documents as they first occur, and each one's sentences as it has them."""
    by_document: dict[Document, set[Sentence]] = {}
    for sentence in sentences:
        by_document.setdefault(sentence.document, set()).add(sentence)
    return [s for group in by_document.values() for s in sorted(group, key=lambda s: s.start)]


def omits(document: Document, start: int, end: int) -> bool:
    """Whether there is more than signposts between these two places."""
    between = document.blocks_in(start, min(end, start + WHOLE_CHARS))
    holds_text = bool(document.text[start : min(end, start + 10)].strip())
    return end < start or (holds_text and not all(is_signpost(document, b.start) for b in between))


def _pieces(document: Document, blocks: Iterable[Span]) -> Iterator[Span]:
    for block in blocks:
        if block.end - block.start <= WHOLE_CHARS:
            yield block
        else:
            for each in document.sentences(block.start, block.end):
                yield block._replace(start=each.start, end=each.end)


def _is_title(text: str) -> bool:
    """Its longer words have capitals, and it has no full stop. "Ran 5 km" is no title."""
    words = [word for word in text.split() if len(word) > 3 and word[0].isalpha()]
    return text[-1].isalnum() and bool(words) and all(word[0].isupper() for word in words)


def _part(locator: Locator) -> object:
    return locator.headings, locator.table, locator.role, locator.page


def _group(locator: Locator) -> object:
    """What the rows of one table share, or the items of one list."""
    return locator.table or (locator.lead_in and (locator.headings, locator.lead_in)) or None
