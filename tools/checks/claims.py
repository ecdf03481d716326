"""The model's own words as claims, each with the quotations that it cites."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from pkb.intro import FENCE, IntroPart, cells, fenced, intro_parts
from pkb.readers.tables import labelled
from pkb.report import MARKER, Citation
from pkb.search.terms import language
from pkb.sentences import sentence_ends

_CODE_OR_MARKER = re.compile(
    rf"(^`{{3,}}(?s:.*?)^`{{3,}}$|`[^`\n]+`)| ?{MARKER.pattern}", re.MULTILINE
)
_CODE_OR_CLUTTER = re.compile(r"(`[^`]+`)|(?<![\w*])\*\*(\S(?:.*?\S)?)\*\*(?![A-Za-z\d])|\s+")
_LINE = re.compile(r"(?:\d{1,2}[.)] )?(.+)")  # a heading may be numbered
_EMPTIED = re.compile(
    rf"{FENCE}|^ *(?:#+|-|\d{{1,3}}[.)]) *$|^\|.*\n\|[-:| ]+$(?!\n\|)", re.MULTILINE
)
_EMPTY_SECTION = re.compile(rf"{FENCE}|^## .+(?:\n\n(?=## )|\Z)", re.MULTILINE)
_MARKERS = re.compile(r"(?:\s*\[\d+\])*\.?")


@dataclass(frozen=True)
class Claim:
    """A sentence of an intro, a row of its table or a whole code block; a gap; or a cell."""

    start: int
    end: int
    words: str  # without its markers
    evidence: tuple[Citation, ...]  # what it cites, or every quotation if it cites none
    language: str
    kind: Literal["prose", "code", "gap"] = "prose"
    column: str = ""  # of an evidence table: the question that it answers


def markers(text: str) -> list[int]:
    """The numbers of the quotations that the text points at, each once."""
    return list(dict.fromkeys(int(number) for _, number in _CODE_OR_MARKER.findall(text) if number))


def without_markers(text: str) -> str:
    return _CODE_OR_MARKER.sub(lambda found: found[1] or "", text)


def claims(intro: str, citations: Sequence[Citation]) -> list[Claim]:
    code = language(intro)
    found = []
    for part in intro_parts(intro):
        if part.kind == "code":
            found.append(Claim(part.start, part.end, part.text, tuple(citations), code, "code"))
            continue
        for start, end in _extents(intro, part, code):
            text = intro[start:end]
            words = " ".join(without_markers(text).split())
            if part.kind == "table":  # a cell means little without its column
                words = labelled(zip(part.rows[0], cells(words), strict=False))
            if words:
                cited = [citations[n - 1] for n in markers(text) if 1 <= n <= len(citations)]
                found.append(Claim(start, end, words, tuple(cited or citations), code))
    return found


def _extents(intro: str, part: IntroPart, code: str) -> Iterator[tuple[int, int]]:
    """Where each of the part's claims lies. A table's header is part of each row's claim."""
    lines = list(_LINE.finditer(intro, part.start, part.end))
    if part.kind == "table":
        yield from ((line.start() - 1, line.end()) for line in lines[2:])
        return
    for line in lines:
        start = line.start(1)
        for end in sentence_ends(line[1], code):
            # A marker after the full stop still belongs to the sentence before it.
            trailing = _MARKERS.match(intro, line.start(1) + end, line.end())
            end = trailing.end() if trailing else line.start(1) + end
            yield start, end
            start = max(start, end)


def without(intro: str, dropped: Collection[Claim]) -> str:
    """The intro less these claims, and less any item, table or section that they leave empty."""
    for claim in sorted(dropped, key=lambda claim: -claim.start):
        intro = intro[: claim.start] + intro[claim.end :]
    if dropped:
        intro = _EMPTIED.sub(lambda found: found[0] if found["fence"] else "", intro)
        intro = _EMPTY_SECTION.sub(lambda found: found[0] if found["fence"] else "", tidy(intro))
    return intro.strip()


def tidy(intro: str) -> str:
    """With only the Markdown that a report has. Code is kept as it is, less its block's indent."""
    lines: list[str] = []
    rest = iter(intro.splitlines())
    for line in rest:
        if fence := re.fullmatch(r"(\s*)(`{3,}|~{3,})\s*([^`\s]*)[^`]*", line):
            indent, mark, name = fence.groups()
            body = takewhile(re.compile(rf"(?!\s*{mark})").match, rest)
            if code := "\n".join(each.removeprefix(indent).rstrip() for each in body).strip("\n"):
                lines += ["", fenced(code, name), ""]
            continue
        item = re.match(r"[ \t]*(?=(?:[-*•+]|\d{1,3}[.)]) )", line)
        indent = item[0].expandtabs(4) if item else ""
        line = _CODE_OR_CLUTTER.sub(lambda found: found[1] or found[2] or " ", line.strip())
        if heading := re.fullmatch(r"#+ (.+)", line):
            lines += ["", f"## {heading[1]}", ""]
        else:
            lines.append(indent + re.sub(r"^[*•+] ", "- ", line))
    kept = [line for line, above in zip(lines, ["", *lines], strict=False) if line or above]
    return "\n".join(kept).strip()
