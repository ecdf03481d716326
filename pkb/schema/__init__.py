"""The steps from an empty file to today's format. Add one, and raise `database.FORMAT`.

`Database` runs them in one transaction, so a file is never left between two formats.
"""

import json
import re
from collections import Counter
from pathlib import Path

import sqlite_utils

from pkb.database import compact_json
from pkb.search.names import name_terms
from pkb.search.terms import terms

migrations = sqlite_utils.Migrations("quoth")


@migrations()
def format_1(db: sqlite_utils.Database) -> None:
    _run(db, "format_1.sql")


@migrations()
def format_2(db: sqlite_utils.Database) -> None:
    _run(db, "format_2.sql")
    for (id,) in db.execute("SELECT id FROM documents").fetchall():
        (blocks,) = db.execute("SELECT blocks FROM documents WHERE id = ?", [id]).fetchone()
        sql = "UPDATE documents SET blocks = ?, locators = ? WHERE id = ?"
        db.execute(sql, [*_with_locators(blocks), id])
    _index_names(db)
    _stem_by_language(db)
    for id, saved in db.execute("SELECT id, state FROM tasks").fetchall():
        state = json.loads(saved)
        state["actions"] = state.pop("deeds")
        for shown in state["evidence"]:
            del shown["step"]
        db.execute("UPDATE tasks SET state = ? WHERE id = ?", [compact_json(state), id])
    for folder in _forgotten_folders(db):
        db.execute("INSERT INTO forgotten_folders VALUES (?)", [folder])


@migrations()
def format_3(db: sqlite_utils.Database) -> None:
    _run(db, "format_3.sql")


def _index_names(db: sqlite_utils.Database) -> None:
    for id, title, aliases, source, root in db.execute(
        "SELECT id, title, aliases, source, "
        "(SELECT min(path) FROM roots WHERE instr(source, path) = 1) "
        "FROM documents WHERE kind IN ('file', 'note', 'page')"
    ).fetchall():
        names = name_terms([title, *json.loads(aliases)], source, root)
        db.execute("INSERT INTO document_names (rowid, terms) VALUES (?, ?)", [id, names])


def _stem_by_language(db: sqlite_utils.Database) -> None:
    """Format 1 stemmed everything as English."""
    sql = (
        "SELECT id, language, title, aliases, tags, snapshot FROM documents WHERE language != 'en'"
    )
    for id, code, title, aliases, tags, snapshot in db.execute(sql).fetchall():
        names = " ".join(terms(" ".join([title, *json.loads(aliases), *json.loads(tags)]), code))
        for (text,) in db.execute(
            "SELECT text FROM snapshots WHERE hash = ?", [snapshot]
        ).fetchall():
            sql = "SELECT id, start, end FROM passages WHERE document_id = ?"
            for passage, start, end in db.execute(sql, [id]).fetchall():
                body = " ".join(terms(text[start:end], code))
                db.execute(
                    "UPDATE passage_terms SET title = ?, body = ? WHERE rowid = ?",
                    [names, body, passage],
                )


def _forgotten_folders(db: sqlite_utils.Database) -> set[str]:
    """Format 1 marked only the files. A folder of several, all of them marked, was forgotten."""
    forgotten, kept = Counter[str](), set[str]()
    for path, problem in db.execute("SELECT path, problem FROM files"):
        folders = map(str, Path(path).parents)
        if problem is None:
            kept.update(folders)
        elif problem.startswith("it was forgotten"):
            forgotten.update(folders)
    for (root,) in db.execute("SELECT path FROM roots"):
        kept.update([root, *map(str, Path(root).parents)])
    whole = {folder for folder, files in forgotten.items() if files > 1} - kept
    return {folder for folder in whole if str(Path(folder).parent) not in whole}


def _with_locators(blocks: str) -> tuple[str, str]:
    """Format 1 had a place for each block: "p. 3", a heading or nothing."""
    places: dict[str, int] = {}
    spans = [[*span, places.setdefault(place, len(places))] for *span, place in json.loads(blocks)]
    locators: list[dict[str, object]] = []
    for place, index in places.items():
        page = re.fullmatch(r"p\. ([0-9]{1,6})", place)
        locators.append({"page": int(page[1])} if page else {"headings": [index]} if place else {})
    return compact_json(spans), compact_json({"names": list(places), "locators": locators})


def _run(db: sqlite_utils.Database, script: str) -> None:
    # `executescript` would commit, and a crash could then leave half a schema.
    for statement in Path(__file__).with_name(script).read_text("utf-8").split(";\n"):
        db.execute(statement)
