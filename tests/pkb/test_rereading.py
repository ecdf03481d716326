"""Files that are read a second time: by a newer reader, or by OCR."""

import pytest

from agent import agent
from pkb.readers import ocr
from tests.pkb.readers.test_ocr import recognised
from tests.pkb.readers.test_pdf import PICTURE, lines, pdf

SCAN = pdf(lines("Typed."), [PICTURE], [PICTURE])


def test_a_newer_reader_reads_a_file_again_and_what_was_cited_stays(pkb, vault, quoth):
    pkb.add(vault("a.md", "The tank is 3*4*5 m in size."))
    report = agent.run("What size is the tank?", offline=True)
    pkb.db.rows("UPDATE files SET reader_version = 0")
    pkb.db.rows("UPDATE documents SET title = 'as the old reader had it' WHERE kind = 'file'")
    assert pkb.folders.sync().outdated == 0
    assert [entry.title for entry in pkb.documents.entries(["file"])] == ["a"]
    assert quoth("verify", report.id).status == 0


def test_a_question_waits_for_only_some_of_the_files_that_are_due(pkb, vault):
    for number in range(4):
        vault(f"{number}.txt", f"Filler {number} here. " * 12_000)
    pkb.folders.add([vault.path])
    pkb.db.rows("UPDATE files SET reader_version = 0")
    assert 0 < pkb.folders.sync(hurried=True).outdated < 4
    assert pkb.folders.sync().outdated == 0


def test_without_ocr_add_names_the_unread_pages_and_the_command(quoth, vault, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    shown = " ".join(quoth("add", vault("scan.pdf", SCAN)).out.split())
    assert "pages 2–3" in shown and ocr.INSTALL in shown
    gaps = agent.run("Typed?", with_=vault.path / "scan.pdf", offline=True).report.gaps
    assert "2 scanned pages of scan.pdf could not be read." in gaps


def test_ocr_resumes_where_it_stopped_and_its_quotations_say_so(pkb, vault, monkeypatch):
    read = []

    def recognise(path, page):
        if read == [2]:
            read.append("stopped")
            raise KeyboardInterrupt
        read.append(page)
        return recognised(lines(f"The pond on sheet {page} has newts."))

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognise", recognise)
    file = vault("scan.pdf", SCAN)
    with pytest.raises(KeyboardInterrupt):
        pkb.add(file)
    report = agent.run("Which pond has newts?", with_=file, offline=True).report
    assert read == [2, "stopped", 3]
    assert {c.place for c in report.citations} == {"p. 2, read by OCR", "p. 3, read by OCR"}
