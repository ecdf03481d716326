"""A page that OCR has read, as lines in reading order."""

import json
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from pkb.readers.pdf.lines import line_of, mirrored_if_rtl
from pkb.readers.pdf.page import Box, Page, Span

_PROSE = 12  # ems; the cells of a table are mostly narrower than this, and a column of prose wider
_BODY_SIZE = 10  # the unit of a scan's positions is a tenth of its usual line's height


def page_of(recognised: str, number: int) -> Page:
    """The page that `ocr.recognise` described."""
    record = json.loads(recognised)
    scale = _BODY_SIZE / _usual_height(record["lines"])
    pieces = []
    for text, *edges in record["lines"]:
        box = Box(*(edge * scale for edge in edges))
        height = box.top - box.bottom
        # A line's height depends on its letters, so only a large difference is one of type.
        size = round(height) if height > 1.35 * _BODY_SIZE else _BODY_SIZE
        pieces.append(Span(text, box.left, box.right, (box.bottom + box.top - size / 2) / 2, size))
    rows = [row for column in _columns(pieces) for row in _rows(column)]
    lines = [replace(line, ocr=True) for row in rows if (line := line_of(row, number))]
    return Page(number, Box(*(edge * scale for edge in record["box"])), mirrored_if_rtl(lines))


def unread(number: int) -> Page:
    """A page of an image that OCR has yet to read."""
    return Page(number, Box(0, 0, 1, 1), [], picture=1)


def _usual_height(lines: list[tuple[str, float, float, float, float]]) -> float:
    heights = [top - bottom for text, _, bottom, _, top in lines for _ in text]
    return max(median(heights), 1) if heights else 1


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
