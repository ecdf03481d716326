"""Nothing lost."""

import gzip
import os
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from pkb import PKB, QuothError
from pkb.database import FORMAT
from tools.workflows.task.record import TaskRecord

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def path():
    os.environ["QUOTH_EMBEDDING_MODEL"] = "none"
    return Path(os.environ["QUOTH_DB"])


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def test_the_file_is_in_wal_mode_and_only_its_owner_can_read_it(path):
    pkb = PKB()
    pkb.notes.write("A", "B")
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]
    assert {file.stat().st_mode & 0o777 for file in path.parent.glob("pkb.db*")} == {0o600}


def test_after_a_run_everything_is_in_the_one_file(path, process, bridge):
    del os.environ["QUOTH_EMBEDDING_MODEL"]
    assert process("When did the Arden Bridge open?").status == 0
    assert list(path.parent.glob("pkb.db*")) == [path]


def test_eight_processes_can_write_at_once_to_a_file_that_is_not_there(path, spawn):
    code = (
        "import sys; from pkb import PKB; print(flush=True); sys.stdin.read(); pkb = PKB()\n"
        "for n in range(20): pkb.notes.write(f'{sys.argv[1]} {n}', 'Text.')"
    )
    writers = [spawn(n, python=("-c", code), stdin=subprocess.PIPE) for n in range(8)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [(writer.wait(120), writer.stderr.read()) for writer in writers] == [(0, "")] * 8
    assert len(PKB().documents.entries()) == 160


def test_a_kill_during_add_loses_nothing_and_add_then_finishes(path, spawn, vault, quoth):
    for number in range(3000):
        vault(f"{number}.md", f"Note number {number}. " * 40)
    quoth("note", "Kept", "Acknowledged.")
    adding = spawn("add", vault.path)
    while adding.poll() is None and sql(path, "SELECT count(*) FROM files") == [(0,)]:
        time.sleep(0.005)
    adding.kill()
    adding.wait()

    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert "Acknowledged." in quoth("show", "Kept").out
    changes = quoth("sync", "--json").json
    assert changes["unchanged"] and changes["unchanged"] + len(changes["added"]) == 3000


def test_a_full_disk_is_a_clear_error_and_every_acknowledged_note_is_kept(path, process):
    code = (
        "import resource; from driver.cli import run\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))\n"
        "for n in range(60):\n"
        "    if run(['note', f'N{n}', f'Note {n} ' * 4000]): break"
    )
    outcome = process(python=("-c", code))
    assert outcome.err.startswith("quoth: Cannot use the PKB") and "disk" in outcome.err
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert 0 < outcome.out.count("Saved") == len(PKB().documents.entries()) < 60


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        (
            [
                "PRAGMA application_id = 1366650740",
                "CREATE TABLE t (x)",
                "PRAGMA user_version = 99",
            ],
            "newer Quoth",
        ),
        (["CREATE TABLE bookmarks (url)"], "another program"),
        ([], "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_refused_untouched(path, statements, cause):
    for statement in statements:
        sql(path, statement)
    if not statements:
        path.write_text("Dear diary, " * 100)
    before = path.read_bytes()
    with pytest.raises(QuothError, match=cause):
        PKB()
    assert path.read_bytes() == before


def test_a_database_of_the_first_format_opens_whole(quoth):
    """The fixtures were written by the first release, with a scripted model. Never remake them."""
    path = Path(os.environ["QUOTH_DB"])
    path.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    pkb = PKB()
    assert pkb.documents.counts() == {"agent-note": 1, "file": 1, "note": 1, "page": 1, "report": 1}
    assert [v["text"] for v in quoth("show", "Ferry", "--json").json["versions"]] == [
        "The ferry leaves at eight.",
        "The ferry leaves at nine. 渡轮九点出发。 #travel",
    ]
    for query, title in (("leaving", "Ferry"), ("渡轮", "Ferry"), ("kitten", "Cats")):
        assert pkb.search(query)[0].title == title
    assert quoth("verify", "--json").json[0]["bullets"][0]["verdict"] == "verified"
    assert pkb.citations.standing(pkb.documents.identify("toll"))[0]
    assert quoth("stats", "--json").json["model_calls"] == 3
    assert quoth("note", "New", "Still writable.").status == 0


@pytest.mark.parametrize("format", ["md", "html", "json"])
def test_a_report_exported_in_the_first_format_still_verifies(quoth, format):
    assert quoth("verify", FIXTURES / f"format-1.{format}").status == 0
    Path(os.environ["QUOTH_DB"] + "1").write_bytes(
        gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes())
    )
    at_home = ("--db", os.environ["QUOTH_DB"] + "1")
    assert "Verified." in quoth("verify", FIXTURES / f"format-1.{format}", *at_home).out
    edited = Path.home() / f"edited.{format}"
    text = (FIXTURES / f"format-1.{format}").read_text("utf-8")
    edited.write_text(text.replace("The toll is 4", "The toll is not 4"), "utf-8")
    assert quoth("verify", edited, *at_home).status == 1


@pytest.fixture
def library(path):
    """More from the first release: PDF pages, a forgotten folder and an unfinished task."""
    path.write_bytes(gzip.decompress((FIXTURES / "format-1-library.db.gz").read_bytes()))
    return path


def test_a_library_of_the_first_format_keeps_its_places_its_forgetting_and_its_task(library, quoth):
    with PKB() as pkb:
        places = {
            entry.title: [s.place for s in pkb.documents[int(entry.id[1:])].sentences()]
            for entry in pkb.documents.entries(["file"])
        }
        assert places == {"trials": ["Drug A"] * 2 + ["Drug B"] * 2, "otters": ["p. 1"]}
        assert pkb.folders.roots.forgotten() == ["/srv/library/health"]
        assert [stored.private for stored in pkb.reports.all()] == [True, False]
        [id] = pkb.db.column("SELECT id FROM tasks")
        record = TaskRecord.from_dict(pkb.history.task(id))
        assert [action.subject for action in record.actions] == ["memo.md"] and record.evidence
    assert quoth("verify").status == 0


def test_a_kill_halfway_through_the_migration_leaves_the_first_format_whole(library, process):
    before = sql(library, "SELECT * FROM documents")
    code = (
        "import os, pkb, pkb.schema as schema\n"
        "schema._forgotten_folders = lambda db: os.kill(os.getpid(), 9)\n"  # its last step
        "pkb.PKB()"
    )
    assert process(python=("-c", code)).status == -9
    assert (sql(library, "PRAGMA user_version"), sql(library, "SELECT * FROM documents")) == (
        [(1,)],
        before,
    )
    assert PKB().search("otters") and sql(library, "PRAGMA user_version") == [(FORMAT,)]


def test_a_library_of_the_second_format_opens_whole_and_its_exports_verify(path, quoth):
    """The fixtures were written by the last commit in format 2. Never remake them."""
    path.write_bytes(gzip.decompress((FIXTURES / "format-2-library.db.gz").read_bytes()))
    with PKB() as pkb:
        assert pkb.documents.counts() == {"file": 1, "note": 1, "page": 1, "report": 1}
    assert [e["title"] for e in quoth("list", "--where", "rating=7", "--json").json] == ["Tolls"]
    assert "Verified." in quoth("verify").out
    for format in ("md", "html", "json"):
        assert "Verified." in quoth("verify", FIXTURES / f"format-2-library.{format}").out


def test_a_table_of_papers_in_the_third_format_opens_whole_and_its_exports_verify(path, quoth):
    """The fixtures were written in format 3, with a scripted model. Never remake them."""
    path.write_bytes(gzip.decompress((FIXTURES / "format-3-table.db.gz").read_bytes()))
    rows = quoth("show", "last", "--json").json["rows"]
    assert [(row["title"][:5], row["retracted"]) for row in rows] == [
        ("Tea", False),
        ("Walks", False),
        ("Citru", True),
    ]
    assert "tea2020" in quoth("cite", "last").out
    for name in ("last", *(FIXTURES / f"format-3-table.{each}" for each in ("md", "html", "json"))):
        assert (
            "Verified, but it quotes a paper that has been retracted" in quoth("verify", name).out
        )
