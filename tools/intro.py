"""The model's own words: their layout, and what each sentence cites."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pkb.report import MARKER, Citation
from pkb.sentences import sentence_ends
from pkb.words import language

_LINE = re.compile(r"^(?:#+ |[-*] )?(?:\d{1,2}[.)] )?(.+)$", re.MULTILINE)
_CODE_OR_MARKER = re.compile(rf"(`[^`\n]+`)| ?{MARKER.pattern}")
_CODE_OR_CLUTTER = re.compile(r"(`[^`]+`)|(?<![\w*])\*\*(\S(?:.*?\S)?)\*\*(?![A-Za-z\d])|\s+")
_THINKING = re.compile(r"(`[^`\n]+`)|<(think|thinking)>.*?(?:</\2>|\Z)", re.DOTALL | re.IGNORECASE)
_MARKERS = re.compile(r"(?:\s*\[\d+\])*\.?")


@dataclass(frozen=True)
class Claim:
    """One sentence of an intro."""

    start: int
    end: int
    words: str  # without its markers
    evidence: tuple[Citation, ...]  # what it cites, or every quotation if it cites none
    language: str
    is_gap: bool = False


def markers(text: str) -> list[int]:
    """The numbers of the quotations that the text points at, each once."""
    return list(dict.fromkeys(int(number) for _, number in _CODE_OR_MARKER.findall(text) if number))


def without_markers(text: str) -> str:
    return _CODE_OR_MARKER.sub(lambda found: found[1] or "", text)


def claims(intro: str, citations: Sequence[Citation]) -> list[Claim]:
    code = language(intro)
    found = []
    for line in _LINE.finditer(intro):
        start = line.start(1)
        for end in sentence_ends(line[1], code):
            # A marker after the full stop still belongs to the sentence before it.
            trailing = _MARKERS.match(intro, line.start(1) + end, line.end())
            end = trailing.end() if trailing else line.start(1) + end
            text = intro[start:end]
            if words := " ".join(without_markers(text).split()):
                cited = [citations[n - 1] for n in markers(text) if 1 <= n <= len(citations)]
                found.append(Claim(start, end, words, tuple(cited or citations), code))
            start = max(start, end)
    return found


def without(intro: str, dropped: Collection[Claim]) -> str:
    """The intro less these sentences, and less any list item or section that they leave empty."""
    for claim in sorted(dropped, key=lambda claim: -claim.start):
        intro = intro[: claim.start] + intro[claim.end :]
    if dropped:
        intro = tidy(re.sub(r"(?m)^(?:#+|[-*]|\d{1,2}[.)])\s*$", "", intro))
        intro = re.sub(r"(?m)^## .+(?:\n\n(?=## )|\Z)", "", intro).strip()
    return intro


def without_thinking(text: str) -> str:
    """Some local models write their reasoning in tags. A template may supply the opening one."""
    text = _THINKING.sub(lambda found: found[1] or "", text)
    return re.split(r"(?i)(?<!`)</think(?:ing)?>(?!`)", text)[-1].strip()


def tidy(intro: str) -> str:
    """With only the Markdown that a report has: paragraphs, "## Title", "- item" and `code`."""
    lines, fenced = [], False
    for line in intro.splitlines():
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif fenced and line.strip():
            lines.append(f"`{line.rstrip()}`")
        else:
            line = _CODE_OR_CLUTTER.sub(lambda found: found[1] or found[2] or " ", line.strip())
            lines.append(re.sub(r"^#+ (.+)", r"\n## \1\n", re.sub(r"^[*•] ", "- ", line)))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
