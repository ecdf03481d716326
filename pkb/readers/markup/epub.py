"""EPUB books: every chapter in reading order, whole."""

from functools import cache
from urllib.parse import unquote

from pkb.cancelling import checkpoint
from pkb.content import Content
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.archive import Archive, dublin_core, resolve
from pkb.readers.dates import iso_date
from pkb.readers.encoding import decode
from pkb.readers.outline import Outline
from pkb.readers.tree import css


def read(data: bytes) -> Content:
    archive = Archive(data)
    container = archive.xml("META-INF/container.xml")
    package_name = next(container.iter("{*}rootfile")).get("full-path", "")
    package = archive.xml(package_name)
    chapters = _chapters(package, package_name)
    if not _encrypted(archive).isdisjoint(chapters):
        raise Unreadable("it is encrypted (DRM)")
    chapters = [name for name in chapters if name in archive.names]
    archive.check(chapters)

    @cache
    def text(name: str) -> str:
        # The format allows only UTF-8, and UTF-16 with a mark that overrides this.
        return decode(archive.read(name), "utf-8") if name in archive.names else ""

    outline = Outline()  # one for the book, as a long chapter is often split over several files
    links: list[tuple[str, str]] = []
    for name in chapters:
        checkpoint()
        chapter = tree.parse(text(name))
        sheets = chapter.xpath("//link[contains(@rel, 'stylesheet')]/@href")
        css.apply(chapter, [text(resolve(name, sheet)) for sheet in sheets])
        tree.add(chapter, outline)
        links += tree.links(chapter)
    return Content(
        next(iter(dublin_core(package, "title")), ""),
        outline.blocks(),
        ", ".join(dublin_core(package, "creator")),
        iso_date(next(iter(dublin_core(package, "date")), "")),
        links=tuple(links),
    )


def _chapters(package: tree.Element, package_name: str) -> list[str]:
    """The spine, then any page that only a link leads to, as endnotes often are."""
    pages = {
        item.get("id"): resolve(package_name, item.get("href", ""))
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
