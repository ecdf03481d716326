"""Notes: the user's, which can be quoted, and the agent's, which point at their sources."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pkb.citations import Citations
from pkb.clock import now
from pkb.content import one_line, printable
from pkb.database import Database
from pkb.document import Document
from pkb.documents import Documents, note_source
from pkb.errors import Unreadable, UsageError
from pkb.readers import read_markdown
from pkb.readers.formats import MARKDOWN
from pkb.report import Citation


@dataclass(frozen=True)
class Version:
    title: str
    text: str
    written: str


class Notes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)

    def write(self, title: str, text: str) -> Document:
        """Save the user's note. One with the same title is replaced, and kept as a version."""
        return self._save("note", title, title, text, ())

    def write_for_agent(
        self, name: str, title: str, text: str, citations: Sequence[Citation]
    ) -> Document:
        """Save the agent's note, in which "[2]" points at the second citation."""
        return self._save("agent-note", name, title, text, citations)

    def versions(self, note_id: int) -> list[Version]:
        """Every version as it was typed, the current one last."""
        sql = "SELECT title, text, written FROM note_versions WHERE document_id = ? ORDER BY id"
        return [Version(*row) for row in self._db.rows(sql, note_id)]

    def read_again(self) -> None:
        """Index afresh the user's notes that an older reader read."""
        sql = "SELECT id, source FROM documents WHERE kind = 'note' AND reader_version < ?"
        for id, source in self._db.rows(f"{sql} AND reader != 'Zotero'", MARKDOWN.version):
            for version in self.versions(id)[-1:]:
                self.index("note", source, version.title, version.text)

    def index(self, kind: Literal["note", "agent-note"], source: str, title: str, text: str) -> int:
        try:
            content = read_markdown(text if text.strip() else title, title)
            return self._documents.put(kind, source, replace(content, title=title))
        except Unreadable as error:
            raise UsageError(f"The note was not saved: {error}.") from error

    def _save(
        self,
        kind: Literal["note", "agent-note"],
        name: str,
        title: str,
        text: str,
        citations: Sequence[Citation],
    ) -> Document:
        title, text = one_line(title), printable(text)
        if not title or not one_line(name):
            raise UsageError("A note needs a title.")
        with self._db.transaction():
            id = self.index(kind, note_source(kind, name), title, text)
            Citations(self._db).put(id, citations)
            cites = self._db.column("SELECT document_id FROM citations WHERE owner_id = ?", id)
            if [(v.title, v.text) for v in self.versions(id)[-1:]] != [(title, text)]:
                self._db.insert(
                    "note_versions",
                    document_id=id,
                    title=title,
                    text=text,
                    written=now(),
                    cites=json.dumps(cites),
                )
            return self._documents[id]
