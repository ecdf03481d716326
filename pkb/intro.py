"""The Markdown that a report's intro may have: headings, lists, tables, code and markers.

Anything else is text. So a model cannot write a link, an image or what looks like a quotation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pkb.report import MARKER

InlineKind = Literal["code", "marker", "text"]

FENCE = r"^(?P<fence>`{3,})(?P<language>[^`\n]*)\n(?P<code>(?s:.*?))\n(?P=fence)$"
_PART = re.compile(
    rf"{FENCE}"
    r"|(?P<table>^\|.*\n\|(?: *:?-+:? *\|?)+$(?:\n\|.*)*)"
    r"|^## (?P<heading>\S.*)"
    r"|^(?P<indent> *)(?:-|(?P<number>\d{1,3})[.)]) (?P<item>\S.*)"
    r"|^(?P<paragraph>.*\S.*)",
    re.MULTILINE,
)
_INLINE = re.compile(rf"(?<!`)`([^`\n]+)`(?!`)|{MARKER.pattern}")
_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
# Obsidian's Dataview runs inline code that opens with "=" or "$=", so that stays plain text.
_QUERY = re.compile(r"\s*\$?=")


@dataclass(frozen=True)
class IntroPart:
    kind: Literal["paragraph", "heading", "item", "code", "table"]
    text: str
    start: int = 0  # of `text`, in the intro; for code, of its opening fence
    end: int = 0
    depth: int = 0  # of an item
    number: int | None = None  # of an item in a numbered list
    language: str = ""  # of code

    @property
    def rows(self) -> list[list[str]]:
        """A table's cells, the header first."""
        header, _rule, *body = self.text.split("\n")
        rows = list(map(cells, [header, *body]))
        width = max(map(len, rows))
        return [row + [""] * (width - len(row)) for row in rows]


def intro_parts(intro: str) -> list[IntroPart]:
    found: list[IntroPart] = []
    open_lists: list[tuple[int, int | None]] = []  # the indent and the latest number of each
    for match in _PART.finditer(intro):
        if match["item"]:
            indent, number = len(match["indent"]), int(match["number"]) if match["number"] else None
            while open_lists and indent <= open_lists[-1][0]:
                before = open_lists.pop()[1]
                # Every renderer counts on from the first number, whatever is written.
                counted = None if before is None else before + 1
                is_sibling = not (open_lists and indent <= open_lists[-1][0])
                number = counted if is_sibling and None not in (counted, number) else number
            found.append(
                IntroPart("item", match["item"], *match.span("item"), len(open_lists), number)
            )
            open_lists.append((indent, number))
            continue
        open_lists = []
        if match["fence"]:
            found.append(
                IntroPart("code", match["code"], *match.span(), language=match["language"])
            )
        elif match["table"]:
            found.append(IntroPart("table", match[0], *match.span()))
        elif match["heading"]:
            found.append(IntroPart("heading", match["heading"], *match.span("heading")))
        elif found and found[-1].kind == "paragraph" and found[-1].end + 1 == match.start():
            found[-1] = replace(found[-1], text=f"{found[-1].text}\n{match[0]}", end=match.end())
        else:
            found.append(IntroPart("paragraph", match[0], *match.span()))
    return found


def inlines(text: str, quotations: int) -> Iterator[tuple[InlineKind, str]]:
    """The parts of some text, with plain text first and last. A marker to nothing is text."""
    done = 0
    for match in _INLINE.finditer(text):
        code, number = match.groups()
        is_code = code and code.isprintable() and not _QUERY.match(code)
        if is_code or (number and _NUMBER.fullmatch(number) and int(number) <= quotations):
            yield "text", text[done : match.start()]
            yield ("code", code) if is_code else ("marker", number)
            done = match.end()
    yield "text", text[done:]


def cells(row: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
