"""Which format some bytes are in. Names and headers are often wrong, so the bytes come first."""

import io
import re

from pkb.errors import Unreadable
from pkb.readers import formats
from pkb.readers.formats import HTML, IMAGE, JATS, MARKDOWN, PDF, TEXT, Format

_HEAD = 2048
_PDF = re.compile(rb"(?:\A\W*|[\r\n])%PDF-\d")
_ZIP = b"PK\x03\x04"
_ZIP_MEMBERS = {
    "META-INF/container.xml": formats.EPUB,
    "word/document": formats.DOCX,
    "ppt/presentation.xml": formats.PPTX,
    "xl/workbook.xml": formats.XLSX,
}
_ODF_TYPES = {b"text": formats.ODT, b"presentation": formats.ODP, b"spreadsheet": formats.ODS}
_OLE = b"\xd0\xcf\x11\xe0"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0", re.DOTALL)
_REFUSED = {
    "it is an image": re.compile(
        rb"(?s)GIF8[79]a|\0...ftyp(?:avif|heic)|(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE svg|<svg\b)"
    ),
    "it is audio or video": re.compile(
        rb"(?s)ID3[\2-\4]|OggS\0|fLaC\0|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1aE\xdf"
    ),
    "it is a compressed archive": re.compile(
        rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|\x28\xb5\x2f\xfd"
    ),
}
_PROLOGUE = rb"[\s\xef\xbb\xbf\xfe\xff]*(?><\?[^>]*>\s*|<!--.*?-->\s*)*"
_PAGE = re.compile(_PROLOGUE + rb"<(?:!doctype\s+html|html|head|body)\b", re.I | re.DOTALL)
_ARTICLE = re.compile(
    _PROLOGUE + rb"<(?:!DOCTYPE (?:article\s+PUBLIC\s+.-//NLM|pmc-articleset)|pmc-articleset"
    rb"|article\b[^>]*>\s*<(?:front|processing-meta)\b)",
    re.DOTALL,
)
_TAG = re.compile(rb"</(?:p|div|a|h\d|title|td|li|span|script|b|pre)>|<(?:p|br|meta)\b", re.I)
_MARKDOWN = re.compile(rb"\A---\r?\n\w+:|^#{1,6} \S|^```|\]\(https?://", re.MULTILINE)
# Programs that "export to Word" or "to Excel" often write a web page under such a name.
_MAY_BE_PAGES = (formats.DOC, formats.XLS)


def of_file(data: bytes, named: Format | None) -> Format:
    """The format of a file whose suffix says `named`."""
    if found := _by_signature(data, named):
        return found
    head = _ascii_head(data)
    if named in _MAY_BE_PAGES and head.lstrip().startswith(b"<") and _TAG.search(head):
        return HTML
    if named not in (MARKDOWN, TEXT) and _PAGE.match(head):
        if named and not named.is_text and named not in _MAY_BE_PAGES:
            raise Unreadable(f"it is a web page, not a valid {named.name} file")
        return HTML
    return named or TEXT


def of_response(data: bytes, content_type: str, named: Format | None) -> Format:
    """The format of a web response whose address ends in the suffix of `named`."""
    found = _by_signature(data, named)
    if found is IMAGE:
        raise Unreadable("it is an image")
    if found:
        return found
    head = _ascii_head(data)
    media_type = content_type.partition(";")[0].strip().lower()
    if _PAGE.match(head):
        return HTML
    if _ARTICLE.match(head):
        return JATS
    if "markdown" in media_type:
        return MARKDOWN
    if "html" in media_type and (b"<" in head or not head.strip()):
        return HTML
    if stated := formats.BY_MEDIA_TYPE.get(media_type):
        return stated
    if named and named.media_types:
        return named
    if named is MARKDOWN or _MARKDOWN.search(head):
        return MARKDOWN
    if _TAG.search(head) and (media_type != "text/plain" or head.lstrip().startswith(b"<")):
        return HTML
    return PDF if media_type == "application/pdf" else TEXT


def _ascii_head(data: bytes) -> bytes:
    """The first bytes, with markup in UTF-16 spelled as in every other encoding."""
    return data[:_HEAD].replace(b"\0", b"")


def _by_signature(data: bytes, named: Format | None) -> Format | None:
    # A PDF may have junk before its header, but so does a note about PDFs.
    header = b"%PDF-" in data[:1024] and _PDF.search(data, 0, 1024)
    if header and (header.start() == 0 or (named is not MARKDOWN and b"%%EOF" in data[-1024:])):
        return PDF
    if data.startswith(_ZIP):
        return _of_zip(data, named)
    if data.startswith(_OLE):
        return _of_ole(data)
    if data.startswith(b"{\\rtf"):
        return formats.RTF
    if _IMAGE.match(data):
        return IMAGE
    for reason, signature in _REFUSED.items():
        if signature.match(data) and not (named is MARKDOWN and data[:1] == b"<"):
            raise Unreadable(reason)
    return None


def _of_zip(data: bytes, named: Format | None) -> Format:
    import zipfile

    if odf := re.search(rb"mimetypeapplication/vnd.oasis.opendocument.([a-z]+)", data[:_HEAD]):
        found = _ODF_TYPES.get(odf[1])
    else:
        try:
            names = zipfile.ZipFile(io.BytesIO(data)).namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise Unreadable("it is a zip archive that is damaged or cut short") from error
        members = (start for name in names for start in _ZIP_MEMBERS if name.startswith(start))
        found = _ZIP_MEMBERS.get(next(members, ""))
    if found := found or (named if named and not named.is_text else None):
        return found
    raise Unreadable("it is a zip archive, but not a document")


def _of_ole(data: bytes) -> Format:
    import anydoc

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("it is encrypted")
    if found := {"doc": formats.DOC, "xlsx": formats.XLS}.get(str(anydoc.format_from_bytes(data))):
        return found
    raise Unreadable("it is in an old Office format other than DOC or XLS (save it in a newer one)")
