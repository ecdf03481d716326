"""Which format some bytes are in. Names and headers are often wrong, so the bytes come first."""

import re
from typing import Literal

from pkb.errors import Unreadable

Format = Literal["Markdown", "text", "HTML", "PDF", "DOCX", "EPUB"]

PACKED: frozenset[Format] = frozenset({"PDF", "DOCX", "EPUB"})
BY_SUFFIX: dict[str, Format] = {
    ".md": "Markdown",
    ".markdown": "Markdown",
    ".mdown": "Markdown",
    ".txt": "text",
    ".text": "text",
    ".html": "HTML",
    ".htm": "HTML",
    ".xhtml": "HTML",
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".epub": "EPUB",
}

_HEAD = 2048
_PDF = re.compile(rb"(?:\A\W*|[\r\n])%PDF-\d")
_ZIP = b"PK\x03\x04"
_OFFICE = b"\xd0\xcf\x11\xe0"
_REFUSED = {
    "it is an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*"
    rb"|\0...ftyp(?:avif|heic)|(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE svg|<svg\b)",
    "it is audio or video": rb"ID3[\2-\4]|OggS\0|fLaC\0|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1aE\xdf",
    "it is a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "it is an RTF file (save it as DOCX first)": rb"\{\\rtf",
}
_PAGE = re.compile(
    rb"[\s\xef\xbb\xbf\xfe\xff]*(?:<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*"
    rb"<(?:!doctype\s+html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(rb"</(?:p|div|a|h\d|title|td|li|span|script|b|pre)>|<(?:p|br|meta)\b", re.I)
_MARKDOWN = re.compile(rb"\A---\r?\n\w+:|^#{1,6} \S|^```|\]\(https?://", re.MULTILINE)


def of_file(data: bytes, named: Format | None) -> Format:
    """The format of a file whose suffix says `named`."""
    if found := _by_signature(data, named):
        return found
    if named not in ("Markdown", "text") and _PAGE.match(_ascii_head(data)):
        if named in PACKED:
            raise Unreadable(f"it is a web page, not a valid {named} file")
        return "HTML"
    return named or "text"


def of_response(data: bytes, content_type: str, named: Format | None) -> Format:
    """The format of a web response whose address ends in the suffix of `named`."""
    if found := _by_signature(data, named):
        return found
    head = _ascii_head(data)
    media_type = content_type.partition(";")[0].strip().lower()
    if _PAGE.match(head):
        return "HTML"
    if "markdown" in media_type:
        return "Markdown"
    if "html" in media_type and (b"<" in head or not head.strip()):
        return "HTML"
    if named == "Markdown" or _MARKDOWN.search(head):
        return "Markdown"
    if _TAG.search(head) and (media_type != "text/plain" or head.lstrip().startswith(b"<")):
        return "HTML"
    return "PDF" if media_type == "application/pdf" else "text"


def _ascii_head(data: bytes) -> bytes:
    """The first bytes, with markup in UTF-16 spelled as in every other encoding."""
    return data[:_HEAD].replace(b"\0", b"")


def _by_signature(data: bytes, named: Format | None) -> Format | None:
    # A PDF may have junk before its header, but so does a note about PDFs.
    header = _PDF.search(data, 0, 1024)
    if header and (header.start() == 0 or (named != "Markdown" and b"%%EOF" in data[-1024:])):
        return "PDF"
    if data.startswith(_ZIP):
        # A zip file holds its members' names uncompressed.
        if b"META-INF/container.xml" in data:
            return "EPUB"
        if b"word/document" in data:
            return "DOCX"
        if named in PACKED:
            return named
        raise Unreadable("it is a zip archive, but neither DOCX nor EPUB")
    if data.startswith(_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("it is encrypted")
        raise Unreadable("it is in an old Office format (save it as DOCX first)")
    for reason, signature in _REFUSED.items():
        if re.match(signature, data, re.DOTALL) and not (named == "Markdown" and data[:1] == b"<"):
            raise Unreadable(reason)
    return None
