"""A page's characters as words, each with its place and its type."""

import ctypes
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pkb.readers.pdf import bidi
from pkb.readers.pdf.drawings import Rendering
from pkb.readers.pdf.page import Box, Rule, Span
from pkb.readers.pdf.spelling import STRUCK, UNSTRUCK, struck

_LINE = re.compile(r"[^\r\n\x02]+\x02?")  # pdfium gives a hyphen at the end of a line as \x02
_WORD = re.compile(r"[^ \t\xa0]+")
# Where a raised character can hide within a word: "10⁶," and "xⁿ)".
_MAY_BE_RAISED = re.compile(r"[0-9](?![0-9])|[^\W\d](?=\W+$)")
_BOLD = re.compile(rb"(?i:bold|black|heavy|demi)|-Medi\b|-MediItal|CMBX|CMB10|SFBX|SFSX|CMSSBX")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0b\x0e-\x1a\ue000-\uefff\ufffd\ufffe]")
_MAX_SKEW = 5  # degrees; the text layer of a scan is never quite level


class _Style(NamedTuple):
    baseline: float
    size: float
    bold: bool
    angle: int  # anticlockwise from the page's main text, in degrees


class Slanted(NamedTuple):
    """Text that runs at an angle to the page's main text."""

    text: str
    size: float
    angle: int


class PageText:
    """The text of one page. Every call into pdfium costs, so most words take only two."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._text_page = text_page  # which is closed once nothing refers to it
        self._handle = text_page.raw
        self._text = _characters(text_page)
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._doubles = [ctypes.c_double() for _ in range(4)]
        self._font = ctypes.create_string_buffer(128)
        self._strokes: list[Rule] = []
        self._verdicts: dict[Rule, bool] = {}  # whether each stroke strikes out what it crosses
        self.slanted: list[Slanted] = []
        self.quarters = 0
        self.quarters = self._main_direction()  # the clockwise turns that set the text upright
        self._rendering = Rendering(text_page.page, self.quarters)

    @property
    def is_legible(self) -> bool:
        """False where the fonts do not say which letters their shapes are."""
        return len(_UNMAPPED.findall(self._text)) <= 0.3 * len(self._text)

    def words(self, rules: Sequence[Rule], strike_outs: Sequence[Rule]) -> list[Span]:
        """The upright words, cut wherever their type changes. The rest go to `slanted`."""
        self._strokes = sorted([*rules, *strike_outs])
        self._verdicts = dict.fromkeys(strike_outs, True)
        lines = [match.span() for match in _LINE.finditer(self._text)]
        words: list[Span] = []
        for has_rtl, group in groupby(lines, lambda line: bool(bidi.RTL.search(self._text, *line))):
            if has_rtl:
                glyphs = [glyph for line in group for glyph in self._glyphs(*line)]
                words += bidi.phrases(glyphs, bidi.is_rtl(self._text))
            else:
                for line in group:
                    self._read_line(*line, words)
        return words

    def _read_line(self, start: int, end: int, words: list[Span]) -> None:
        box_of, text = self._box, self._text
        height = None
        for match in _WORD.finditer(text, start, end):
            first, stop = match.span()
            left, bottom, right, top = box_of(first)
            if height != (bottom, top):
                height = bottom, top
                style = baseline, size, bold, angle = self._style(first)
                strokes = self._strokes_through(baseline, size)
            word = match[0]
            if angle:
                self._add_slanted(word, style, continues=first > start)
                continue
            _, bottom, right, top = box_of(stop - 1)
            is_plain = not strokes and (height == (bottom, top) or self._matches(stop - 1, style))
            if is_plain and (word.isalpha() or not self._has_raised(first, stop, style)):
                words.append(Span(word, left, right, baseline, size, bold, first > start))
            else:
                words += self._pieces(first, stop, spaced=first > start)

    def _matches(self, index: int, style: _Style) -> bool:
        return abs(self._origin(index)[1] - style.baseline) < 0.1 * style.size

    def _has_raised(self, start: int, end: int, style: _Style) -> bool:
        return any(
            self._ink(match.start()).bottom > style.baseline + 0.2 * style.size
            for match in _MAY_BE_RAISED.finditer(self._text, start, end)
        )

    def _pieces(self, start: int, end: int, *, spaced: bool) -> list[Span]:
        """A word, in one piece for each part that is raised, lowered or struck out."""
        pieces: list[Span] = []
        for index in range(start, end):
            glyph = self._glyph(index)
            last = pieces[-1] if pieces else None
            shift = abs(glyph.baseline - last.baseline) / last.size if last else 0
            # Type of one size that steps a whole line is vertical writing.
            if last and (shift < 0.1 or (shift > 0.9 and glyph.size == last.size)):
                last.text += glyph.text
                last.right = max(last.right, glyph.right)
            else:
                glyph.spaced = spaced and not pieces
                pieces.append(glyph)
        for piece in pieces:
            piece.text = piece.text.replace(UNSTRUCK + STRUCK, "")
        return pieces

    def _glyph(self, index: int) -> Span:
        character = self._text[index]
        baseline, size, bold, _ = self._style(index)
        left, _, right, _ = self._box(index)
        middle = (left + right) / 2
        strokes = self._strokes_through(baseline, size)
        is_struck = any(rule.left < middle < rule.right for rule in strokes)
        if character in "0123456789+−-":
            # A font's own superscripts stand on the baseline, and only their ink is raised.
            ink, lift = self._ink(index), 0.2 if character.isdigit() else 0.42
            if ink.bottom > baseline + lift * size and ink.top - ink.bottom < 0.6 * size:
                baseline, size = baseline + 0.35 * size, 0.7 * size
        text = struck(character) if is_struck else character
        return Span(text, left, right, baseline, size, bold)

    def _glyphs(self, start: int, end: int) -> Iterator[bidi.Glyph]:
        style = self._style(start)
        if style.angle:
            self._add_slanted(self._text[start:end], style, continues=False)
            return
        for word in _WORD.finditer(self._text, start, end):
            for index in range(*word.span()):
                yield bidi.Glyph(self._glyph(index), self._origin(index)[0], word.start())

    def _add_slanted(self, word: str, style: _Style, *, continues: bool) -> None:
        last = self.slanted[-1] if self.slanted else None
        # pdfium may end a line after each letter of a diagonal word.
        if last and last[1:] == (style.size, style.angle) and (continues or style.angle % 90):
            word = f"{self.slanted.pop().text} {word}"
        self.slanted.append(Slanted(word, style.size, style.angle))

    def _strokes_through(self, baseline: float, size: float) -> list[Rule]:
        """The lines that strike out text on this baseline."""
        low = bisect(self._strokes, (baseline + 0.15 * size,))
        strokes = self._strokes[low : bisect(self._strokes, (baseline + 0.55 * size,), low)]
        for rule in strokes:
            if rule not in self._verdicts:
                self._verdicts[rule] = self._is_over_text(rule, size) and self._rendering.shows(
                    rule
                )
        return [rule for rule in strokes if self._verdicts[rule]]

    def _is_over_text(self, rule: Rule, size: float) -> bool:
        """Whether it begins and ends at text, as the lines of a chart's grid do not."""
        slack = size + 0.15 * (rule.right - rule.left)  # a whole row may be struck, to its borders
        reach = (size, 2 * slack) if self.quarters % 2 else (2 * slack, size)
        ends = (
            Box(x, rule.y, x, rule.y).turned(-self.quarters % 4) for x in (rule.left, rule.right)
        )
        find = raw.FPDFText_GetCharIndexAtPos
        return all(find(self._handle, end.left, end.bottom, *reach) >= 0 for end in ends)

    def _main_direction(self) -> int:
        samples = range(0, len(self._text), len(self._text) // 24 + 1)
        angles = Counter(self._style(i).angle for i in samples if not self._text[i].isspace())
        return next((angle // 90 for angle, _ in angles.most_common() if angle % 90 == 0), 0)

    def _style(self, index: int) -> _Style:
        handle, matrix = self._handle, self._matrix
        raw.FPDFText_GetMatrix(handle, index, matrix)
        # Many writers set type at size 1, and scale it.
        size = raw.FPDFText_GetFontSize(handle, index)
        scaled = round(abs(size) * math.hypot(matrix.c, matrix.d), 1)
        angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size)) - 90 * self.quarters
        if not math.isfinite(angle + scaled):
            angle = scaled = 0
        if abs((angle + 45) % 90 - 45) < _MAX_SKEW:
            angle = 90 * round(angle / 90)
        self._font.value = b""
        raw.FPDFText_GetFontInfo(handle, index, self._font, len(self._font), None)
        bold = _BOLD.search(self._font.value) is not None
        return _Style(self._origin(index)[1], scaled or 1.0, bold, round(angle) % 360)

    def _origin(self, index: int) -> tuple[float, float]:
        x, y, _, _ = self._doubles
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        if self.quarters:
            return Box(x.value, y.value, x.value, y.value).turned(self.quarters)[:2]
        return x.value, y.value

    def _box(self, index: int) -> tuple[float, float, float, float]:
        """The room that a character takes, which is as high as its font."""
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._handle, index, rect)
        box = rect.left, rect.bottom, rect.right, rect.top
        return Box(*box).turned(self.quarters) if self.quarters else box

    def _ink(self, index: int) -> Box:
        left, right, bottom, top = self._doubles
        raw.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        return Box(left.value, bottom.value, right.value, top.value).turned(self.quarters)


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with each character at its index in pdfium."""
    count = text_page.count_chars()
    text: str = text_page.get_text_range(errors="replace") if count else ""
    if len(text) != count or "\ufffe" in text:  # pdfium left out or replaced something
        codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(count))
        text = "".join([chr(code) if 0 < code < 0x110000 else "\ufffe" for code in codes])
    return text.replace(STRUCK, "\ufffe").replace(UNSTRUCK, "\ufffe")
