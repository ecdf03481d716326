"""Word documents, with their notes, comments and equations, as they read with changes accepted."""

import re
from dataclasses import replace
from functools import cache

from lxml import etree

from pkb.content import Content
from pkb.readers.office import marks
from pkb.readers.office.package import Package, attribute, paragraphs
from pkb.readers.office.render import Renderer, convert, margins
from pkb.readers.tree import Element, equations, fonts

_TEXTS = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")
_MAX_STYLE_DEPTH = 20


def read(data: bytes) -> Content:
    package = Package(data)
    styles = _Styles(package.xml("word/styles.xml"))
    comments = {
        attribute(comment, "id"): " ".join(paragraphs(comment))
        for comment in package.xml("word/comments.xml")
    }
    title = ""
    for name in filter(_TEXTS.fullmatch, package.names):
        root = package.xml(name)
        title = title or styles.title_in(root)
        _mark(root, styles, comments)
        package.write(name, root)
    parts = map(package.xml, filter(_MARGINS.fullmatch, package.names))
    asides = margins(line for part in parts for line in paragraphs(part))
    content = Renderer().document(convert(package.zipped(), "docx"), asides)
    return package.described(replace(content, title=title))


class _Styles:
    """The formatting that named styles give."""

    def __init__(self, root: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._named = cache(self._look_of_styles)

    def look(self, run: Element, paragraph_style: str) -> marks.Look:
        settings = run.find("{*}rPr")
        run_style = "" if settings is None else attribute(settings.find("{*}rStyle"), "val")
        return _changed(self._named(paragraph_style, run_style), settings)

    def title_in(self, root: Element) -> str:
        titles = {
            id_
            for id_, style in self._styles.items()
            if attribute(style.find("{*}name"), "val").lower() == "title"
        }
        found = (p for p in root.iter("{*}p") if _style_of(p) in titles)
        return next((paragraphs(paragraph)[0] for paragraph in found), "")

    def _look_of_styles(self, *ids: str) -> marks.Look:
        look = marks.Look()
        for id_ in ids:
            chain: list[Element] = []
            while id_ in self._styles and len(chain) < _MAX_STYLE_DEPTH:
                chain.append(self._styles[id_])
                id_ = attribute(chain[-1].find("{*}basedOn"), "val")
            for style in reversed(chain):
                look = _changed(look, style.find("{*}rPr"))
        return look


def _style_of(paragraph: Element) -> str:
    return attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")


def _changed(look: marks.Look, settings: Element | None) -> marks.Look:
    for setting in (
        () if settings is None else settings.iterchildren("{*}vertAlign", "{*}vanish", "{*}rFonts")
    ):
        name, value = etree.QName(setting).localname, attribute(setting, "val")
        if name == "vertAlign":
            look = replace(look, script=marks.SCRIPTS.get(value, ""))
        elif name == "vanish":
            look = replace(look, is_hidden=value not in ("0", "false", "off"))
        elif (font := attribute(setting, "ascii")) and (look.font or fonts.is_symbolic(font)):
            look = replace(look, font=font)
    return look


def _mark(root: Element, styles: _Styles, comments: dict[str, str]) -> None:
    word = f"{{{etree.QName(root).namespace}}}"
    for equation in list(root.iter("{*}oMathPara", "{*}oMath")):
        text = equations.from_omml(equation)
        equation.clear()
        equation.tag = f"{word}r"
        _as_text(etree.SubElement(equation, f"{word}t"), text)
    for paragraph in root.iter(f"{word}p"):
        style = _style_of(paragraph)
        for run in paragraph.iter(f"{word}r"):
            if next(run.iterancestors(f"{word}p")) is paragraph:  # and not a text box's
                _mark_run(run, styles.look(run, style), comments)


def _mark_run(run: Element, look: marks.Look, comments: dict[str, str]) -> None:
    for part in run.iterchildren("{*}t", "{*}sym", "{*}commentReference"):
        name = etree.QName(part).localname
        if name == "commentReference":
            _as_text(part, marks.annotation(comments.pop(attribute(part, "id"), "")))
        elif name == "sym":
            symbol = replace(look, font=attribute(part, "font"))
            _as_text(part, symbol.marked(chr(int(attribute(part, "char") or "FFFD", 16))))
        elif look != marks.PLAIN:
            _as_text(part, look.marked(part.text or ""))


def _as_text(element: Element, text: str) -> None:
    element.tag, element.text = etree.QName(etree.QName(element).namespace, "t").text, text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
