"""Pages of lines as blocks: paragraphs, headings and rows, each with its place."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pkb.cancelling import checkpoint
from pkb.content import Block, BlockKind, Locator
from pkb.readers.pdf import headings, roles
from pkb.readers.pdf.page import Bookmark, Line, Page, same_size
from pkb.readers.pdf.paragraphs import Body, Paragraph, paragraphs_of, right_margins, was_cut
from pkb.readers.pdf.spelling import STRUCK, UNSTRUCK, Joiner, spelled_out
from pkb.readers.pdf.tables import captions, cells
from pkb.readers.pdf.tables.finding import Table, separated
from pkb.readers.pdf.tables.rows import row_texts
from pkb.readers.reflow import BULLET, lead_in_of

Part = Paragraph | Table

_MAX_INTERRUPTIONS = 12  # footnotes, captions and tables between two halves of a sentence
_SIGNED = re.compile(r"[-+–] [.$€£]?\d")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}|.\d\d)[.!?][\"”’)]* (?=[A-ZÀ-Þ“\"])|[。！？]")


class Layout:
    """The blocks of pages that have lost their furniture."""

    def __init__(self, pages: Sequence[Page], body: Body, outline: Sequence[Bookmark]) -> None:
        self._pages, self._body = pages, body
        self._joiner = Joiner(line.text for page in pages for line in page.lines)
        self._contents = roles.contents_lines(pages)
        self._outlined = headings.outlined(pages, outline)
        self._rows: Counter[int] = Counter()
        self.title = headings.title_of(pages[0], body)

    def blocks(self) -> list[Block]:
        parts = [part for page in self._pages for part in self._parts(page)]
        parts = _mended(captions.with_stray_rows(parts, self._joiner))
        headings.set_paths(parts, self.title)
        roles.mark([part for part in parts if isinstance(part, Paragraph)])
        captions.name_tables(parts)
        blocks: list[Block] = []
        waiting = deque(page for page in self._pages if page.asides or page.annotations)
        path: tuple[str, ...] = ()
        lead_in = ""
        for part in parts:
            while waiting and waiting[0].number < part.page:
                blocks += self._marginalia(waiting.popleft(), path)
            if isinstance(part, Table):
                blocks += self._table(part)
                lead_in = ""
            elif BULLET.match(part.lines[0].text) and not part.is_heading:
                blocks += self._paragraph(part, lead_in)
            else:
                blocks += self._paragraph(part, "")
                is_open = blocks[-1].text.endswith((":", "：")) and not part.is_heading
                lead_in = lead_in_of(blocks[-1].text) if is_open else ""
            path = part.headings
        blocks += (block for page in waiting for block in self._marginalia(page, path))
        return [block for block in blocks if any(map(str.isalnum, block.text))]  # no stray brackets

    def _parts(self, page: Page) -> Iterator[Part]:
        checkpoint()
        named = {
            member: entry
            for line in page.lines
            if (entry := self._outlined.get(line)) and line not in self._contents
            for member in entry.lines
        }
        for (entry, is_contents), group in groupby(
            page.lines, lambda line: (named.get(line), line in self._contents)
        ):
            lines = list(group)
            if entry:
                yield Paragraph(lines, self._joiner, is_heading=True, depth=entry.depth)
            elif is_contents:
                yield from (Paragraph([line], self._joiner, role="contents") for line in lines)
            else:
                yield from self._prose_and_tables(lines, page)

    def _prose_and_tables(self, lines: list[Line], page: Page) -> Iterator[Part]:
        margins = right_margins(lines)
        prose: list[Line] = []
        for item in [*separated(lines, page.rules, self._joiner), None]:
            if isinstance(item, Line):
                prose.append(item)
                continue
            for paragraph in paragraphs_of(prose, margins, self._body, self._joiner):
                paragraph.is_heading = headings.looks_like_heading(paragraph, self._body)
                yield paragraph
            prose = []
            if item:
                yield item

    def _locator(self, number: int, path: tuple[str, ...], ocr: bool = False) -> Locator:
        return Locator(number, self._pages[number - 1].label, path, ocr=ocr)

    def _marginalia(self, page: Page, path: tuple[str, ...]) -> Iterator[Block]:
        locator = self._locator(page.number, path)
        yield from (Block(spelled_out(text), "prose", locator) for text in page.asides)
        locator = replace(locator, role="annotation")
        yield from (Block(text, "prose", locator) for text in page.annotations)

    def _table(self, table: Table) -> Iterator[Block]:
        locator = self._locator(table.page, table.headings, table.first_line.ocr)
        yield from (Block(spelled_out(note), "prose", locator) for note in table.header.notes)
        locator = replace(locator, table=table.number, caption=spelled_out(table.caption))
        for text in row_texts(table, self._joiner):
            self._rows[table.number] += 1
            yield Block(spelled_out(text), "row", replace(locator, row=self._rows[table.number]))

    def _paragraph(self, paragraph: Paragraph, lead_in: str) -> Iterator[Block]:
        kind: BlockKind = "heading" if paragraph.is_heading else "prose"
        ocr = any(line.ocr for line in paragraph.lines)
        for number, text in self._paged(paragraph):
            locator = self._locator(number, paragraph.headings, ocr)
            yield Block(
                spelled_out(text), kind, replace(locator, role=paragraph.role, lead_in=lead_in)
            )

    def _paged(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        """A paragraph's text page by page. A sentence belongs to the page that it starts on."""
        page, join = paragraph.page, self._joiner.join
        texts: list[str] = []
        for number, lines in groupby(paragraph.lines, lambda line: line.page):
            text = join([line.marked_text for line in lines])
            if not texts:
                texts = [text if paragraph.is_heading else _without_bullet(text)]
            elif end := _first_sentence_end(text):
                yield page, join([*texts, text[:end].strip()])
                texts, page = [text[end:]], number
            else:
                texts.append(text)
        yield page, join(texts)


def _without_bullet(text: str) -> str:
    bullet = BULLET.match(text)
    return text[bullet.end() :] if bullet and not _SIGNED.match(text) else text


def _first_sentence_end(text: str) -> int:
    """Where the second sentence starts, other than within struck text; or 0."""
    for match in _SENTENCE_END.finditer(text):
        end = match.end()
        if end < len(text) and text.rfind(STRUCK, 0, end) <= text.rfind(UNSTRUCK, 0, end):
            return end
    return 0


def _mended(parts: list[Part]) -> list[Part]:
    """Rejoin the paragraphs that the end of a column or page cut in mid-sentence."""
    mended: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph) and (earlier := _first_half(part, mended)):
            earlier.extend(part)
        else:
            mended.append(part)
    return mended


def _first_half(paragraph: Paragraph, parts: list[Part]) -> Paragraph | None:
    for earlier in reversed(parts[-_MAX_INTERRUPTIONS:]):
        if isinstance(earlier, Table) or cells.is_caption(earlier.lines[0].text):
            continue
        last = earlier.lines[-1]
        if earlier.is_heading or same_size(last, paragraph.lines[0]):
            # A page with no text may hold the middle of the sentence.
            is_next = paragraph.page - last.page <= 1
            return earlier if is_next and was_cut(earlier, paragraph) else None
    return None
