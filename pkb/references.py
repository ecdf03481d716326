"""The stored references of papers, and what services have said of them."""

import json
from dataclasses import fields, replace

from pkb.database import Database, compact_json
from pkb.papers.description import Description
from pkb.papers.identifiers import identifier
from pkb.papers.reference import Reference

__all__ = ["Reference", "References"]

_NAMES = ("authors", "editors")
_COLUMNS = ", ".join(field.name for field in fields(Reference))
# Rows of `document_references` with the DOI ?1 or the arXiv id ?2.
_SAME_PAPER = "(doi = nullif(?1, '') OR arxiv_id = nullif(?2, ''))"


class References:
    """A retraction or a citation key that one copy of a paper has holds for every copy."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, document_id: int, reference: Reference | None) -> None:
        """Replace the document's reference. A known retraction outlives that."""
        if reference is None:
            self._db.rows("DELETE FROM document_references WHERE document_id = ?", document_id)
            return
        row = vars(reference) | {"retraction": self.up_to_date(reference).retraction}
        row |= {role: compact_json(reference.as_dict().get(role, [])) for role in _NAMES}
        self._db.insert("document_references", key=["document_id"], document_id=document_id, **row)
        self.note_retraction(reference)

    def get(self, document_id: int) -> Reference | None:
        sql = f"SELECT {_COLUMNS} FROM document_references WHERE document_id = ?"
        for row in self._db.rows(sql, document_id):
            values = dict(row) | {role: json.loads(row[role]) for role in _NAMES}
            return self.up_to_date(Reference.from_dict(values))
        return None

    def up_to_date(self, reference: Reference) -> Reference:
        """The reference, with any retraction and citation key that a copy of its paper has."""
        ((retraction, key),) = self._db.rows(
            "SELECT max(retraction), min(nullif(citation_key, '')) FROM document_references "
            f"WHERE {_SAME_PAPER}",
            reference.doi,
            reference.arxiv_id,
        )
        return replace(
            reference,
            retraction=reference.retraction or retraction or "",
            citation_key=reference.citation_key or key or "",
        )

    def note_retraction(self, reference: Reference) -> None:
        """Mark every copy of the paper, if this says that it is retracted."""
        if reference.retraction:
            sql = f"UPDATE document_references SET retraction = ?3 WHERE {_SAME_PAPER}"
            self._db.rows(sql, reference.doi, reference.arxiv_id, reference.retraction)

    def copies(self, reference: Reference) -> list[int]:
        """The documents that are this paper. The fullest is first, and the user's own if whole."""
        return self._db.column(
            "SELECT id FROM document_references JOIN documents ON id = document_id "
            f"WHERE {_SAME_PAPER} AND kind != 'note' AND snapshot IS NOT NULL "
            "ORDER BY extent != 'full', extent, (kind = 'file') != (extent = 'full'), "
            "preprint, id",
            reference.doi,
            reference.arxiv_id,
        )

    def named(self, name: str) -> int | None:
        """The fullest copy of the paper with this DOI, arXiv id or citation key."""
        if found := identifier(name):
            return next(iter(self.copies(Reference(doi=found.doi, arxiv_id=found.arxiv_id))), None)
        id: int | None = self._db.value(
            "SELECT id FROM document_references JOIN documents ON id = document_id "
            "WHERE citation_key = nullif(?, '') AND snapshot IS NOT NULL",
            name.removeprefix("@"),
        )
        return id

    def papers(self) -> list[int]:
        """Every document that is a paper."""
        return self._db.column(
            "SELECT id FROM document_references JOIN documents ON id = document_id "
            "WHERE kind != 'note' AND snapshot IS NOT NULL ORDER BY id"
        )

    def is_private(self, reference: Reference) -> bool:
        """Whether the paper is among the user's files, and no service has been told of it."""
        copies, looked_up = self._db.rows(
            "SELECT count(*), count(description) FROM document_references "
            f"LEFT JOIN lookups USING (document_id) WHERE {_SAME_PAPER}",
            reference.doi,
            reference.arxiv_id,
        )[0]
        return bool(copies and not looked_up)

    def put_lookup(self, document_id: int, found: Description, subject: str = "") -> None:
        """Keep what a service said of a document, for when its source is read again.

        `subject` is what was asked about a file, which may since have become another paper.
        """
        row = {"subject": subject, "description": compact_json(found.as_dict())}
        self._db.insert("lookups", key=["document_id"], document_id=document_id, **row)

    def lookup(self, source: str) -> tuple[Description, str] | None:
        """What a service said of the document from this source, and what it was asked about."""
        for description, subject in self._db.rows(
            "SELECT description, subject FROM lookups JOIN documents ON id = document_id "
            "WHERE source = ?",
            source,
        ):
            return Description.from_dict(json.loads(description)), subject
        return None
