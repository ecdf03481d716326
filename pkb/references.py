"""The stored references of papers, and what services have said of them."""

import json
from dataclasses import fields, replace

from pkb.database import Database, compact_json
from pkb.papers.description import Description
from pkb.papers.identifiers import identifier
from pkb.papers.reference import Entry, Reference

__all__ = ["Reference", "References"]

_NAMES = ("authors", "editors")
_COLUMNS = ", ".join(field.name for field in fields(Reference))
# Rows of `document_references` with the DOI ?1 or the arXiv id ?2.
_SAME_PAPER = "(doi = nullif(?1, '') OR arxiv_id = nullif(?2, ''))"
_STORED = "FROM document_references JOIN documents ON id = document_id WHERE snapshot IS NOT NULL"


class References:
    """A retraction or a citation key that one copy of a paper has holds for every copy."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, document_id: int, reference: Reference | None) -> None:
        """Replace the document's reference. A retraction that a service told of outlives that."""
        if reference is None:
            self._db.rows("DELETE FROM document_references WHERE document_id = ?", document_id)
            return
        row = vars(reference) | {
            "entry": reference.entry and compact_json(reference.entry),
            "notice": self._notice(reference),
        }
        row |= {role: compact_json(reference.as_dict().get(role, [])) for role in _NAMES}
        self._db.insert("document_references", key=["document_id"], document_id=document_id, **row)

    def get(self, document_id: int) -> Reference | None:
        reference = self.stated(document_id)
        return reference and self.up_to_date(reference)

    def stated(self, document_id: int) -> Reference | None:
        """The reference as it was put, with nothing from the paper's other copies."""
        sql = f"SELECT {_COLUMNS} FROM document_references WHERE document_id = ?"
        for row in self._db.rows(sql, document_id):
            values = dict(row) | {role: json.loads(row[role]) for role in _NAMES}
            entry = _entry(values.pop("entry"))
            return replace(Reference.from_dict(values), entry=entry)
        return None

    def up_to_date(self, reference: Reference) -> Reference:
        """The reference, with any retraction, key and entry that a copy of its paper has."""
        copies = self._db.rows(
            f"SELECT retraction, citation_key, type {_STORED} AND {_SAME_PAPER}",
            reference.doi,
            reference.arxiv_id,
        )
        said = max((copy["retraction"] for copy in copies), default="")
        keys = {copy["citation_key"]: copy["type"] for copy in copies if copy["citation_key"]}
        chapters = {key for key in keys if keys[key] == "chapter"}
        if len(chapters) > 1:  # they have their book's DOI, which names none of them
            keys = {key: kind for key, kind in keys.items() if key not in chapters}
        key = reference.citation_key or min(keys, default="")
        return replace(
            reference,
            retraction=self._notice(reference) or reference.retraction or said,
            citation_key=key,
            entry=reference.entry or self._entry_under(key, reference),
        )

    def note_retraction(self, reference: Reference) -> None:
        """Mark every copy of the paper for good, if this record of a service's has it retracted."""
        if reference.retraction:
            sql = f"UPDATE document_references SET notice = ?3 WHERE {_SAME_PAPER}"
            self._db.rows(sql, reference.doi, reference.arxiv_id, reference.retraction)

    def copies(self, reference: Reference) -> list[int]:
        """The documents that are this paper. The fullest is first, and the user's own if whole."""
        return self._db.column(
            f"SELECT id {_STORED} AND {_SAME_PAPER} AND kind != 'note' "
            "ORDER BY attachment, extent != 'full', extent, (kind = 'file') != (extent = 'full'), "
            "preprint, id",
            reference.doi,
            reference.arxiv_id,
        )

    def named(self, name: str) -> int | None:
        """The fullest copy of the paper with this DOI, arXiv id or citation key."""
        if found := identifier(name):
            return next(iter(self.copies(Reference(doi=found.doi, arxiv_id=found.arxiv_id))), None)
        id: int | None = self._db.value(
            f"SELECT id {_STORED} AND citation_key = nullif(?, '') ORDER BY attachment, id",
            name.removeprefix("@"),
        )
        return id

    def key_of(self, source: str) -> str | None:
        """The key that the paper from this source was stored with, if it is stored."""
        key: str | None = self._db.value(f"SELECT citation_key {_STORED} AND source = ?", source)
        return key

    def papers(self) -> list[int]:
        """Every document that is a paper."""
        return self._db.column(f"SELECT id {_STORED} AND kind != 'note' ORDER BY id")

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
        self.note_retraction(found.reference)

    def lookup(self, source: str) -> tuple[Description, str] | None:
        """What a service said of the document from this source, and what it was asked about."""
        for description, subject in self._db.rows(
            "SELECT description, subject FROM lookups JOIN documents ON id = document_id "
            "WHERE source = ?",
            source,
        ):
            return Description.from_dict(json.loads(description)), subject
        return None

    def _notice(self, paper: Reference) -> str:
        sql = f"SELECT max(notice) FROM document_references WHERE {_SAME_PAPER}"
        return self._db.value(sql, paper.doi, paper.arxiv_id) or ""

    def _entry_under(self, key: str, paper: Reference) -> Entry | None:
        """The user's entry with this key, unless the key is also another work's."""
        if not key:
            return None
        entries = self._db.column(
            f"SELECT DISTINCT entry {_STORED} AND citation_key = ?3 AND entry IS NOT NULL AND "
            f"({_SAME_PAPER} OR (doi = ?1 AND arxiv_id = ?2 AND authors = ?4 AND year IS ?5))",
            paper.doi,
            paper.arxiv_id,
            key,
            compact_json(paper.as_dict().get("authors", [])),
            paper.year,
        )
        return _entry(entries[0]) if len(entries) == 1 else None


def _entry(stored: str | None) -> Entry | None:
    if stored is None:
        return None
    kind, pairs = json.loads(stored)
    return Entry(kind, tuple(map(tuple, pairs)))
