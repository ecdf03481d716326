"""Undoing what typesetting does to words: ligatures, loose accents and hyphens."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from pkb.content import one_line
from pkb.readers.reflow import joint

# Noncharacters stand around struck text until its lines are joined.
STRUCK, UNSTRUCK = "\ufdd0", "\ufdd1"
_STRUCK_AGAIN = re.compile(f"{UNSTRUCK}( ?){STRUCK}")

# Latin ligatures, and the shapes that Hebrew and Arabic letters take within a word.
_SHAPES = {
    code: unicodedata.normalize("NFKC", chr(code)).strip()
    for code in (*range(0xFB00, 0xFDD0), *range(0xFE70, 0xFEFD))
}
_SHAPES |= {0x02: "-"}  # pdfium's hyphen at the end of a line
# TeX fonts with no Unicode map give their ligatures as these control codes.
_TEX_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_TEX_LIGATURE = re.compile(r"(?<=[a-z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z])")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303"}
_LOOSE_ACCENT = re.compile(r"([¨´ˆ˜])([aeiounAEIOU])")
_NEEDS_REPAIR = re.compile(r"[^ -~‘’“”–—•]")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")


def repaired(text: str) -> str:
    """The text as its author typed it."""
    if not _NEEDS_REPAIR.search(text):
        return text.strip()
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text.translate(_SHAPES))
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2] + _ACCENTS[pair[1]], text)
    text = one_line(unicodedata.normalize("NFC", re.sub(f"\xad(?={UNSTRUCK}?$)", "-", text)))
    return _STRUCK_AGAIN.sub(r"\1", text) if unmarked(text).strip() else ""


def struck(text: str) -> str:
    return STRUCK + text + UNSTRUCK


def unmarked(text: str) -> str:
    return text.replace(STRUCK, "").replace(UNSTRUCK, "")


def spelled_out(text: str) -> str:
    """The text with its struck parts labelled in words."""
    return text.replace(STRUCK, "[struck out: ").replace(UNSTRUCK, "]")


class Joiner:
    """Joins lines. The document's own spelling tells "well-known" from "hyphen-ation"."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    def join(self, texts: Sequence[str]) -> str:
        parts = [texts[0]]
        for text in texts[1:]:
            if parts[-1].endswith(UNSTRUCK) and text.startswith(STRUCK):
                parts[-1], text = parts[-1][:-1], text[1:]
            between = joint(parts[-1], text)
            if not between and self._is_broken_word(parts[-1], text):
                parts[-1] = parts[-1][:-1]
            parts += between, text
        return "".join(parts)

    @cached_property
    def _words(self) -> Counter[str]:
        """How often each word occurs, other than broken over two lines."""
        tokens: Counter[str] = Counter()
        broken = False
        for line in self._lines:
            found = line.lower().split()
            tokens.update(found[broken : len(found) - line.endswith("-")])
            broken = line.endswith("-")
        words: Counter[str] = Counter()
        for token, count in tokens.items():
            for word in _WORD.findall(token):
                words[word] += count
        return words

    def _is_broken_word(self, before: str, after: str) -> bool:
        head = re.search(r"[^\W\d]+(?=-$)", before[-40:])
        tail = re.match(r"[^\W\d]+", after)
        if not head or not tail:
            return False
        first, second = head[0].lower(), tail[0].lower()
        closed, hyphenated = self._words[first + second], self._words[f"{first}-{second}"]
        if closed or hyphenated:
            return closed >= hyphenated
        if before[: -len(first) - 1].endswith("-") and self._words[second]:
            return False  # "available-for-sale"
        if head[0].isupper() != tail[0][0].isupper():
            return len(first) == 1  # "non-European", "LLM-based"
        return not all(len(part) > 3 and self._words[part] for part in (first, second))
