"""A web page: its article, without menus, adverts and readers' comments."""

from copy import deepcopy

import trafilatura
from lxml.html import HtmlElement

from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.dates import iso_date

_AS_HTML = {"item": "li", "lb": "br", "list": "ul", "quote": "blockquote", "ref": "a", "row": "tr"}


def read(source: str, url: str = "") -> Content:
    page = trafilatura.load_html(source if "<html" in source[:50] else "<html>" + source)
    if page is None:
        raise Unreadable("it has no text")
    metadata = trafilatura.extract_metadata(page, url or None, extensive=False)
    body = _article(page, url)
    return Content(
        metadata.title or "",
        tuple(tree.blocks(body)),
        one_line(metadata.author or ""),
        iso_date(metadata.date or ""),
        links=tree.links(body, url),
    )


def _article(page: HtmlElement, url: str) -> tree.Element:
    tree.spell_out(page)
    document = trafilatura.bare_extraction(
        page, url=url or None, include_comments=False, include_links=True
    )
    if not isinstance(document, trafilatura.settings.Document):
        raise Unreadable("it has no text")
    for element in document.body.iter():
        if element.tag == "head":
            element.tag = "h2"
        elif element.tag == "cell":
            element.tag = "th" if element.get("role") == "head" else "td"
        elif element.tag == "ref":
            element.set("href", element.get("target", ""))
        element.tag = _AS_HTML.get(str(element.tag), element.tag)
    return document.body
