"""What a page carries that is not the author's text: its number, running heads and watermarks."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pkb.readers.pdf.page import Line, Page, overlap
from pkb.readers.pdf.paragraphs import Body
from pkb.readers.pdf.tables import cells
from pkb.readers.reflow import is_page_number

_EDGE_LINES = 3
_MARGIN = 0.14  # of the page's height
_NEAR = 4  # pages; left and right pages may differ, and a chapter's first page has no head
_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,4}|[ivx]{1,6})(?![\w%]|[.,]\d)")
_LETTERED = re.compile(r"[A-Z]{1,2} ?[-–] ?\d{1,3}")
_INTRODUCED = re.compile(r"(?:\b(?:page|p\.|seite|página|pagina)|[|·•–—-]) ?$", re.IGNORECASE)
_SEPARATED = re.compile(r" ?[|·•]| (?:of|/) \d")
_ROMAN = {"i": 1, "v": 5, "x": 10}


def removed(pages: Sequence[Page], body: Body) -> list[Page]:
    """The pages without their furniture. In a file with no labels, printed numbers become them."""
    dropped = set(_watermarks(pages, body.size))
    edges = [
        (page, line)
        for page in pages
        for line in _edge_lines(page, [line for line in page.lines if line not in dropped], body)
        if line.size < 1.3 * body.size or is_page_number(line.text)
    ]
    numbers = list(_page_numbers(edges))
    dropped.update(*numbers, _numbered_heads(edges, body.size))
    printed = {} if any(page.label for page in pages) else _labels(numbers)
    repeated = list(_repeated(edges, 2 if len(pages) < 7 else 3))
    dropped.update(_outside_the_body(repeated, pages, dropped))
    # All that OCR found on a page is kept, unless it is a number: nothing shows it to be a head.
    lone = (page.lines[0] for page in pages if len(page.lines) == 1)
    dropped -= {line for line in lone if line.ocr and not is_page_number(line.text)}
    asides = Counter(text for page in pages for text in set(page.asides))
    stamps = {text for text, count in asides.items() if count > max(1, len(pages) / 2)}
    return [
        replace(
            page,
            label=printed.get(page.number, page.label),
            lines=[line for line in page.lines if line not in dropped],
            asides=[
                text for text in page.asides if text not in stamps and text != str(page.number)
            ],
        )
        for page in pages
    ]


def _watermarks(pages: Sequence[Page], body_size: float) -> Iterator[Line]:
    """Large words that are printed across smaller text, and the same words on other pages."""
    large = [(page, line) for page in pages for line in page.lines if line.size > 2.5 * body_size]
    marks = {(line.text, line.size) for page, line in large if _is_overprinted(line, page)}
    return (line for _, line in large if (line.text, line.size) in marks)


def _is_overprinted(line: Line, page: Page) -> bool:
    return 2 < len(line.text) < 60 and any(
        other.size < line.size / 2
        and 0 < other.baseline - line.baseline < 0.6 * line.size
        and overlap(other, line) > line.size
        for other in page.lines
    )


def _edge_lines(page: Page, lines: list[Line], body: Body) -> set[Line]:
    """The outermost lines that are set off from the rest, and are not rows of a table."""
    ordered = sorted(lines, key=lambda line: line.baseline)
    found = set(ordered) if len(ordered) == 1 else set()
    for inwards in (ordered, ordered[::-1]):
        for count in range(1, min(_EDGE_LINES + 1, len(inwards))):
            outer, inner = inwards[count - 1], inwards[count]
            if _are_rows(outer, inner):
                break
            gap = abs(outer.baseline - inner.baseline) / min(outer.size, inner.size)
            is_outside = _depth(page, outer) < _MARGIN / 2 and outer.size < inner.size
            if gap > 1.2 * body.leading or is_outside or is_page_number(outer.text):
                found.update(inwards[:count])
    return found


def _are_rows(outer: Line, inner: Line) -> bool:
    if len(outer.spans) < 2 or abs(outer.baseline - inner.baseline) > 3 * outer.size:
        return False
    under = sum(any(overlap(span, other) > 0 for other in outer.spans) for span in inner.spans)
    return under > 1 and under >= len(outer.spans) - 1


def is_in_margin(page: Page, line: Line) -> bool:
    return _depth(page, line) < _MARGIN


def _depth(page: Page, line: Line) -> float:
    """How far a line is from the nearer end of the page, as a share of its height."""
    box = page.box
    return min(line.baseline - box.bottom, box.top - line.baseline) / max(box.top - box.bottom, 1)


def _page_numbers(edges: list[tuple[Page, Line]]) -> Iterator[list[Line]]:
    """Each series of lines that are only a page's number. A lone figure that is not one stays."""
    series: dict[int, list[Line]] = defaultdict(list)
    for page, line in edges:
        number = _NUMBER.search(line.text)
        if not number or not (is_page_number(line.text) or _LETTERED.fullmatch(line.text)):
            continue
        offset = _value(number[0]) - page.number
        series[offset].append(line)
        gaps = [abs(other.baseline - line.baseline) for other in page.lines if other is not line]
        is_alone = _depth(page, line) < 0.1 and min(gaps, default=0) > 2.5 * line.size
        is_own = not offset or line.text == page.label or (is_alone and len(number[0]) < 4)
        if gaps and is_own:
            yield [line]
    for lines in series.values():
        yield _with_neighbours(lines, 2)


def _labels(numbers: list[list[Line]]) -> dict[int, str]:
    """The printed number of each page that is in a sure series, where it is not the page's own."""
    labels = {}
    for line in (line for series in numbers if len(series) > 2 for line in series):
        printed = _LETTERED.fullmatch(line.text) or _NUMBER.search(line.text)
        if printed and printed[0] != str(line.page):
            labels[line.page] = printed[0]
    return labels


def _numbered_heads(edges: list[tuple[Page, Line]], body_size: float) -> Iterator[Line]:
    """The lines with a number that keeps step with the pages."""
    by_height: dict[tuple[int, float], list[Line]] = defaultdict(list)
    by_words: dict[tuple[int, str, bool], list[Line]] = defaultdict(list)
    for page, line in edges:
        figures = sum(cells.is_figure(span.text) for span in line.spans)
        if figures > 1 or cells.MONEY.search(line.text) or cells.is_caption(line.text):
            continue
        in_margin = is_in_margin(page, line)
        # At the head of a page and in the body's type, "Question 2" may be a heading.
        is_minor = line.size < body_size or all(o.baseline >= line.baseline for o in page.lines)
        for match in _NUMBER.finditer(line.text):
            before, after = line.text[: match.start()], line.text[match.end() :]
            offset = _value(match[0]) - page.number
            is_at_end = not (before and after) and not cells.year(match[0])
            is_apart = is_at_end and match[0] in (line.spans[0].text, line.spans[-1].text)
            if is_apart and in_margin:  # the rest of the line may name the chapter, and so change
                by_height[offset, line.baseline // 4].append(line)
            if _INTRODUCED.search(before) or _SEPARATED.match(after) or (is_at_end and is_minor):
                by_words[offset, (before + after).strip(), in_margin].append(line)
    for lines in by_height.values():
        yield from _with_neighbours(lines, 2)
    for (*_, in_margin), lines in by_words.items():
        yield from _with_neighbours(lines, 2 if in_margin else 3)


def _repeated(edges: list[tuple[Page, Line]], least: int) -> Iterator[list[Line]]:
    """Each set of lines that stand unchanged at one height in the margins of several pages."""
    places: dict[tuple[str, int, float], list[Line]] = defaultdict(list)
    for page, line in edges:
        is_row = len(line.spans) > 1 and cells.is_amount(line.spans[-1].text)
        is_data = is_row or cells.MONEY.search(line.text) or cells.UNITS.search(line.text)
        if is_in_margin(page, line) and not is_data:
            for shift in (0, 4):  # two grids, as scans do not line up
                places[line.text, shift, (line.baseline + shift) // 8].append(line)
    return filter(None, (_with_neighbours(lines, least) for lines in places.values()))


def _outside_the_body(
    repeated: list[list[Line]], pages: Sequence[Page], dropped: set[Line]
) -> list[Line]:
    """The repeated lines at whose height the pages around have no text of their own.

    A heading such as "Examples" may happen to open several pages.
    """
    furniture = dropped.union(*repeated)
    used: dict[float, list[int]] = defaultdict(list)
    for page in pages:
        for height in {line.baseline // 4 for line in page.lines if line not in furniture}:
            used[height].append(page.number)
    found = []
    for lines in repeated:
        others = used[lines[0].baseline // 4]
        count = bisect(others, lines[-1].page + _NEAR) - bisect(others, lines[0].page - _NEAR)
        if count <= len(lines) / 2:
            found += lines
    return found


def _with_neighbours(lines: list[Line], least: int) -> list[Line]:
    """The lines, if enough of them are on pages close together."""
    pages = sorted({line.page for line in lines})
    spans = zip(pages, pages[least - 1 :], strict=False)
    return lines if any(last - first <= _NEAR for first, last in spans) else []


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)
