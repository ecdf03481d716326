"""`add` and `sync`."""

import json
import os

import pytest

from pkb.folders import files as reading


def found(pkb, query):
    return [hit.text for hit in pkb.search(query)]


def test_add_reads_a_vault_skips_what_it_must_and_writes_nothing_there(quoth, vault):
    vault("Été à Paris/My Note.MD", "Croissants were eaten.")
    vault("page.html", "<title>Page</title><p>A saved page.</p>")
    vault(".obsidian/config.md", "Hidden.")
    vault("photo.jpg", b"\xff\xd8\xff")
    vault("broken.pdf", b"%PDF-1.4 nonsense")
    vault("empty.md", "")
    (vault.path / "loop").symlink_to(vault.path)
    (vault.path / "up").symlink_to(vault.path.parent)
    (vault.path / "self.md").symlink_to("self.md")
    (vault.path.parent / "beside.md").write_text("Not in the vault.")

    def state():
        return {p: p.lstat().st_mtime_ns for p in vault.path.rglob("*")}

    before = state()
    outcome = quoth("add", vault.path)
    assert outcome.status == 0 and "2 added, 3 skipped." in outcome.out
    assert (
        "broken.pdf: it is not a valid PDF" in outcome.out
        and "empty.md: it is empty" in outcome.out
    )
    assert {entry["title"] for entry in quoth("list", "--json").json} == {"My Note", "Page"}
    assert state() == before


def test_add_says_what_is_wrong_and_fails_when_nothing_goes_in(quoth, vault):
    assert quoth("add", "nowhere").status == 2
    assert quoth("add", vault("broken.docx", b"PK nonsense")).status == 1
    assert quoth("list", "--json").json == []


def test_add_takes_urls_and_one_that_fails_does_not_stop_the_rest(quoth, web, bridge):
    changes = quoth("add", bridge, f"{web.url}/gone", "--json").json
    assert changes["added"] == [bridge] and "404" in changes["skipped"][f"{web.url}/gone"]


def test_sync_follows_changes_and_reads_only_those(pkb, vault, monkeypatch):
    files = {
        name: vault(f"{name}.md", f"Text of {name}.") for name in ("same", "edit", "move", "drop")
    }
    vault("broken.pdf", b"%PDF-")
    pkb.add(vault.path)
    moved_id = pkb.documents.at(str(files["move"])).id
    files["edit"].write_text("Quite new.")
    moved = files["move"].rename(vault.path / "moved.md")
    files["drop"].unlink()
    new = vault("new.md", "Brand new.")
    read, real = [], reading.read_file
    monkeypatch.setattr(
        reading, "read_file", lambda path, **_: read.append(path.stem) or real(path)
    )

    changes = pkb.folders.sync()
    assert (changes.added, changes.renamed) == ([str(new)], [str(moved)])
    assert (changes.updated, changes.removed) == ([str(files["edit"])], [str(files["drop"])])
    assert sorted(read) == ["edit", "moved", "new"]
    assert pkb.documents[moved_id].title == "moved"
    assert sorted(pkb.db.column("SELECT text FROM snapshots")) == [
        "Brand new.",
        "Quite new.",
        "Text of move.",
        "Text of same.",
    ]


def test_an_edit_that_keeps_the_size_and_the_time_is_still_seen_by_search(pkb, vault):
    file = vault("a.md", "The code is 1111.")
    pkb.add(vault.path)
    before = file.stat()
    file.write_text("The code is 2222.")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(pkb, "code") == ["The code is 2222."]


def test_a_file_that_is_emptied_loses_its_old_text(pkb, vault):
    file = vault("a.md", "The code is 1111.")
    pkb.add(file)
    file.write_text("")
    assert found(pkb, "code") == []


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_folder_is_reported_and_nothing_is_dropped(
    pkb, vault, quoth, mount_point_stays
):
    vault("a.md", "The code is 1111.")
    pkb.add(vault.path)
    vault.path.rename(vault.path.with_name("away"))
    if mount_point_stays:
        vault.path.mkdir()
        pkb.db.rows("UPDATE roots SET device = 'the drive'")
    assert quoth("sync", "--json").json["missing"] == [str(vault.path)]
    output = quoth("What is the code?", "--offline", "--json").json["final_output"]
    assert output["bullets"] == ["The code is 1111."] and "folder is missing" in output["gaps"][0]


def test_a_name_that_is_not_unicode_is_skipped_with_its_reason(pkb, vault):
    vault("good.md", "Fine.")
    vault(os.fsdecode(b"caf\xe9.md"), "Latin-1 name.")
    changes = pkb.add(vault.path)
    assert len(changes.added) == 1 and list(changes.skipped.values()) == ["its name is not UTF-8"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_is_the_same_document(pkb, vault, encoding):
    text = "---\ntitle: Trip: day 1\ntags: 2024\n---\n# Café\n\nWe paid €4 for a “crème brûlée”.\n"
    clean, saved = vault("a.md", text), vault("b.MD", text.replace("\n", "\r\n").encode(encoding))
    pkb.add(vault.path)
    one, other = (pkb.documents.at(str(path)) for path in (clean, saved))
    assert (one.snapshot, one.title, one.tags) == (other.snapshot, "Trip: day 1", ["2024"])
    assert (other.title, other.tags) == (one.title, one.tags)


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_a_report_saved_into_the_vault_does_not_become_evidence(quoth, vault, name):
    vault("a.md", "The code is 1111.")
    quoth("add", vault.path)
    quoth("What is the code?", "--out", vault.path / name)
    assert "written by Quoth" in quoth("sync").out
    assert len(quoth("list", "--kind", "file", "--json").json) == 1


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xff"])
@pytest.mark.parametrize(
    "text",
    [
        "We met at the café.",
        "Мост был открыт в 1932 году.",
        "Η γέφυρα άνοιξε το 1932.",
        "يحدث المد مرتين في اليوم.",
        "Zażółć gęślą jaźń, Łódź.",
        "这座大桥于1932年建成。",
    ],
)
def test_one_stray_byte_does_not_garble_the_rest_of_a_note(pkb, vault, text, stray):
    file = vault("a.md", text.encode() + b" It" + stray + b"s so.")
    pkb.add(file)
    assert pkb.documents.at(str(file)).text == f"{text} It{stray.decode('cp1252')}s so."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("The log shows cafÃ© for café.", "utf-8"), ("Er sagte „Gruß“ und ging über.", "cp1252")],
)
def test_text_that_only_looks_garbled_is_left_alone(pkb, vault, text, encoding):
    file = vault("a.md", text.encode(encoding))
    pkb.add(file)
    assert pkb.documents.at(str(file)).text == text


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("renamed", ["work", "work/notes"])
def test_a_folder_that_is_renamed_and_added_again_leaves_no_twin(pkb, vault, renamed, edited):
    vault("work/notes/rent.md", "The rent is 800.")
    pkb.add(vault.path / "work/notes")
    (vault.path / renamed).rename(vault.path / f"{renamed}2")
    pkb.folders.sync()
    [file] = vault.path.rglob("rent.md")
    if edited:
        file.write_text("The rent is 900.")
    pkb.add(file.parent)
    assert [(hit.id, hit.source, hit.text) for hit in pkb.search("rent")] == [
        ("d1", str(file), file.read_text())
    ]
    assert pkb.folders.sync().missing == []


def test_a_copy_of_a_folder_on_an_unplugged_drive_is_not_a_move(pkb, vault):
    drive = vault("drive/a.md", "The code is 1111.").parent
    pkb.add(drive)
    drive.rename(vault.path / "copy")
    pkb.db.rows("UPDATE roots SET device = 'the drive'")
    pkb.add(vault.path / "copy")
    assert pkb.folders.sync().missing == [str(drive)] and len(found(pkb, "code")) == 2


def test_an_attached_folder_is_read_as_it_is_now_and_takes_no_later_files(quoth, vault, pkb):
    file = vault("a.md", "The code is 1111.")
    quoth("What is the code?", "--with", vault.path)
    vault("b.md", "The code is 2222.")
    file.write_text("The code is 3333.")
    quoth("sync")
    assert found(pkb, "code") == ["The code is 3333."]
    quoth("add", vault.path)
    quoth("What is the code?", "--with", vault.path)
    vault("c.md", "The code is 4444.")
    assert quoth("sync", "--json").json["added"] == [str(vault.path / "c.md")]


CLUTTER = {
    "credentials.txt": "credentials",
    "github-recovery-codes.txt": "credentials",
    "node_modules/x/README.md": "packages",
    "Archive/old.md": "Obsidian",
    "a/plan.draft.md": "Obsidian",
    "rent.sync-conflict-20240101-101010-ABCDEFG.md": "sync-conflict",
    "rent (Mara's conflicted copy 2024-01-01).md": "sync-conflict",
    "logseq/bak/pages/rent/2024.md": "Logseq",
    "logseq/version-files/rent.md": "Logseq",
    "build/log.txt": ".gitignore",
    "a/private.md": ".gitignore",
    "photo.xyz": "format",
}
KEPT = ["rent.md", "Password hashing.md", "a/keep.txt", "private.md"]


@pytest.fixture
def cluttered(vault, tmp_path):
    for name in [*CLUTTER, *KEPT]:
        vault(name, f"Text of {name}.")
    vault(".gitignore", "build/\n*.pdf\n*.txt\n[\n")
    vault("a/.gitignore", "private.md\n!keep.txt\n")
    vault(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Archive/", r"/\.draft\./"]}))
    vault("build/paper.pdf", b"%PDF-")
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/hosts.md").write_text("Hidden.")
    (vault.path / "keys").symlink_to(tmp_path / ".ssh")
    return vault.path


def test_add_passes_over_what_is_not_part_of_a_library_and_says_why(quoth, cluttered):
    changes = quoth("add", cluttered, "--json").json
    assert sorted(changes["added"]) == sorted(str(cluttered / name) for name in KEPT)
    assert list(changes["skipped"]) == [str(cluttered / "build/paper.pdf")]  # so it was opened
    for name, why in (CLUTTER | {"keys/hosts.md": "hidden"}).items():
        [reason] = [
            r for p, r in changes["passed_over"].items() if str(cluttered / name).startswith(p)
        ]
        assert why in reason, name
    assert "2 files: a sync-conflict copy" in quoth("add", cluttered).out


@pytest.mark.parametrize(
    "name", ["credentials.txt", "node_modules", "Archive", "build", "logseq/bak"]
)
def test_naming_what_was_passed_over_adds_it(pkb, cluttered, name):
    pkb.add(cluttered)
    [added] = pkb.add(cluttered / name).added
    assert pkb.folders.sync().removed == [] and pkb.documents.at(added)


def test_a_repositorys_rules_hold_in_its_subfolders(pkb, vault):
    vault(".git/HEAD", "")
    vault(".gitignore", "*.log.txt")
    vault("docs/run.log.txt", "Noise.")
    assert pkb.add(vault("docs/a.md", "Text.").parent).added == [str(vault.path / "docs/a.md")]


def test_what_the_pkb_already_holds_stays_and_is_followed(pkb, vault):
    file = vault("a.md", "The code is 1111.")
    pkb.add(vault.path)
    vault(".gitignore", "a.md")
    file.write_text("The code is 2222.")
    assert pkb.folders.sync().updated == [str(file)]
