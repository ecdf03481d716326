"""Plain text: paragraphs, lists, underlined headings and tables set with tabs."""

import re
from collections.abc import Iterator

from pkb.content import Block, Content, Locator, one_line, printable
from pkb.readers.reflow import BULLET, reflow
from pkb.readers.tables import labelled

_RULE = re.compile(r"\s*([-=~*_#])(?: ?\1){2,}\s*")
_HEADING = re.compile(r"#{1,6} +(\S.*)")
_MAX_HEADING = 100


def read(source: str) -> Content:
    blocks = []
    place = Locator()
    for passage in re.split(r"\n(?:[^\S\n]*\n)+", printable(source)):
        lines = [line for line in passage.split("\n") if line.strip()]
        if heading := _take_heading(lines):
            place = Locator(headings=(heading,))
            blocks.append(Block(heading, "heading", place))
        blocks += _blocks([line for line in lines if not _RULE.fullmatch(line)], place)
    return Content("", tuple(blocks))


def _take_heading(lines: list[str]) -> str:
    if len(lines) > 1 and _RULE.fullmatch(lines[0]):
        del lines[0]
    if not lines or len(lines[0]) > _MAX_HEADING or _RULE.fullmatch(lines[0]):
        return ""
    if marked := _HEADING.match(lines[0]):
        del lines[0]
        return one_line(marked[1])
    if len(lines) > 1 and _RULE.fullmatch(lines[1]):
        return one_line(lines.pop(0))
    return ""


def _blocks(lines: list[str], place: Locator) -> Iterator[Block]:
    rows = [[cell.strip() for cell in line.strip(" ").split("\t")] for line in lines]
    is_table = len(rows) > 1 and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    if is_table and all(len(cell) > 2 or cell.isalpha() for cell in rows[0]):
        for row in rows[1:]:
            yield Block(labelled(zip(rows[0], row, strict=True)), "row", place)
        return
    for paragraph in reflow(lines):
        bullet = BULLET.match(paragraph)
        yield Block(one_line(paragraph[bullet.end() if bullet else 0 :]), "prose", place)
