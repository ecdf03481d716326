"""Showing a model one document: the part that bears on a focus, or all of it in order."""

import math

from pkb.document import Document, Sentence
from pkb.search.terms import keywords, terms
from tools.evidence.ledger import Ledger
from tools.evidence.presentation import heading, inert, listing, show
from tools.evidence.recall import present, rank_sentences
from tools.evidence.selection import BUDGET_CHARS

PART_CHARS = 6000
AROUND_CHARS = 700
OUTLINE_LINES = 30
LINKS = 6


def read(
    ledger: Ledger,
    document: Document,
    focus: str = "",
    part: int = 0,
    *,
    about: str = "",
    from_pkb: bool,
) -> str:
    """`about` chooses which of a page's links to list, where there is no focus."""
    ledger.admit(document)
    text = ""
    if focus and not part:
        ranked = rank_sentences(ledger.pkb, focus, document.sentences())
        text = present(ledger, ranked, BUDGET_CHARS, from_pkb=from_pkb)
    text = text or in_order(ledger, document, part, from_pkb=from_pkb)
    return "\n\n".join(filter(None, [text, _links(ledger, document, focus or about)]))


def in_order(ledger: Ledger, document: Document, part: int = 0, *, from_pkb: bool = True) -> str:
    """One part of the text, with an outline the first time. With no `part`, the next unread."""
    parts = math.ceil(len(document.text) / PART_CHARS)
    if not 0 <= part <= parts:
        raise ValueError(f"{document.ref} has parts 1 to {parts}.")

    def sentences(number: int) -> list[Sentence]:
        start = (number - 1) * PART_CHARS
        return [s for s in document.sentences(start, start + PART_CHARS) if s.start >= start]

    unread = (n for n in range(1, parts + 1) if not all(map(ledger.was_sent, sentences(n))))
    part = part or next(unread, parts)
    text = show(ledger, sentences(part), from_pkb=from_pkb)
    text = text or f"{heading(document)}\n(You already have every sentence of this.)"
    if parts == 1:
        return text
    onward = (
        f'pkb_fetch(id="{document.ref}", part={part + 1}) goes on' if part < parts else "the end"
    )
    outline = _outline(document) if part == 1 else ""
    return "\n\n".join(filter(None, [outline, text, f"(Part {part} of {parts}: {onward}.)"]))


def around(ledger: Ledger, sentence: Sentence) -> str:
    document = sentence.document
    nearby = document.sentences(sentence.start - AROUND_CHARS, sentence.end + AROUND_CHARS)
    return show(ledger, nearby) or "You already have the sentences around it."


def _outline(document: Document) -> str:
    lines = [
        f"- {inert(document.text[start:end][:80])} (part {start // PART_CHARS + 1})"
        for start, end, kind, _ in document.blocks
        if kind == "heading"
    ]
    lines = lines[:: math.ceil(len(lines) / OUTLINE_LINES) or 1]
    return "\n".join([f"Outline of {document.ref}:", *lines]) if len(lines) > 1 else ""


def _links(ledger: Ledger, document: Document, focus: str) -> str:
    wanted = set(keywords(focus))
    links = ledger.pkb.pages.links(document)
    links.sort(key=lambda link: -len(wanted.intersection(terms(" ".join(link)))))
    return listing("It links to:", [(url, text) for text, url in links[:LINKS]])
