"""A PDF's lines, and what has to be undone in them: ligatures, hyphens and running heads."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pkb.content import one_line
from pkb.readers.reflow import ends_sentence, is_page_number, joint

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_LIGATURES |= {0x02: "-"}
# TeX fonts with no Unicode map give their ligatures as these control codes.
_TEX_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_TEX_LIGATURE = re.compile(r"(?<=[a-z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z])")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303"}
_LOOSE_ACCENT = re.compile(r"([¨´ˆ˜])([aeiounAEIOU])")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_EDGE_LINES = 3


@dataclass(frozen=True)
class Span:
    """Words with no gap between them wider than a space."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, eq=False)
class Line:
    spans: tuple[Span, ...]
    page: int
    baseline: float  # in points from the foot of the page
    size: float

    @cached_property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def left(self) -> float:
        return self.spans[0].left

    @property
    def right(self) -> float:
        return self.spans[-1].right


def resumes(line: Line, piece: Line) -> bool:
    """Whether `piece` is the rest of `line`, cut off at a subscript or superscript."""
    size = max(line.size, piece.size)
    is_level = abs(line.baseline - piece.baseline) < 0.7 * size
    return is_level and -size < piece.left - line.right < size


def resumed(line: Line, piece: Line) -> Line:
    main = piece if len(piece.text) > len(line.text) and piece.size >= line.size else line
    last, first = line.spans[-1], piece.spans[0]
    space = " " if first.left - last.right > 0.15 * main.size else ""
    seam = Span(last.text + space + first.text, last.left, first.right)
    return Line((*line.spans[:-1], seam, *piece.spans[1:]), line.page, main.baseline, main.size)


def repaired(text: str) -> str:
    """The text as its author typed it."""
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text.translate(_LIGATURES))
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2] + _ACCENTS[pair[1]], text)
    return one_line(unicodedata.normalize("NFC", re.sub("\xad$", "-", text)))


class Joiner:
    """Joins lines. The document's own spelling tells "well-known" from "hyphen-ation"."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._words: Counter[str] = Counter()
        broken = False
        for line in lines:
            words = _WORD.findall(line.text.lower())
            self._words.update(words[broken : len(words) - line.text.endswith("-")])
            broken = line.text.endswith("-")

    def join(self, texts: Sequence[str]) -> str:
        parts = [texts[0]]
        for text in texts[1:]:
            between = joint(parts[-1], text)
            if not between and self._is_broken_word(parts[-1], text):
                parts[-1] = parts[-1][:-1]
            parts += between, text
        return "".join(parts)

    def _is_broken_word(self, before: str, after: str) -> bool:
        head = re.search(r"[^\W\d]+(?=-$)", before[-40:])
        tail = re.match(r"[^\W\d]+", after)
        if not head or not tail:
            return False
        first, second = head[0].lower(), tail[0].lower()
        closed, hyphenated = self._words[first + second], self._words[f"{first}-{second}"]
        if closed or hyphenated:
            return closed >= hyphenated
        if head[0].isupper() != tail[0][0].isupper():
            return len(first) == 1  # "non-European", "LLM-based"
        return not all(len(part) > 3 and self._words[part] for part in (first, second))


def without_running_heads(pages: Sequence[list[Line]], body_size: float) -> list[Line]:
    """All lines but page numbers and those that recur at the head or foot of pages."""
    recurring: dict[tuple[str, int], list[Line]] = defaultdict(list)
    dropped = set()
    for page in pages:
        ordered = sorted(page, key=lambda line: line.baseline)
        for inwards in (ordered, ordered[::-1]):
            for line in _margin(inwards):
                if is_page_number(line.text) and len(page) > 1:
                    dropped.add(line)
                elif line.size < 1.3 * body_size:
                    recurring[_signature(line), round(line.baseline / 4)].append(line)
    # A head that names the chapter may not recur, but stands where the others do.
    heights: Counter[int] = Counter()
    for (_, height), lines in recurring.items():
        count = len({line.page for line in lines})
        if count >= (2 if len(pages) < 7 else 3):
            dropped.update(lines)
            heights[height] += count
    for (_, height), lines in recurring.items():
        if heights[height] > max(3, len(pages) / 2):
            dropped.update(lines)
    return [line for page in pages for line in page if line not in dropped]


def _signature(line: Line) -> str:
    """What stays the same from page to page. Sentences that differ in a figure do not match."""
    return line.text if ends_sentence(line.text) else re.sub(r"\d+", "0", line.text)


def _margin(inwards: list[Line]) -> list[Line]:
    """The outermost lines, if white space sets them off from the rest."""
    for count in range(1, min(_EDGE_LINES + 1, len(inwards))):
        outer, inner = inwards[count - 1], inwards[count]
        if abs(outer.baseline - inner.baseline) > 1.8 * min(outer.size, inner.size):
            return inwards[:count]
    return []
