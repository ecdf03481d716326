"""The zip file of an Office Open XML or OpenDocument file, edited on its way to anydoc."""

import io
import posixpath
import zipfile
from dataclasses import replace

from lxml import etree

from pkb.content import Content
from pkb.readers.archive import Archive, dublin_core, parse_xml, resolve
from pkb.readers.tree import Element

_UNTITLED = frozenset(
    {"PowerPoint Presentation", "Presentation", "Slide 1", "Untitled", "Word Document"}
)


class Package:
    """Only the parts that hold text, which together are within the limit on unpacked size."""

    def __init__(self, data: bytes) -> None:
        archive = Archive(data)
        names = [n for n in sorted(archive.names) if n.endswith((".xml", ".rels", "mimetype"))]
        archive.check(names)
        self._parts = {name: archive.read(name) for name in names}

    @property
    def names(self) -> list[str]:
        return list(self._parts)

    def xml(self, name: str) -> Element:
        """A part's tree, which is empty if there is no such part."""
        return parse_xml(self._parts.get(name) or b"<none/>")

    def mentions(self, name: str, word: bytes) -> bool:
        return word in self._parts.get(name, b"")

    def write(self, name: str, root: Element) -> None:
        self._parts[name] = etree.tostring(root, encoding="utf-8")

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of a kind, such as "slide", that a part refers to, by the reference's id."""
        folder, file = posixpath.split(name)
        targets = {
            link.get("Id", ""): resolve(name, link.get("Target", ""))
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("Type", "").lower().endswith(f"/{kind.lower()}")
        }
        return {id_: target for id_, target in targets.items() if target in self._parts}

    def zipped(self) -> bytes:
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as output:
            for name, part in self._parts.items():
                output.writestr(name, part)
        return copy.getvalue()

    def described(self, content: Content) -> Content:
        """The content with the title and author that the file's properties state."""
        properties = self.xml("meta.xml" if "meta.xml" in self._parts else "docProps/core.xml")
        titles = [title for title in dublin_core(properties, "title") if title not in _UNTITLED]
        # OpenDocument's "creator" is whoever saved the file last.
        authors = [first.text for first in properties.iter("{*}initial-creator") if first.text]
        author = ", ".join(authors or dublin_core(properties, "creator"))
        return replace(content, title=content.title or next(iter(titles), ""), author=author)


def attribute(element: Element | None, name: str) -> str:
    """An attribute in any namespace, since the strict and the usual formats differ in theirs."""
    for key, value in () if element is None else element.items():
        if key == name or key.endswith(f"}}{name}"):
            return value
    return ""


def reference(element: Element) -> str:
    """The id by which an element refers to another part."""
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def paragraphs(root: Element) -> list[str]:
    """The bare text of each paragraph of an Office Open XML part."""
    return [
        "".join(run.text or " " for run in paragraph.iter("{*}t", "{*}tab"))
        for paragraph in root.iter("{*}p")
    ]
