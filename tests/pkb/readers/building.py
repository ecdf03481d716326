"""Small files of each format, and reading them as a user's."""

import io
import tempfile
import zipfile
from pathlib import Path

from pkb.readers import read_file

MISREAD = Path(__file__).parents[2] / "fixtures" / "misread"
SAMPLES = Path(__file__).parent / "samples"  # each in several formats, saved by LibreOffice
OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math"'
)


def read(name, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_file(path)


def texts(content):
    return [block.text for block in content.blocks]


def cited(content):
    """Each block's text, with the place that a citation would name."""
    return [(block.text, block.locator.place) for block in content.blocks]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def paragraph(text, extra=""):
    return f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r>{extra}</w:p>'


def docx(body, footnote="", styles="", prologue=""):
    heading = (
        '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    )
    return zipped(
        {
            "word/document.xml": f"{prologue}<w:document {NAMESPACES}>"
            f"<w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {NAMESPACES}>{heading}{styles}</w:styles>",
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
