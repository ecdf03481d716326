"""What a reader makes of a file or a page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pkb.papers.reference import Reference

BlockKind = Literal["prose", "heading", "row", "code"]
# What a block is, where it is not the body of the text.
Role = Literal["", "abstract", "references", "contents", "annotation", "comment", "teaser"]

_CAVEATS = {
    "annotation": "an annotation",
    "comment": "a reader’s comment",
    "teaser": "the teaser of a page behind a paywall",
}

# Controls, lone surrogates, soft hyphens, zero-width spaces, direction overrides and tag
# characters: each can drive a terminal, or make text read otherwise than it is stored.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff\ufffe\uffff\U000e0000-\U000e007f]"
)
_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")


@dataclass(frozen=True)
class Locator:
    """Where a block stands in its source. A reader fills in what the format has."""

    page: int = 0  # physical, from 1
    label: str = ""  # the page's printed number, where that differs
    headings: tuple[str, ...] = ()  # the outermost first; a heading's own path ends with itself
    unit: str = ""  # in a format with no pages: "slide 3", "sheet Costs, row 4", "00:12:05"
    table: int = 0  # from 1, in the document
    row: int = 0  # from 1, in the table
    caption: str = ""  # the table's, with its line of units
    lead_in: str = ""  # of the list that it is an item of: "Never:"
    role: Role = ""
    ocr: bool = False

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Locator":
        return cls(**{**fields, "headings": tuple(fields.get("headings", ()))})

    def as_dict(self) -> dict[str, Any]:
        """The fields that are set, as JSON has them."""
        fields = vars(self) | {"headings": list(self.headings)}
        return {name: value for name, value in fields.items() if value}

    @property
    def place(self) -> str:
        """How a citation names it: "p. 3", "slide 2" or the nearest heading, and any caveat."""
        where = self.unit or next(reversed(self.headings), "")
        if self.page:
            where = f"p. {self.label} (PDF page {self.page})" if self.label else f"p. {self.page}"
        caveats = [_CAVEATS.get(self.role), "read by OCR" if self.ocr else ""]
        return ", ".join(filter(None, [where, *caveats]))


@dataclass(frozen=True)
class Block:
    """A paragraph or list item (`prose`), a heading, a table row or a code block.

    Only prose is split into sentences, and only code keeps its lines.
    """

    text: str
    kind: BlockKind = "prose"
    locator: Locator = Locator()


@dataclass(frozen=True)
class Reader:
    """What read a document. A file is read again when its reader's version rises."""

    name: str = ""
    version: int = 0


@dataclass(frozen=True)
class Content:
    title: str
    blocks: tuple[Block, ...]
    author: str = ""
    published: str = ""  # YYYY-MM-DD; for a paper, perhaps only YYYY or YYYY-MM
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()  # (anchor text, absolute http(s) URL)
    properties: Mapping[str, Sequence[str]] = field(default_factory=dict)  # as in front matter
    unread_pages: tuple[int, ...] = ()  # physical pages that show a picture and have no text
    reader: Reader = Reader()
    reference: "Reference | None" = None  # if it is a paper


def section(place: str) -> str:
    """The place if it is a heading, and nothing if it is a page number."""
    return "" if re.match(r"p\. \S+(?:$|,| \(PDF)", place) else place


def printable(text: str) -> str:
    """The text without invisible characters, and with every kind of line break as a newline."""
    return _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    """The text without invisible characters, on one line, singly spaced."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())
