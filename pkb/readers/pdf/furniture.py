"""What a page carries that is not the author's text: its number, running heads and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pkb.readers.pdf import cells
from pkb.readers.pdf.page import Line, Page, overlap
from pkb.readers.pdf.paragraphs import Body
from pkb.readers.reflow import is_page_number

_EDGE_LINES = 3
_MARGIN = 0.14  # of the page's height
_NEAR = 4  # pages; left and right pages may differ, and a chapter's first page has no head
_NUMBER = re.compile(r"(?<![\w.,])(?:[0-9]{1,4}|[ivx]{1,6})(?![\w%]|[.,]\d)")
_BARE = re.compile(r"[A-Z]{1,2} ?[-–] ?\d{1,3}")
_INTRODUCED = re.compile(r"(?:\b(?:page|p\.|seite|página|pagina)|[|·•–—-]) ?$", re.IGNORECASE)
_SEPARATED = re.compile(r" ?[|·•]| (?:of|/) \d")
_ROMAN = {"i": 1, "v": 5, "x": 10}


def removed(pages: Sequence[Page], body: Body) -> list[Page]:
    """The pages without their furniture."""
    dropped = {line for page in pages for line in _watermarks(page, body.size)}
    edges = [
        (page, line)
        for page in pages
        for line in _edge_lines(page, [line for line in page.lines if line not in dropped], body)
        if line.size < 1.3 * body.size or is_page_number(line.text)
    ]
    dropped.update(_numbered(edges, body.size), _repeated(edges, 2 if len(pages) < 7 else 3))
    asides = Counter(text for page in pages for text in set(page.asides))
    return [
        replace(
            page,
            lines=[line for line in page.lines if line not in dropped],
            asides=[text for text in page.asides if asides[text] <= max(1, len(pages) / 2)],
        )
        for page in pages
    ]


def _watermarks(page: Page, body_size: float) -> Iterator[Line]:
    """Large words that are printed across lines of smaller text."""
    for line in page.lines:
        if line.size > 2.5 * body_size and 2 < len(line.text) < 60:
            beneath = (
                other
                for other in page.lines
                if other.size < line.size / 2
                and 0 < other.baseline - line.baseline < 0.6 * line.size
                and overlap(other, line) > line.size
            )
            if any(beneath):
                yield line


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
            if gap > min(1.8, 1.2 * body.leading) or is_outside or is_page_number(outer.text):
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


def _numbered(edges: list[tuple[Page, Line]], body_size: float) -> Iterator[Line]:
    """The lines with a number that keeps step with the pages."""
    series: dict[tuple[object, ...], list[Line]] = defaultdict(list)
    for page, line in edges:
        is_bare = is_page_number(line.text) or _BARE.fullmatch(line.text)
        has_figures = (
            cells.MONEY.search(line.text) or sum(cells.is_figure(s.text) for s in line.spans) > 1
        )
        if not is_bare and (has_figures or not is_in_margin(page, line)):
            continue
        # At the head of a page and in the body's type, "Question 2" may be a heading.
        is_minor = line.size < body_size or line.baseline < (page.box.bottom + page.box.top) / 2
        for span in line.spans:
            for match in _NUMBER.finditer(span.text):
                before, after = span.text[: match.start()], span.text[match.end() :]
                offset = _value(match[0]) - page.number
                if is_bare:
                    series["bare", offset].append(line)
                    is_own = not offset or match[0] == page.label or before.strip("-–— ").isalpha()
                    if is_own and len(page.lines) > 1 and not before.isupper():
                        yield line
                elif not before and not after and span in (line.spans[0], line.spans[-1]):
                    # The rest of the line may name the chapter, and so change.
                    series["beside a head", offset, line.baseline // 4].append(line)
                elif (
                    _INTRODUCED.search(before)
                    or _SEPARATED.match(after)
                    or (is_minor and not (before and after) and not cells.year(match[0]))
                ):
                    rest = line.text.replace(match[0], "", 1).strip()
                    series["within a head", offset, re.sub(r"\d+", "", rest)].append(line)
    for lines in series.values():
        yield from _with_neighbours(lines, 2)


def _repeated(edges: list[tuple[Page, Line]], least: int) -> Iterator[Line]:
    """The lines that stand unchanged at the same height in the margins of several pages."""
    places: dict[tuple[str, float], list[Line]] = defaultdict(list)
    for page, line in edges:
        has_figures = cells.MONEY.search(line.text) or (
            len(line.spans) > 1 and cells.is_amount(line.spans[-1].text)
        )
        if is_in_margin(page, line) and not has_figures and not cells.UNITS.search(line.text):
            for shift in (0, 4):  # two grids, as scans do not line up
                places[line.text, (line.baseline + shift) // 8 + shift / 8].append(line)
    for lines in places.values():
        yield from _with_neighbours(lines, least)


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
