"""Reading .bib, .ris and CSL-JSON files, following them, and writing references."""

import json
import random
import shutil
import subprocess

import pytest

from pkb.content import one_line
from tests.pkb.readers.test_pdf import lines, pdf

PDF = pdf(lines("Citrus fruit cured scurvy in six days."))
BIB = r"""% Encoding: UTF-8
@string{jnm = "Journal of Naval"}
@Article{Lind:2011,
  author = {Lind, James and Sz{\'e}kelyhidi, L{\'a}szl{\'o} and {Food and Drug Board}},
  title = "Citrus \& {DNA}: a 50% cure",
  journal = jnm # { Medicine},
  year = 2011, month = mar,
  doi = {https://doi.org/10.1234/JNM\_45},
  keywords = {scurvy, trials},
  file = {Full Text:files/lind.pdf:application/pdf},
}
@book{byron, editor = {Ada Byron}, title = {Notes}, date = {1843}, abstract = {Engines weave.}}
"""
RIS = """TY  - JOUR
ID  - Lind:2011
AU  - Lind, James
AU  - Székelyhidi, László
AU  - Food and Drug Board,
TI  - Citrus & DNA:
  a 50% cure
T2  - Journal of Naval Medicine
PY  - 2011/03//
DO  - 10.1234/jnm_45
KW  - scurvy
L1  - files/lind.pdf
ER  -

TY  - BOOK
ID  - byron
ED  - Byron, Ada
TI  - Notes
PY  - 1843
AB  - Engines weave.
ER  -
"""
AUTHORS = [
    {"family": "Lind", "given": "James"},
    {"family": "Székelyhidi", "given": "László"},
    {"literal": "Food and Drug Board"},
]
LIND = {
    "id": "Lind:2011",
    "type": "article-journal",
    "author": AUTHORS,
    "title": "Citrus & DNA: a 50% cure",
    "container-title": "Journal of Naval Medicine",
    "issued": {"date-parts": [[2011]]},
    "DOI": "10.1234/jnm_45",
}
BYRON = {
    "id": "byron",
    "type": "book",
    "title": "Notes",
    "issued": {"raw": "1843"},
    "abstract": "Engines weave.",
}
CSL = json.dumps([LIND | {"file": "files/lind.pdf", "keyword": "scurvy"}, BYRON], indent=1)
FILES = {"refs.bib": BIB, "refs.ris": RIS, "refs.json": CSL}


@pytest.fixture
def add(vault, quoth):
    vault("files/lind.pdf", PDF)
    return lambda name, text: quoth("add", vault(name, text), "--json").json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FILES)
def test_an_entry_gives_its_metadata_and_key_to_its_pdf(add, quoth, cited, name, encoding):
    changes = add(name, FILES[name].replace("\n", "\r\n").encode(encoding))
    assert len(changes["added"]) == 2 and not changes["warnings"]
    assert cited("--tag", "scurvy") == {"Lind:2011": LIND | {"citation-key": "Lind:2011"}}
    assert "— Lind et al. 2011, p. 1" in quoth("What cured scurvy?", "--offline").out
    assert "abstract only" in quoth("Do engines weave?", "--offline").out


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("refs.bib", "trials},", "trials}"),
        ("refs.bib", "2011, month", "2011 month"),
        ("refs.bib", "trials}", "trials"),
        ("refs.bib", "pdf},\n}", "pdf},"),
        ("refs.bib", "  year =", "  stray words\n  year ="),
        ("refs.ris", "ER  -\n\n", ""),
        ("refs.ris", "TY  - JOUR\n", ""),
    ],
)
def test_a_broken_entry_is_reported_and_saved(add, cited, pkb, name, old, new):
    [(entry, warning)] = add(name, FILES[name].replace(old, new))["warnings"].items()
    assert entry.endswith("#Lind:2011") and "on line" in warning
    found = cited()
    assert found.keys() == {"Lind:2011", "byron"} and found["Lind:2011"]["author"] == AUTHORS
    assert found["Lind:2011"]["issued"] == LIND["issued"]
    assert "six days" in pkb.documents[pkb.documents.identify("Lind:2011")].text


def test_a_file_that_went_through_a_word_processor_or_a_spreadsheet_reads_the_same(add, cited):
    add("a.ris", RIS.replace("AU  - Sz", "AU\xa0 – Sz"))
    add("b.json", json.dumps([BYRON | {"id": "b", "issued": {"date-parts": [[1850.0]]}}]))
    assert cited()["Lind:2011"]["author"] == AUTHORS
    assert cited("b")["b"]["issued"] == {"date-parts": [[1850]]}


def test_the_sound_entries_of_broken_json_are_kept(add, cited):
    changes = add("refs.json", CSL.replace('"article-journal",', '"article-journal"'))
    assert "not valid JSON" in changes["skipped"].popitem()[1] and list(cited()) == ["byron"]


def test_other_json_is_no_bibliography_and_an_empty_one_is_named(add, cited):
    assert add("settings.json", '{"title": "A", "colour": "red"}')["added"] and not cited()
    assert list(add("refs.bib", "Dear diary")["skipped"].values()) == ["it has no entries"]


def test_two_entries_with_one_key_are_both_kept(add, cited):
    assert add("refs.bib", "@misc{a, title={One}}\n@misc{a, title={Two}}")["warnings"]
    assert {key: item["title"] for key, item in cited().items()} == {"a": "One", "a-2": "Two"}


@pytest.mark.parametrize(
    "written",
    [
        "files/lind.pdf",
        ":files/lind.pdf:PDF",
        r"Snapshot:a.html:text/html;PDF:C\:\\Users\\ada\\files\\lind.pdf:application/pdf",
        r":C$\backslash$:/Users/ada/files/lind.pdf:pdf",
        r"C:\Users\ada\files\lind.pdf",
        "file://{folder}/files/lind.pdf",
        "Full Text:{folder}/files/lind.pdf:application/pdf",
    ],
)
def test_a_file_is_found_as_each_manager_writes_it(add, vault, written):
    written = written.replace("{folder}", str(vault.path))
    changes = add("refs.bib", f"@misc{{a, title={{A}}, file={{{written}}}}}")
    assert changes["added"] == [str(vault.path / "files/lind.pdf")]


def test_a_bibliography_cannot_bring_in_anything_but_papers(add, vault, quoth):
    (vault.path / "link.pdf").symlink_to(vault("diary.txt", "The code is 1111."))
    add("refs.bib", "@misc{a, title={A}, file={diary.txt;link.pdf}}")
    assert "1111" not in quoth("search", "1111").out
    assert [entry["title"] for entry in quoth("list", "--json").json] == ["A"]


def test_sync_follows_the_entries_and_their_files(add, vault, quoth, cited):
    def sync(text=None):
        if text is not None:
            vault("refs.bib", text)
        changes = quoth("sync", "--json").json
        return {
            kind: len(changes[kind]) for kind in ("added", "updated", "removed") if changes[kind]
        }

    add("refs.bib", BIB)
    assert sync() == {}
    assert sync(BIB.replace("Lind:2011", "lind")) == {"updated": 1} and "lind" in cited()
    (vault.path / "files/lind.pdf").unlink()
    assert sync() == {"added": 1, "removed": 1} and "lind" in cited()
    vault("files/lind.pdf", PDF)
    assert sync() == {"added": 1, "removed": 1}
    assert sync("not a bibliography") == {} and len(cited()) == 2
    assert sync(BIB[BIB.index("@book") :]) == {"removed": 1} and list(cited()) == ["byron"]
    vault.path.rename(away := vault.path.with_name("away"))
    assert sync() == {} and list(cited()) == ["byron"]
    away.rename(vault.path)
    (vault.path / "refs.bib").unlink()
    assert sync() == {"removed": 1}


def test_a_pdf_in_an_added_folder_outlives_its_entry(add, vault, quoth):
    quoth("add", vault.path)
    add("refs.bib", BIB)
    assert len(quoth("list", "--in", vault.path / "refs.bib", "--json").json) == 2
    vault("refs.bib", "")
    quoth("sync")
    assert [entry["title"] for entry in quoth("list", "--json").json] == ["lind"]


def test_a_forgotten_entry_stays_out(add, vault, quoth, cited, pkb):
    add("refs.bib", BIB)
    for key in ("byron", "Lind:2011"):
        assert quoth("forget", key, "--yes").status == 0
    vault("refs.bib", BIB.replace("1843", "1844").replace("2011,\n", "2011 ,\n"))
    assert not cited() and b"Engines weave" not in pkb.path.read_bytes()


def test_a_bibliography_is_forgotten_whole_until_it_is_added_again(add, vault, quoth, cited):
    add("refs.bib", BIB)
    assert quoth("forget", vault.path / "refs.bib", "--yes").status == 0 and not cited()
    add("refs.bib", BIB)
    assert len(cited()) == 2 and "six days" in quoth("show", "Lind:2011").out


def test_an_export_still_verifies_after_its_entry_is_edited(add, vault, quoth, tmp_path):
    add("refs.bib", BIB)
    quoth("Do engines weave?", "--offline", "--out", path := tmp_path / "r.md")
    assert str(vault.path) not in path.read_text()
    vault("refs.bib", BIB.replace("1843", "1844"))
    quoth("sync")
    assert quoth("verify", path).status == 0 and quoth("verify", "--live").status == 0


def test_a_fetched_paper_is_cited_once_and_by_the_users_key(lind, add, quoth, cited):
    quoth("Does citrus fruit cure scurvy?", "--papers")
    add("refs.bib", f"@article{{mine, title={{{lind.title}}}, doi={{{lind.doi}}}}}")
    assert list(cited("last")) == list(cited()) == ["mine"]
    assert cited()["mine"]["author"][0]["family"] == "Lind"


def test_a_web_page_is_cited_with_its_address_and_a_note_not_at_all(bridge, quoth, cited):
    quoth("When did the Arden Bridge open?")
    quoth("note", "Toll", "It is 4 crowns.")
    [page] = cited("last", "Toll").values()
    assert (page["type"], page["URL"]) == ("webpage", bridge) and "accessed" in page
    assert not cited() and quoth("cite", "d99").status == 2


def awkward(rng):
    pieces = [*'{}\\%&#$_~^@,="<é漢', " and ", "\\input{x}", "\nER  - \n", "@misc{y,", "word "]
    return one_line("A" + "".join(rng.choices(pieces, k=8)) + "z")


@pytest.mark.parametrize(
    ("format", "name"), [("bibtex", "b.bib"), ("ris", "b.ris"), ("csl", "b.json")]
)
def test_any_text_comes_back_as_it_was_written(add, vault, quoth, cited, tmp_path, format, name):
    rng = random.Random(1)
    names = [
        [{"literal": awkward(rng)}, {"family": "de la Mare", "given": "W."}] for _ in range(30)
    ]
    add(
        "a.json",
        json.dumps(
            [
                LIND | {"id": f"k{n}", "DOI": "", "title": awkward(rng), "author": author}
                for n, author in enumerate(names)
            ]
        ),
    )
    written, other = quoth("cite", "--as", format).out, ("--db", tmp_path / "other.db")
    quoth("add", vault(name, written), *other)
    assert cited(*other) == cited() and len(cited()) == 30
    if format == "bibtex" and shutil.which("bibtex"):
        vault("b.aux", "\\citation{*}\n\\bibstyle{plain}\n\\bibdata{b}\n")
        run = subprocess.run(["bibtex", "b"], cwd=vault.path, capture_output=True, errors="replace")
        assert run.returncode == 0 and "Warning" not in run.stdout, run.stdout
        assert (vault.path / "b.bbl").read_bytes().count(b"\\bibitem") == 30


def test_a_bibliography_in_an_added_folder_is_passed_over_as_one(vault, quoth):
    path = vault("refs.bib", BIB)
    assert quoth("add", vault.path, "--json").json["passed_over"] == {str(path): "a bibliography"}
