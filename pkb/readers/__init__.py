"""Files and web responses, turned into blocks of text that read well when quoted.

Every function raises `Unreadable` and nothing else, and may be called from several threads.
A format's module is imported when that format is first read, so that importing this is free.
"""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from pkb.content import Block, Content, one_line
from pkb.errors import Unreadable
from pkb.readers.formats import BY_SUFFIX, PACKED, Format, of_file, of_response
from pkb.readers.limits import (
    MAX_BYTES,
    MAX_PDF_PAGES,
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
    check_size,
)
from pkb.report import EXPORT_MARK

__all__ = [
    "MAX_BYTES",
    "MAX_PDF_PAGES",
    "MAX_TEXT_BYTES",
    "MAX_UNPACKED_BYTES",
    "SUFFIXES",
    "read_bytes",
    "read_file",
    "read_markdown",
]

SUFFIXES: frozenset[str] = frozenset(BY_SUFFIX)

_EXPORT = re.compile(rf"\n{EXPORT_MARK}\d+\r?\n")


def read_file(path: Path) -> Content:
    """The content of a file. Its name is its title, unless it has one of its own."""
    named = BY_SUFFIX.get(path.suffix.lower())
    data = _load(path, MAX_BYTES if named is None or named in PACKED else MAX_TEXT_BYTES)
    return _read(data, of_file(data, named), path.stem)


def read_bytes(data: bytes, *, url: str, content_type: str = "") -> Content:
    """The content of a web response. `content_type` is the raw header, and only a hint."""
    check_size(len(data), MAX_BYTES)
    try:
        address = urlsplit(url)
    except ValueError as error:
        raise Unreadable("its address is not valid") from error
    path = PurePosixPath(unquote(address.path))
    format_ = of_response(data, content_type, BY_SUFFIX.get(path.suffix.lower()))
    return _read(data, format_, path.name or address.netloc, url, content_type)


def read_markdown(text: str, title: str) -> Content:
    """The content of a note. `title` is used unless the note has one of its own."""
    from pkb.readers import markdown

    check_size(len(text), MAX_TEXT_BYTES)
    if not one_line(title) and not one_line(text):
        raise Unreadable("it is empty")
    with _parsing("Markdown"):
        return _finished(markdown.read(text), title, is_note=True)


def _load(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("it is a folder")
        if not stat.S_ISREG(status.st_mode):  # a pipe or a device may never end
            raise Unreadable("it is not a regular file")
        check_size(status.st_size, limit)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise Unreadable(f"it cannot be opened ({reason.lower()})") from error


def _read(data: bytes, format_: Format, title: str, url: str = "", header: str = "") -> Content:
    if not data:
        raise Unreadable("it is empty")
    with _parsing(format_):
        if format_ in PACKED:
            content = _read_packed(data, format_, url)
        else:
            content = _read_text(data, format_, url, header)
        return _finished(content, title, is_note=format_ == "Markdown" and not url)


def _read_packed(data: bytes, format_: Format, url: str) -> Content:
    if format_ == "PDF":
        from pkb.readers import pdf

        return pdf.read(data)
    if format_ == "DOCX":
        from pkb.readers import docx

        return docx.read(data, url)
    from pkb.readers import epub

    return epub.read(data, url)


def _read_text(data: bytes, format_: Format, url: str, header: str) -> Content:
    from pkb.readers.encoding import declared_charset, decode

    check_size(len(data), MAX_TEXT_BYTES)
    source = decode(data, declared_charset(header), is_html=format_ == "HTML")
    if not source.strip():
        raise Unreadable("it is empty")
    if _EXPORT.search(source):  # saved into a vault, a model's words would come back as a source
        raise Unreadable("it was written by Quoth, so it is not evidence")
    if format_ == "Markdown":
        from pkb.readers import markdown

        return markdown.read(source, url)
    if format_ == "HTML":
        from pkb.readers import html

        return html.read(source, url)
    from pkb.readers import text

    return text.read(source)


@contextmanager
def _parsing(format_: Format) -> Iterator[None]:
    """Parsers fail on damaged input in more ways than they document."""
    try:
        yield
    except Unreadable:
        raise
    except ImportError as error:
        raise Unreadable(f"the {format_} reader is not installed ({error})") from error
    except MemoryError as error:
        raise Unreadable("it does not fit in memory") from error
    except Exception as error:
        raise Unreadable(f"it is not a valid {format_} file") from error


def _finished(content: Content, fallback_title: str, *, is_note: bool) -> Content:
    title = one_line(content.title) or one_line(fallback_title)
    if not content.blocks and not (is_note and title):
        raise Unreadable("it has no text")
    return replace(content, title=title, blocks=content.blocks or (Block(title, "heading"),))
