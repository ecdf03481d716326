"""Parsing HTML, and the text of its elements."""

import re
from collections import Counter
from collections.abc import Iterator

import turbohtml
from lxml import etree

from pkb.content import one_line, printable

Element = etree._Element


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = tags("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | tags(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hgroup hr html legend li main nav ol p pre section "
    "summary table tbody td tfoot th thead tr ul"
)
UNSEEN = tags("head iframe noembed noframes noscript rp rt script select style template title")

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")  # lxml reads these, but will not write them
_NUMBERING = re.compile(r"pagebreak|\b(?:l|line|page)-?n(?:um|umber|o)\b")
_WRAPPER = re.compile(
    r"<(/?)(article|b|blockquote|center|div|dl|em|font|i|ol|section|span|strong|table|u|ul)"
    r"(?:\s[^<>]*)?>",
    re.IGNORECASE,
)
_MAX_DEPTH = 400
_MAX_WRAPPERS = 40  # of one kind
_SELF_CLOSED = re.compile(
    r"<(a|b|code|del|div|em|i|iframe|s|script|span|strong|style|su[bp]|textarea|title)"
    r"""(\s[^<>]*["'\s])?/>"""
)


def parse(markup: str, parser: type[etree.HTMLParser] = etree.HTMLParser) -> Element:
    """The tree that a browser makes of some HTML or XHTML, however broken."""
    # To an HTML parser, XHTML's <title/> would swallow the rest.
    markup = _SELF_CLOSED.sub(
        r"<\1\2></\1>", printable(markup) if _CONTROL.search(markup) else markup
    )
    options = parser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(_mended(markup), options)
    if markup.count("<") > _MAX_DEPTH and root.xpath(f"boolean({'/*' * _MAX_DEPTH})"):
        return etree.fromstring(_mended(_unnested(markup)), options)
    return root


def _mended(markup: str) -> bytes:
    """lxml alone builds another tree than a browser does, and drops what is nested too deeply."""
    return turbohtml.parse(markup, positions=False).serialize().encode(errors="ignore")


def _unnested(markup: str) -> str:
    """Past some depth, each wrapper is put beside the last. Parsers would take paragraphs apart."""
    depths = Counter[str]()

    def rewritten(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if tag[1]:
            depths[name] = max(depths[name] - 1, 0)
            return f"{tag[0]}<{name}>" if depths[name] >= _MAX_WRAPPERS else tag[0]
        depths[name] += 1
        return f"</{name}>{tag[0]}" if depths[name] > _MAX_WRAPPERS else tag[0]

    return _WRAPPER.sub(rewritten, markup)


def text_of(element: Element) -> str:
    """All the text of an element, on one line."""
    return one_line(_inline(element) if len(element) else element.text or "")


def code_of(element: Element) -> str:
    """All the text of an element, with its lines and indentation."""
    lines = printable(_inline(element, verbatim=True)).split("\n")
    return "\n".join(map(str.rstrip, lines)).strip("\n")


def code_span(element: Element) -> str:
    """Inline code between backticks, with the spaces around it outside them."""
    text = _inline(element, verbatim=True)
    return spaced_like(text, f"`{one_line(text)}`") if text.strip() else text


def spaced_like(original: str, text: str) -> str:
    """`text`, with a space at each end where `original` has one."""
    before = " " if original[:1].isspace() else ""
    after = " " if original[-1:].isspace() else ""
    return f"{before}{text}{after}"


def replace_with_text(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def links(root: Element) -> tuple[tuple[str, str], ...]:
    """The text of each link, and its address as written."""
    found = ((text_of(anchor), anchor.get("href", "").strip()) for anchor in root.iter("a"))
    return tuple((text, address) for text, address in found if text and address)


def is_unseen(element: Element) -> bool:
    """Whether it holds no text of the author's: a script, say, or a line's number."""
    if element.tag != "span":
        return element.tag in UNSEEN
    if len(element) or len(element.text or "") > 12:
        return False
    return bool(_NUMBERING.search(f"{element.get('epub:type')} {element.get('class')}"))


def seen(root: Element) -> Iterator[tuple[bool, Element]]:
    """Each element as it opens (True) and as it closes. An unseen one only closes."""
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "start" and element is not root and is_unseen(element):
            walker.skip_subtree()
        else:
            yield event == "start", element


def _inline(root: Element, verbatim: bool = False) -> str:
    parts = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            if element.tag == "br" or element.tag in BLOCKS:
                parts.append("\n")
            if element is not root:
                parts.append(element.tail or "")
        elif element is not root and is_unseen(element):
            walker.skip_subtree()
        elif element.tag == "code" and not verbatim:
            parts.append(code_span(element))
            walker.skip_subtree()
        else:
            parts += " " if element.tag in BLOCKS and not verbatim else "", element.text or ""
    return "".join(parts)
