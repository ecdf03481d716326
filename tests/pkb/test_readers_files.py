import io
import os
import random
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from pkb.content import Block, Locator
from pkb.errors import Unreadable
from pkb.readers import MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, read_bytes, read_file

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math"'
)


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data)
        return read_file(tmp_path / name)

    return read


def texts(content):
    return [block.text for block in content.blocks]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y, size, text)."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
    ]
    for page in pages:
        ink = "\n".join(f"BT /F {s} Tf {x} {y} Td ({text}) Tj ET" for x, y, s, text in page)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def lines(*rows, x=72, top=700):
    return [(x, top - 12 * n, 10, text) for n, text in enumerate(rows)]


def paragraph(text, extra=""):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r>{extra}</w:p>"


def docx(body, footnote=""):
    return zipped(
        {
            "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/footer1.xml": f"<w:ftr {NAMESPACES}>{paragraph('Draft')}{paragraph('1')}</w:ftr>",
            "word/footnotes.xml": f"<w:footnotes {NAMESPACES}>"
            f'<w:footnote w:id="1">{paragraph(footnote)}</w:footnote></w:footnotes>',
        }
    )


def epub(first="<h1>One</h1><p>Start.</p>", **more):
    chapter = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'.format
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
            "b/p.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<dc:title>Book</dc:title><dc:creator>Ada</dc:creator><dc:date>1843-09-01</dc:date>"
            '<item id="n" href="notes.xhtml" media-type="application/xhtml+xml"/>'
            '<item id="c" href="c%201.xhtml" media-type="application/xhtml+xml"/>'
            '<itemref idref="c"/></package>',
            "b/notes.xhtml": chapter("<aside><p>An endnote.</p></aside>"),
            "b/c 1.xhtml": chapter(first),
            **more,
        }
    )


@pytest.mark.parametrize("name", ["café notes.MD", "a.txt", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them_read_like_clean_ones(read, name, encoding, newline):
    text = "---\ntitle: Café\n---\nZoë’s “naïve” idea — £5.\n\n- one\n- two\n"
    assert read(name, text.replace("\n", newline).encode(encoding)) == read(name, text.encode())


@pytest.mark.parametrize("text", ["é", "20 °C", "½ cup", "你好", "`<meta charset=koi8-r>` café"])
def test_valid_utf8_is_never_garbled(read, text):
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
        ("a.pdf", pdf([]), "a scan needs OCR"),
        ("a.pdf", pdf([], trailer="/Encrypt<</Filter/Standard/V 1/R 2/P -4>>"), "it is encrypted"),
        (
            "a.epub",
            epub(**{"META-INF/encryption.xml": '<CipherReference URI="b/c%201.xhtml"/>'}),
            "it is encrypted",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_true_reason(read, name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read(name, data)


def test_a_path_that_is_no_file_gives_its_reason(tmp_path):
    with pytest.raises(Unreadable, match="no such file"):
        read_file(tmp_path / "gone.md")
    with pytest.raises(Unreadable, match="it is a folder"):
        read_file(tmp_path)


def test_oversized_files_and_zip_bombs_are_refused(read, tmp_path):
    (tmp_path / "big.txt").touch()
    os.truncate(tmp_path / "big.txt", MAX_TEXT_BYTES + 1)
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        read_file(tmp_path / "big.txt")
    with pytest.raises(Unreadable, match="unpacks to more than"):
        read("a.docx", zipped({"word/document.xml": bytes(MAX_UNPACKED_BYTES + 1)}))


def test_pdf_sentences_survive_line_ends_hyphens_footnotes_and_page_breaks(read):
    def furniture(number):
        return [(72, 760, 9, "Annual Report"), (300, 40, 9, str(number))]

    body = lines(
        "A well-known result was confirmed by a second, careful measure-",
        "ment in the winter. Afterwards nobody could doubt that the well-",
        "known result would stand, and so it was sent by the society to",
    )
    first = [*furniture(1), (72, 725, 16, "Findings"), *body, (72, 90, 7, "1 A footnote.")]
    second = furniture(2) + lines("London for printing. Then the committee went home for a year.")
    assert read("a.pdf", pdf(first, second)).blocks == (
        Block("Findings", "heading", Locator(1)),
        Block(
            "A well-known result was confirmed by a second, careful measurement in the winter. "
            "Afterwards nobody could doubt that the well-known result would stand, and so it was "
            "sent by the society to London for printing.",
            locator=Locator(1),
        ),
        Block("Then the committee went home for a year.", locator=Locator(2)),
        Block("1 A footnote.", locator=Locator(1)),
    )


def test_pdf_rows_keep_their_header_and_exponents_stay_raised(read):
    table = [("Name", "Town", "Born"), ("Ada", "London", "1815"), ("Charles", "", "1791")]
    cells = [
        (72 + 120 * column, 600 - 14 * row, 10, text)
        for row, values in enumerate(table)
        for column, text in enumerate(values)
    ]
    power = [(72, 700, 10, "It has 10"), (126, 704, 7, "6"), (136, 700, 10, "small parts.")]
    assert texts(read("a.pdf", pdf(power + cells))) == [
        "It has 10⁶ small parts.",
        "Name: Ada; Town: London; Born: 1815",
        "Name: Charles; Born: 1791",
    ]


def test_pdfs_are_known_by_their_bytes_and_can_be_read_from_many_threads():
    def fetch(number):
        data = pdf(lines(f"This is report {number}."))
        return texts(read_bytes(data, url="https://example.org/get", content_type="text/html"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fetch, range(64))) == [[f"This is report {n}."] for n in range(64)]


def test_a_word_file_loses_no_heading_footnote_table_or_equation(read):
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


def test_a_book_is_read_in_order_with_its_notes(read):
    claim = '<p>A claim.<a epub:type="noteref" href="notes.xhtml#1">1</a></p>'
    content = read("a.epub", epub(f'<h1>One</h1><a id="start"/>{claim}'))
    assert (content.title, content.author, content.published) == ("Book", "Ada", "1843-09-01")
    assert texts(content) == ["One", "A claim.", "An endnote."]


@pytest.mark.parametrize("suffix", ["pdf", "docx", "epub"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, suffix):
    whole = {"pdf": pdf(lines("Some text.")), "docx": docx(paragraph("Text.")), "epub": epub()}
    rng = random.Random(0)
    for _ in range(60):
        data = bytearray(whole[suffix])
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(Unreadable):
            assert read(f"a.{suffix}", bytes(data)).blocks


def test_importing_the_readers_loads_no_parser():
    parsers = {"lxml", "mammoth", "pypdfium2", "pyromark", "trafilatura", "turbohtml", "yaml"}
    check = f"import sys, pkb.readers; assert not {parsers} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[2])


def test_colour_codes_from_a_terminal_are_dropped(read):
    assert texts(read("log.txt", b"\x1b[32mAll passed.\x1b[0m")) == ["All passed."]
