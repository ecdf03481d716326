"""Right-to-left lines, put in reading order by where their letters stand.

The order in which pdfium gives them depends on the program that wrote the file.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from pkb.readers.pdf.page import Span, centre
from pkb.readers.pdf.spelling import unmarked

RTL = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LTR = regex.compile(r"\p{Bidi_Class=L}")
# Over one letter a glyph: L and R for the directions, 0 for a digit, and punctuation as it is.
_NUMBER = r"[$€£]?0+(?:[.,:/٫٬-]0+)*%?"
_LTR_RUN = regex.compile(rf"(?:{_NUMBER})?L(?:[^R]*[L0])?|{_NUMBER}")
_RTL_RUN = regex.compile(r"R(?:[^L]*R)?")
_FIXED_LIGATURES = {"".join(sorted(text)): text for text in ("لا", "لأ", "لإ", "لآ", "لله", "الله")}
_BRACKETS = {"(": ")", "[": "]", "{": "}", "«": "»"}
_GAP = 1.2  # in ems; wider than any space between words


class Glyph(NamedTuple):
    span: Span  # of one character
    x: float  # its origin, which the letters of a ligature share
    word: int  # where its word starts in pdfium's text


def is_rtl(text: str) -> bool:
    """Whether most of the letters are written from right to left."""
    count = len(RTL.findall(text))
    return count > 0 and count > len(_LTR.findall(text))


def phrases(glyphs: Sequence[Glyph], page_is_rtl: bool) -> Iterator[Span]:
    """A span for each stretch of a line between wide gaps, from left to right."""
    for line in _lines(glyphs):
        for shapes in _stretches(_shapes(line)):
            texts = [shapes[0].span.text]
            for shape, after in pairwise(shapes):
                texts += [" ", after.span.text] if _are_apart(shape, after) else [after.span.text]
            text = _reading_order(texts, _runs_leftwards(texts, page_is_rtl))
            left, right = shapes[0].span.left, max(shape.span.right for shape in shapes)
            yield replace(shapes[len(shapes) // 2].span, text=text, left=left, right=right)


def _lines(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    line: list[Glyph] = []
    level = None
    for glyph in glyphs:
        if not _is_mark(glyph.span):
            if level and abs(glyph.span.baseline - level.baseline) > 0.8 * level.size:
                yield line
                line = []
            level = glyph.span
        line.append(glyph)
    yield line


def _shapes(line: list[Glyph]) -> list[Glyph]:
    """The line from left to right, with a ligature, or a letter and its vowel marks, as one."""
    marks = [glyph.span for glyph in line if _is_mark(glyph.span)]
    shapes = []
    for _, group in groupby((g for g in line if not _is_mark(g.span)), lambda glyph: glyph.x):
        shape, *rest = group
        letters = [glyph.span.text for glyph in (shape, *rest)]
        # pdfium reverses the letters of most ligatures along with the line.
        text = "".join(reversed(letters) if RTL.search(letters[0]) else letters)
        shape.span.text = _FIXED_LIGATURES.get("".join(sorted(text)), text)
        shape.span.right = max(glyph.span.right for glyph in (shape, *rest))
        shapes.append(shape)
    for mark in marks if shapes else ():
        middle = centre(mark)
        base = min(shapes, key=lambda g: max(g.span.left - middle, middle - g.span.right))
        base.span.text += mark.text
    return sorted(shapes, key=lambda shape: shape.x)


def _stretches(shapes: list[Glyph]) -> Iterator[list[Glyph]]:
    start = 0
    for index, (shape, after) in enumerate(pairwise(shapes), 1):
        if after.span.left - shape.span.right > _GAP * after.span.size:
            yield shapes[start:index]
            start = index
    if shapes:
        yield shapes[start:]


def _are_apart(shape: Glyph, after: Glyph) -> bool:
    """Whether a space stands between. pdfium misplaces those around digits and punctuation."""
    gap = (after.span.left - shape.span.right) / after.span.size
    kinds = _kind(shape.span.text) + _kind(after.span.text)
    if kinds in ("RR", "LL", "00"):
        return shape.word != after.word or gap > 0.4
    return gap > (0.2 if shape.word == after.word else 0.13)


def _runs_leftwards(shapes: list[str], page_is_rtl: bool) -> bool:
    letters = [kind for kind in map(_kind, shapes) if kind in "LR"]
    if not letters or letters[0] != letters[-1]:
        return page_is_rtl
    return letters.count("R") > len(letters) * (0.5 if letters[0] == "L" or not page_is_rtl else 0)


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
    for opening, closing in _BRACKETS.items():
        either = f"[{regex.escape(opening + closing)}]"
        text = regex.sub(rf"(?<!\S){either}(?=\w)", opening, text)
        text = regex.sub(rf"(?<=\S){either}(?![^\s.,:;!?،؛؟])", closing, text)
    return text


def _kind(shape: str) -> str:
    character = unmarked(shape)[0]
    if character.isdigit():
        return "0"
    return "R" if RTL.match(character) else "L" if _LTR.match(character) else character


def _is_mark(span: Span) -> bool:
    return unicodedata.category(unmarked(span.text)[0]) == "Mn"
