"""Telling authors' names from the affiliations and addresses that are printed among them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import regex

from pkb.papers.names import PARTICLES, Name, parse_name
from pkb.readers.pdf.page import Line, same_size

MAX_LINES = 40

_MARKS = regex.compile(
    r"\^\([^)]*\)|\^\S+|[\p{No}\p{Lm}\d*∗⋆†‡§¶♠♣♦♢♥✉#]+(?:[,˒][a-z\d](?!\w))*|(?<=\w) [a-f](?=,|$)"
)
_ACCENTS = "´`¨ˆ˜ˇ˝˚"
_TITLES = re.compile(
    r"^by |\b(?:Dr|Prof)\.? |,? \(?(?:(?:(?:Senior|Student|Life) )?(?:Member|Fellow), IEEE"
    r"|M\.?D\.?(?=,|$| and)|Ph\.?D\.?|MSc|MPH|DPhil|FRCP)\)?"
)
_SEPARATOR = re.compile(r"[,;·•|]|(?:^| )(?:and|AND|und|&)(?: |$)")
_WORD = regex.compile(r"(?:\p{Lu}\.-?)+|(?:d['’]|[ae]l-)?\p{Lu}[\p{L}\p{M}'’-]*\.?")
_NOT_A_NAME = re.compile(
    r"\b(?:univ|institut|department|dept|school|college|laborator|facult|hospital|academy|research"
    r"|scien|engineer|technolog|corporat|google|microsoft|deepmind|openai|national|received|accept"
    r"|publish|correspond|editor|article|anonymous|author|version|draft|paper|street|avenue|medic"
    r"|mathemat|physics|comput|contribut)\w*|\b(?:labs?|inc|ltd|cent(?:er|re)|group|team|ai|usa|uk"
    r"|united|new york|the|of|for|in|on|with|eth|mit|uc)\b",
    re.IGNORECASE,
)


def names_under(lines: Sequence[Line]) -> tuple[Name, ...]:
    """The authors among the lines that follow a title. They are all set in one type."""
    lines = _without_loose_accents(lines)
    found: list[Name] = []
    first: Line | None = None
    for index, line in enumerate(lines[:MAX_LINES]):
        if first is None and index > 4:
            break
        names = [name for span in line.spans for name in names_in(span.text)]
        if names and first:
            above = lines[index - 1]
            is_apart = not 0 < above.baseline - line.baseline < 1.7 * line.size
            is_list = len(names) > len(line.spans) or _MARKS.search(line.text[1:])
            has_initial = re.search(r"\b[A-Z]\. ", line.text)
            goes_on = re.search(r"(?:,|\band|&)$", above.text) or line.text.startswith("and ")
            # A lone line directly under a name is where that author works.
            is_set_off = line.bold or is_apart or is_list or goes_on or has_initial
            if not (same_size(line, first) and line.bold == first.bold and is_set_off):
                continue
        first = first or (line if names else None)
        found += names
    return tuple(dict.fromkeys(found))


def _without_loose_accents(lines: Sequence[Line]) -> list[Line]:
    """TeX draws the accent of a capital after a later letter, and so breaks the line there."""
    joined: list[Line] = []
    for line in lines:
        if joined and line.text[0] in _ACCENTS and abs(joined[-1].baseline - line.baseline) < 3:
            last = joined[-1]
            text = last.text + line.text.lstrip(f"{_ACCENTS} ")
            joined[-1] = replace(last, spans=[replace(last.spans[0], text=text)])
        else:
            joined.append(line)
    return joined


def names_in(text: str) -> tuple[Name, ...]:
    """The names, if the text is a list of people's names and nothing else."""
    if "@" in text or _MARKS.match(text) or re.search(r"\d{3}", text):
        return ()
    text = _MARKS.sub(",", _TITLES.sub("", text))
    pieces = [piece.split() for piece in _SEPARATOR.split(text) if piece.strip(" .()")]
    if not all(map(_is_a_name, pieces)):
        return ()
    written = (" ".join(words) for words in pieces)
    return tuple(parse_name(name.title() if name.isupper() else name) for name in written)


def _is_a_name(words: list[str]) -> bool:
    is_spelled_so = all(_WORD.fullmatch(word) or word in PARTICLES for word in words)
    return 2 <= len(words) <= 5 and is_spelled_so and not _NOT_A_NAME.search(" ".join(words))
