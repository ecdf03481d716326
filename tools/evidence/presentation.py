"""Evidence as a model reads it. A source's text can never pass for an id or a heading."""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePath

from pkb.clock import day
from pkb.content import one_line, printable, section
from pkb.document import Document, Sentence
from tools.evidence.ledger import Ledger

_ID = re.compile(r"\[(\s*[sd]\s*\d[^\]\n]{0,30})\]", re.IGNORECASE)
_TAG = re.compile(r"<(?=/?\s*(?:question|brief|history|step|system|total_tokens))", re.IGNORECASE)


def show(ledger: Ledger, sentences: Iterable[Sentence], *, from_pkb: bool = True) -> str:
    """The sentences that are due to be sent, numbered, under their sources' headings."""
    sections = []
    due = [sentence for sentence in sentences if not ledger.was_sent(sentence)]
    for document, group in groupby(due, key=lambda sentence: sentence.document):
        ledger.admit(document)
        ledger.reuse.count(document, by_search=from_pkb)
        lines, under = [heading(document)], document.title
        for sentence in group:
            # "Revenue doubled." means little without the "2023" that it stands under.
            if section(sentence.place) not in ("", under, sentence.text):
                lines.append(f"Under {_quoted(sentence.place[:100])}:")
            under = sentence.place or under
            lines.append(f"[s{ledger.number(sentence)}] {inert(sentence.text)}")
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def heading(document: Document) -> str:
    title = _quoted(document.title)
    address = {
        "page": document.source,
        "file": f"the user's file {PurePath(document.source).name}",  # folders stay private
        "note": "the user's own note",
    }.get(document.kind, "written by you earlier; not quotable")
    dates = f"published {document.published}, " if document.published else ""
    return f"## [{document.ref}] {title} {inert(address)} ({dates}read {day(document.checked)})"


def listing(title: str, entries: Iterable[tuple[str, str]]) -> str:
    """Addresses or ids, each with a note."""
    lines = [
        f"- {inert(name)}" + ("" if note in ("", name) else f" ({inert(one_line(note)[:120])})")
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
