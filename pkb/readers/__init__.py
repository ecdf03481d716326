"""Files and web responses, turned into blocks of text that read well when quoted.

Every function raises `Unreadable` and nothing else, and may be called from several threads.
A format's module is imported when that format is first read, so that importing this is free.
"""

import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from types import MappingProxyType
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from pkb.content import Block, Content, Locator, Reader, one_line
from pkb.errors import Unreadable
from pkb.readers.detection import of_file, of_response
from pkb.readers.formats import BY_SUFFIX, HTML, IMAGE, MARKDOWN, PDF, Format, named_by
from pkb.readers.limits import (
    MAX_BYTES,
    MAX_PDF_PAGES,
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
    check_size,
)
from pkb.report import CSV_MARK, EXPORT_MARK

__all__ = [
    "MAX_BYTES",
    "MAX_PDF_PAGES",
    "MAX_TEXT_BYTES",
    "MAX_UNPACKED_BYTES",
    "SUFFIXES",
    "read_bytes",
    "read_file",
    "read_markdown",
    "reader_for",
]

SUFFIXES: frozenset[str] = frozenset(BY_SUFFIX)

_EXPORT = re.compile(rf"\n{EXPORT_MARK}\d+\r?\n|\A.*\(page\)\"?[,;\t]\"?{CSV_MARK}\b")


def reader_for(name: str) -> Reader | None:
    """The reader that a file name's suffix calls for. The file's bytes may overrule it."""
    format_ = named_by(name)
    return format_.reader if format_ else None


def read_file(path: Path, *, recognised: Mapping[int, str] = MappingProxyType({})) -> Content:
    """The content of a file. Its name is its title, unless it has one of its own.

    `recognised` is the text that OCR has found, by physical page.
    """
    named = named_by(path.name)
    data = _load(path, named.max_bytes if named else MAX_BYTES)
    return _read(data, of_file(data, named), path.stem, recognised=recognised)


def read_bytes(data: bytes, *, url: str, content_type: str = "") -> Content:
    """The content of a web response. `content_type` is the raw header, and only a hint."""
    check_size(len(data), MAX_BYTES)
    try:
        address = urlsplit(url)
    except ValueError as error:
        raise Unreadable("its address is not valid") from error
    path = PurePosixPath(unquote(address.path))
    format_ = of_response(data, content_type, named_by(path.name))
    return _read(data, format_, path.name or address.netloc, url, content_type)


def read_markdown(text: str, title: str) -> Content:
    """The content of a note. `title` is used unless the note has one of its own."""
    from pkb.readers.markup import markdown

    check_size(len(text), MAX_TEXT_BYTES)
    if not one_line(title) and not one_line(text):
        raise Unreadable("it is empty")
    with _parsing(MARKDOWN):
        return _finished(markdown.read(text), MARKDOWN, title)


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


def _read(
    data: bytes,
    format_: Format,
    title: str,
    url: str = "",
    header: str = "",
    recognised: Mapping[int, str] = MappingProxyType({}),
) -> Content:
    if not data:
        raise Unreadable("it is empty")
    if format_ is IMAGE and url:
        raise Unreadable("it is an image")
    check_size(len(data), format_.max_bytes)
    with _parsing(format_):
        module = import_module(f"{__name__}.{format_.module}")
        source = _text(data, format_, header) if format_.is_text else data
        content: Content
        if format_ in (PDF, IMAGE):
            content = (module.read if format_ is PDF else module.read_image)(data, recognised)
        else:
            content = module.read(source, url) if format_ is HTML else module.read(source)
        return _finished(content, format_, title, url)


def _text(data: bytes, format_: Format, header: str) -> str:
    from pkb.readers.encoding import declared_charset, decode

    source = decode(data, declared_charset(header), is_html=format_ is HTML)
    if not source.strip():
        raise Unreadable("it is empty")
    if _EXPORT.search(source):  # saved into a vault, a model's words would come back as a source
        raise Unreadable("it was written by Quoth, so it is not evidence")
    return source


@contextmanager
def _parsing(format_: Format) -> Iterator[None]:
    """Parsers fail on damaged input in more ways than they document."""
    try:
        yield
    except Unreadable:
        raise
    except ImportError as error:
        raise Unreadable(f"the {format_.name} reader is not installed ({error})") from error
    except MemoryError as error:
        raise Unreadable("it does not fit in memory") from error
    except RecursionError as error:
        raise Unreadable("it is nested too deeply") from error
    except Exception as error:
        raise Unreadable(f"it is not a valid {format_.name} file") from error


def _finished(content: Content, format_: Format, fallback_title: str, url: str = "") -> Content:
    title = one_line(content.title) or one_line(fallback_title)
    is_note = format_ is MARKDOWN and not url
    if not content.blocks and not (is_note and title):
        raise Unreadable("it has no text")
    return replace(
        content,
        title=title,
        blocks=content.blocks or (Block(title, "heading", Locator(headings=(title,))),),
        links=_web_links(content.links, url),
        reader=format_.reader,
    )


def _web_links(links: tuple[tuple[str, str], ...], page_url: str) -> tuple[tuple[str, str], ...]:
    """Readers give addresses as written. These are the ones of other web pages, in full, once."""
    found: dict[str, str] = {}
    for text, written in links:
        try:
            url = urljoin(page_url, written)
            address = urlsplit(url)
        except ValueError:
            continue
        is_web = address.scheme in ("http", "https") and address.hostname
        if is_web and urldefrag(url).url != page_url.partition("#")[0]:
            found.setdefault(url, text)
    return tuple((text, url) for url, text in found.items())
