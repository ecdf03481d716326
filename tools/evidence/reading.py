"""Showing a model one document: what bears on a focus, a section, some pages, or all in order."""

import json
import math
import re
from collections.abc import Sequence
from itertools import groupby

from pkb.document import Document, Sentence, Span
from pkb.search.terms import keywords, terms
from tools.evidence.ledger import Ledger
from tools.evidence.overview import outline
from tools.evidence.presentation import heading, joined, listing, show
from tools.evidence.recall import present
from tools.evidence.selection import PLAIN_CHARS, SETTLES, UNCLEAR_CHARS, best_match, is_related
from tools.evidence.windows import said

PART_CHARS = 20_000
AROUND_CHARS = 700
LINKS = 6


def read(
    ledger: Ledger,
    document: Document,
    focus: str = "",
    part: int = 0,
    *,
    section: str = "",
    pages: str = "",
    about: str = "",
    from_pkb: bool,
) -> str:
    """`about` chooses which of a page's links to list, where there is no focus."""
    ledger.admit(document)
    text = ""
    if focus and not (part or section or pages):
        ranked = ledger.library.rank(focus, (), also=[document])
        if is_related(ranked):
            chars = PLAIN_CHARS if best_match(ranked) >= SETTLES else UNCLEAR_CHARS
            text = present(ledger, ranked, chars, from_pkb=from_pkb)
    text = text or _in_order(ledger, document, part, section, pages, from_pkb)
    return joined(text, _links(ledger, document, focus or about))


def around(ledger: Ledger, sentence: Sentence) -> str:
    return show(ledger, surroundings(sentence)) or "You already have the sentences around it."


def surroundings(sentence: Sentence, chars: int = AROUND_CHARS) -> list[Sentence]:
    return sentence.document.sentences(sentence.start - chars, sentence.end + chars)


def _in_order(
    ledger: Ledger, document: Document, part: int, section: str, pages: str, from_pkb: bool
) -> str:
    """One part of the text, with an outline the first time. With no `part`, the next unread."""
    blocks: Sequence[Span] = document.blocks
    blocks = _on_pages(document, blocks, pages) if pages else blocks
    blocks = _in_section(document, blocks, section) if section else blocks
    size = ledger.library.fitted(PART_CHARS)
    by_part: dict[int, list[Span]] = {}
    passed = 0
    for block in blocks:
        by_part.setdefault(math.floor(passed / size), []).append(block)
        passed += block.end - block.start + 2
    parts = list(by_part.values())
    if not 0 <= part <= len(parts):
        raise ValueError(f"{document.ref} has parts 1 to {len(parts)}.")

    def sentences(number: int) -> list[Sentence]:
        return said(s for block in parts[number - 1] for s in document.sentences(*block[:2]))

    unread = (n for n in range(1, len(parts) + 1) if not all(map(ledger.was_sent, sentences(n))))
    part = part or next(unread, len(parts))
    had = [ledger.number_of(each) for each in sentences(part) if ledger.was_sent(each)]
    text = show(ledger, sentences(part), from_pkb=from_pkb) or heading(document)
    if had:
        text += f"\n(Left out, since you have them: {_ranges(sorted(filter(None, had)))}.)"
    if len(parts) == 1:
        return text
    given = {"id": document.ref, "section": section, "pages": pages, "part": part + 1}
    arguments = ", ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in given.items() if v)
    onward = f"pkb_fetch({arguments}) goes on" if part < len(parts) else "the end"
    contents = outline(document) if part == 1 and not (section or pages) else ""
    return joined(contents, text, f"(Part {part} of {len(parts)}: {onward}.)")


def _ranges(numbers: Sequence[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    return ", ".join(f"s{run[0]}-s{run[-1]}" if run[1:] else f"s{run[0]}" for run in runs)


def _on_pages(document: Document, blocks: Sequence[Span], pages: str) -> list[Span]:
    last = max(block.locator.page for block in blocks)
    if not last:
        raise ValueError(f"{document.ref} has no pages. Read it by section, focus or part.")
    ranges = re.findall(r"(\d{1,9})(?:\s*(?:[-–—]|to)\s*(\d{1,9}))?", pages)
    bounds = [sorted([int(first), int(final or first)]) for first, final in ranges]
    if found := [b for b in blocks if any(low <= b.locator.page <= high for low, high in bounds)]:
        return found
    raise ValueError(f'No text is there. {document.ref} has PDF pages 1 to {last}, as in "3-5".')


def _in_section(document: Document, blocks: Sequence[Span], section: str) -> list[Span]:
    """Those under the heading with these words, or failing that, one that has them among others."""
    names = {name for block in blocks for name in block.locator.headings}
    *parents, wanted = [terms(each, document.language) for each in re.split(" [>›] ", section)]
    words = {name: terms(name, document.language) for name in names}
    unnumbered = {name: [t for t in held if not t.isdigit()] for name, held in words.items()}
    exact = {name for name in names if wanted in (words[name], unnumbered[name])}
    chosen = exact or {name for name in names if set(wanted) <= set(words[name])}
    above = {term for parent in parents for term in parent}
    paths = {
        path
        for path in {block.locator.headings for block in blocks}
        if chosen.intersection(path) and above <= {term for name in path for term in words[name]}
    }
    if wanted and paths:
        return [block for block in blocks if block.locator.headings in paths]
    known = outline(document) or "It has no headings: read it by focus or part."
    raise ValueError(f"{document.ref} has no such section.\n{known}")


def _links(ledger: Ledger, document: Document, focus: str) -> str:
    wanted = set(keywords(focus))
    links = ledger.pkb.pages.links(document)
    links.sort(key=lambda link: -len(wanted.intersection(terms(" ".join(link)))))
    return listing("It links to:", [(url, text) for text, url in links[:LINKS]])
