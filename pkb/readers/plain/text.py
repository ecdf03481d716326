"""Plain text: paragraphs, lists, marked headings, and tables set with tabs, bars or spaces."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pkb.content import Content, one_line, printable
from pkb.readers.outline import Outline
from pkb.readers.reflow import BULLET, NUMBERED, reflow
from pkb.readers.tables import Cell, is_figure

_RULE = re.compile(r"\s*([-=~*_#])(?: ?\1){2,}+\s*")
_TABLE_RULE = re.compile(r"(?=.*(?:--|==))[-=+|: \t]+")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")
_MAX_HEADING = 100
_MAX_ALIGNED_LINE = 250
_MAX_CELL = 300
_MAX_TITLES = 2  # lines

_Grid = list[list[Cell]]


def read(source: str) -> Content:
    outline = Outline()
    add(source, outline)
    return Content("", outline.blocks())


def add(source: str, outline: Outline) -> None:
    """Add some plain text to a document."""
    underlines: list[str] = []  # each new kind is one level further down
    in_list = False
    for lines in _passages(printable(source)):
        _take_heading(lines, outline, underlines)
        if grid := _grid(lines):
            outline.table(grid)
            continue
        for paragraph in reflow([line for line in lines if not _RULE.fullmatch(line)]):
            bullet = BULLET.match(paragraph)
            is_item = bool(bullet or NUMBERED.match(paragraph))
            if is_item and not in_list:
                outline.open_list(nested=False)
            elif not is_item:
                outline.lead_in = ""
            in_list = is_item
            outline.add(one_line(paragraph[bullet.end() if bullet else 0 :]))


def _passages(text: str) -> Iterator[list[str]]:
    """The lines between blank lines. A table goes on past them."""
    passage: list[str] = []
    is_apart = False
    for line in text.split("\n"):
        if not line.strip():
            is_apart = bool(passage)
            continue
        if is_apart and _continues_table(passage[-1], line):
            passage.append("")
        elif is_apart:
            yield passage
            passage = []
        passage.append(line)
        is_apart = False
    if passage:
        yield passage


def _continues_table(above: str, line: str) -> bool:
    if "\t" in above.strip():
        return line.count("\t") == above.count("\t") and "\t" in line.strip()
    fewer, more = sorted(map(_aligned_cells, (line, above)), key=len)
    starts, ends = {cell.start() for cell in more}, {cell.end() for cell in more}
    is_in_line = all(cell.start() in starts or cell.end() in ends for cell in fewer)
    return len(fewer) > 1 and is_in_line and is_figure(line.split("  ")[-1].strip())


def _take_heading(lines: list[str], outline: Outline, underlines: list[str]) -> None:
    if len(lines) > 1 and _RULE.fullmatch(lines[0]):
        del lines[0]
    if len(lines[0]) > _MAX_HEADING or _RULE.fullmatch(lines[0]):
        return
    if marked := _HEADING.match(lines[0]):
        outline.heading(marked[2], len(marked[1]))
        del lines[0]
    elif len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and not _grid(lines):
        if rule[1] not in underlines:
            underlines.append(rule[1])
        outline.heading(lines[0], underlines.index(rule[1]) + 1)
        del lines[:2]


def _grid(lines: list[str]) -> _Grid:
    """The cells of a passage that is a table, under any lines of title."""
    if len(lines) < 2:
        return []
    rows = [line for line in lines if not _TABLE_RULE.fullmatch(line)]
    # Bars with no frame or rule are as likely a shell's pipes.
    is_drawn = len(rows) < len(lines) or lines[-1].lstrip().startswith("|")
    texts = _delimited(rows, "\t") or (is_drawn and _delimited(rows, "|")) or _aligned(rows)
    is_list = all(BULLET.match(row) or NUMBERED.match(row) for row in rows if row)
    if not texts or (is_list and max(map(len, texts)) == 2):
        return []
    if is_drawn:
        texts = _unwrapped(texts)
    has_header = len(texts[0]) > 1 and _is_first_row_ruled(lines)
    return [
        [Cell(one_line(text), has_header and not n) for text in row] for n, row in enumerate(texts)
    ]


def _is_first_row_ruled(lines: list[str]) -> bool:
    """Whether a rule sets the first row apart, and not every row from the next."""
    rules = [n for n, line in enumerate(lines[:-1]) if n and _TABLE_RULE.fullmatch(line)]
    double = [n for n in rules if "=" in lines[n]]
    return [2 if _TABLE_RULE.fullmatch(lines[0]) else 1] in (rules, double)


def _unwrapped(rows: list[list[str]]) -> list[list[str]]:
    """A line of words under a full row, with nothing in the first column, continues that row."""
    joined: list[list[str]] = []
    for row in rows:
        above = joined[-1] if joined else []
        is_words = all(not is_figure(text.strip()) for text in row)
        has_room = len(above) == len(row) and max(map(len, above)) <= _MAX_CELL
        if has_room and above[0].strip() and not row[0].strip() and is_words:
            joined[-1] = [f"{start.strip()} {rest}" for start, rest in zip(above, row, strict=True)]
        else:
            joined.append(row)
    return joined


def _delimited(lines: list[str], separator: str) -> list[list[str]]:
    rows = [line.strip(" ").removeprefix("|").removesuffix("|").split(separator) for line in lines]
    start = next((n for n, row in enumerate(rows) if len(row) > 1), len(rows))
    body = [row for row in rows[start:] if row != [""]]
    has_cells = sum(sum(map(bool, row)) > 1 for row in body) > 1  # tabs may only indent
    is_regular = all(len(row) > 1 and max(map(len, row)) <= _MAX_CELL for row in body)
    return rows if has_cells and is_regular and start <= _MAX_TITLES else []


def _aligned_cells(line: str) -> list[re.Match[str]]:
    return list(_ALIGNED_CELL.finditer(line)) if len(line) <= _MAX_ALIGNED_LINE else []


def _aligned(lines: list[str]) -> list[list[str]]:
    """Columns with clear space between them all the way down, one of them of figures."""
    if not any("  " in line.strip() for line in lines) or max(map(len, lines)) > _MAX_ALIGNED_LINE:
        return []
    found = list(map(_aligned_cells, lines))
    start = next((n for n, cells in enumerate(found) if len(cells) > 1), len(found))
    filled = {at for cells in found[start:] for cell in cells for at in range(*cell.span())}
    edges = [at for at in sorted(filled) if at - 1 not in filled]
    rows = [
        [line[a:b].strip() for a, b in pairwise([*edges, len(line) + 1])] for line in lines[start:]
    ]
    is_table = start <= _MAX_TITLES and any(
        sum(map(is_figure, column)) >= max(2, len(rows) / 2)
        for column in list(zip(*rows, strict=True))[1:]
    )
    return [[line] for line in lines[:start]] + rows if is_table else []
