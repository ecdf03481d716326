"""Removing a document's text from the file for good, wherever it was copied to."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import PurePath

from pkb.content import printable
from pkb.database import Database
from pkb.document import QUOTABLE, ref_of
from pkb.documents import Documents, Entry, note_source
from pkb.errors import UsageError
from pkb.folders import FORGOTTEN, within
from pkb.notes import Notes
from pkb.reports import Reports
from pkb.walk import absolute

REDACTED = "[forgotten]"
WITHDRAWN = "The introduction was removed, along with a source that it drew on."
# A shorter sentence in someone's note is more likely their own words than a copy.
COPIED_CHARS = 30
_LAYOUT = r"[\s*_`~=>\[\]]"  # a copy may be wrapped or marked up otherwise than its source


@dataclass(frozen=True)
class Forgetting:
    """What forgetting would touch. Nothing has happened until `forget` is given it."""

    targets: list[Entry]
    quoting: list[Entry]  # reports and notes that hold their text
    folder: str | None
    sentences: frozenset[str]


def plan(db: Database, name: str) -> Forgetting:
    """`name` is what `Documents.identify` takes, or a folder that was added."""
    documents = Documents(db)
    folder = absolute(printable(name))
    files = db.rows("SELECT id, source FROM documents WHERE kind = 'file'")
    ids = [id for id, path in files if path != folder and within(path, [folder])]
    is_root = db.rows("SELECT 1 FROM roots WHERE path = ? AND is_folder", folder)
    is_folder = bool(name.strip()) and bool(ids or is_root)
    if not is_folder:
        ids = [documents.identify(name)]
    elif note := documents.at(note_source("note", name)):
        raise UsageError(f"{name} is both a note and a folder. Say {note.ref}, or {folder}.")

    chosen = json.dumps(ids)
    citing = "FROM citations WHERE document_id IN (SELECT value FROM json_each(?))"
    texts = db.column(f"SELECT text {citing}", chosen)
    for id in ids:
        if (document := documents.get(id)) and document.kind in QUOTABLE:
            texts += [sentence.text for sentence in document.sentences()]
    sentences = frozenset(_bare(text) for text in texts if len(text) >= COPIED_CHARS)
    quoting = set(db.column(f"SELECT owner_id {citing}", chosen))
    versions = "SELECT document_id FROM note_versions, json_each(cites) cited WHERE cited.value IN"
    quoting.update(db.column(f"{versions} (SELECT value FROM json_each(?))", chosen))
    for id, text in db.rows(
        "SELECT document_id, title || char(10) || text FROM note_versions UNION ALL "
        "SELECT document_id, question || char(10) || intro || gaps FROM reports"
    ):
        if _redact(text, sentences) != text:
            quoting.add(id)
    return Forgetting(
        targets=documents.describe(ids),
        quoting=documents.describe(sorted(quoting.difference(ids))),
        folder=folder if is_folder else None,
        sentences=sentences,
    )


def forget(db: Database, forgetting: Forgetting) -> None:
    """A report loses those quotations and its intro, which may restate them. An agent's note
    goes whole. In the user's own notes, copied sentences are blanked out.
    """
    documents = Documents(db)
    doomed = [documents.identify(entry.id) for entry in forgetting.targets]
    with db.transaction():
        for entry in forgetting.quoting:
            id = documents.identify(entry.id)
            if entry.kind == "report":
                _amend_report(db, id, doomed, forgetting.sentences)
            elif entry.kind == "note":
                _amend_note(db, id, entry.source, forgetting.sentences)
            else:
                db.rows("DELETE FROM documents WHERE id = ?", id)
        for id, entry in zip(doomed, forgetting.targets, strict=True):
            db.rows("DELETE FROM documents WHERE id = ?", id)
            db.rows("UPDATE files SET problem = ? WHERE path = ?", FORGOTTEN, entry.source)
        _drop_tasks(db, forgetting)
        db.rows("DELETE FROM searches")  # queries and titles can hold the text too
        if forgetting.folder and db.rows("SELECT 1 FROM roots WHERE path = ?", forgetting.folder):
            _unfollow(db, forgetting.folder)
        documents.drop_unused_snapshots(db.column("SELECT hash FROM snapshots"))
    db.scrub()


def _amend_report(db: Database, id: int, doomed: list[int], sentences: frozenset[str]) -> None:
    reports = Reports(db)
    db.rows(
        "DELETE FROM citations WHERE owner_id = ? "
        "AND document_id IN (SELECT value FROM json_each(?))",
        id,
        json.dumps(doomed),
    )
    report = reports.named(ref_of(id)).report
    kept = tuple(citation for citation in report.citations if citation.kind != "question")
    amended = replace(
        report,
        question=_redact(report.question, sentences),
        intro=WITHDRAWN,
        citations=kept,
        gaps=(),
        status="partial" if kept else "no_evidence",
    )
    reports.put(amended, replacing=id)


def _amend_note(db: Database, id: int, source: str, sentences: frozenset[str]) -> None:
    sql = "SELECT id, title, text FROM note_versions WHERE document_id = ? ORDER BY id"
    for version, title, text in db.rows(sql, id):
        title, text = _redact(title, sentences), _redact(text, sentences)
        db.rows("UPDATE note_versions SET title = ?, text = ? WHERE id = ?", title, text, version)
        Notes(db).index("note", source, title, text)


def _drop_tasks(db: Database, forgetting: Forgetting) -> None:
    """An unfinished task holds whatever it read, by way of the PKB or from the file itself."""
    signs = [f"[{entry.id}]" for entry in forgetting.targets]
    signs += [PurePath(entry.source).name for entry in forgetting.targets if entry.kind == "file"]
    for id, state in db.rows("SELECT id, state FROM tasks"):
        if any(sign in state for sign in signs) or _redact(state, forgetting.sentences) != state:
            db.rows("DELETE FROM tasks WHERE id = ?", id)


def _unfollow(db: Database, folder: str) -> None:
    others = [root for root in db.column("SELECT path FROM roots") if not within(root, [folder])]
    db.rows(
        "DELETE FROM roots WHERE path NOT IN (SELECT value FROM json_each(?))", json.dumps(others)
    )
    for path in db.column("SELECT path FROM files"):
        if not within(path, others):
            db.rows("DELETE FROM files WHERE path = ?", path)


def _redact(text: str, sentences: frozenset[str]) -> str:
    bare = _bare(text)
    for sentence in sentences:
        if sentence in bare:
            text = re.sub(f"{_LAYOUT}*".join(map(re.escape, sentence)), REDACTED, text)
    return text


def _bare(text: str) -> str:
    return re.sub(_LAYOUT, "", text)
