"""Equations as they would be typed: (a+b)/2, x^2."""

import re

from pkb.content import one_line
from pkb.readers.tree.elements import Element

_TERM = re.compile(r"\w+|\([^()]*\)")
_INVISIBLE_OPERATORS = str.maketrans("\u2061\u2062\u2063\u2064", "  ,+")
_SCRIPTS = {
    "msup": "^",
    "mover": "^",
    "msub": "_",
    "munder": "_",
    "msubsup": "_^",
    "munderover": "_^",
}
_OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_OMML_PREFIXES = {"sup": "^", "sub": "_", "den": "/", "lim": "_", "num": ""}
_OMML_SEPARATORS = {"func": " ", "mr": ", ", "oMathPara": " ", "m": "; ", "eqArr": "; "}


def grouped(text: str) -> str:
    """The text as one term, in brackets if it needs them."""
    return text if _TERM.fullmatch(text) else f"({text})"


def from_mathml(element: Element) -> str:
    name = _name(element)
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if name == "mspace":
        return " "
    if not len(element):
        return one_line(element.text or "").translate(_INVISIBLE_OPERATORS)
    parts = [from_mathml(child) for child in element]
    if name in _SCRIPTS:
        scripts = zip(_SCRIPTS[name], parts[1:], strict=False)
        base = parts[0] if len(element[0]) < 2 else grouped(parts[0])
        return base + "".join(sign + grouped(script) for sign, script in scripts)
    if name == "mfrac":
        return ("; " if element.get("linethickness") == "0" else "/").join(map(grouped, parts))
    if name == "msqrt":
        return f"√({''.join(parts)})"
    if name == "mroot":
        return f"{grouped(parts[0])}^(1/{grouped(parts[-1])})"
    if name == "mfenced":
        return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    if name in ("mtable", "mtr", "mmultiscripts"):
        return ("; " if name == "mtable" else ", ").join(filter(None, parts))
    return (element.text or "").strip() + _in_a_row(element, parts)


def from_omml(element: Element) -> str:
    """An equation of Word's or PowerPoint's."""
    name = _name(element)
    if name == "t":
        return element.text or ""
    children = [
        (child, text) for child in element if _name(child) != "del" and (text := from_omml(child))
    ]
    parts = [text for _, text in children]
    if name == "d":
        inside = _setting(element, "sepChr", "|").join(parts)
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    if name == "nary":
        return f"{_setting(element, 'chr', '∫')}{''.join(parts[:-1])} {''.join(parts[-1:])}"
    if name == "rad":
        return f"√({''.join(parts)})" if len(parts) < 2 else f"{grouped(parts[1])}^(1/{parts[0]})"
    if name == "acc":
        return "".join(parts) + _setting(element, "chr", "\u0302")
    if name in _OMML_SEPARATORS:
        return _OMML_SEPARATORS[name].join(parts)
    text = _in_a_row([child for child, _ in children], parts)
    return _OMML_PREFIXES[name] + grouped(text) if text and name in _OMML_PREFIXES else text


def _in_a_row(elements: Element | list[Element], parts: list[str]) -> str:
    """Terms side by side. A space keeps 1½ from reading as 11/2, and x²y as x^2y."""
    row: list[str] = []
    was_stacked = False
    for element, part in zip(elements, parts, strict=True):
        name = _name(element)
        is_stacked = name in ("mfrac", "f", "sSup", "sSub", "sSubSup", *_SCRIPTS)
        is_word = name == "mtext" or (name == "mi" and len(part) > 1)
        if (
            row
            and (is_stacked or is_word or was_stacked)
            and row[-1][-1].isalnum()
            and part[:1].isalnum()
        ):
            row.append(" ")
        if part:
            row.append(part)
            was_stacked = is_stacked or is_word
    return "".join(row)


def _name(element: Element) -> str:
    return re.split("[}:]", str(element.tag))[-1]


def _setting(element: Element, name: str, default: str) -> str:
    setting = element.find(f"*/{_OMML}{name}")
    return default if setting is None else setting.get(f"{_OMML}val", default)
