"""One pass over a tree, from which paragraphs, headings, listings and tables fall out."""

import re
from collections.abc import Mapping

from lxml import etree

from pkb.content import Locator, Role, one_line
from pkb.readers.outline import Outline
from pkb.readers.reflow import reflow
from pkb.readers.tree.elements import (
    BLOCKS,
    HEADINGS,
    Element,
    code_of,
    code_span,
    is_unseen,
    text_of,
)
from pkb.readers.tree.grid import grid_of

_BREAK = "\u2028"
_BLANK_LINE = re.compile(f"{_BREAK}\\s*{_BREAK}")
# By ARIA's role, EPUB's type or a class that says so beyond doubt.
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["doc-abstract", "abstract", "ltx_abstract"], "abstract"),
    **dict.fromkeys(["doc-bibliography", "bibliography", "references", "ref-list"], "references"),
    **dict.fromkeys(["doc-toc", "toc", "toctree-wrapper", "table-of-contents"], "contents"),
    "doc-annotation": "annotation",
    "doc-comment": "comment",
}


class Walk:
    """Not recursive: pages that never close their tags nest deeper than Python's stack."""

    def __init__(self, outline: Outline, units: Mapping[Element, str]) -> None:
        self._outline = outline
        self._units = units
        self._run: list[str] = []  # the text since the last block began or ended
        self._role: Role = ""
        self._outer: list[tuple[Element, Locator]] = []  # where to return as an element closes
        self._lists: list[tuple[Element, str]] = []  # each with the lead-in that held before it

    def through(self, root: Element) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            tag = element.tag
            if self._run and tag in BLOCKS:
                self._end_run()
            if event == "end":
                if self._lists and self._lists[-1][0] is element:
                    self._outline.lead_in = self._lists.pop()[1]
                if self._outer and self._outer[-1][0] is element:
                    self._return_to(self._outer.pop()[1])
                if element.tail and element is not root:
                    self._run.append(element.tail)
            elif is_unseen(element) or (tag in BLOCKS and self._open_block(element)):
                walker.skip_subtree()
            elif tag == "br":
                self._run.append(_BREAK)
            elif tag == "code" and element.find(".//pre") is None:
                self._run.append(code_span(element))
                walker.skip_subtree()
            elif element.text:
                self._run.append(element.text)
        self._end_run()

    def _return_to(self, place: Locator) -> None:
        # The heading inside an abstract or a box of contents does not govern what follows it.
        if self._role != place.role and self._role != "comment":
            self._outline.end_sections(place.headings)
        self._role, self._outline.unit = place.role, place.unit

    def _end_run(self) -> None:
        text, self._run = "".join(self._run), []
        if text.isspace():
            return
        if _BREAK not in text:
            self._outline.add(one_line(text), role=self._role)
            return
        for passage in _BLANK_LINE.split(text):
            for paragraph in reflow([one_line(line) for line in passage.split(_BREAK)]):
                self._outline.add(paragraph, role=self._role)

    def _open_block(self, element: Element) -> bool:
        """Enter a block, and say whether that has read all of it."""
        role = _role_of(element) if element.attrib else ""
        if role or element in self._units:
            place = Locator(
                headings=self._outline.headings, unit=self._outline.unit, role=self._role
            )
            self._outer.append((element, place))
            self._role = (
                self._role if self._role in ("comment", "annotation") else role or self._role
            )
            self._outline.unit = self._units.get(element, self._outline.unit)
        tag = element.tag
        if tag in ("ul", "ol"):
            outer = self._outline.lead_in
            self._outline.open_list(nested=bool(self._lists))
            self._lists.append((element, outer))
        if tag in HEADINGS and element.find(".//p") is None:
            self._outline.heading(text_of(element), int(str(tag)[1]), self._role)
        elif tag == "pre":
            self._outline.add(code_of(element), "code", self._role)
        elif tag == "table" and (grid := grid_of(element)):
            caption = " ".join(map(text_of, element.iterchildren("caption")))
            self._outline.table(grid, caption, self._role)
        elif tag == "figcaption" and _is_beside_table(element):
            self._outline.caption(text_of(element), self._role)
        else:
            return False
        return True


def _is_beside_table(caption: Element) -> bool:
    """Whether it is a table's caption, and not a picture's."""
    return bool(
        caption.xpath("following-sibling::*[1]/self::table | preceding-sibling::*[1]/self::table")
    )


def _role_of(element: Element) -> Role:
    if element.tag in ("html", "body", "main"):  # there a class says what the page has, not is
        return ""
    names = f"{element.get('role', '')} {element.get('epub:type', '')} {element.get('class', '')}"
    return next((_ROLES[name] for name in names.split() if name in _ROLES), "")
