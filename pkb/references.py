"""What is known of a paper, for citing it."""

import json
from dataclasses import dataclass, fields

from pkb.database import Database, compact_json


@dataclass(frozen=True)
class Reference:
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    doi: str = ""
    arxiv_id: str = ""
    retraction: str = ""  # the notice's DOI or date
    citation_key: str = ""  # the user's own, from their bibliography


class References:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, document_id: int, reference: Reference) -> None:
        row = vars(reference) | {"authors": compact_json(reference.authors)}
        self._db.insert("document_references", key=["document_id"], document_id=document_id, **row)

    def get(self, document_id: int) -> Reference | None:
        columns = ", ".join(field.name for field in fields(Reference))
        sql = f"SELECT {columns} FROM document_references WHERE document_id = ?"
        for authors, *rest in self._db.rows(sql, document_id):
            return Reference(tuple(json.loads(authors)), *rest)
        return None
