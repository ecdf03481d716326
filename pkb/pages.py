"""Stored web pages and searches, with what is needed to reuse them."""

import json
from collections.abc import Sequence
from typing import Any

from pkb.clock import hours_since, now
from pkb.content import Block, Content, Reader
from pkb.database import Database
from pkb.document import Document
from pkb.documents import Documents
from pkb.originals import Originals
from pkb.papers.description import Description
from pkb.readers.formats import FORMATS
from pkb.references import Reference, References


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self._references = References(db)

    def put(
        self,
        url: str,
        content: Content,
        *,
        asked: str,
        etag: str = "",
        last_modified: str = "",
        pdf: bytes = b"",
        described: Description | None = None,
    ) -> Document:
        """Store the page at `url`, which a request for `asked` led to.

        `described` is what a service says of the paper that it is. That holds from now on.
        """
        with self._db.transaction():
            old = self._references.lookup(url) or self._references.lookup(asked)
            if old and not described and (url == asked or old[0].reference.extent == "full"):
                described = old[0]
            content = described.over(content) if described else content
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
            if described:
                self._references.put_lookup(id, described)
            page = self._documents[id]
            if pdf:
                Originals(self._db).put(page.snapshot, pdf)
            return page

    def get(self, url: str) -> Document | None:
        id = self._db.value("SELECT document_id FROM redirects WHERE url = ?", url)
        return self._documents.get(id) if id else self._documents.at(url)

    def is_paper(self, page: Document) -> bool:
        """Whether a scholarly service has described it. A paper's text does not go stale."""
        return page.reference is not None and self._references.lookup(page.source) is not None

    def content(self, page: Document) -> Content:
        """A stored page as its reader gave it, but for its links."""
        blocks = tuple(Block(page.text[b.start : b.end], b.kind, b.locator) for b in page.blocks)
        sql = "SELECT reader, reader_version FROM documents WHERE id = ?"
        reader = Reader(*self._db.rows(sql, page.id)[0])
        stated = self._references.stated(page.id)
        return Content(
            page.title, blocks, page.author, page.published, reader=reader, reference=stated
        )

    def describe(self, page: Document, described: Description) -> Document:
        """Give a stored page a service's record of the paper that it is."""
        with self._db.transaction():
            self._documents.put("page", page.source, described.over(self.content(page)))
            self._references.put_lookup(page.id, described)
        return self._documents[page.id]

    def drop_abstracts(self, paper: Reference) -> None:
        """Remove what stood in for a paper that has now been read, unless something quotes it."""
        for page in filter(None, map(self._documents.get, self._references.copies(paper))):
            is_quoted = self._db.rows("SELECT 1 FROM citations WHERE document_id = ?", page.id)
            is_part = page.reference and page.reference.extent != "full"
            if page.kind == "page" and is_part and not is_quoted:
                self._documents.retire(page.source)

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

    def search_results(self, provider: str, query: str, max_hours: float) -> list[Any] | None:
        """The hits that this search returned, unless that was longer ago."""
        for results, searched in self._db.rows(
            "SELECT results, searched FROM searches WHERE provider = ? AND query = ?",
            provider,
            query,
        ):
            if hours_since(searched) < max_hours:
                return list(json.loads(results))
        return None

    def put_search_results(self, provider: str, query: str, results: Sequence[object]) -> None:
        self._db.insert(
            "searches",
            key=["provider", "query"],
            provider=provider,
            query=query,
            results=json.dumps(results),
            searched=now(),
        )
