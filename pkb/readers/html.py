"""A web page: its article, without menus, adverts and readers' comments."""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import islice

from lxml.html import HtmlElement

from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.dates import iso_date

# It concerns trafilatura's own fetcher, which is never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

import trafilatura  # noqa: E402
from trafilatura.settings import Document, Extractor  # noqa: E402

_AS_HTML = {
    "head": "h2",
    "item": "li",
    "lb": "br",
    "list": "ul",
    "quote": "blockquote",
    "row": "tr",
}
_SITE_FURNITURE = ("aside", "footer", "form", "iframe", "nav", "script")
_SHORT_PAGE = 1000  # characters
_MAX_ANCHORS = 10_000
_CONTEXT = 12  # characters on either side of a link
_DATE_META = re.compile(
    r"publi(?:sh|cation)|pub.?date|issued|^(?:(?:dc|dcterms|sailthru)\.|citation_)?date$", re.I
)
_DATE_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)/")


def read(source: str, url: str = "") -> Content:
    # trafilatura refuses a fragment, or a page that does not say at once what it is.
    page = trafilatura.load_html(f"<html>{tree.as_html(source)}")
    if page is None:
        raise Unreadable("it has no text")
    metadata = trafilatura.extract_metadata(page, url or None, extensive=False)
    published = next(filter(None, map(iso_date, _stated_dates(page, url))), "")
    # A file with nothing of a site around it is somebody's export, and all of it counts.
    is_export = not url and next(page.iter(*_SITE_FURNITURE), None) is None
    body = page if is_export else _article(page, url)
    anchors = page.iter("a") if is_export else _anchors_in(body, page)
    base = page.find(".//base[@href]")
    links = tree.links(anchors, url, "" if base is None else base.get("href", ""))
    author = one_line(metadata.author or "")
    return Content(metadata.title or "", tuple(tree.blocks(body)), author, published, links=links)


def _anchors_in(article: tree.Element, page: HtmlElement) -> Iterator[tree.Element]:
    """The page's links whose surroundings made it into the article.

    Asked to keep links itself, trafilatura cuts some sentences at them and loses their spaces.
    """
    text = _squeezed(article)
    units = {_squeezed(unit) for unit in article.iter(*tree.BLOCKS)}
    squeezed = cache(_squeezed)
    for anchor in islice(page.iterfind(".//a[@href]"), _MAX_ANCHORS):
        label = _squeezed(anchor)
        around = squeezed(next(anchor.iterancestors(*tree.BLOCKS), anchor))
        start = around.find(label)
        context = around[max(start - _CONTEXT, 0) : start + len(label) + _CONTEXT]
        is_kept = around in units or (len(context) >= len(label) + _CONTEXT and context in text)
        if is_kept and next(anchor.iterancestors("nav"), None) is None:
            yield anchor


def _squeezed(element: tree.Element) -> str:
    return "".join("".join(element.itertext()).split())


def _stated_dates(page: HtmlElement, url: str) -> Iterator[str]:
    """Where a page says when it was published. trafilatura would take any date in its text."""
    for meta in page.iter("meta"):
        if any(_DATE_META.search(meta.get(key, "")) for key in ("property", "name", "itemprop")):
            yield meta.get("content", "")
    for script in page.iterfind(".//script[@type='application/ld+json']"):
        yield from _DATE_JSON.findall(script.text or "")
    for element in page.xpath(
        "//*[@itemprop='datePublished'] | //abbr[contains(@class, 'published')]"
        " | //time[@pubdate or contains(@class, 'publish') or contains(@class, 'entry-date')]"
    ):
        stated = element.get("datetime") or element.get("content") or element.get("title")
        yield stated or tree.text_of(element)
    yield from _DATE_IN_PATH.findall(url)
    for time in page.xpath("(//article | //main)[1]//time[not(ancestor::li | ancestor::td)]")[:1]:
        is_in_a_sentence = time.getparent().tag == "p" and len(tree.text_of(time.getparent())) > 80
        yield "" if is_in_a_sentence else time.get("datetime") or tree.text_of(time)


def _article(page: HtmlElement, url: str) -> tree.Element:
    tree.spell_out(page)
    listings = _flatten_listings(page)
    options = Extractor(output_format="python", comments=False, url=url or None)
    if _mark_plain_page(page):
        options.min_extracted_size = 1  # or it runs the whole page together, menus included
    document = trafilatura.bare_extraction(page, options=options)
    if not isinstance(document, Document):
        raise Unreadable("it has no text")
    for element in list(document.body.iter()):
        _restore_html(element, listings)
    return document.body


def _flatten_listings(page: HtmlElement) -> dict[str, str]:
    """Each code listing by its words, as trafilatura keeps neither its lines nor what it is."""
    listings = {}
    for listing in list(page.iter("pre")):
        text = tree.code_of(listing)
        listing.clear(keep_tail=True)
        listing.text = text
        listings[one_line(text)] = text
    return listings


def _mark_plain_page(page: HtmlElement) -> bool:
    """Name the article on a page with no layout, or trafilatura drops its headings and lists."""
    body = page.find("body")
    if body is None:
        return False
    length = sum(len(text.strip()) for text in body.xpath(".//text()[not(parent::script)]"))
    is_plain = length < _SHORT_PAGE or 2 * sum(map(len, body.xpath("p//text()"))) > length
    if is_plain and next(body.iter("article", "main"), None) is None:
        article = body.makeelement("article")
        article.text, body.text = body.text, None
        article.extend(list(body))
        body.append(article)
    return is_plain


def _restore_html(element: tree.Element, listings: dict[str, str]) -> None:
    """Turn one of trafilatura's own elements back into HTML."""
    if element.tag in ("code", "quote"):
        parent = element.getparent()
        is_inline = element.tag == "code" and parent is not None and parent.tag == "p"
        listing = listings.get(one_line("".join(element.itertext())))
        if listing and not is_inline:
            element.clear(keep_tail=True)
            element.tag, element.text = "pre", listing
    elif element.tag == "cell":
        element.tag = "th" if element.get("role") == "head" else "td"
    if element.tag in _AS_HTML:
        element.tag = _AS_HTML[str(element.tag)]
