"""Finding a stretch of a PDF's stored text on its pages.

Prose is sought letter for letter. A table row repeats its headers, so its cells are sought side by
side. Where the same words stand twice on a page, the blocks before and after tell which is meant.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pkb.document import Document, Span
from pkb.readers.pdf.page import Box
from pkb.readers.pdf.showing.letters import Letters, letters
from pkb.readers.pdf.showing.picture import Area, Pictures

FOUND = 0.6  # the share of a quotation's letters that must be placed, or none is shown
_CHANCE = 8  # letters; a shorter match counts only if it is close behind the last
_CLOSE = 40
_NEIGHBOURS = 12  # blocks on each side
_ANCHORS = 3  # cells of a row to look for the others beside
_DEPTH = 2  # blocks in pieces that are traced back, to see where the next begins
_STRUCK = "[struck out: "


class _Piece(NamedTuple):
    """Letters that stand together both in a block and on a page."""

    offset: int  # among the block's letters
    page: Letters
    run: range


_Place = list[_Piece]


def highlights(pdf: Pictures, document: Document, start: int, end: int) -> list[Area]:
    """Where `document.text[start:end]` is. Nothing, where the page has no such text, as a scan."""
    page = cache(lambda number: Letters(pdf.words(number)))

    def place_of(block: Span, depth: int = 0) -> _Place:
        number, text = block.locator.page, document.text[block.start : block.end]
        if not 1 <= number <= pdf.length or block.locator.role == "annotation":
            return []
        if places := _places(text, block, page(number)):
            return _in_sequence(document, block, places, page(number))
        if block.kind == "row":
            return []
        # It runs on to the next column or page, or the reader has left something out.
        earlier = document.blocks_in(block.start - 3, block.start) if depth < _DEPTH else []
        last = [piece for each in earlier for piece in place_of(each, depth + 1)]
        after = max((piece.run.stop for piece in last if piece.page is page(number)), default=0)
        pages = [page(each) for each in range(number, min(number + 1, pdf.length) + 1)]
        return list(_in_pieces(_written(text), pages, after))

    areas = []
    for block in document.blocks_in(start, end):
        place = place_of(block)
        if place and block.kind == "row":
            areas.append(place[0].page.words.area(_around(_boxes(place))))
        else:
            before = (document.text[block.start : min(at, block.end)] for at in (start, end))
            areas += _lines(place, range(*(len(_written(text)) for text in before)))
    return areas


def _written(text: str) -> str:
    return letters(text.replace(_STRUCK, ""))


def _places(text: str, block: Span, page: Letters) -> list[_Place]:
    """Every place on the page that fits the whole block as well as any other does."""
    runs = page.find(_written(text))
    if block.kind == "row" and not any(map(page.is_whole, runs)):
        return _rows(text, page)
    return [[_Piece(0, page, run)] for run in runs]


def _in_sequence(document: Document, block: Span, places: list[_Place], page: Letters) -> _Place:
    """The place that lets the page's blocks follow one another most closely."""
    if len(places) == 1:
        return places[0]
    index = document.blocks.index(block)

    def costs(others: Sequence[Span], *, forwards: bool) -> list[float]:
        """For each place, the least cost of a way to it through the others."""
        here = (each for each in others if each.locator.page == block.locator.page)
        steps = [_places(document.text[each.start : each.end], each, page) for each in here]
        ways: list[tuple[float, _Place]] = []
        for step in filter(None, [*steps, places]):
            ways = [
                (
                    min((cost + _jump(last, place, forwards) for cost, last in ways), default=0),
                    place,
                )
                for place in step
            ]
        return [cost for cost, _ in ways]

    before = costs(document.blocks[max(index - _NEIGHBOURS, 0) : index], forwards=True)
    after = costs(document.blocks[index + _NEIGHBOURS : index : -1], forwards=False)
    return places[min(range(len(places)), key=lambda each: before[each] + after[each])]


def _jump(one: _Place, other: _Place, forwards: bool) -> float:
    first, second = (one, other) if forwards else (other, one)
    gap = min(piece.run.start for piece in second) - max(piece.run.stop for piece in first)
    return math.log1p(abs(gap)) + (10 if gap < 0 else 0)


def _in_pieces(wanted: str, pages: Sequence[Letters], after: int) -> Iterator[_Piece]:
    """These letters in runs: each as soon after the last as it can be."""
    offset, page, has_begun = 0, pages[0], False
    while offset < len(wanted):
        rest = wanted[offset : offset + _CLOSE]
        ahead = [each for each in pages[1:] if has_begun and each is not page]
        near = [(page, page.longest(wanted[offset:], after, _CLOSE))]
        near += [(each, each.longest(rest, 0, 2 * _CLOSE)) for each in ahead]
        far = [(page, page.longest(rest, after)), *((each, each.longest(rest)) for each in ahead)]
        far.append((pages[0], pages[0].longest(rest)))
        best, run = near[0]
        if len(run) < _CHANCE:  # else it simply goes on, whatever else reads the same
            best, run = max(near + far, key=lambda option: len(option[1]))
        if len(run) >= _CHANCE:
            page, after, has_begun = best, run.stop, True
        else:  # a last word, or part of a formula. It must be close by, and leads nowhere
            whole = (option for option in near if option[0].is_whole(option[1]))
            best, run = max(whole, key=lambda option: len(option[1]), default=(page, range(0)))
        if run:
            yield _Piece(offset, best, run)
        offset += len(run) or 1


@dataclass(frozen=True, eq=False)
class _Cell:
    """Words of a row, and everywhere that they stand."""

    runs: list[range]
    is_value: bool  # else they may be a header's, and stand far above
    is_part: bool  # of a cell whose lines are not together in the file


def _rows(text: str, page: Letters) -> list[_Place]:
    """The places where most of the row's cells stand level with each other."""
    cells = list(_cells(text, page))
    values = [cell for cell in cells if cell.is_value] or cells
    if not values:
        return []
    box = cache(lambda run: _around(page.boxes(run)))
    # Any one cell may be found only in the wrong place, as a label is in the prose above.
    anchors = sorted(values, key=lambda cell: (len(cell.runs), -len(cell.runs[0])))[:_ANCHORS]

    def level_with(anchor: _Cell, first: range) -> dict[_Cell, range]:
        taken, band = {anchor: first}, box(first)
        for cell in cells * 2:  # a tall cell may bring others level
            slack = 0.6 if cell.is_part and cell.is_value else -0.3  # of a line's height
            near = [
                run
                for run in (() if cell in taken else cell.runs)
                if _gap(box(run), band) < slack * _height(next(page.boxes(run)))
                and not any(run.start < r.stop and r.start < run.stop for r in taken.values())
            ]
            if near:
                taken[cell] = min(near, key=lambda run: abs(run.start - first.start))
                band = _around([band, box(taken[cell])])
        return taken

    def fit(row: dict[_Cell, range]) -> tuple[int, int]:
        return sum(len(row[cell]) for cell in row if cell.is_value), sum(map(len, row.values()))

    rows = [level_with(anchor, run) for anchor in anchors for run in anchor.runs]
    best = max(map(fit, rows))
    places = dict.fromkeys(frozenset(row.values()) for row in rows if fit(row) == best)
    return [[_Piece(0, page, run) for run in runs] for runs in places]


def _cells(text: str, page: Letters) -> Iterator[_Cell]:
    for words, mark in re.findall(r"(.*?)(; |: |$)", text.replace(_STRUCK, "")):
        rest = list(filter(None, map(letters, words.split())))
        whole = len(rest)
        while rest:
            length = len(page.longest("".join(rest)))
            counts = [n for n in range(len(rest), 0, -1) if len("".join(rest[:n])) <= length]
            found = {count: page.find("".join(rest[:count])) for count in counts}
            count = max(counts, key=lambda n: (page.is_whole(found[n][0]), n), default=0)
            if count:
                yield _Cell(found[count], mark != ": ", count < whole)
            rest = rest[count or 1 :]


def _lines(place: _Place, wanted: range) -> list[Area]:
    """An area for each line of those of a block's letters that are wanted."""
    lines: list[tuple[Letters, Box]] = []
    placed = 0
    for offset, page, run in place:
        part = run[max(wanted.start - offset, 0) : max(wanted.stop - offset, 0)]
        placed += len(part)
        for box in page.boxes(part) if part else ():
            if lines and lines[-1][0] is page and _is_same_line(lines[-1][1], box):
                box = _around([lines.pop()[1], box])
            lines.append((page, box))
    return [page.words.area(box) for page, box in lines] if placed >= FOUND * len(wanted) else []


def _is_same_line(line: Box, word: Box) -> bool:
    apart = max(word.left - line.right, line.left - word.right)
    return _gap(line, word) < -0.4 * min(_height(line), _height(word)) and apart < 3 * _height(line)


def _boxes(place: _Place) -> Iterator[Box]:
    return (box for piece in place for box in piece.page.boxes(piece.run))


def _around(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


def _gap(one: Box, other: Box) -> float:
    """The height between them. It is negative where they are level."""
    return max(one.bottom, other.bottom) - min(one.top, other.top)


def _height(box: Box) -> float:
    return box.top - box.bottom
