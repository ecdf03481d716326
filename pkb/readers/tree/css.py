"""The few styles that change what text means, turned into the tags that say the same."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from turbohtml.cssom import StyleSheet

from pkb.readers.tree import fonts
from pkb.readers.tree.elements import BLOCKS, Element, classes, replace_with_text

_TELLING = re.compile(r"line-through|vertical-align\s*:\s*su|symbol|wingdings", re.IGNORECASE)
_DECLARATION = re.compile(r"([\w-]+)\s*:\s*([^;!]*)")
_PROPERTIES = ("text-decoration", "text-decoration-line", "vertical-align", "font-family")
# A page's linked style sheets are not fetched, so these go by their names.
_STRUCK_CLASSES = frozenset({"line-through", "strike", "strikeout", "strikethrough", "struck"})
# What KaTeX and MathJax draw, beside the MathML that says the same.
_DRAWN_MATH = frozenset({"katex-html", "MathJax_Preview", "MJX-TEX"})
_MAX_RULES = 100  # each is a pass over the page


def apply(root: Element, linked: Iterable[str] = ()) -> None:
    """Apply the page's own styles, and the style sheets in `linked`."""
    styles: dict[Element, dict[str, str]] = {}
    sheets = [*linked, *(style.text or "" for style in root.iter("style"))]
    for selector, declared in islice(_telling_rules(sheets), _MAX_RULES):
        for element in _selected(root, selector):
            styles.setdefault(element, {}).update(declared)
    for element in root.iter():
        if face := element.get("face"):
            styles.setdefault(element, {})["font-family"] = face.lower()
        if names := classes(element):
            if not _STRUCK_CLASSES.isdisjoint(names):
                styles.setdefault(element, {})["text-decoration"] = "line-through"
            if not _DRAWN_MATH.isdisjoint(names):
                styles.setdefault(element, {})["display"] = "none"
        if inline := element.get("style"):
            styles.setdefault(element, {}).update(_DECLARATION.findall(inline.lower()))
    for element, style in styles.items():
        _restyle(element, style)


def _telling_rules(sheets: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    for sheet in filter(_TELLING.search, sheets):
        for rule in StyleSheet(sheet).rules:
            declared = {
                name: rule.style[name].lower() for name in _PROPERTIES if name in rule.style
            }
            if _font(declared) or _is_struck(declared) or _script(declared):
                yield rule.selector_text, declared


def _selected(root: Element, selector: str) -> list[Element]:
    try:
        return list(root.xpath(HTMLTranslator().css_to_xpath(selector)))
    except (SelectorError, etree.XPathError):  # such as "::before", which selects no text
        return []


def _font(style: dict[str, str]) -> str:
    first = style.get("font-family", "").partition(",")[0].strip("\"' ")
    return first if fonts.is_symbolic(first) else ""


def _is_struck(style: dict[str, str]) -> bool:
    return "line-through" in style.get("text-decoration-line", style.get("text-decoration", ""))


def _script(style: dict[str, str]) -> str:
    return {"super": "sup", "sub": "sub"}.get(style.get("vertical-align", "").strip(), "")


def _restyle(element: Element, style: dict[str, str]) -> None:
    is_inline = element.tag not in BLOCKS
    # A hidden block is often a tab or a fold that a click opens. Hidden words are never meant.
    if is_inline and style.get("display", "").strip() == "none":
        if next(element.iter("math", *BLOCKS), None) is None:
            replace_with_text(element, "")
        return
    if is_inline and element.text and (font := _font(style)):
        element.text = fonts.as_drawn(element.text, font)
    if is_inline and (tag := _script(style)) and element.tag not in ("sub", "sup"):
        _wrap_content(element, tag)
    if _is_struck(style) and element.tag not in ("del", "s", "strike"):
        _wrap_content(element, "s")


def _wrap_content(element: Element, tag: str) -> None:
    if element.tag in ("span", "font"):
        element.tag = tag
    elif element.tag in ("table", "thead", "tbody", "tr", "ol", "ul"):
        for child in element:
            _wrap_content(child, tag)
    else:
        wrapper = element.makeelement(tag)
        wrapper.text, element.text = element.text, None
        wrapper.extend(list(element))
        element.append(wrapper)
