"""EPUB books: every chapter in reading order, whole."""

import posixpath
from urllib.parse import unquote

from pkb.content import Block, Content, Locator
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.archive import Archive, dublin_core
from pkb.readers.dates import iso_date
from pkb.readers.encoding import decode


def read(data: bytes, url: str = "") -> Content:
    archive = Archive(data)
    container = archive.xml("META-INF/container.xml")
    package_name = next(container.iter("{*}rootfile")).get("full-path", "")
    package = archive.xml(package_name)
    chapters = _chapters(package, posixpath.dirname(package_name))
    if not _encrypted(archive).isdisjoint(chapters):
        raise Unreadable("it is encrypted (DRM)")
    chapters = [name for name in chapters if name in archive.names]
    archive.check(chapters)

    blocks: list[Block] = []
    links: dict[str, str] = {}
    for name in chapters:
        if markup := archive.read(name):
            # The format allows only UTF-8, and UTF-16 with a mark that overrides this.
            chapter = tree.parse(decode(markup, "utf-8"))
            links |= {address: text for text, address in tree.links(chapter.iter("a"), "")}
            # A long chapter is often split over several files, with one heading.
            blocks += tree.blocks(chapter, blocks[-1].locator if blocks else Locator())
    return Content(
        next(iter(dublin_core(package, "title")), ""),
        tuple(blocks),
        ", ".join(dublin_core(package, "creator")),
        iso_date(next(iter(dublin_core(package, "date")), "")),
        links=tuple((text, address) for address, text in links.items()),
    )


def _chapters(package: tree.Element, folder: str) -> list[str]:
    """The spine, then any page that only a link leads to, as endnotes often are."""
    pages = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = [reference.get("idref") for reference in package.iter("{*}itemref")]
    return list(dict.fromkeys(pages[id_] for id_ in [*spine, *pages] if id_ in pages))


def _encrypted(archive: Archive) -> set[str]:
    """Books free of DRM have such a list too, for their fonts."""
    name = "META-INF/encryption.xml"
    references = archive.xml(name).iter("{*}CipherReference") if name in archive.names else ()
    return {unquote(reference.get("URI", "")) for reference in references}
