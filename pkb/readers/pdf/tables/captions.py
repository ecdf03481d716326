"""A table's number and caption, and the tables that go on from an earlier one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from pkb.readers.pdf.page import Extent, overlap
from pkb.readers.pdf.paragraphs import Paragraph
from pkb.readers.pdf.spelling import Joiner
from pkb.readers.pdf.tables import cells, grid
from pkb.readers.pdf.tables.finding import Table
from pkb.readers.pdf.tables.grid import Band
from pkb.readers.pdf.tables.headers import Header, first_value_of, header_length, header_of
from pkb.readers.reflow import ends_sentence

_MAX_CAPTION = 400  # characters; it is repeated in every row
_NEAR = 5  # paragraphs
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d|\.)", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z0-9)]{2}\.) (?=[A-Z])")


def with_stray_rows(parts: Sequence[Paragraph | Table], joiner: Joiner) -> list[Paragraph | Table]:
    """The parts, with a header or a last row that a page break left alone put with its table."""
    found = list(parts)
    for index, (part, after) in enumerate(pairwise(parts)):
        if after.page != part.page + 1:
            continue
        if isinstance(part, Table) and (row := _lone_row(after, part)):
            found[index + 1] = Table([], [row], part.columns, Header([""] * len(part.columns)))
        elif isinstance(after, Table) and not after.head and (row := _lone_row(part, after)):
            bands = [row, *after.body]
            if header_length(bands, first_value_of(bands)):
                after.header = header_of([row], after.columns, [], joiner)
    return found


def _lone_row(part: Paragraph | Table, table: Table) -> Band | None:
    if isinstance(part, Table) or part.role or len(part.lines) > 1 or len(part.lines[0].spans) < 2:
        return None
    row = Band(part.lines)
    return row if _fit(row.spans, table.columns) else None


def name_tables(parts: Sequence[Paragraph | Table]) -> None:
    """Give each table its number and caption, and a header if an earlier part of it has one."""
    previous, end, count = None, 0, 0
    for index, part in enumerate(parts):
        if not isinstance(part, Table):
            continue
        between = _paragraphs(parts[end:index])
        if previous and _goes_on(part, previous, between):
            part.number, part.caption = previous.number, previous.caption
            if not any(part.header.labels):
                labels = previous.header.labels
                inherited = [labels[grid.nearest(c, previous.columns)] for c in part.columns]
                part.header = replace(part.header, labels=inherited)
        else:
            count += 1
            below = _paragraphs(parts[index + 1 : index + 2])
            above = [p for p in between[-_NEAR:] if p.page == part.page]
            texts = _caption_below(part, above, below) or _caption_above(above)
            part.number = count
            part.caption = " ".join([*texts, *part.header.notes])[:_MAX_CAPTION]
        previous, end = part, index + 1


def _paragraphs(parts: Sequence[Paragraph | Table]) -> list[Paragraph]:
    return [part for part in parts if isinstance(part, Paragraph)]


def _goes_on(table: Table, previous: Table, between: list[Paragraph]) -> bool:
    if table.page > previous.page + 1 or not _fit(table.columns, previous.columns):
        return False
    is_repeated = table.page > previous.page and table.header.labels == previous.header.labels
    if (table.head or any(table.header.labels)) and not is_repeated:
        return False
    if first_value_of(table.body) is None and first_value_of(previous.body) is not None:
        return False
    if table.header.notes and table.header.notes != previous.header.notes:
        return False
    if any(_CONTINUED.search(p.text) for p in between if p.page == table.page > previous.page):
        return True
    # Footnotes may end the page, and a long label may run across the columns.
    size = previous.last_line.size
    others = [p for p in between if p.page == table.page or p.lines[0].size >= size]
    is_close = table.page > previous.page or others
    return bool(is_close) and len(others) <= 2 and all(_is_label(p, previous) for p in others)


def _is_label(paragraph: Paragraph, table: Table) -> bool:
    text = paragraph.text
    if paragraph.is_heading or cells.CAPTION.match(text) or ends_sentence(text):
        return False
    has_figures = any(cells.is_amount(span.text) for span in table.body[-1].spans)
    introduces = cells.INTRODUCES.search(text) or cells.UNITS.search(text)
    return has_figures and not introduces and len(text) < 200


def _fit(extents: Sequence[Extent], columns: Sequence[Extent]) -> bool:
    """Whether each stands in a column of its own, and few columns are left empty."""
    met = [grid.nearest(extent, columns) for extent in extents]
    fits = all(overlap(extent, columns[n]) > 0 for extent, n in zip(extents, met, strict=True))
    return fits and len(set(met)) == len(met) >= len(columns) - len(columns) // 3


def _caption_below(table: Table, above: list[Paragraph], below: list[Paragraph]) -> list[str]:
    if not below or below[0].page != table.page or not _is_numbered_caption(below[0].text):
        return []
    gap = table.last_line.baseline - below[0].lines[0].baseline
    rivals = [
        p.lines[-1].baseline - table.first_line.baseline
        for p in above[-2:]
        if _is_numbered_caption(p.text)
    ]
    is_nearest = 0 < gap < min([4 * table.last_line.size, *rivals])
    return [below[0].text] if is_nearest else []


def _is_numbered_caption(text: str) -> bool:
    return bool(cells.CAPTION.match(text)) and cells.is_caption(text)


def _caption_above(above: list[Paragraph]) -> list[str]:
    """The title or the sentence that introduces a table, and the line of units after it."""

    def is_subtitle(paragraph: Paragraph) -> bool:
        text = paragraph.text
        is_title = _is_numbered_caption(text) or (paragraph.is_heading and not _is_note(text))
        return not is_title and len(text) < 120 and not text.endswith((".", ":"))

    subtitles = [p.text for p in takewhile(is_subtitle, reversed(above))][::-1]
    notes = list(filter(_is_note, subtitles))
    if len(subtitles) == len(above):
        return notes or [text for text in subtitles[-1:] if ": " not in text]
    title = above[-len(subtitles) - 1]
    if title.is_heading or _is_numbered_caption(title.text):
        return [title.text, *(subtitles if not title.is_heading else notes)]
    sentence = _SENTENCE_BREAK.split(title.text)[-1]
    if sentence.endswith(":") or cells.UNITS.search(sentence) or cells.INTRODUCES.search(sentence):
        return [sentence[-_MAX_CAPTION + 100 :], *notes]
    return notes


def _is_note(text: str) -> bool:
    return bool(cells.UNITS.search(text) or cells.PERIOD.match(text.removeprefix("For the ")))
