"""The sentences that a report or an agent's note rests on."""

from collections.abc import Sequence
from dataclasses import asdict, fields

from pkb.database import Database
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
                    **asdict(citation),
                )
            self._documents.drop_unused_snapshots(old)

    def of(self, owner_id: int) -> tuple[Citation, ...]:
        sql = f"SELECT {_COLUMNS} FROM citations WHERE owner_id = ? ORDER BY number"
        return tuple(Citation(*row) for row in self._db.rows(sql, owner_id))

    def standing(self, owner_id: int) -> list[list[Sentence]]:
        """Each quotation as its source has it today, or an empty list where it no longer does."""
        found = []
        for document_id, text in self._db.rows(
            "SELECT document_id, text FROM citations WHERE owner_id = ? ORDER BY number", owner_id
        ):
            document = self._documents.get(document_id) if document_id else None
            found.append(document.locate(text) if document else [])
        return found

    def from_snapshot(self, snapshot: str) -> list[tuple[int | None, Citation]]:
        """Every stored quotation of this text, with the id of the document that it came from."""
        sql = f"SELECT document_id, {_COLUMNS} FROM citations WHERE snapshot = ?"
        return [(row[0], Citation(*row[1:])) for row in self._db.rows(sql, snapshot)]
