"""Removing a document's text from the file for good, wherever it was copied to."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

from pkb.content import printable
from pkb.database import Database
from pkb.document import QUOTABLE, ref_of
from pkb.documents import Documents, Entry, note_source
from pkb.errors import UsageError
from pkb.folders import FORGOTTEN
from pkb.folders.roots import Roots
from pkb.notes import Notes
from pkb.papers.description import letters
from pkb.paths import absolute, within
from pkb.reports import Reports
from pkb.table import Table
from pkb.tables import Tables

REDACTED = "[forgotten]"
WITHDRAWN = "The introduction was removed, along with a source that it drew on."
# A shorter sentence in someone's note is more likely their own words than a copy.
COPIED_CHARS = 30
GOAL_CHARS = 200  # of a question, in its trace
_LAYOUT = r"[\s*_`~=>\[\]]"  # a copy may be wrapped or marked up otherwise than its source


@dataclass(frozen=True)
class Forgetting:
    """What forgetting would touch. Nothing has happened until `forget` is given it."""

    targets: list[Entry]
    quoting: list[Entry]  # reports, tables and notes that hold their text
    spared: list[Entry]  # the user's notes that had some of the same sentences first
    folder: str | None
    sentences: frozenset[str]


def plan(db: Database, name: str) -> Forgetting:
    """`name` is what `Documents.identify` takes, or a folder that was added."""
    documents = Documents(db)
    folder, ids = _folder_named(db, printable(name))
    if folder is None:
        ids = [documents.identify(name)]
    elif note := documents.at(note_source("note", name)):
        raise UsageError(f"{name} is both a note and a folder. Say {note.ref}, or {folder}.")

    chosen = json.dumps(ids)
    citing = "FROM citations WHERE document_id IN (SELECT value FROM json_each(?))"
    written = "(SELECT min(changed) FROM documents WHERE id IN (owner_id, document_id))"
    texts = list(map(tuple, db.rows(f"SELECT text, {written} {citing}", chosen)))
    for id in ids:
        if (document := documents.get(id)) and document.kind in QUOTABLE:
            texts += [(sentence.text, document.changed) for sentence in document.sentences()]
    first_seen: dict[str, str] = {}
    for text, time in sorted(texts, key=lambda dated: dated[1]):
        if len(text) >= COPIED_CHARS:
            first_seen.setdefault(_bare(text), time)
    originals = _originals(db, first_seen, chosen)
    sentences = frozenset(first_seen).difference(*originals.values())
    quoting = set(db.column(f"SELECT owner_id {citing}", chosen))
    quoting.update(Tables(db).with_rows_of(ids))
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
        spared=documents.describe(sorted(originals)),
        folder=folder,
        sentences=sentences,
    )


def _folder_named(db: Database, name: str) -> tuple[str | None, list[int]]:
    """The real path and the documents' ids, if the name is that of a folder with either."""
    with suppress(UsageError):  # with the current folder gone, a name can be no path
        folder, files = absolute(name), Documents(db).files_named(name)
        is_file = os.path.isfile(folder) or folder in map(os.path.realpath, files)  # noqa: PTH113
        is_file = is_file and not db.rows("SELECT 1 FROM bibliographies WHERE path = ?", folder)
        in_a_root = os.path.isdir(folder) and within(folder, Roots(db).paths())  # noqa: PTH112
        is_root = db.rows("SELECT 1 FROM roots WHERE path = ? AND is_folder", folder)
        if name.strip() and not is_file and (files or is_root or (in_a_root and os.sep in name)):
            return folder, list(files.values())
    return None, []


def _originals(db: Database, first_seen: dict[str, str], doomed: str) -> dict[int, set[str]]:
    """By note: the sentences that the user wrote there before the PKB saw them anywhere else."""
    found: dict[int, set[str]] = {}
    for id, text, written in db.rows(
        "SELECT d.id, v.title || char(10) || text, written FROM note_versions v JOIN documents d "
        "ON d.id = document_id WHERE kind = 'note' "
        "AND d.id NOT IN (SELECT value FROM json_each(?))",
        doomed,
    ):
        bare = _bare(text)
        if theirs := {s for s, time in first_seen.items() if written <= time and s in bare}:
            found.setdefault(id, set()).update(theirs)
    return found


def forget(db: Database, forgetting: Forgetting) -> None:
    """A report loses those quotations and its intro, which may restate them. A table loses
    those rows, and an agent's note goes whole. In the user's notes, copies are blanked out.
    """
    documents = Documents(db)
    doomed = [documents.identify(entry.id) for entry in forgetting.targets]
    questions = [stored.report.question for id in doomed if (stored := Reports(db).get(id))]
    with db.transaction():
        for question in questions:
            db.rows("UPDATE reports SET topic = '' WHERE topic = ?", question)
        for entry in forgetting.quoting:
            id = documents.identify(entry.id)
            if table := Tables(db).get(id):
                _amend_table(db, id, table, doomed, forgetting.sentences)
            elif entry.kind == "report":
                _amend_report(db, id, doomed, forgetting.sentences)
            elif entry.kind == "note":
                _amend_note(db, id, entry.source, forgetting.sentences)
            else:
                db.rows("DELETE FROM documents WHERE id = ?", id)
        tables = set(db.column("SELECT document_id FROM evidence_tables"))
        for id, entry in zip(doomed, forgetting.targets, strict=True):
            if id in tables:
                Tables(db).drop_cells(id)
            db.rows("DELETE FROM documents WHERE id = ?", id)
            db.rows(
                "UPDATE files SET problem = ?, unread_pages = '[]' WHERE path = ?",
                FORGOTTEN,
                entry.source,
            )
        db.rows(
            "DELETE FROM ocr_pages WHERE digest NOT IN "
            "(SELECT digest FROM files WHERE problem IS NOT ?)",
            FORGOTTEN,
        )
        _drop_tasks(db, forgetting)
        db.rows("DELETE FROM searches")  # queries and titles can hold the text too
        if forgetting.folder:
            Roots(db).forget(forgetting.folder)
        documents.drop_unused_snapshots(db.column("SELECT hash FROM snapshots"))
    _clear_traces(db, questions, forgetting.sentences)
    db.scrub()


def _amend_report(db: Database, id: int, doomed: list[int], sentences: frozenset[str]) -> None:
    reports = Reports(db)
    db.rows(
        "DELETE FROM citations WHERE owner_id = ? "
        "AND document_id IN (SELECT value FROM json_each(?))",
        id,
        json.dumps(doomed),
    )
    stored = reports.named(ref_of(id))
    report = stored.report
    kept = tuple(citation for citation in report.citations if citation.kind != "question")
    amended = replace(
        report,
        question=_redact(report.question, sentences),
        intro=WITHDRAWN,
        citations=kept,
        gaps=(),
        status="partial" if kept else "no_evidence",
    )
    reports.put(amended, offline=stored.private, replacing=id)


def _amend_table(
    db: Database, id: int, table: Table, doomed: list[int], sentences: frozenset[str]
) -> None:
    """Its gaps go too, since they may name those documents, and a column that was copied."""
    for column in table.columns:
        if _redact(column, sentences) != column:
            db.rows("DELETE FROM cells WHERE question = ?", column)
    columns = tuple(_redact(column, sentences) for column in table.columns)
    gone = set(map(ref_of, doomed))
    rows = tuple(row for row in table.rows if row.document not in gone)
    Tables(db).put(replace(table, columns=columns, rows=rows, gaps=()), replacing=id)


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


def _clear_traces(db: Database, questions: list[str], sentences: frozenset[str]) -> None:
    """The first line of a trace holds the start of its question. So does that of each replay."""

    # A question grows by the user's answers to the model, each on a line of its own.
    asked = {
        letters("\n".join(lines[:count])[:GOAL_CHARS])
        for lines in (question.split("\n") for question in questions)
        for count in range(1, len(lines) + 1)
    }
    for trace in db.traces.glob("*.jsonl"):
        with suppress(ValueError, FileNotFoundError), trace.open("r+", encoding="utf-8") as file:
            start = json.loads(file.readline())
            goal = start.get("goal", "")
            if goal and (letters(goal) in asked or _redact(goal, sentences) != goal):
                rest = file.read()
                file.seek(0)
                file.write(json.dumps(start | {"goal": REDACTED}, ensure_ascii=False) + "\n" + rest)
                file.truncate()


def _redact(text: str, sentences: frozenset[str]) -> str:
    bare = _bare(text)
    for sentence in sentences:
        if sentence in bare:
            text = re.sub(f"{_LAYOUT}*".join(map(re.escape, sentence)), REDACTED, text)
    return text


def _bare(text: str) -> str:
    return re.sub(_LAYOUT, "", text)
