"""Stored web pages and searches, with what is needed to reuse them."""

import json
from collections.abc import Sequence

from pkb.clock import hours_since, now
from pkb.content import Content, Reader
from pkb.database import Database
from pkb.document import Document
from pkb.documents import Documents
from pkb.originals import Originals
from pkb.readers.formats import FORMATS


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)

    def put(
        self,
        url: str,
        content: Content,
        *,
        asked: str,
        etag: str,
        last_modified: str,
        pdf: bytes = b"",
    ) -> Document:
        """Store the page at `url`, which a request for `asked` led to."""
        with self._db.transaction():
            if asked != url:
                self._documents.retire(asked)
            id = self._documents.put("page", url, content)
            self._db.insert(
                "pages",
                key=["document_id"],
                document_id=id,
                etag=etag,
                last_modified=last_modified,
                links=json.dumps(content.links),
            )
            self._db.rows("DELETE FROM redirects WHERE url = ?", url)
            if asked != url:
                self._db.insert("redirects", key=["url"], url=asked, document_id=id)
            page = self._documents[id]
            if pdf:
                Originals(self._db).put(page.snapshot, pdf)
            return page

    def get(self, url: str) -> Document | None:
        id = self._db.value("SELECT document_id FROM redirects WHERE url = ?", url)
        return self._documents.get(id) if id else self._documents.at(url)

    def validators(self, page: Document) -> tuple[str, str]:
        """The page's ETag and Last-Modified; none if an older reader read it, to have it sent."""
        for etag, modified, *reader in self._db.rows(
            "SELECT etag, last_modified, reader, reader_version FROM pages "
            "JOIN documents ON id = document_id WHERE id = ?",
            page.id,
        ):
            if any(each.reader == Reader(*reader) for each in FORMATS):
                return etag, modified
        return "", ""

    def links(self, page: Document) -> list[tuple[str, str]]:
        links = self._db.value("SELECT links FROM pages WHERE document_id = ?", page.id)
        return [(text, url) for text, url in json.loads(links or "[]")]

    def confirm(self, page: Document) -> Document:
        """Record that the live page is still as stored."""
        self._db.rows("UPDATE documents SET checked = ? WHERE id = ?", now(), page.id)
        return self._documents[page.id]

    def search_results(
        self, provider: str, query: str, max_hours: float
    ) -> list[tuple[str, str]] | None:
        """The URLs and titles that this search returned, unless that was longer ago."""
        for results, searched in self._db.rows(
            "SELECT results, searched FROM searches WHERE provider = ? AND query = ?",
            provider,
            query,
        ):
            if hours_since(searched) < max_hours:
                return [(url, title) for url, title in json.loads(results)]
        return None

    def put_search_results(
        self, provider: str, query: str, results: Sequence[tuple[str, str]]
    ) -> None:
        self._db.insert(
            "searches",
            key=["provider", "query"],
            provider=provider,
            query=query,
            results=json.dumps(results),
            searched=now(),
        )
