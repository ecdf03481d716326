"""Which parts of a page are its article.

trafilatura chooses, but its own output is never used, because it reorders and drops words. It is
shown a copy of the page in which each run of text carries a number, and the numbers that come
back are the runs to keep.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Literal

import trafilatura
from lxml import etree
from lxml.html import HtmlElement
from trafilatura.settings import Document, Extractor

from pkb.papers.description import letters
from pkb.readers.tree.elements import BLOCKS, HEADINGS, Element, links, seen, tags, text_of
from pkb.readers.tree.grid import grid_of

# Numbers are written in hieroglyphs, which trafilatura keeps and no rule of its own looks for.
_DIGITS = range(0x13000, 0x13400)
_NUMBER = re.compile(f"[{chr(_DIGITS[0])}-{chr(_DIGITS[-1])}]{{2,}}")
_SHORT_PAGE = 1000  # characters
_TEXT_BLOCKS = HEADINGS | tags(
    "blockquote dd dl dt li ol p pre section table tbody td th thead tr ul"
)
_TEXT_CLASS = re.compile("admonition|highlight|code|deprecated|version|note|topic|warning")

_Slot = tuple[Element, Literal["text", "tail"]]


@dataclass(frozen=True)
class _Run:
    """The text between one block's edge and the next."""

    block: Element
    slots: list[_Slot]


def keep_only_article(page: HtmlElement, comments: list[Element], url: str) -> None:
    """Empty everything on the page but its article."""
    runs = list(_runs(page))
    extract = _extract(page, url, set())
    chosen = _numbers(extract, runs)
    commented = {block for element in comments for block in element.iter(*BLOCKS)}
    if any(runs[number].block in commented for number in chosen):
        # Long comments can crowd out a short article.
        hidden = {number for number, run in enumerate(runs) if run.block in commented}
        chosen |= _numbers(_extract(page, url, hidden), runs)
    kept = _completed(runs, chosen, letters(page.findtext(".//title", "")))
    for number, run in enumerate(runs):
        if number not in kept:
            _empty(run)
    if not chosen:  # the article is in the page's data, for a script to show
        for paragraph in extract:
            etree.SubElement(page, "p").text = "".join(paragraph.itertext())


def _runs(page: Element) -> Iterator[_Run]:
    blocks = [page]
    slots: list[_Slot] = []
    for opens, element in seen(page):
        if element.tag in BLOCKS:
            if slots:
                yield _Run(blocks[-1], slots)
                slots = []
            if opens:
                blocks.append(element)
            else:
                blocks.pop()
        slot: _Slot = (element, "text" if opens else "tail")
        if _text(slot).strip():
            slots.append(slot)


def _text(slot: _Slot) -> str:
    return getattr(*slot) or ""


def _empty(run: _Run) -> None:
    for slot in run.slots:
        setattr(*slot, None)


def _extract(page: HtmlElement, url: str, hidden: set[int]) -> Element:
    """What trafilatura takes for the article, if it cannot see the runs in `hidden`."""
    copy = deepcopy(page)
    runs = list(_runs(copy))
    for number, run in enumerate(runs):
        if number in hidden:
            _empty(run)
        else:
            _write_number(run, number)
    options = Extractor(output_format="python", comments=False, url=url or None)
    if _mark_plain_page(copy):
        options.min_extracted_size = 1  # or it runs the whole page together, menus included
    document = trafilatura.bare_extraction(copy, options=options)
    return document.body if isinstance(document, Document) else page.makeelement("body")


def _numbers(extract: Element, runs: list[_Run]) -> set[int]:
    found = map(_read_number, _NUMBER.findall(" ".join(extract.itertext())))
    return {number for number in found if number < len(runs)}


def _write_number(run: _Run, number: int) -> None:
    for slot in run.slots:
        setattr(*slot, _NUMBER.sub("", _text(slot)))
    slot = max(run.slots, key=lambda slot: len(_text(slot).strip()))
    text = _text(slot)
    middle = (len(text) - len(text.lstrip()) + len(text.rstrip())) // 2
    digits = "".join(chr(_DIGITS[digit]) for digit in divmod(number, len(_DIGITS)))
    setattr(*slot, text[:middle] + digits + text[middle:])


def _read_number(digits: str) -> int:
    return _DIGITS.index(ord(digits[0])) * len(_DIGITS) + _DIGITS.index(ord(digits[1]))


def _mark_plain_page(page: Element) -> bool:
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


def _completed(runs: list[_Run], chosen: set[int], title: str) -> set[int]:
    """The chosen runs, and the author's text between them that trafilatura passed over.

    It leaves out what is short or has many links, such as a term, a cell or a list's item.
    """
    holders: set[Element] = set()
    for number in chosen:
        element: Element | None = runs[number].block
        while element is not None and element not in holders:
            holders.add(element)
            element = element.getparent()
    tables = (element for element in holders if element.tag == "table" and grid_of(element))
    cells = {block for table in tables for block in table.iter(*BLOCKS)}
    span = range(min(chosen, default=0), max(chosen, default=0))
    kept = set(chosen)
    for number, run in reversed(list(enumerate(runs))):
        path = chain([run.block], run.block.iterancestors())
        outside = list(takewhile(lambda element: element not in holders, path))
        holder = outside[-1].getparent() if outside else run.block
        is_inside = number in span or (holder is not None and holder.tag == "dl")
        heads_kept = number + 1 in kept and _is_section_heading(run.block, title)
        if run.block in cells or heads_kept or (is_inside and _is_text(run, outside)):
            kept.add(number)
    return kept


def _is_section_heading(block: Element, title: str) -> bool:
    """The article's own heading is stored as its title, and a linked one is another article's."""
    if block.tag not in HEADINGS or (block.tag == "h1" and not _has_fellow(block)):
        return False
    return letters(text_of(block)) not in title and not links(block)


def _has_fellow(heading: Element) -> bool:
    """Some manuals head each of their sections with an h1."""
    return next(heading.itersiblings("h1"), None) is not None


def _is_text(run: _Run, containers: list[Element]) -> bool:
    """Whether a run is set as the article's text is, and not in a box or as a link elsewhere."""
    for element in containers:
        if element.tag not in _TEXT_BLOCKS and not _TEXT_CLASS.search(element.get("class", "")):
            return False
    lengths = [len(_text(slot)) for slot in run.slots]
    linked = [len(_text(slot)) for slot in run.slots if slot[0].tag == "a" and slot[1] == "text"]
    return run.block.tag != "p" or 2 * sum(linked) < sum(lengths)
