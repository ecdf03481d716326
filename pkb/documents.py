"""Storing documents, with their snapshots and their keyword index."""

import json
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pkb import spans
from pkb.clock import day, now
from pkb.content import Content, one_line, printable
from pkb.database import Database, compact_json
from pkb.document import (
    QUOTABLE,
    Document,
    Kind,
    Span,
    bounded,
    date_in_name,
    digest,
    lay_out,
    passages,
    ref_of,
)
from pkb.errors import Unreadable, UsageError
from pkb.paths import absolute, named_by
from pkb.references import References
from pkb.search.names import name_terms
from pkb.search.terms import language, stemmer_for, terms

TITLE_CHARS = 300
REMEMBERED = 16


@dataclass(frozen=True)
class Entry:
    """A document as a listing shows it."""

    id: str
    kind: Kind
    title: str
    source: str
    tags: list[str]
    changed: str
    date: str  # its own


class Documents:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._references = References(db)
        self._bodies: dict[tuple[int, str], tuple[str, list[Span]]] = {}

    def put(self, kind: Kind, source: str, content: Content, *, modified: str = "") -> int:
        """Store what a source says now, in place of what it said before. Returns its id.

        `modified` is the day of a file's own time, for one that states no date.
        """
        text, laid_out = lay_out(content.blocks)
        if not text:
            raise Unreadable("it is empty")
        code, time = language(text), now()
        blocks = list(bounded(text, laid_out, code))
        tags = [one_line(tag).lstrip("#").lower() for tag in content.tags]
        aliases = [one_line(alias) for alias in content.aliases]
        title = one_line(content.title)[:TITLE_CHARS] or one_line(source)
        indexed = {
            "title": title,
            "snapshot": digest(text),
            "tags": compact_json(list(dict.fromkeys(tags))),
            "aliases": compact_json(aliases),
        }
        packed = dict(zip(("blocks", "locators"), spans.pack(blocks), strict=True))
        with self._db.transaction():
            old = next(
                iter(self._db.rows("SELECT * FROM documents WHERE source = ?", source)), None
            )
            same = old is not None and all(old[key] == new for key, new in indexed.items())
            self.keep_snapshot(text)
            id = self._db.insert(
                "documents",
                key=["source"],
                id=old["id"] if old else None,  # or each update would use up an id
                kind=kind,
                source=source,
                author=one_line(content.author)[:TITLE_CHARS],
                published=one_line(content.published),
                date=content.published
                or date_in_name(kind, source, title)
                or modified
                or (old["date"] if old and same else day(time)),
                language=code,
                properties=compact_json(dict(content.properties)),
                reader=content.reader.name,
                reader_version=content.reader.version,
                changed=old["changed"] if old and same else time,
                checked=time,
                **indexed,
                **packed,
            )
            if not same:
                self._index(id, " ".join([title, *aliases, *tags]), text, blocks, code)
            self.index_name(source)
            if old or content.reference:
                self._references.put(id, content.reference)
            if old:
                self.drop_unused_snapshots([old["snapshot"]])
        return id

    def index_name(self, source: str) -> None:
        """Make a document findable by its title, and by its file's and its folders' names."""
        condition, kinds = matching(QUOTABLE)
        sql = f"SELECT id, title, aliases FROM documents WHERE source = ? AND {condition}"
        for id, title, aliases in self._db.rows(sql, source, *kinds):
            root = self._db.value("SELECT min(path) FROM roots WHERE instr(?, path) = 1", source)
            self._db.rows("DELETE FROM document_names WHERE rowid = ?", id)
            self._db.rows(
                "INSERT INTO document_names (rowid, terms) VALUES (?, ?)",
                id,
                name_terms([title, *json.loads(aliases)], source, root),
            )

    def stemmers(self) -> list[str]:
        """The languages by whose endings the documents are indexed."""
        codes = self._db.column(  # each step is one look-up in the index
            "WITH RECURSIVE each (code) AS (SELECT min(language) FROM documents UNION ALL SELECT "
            "(SELECT min(language) FROM documents WHERE language > code) FROM each "
            "WHERE code IS NOT NULL) SELECT code FROM each WHERE code IS NOT NULL"
        )
        return sorted(set(map(stemmer_for, codes)))

    def get(self, id: int) -> Document | None:
        return self._one("id = ?", id)

    def at(self, source: str) -> Document | None:
        return self._one("source = ?", source)

    def __getitem__(self, id: int) -> Document:
        if document := self.get(id):
            return document
        raise UsageError(f"The text of {ref_of(id)} is no longer in the PKB: its source is gone.")

    def identify(self, name: str) -> int:
        """The document that a user means by an id, a path, a URL, a DOI, a key or a note's name.

        "last" is the last report.
        """
        name = printable(name).strip()
        id = None
        if number := re.fullmatch(r"d([0-9]{1,15})", name):
            id = self._db.value("SELECT id FROM documents WHERE id = ?", int(number[1]))
        elif name == "last":
            id = self._db.value("SELECT max(document_id) FROM reports")
        sources = [name, note_source("note", name), note_source("agent-note", name)]
        with suppress(UsageError):  # with the current folder gone, a name can be no path
            sources.insert(1, absolute(name))
        for source in sources:
            id = id or self._db.value("SELECT id FROM documents WHERE source = ?", source)
        id = id or self._db.value("SELECT document_id FROM redirects WHERE url = ?", name)
        if id is None and os.path.isfile(os.path.expanduser(name)):  # noqa: PTH111, PTH113
            files = list(self.files_named(name).values())
            if self._db.rows("SELECT 1 FROM bibliographies WHERE path = ?", absolute(name)):
                raise UsageError(
                    f"{name} is a bibliography. `quoth list --in` it shows its entries."
                )
            id = next(iter(files), None)
        id = id or self._references.named(name)
        if id is None:
            if name == "last":
                raise UsageError("There is no report yet. Ask a question first.")
            raise UsageError(f"Nothing in the PKB is called {name!r}. `quoth list` shows the ids.")
        return int(id)

    def files_named(self, name: str) -> dict[str, int]:
        """The id of each file that is at this path or in this folder, by its stored path.

        A bibliography stands for all that it brought in.
        """
        ids = dict(
            map(tuple, self._db.rows("SELECT source, id FROM documents WHERE kind = 'file'"))
        )
        found = {path: ids[path] for path in named_by(name, ids)}
        followed = self._db.column("SELECT path FROM bibliographies")
        whole = absolute(name).removesuffix(f"{os.sep}zotero.sqlite")
        for path in named_by(whole, followed):  # a folder above it does not hold its linked files
            sql = "SELECT source, id FROM bibliography_members JOIN documents USING (source) WHERE "
            sql += "bibliography = ? AND snapshot IS NOT NULL AND (? OR NOT is_file)"
            found.update(map(tuple, self._db.rows(sql, path, path == whole)))
        return found

    def entries(
        self,
        kinds: Sequence[Kind] = (),
        ids: Collection[int] | None = None,
        limit: int | None = None,
    ) -> list[Entry]:
        """The documents of these kinds, and among `ids` if given, the last changed first."""
        condition, values = matching(kinds, ids=ids)
        return self._entries(
            f"snapshot IS NOT NULL AND {condition} ORDER BY changed DESC LIMIT ?",
            *values,
            -1 if limit is None else limit,
        )

    def by_date(self, kinds: Sequence[Kind], ids: Collection[int] | None) -> list[int]:
        """The documents of these kinds, and among `ids` if given, the earliest first."""
        condition, values = matching(kinds, ids=ids)
        sql = f"SELECT id FROM documents WHERE snapshot IS NOT NULL AND {condition}"
        return self._db.column(f"{sql} ORDER BY date, title", *values)

    def describe(self, ids: Sequence[int]) -> list[Entry]:
        return self._entries("id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def counts(self) -> dict[str, int]:
        sql = "SELECT kind, count(*) FROM documents WHERE snapshot IS NOT NULL GROUP BY kind"
        return {row[0]: row[1] for row in self._db.rows(sql)}

    def changed_since(self, time: str, kinds: Sequence[Kind]) -> bool:
        condition, values = matching(kinds, since=time)
        return bool(self._db.rows(f"SELECT 1 FROM documents WHERE {condition} LIMIT 1", *values))

    def retire(self, source: str) -> None:
        """Drop a document whose source is gone. A snapshot that is cited stays, for checking."""
        with self._db.transaction():
            sql = "SELECT id, snapshot FROM documents WHERE source = ?"
            for id, snapshot in self._db.rows(sql, source):
                if self._db.rows("SELECT 1 FROM citations WHERE document_id = ? LIMIT 1", id):
                    self._db.rows("DELETE FROM passages WHERE document_id = ?", id)
                    self._db.rows("UPDATE documents SET snapshot = NULL WHERE id = ?", id)
                else:
                    self._db.rows("DELETE FROM documents WHERE id = ?", id)
                self.drop_unused_snapshots([snapshot])

    def snapshot(self, hash: str) -> str | None:
        text: str | None = self._db.value("SELECT text FROM snapshots WHERE hash = ?", hash)
        return text

    def keep_snapshot(self, text: str) -> None:
        self._db.rows("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", digest(text), text)

    def drop_unused_snapshots(self, hashes: Sequence[str | None]) -> None:
        self._db.rows(
            "DELETE FROM snapshots WHERE hash IN (SELECT value FROM json_each(?)) "
            "AND NOT EXISTS (SELECT 1 FROM documents WHERE snapshot = hash) "
            "AND NOT EXISTS (SELECT 1 FROM citations WHERE snapshot = hash)",
            json.dumps(hashes),
        )

    def _index(self, id: int, names: str, text: str, blocks: list[Span], code: str) -> None:
        self._db.rows("DELETE FROM passages WHERE document_id = ?", id)
        title = " ".join(terms(names, code))
        for start, end in passages(text, blocks, code):
            self._db.rows(
                "INSERT INTO passage_terms (rowid, title, body) VALUES (?, ?, ?)",
                self._db.insert("passages", document_id=id, start=start, end=end),
                title,
                " ".join(terms(text[start:end], code)),
            )

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        sql = (
            f"SELECT id, kind, title, source, tags, changed, date FROM documents WHERE {condition}"
        )
        return [
            Entry(ref_of(id), kind, title, source, json.loads(tags), *times)
            for id, kind, title, source, tags, *times in self._db.rows(sql, *values)
        ]

    def _one(self, condition: str, value: object) -> Document | None:
        for row in self._db.rows(
            "SELECT id, snapshot, kind, source, title, author, published, date, language, tags, "
            f"changed, checked FROM documents WHERE snapshot IS NOT NULL AND {condition}",
            value,
        ):
            if body := self._body(
                row["id"],
                row["snapshot"],
                row["changed"] if row["kind"] == "page" else row["checked"],
            ):
                fields = dict(row) | {"tags": json.loads(row["tags"])}
                reference = self._references.get(row["id"])
                return Document(**fields, text=body[0], blocks=body[1], reference=reference)
        return None

    def _body(self, id: int, snapshot: str, version: str) -> tuple[str, list[Span]] | None:
        """Remembered, since a run asks for the same book once for each sentence that it shows."""
        if body := self._bodies.get((id, version)):
            return body
        for text, blocks, locators in self._db.rows(
            "SELECT text, blocks, locators FROM documents, snapshots WHERE id = ? AND hash = ? "
            "AND snapshot = hash",
            id,
            snapshot,
        ):
            body = text, spans.unpack(blocks, locators)
            recent = [*self._bodies.items()][-REMEMBERED:]
            self._bodies = dict([*recent, ((id, version), body)])
        return body


def note_source(kind: Kind, name: str) -> str:
    """A note's address. The user's notes and the agent's cannot share one."""
    return f"{kind}:{'-'.join(one_line(name).lower().removeprefix(f'{kind}:').split())}"


def matching(
    kinds: Sequence[Kind] = (),
    tag: str | None = None,
    since: str | None = None,
    ids: Collection[int] | None = None,
) -> tuple[str, list[object]]:
    """An SQL condition on `documents`, and its values. The tag "a" also matches "a/b"."""
    conditions, values = ["1"], list[object](kinds)
    if kinds:
        conditions.append(f"kind IN ({', '.join('?' * len(kinds))})")
    if tag:
        conditions.append("EXISTS (SELECT 1 FROM json_each(tags) WHERE instr(value || '/', ?) = 1)")
        values.append(one_line(tag).lstrip("#").lower() + "/")
    if since:
        conditions.append("changed > ?")
        values.append(since)
    if ids is not None:
        conditions.append("documents.id IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(list(ids)))
    return " AND ".join(conditions), values
