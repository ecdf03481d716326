"""Keeping the PKB in step with bibliographies.

The files that their entries name are read like any others, between `refresh` and `settle`. An
entry with no readable file becomes a document of its abstract or its title.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pkb import bibliographies
from pkb.bibliographies.items import Bibliography, Item
from pkb.clock import now
from pkb.content import Content, one_line
from pkb.database import Database
from pkb.document import Kind, digest
from pkb.documents import Documents, note_source
from pkb.errors import Unreadable
from pkb.folders.changes import FORGOTTEN, Changes
from pkb.folders.walk import stamp
from pkb.papers.description import subject_of
from pkb.references import References


class Bibliographies:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self._references = References(db)
        self._read: dict[str, tuple[str, Bibliography, dict[str, Item]]] = {}  # until `settle`

    def add(self, path: str) -> None:
        """Follow it. If it was forgotten whole, the files that it names come back too."""
        self._db.insert("bibliographies", key=["path"], path=path, stamp="")
        if self._db.rows("DELETE FROM forgotten_folders WHERE path = ? RETURNING 1", path):
            with suppress(Unreadable):
                for file in self._parsed(path)[2]:
                    self._db.rows("DELETE FROM files WHERE path = ? AND problem > ''", file)

    def files_of(self, paths: Sequence[str]) -> set[str]:
        """The files that these bibliographies name, or named until now."""
        sql = "SELECT source FROM bibliography_members WHERE bibliography = ? AND is_file"
        return {file for path in paths for file in self._db.column(sql, path)}

    def read_again(self, source: str) -> None:
        """Have the next sync store a document afresh, and any bibliography that it is in."""
        self._db.rows("UPDATE files SET stamp = '' WHERE path = ? AND problem IS NULL", source)
        self.reconsider(source)

    def reconsider(self, source: str) -> None:
        """A file has come or gone, so an entry may need a document of its own, or no longer."""
        self._db.rows(
            "UPDATE bibliographies SET stamp = '' WHERE EXISTS "
            "(SELECT 1 FROM bibliography_members WHERE bibliography = path AND source = ?)",
            source,
        )

    def described(self, path: str, content: Content) -> Content:
        """A file's content, under what any look-up and any entry say of it."""
        sql = "SELECT bibliography FROM bibliography_members WHERE source = ? AND digest > ''"
        items: list[Item] = []
        for bibliography in self._db.column(sql, path):
            try:
                items += filter(None, [self._parsed(bibliography)[2].get(path)])
            except Unreadable:  # so that the file is read again when the bibliography can be
                sql = "UPDATE bibliography_members SET digest = '?' WHERE source = ?"
                self._db.rows(sql, path)
        return self._under(items, path, content)

    def refresh(self, only: Sequence[str]) -> None:
        """Learn which files each changed bibliography names, and what it says of them."""
        for path in self._due(only):
            with suppress(Unreadable):  # `settle` reports it
                self._follow_files(path)

    def settle(self, only: Sequence[str], changes: Changes) -> None:
        """Store the notes, and the entries that have no file, of each changed bibliography."""
        due = self._due(only)
        for path in self._db.column("SELECT path FROM bibliographies"):
            if only and path not in only:
                continue
            if path not in due:
                changes.unchanged += len(self._members(path, is_file=False))
                continue
            try:
                current, found, _ = self._parsed(path)
            except Unreadable as error:
                changes.skipped[path] = str(error)
                continue
            if self._follow_files(path):
                continue  # it changed during this sync, and is left for the next
            with self._db.transaction():
                self._store(path, found, changes)
                sql = "DELETE FROM bibliography_members WHERE bibliography = ? AND digest = ''"
                self._db.rows(sql, path)
                self._db.rows("UPDATE bibliographies SET stamp = ? WHERE path = ?", current, path)
        self._read.clear()

    def _follow_files(self, path: str) -> bool:
        """Have each file read again whose entry is new, changed or gone. Returns whether any is."""
        said = {file: digest(repr(item)) for file, item in self._parsed(path)[2].items()}
        with self._db.transaction():
            known = self._members(path, is_file=True)
            changed = [file for file in known | said if known.get(file) != said.get(file, "")]
            for file in changed:
                self._put_member(path, file, said.get(file, ""), is_file=True)
                self.read_again(file)
        return bool(changed)

    def _due(self, only: Sequence[str]) -> list[str]:
        return [
            path
            for path, known in self._db.rows("SELECT path, stamp FROM bibliographies")
            if (not only or path in only) and (current := _stamp(path)) and current != known
        ]

    def _parsed(self, path: str) -> tuple[str, Bibliography, dict[str, Item]]:
        """Its stamp, what it holds, and its items by file. A deleted file holds nothing."""
        if not (current := _stamp(path)):
            raise Unreadable("its folder is missing")
        if not (kept := self._read.get(path)):
            found = bibliographies.read(path) if os.path.exists(path) else Bibliography()
            kept = self._read[path] = current, found, found.by_file()
        return kept

    def _under(self, items: Sequence[Item], source: str, content: Content) -> Content:
        """The user's own entries outrank a look-up, which outranks the file."""
        own = content
        for item in items:
            own = item.over(source, own)
        found = self._references.lookup(source)
        if found is None or found[1] != subject_of(own.title, own.reference):
            return own
        content = found[0].over(content)
        for item in items:
            content = item.over(source, content)
        return content

    def _store(self, path: str, found: Bibliography, changes: Changes) -> None:
        changes.skipped |= {_source(path, name): why for name, why in found.skipped.items()}
        changes.warnings |= {_source(path, name): why for name, why in found.warnings.items()}
        known = self._members(path, is_file=False)
        for kind, source, content in self._documents_of(path, found, changes):
            old, new = known.pop(source, None), digest(repr(content))
            if old and not self._db.rows("SELECT 1 FROM documents WHERE source = ?", source):
                continue  # it was forgotten
            if old == new:
                changes.unchanged += 1
                continue
            try:
                id = self._documents.put(kind, source, content)
            except Unreadable:
                continue
            if kind == "note":
                text = "\n\n".join(block.text for block in content.blocks)
                version = {"title": content.title, "text": text, "written": now(), "cites": "[]"}
                self._db.insert("note_versions", document_id=id, **version)
            self._put_member(path, source, new, is_file=False)
            (changes.updated if old else changes.added).append(source)
        for source in known:
            self._put_member(path, source, "", is_file=False)
            sql = "SELECT 1 FROM bibliography_members WHERE source = ? AND digest > ''"
            if not self._db.rows(sql, source) and (document := self._documents.at(source)):
                self._db.rows("DELETE FROM note_versions WHERE document_id = ?", document.id)
                self._documents.retire(source)
                changes.removed.append(source)

    def _documents_of(
        self, path: str, found: Bibliography, changes: Changes
    ) -> Iterator[tuple[Kind, str, Content]]:
        problems = dict(map(tuple, self._db.rows("SELECT path, problem FROM files")))
        by_file = found.by_file()
        for item in found.items.values():
            source = _source(path, item.id)
            if absent := [os.path.basename(file) for file in item.files if file not in problems]:
                lost = f"its file {absent[0]} was not found"
                changes.warnings[source] = "; ".join(
                    filter(None, [found.warnings.get(item.id), lost])
                )
            main = next(iter(item.files), "")
            is_covered = problems.get(main, "") == FORGOTTEN or (
                problems.get(main, "") is None
                and by_file[main] is item
                and self._has_key(main, item)
            )
            if item.description and not is_covered:
                content = item.description.without_full_text(item.abstract)
                yield "file", source, self._under([item], source, content)
        for note in found.notes:
            if problems.get(note.file) != FORGOTTEN:
                yield "note", note_source("note", f"zotero-{note.id}"), note.content

    def _has_key(self, file: str, item: Item) -> bool:
        """Whether the file goes by the item's key, and not by that of another bibliography."""
        key = item.description.reference.citation_key if item.description else ""
        return not key or self._references.key_of(file) in (key, None)

    def _members(self, path: str, *, is_file: bool) -> dict[str, str]:
        sql = (
            "SELECT source, digest FROM bibliography_members WHERE bibliography = ? AND is_file = ?"
        )
        return dict(map(tuple, self._db.rows(sql, path, is_file)))

    def _put_member(self, path: str, source: str, said: str, *, is_file: bool) -> None:
        row = {"bibliography": path, "source": source, "is_file": is_file, "digest": said}
        self._db.insert("bibliography_members", key=["bibliography", "source"], **row)


def _source(path: str, name: str) -> str:
    """An entry's address. Its last part, which exports show, is the file's name and the key."""
    file = os.path.join(path, bibliographies.ZOTERO_DATABASE) if os.path.isdir(path) else path
    name = one_line(name).replace("/", "_").replace("\\", "_")
    return f"{file}#{name}"


def is_out_of_reach(path: str) -> bool:
    """Whether a bibliography's whole folder is away, so that nothing of it should be dropped."""
    is_file = os.path.splitext(path)[1].lower() in bibliographies.SUFFIXES and not os.path.isdir(
        path
    )
    inside = path if is_file else os.path.join(path, bibliographies.ZOTERO_DATABASE)
    return not os.path.exists(os.path.dirname(path) if is_file else inside)


def _stamp(path: str) -> str | None:
    """What changes whenever the bibliography does, or None if it is out of reach."""
    if is_out_of_reach(path):
        return None
    if not os.path.isdir(path):
        return stamp(path) or "deleted"
    from pkb.bibliographies.zotero_files import stamp_of

    names = (bibliographies.ZOTERO_DATABASE, "better-bibtex.sqlite")
    return " ".join(stamp_of(Path(path, name)) for name in names)
