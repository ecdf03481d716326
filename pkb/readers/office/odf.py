"""OpenDocument texts, decks and spreadsheets."""

from dataclasses import replace

from lxml import etree

from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers.office import marks, sheets
from pkb.readers.office.package import Package, attribute
from pkb.readers.office.render import Renderer, convert, margins
from pkb.readers.tree import Element

_CONTENT = "content.xml"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_FURNITURE = ("page-number", "date-time", "footer", "header")  # classes of a slide's frames
_MAX_STYLE_DEPTH = 20


def read(data: bytes) -> Content:
    package = Package(data)
    if package.mentions("META-INF/manifest.xml", b"encryption-data"):
        raise Unreadable("it is encrypted")
    root, shared = package.xml(_CONTENT), package.xml("styles.xml")
    styles = _Styles(shared, root)
    body = root.find("{*}body/*")
    if body is None:
        raise ValueError("there is no body")
    kind = etree.QName(body).localname
    titles = (p for p in body.iter(f"{_TEXT}p") if "Title" in styles.lineage("paragraph", p))
    title = next(map(_text, titles), "")
    _mark_comments(body)
    _mark_looks(body, styles, with_strikes=kind == "spreadsheet")
    if kind == "presentation":
        _mark_slides(body)
        package.write(_CONTENT, root)
        content = Renderer().slides(convert(package.zipped(), "odp"))
    elif kind == "spreadsheet":
        visible = _visible_sheets(body, styles)
        package.write(_CONTENT, root)
        content = sheets.read(convert(package.zipped(), "ods"), visible)
    else:
        package.write(_CONTENT, root)
        lines = map(_text, shared.iterfind(f"{{*}}master-styles//{_TEXT}p"))
        content = Renderer().document(convert(package.zipped(), "odt"), margins(lines))
        content = replace(content, title=title)
    return package.described(content)


class _Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {
            (attribute(style, "family"), attribute(style, "name")): style
            for part in parts
            for style in part.iterfind("*/{*}style")
        }
        self._fonts = {
            attribute(face, "name"): attribute(face, "font-family").strip("'")
            for part in parts
            for face in part.iterfind("*/{*}font-face")
        }
        self._settings: dict[tuple[str, str], dict[str, str]] = {}

    def lineage(self, family: str, element: Element) -> list[str]:
        """The name of an element's style, and of those that it inherits from."""
        names: list[str] = []
        name = attribute(element, "style-name")
        while name and len(names) < _MAX_STYLE_DEPTH:
            names.append(name)
            name = attribute(self._styles.get((family, name)), "parent-style-name")
        return names

    def settings(self, family: str, element: Element) -> dict[str, str]:
        """The properties of an element's text, or of a table, by their local names."""
        key = family, attribute(element, "style-name")
        if key not in self._settings:
            kind = "{*}table-properties" if family == "table" else "{*}text-properties"
            styles = (
                self._styles.get((family, n)) for n in reversed(self.lineage(family, element))
            )
            self._settings[key] = {
                etree.QName(name).localname: value
                for style in styles
                if style is not None
                for properties in style.iterfind(kind)
                for name, value in properties.items()
            }
        return self._settings[key]

    def look(self, family: str, element: Element, outer: marks.Look) -> marks.Look:
        settings, look = self.settings(family, element), outer
        if position := settings.get("text-position", "").partition(" ")[0]:
            height = {"super": 1.0, "sub": -1.0}.get(position) or float(position.rstrip("%"))
            look = replace(look, script=marks.script_at(height))
        if line := settings.get("text-line-through-style"):
            look = replace(look, is_struck=line != "none")
        if display := settings.get("display"):
            look = replace(look, is_hidden=display == "none")
        if font := settings.get("font-name") or settings.get("font-family"):
            look = replace(look, font=self._fonts.get(font, font))
        return look


def _text(element: Element) -> str:
    """The words of a paragraph, in which a tab or a run of spaces is an element."""
    parts = [element.text or ""]
    for child in element:
        if etree.QName(child).localname not in ("annotation", "note"):
            parts.append(_text(child) or " ")
        parts.append(child.tail or "")
    return "".join(parts)


def _mark_comments(body: Element) -> None:
    """anydoc would put a comment, its author and its date into the sentence."""
    for comment in list(body.iter("{*}annotation")):
        text = one_line(" ".join(map(_text, comment.iter(f"{_TEXT}p"))))
        is_inline = next(comment.iterancestors(f"{_TEXT}p", f"{_TEXT}h"), None) is not None
        parent = comment.getparent()
        comment.clear(keep_tail=True)
        comment.tag, comment.text = (
            f"{_TEXT}span" if is_inline else f"{_TEXT}p",
            marks.annotation(text),
        )
        if parent is not None and etree.QName(parent).localname == "page":
            parent.append(_text_box(parent, comment))


def _mark_looks(body: Element, styles: _Styles, *, with_strikes: bool) -> None:
    """Elsewhere than in a spreadsheet, anydoc knows what is struck out."""
    families = {"p": "paragraph", "h": "paragraph", "span": "text", "table-cell": "table-cell"}
    looks = [marks.PLAIN]
    for event, element in etree.iterwalk(body, events=("start", "end")):
        if event == "end":
            looks.pop()
            if element.tail and looks[-1] != marks.PLAIN:
                element.tail = looks[-1].marked(element.tail)
            continue
        name = str(element.tag).rpartition("}")[2]
        look = marks.PLAIN if name == "note" else looks[-1]
        if name in families:
            look = styles.look(families[name], element, look)
        if look.is_struck and not with_strikes:
            look = replace(look, is_struck=False)
        looks.append(look)
        if element.text and look != marks.PLAIN and not marks.ANNOTATION.match(element.text):
            element.text = look.marked(element.text)


def _mark_slides(body: Element) -> None:
    for number, page in enumerate(body.iterfind("{*}page"), 1):
        for frame in list(page.iter("{*}frame")):
            if attribute(frame, "class") in _FURNITURE:
                frame.clear()
        paragraph = page.makeelement(f"{_TEXT}p")
        paragraph.text = marks.unit(f"slide {number}")
        box = _text_box(page, paragraph)
        box.set("{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}class", "title")
        page.insert(0, box)


def _text_box(page: Element, paragraph: Element) -> Element:
    drawing = f"{{{etree.QName(page).namespace}}}"
    frame = page.makeelement(f"{drawing}frame")
    etree.SubElement(frame, f"{drawing}text-box").append(paragraph)
    return frame


def _visible_sheets(body: Element, styles: _Styles) -> list[sheets.Sheet]:
    """The sheets that are shown. The others are removed."""
    for table in body.findall("{*}table"):
        if styles.settings("table", table).get("display") == "false":
            body.remove(table)
    return [sheets.Sheet(attribute(table, "name")) for table in body.iterfind("{*}table")]
