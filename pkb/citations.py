"""The sentences that a report or an agent's note rests on."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from pkb.content import Locator
from pkb.database import Database, compact_json
from pkb.document import Sentence
from pkb.documents import Documents
from pkb.errors import QuothError
from pkb.report import Citation

_COLUMNS = ", ".join(field.name for field in fields(Citation))


class Citations:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)

    def put(self, owner_id: int, citations: Sequence[Citation]) -> None:
        """Replace the owner's citations."""
        with self._db.transaction():
            old = self._db.column(
                "DELETE FROM citations WHERE owner_id = ? RETURNING snapshot", owner_id
            )
            for number, citation in enumerate(citations, 1):
                if not self._db.rows("SELECT 1 FROM snapshots WHERE hash = ?", citation.snapshot):
                    raise QuothError(f"{citation.title} changed while it was being quoted.")
                self._db.insert(
                    "citations",
                    owner_id=owner_id,
                    number=number,
                    document_id=self._db.value(
                        "SELECT id FROM documents WHERE source = ?", citation.source
                    ),
                    **vars(citation) | {"locator": compact_json(citation.locator.as_dict())},
                )
            self._documents.drop_unused_snapshots(old)

    def of(self, owner_id: int) -> tuple[Citation, ...]:
        sql = f"SELECT {_COLUMNS} FROM citations WHERE owner_id = ? ORDER BY number"
        return tuple(_citation(row) for row in self._db.rows(sql, owner_id))

    def standing(self, owner_id: int) -> list[list[Sentence]]:
        """Each quotation as its source has it today, or an empty list where it no longer does."""
        found = []
        sql = f"SELECT document_id, {_COLUMNS} FROM citations WHERE owner_id = ? ORDER BY number"
        for document_id, *row in self._db.rows(sql, owner_id):
            document = self._documents.get(document_id) if document_id else None
            found.append(document.find(_citation(row)) if document else [])
        return found

    def from_snapshot(self, snapshot: str) -> list[tuple[int | None, Citation]]:
        """Every stored quotation of this text, with the id of the document that it came from."""
        sql = f"SELECT document_id, {_COLUMNS} FROM citations WHERE snapshot = ?"
        return [(row[0], _citation(row[1:])) for row in self._db.rows(sql, snapshot)]


def _citation(row: Sequence[Any]) -> Citation:
    fields: list[Any] = [*row[:-1], Locator.from_dict(json.loads(row[-1]))]
    return Citation(*fields)
