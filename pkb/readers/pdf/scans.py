"""A page that OCR has read, as lines in reading order."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from pkb.readers.pdf.lines import line_of, mirrored_if_rtl
from pkb.readers.pdf.page import Box, Page, Span

_PROSE = 12  # ems; the cells of a table are mostly narrower than this, and a column of prose wider
_BODY_SIZE = 10  # a scan has no scale of its own
_LINE_HEIGHT = 1.25  # ems; OCR draws its boxes loosely


def page_of(recognised: str, number: int) -> Page:
    """The page that `ocr.recognise` described."""
    record = json.loads(recognised)
    scale = _BODY_SIZE * _LINE_HEIGHT / _usual_height(record["lines"])
    pieces = [_piece(text, Box(*(edge * scale for edge in box))) for text, *box in record["lines"]]
    rows = [row for column in _columns(pieces) for row in _cell_by_cell(column)]
    lines = [replace(line, ocr=True) for row in rows if (line := line_of(row, number))]
    return Page(number, Box(*(edge * scale for edge in record["box"])), mirrored_if_rtl(lines))


def unread(number: int) -> Page:
    """A page of an image that OCR has yet to read."""
    return Page(number, Box(0, 0, 1, 1), [], picture=1)


def _usual_height(lines: list[tuple[str, float, float, float, float]]) -> float:
    heights = [top - bottom for text, _, bottom, _, top in lines for _ in text]
    return max(median(heights), 1) if heights else 1


def _piece(text: str, box: Box) -> Span:
    size = (box.top - box.bottom) / _LINE_HEIGHT
    # A box's height depends on its letters, so only a large difference is one of type.
    doubt = 0.22 if 15 < len(text) < 60 else 0.45
    size = max(round(size), 1) if abs(size / _BODY_SIZE - 1) > doubt else _BODY_SIZE
    padding = min(0.15 * size, (box.right - box.left) / 4)
    baseline = (box.bottom + box.top - size / 2) / 2
    return Span(text, box.left + padding, box.right - padding, baseline, size)


def _cell_by_cell(pieces: list[Span]) -> Iterator[list[Span]]:
    """A column's lines in the order that a program writes them: a wrapped cell's together."""
    bands: list[list[list[Span]]] = []
    for cell in _cells(list(_rows(pieces))):
        if bands and any(cell[0].baseline > c[-1].baseline - 0.7 * c[-1].size for c in bands[-1]):
            bands[-1].append(cell)
        else:
            bands.append([cell])
    for band in bands:
        ordered = [piece for cell in sorted(band, key=lambda cell: cell[0].left) for piece in cell]
        if len(ordered) == len(band):
            yield from _rows(ordered)
        else:
            yield from (list(row) for _, row in groupby(ordered, lambda piece: piece.baseline))


def _cells(rows: list[list[Span]]) -> list[list[Span]]:
    """The pieces from the top, each with those that carry it on in a narrow column."""
    width = max((row[-1].right - row[0].left for row in rows), default=0)
    cells: list[list[Span]] = []
    for row in rows:
        stands_apart = all(
            after.left - piece.right > piece.size / 2 for piece, after in pairwise(row)
        )
        for piece in row:
            is_rest = stands_apart and piece.text[:1].islower()
            above = (
                cell for cell in cells[-8:] if is_rest and _is_next_line(cell[-1], piece, width)
            )
            if cell := next(above, None):
                cell.append(piece)
            else:
                cells.append([piece])
    return cells


def _is_next_line(piece: Span, below: Span, width: float) -> bool:
    is_narrow = max(piece.right, below.right) - piece.left < 0.5 * width
    is_beneath = abs(piece.left - below.left) < piece.size and piece.baseline > below.baseline
    return is_narrow and is_beneath and piece.baseline - below.baseline < 1.5 * piece.size


def _rows(pieces: list[Span]) -> Iterator[list[Span]]:
    """The pieces line by line, those of a line on one baseline and from left to right."""
    rows: list[list[Span]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if rows and rows[-1][0].baseline - piece.baseline < 0.45 * piece.size:
            rows[-1].append(replace(piece, baseline=rows[-1][0].baseline, size=rows[-1][0].size))
        else:
            rows.append([piece])
    return (sorted(row, key=lambda piece: piece.left) for row in rows)


def _columns(pieces: list[Span]) -> Iterator[list[Span]]:
    """The page's columns of prose, and the stretches of full width between them, in order."""
    gutter = _gutter(pieces)
    if gutter is None:
        yield pieces
        return
    stretch: list[Span] = []
    for row in [*_rows(pieces), []]:
        if row and not any(piece.left < gutter < piece.right for piece in row):
            stretch += row
            continue
        left = [piece for piece in stretch if piece.right <= gutter]
        right = [piece for piece in stretch if piece.right > gutter]
        if _is_prose(left) and _is_prose(right):
            yield from _columns(left)
            yield from _columns(right)
        else:
            yield stretch
        yield row
        stretch = []


def _gutter(pieces: list[Span]) -> float | None:
    """The place between two columns that has most lines of prose on both sides."""
    wide = [piece for piece in pieces if piece.right - piece.left > _PROSE * piece.size]

    def balance(x: float) -> int:
        crossing = sum(piece.left < x < piece.right for piece in pieces)
        sides = sum(piece.right <= x for piece in wide), sum(piece.left >= x for piece in wide)
        return min(sides) * 2 - crossing if min(sides) > 2 else 0

    best = max((piece.left - piece.size / 4 for piece in wide), key=balance, default=None)
    return best if best is not None and balance(best) > 0 else None


def _is_prose(pieces: list[Span]) -> bool:
    return len(pieces) > 1 and median((p.right - p.left) / p.size for p in pieces) > _PROSE
