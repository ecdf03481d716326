"""Word documents, with their footnotes, comments and equations."""

import io
import re
import zipfile
from dataclasses import replace

import mammoth  # type: ignore[import-untyped]
from lxml import etree

from pkb.content import Block, Content, one_line
from pkb.readers import tree
from pkb.readers.archive import Archive, dublin_core
from pkb.readers.reflow import is_page_number

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_PROPERTIES = "docProps/core.xml"
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
comment-reference => sup
"""
_ASIDES = re.compile(r"word/(?:header|footer|diagrams/data)\d*\.xml")
_MATH_PREFIXES = {"sup": "^", "sub": "_", "den": "/"}


def read(data: bytes, url: str = "") -> Content:
    archive = Archive(data)
    converted = mammoth.convert_to_html(
        _text_parts(archive),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    root = tree.parse(converted.value)
    _mark_headers(root)
    _label_comments(root)
    titles = [tree.text_of(title) for title in root.iterfind(".//h1[@class='title']")]
    content = Content(
        "", (*tree.blocks(root), *_asides(archive)), links=tree.links(root.iter("a"), url)
    )
    if _PROPERTIES in archive.names:
        properties = archive.xml(_PROPERTIES)
        titles += dublin_core(properties, "title")
        content = replace(content, author=", ".join(dublin_core(properties, "creator")))
    return replace(content, title=titles[0] if titles else "")


def _asides(archive: Archive) -> list[Block]:
    """Headers, footers and SmartArt, which mammoth leaves out. Each line comes once."""
    lines = (
        one_line("".join(run.text or " " for run in paragraph.iter("{*}t", "{*}tab")))
        for name in sorted(filter(_ASIDES.fullmatch, archive.names))
        for paragraph in archive.xml(name).iter("{*}p")
    )
    return [Block(line) for line in dict.fromkeys(lines) if line and not is_page_number(line)]


def _text_parts(archive: Archive) -> io.BytesIO:
    """A copy for mammoth, which would unpack without limit and skip equations."""
    names = [name for name in archive.names if name.endswith((".xml", ".rels"))]
    names = [name for name in names if name != _PROPERTIES]
    archive.check(names)
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as output:
        for name in names:
            part = archive.read(name)
            if b"<!DOCTYPE" in part.replace(b"\0", b""):
                raise ValueError("Word writes no DTD, and one can expand without limit")
            output.writestr(name, _with_equations_as_text(part) if b"oMath>" in part else part)
    return copy


def _with_equations_as_text(part: bytes) -> bytes:
    root = etree.fromstring(part)
    for equation in list(root.iter(f"{_MATH}oMathPara", f"{_MATH}oMath")):
        text = _linear(equation)
        equation.clear()
        equation.tag = f"{_WORD}r"
        etree.SubElement(equation, f"{_WORD}t").text = text
    return etree.tostring(root)


def _linear(element: tree.Element) -> str:
    """An equation as it would be typed: (a+b)/2, x^2."""
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    parts = [text for child in element if (text := _linear(child))]
    text = "".join(parts)
    if name == "d":
        return _symbol(element, "begChr", "(") + ", ".join(parts) + _symbol(element, "endChr", ")")
    if name == "nary":
        return _symbol(element, "chr", "∫") + text
    if name == "rad":
        return f"{''.join(parts[:-1])}√({''.join(parts[-1:])})"
    if name in ("func", "mr", "oMathPara"):
        return " ".join(parts)
    if name in ("m", "eqArr"):
        return "; ".join(parts)
    if text and name in ("num", *_MATH_PREFIXES):
        return _MATH_PREFIXES.get(name, "") + (text if text.isalnum() else f"({text})")
    return text


def _symbol(element: tree.Element, name: str, default: str) -> str:
    setting = element.find(f"*/{_MATH}{name}")
    return default if setting is None else setting.get(f"{_MATH}val", default)


def _mark_headers(root: tree.Element) -> None:
    """Few people tell Word which row is the header, so take a first row of short labels for it."""
    for table in root.iter("table"):
        rows = table.findall("tr")
        if len(rows) < 2 or table.find(".//th") is not None:
            continue
        labels = [tree.text_of(cell) for cell in rows[0]]
        if all(
            len(label) < 40 and label[-1:] != ":" and not label[:1].isdigit() for label in labels
        ):
            for cell in rows[0]:
                cell.tag = "th"


def _label_comments(root: tree.Element) -> None:
    """A reviewer's remark must not pass for the author's text."""
    for label in root.iter("dt"):
        tree.replace_with_text(label, "")
    for paragraph in root.iterfind(".//dd/p"):
        paragraph.text = f"Comment: {paragraph.text or ''}"
