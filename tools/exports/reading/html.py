"""What a reader sees in an HTML report, and whether that is what its record says."""

import re
from collections.abc import Iterator
from itertools import count

import turbohtml

from pkb.intro import IntroPart
from tools.exports.attribution import RETRACTION_NOTICE, is_retracted, label, link
from tools.exports.reading import visible
from tools.exports.reading.style import check_style
from tools.exports.reading.visible import (
    FURNITURE,
    Reading,
    Tokens,
    link_mark,
    mark,
    quoted,
    shown,
    words,
)
from tools.exports.record import damaged
from tools.exports.sharing import Shared

MAX_DEPTH = 100

_INLINE = {"a", "b", "bdi", "cite", "code", "em", "i", "mark", "span", "strong"}
_BLOCKS = set(
    """article aside blockquote body br button div figcaption figure footer h1 h2 h3 h4 head header
    hr html li main meta ol p pre section style table tbody td th thead title tr ul""".split()  # noqa: SIM905
)
# The values that each attribute may have, on any element or on the one named.
_ATTRIBUTES = {
    "class": ".*",
    "dir": "auto",
    "lang": ".*",
    "role": "dialog",
    "aria-label": r"(?:Quotation|Source of quotation) \d+|Close",
    "a href": ".*",
    "a rel": ".*",
    "a target": "_blank",
    "aside id": r"source-\d+",
    "aside popover": "",
    "bdi hidden": "",
    "button popovertarget": r"source-\d+",
    "button popovertargetaction": "hide",
    "code dir": "ltr",
    "h1 data-long": "",
    "mark autofocus": "",
    "mark data-code": "",
    "mark tabindex": "-1",
    "meta charset": "(?i:utf-8)",
    "meta content": ".*",
    "meta http-equiv": "Content-Security-Policy|x-dns-prefetch-control",
    "meta name": "referrer|viewport",
    "ol start": r"\d{1,4}",
}
_OUT_OF_THE_FLOW = {"hint", "close"}  # classes that are left out of print, or set in a corner


def check(text: str, shared: Shared, intro: list[IntroPart], version: int) -> None:
    reading = Reading()
    root = turbohtml.parse(text).root  # parsed as a browser would
    assert root is not None
    _read(root, reading, None, 0)
    visible.compare(reading.tokens(), _expected(shared, intro, version))


def _expected(shared: Shared, intro: list[IntroPart], version: int) -> Iterator[Tokens]:
    report = shared.report
    yield shown(report.question)  # as the window's title
    yield from visible.head(report, intro)
    yield shown("Quotations" if report.citations else "")
    for number, (citation, excerpt) in enumerate(
        zip(report.citations, shared.excerpts, strict=True), 1
    ):
        address = "" if citation.source in (citation.title, "question") else citation.source
        yield mark("marker", number) + quoted(shown(citation.text))
        yield shown(RETRACTION_NOTICE if is_retracted(citation) else "")
        yield shown(f"{citation.title} {address} {label(citation, version)}")
        yield mark("start of", f"source-{number}") + shown(f"Quotation {number}")
        yield shown(f"{citation.title} {label(citation, version)}")
        before, marked, after = map(shown, excerpt)
        yield quoted(
            [*before, *mark("start of", "highlight"), *marked, *mark("end of", "highlight"), *after]
        )
        if url := link(citation):
            yield from (link_mark(url), shown(citation.source))
        yield mark("end of", f"source-{number}")
    yield visible.gaps(report)


def _read(
    element: turbohtml.Element, reading: Reading, counter: Iterator[int] | None, depth: int
) -> None:
    """`counter` numbers the items of the list that the element is in."""
    tag, classes = element.tag, (element.attr("class") or "").split()
    _check_markup(element, depth)
    if tag == "style":
        return check_style(element.text)
    if "hidden" in element.attrs:
        return None
    if tag == "button" and element.text.strip().isdigit():
        number = element.text.strip()
        is_true = element.attr("popovertarget") == f"source-{number}" and not element.select("*")
        return reading.marks(mark("marker", number if is_true else "to another source"))
    if _OUT_OF_THE_FLOW.intersection(classes) and words(element.text) not in map(words, FURNITURE):
        raise damaged("it has text that is set out of sight")
    enclosing = {
        "blockquote": "quotation",
        "mark": "highlight",
        "aside": element.attr("id") or "aside",
    }
    if tag in enclosing:
        reading.marks(mark("start of", enclosing[tag]))
    elif tag == "a":
        reading.marks(link_mark(element.attr("href") or ""))
    elif tag in ("tr", "td", "th"):
        reading.marks(mark("next", "row" if tag == "tr" else "cell"))
    elif tag not in _INLINE:
        reading.marks(mark("item", next(counter)) if tag == "li" and counter else [])
    if tag in ("ol", "ul"):
        is_numbered = tag == "ol" and "quotations" not in classes
        counter = count(int(element.attr("start") or 1)) if is_numbered else None
    for child in element.children:
        if isinstance(child, turbohtml.Element):
            _read(child, reading, counter, depth + 1)
        elif isinstance(child, turbohtml.Text):
            reading.text(child.text)
    if tag in enclosing or tag not in _INLINE:
        reading.marks(mark("end of", enclosing[tag]) if tag in enclosing else [])
    return None


def _check_markup(element: turbohtml.Element, depth: int) -> None:
    tag = element.tag
    is_misplaced = (
        tag == "title" and getattr(element.parent, "tag", "") != "head"
    )  # outside the head, it hides its text
    if (tag not in _INLINE and tag not in _BLOCKS) or is_misplaced or depth > MAX_DEPTH:
        raise damaged(f"it has markup that could hide or add text (<{tag[:30]}>)")
    if "hidden" in element.attrs and element.select("*"):
        raise damaged("it has markup that could hide or add text (hidden)")
    for name in element.attrs:
        allowed = _ATTRIBUTES.get(f"{tag} {name}", _ATTRIBUTES.get(name))
        if allowed is None or not re.fullmatch(allowed, element.attr(name) or "", re.DOTALL):
            raise damaged(f"it has markup that could hide or add text ({name[:30]} on <{tag}>)")
