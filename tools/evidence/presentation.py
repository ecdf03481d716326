"""Evidence as a model reads it. A source's text can never pass for an id or a heading."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

from pkb.clock import day
from pkb.content import Locator, one_line, printable
from pkb.document import Document, Sentence
from pkb.papers.description import is_title
from pkb.papers.reference import Reference
from tools.evidence.ledger import Ledger
from tools.evidence.windows import SIGNPOST_CHARS, omits, said

OMISSION = "[…]"
AUTHORS = 3  # of a paper, named in its heading

_ROLES = {"references": "in the reference list", "contents": "in the table of contents"}
_ID = re.compile(r"\[(\s*[sd]\s*\d[^\]\n]{0,30})\]", re.IGNORECASE)
_TAG = re.compile(r"<(?=/?\s*(?:question|brief|history|step|system|total_tokens))", re.IGNORECASE)


def show(ledger: Ledger, sentences: Iterable[Sentence], *, from_pkb: bool = True) -> str:
    """The sentences that are due to be sent, numbered, in their places, with omissions marked."""
    sections = []
    due = [s for s in said(sentences) if s.document in ledger.library and not ledger.was_sent(s)]
    for document, group in groupby(due, key=lambda sentence: sentence.document):
        ledger.admit(document)
        ledger.reuse.count(document, by_search=from_pkb)
        lines, reached, previous = [heading(document)], 0, None
        for sentence in group:
            if omits(document, reached, sentence.start):
                lines.append(OMISSION)
            lines += _signposts(sentence, previous)
            lines.append(f"[s{ledger.number(sentence)}] {inert(sentence.text)}")
            reached, previous = sentence.end, sentence
        if omits(document, reached, len(document.text)):
            lines.append(OMISSION)
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def heading(document: Document) -> str:
    title = _quoted(document.title)
    address = {
        "page": document.source,
        "file": f"the user's file {PurePath(document.source).name}",  # folders stay private
        "note": "the user's own note",
    }.get(document.kind, "written by you earlier; not quotable")
    dates = f"read {day(document.checked)}"
    if document.reference and (paper := about_paper(document.reference)):
        dates = inert(paper) if document.reference.year else f"{inert(paper)}; {dates}"
    elif document.kind in ("file", "note"):
        dates = f"{'dated' if document.stated_date else 'last changed'} {document.date}"
    elif document.published:
        dates = f"published {document.published}, {dates}"
    return f"## [{document.ref}] {title} {inert(address)} ({dates})"


def about_paper(reference: Reference) -> str:
    """Any warning, and its authors, year, venue and number of citations."""
    names = [name.family for name in reference.authors]
    facts = [
        ", ".join(names[:AUTHORS]) + (" et al." if names[AUTHORS:] else ""),
        str(reference.year or ""),
        reference.venue[:SIGNPOST_CHARS],
        "" if reference.cited_by is None else f"cited by {reference.cited_by}",
    ]
    return "; ".join(filter(None, [*reference.warnings, *facts]))


def _signposts(sentence: Sentence, previous: Sentence | None) -> Iterator[str]:
    """What has changed since the sentence before. "Revenue doubled." needs its "2023"."""
    now, before = sentence.locator, previous.locator if previous else Locator()
    title, paper = sentence.document.title, sentence.document.reference
    path, last_path = (
        at.headings[1:] if at.headings and is_title(at.headings[0], title, paper) else at.headings
        for at in (now, before)
    )
    path = path[:-1] if sentence.kind == "heading" else path
    place, last_place = (replace(at, headings=()).place for at in (now, before))
    if now.role in _ROLES and now.role != before.role:
        place = ", ".join(filter(None, [place, _ROLES[now.role]]))
    labels = [inert(place)] if place not in ("", last_place) else []
    if path != last_path and path:
        labels.insert(0, f"Under {_quoted(' > '.join(name[:SIGNPOST_CHARS] for name in path))}")
    elif path != last_path and sentence.kind != "heading":
        labels.insert(0, "Under no heading")
    if labels:
        yield f"{', '.join(labels)}:"
    follows = previous.text if previous and previous.runs_into(sentence) else None
    if now.caption and (now.table, now.caption) != (before.table, before.caption):
        yield from [f"Table {_quoted(now.caption)}:"] * (follows != now.caption)
    if now.lead_in and now.lead_in != before.lead_in:
        yield from [f"In the list after {_quoted(now.lead_in)}"] * (follows != now.lead_in)


def listing(title: str, entries: Iterable[tuple[str, str]], chars: int = 120) -> str:
    """Addresses or ids, each with a note of up to `chars`."""
    lines = [
        f"- {inert(name)}" + ("" if note in ("", name) else f" ({inert(one_line(note)[:chars])})")
        for name, note in entries
    ]
    return "\n".join([title, *lines]) if lines else ""


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def inert(text: str) -> str:
    """Someone else's text, unable to pass for an id, a heading or a part of the prompt."""
    text = _TAG.sub("‹", _ID.sub(r"(\1)", printable(text)))
    return text.replace("\n", "\n    ")


def _quoted(text: str) -> str:
    return json.dumps(inert(text), ensure_ascii=False)
