"""The numbered sentences that a model has been shown."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from pkb import PKB
from pkb.clock import day
from pkb.content import printable, section
from pkb.document import Document, Sentence

_ID = re.compile(r"\[(\s*[sd]\s*\d[^\]\n]{0,30})\]", re.IGNORECASE)
_TAG = re.compile(r"<(?=/?\s*(?:question|brief|history|step|system|total_tokens))", re.IGNORECASE)


@dataclass(frozen=True)
class Shown:
    number: int
    document_id: int
    text: str
    snapshot: str
    start: int
    step: int  # the model call whose tools showed it; 0 for the first message
    headings: str = ""  # one a line


class Evidence:
    """An id names a place in a snapshot. After an edit, it follows its sentence."""

    def __init__(self, pkb: PKB, *, resend: bool = False) -> None:
        """With `resend`, a sentence is sent each time that it is relevant, not just once."""
        self.resend = resend
        self.step = 0
        self._pkb = pkb
        # A temporary database spills to disk, so an MCP connection can last for weeks.
        self._db = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        self._db.executescript(
            """CREATE TABLE shown (number INTEGER PRIMARY KEY, document_id, text, snapshot, start,
                                   step, headings,
                                   UNIQUE (document_id, snapshot, start));
               CREATE TABLE read (document_id UNIQUE);"""
        )

    def show(self, sentences: Iterable[Sentence]) -> str:
        """The sentences that are due to be sent, numbered, under their sources' headings."""
        sections = []
        due = [sentence for sentence in sentences if not self.was_sent(sentence)]
        for document, group in groupby(due, key=lambda sentence: sentence.document):
            self.read(document)
            lines, under = [heading(document)], document.title
            for sentence in group:
                # "Revenue doubled." means little without the "2023" that it stands under.
                if section(sentence.place) not in ("", under, sentence.text):
                    lines.append(f"Under {_quoted(sentence.place[:100])}:")
                under = sentence.place or under
                lines.append(f"[s{self._number(sentence)}] {inert(sentence.text)}")
            sections.append("\n".join(lines))
        return "\n\n".join(sections)

    def read(self, document: Document) -> None:
        """Let all of this document be quoted, whether or not it is shown."""
        self._db.execute("INSERT OR REPLACE INTO read VALUES (?)", (document.id,))

    def documents(self, limit: int = 200) -> Iterable[Document]:
        """What was read, the latest first, as it stands now."""
        ids = self._db.execute("SELECT * FROM read ORDER BY rowid DESC LIMIT ?", (limit,))
        return filter(None, (self._pkb.documents.get(id) for (id,) in ids.fetchall()))

    def was_sent(self, sentence: Sentence) -> bool:
        return not self.resend and self.number_of(sentence) is not None

    def number_of(self, sentence: Sentence) -> int | None:
        sql = "SELECT number FROM shown WHERE document_id = ? AND snapshot = ? AND start = ?"
        document = sentence.document
        row = self._db.execute(sql, (document.id, document.snapshot, sentence.start)).fetchone()
        return row[0] if row else None

    def get(self, number: int) -> Shown | None:
        row = self._db.execute("SELECT * FROM shown WHERE number = ?", (number,)).fetchone()
        return Shown(*row) if row else None

    def latest(self, limit: int = 2000) -> list[Shown]:
        rows = self._db.execute("SELECT * FROM shown ORDER BY number DESC LIMIT ?", (limit,))
        return [Shown(*row) for row in rows][::-1]

    def settle(self) -> None:
        """A new conversation begins, whose first message holds all that was shown so far."""
        self.step = 0
        self._db.execute("UPDATE shown SET step = 0")

    def restore(self, rows: Sequence[Shown]) -> None:
        for row in rows:
            values = (row.number, row.document_id, row.text, row.snapshot, row.start)
            self._db.execute(
                "INSERT INTO shown VALUES (?, ?, ?, ?, ?, 0, ?)", (*values, row.headings)
            )
            self._db.execute("INSERT OR REPLACE INTO read VALUES (?)", (row.document_id,))

    def current(self, shown: Shown) -> list[Sentence]:
        """The sentence as its document has it now: nothing, if it no longer says so."""
        document = self._pkb.documents.get(shown.document_id)
        if document and document.snapshot == shown.snapshot:
            return document.sentences(shown.start, shown.start + len(shown.text))
        return document.locate(shown.text, shown.headings.splitlines()) if document else []

    def _number(self, sentence: Sentence) -> int:
        document = sentence.document
        place = (document.id, sentence.text, document.snapshot, sentence.start)
        return self.number_of(sentence) or int(
            self._db.execute(
                "INSERT INTO shown VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (*place, self.step, "\n".join(sentence.locator.headings)),
            ).lastrowid
            or 0
        )


def heading(document: Document) -> str:
    title = _quoted(document.title)
    address = {
        "page": document.source,
        "file": f"the user's file {PurePath(document.source).name}",  # folders stay private
        "note": "the user's own note",
    }.get(document.kind, "written by you earlier; not quotable")
    dates = f"published {document.published}, " if document.published else ""
    return f"## [{document.ref}] {title} {inert(address)} ({dates}read {day(document.checked)})"


def inert(text: str) -> str:
    """Someone else's text, unable to pass for an id, a heading or a part of the prompt."""
    text = _TAG.sub("‹", _ID.sub(r"(\1)", printable(text)))
    return text.replace("\n", "\n    ")


def _quoted(text: str) -> str:
    return json.dumps(inert(text), ensure_ascii=False)
