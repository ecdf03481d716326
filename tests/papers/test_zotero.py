"""A Zotero data folder, read while Zotero has it open."""

import sqlite3
from itertools import count

import pytest

from tests.pkb.readers.test_pdf import lines, pdf

# The columns that Quoth reads, under Zotero's names.
TABLES = """items(itemID, itemTypeID, libraryID, key); itemTypesCombined(itemTypeID, typeName);
itemData(itemID, fieldID, valueID); itemDataValues(valueID, value);
fieldsCombined(fieldID, fieldName);
creators(creatorID, firstName, lastName); creatorTypes(creatorTypeID, creatorType);
itemCreators(itemID, creatorID, creatorTypeID, orderIndex); itemNotes(itemID, parentItemID, note);
collections(collectionID, collectionName, parentCollectionID);
collectionItems(collectionID, itemID);
itemAttachments(itemID, parentItemID, linkMode, path); deletedItems(itemID); retractedItems(itemID);
itemAnnotations(itemID, parentItemID, text, comment, pageLabel, sortIndex, position);
deletedCollections(collectionID); feedItems(itemID)"""


class Zotero:
    """Holds its database as Zotero does: locked, with the latest changes only in the log."""

    def __init__(self, folder):
        self.folder, self._ids = folder, count(1)
        folder.mkdir()
        self.db = sqlite3.connect(folder / "zotero.sqlite", isolation_level=None)
        self.db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
        for table in TABLES.split(";"):
            self.db.execute(f"CREATE TABLE {table}")

    def put(self, table, *values):
        self.db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def item(self, kind, *creators, **fields):
        id = next(self._ids)
        self.put("items", id, id, 1, f"KEY{id}")
        self.put("itemTypesCombined", id, kind)
        for name, value in fields.items():
            row = next(self._ids)
            self.put("itemData", id, row, row)
            self.put("fieldsCombined", row, name)
            self.put("itemDataValues", row, value)
        for role, given, family in creators:
            row = next(self._ids)
            self.put("itemCreators", id, row, row, row)
            self.put("creators", row, given, family)
            self.put("creatorTypes", row, role)
        return id

    def attach(self, parent, text):
        id = self.item("attachment")
        (storage := self.folder / "storage" / f"KEY{id}").mkdir(parents=True)
        (storage / "a.pdf").write_bytes(pdf(lines(text)))
        self.put("itemAttachments", id, parent, 0, "storage:a.pdf")
        return id

    def note(self, parent, markup):
        self.put("itemNotes", id := self.item("note"), parent, markup)
        return id


@pytest.fixture
def zotero(tmp_path):
    library = Zotero(tmp_path / "Zotero")
    library.paper = library.item(
        "journalArticle",
        ("author", "James", "Lind"),
        ("translator", "Jean", "Martin"),
        title="Citrus against <i>scurvy</i>",
        date="2011-03-00 03/2011",
        DOI="10.1234/A",
        extra="Citation Key: lindCitrus",
    )
    library.pdf = library.attach(library.paper, "Citrus fruit cured scurvy in six days.")
    library.note(library.paper, "<div><p>Ask Okafor about the <b>vinegar</b> arm.</p></div>")
    mark = ("Sailors regained their strength.", "Too few patients.", "4", "0", "{}")
    library.put("itemAnnotations", library.item("annotation"), library.pdf, *mark)
    yield library
    library.db.close()


def titles(quoth, *scope):
    quoth("sync")
    return sorted(entry["title"] for entry in quoth("list", *scope, "--json").json)


def test_a_supplement_is_told_from_the_paper_though_it_was_attached_first(zotero, quoth):
    zotero.attach(zotero.paper, "Limes are the main matter.")
    zotero.put("itemData", zotero.pdf, 900, 900)
    zotero.put("fieldsCombined", 900, "title")
    zotero.put("itemDataValues", 900, "Supplementary Material")
    quoth("add", zotero.folder)
    assert "main matter" in quoth("show", "lindCitrus").out
    assert "[Attachment: a.pdf] Citrus against scurvy" in titles(quoth)


def test_items_notes_and_highlights_are_read_and_nothing_is_written(zotero, quoth, cited):
    def state():
        return {path: path.stat().st_mtime_ns for path in zotero.folder.rglob("*")}

    before = state()
    assert quoth("add", zotero.folder).out == "3 added.\n" and state() == before
    [paper] = cited().values()
    assert (paper["id"], paper["DOI"]) == ("lindCitrus", "10.1234/a")
    assert paper["author"] == [{"family": "Lind", "given": "James"}]
    assert "— Lind 2011, p. 1" in quoth("What cured scurvy?", "--offline").out
    assert "the user’s own note" in quoth("Who to ask about vinegar?", "--offline").out
    assert "a comment on p. 4" in quoth("Were there too few patients?", "--offline").out
    assert quoth("export", zotero.folder.with_name("out")).status == quoth("verify").status == 0


def test_collections_are_tags(zotero, quoth):
    for row in [(1, "Thesis", None), (2, "Chapter One", 1), (3, "Old", None)]:
        zotero.put("collections", *row)
    zotero.put("deletedCollections", 3)
    for collection in (2, 3):
        zotero.put("collectionItems", collection, zotero.paper)
    quoth("add", zotero.folder / "zotero.sqlite")
    for tag in ("thesis", "Chapter One", "thesis/chapter one"):
        assert "Citrus against scurvy" in titles(quoth, "--tag", tag)
    assert not titles(quoth, "--tag", "old")


def test_what_goes_in_the_bin_goes_with_all_that_is_under_it(zotero, quoth, pkb):
    zotero.put("deletedItems", zotero.note(None, "<p>A binned thought.</p>"))
    zotero.put("feedItems", zotero.item("journalArticle", title="From a feed"))
    quoth("add", zotero.folder, zotero.folder.parent)
    assert len(titles(quoth)) == 3
    zotero.put("deletedItems", zotero.pdf)
    assert titles(quoth) == ["Citrus against scurvy", "Note on Lind 2011, Citrus against scurvy"]
    assert not quoth("search", "cured six days", "--json").out.count("cured")
    zotero.put("deletedItems", zotero.paper)
    assert not titles(quoth)
    zotero.db.execute("DELETE FROM deletedItems")
    assert len(titles(quoth)) == 4


def test_zoteros_retraction_marks_the_paper_and_its_highlights(zotero, quoth):
    quoth("add", zotero.folder)
    quoth("What cured scurvy?", "--offline")
    zotero.put("retractedItems", zotero.paper)
    quoth("sync")
    assert "RETRACTED" in quoth("show", "last").out
    shown = quoth("Did sailors regain their strength?", "--offline").out
    assert "the paper’s words, highlighted on p. 4 · RETRACTED" in shown


def test_linked_and_loose_files_are_read(zotero, quoth, vault, tmp_path):
    profile = tmp_path / "home/.zotero/zotero/x.default"
    profile.mkdir(parents=True)
    setting = f'user_pref("extensions.zotero.baseAttachmentPath", "{vault.path}");'
    (profile / "prefs.js").write_text(setting)
    vault("books/b.pdf", pdf(lines("Engines weave patterns.")))
    book = zotero.item("book", title="Notes")
    zotero.put("itemAttachments", zotero.item("attachment"), book, 2, "attachments:books/b.pdf")
    zotero.attach(None, "A leaflet with no record.")
    quoth("add", zotero.folder)
    assert quoth("search", "engines weave", "--json").json[0]["title"] == "Notes"
    assert "leaflet" in quoth("search", "leaflet").out


def test_a_damaged_or_absent_library_drops_nothing(zotero, quoth):
    quoth("add", zotero.folder)
    zotero.db.close()
    (zotero.folder / "zotero.sqlite").write_bytes(b"not a database" * 100)
    assert "damaged" in quoth("sync").out and len(titles(quoth)) == 3
    zotero.folder.rename(zotero.folder.with_name("away"))
    assert "Missing" in quoth("sync").out and len(titles(quoth)) == 3


def test_forgetting_the_folder_forgets_all_of_it_until_it_is_added_again(zotero, quoth):
    quoth("add", zotero.folder)
    assert quoth("forget", zotero.folder, "--yes").status == 0 and not titles(quoth)
    quoth("add", zotero.folder)
    assert len(titles(quoth)) == 3
