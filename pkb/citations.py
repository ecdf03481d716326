"""The sentences that a report or an agent's note rests on."""

import json
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from pkb.content import Locator
from pkb.database import Database, compact_json
from pkb.document import Sentence
from pkb.documents import Documents
from pkb.errors import QuothError
from pkb.references import Reference, References
from pkb.report import Citation

_COLUMNS = ", ".join(field.name for field in fields(Citation))


class Citations:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self._references = References(db)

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
                    **_row(citation),
                )
            self._documents.drop_unused_snapshots(old)

    def of(self, owner_id: int) -> tuple[Citation, ...]:
        """The owner's citations, each with any retraction that has been learnt since."""
        return tuple(self.up_to_date(each, id) for id, each in self._as_made(owner_id))

    def up_to_date(self, citation: Citation, document_id: int | None = None) -> Citation:
        """The citation as it was made, but with its paper's retraction and key as they are now."""
        then, now = citation.reference, self._references.get(document_id) if document_id else None
        if then is None:  # it may have been quoted before it was known to be a paper
            if not (now and now.retraction):
                return citation
            then = Reference(doi=now.doi, arxiv_id=now.arxiv_id)
        if now:
            key = now.citation_key or then.citation_key
            then = replace(then, retraction=then.retraction or now.retraction, citation_key=key)
        return replace(citation, reference=self._references.up_to_date(then))

    def retractions_changed(self, owner_id: int) -> bool:
        """Whether a paper that the owner quotes has been marked as retracted since, or unmarked."""
        for id, citation in self._as_made(owner_id):
            then, now = citation.reference, self._references.get(id) if id else None
            if self.up_to_date(citation, id).warnings != citation.warnings or (
                then and now and then.retraction and not now.retraction
            ):
                return True
        return False

    def standing(self, owner_id: int) -> list[list[Sentence]]:
        """Each quotation as its source has it today, or an empty list where it no longer does."""
        found = []
        for document_id, citation in self._as_made(owner_id):
            document = self._documents.get(document_id) if document_id else None
            found.append(document.find(citation) if document else [])
        return found

    def from_snapshot(self, snapshot: str) -> list[tuple[int | None, Citation]]:
        """Every stored quotation of this text, with the id of the document that it came from."""
        sql = f"SELECT document_id, {_COLUMNS} FROM citations WHERE snapshot = ?"
        return [
            (id, self.up_to_date(_citation(row), id)) for id, *row in self._db.rows(sql, snapshot)
        ]

    def _as_made(self, owner_id: int) -> list[tuple[int | None, Citation]]:
        sql = f"SELECT document_id, {_COLUMNS} FROM citations WHERE owner_id = ? ORDER BY number"
        return [(id, _citation(row)) for id, *row in self._db.rows(sql, owner_id)]


def _row(citation: Citation) -> dict[str, Any]:
    return vars(citation) | {
        "locator": compact_json(citation.locator.as_dict()),
        "reference": citation.reference and compact_json(citation.reference.as_dict()),
    }


def _citation(row: Sequence[Any]) -> Citation:
    *values, locator, reference = row
    values.append(Locator.from_dict(json.loads(locator)))
    values.append(reference and Reference.from_dict(json.loads(reference)))
    return Citation(*values)
