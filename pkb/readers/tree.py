"""An HTML tree as blocks. Markdown, DOCX, EPUB and web pages all come through here."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree

from pkb.content import Block, BlockKind, Locator, one_line, printable
from pkb.readers.reflow import raised, reflow
from pkb.readers.tables import Cell, row_texts

Element = etree._Element


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | _tags(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hgroup hr html legend li main nav ol p pre section "
    "summary table tbody td tfoot th thead tr ul"
)
UNSEEN = _tags("annotation annotation-xml head noscript rp rt script style template title")

_NOWHERE = Locator()
_SIGNS = frozenset("↑↩¶#§")
_NUMBERING = re.compile(r"pagebreak|\b(?:l|line|page)-?n(?:um|umber|o)\b")
_BREAK = "\u2028"
_EXPONENT = re.compile(r"[-−–+]?\d+[-−+]?")
_CITATION = re.compile(r"(?:\[[^\[\]]{1,20}\])+")
_SELF_CLOSED = re.compile(r"""<(a|div|iframe|script|span|style|title)(\s[^<>]*["'\s])?/>""")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def as_html(markup: str) -> str:
    """Markup fit for an HTML parser, to which XHTML's <title/> would swallow the rest."""
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _DECLARATION.sub("", markup.replace("\0", "")))


def parse(markup: str) -> Element:
    """The tree of some HTML or XHTML, however broken."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(as_html(markup).encode(errors="ignore"), parser)
    return etree.Element("html") if root is None else root


def blocks(root: Element, place: Locator = _NOWHERE) -> list[Block]:
    """The text under `root`, in order. `place` holds until the first heading."""
    spell_out(root)
    found = []
    for kind, text in _walk(root):
        if one_line(text):
            place = Locator(headings=(text,)) if kind == "heading" else place
            found.append(Block(text, kind, place))
    return found


def links(anchors: Iterable[Element], page_url: str, base: str = "") -> tuple[tuple[str, str], ...]:
    """Anchor text and address of each link to another web page, once."""
    found: dict[str, str] = {}
    for anchor in anchors:
        try:
            url = urljoin(urljoin(page_url, base), anchor.get("href", "").strip())
            address = urlsplit(url)
        except ValueError:
            continue
        is_web = address.scheme in ("http", "https") and address.hostname
        if (
            is_web
            and urldefrag(url).url != page_url.partition("#")[0]
            and (text := text_of(anchor))
        ):
            found.setdefault(url, text)
    return tuple((text, url) for url, text in found.items())


def text_of(element: Element) -> str:
    """All the text of an element, on one line."""
    return one_line(_inline(element))


def code_of(element: Element) -> str:
    """All the text of an element, with its lines and indentation."""
    lines = printable(_inline(element, verbatim=True)).split("\n")
    return "\n".join(map(str.rstrip, lines)).strip("\n")


def spell_out(root: Element) -> None:
    """Put into the text what only formatting says: 10<sup>6</sup> is not 106."""
    for element in list(root.iter("a", "q", "sup", "del", "s", "strike", "input")):
        text = "".join(element.itertext()).strip()
        if _is_marker(element, text):
            replace_with_text(element, "")
        elif element.tag == "sup" and _EXPONENT.fullmatch(text):
            replace_with_text(element, raised(text))
        elif element.tag in ("del", "s", "strike") and text:
            replace_with_text(element, f"[struck out: {text}]")
        elif element.tag == "q" and text:
            replace_with_text(element, text if text[0] in "\"'“‘„«" else f"“{text}”")
        elif (
            element.get("type") == "checkbox"
            and next(element.iterancestors("li"), None) is not None
        ):
            element.tail = (element.tail or "").lstrip()
            replace_with_text(element, "☐ " if element.get("checked") is None else "☑ ")


def replace_with_text(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag = "span"
    element.text = one_line(text) + (" " if text.endswith(" ") else "")


def _is_marker(element: Element, text: str) -> bool:
    """Whether it is the mark that leads to a footnote, back from one, or to a heading."""
    if element.tag == "sup":
        is_link = any("#" in anchor.get("href", "") for anchor in element.iter("a"))
        return bool(_CITATION.fullmatch(text) or (is_link and len(text) < 5))
    if element.tag != "a" or "#" not in element.get("href", ""):
        return False
    is_note = "noteref" in element.get("epub:type", "") + element.get("role", "")
    is_raised = len(element) == 1 and element[0].tag == "sup" and not element.text
    return text.rstrip("\ufe0e\ufe0f") in _SIGNS or ((is_note or is_raised) and len(text) < 6)


def _is_unseen(element: Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in UNSEEN:
        return True
    if element.tag != "span" or len(element) or len(element.text or "") > 12:
        return False
    return bool(_NUMBERING.search(f"{element.get('epub:type')} {element.get('class')}"))


def _walk(root: Element) -> Iterator[tuple[BlockKind, str]]:
    # Not recursive: pages that never close their tags nest deeper than Python's stack.
    run: list[str] = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if run and element.tag in BLOCKS:
            yield from _prose(run)
            run = []
        if event == "end":
            if element.tail and element is not root:
                run.append(element.tail)
        elif _is_unseen(element):
            walker.skip_subtree()
        elif (whole := _whole(element)) is not None:
            yield from whole
            walker.skip_subtree()
        elif element.tag in ("br", "code"):
            run.append(_BREAK if element.tag == "br" else _code_span(element))
            walker.skip_subtree()
        elif element.text:
            run.append(element.text)
    yield from _prose(run)


def _prose(run: list[str]) -> Iterator[tuple[BlockKind, str]]:
    for passage in re.split(f"{_BREAK}\\s*{_BREAK}", "".join(run)):
        for paragraph in reflow([one_line(line) for line in passage.split(_BREAK)]):
            yield "prose", paragraph


def _whole(element: Element) -> list[tuple[BlockKind, str]] | None:
    """The blocks of an element that is read as a unit, or None for any other."""
    if element.tag in HEADINGS and element.find(".//p") is None:
        return [("heading", text_of(element))]
    if element.tag == "pre":
        return [("code", code_of(element))]
    if element.tag == "table" and (rows := _data_rows(element)):
        captions = [text_of(caption) for caption in element.iterchildren("caption")]
        found: list[tuple[BlockKind, str]] = [("prose", caption) for caption in captions]
        return found + [("row", text) for text in row_texts(rows)]
    return None


def _inline(root: Element, verbatim: bool = False) -> str:
    parts = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            if element.tag == "br" or element.tag in BLOCKS:
                parts.append("\n")
            if element is not root:
                parts.append(element.tail or "")
        elif element is not root and _is_unseen(element):
            walker.skip_subtree()
        elif element.tag == "code" and not verbatim:
            parts.append(_code_span(element))
            walker.skip_subtree()
        else:
            parts += " " if element.tag in BLOCKS and not verbatim else "", element.text or ""
    return "".join(parts)


def _code_span(element: Element) -> str:
    text = one_line(_inline(element, verbatim=True))
    return f"`{text}`" if text else ""


def _data_rows(table: Element) -> list[list[Cell]]:
    """The cells of a table of data, or nothing if the table only lays out a page."""
    rows = [list(row.iterchildren("td", "th")) for row in table.iter("tr")]
    if max(map(len, rows), default=0) < 2 or table.find(".//table") is not None:
        return []
    if table.find(".//th") is None and (
        next(table.iter("pre", *HEADINGS), None) is not None
        or any(len(text_of(cell)) > 500 for row in rows for cell in row)
    ):
        return []
    bold_header = table.find(".//th") is None and len(rows) > 1 and all(map(_is_bold, rows[0]))
    return [
        [
            Cell(
                text_of(cell),
                cell.tag == "th"
                or (bold_header and row is rows[0])
                or next(cell.iterancestors("thead"), None) is not None,
                _span(cell, "colspan"),
                _span(cell, "rowspan"),
            )
            for cell in row
        ]
        for row in rows
    ]


def _is_bold(cell: Element) -> bool:
    return one_line(" ".join(map(text_of, cell.iter("b", "strong")))) == text_of(cell)


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "").strip()[:4]
    return max(int(value), 1) if value.isdecimal() else 1
