"""The zip file around an EPUB or an office document."""

import io
import posixpath
import zipfile
from collections.abc import Iterable
from urllib.parse import unquote

from lxml import etree

from pkb.errors import Unreadable
from pkb.readers.limits import MAX_UNPACKED_BYTES, MB
from pkb.readers.tree import Element, text_of

_ENCRYPTED = 0x1


class Archive:
    """Unpacks no more than `MAX_UNPACKED_BYTES` in all, whatever the file claims."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._allowance = MAX_UNPACKED_BYTES
        self.names = frozenset(self._zip.namelist())

    def check(self, names: Iterable[str]) -> None:
        """Refuse now if these members will not all fit."""
        if sum(self._zip.getinfo(name).file_size for name in names) > self._allowance:
            raise Unreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES // MB} MB of text")

    def read(self, name: str) -> bytes:
        self.check([name])
        member = self._zip.getinfo(name)
        if member.flag_bits & _ENCRYPTED:
            raise Unreadable("it is encrypted")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("no format allows it, and zipfile cannot bound it")
        self._allowance -= member.file_size
        with self._zip.open(member) as stream:
            return stream.read(member.file_size)

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """A tree in which no entity is expanded, so that no other file is read."""
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def resolve(member: str, address: str) -> str:
    """The name of the member that `member` refers to by `address`."""
    path = posixpath.join(posixpath.dirname(member), unquote(address))
    return posixpath.normpath(path).lstrip("/")


def dublin_core(metadata: Element, field: str) -> list[str]:
    """The values of a field such as "title", which all these formats record in the same way."""
    elements = metadata.iter(f"{{http://purl.org/dc/elements/1.1/}}{field}")
    return [text for element in elements if (text := text_of(element))]
