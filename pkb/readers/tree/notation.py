"""Putting into the text what only formatting says: 10<sup>6</sup> is not 106."""

import re
from itertools import count

from pkb.content import one_line
from pkb.readers.reflow import list_number, raised, struck_out
from pkb.readers.tree import equations
from pkb.readers.tree.elements import BLOCKS, Element, classes, replace_with_text, spaced_like

_SIGNS = frozenset("↑↩¶#§")
_CITATION = re.compile(r"(?:\[[^\[\]]{1,20}\][,–-]?)+")
_NUMBERS = re.compile(r"[-−–+]?\d+(?:[,–-] ?\d+)*[-−+]?|[-−+]")
_STAYS_LEVEL = re.compile(r"st|nd|rd|th|er|re|[èe]re|[èe]me|TM|SM|\W+")
_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_NUMERATORS = frozenset({"num", "numerator", "top", "frac-top"})
_DENOMINATORS = frozenset({"den", "denom", "denominator", "bottom", "frac-bottom"})
_STRUCK = ("del", "s", "strike")


def spell_out(root: Element) -> None:
    """Rewrite the tree so that its bare text means what the page shows. Once is enough."""
    found = list(root.iter("a", "input", "math", "ol", "q", "span", "sub", "sup", *_STRUCK))
    for element in found:
        if element.tag in ("a", "sup") and _is_marker(element):
            replace_with_text(element, "")
        elif element.tag in ("sub", "sup", *_STRUCK):
            _join_with_next(element)
    for element in reversed(found):  # the inner before the outer
        tag = element.tag
        if tag in ("sub", "sup"):
            _write_script(element)
        elif tag in _STRUCK:
            _write_struck(element)
        elif tag == "math":
            _write_equation(element)
        elif tag == "ol":
            _write_numbers(element)
        elif tag == "span" and not _NUMERATORS.isdisjoint(classes(element)):
            _write_fraction(element)
        elif tag == "q" and (text := _text(element).strip()):
            element.tag = "span"
            if text[0] not in "\"'“‘„«":
                element.text, element.tail = f"“{element.text or ''}", f"”{element.tail or ''}"
        elif element.get("type") == "checkbox":
            _write_checkbox(element)


def _text(element: Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""


def _is_marker(element: Element) -> bool:
    """Whether it is the mark that leads to a footnote, back from one, or to a heading."""
    if element.tag == "a" and "#" not in element.get("href", ""):
        return False
    text = _text(element).strip()
    if element.tag == "sup":
        linked = [_text(anchor) for anchor in element.iter("a") if "#" in anchor.get("href", "")]
        is_links = bool(linked) and len(text) < 5 * len(linked)
        return is_links or _CITATION.fullmatch(text) is not None
    is_note = "noteref" in element.get("epub:type", "") + element.get("role", "")
    is_raised = len(element) == 1 and element[0].tag == "sup" and _text(element[0]).strip() == text
    return text.rstrip("\ufe0e\ufe0f") in _SIGNS or ((is_note or is_raised) and len(text) < 6)


def _join_with_next(element: Element) -> None:
    """Editors cut one raised or struck stretch into several."""
    pieces = []
    last = element
    while not last.tail and (following := last.getnext()) is not None:
        if following.tag != element.tag or (element.tag == "sup" and _is_marker(following)):
            break
        pieces.append(last := following)
    if pieces:
        element.tail, last.tail = last.tail, None
    for piece in pieces:
        piece.tag = "span"
        element.append(piece)


def _write_script(element: Element) -> None:
    typed = _text(element)
    text, is_raised = one_line(typed), element.tag == "sup"
    if (
        not text
        or element.find(".//a") is not None
        or not BLOCKS.isdisjoint(e.tag for e in element)
    ):
        element.tag = "span"  # small print, set apart from what it follows
        element.text = f" {element.text or ''}" if text else element.text
        return
    if _NUMBERS.fullmatch(text):
        text = raised(text) if is_raised else text.translate(_LOWERED)
    elif not _STAYS_LEVEL.fullmatch(text) and text.count(" ") < 3:
        is_followed = not typed[-1].isspace() and (element.tail or "")[:1].isalnum()
        text = ("^" if is_raised else "_") + (
            f"({text})" if is_followed else equations.grouped(text)
        )
    replace_with_text(element, spaced_like(typed, text))


def _write_struck(element: Element) -> None:
    """Each block is marked by itself, as each may be quoted by itself."""
    element.tag = "span"
    if next(element.iter(*BLOCKS), None) is None:
        replace_with_text(element, _struck(_text(element)))
        return
    for inner in element.iter():
        inner.text = _struck(inner.text or "")
        if inner is not element:
            inner.tail = _struck(inner.tail or "")


def _struck(text: str) -> str:
    return spaced_like(text, struck_out(one_line(text))) if text.strip() else text


def _write_equation(element: Element) -> None:
    text = equations.from_mathml(element)
    replace_with_text(element, f" {text} " if element.get("display") == "block" else text)


def _write_fraction(numerator: Element) -> None:
    """A fraction that a style sheet stacks has no stroke in its text."""
    denominator = numerator.getnext()
    if denominator is None or _DENOMINATORS.isdisjoint(classes(denominator)):
        return
    if not (numerator.tail or "").strip():
        above, below = (equations.grouped(_text(part).strip()) for part in (numerator, denominator))
        replace_with_text(numerator, f" {above}/{below}")
        replace_with_text(denominator, "")
        numerator.tail = None


def _write_numbers(ordered: Element) -> None:
    """Only where the list says how it counts: many a list is an <ol> and shows no numbers."""
    start = ordered.get("start", "1")
    if not {"start", "type"} & set(ordered.attrib) or "reversed" in ordered.attrib:
        return
    ordered.tag = "ul"
    numbers = count(int(start) if start.isdecimal() and len(start) < 10 else 1)
    for item in ordered.iterchildren("li"):
        if (value := item.get("value", "")).isdecimal() and len(value) < 10:
            numbers = count(int(value))
        number = list_number(next(numbers), ordered.get("type", "1"))
        while not (item.text or "").strip() and len(item) and item[0].tag in ("p", "div"):
            item = item[0]
        if (item.text or "").strip() or (len(item) and item[0].tag not in BLOCKS):
            item.text = f"{number}. {item.text or ''}"


def _write_checkbox(element: Element) -> None:
    if next(element.iterancestors("li"), None) is not None:
        element.tail = (element.tail or "").lstrip()
        replace_with_text(element, "☐ " if element.get("checked") is None else "☑ ")
