"""The little structure that an intro has: headings, lists, inline code and citation markers."""

import re
from collections.abc import Iterator
from typing import Literal

from pkb.report import MARKER

LineKind = Literal["blank", "heading", "item", "text"]
SpanKind = Literal["code", "marker", "text"]

PREFIXES = {"heading": "## ", "item": "- "}

# Obsidian's Dataview runs inline code that opens with "=" or "$=", so that stays plain text.
_SPAN = re.compile(rf"(?<!`)`([^`]+)`(?!`)|{MARKER.pattern}")
_QUERY = re.compile(r"\s*\$?=")


def lines(intro: str) -> Iterator[tuple[LineKind, str]]:
    """Each line's kind, and its text without the prefix."""
    padded = ["", *intro.split("\n"), ""]
    for above, line, below in zip(padded, padded[1:], padded[2:], strict=False):
        if re.match(r"## \S", line) and not above and not below:
            yield "heading", line.removeprefix(PREFIXES["heading"])
        elif re.match(r"- \S", line):
            yield "item", line.removeprefix(PREFIXES["item"])
        else:
            yield "text" if line else "blank", line


def spans(line: str, quotations: int) -> Iterator[tuple[SpanKind, str]]:
    """The parts of a line, with text first and last. A marker that points at nothing is text."""
    done = 0
    for match in _SPAN.finditer(line):
        code, number = match.groups()
        is_code = code and code.isprintable() and not _QUERY.match(code)
        if is_code or number in map(str, range(1, quotations + 1)):
            yield "text", line[done : match.start()]
            yield ("code", code) if is_code else ("marker", number)
            done = match.end()
    yield "text", line[done:]
