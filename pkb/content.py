"""What a reader makes of a file or a page."""

import re
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["prose", "heading", "row", "code"]

# Controls, lone surrogates, soft hyphens, zero-width spaces, direction overrides and tag
# characters: each can drive a terminal, or make text read otherwise than it is stored.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff\ufffe\uffff\U000e0000-\U000e007f]"
)
_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")


@dataclass(frozen=True)
class Block:
    """A paragraph or list item (`prose`), a heading, a table row or a code block.

    Only prose is split into sentences, and only code keeps its lines.
    """

    text: str
    kind: BlockKind = "prose"
    place: str = ""  # "p. 3", or the nearest heading


@dataclass(frozen=True)
class Content:
    title: str
    blocks: tuple[Block, ...]
    author: str = ""
    published: str = ""  # YYYY-MM-DD
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()  # (anchor text, absolute http(s) URL)


def section(place: str) -> str:
    """The place if it is a heading, and nothing if it is a page number."""
    return "" if re.fullmatch(r"p\. \d+", place) else place


def printable(text: str) -> str:
    """The text without invisible characters, and with every kind of line break as a newline."""
    return _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    """The text without invisible characters, on one line, singly spaced."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())
