import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pkb.content import Reader
from pkb.errors import Unreadable
from pkb.readers import (
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
    SUFFIXES,
    read_bytes,
    read_file,
    reader_for,
)
from tests.pkb.readers.building import MISREAD, SAMPLES, docx, epub, paragraph, read, texts, zipped


@pytest.mark.parametrize("name", ["café notes.MD", "a.txt", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them_read_like_clean_ones(name, encoding, newline):
    text = "---\ntitle: Café\n---\nZoë’s “naïve” idea — £5.\n\n- one\n- two\n"
    assert read(name, text.replace("\n", newline).encode(encoding)) == read(name, text.encode())


@pytest.mark.parametrize("text", ["é", "20 °C", "½ cup", "你好", "`<meta charset=koi8-r>` café"])
def test_valid_utf8_is_never_garbled(text):
    assert texts(read("a.md", text.encode())) == [text]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.md", b"", "it is empty"),
        ("a.md", b"\xef\xbb\xbf \r\n", "it is empty"),
        ("a.txt", bytes(range(256)), "it is binary data"),
        ("a.docx", b"words", "it is not a valid DOCX file"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "it is encrypted"),
        ("a.epub", zipped({"a": "b"}), "it is not a valid EPUB file"),
        ("a.pdf", b"%PDF-1.4 cut short", "it is not a valid PDF file"),
        ("a.pdf", b"<html><p>Please log in.</p></html>", "it is a web page"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(40), "needs OCR"),
        ("a.xlsx", zipped({"a": "b"})[:40], "damaged or cut short"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "it is encrypted"),
        ("a.xml", b"<project><name>x</name></project>", "not a JATS article"),
        ("a.csv", b'a,b\n"open,1\nc,2\n', "line 2 opens a quotation mark"),
        ("a.eml", b"Only words.", "it has no mail headers"),
        ("a.srt", b"Only words.", "it has no timed lines"),
        ("a.ipynb", b"{", "it is not a valid notebook file"),
        ("a.md", b"Intro.\n\n<!-- quoth 1\n{}\n-->\n", "it was written by Quoth"),
        ("a.html", b"<p>Intro.</p>\n<!-- quoth 2\r\n-->", "it was written by Quoth"),
        (
            "a.epub",
            epub(**{"META-INF/encryption.xml": '<CipherReference URI="b/c%201.xhtml"/>'}),
            "it is encrypted",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_true_reason(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read(name, data)


def test_a_path_that_is_no_file_gives_its_reason(tmp_path):
    with pytest.raises(Unreadable, match="no such file"):
        read_file(tmp_path / "gone.md")
    with pytest.raises(Unreadable, match="it is a folder"):
        read_file(tmp_path)


def test_oversized_files_and_zip_bombs_are_refused(tmp_path):
    (tmp_path / "big.txt").touch()
    os.truncate(tmp_path / "big.txt", MAX_TEXT_BYTES + 1)
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        read_file(tmp_path / "big.txt")
    with pytest.raises(Unreadable, match="unpacks to more than"):
        read("a.docx", zipped({"word/document.xml": bytes(MAX_UNPACKED_BYTES + 1)}))


def test_a_word_file_loses_no_heading_footnote_table_or_equation():
    def row(*cells):
        return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"

    square = "<m:sSup><m:e><m:t>x</m:t></m:e><m:sup><m:t>2</m:t></m:sup></m:sSup>"
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Life</w:t></w:r></w:p>'
        + paragraph("A claim.", '<w:r><w:footnoteReference w:id="1"/></w:r>')
        + f"<w:tbl>{row('Name', 'Born')}{row('Ada', '1815')}</w:tbl>"
        + paragraph("Area ", f"<m:oMath>{square}</m:oMath>")
    )
    content = read("a.docx", docx(body, "The proof."))
    assert texts(content) == [
        "Life",
        "A claim.",
        "Name: Ada; Born: 1815",
        "Area x^2",
        "The proof.",
        "Draft",
    ]
    assert content.blocks[1].locator.place == "Life"


def test_a_book_is_read_in_order_with_its_notes():
    claim = '<p>A claim.<a epub:type="noteref" href="notes.xhtml#1">1</a></p>'
    content = read("a.epub", epub(f'<h1>One</h1><a id="start"/>{claim}'))
    assert (content.title, content.author, content.published) == ("Book", "Ada", "1843-09-01")
    assert texts(content) == ["One", "A claim.", "An endnote."]


@pytest.mark.parametrize("name", ["a.epub", *sorted(path.name for path in SAMPLES.iterdir())])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name):
    whole = epub() if name == "a.epub" else (SAMPLES / name).read_bytes()
    rng = random.Random(0)
    for _ in range(20):
        data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(Unreadable):
            assert read(name, bytes(data)).blocks


def test_importing_the_readers_loads_no_parser():
    parsers = {
        "anydoc",
        "docutils",
        "lxml",
        "pypdfium2",
        "pyromark",
        "trafilatura",
        "turbohtml",
        "yaml",
    }
    use = "import sys, pkb.readers; pkb.readers.reader_for('a.doc')"
    check = f"{use}; assert not {parsers} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[3])


def test_colour_codes_from_a_terminal_are_dropped():
    assert texts(read("log.txt", b"\x1b[32mAll passed.\x1b[0m")) == ["All passed."]


def test_a_books_style_sheet_can_strike_text_out():
    link = '<link rel="stylesheet" href="look.css"/>'
    sheet = {"b/look.css": ".old { text-decoration: line-through }"}
    content = read("a.epub", epub(f'{link}<p>On <span class="old">Monday</span>.</p>', **sheet))
    assert texts(content)[0] == "On [struck out: Monday]."


def test_a_name_tells_its_reader_and_the_content_says_which_read_it():
    assert all(reader_for(f"a{suffix}") for suffix in SUFFIXES)
    assert reader_for("notes.v2/Plan.MD") == read("a.md", "Text.").reader == Reader("Markdown", 1)
    assert reader_for("a.zip") is reader_for("md") is None


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_an_office_file_is_known_by_its_bytes(path):
    served = read_bytes(path.read_bytes(), url="https://example.org/get", content_type="text/html")
    assert (served.reader, served.blocks) == (reader_for(path.name), read_file(path).blocks)


def test_a_page_saved_under_excels_name_is_read():
    assert texts(read("a.xls", "<table><tr><td>Rent</td><td>860</td></tr></table>")) == [
        "Rent: 860"
    ]


def test_a_reference_list_is_marked_and_the_finding_is_not():
    roles = [block.locator.role for block in read_file(MISREAD / "study.md").blocks]
    assert roles == ["", "", *["references"] * 4]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.rst",
            "Seen.\n\n.. include:: @\n\n.. raw:: html\n   :file: @\n\n.. csv-table::\n   :file: @",
        ),
        ("a.tex", r"Seen. \input{@} \include{@}"),
        ("a.org", 'Seen.\n\n#+INCLUDE: "@"'),
        (
            "a.nxml",
            '<!DOCTYPE article [<!ENTITY x SYSTEM "@">]>'
            "<article><front/><body><p>Seen.</p><p>&x;</p></body></article>",
        ),
    ],
)
def test_no_file_can_have_another_read(tmp_path, name, source):
    (tmp_path / "other.txt").write_text("private")
    found = texts(read(name, source.replace("@", str(tmp_path / "other.txt"))))
    assert found[0] == "Seen." and "private" not in "".join(found)


def test_no_word_file_can_have_another_read(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    prologue = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{tmp_path / "other.txt"}">]>'
    found = texts(read("a.docx", docx(paragraph("Seen.") + paragraph("&x;"), prologue=prologue)))
    assert found[0] == "Seen." and "private" not in "".join(found)
