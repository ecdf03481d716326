"""A PDF's lines as paragraphs, headings and table rows, judged by where they stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from pkb.content import Block, BlockKind, Locator
from pkb.readers.pdflines import Joiner, Line, Span, without_running_heads
from pkb.readers.reflow import BULLET, NUMBERED, are_fields, ends_sentence
from pkb.readers.tables import labelled

_HEADING_SIZE = 1.15  # times the size of the body
_MAX_HEADING = 200
_MAX_INTERRUPTIONS = 12  # footnotes, captions and rows between two halves of a sentence
_LEADER = re.compile(r"(?:\. ?){5}\s*\w+$")  # a line of a table of contents
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}|.\d\d)[.!?][\"”’)]* (?=[A-ZÀ-Þ“\"])|[。！？]")


@dataclass
class _Paragraph:
    lines: list[Line]
    kind: BlockKind = "prose"
    row: str = ""
    runs_on: bool = False  # its last line reaches the margin


def blocks(pages: Sequence[list[Line]]) -> list[Block]:
    size = _body_size(pages)
    lines = without_running_heads(pages, size)
    leading = _leading(lines, size)
    paragraphs = [
        paragraph
        for _, page in groupby(lines, lambda line: line.page)
        for paragraph in _paragraphs(list(page), size, leading)
    ]
    joiner = Joiner(lines)
    found = (block for paragraph in _mended(paragraphs) for block in _paged(paragraph, joiner))
    return [block for block in found if any(map(str.isalnum, block.text))]  # not stray brackets


def title(pages: Sequence[list[Line]]) -> str:
    """The largest type near the top of the first page, if it stands out."""
    lines = [line for line in pages[0][:8] if len(line.text) > 3]
    largest = max(lines, key=lambda line: line.size, default=None)
    if largest is None or largest.size < _HEADING_SIZE * _body_size(pages):
        return ""
    run = takewhile(lambda line: _same_size(line, largest), lines[lines.index(largest) :])
    text = " ".join(line.text for line in run)
    is_section = re.match(r"\d\d?\.? ", text)  # an excerpt may open with "1 Introduction"
    return text if len(text) <= _MAX_HEADING and not is_section else ""


def _body_size(pages: Sequence[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=1.0)


def _leading(lines: list[Line], size: float) -> float:
    """The usual step between the lines of a paragraph, in ems."""
    steps = Counter(
        round((above.baseline - below.baseline) / size, 1)
        for above, below in pairwise(lines)
        if above.size == below.size == size and not ends_sentence(above.text)
    )
    return next((step for step, _ in steps.most_common() if 0.9 < step < 2.6), 1.2)


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.07 * one.size


def _paragraphs(page: list[Line], size: float, leading: float) -> Iterator[_Paragraph]:
    for has_gaps, group in groupby(page, lambda line: len(line.spans) > 1):
        lines = list(group)
        if has_gaps and _is_table(lines):
            yield from _rows(lines)
            continue
        start = 0
        for index, line in enumerate(lines):
            margin = _right_margin(line, lines[max(index - 4, 0) : index + 5])
            following = lines[index + 1] if index + 1 < len(lines) else None
            if following and _continues(line, following, margin, leading):
                continue
            run, start = lines[start : index + 1], index + 1
            is_large = all(member.size >= _HEADING_SIZE * size for member in run)
            is_short = sum(len(member.text) for member in run) <= _MAX_HEADING
            is_heading = is_large and is_short and not run[-1].text.endswith((".", ","))
            runs_on = len(line.text) > 25 and line.right > margin - 5 * line.size
            yield _Paragraph(run, "heading" if is_heading else "prose", runs_on=runs_on)


def _right_margin(line: Line, neighbours: list[Line]) -> float:
    column = (other for other in neighbours if abs(other.left - line.left) < 4 * line.size)
    return max((other.right for other in column if _same_size(line, other)), default=line.right)


def _continues(line: Line, following: Line, margin: float, leading: float) -> bool:
    step = (line.baseline - following.baseline) / line.size
    if are_fields(line.text, following.text) or _LEADER.search(line.text):
        return False
    if not _same_size(line, following) or not 0 < step < max(leading, 1.2) * 1.25:
        return False
    if BULLET.match(following.text) and following.text[0] != "–":
        return False
    if following.text[0].islower() and not NUMBERED.match(following.text):
        return len(line.text) > 20 or line.text.endswith("-")
    next_word = len(following.text.split()[0]) / len(following.text)
    room = min(next_word * (following.right - following.left), 10 * line.size) + 2 * line.size
    is_full = line.right + room > margin and line.right - line.left > 12 * line.size
    if ends_sentence(line.text) or line.text.endswith((":", ";")):
        is_indented = following.left > line.left + 0.8 * line.size
        is_hanging = BULLET.match(line.text) or NUMBERED.match(line.text)
        if NUMBERED.match(following.text) or (is_indented and not is_hanging):
            return False
    return is_full and not (NUMBERED.match(line.text) and NUMBERED.match(following.text))


def _overlap(one: Span, other: Span) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _is_table(lines: list[Line]) -> bool:
    """Whether the gaps form columns, as those in loosely justified prose do not."""
    if len(lines) < (2 if len(lines[0].spans) > 2 else 3):
        return False
    if all(len(line.spans) == 2 and len(line.spans[0].text) < 4 for line in lines):
        return False  # a list, set with tabs
    crossings = sum(
        sum(_overlap(span, other) > 0 for other in above.spans) > 1
        for above, below in pairwise(lines)
        for span in below.spans
    )
    return crossings < len(lines) / 2


def _rows(lines: list[Line]) -> Iterator[_Paragraph]:
    header: tuple[Span, ...] = ()
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        is_labels = all(re.fullmatch(r"#|[^\W\d].{0,40}(?<!:)", span.text) for span in line.spans)
        is_first = line is lines[0]
        if is_first and is_labels and following and len(following.spans) <= len(line.spans) + 1:
            header = line.spans
            continue
        row = labelled((_label(span, header), span.text) for span in line.spans)
        yield _Paragraph([line], "row", row)


def _label(cell: Span, header: tuple[Span, ...]) -> str:
    nearest = max(header, key=lambda label: _overlap(label, cell), default=None)
    return nearest.text if nearest and _overlap(nearest, cell) > -10 else ""


def _mended(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Rejoin the paragraphs that the end of a column or page cut in mid-sentence."""
    mended: list[_Paragraph] = []
    for paragraph in paragraphs:
        first = paragraph.lines[0]
        recent = reversed(mended[-_MAX_INTERRUPTIONS:])
        alike = (p for p in recent if p.kind != "row" and _same_size(p.lines[-1], first))
        earlier = next(alike, None)
        if earlier and earlier.kind == paragraph.kind == "prose" and _was_cut(earlier, paragraph):
            earlier.lines += paragraph.lines
            earlier.runs_on = paragraph.runs_on
        else:
            mended.append(paragraph)
    return mended


def _was_cut(earlier: _Paragraph, later: _Paragraph) -> bool:
    last, first = earlier.lines[-1], later.lines[0]
    starts_item = BULLET.match(first.text) or NUMBERED.match(first.text)
    if starts_item or ends_sentence(last.text) or _LEADER.search(last.text):
        return False
    has_turned = first.page > last.page or first.baseline > last.baseline + 2 * last.size
    if first.text[0].islower():
        return has_turned or earlier.runs_on
    return has_turned and earlier.runs_on and (later.runs_on or ends_sentence(first.text))


def _paged(paragraph: _Paragraph, joiner: Joiner) -> Iterator[Block]:
    """A block for each page of a paragraph. A sentence belongs to the page that it starts on."""
    page = paragraph.lines[0].page
    if paragraph.row:
        yield Block(paragraph.row, "row", Locator(page))
        return
    texts: list[str] = []
    for number, lines in groupby(paragraph.lines, lambda line: line.page):
        text = joiner.join([line.text for line in lines])
        if not texts:
            bullet = BULLET.match(text)
            texts = [text[bullet.end() if bullet else 0 :]]
        elif (end := _SENTENCE_END.search(text)) and end.end() < len(text):
            head = joiner.join([*texts, text[: end.end()].strip()])
            yield Block(head, paragraph.kind, Locator(page))
            texts, page = [text[end.end() :]], number
        else:
            texts.append(text)
    yield Block(joiner.join(texts), paragraph.kind, Locator(page))
