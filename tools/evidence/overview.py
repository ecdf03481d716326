"""A document at a glance, for a question about the whole of it."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePath

from pkb.document import Document, Sentence
from pkb.search.terms import keywords, terms
from tools.evidence.presentation import inert
from tools.evidence.selection import cost_of
from tools.evidence.windows import Window, in_reading_order, windows

OUTLINE_LINES = 30
LEADING = 4  # windows of an abstract or a conclusion

_ABOUT_THE_WHOLE = frozenset(
    terms(
        "summarise summarize summary overview gist tldr tl dr main key point idea finding takeaway "
        "say explain describe give tell please briefly short paper article document file page "
        "note text report what is this about whole compare comparison contrast differ difference "
        "similarity between two three both each other all attached argue conclude conclusion"
    )
)
_OPENING = re.compile(r"[\W\d]*(?:abstract|(?:executive )?summary|zusammenfassung|résumé)", re.I)
_CLOSING = re.compile(r"\b(?:conclu|discussion|fazit|schluss)", re.IGNORECASE)


def asks_about_the_whole(question: str, documents: Sequence[Document]) -> bool:
    """Whether it is "Summarise this" or "Compare these", which no one passage answers."""
    wanted = set(keywords(question))
    named = {
        term
        for document in documents
        for term in terms(f"{document.title} {PurePath(document.source).name}")
    }
    return bool(wanted & _ABOUT_THE_WHOLE) and wanted - named <= _ABOUT_THE_WHOLE


def gist(document: Document, chars: int) -> list[Sentence]:
    """The abstract, the conclusion, the opening, and then how each section begins."""
    body = [w for w in windows(document) if w.locator.role not in ("references", "contents")]
    abstract = [w for w in body if w.locator.role == "abstract" or _is_under(w, _OPENING)]
    closing = [w for w in body if _is_under(w, _CLOSING)]
    closing = [w for w in closing if w.locator.headings == closing[-1].locator.headings]
    sections = list({w.locator.headings: w for w in reversed(body)}.values())[::-1]
    ends = zip((abstract or body)[:LEADING], closing[:LEADING] or body[::-1], strict=False)
    wanted = [
        *(window for pair in ends for window in pair),
        *abstract[:LEADING],
        *closing[:LEADING],
        *body[:2],
        *_spread(sections),
        *_spread(body),
    ]
    chosen: list[Sentence] = []
    for window in dict.fromkeys(wanted):
        if chosen and window.end - window.start > chars:
            continue
        if (cost := cost_of(sentences := window.sentences())) <= chars or not chosen:
            chosen += sentences
            chars -= cost
    return in_reading_order(chosen)


def outline(document: Document, lines: int = OUTLINE_LINES) -> str:
    """Its headings, as many levels deep as there is room for."""
    headings = [block for block in document.blocks if block.kind == "heading"]
    depths = sorted(len(block.locator.headings) for block in headings)
    if len(headings) > lines:
        deepest = max(depths[lines] - 1, depths[min(2, lines)])
        headings = [block for block in headings if len(block.locator.headings) <= deepest]
    step = math.ceil(len(headings) / lines) or 1
    listed = [
        f"{' ' * (len(at.headings) - depths[0])}- {inert(document.text[start:end][:80])}"
        + (f" (p. {at.page})" if at.page else "")
        for start, end, _, at in headings[::step]
    ]
    some = ", with some headings left out" if len(listed) < len(depths) else ""
    return "\n".join([f"Outline of {document.ref}{some}:", *listed]) if len(listed) > 1 else ""


def _is_under(window: Window, heading: re.Pattern[str]) -> bool:
    test = heading.match if heading is _OPENING else heading.search
    return any(map(test, window.locator.headings[-2:]))


def _spread(items: Sequence[Window]) -> list[Window]:
    """In an order of which every beginning is spread over the whole: ends, middle, quarters…"""
    return [items[i] for i in sorted(range(len(items)), key=lambda i: f"{i:032b}"[::-1])]
