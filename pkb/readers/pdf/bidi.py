"""Right-to-left lines, put in reading order by where their letters stand.

The order in which pdfium gives them depends on the program that wrote the file.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from pkb.readers.pdf.page import Span
from pkb.readers.pdf.spelling import unmarked

RTL = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LTR = regex.compile(r"\p{Bidi_Class=L}")
# Over one letter a glyph: L and R for the directions, 0 for a digit, and punctuation as it is.
_NUMBER = r"[$€£]?0+(?:[.,:/٫٬-]0+)*%?"
_LTR_RUN = regex.compile(rf"(?:{_NUMBER})?L(?:[^R]*[L0])?|{_NUMBER}")
_RTL_RUN = regex.compile(r"R(?:[^L]*R)?")
_FIXED_LIGATURES = {"".join(sorted(text)): text for text in ("لا", "لأ", "لإ", "لآ", "لله", "الله")}
_BRACKETS = ("()", "[]", "{}", "«»")
_GAP = 1.2  # in ems; wider than any space between words


class Glyph(NamedTuple):
    span: Span  # of one character
    x: float  # its origin, which the letters of a ligature share


def is_rtl(text: str, share: float = 0.5) -> bool:
    """Whether more than this share of the letters are written from right to left."""
    count = len(RTL.findall(text))
    return count > 0 and count > share * (count + len(_LTR.findall(text)))


def phrases(glyphs: Sequence[Glyph], page_is_rtl: bool) -> Iterator[Span]:
    """A span for each stretch of a line between wide gaps, from left to right."""
    for line in _lines(glyphs):
        text = "".join(glyph.span.text for glyph in line)
        rtl = is_rtl(text, 0.25 if page_is_rtl else 0.5)
        for shapes in _stretches(_shapes(line)):
            inked = [shape for shape in shapes if not _is_space(shape)]
            text = _reading_order([shape.text for shape in shapes], rtl)
            main = inked[len(inked) // 2]
            right = max(shape.right for shape in inked)
            yield Span(text, inked[0].left, right, main.baseline, main.size, main.bold)


def _lines(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    line: list[Glyph] = []
    level = None
    for glyph in glyphs:
        if not _is_space(glyph.span) and not _is_mark(glyph.span):
            if level and abs(glyph.span.baseline - level.baseline) > 0.8 * level.size:
                yield line
                line = []
            level = glyph.span
        line.append(glyph)
    yield line


def _shapes(line: list[Glyph]) -> list[Span]:
    """The line from left to right, with a ligature, or a letter and its vowel marks, as one."""
    letters = [glyph for glyph in line if not _is_mark(glyph.span)]
    shapes = []
    for (x, is_space), group in groupby(letters, lambda glyph: (glyph.x, _is_space(glyph.span))):
        shape, *rest = (glyph.span for glyph in group)
        if rest and RTL.search(shape.text):
            # pdfium reverses the letters of most ligatures along with the line.
            text = "".join(span.text for span in reversed([shape, *rest]))
            shape.text = _FIXED_LIGATURES.get("".join(sorted(text)), text)
        else:
            shape.text += "".join(span.text for span in rest)
        shapes.append((round(x, 1), is_space, shape))
    ordered = [shape for *_, shape in sorted(shapes, key=lambda entry: entry[:2])]
    inked = [shape for shape in ordered if not _is_space(shape)]
    for mark in (glyph.span for glyph in line if inked and _is_mark(glyph.span)):
        middle = (mark.left + mark.right) / 2
        base = min(inked, key=lambda shape: max(shape.left - middle, middle - shape.right))
        base.text += mark.text
    return ordered


def _stretches(shapes: list[Span]) -> Iterator[list[Span]]:
    stretch: list[Span] = []
    right = 0.0
    for shape in shapes:
        if not _is_space(shape):
            if stretch and shape.left - right > _GAP * shape.size:
                yield stretch
                stretch = []
            right = shape.right
        if stretch or not _is_space(shape):
            stretch.append(shape)
    if stretch:
        yield stretch


def _reading_order(shapes: list[str], rtl: bool) -> str:
    """The text of shapes that are given from left to right."""
    kinds = "".join(map(_kind, shapes))
    ordered = list(shapes)
    for run in (_LTR_RUN if rtl else _RTL_RUN).finditer(kinds):
        part = shapes[run.start() : run.end()]
        text = "".join(part) if rtl else _reading_order(part, rtl=True)
        ordered[run.start() : run.end()] = [text, *[""] * (len(part) - 1)]
    return _with_brackets_facing_in("".join(reversed(ordered))) if rtl else "".join(ordered)


def _with_brackets_facing_in(text: str) -> str:
    """A file may name a mirrored bracket by its shape or by its meaning; the spaces tell which."""
    for opening, closing in _BRACKETS:
        either = f"[{regex.escape(opening + closing)}]"
        text = regex.sub(rf"(?<!\S){either}(?=\w)", opening, text)
        text = regex.sub(rf"(?<=\S){either}(?![^\s.,:;!?،؛؟])", closing, text)
    return text


def _kind(shape: str) -> str:
    character = unmarked(shape)[0]
    if character.isdigit():
        return "0"
    return "R" if RTL.match(character) else "L" if _LTR.match(character) else character


def _is_space(span: Span) -> bool:
    return unmarked(span.text).isspace()


def _is_mark(span: Span) -> bool:
    return unicodedata.category(unmarked(span.text)[0]) == "Mn"
