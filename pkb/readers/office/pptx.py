"""PowerPoint decks, cited by slide, with the speaker's notes and reviewers' comments."""

from lxml import etree

from pkb.content import Content
from pkb.readers.office import marks
from pkb.readers.office.package import Package, paragraphs, reference
from pkb.readers.office.render import Renderer, convert
from pkb.readers.tree import Element

_DECK = "ppt/presentation.xml"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def read(data: bytes) -> Content:
    package = Package(data)
    slides = package.related(_DECK, "slide")
    listed = package.xml(_DECK).iterfind("{*}sldIdLst/{*}sldId")
    numbers = {slides.get(reference(entry)): n for n, entry in enumerate(listed, 1)}
    for name, number in numbers.items():
        if name is None:
            continue
        slide = _marked(package.xml(name))
        for shapes in slide.iterfind("{*}cSld/{*}spTree"):
            shapes.insert(0, _text_box(shapes, marks.unit(f"slide {number}")))
            shapes.extend(
                _text_box(shapes, marks.annotation(text)) for text in _comments(package, name)
            )
        package.write(name, slide)
        for notes in package.related(name, "notesSlide").values():
            package.write(notes, _marked(package.xml(notes)))
    return package.described(Renderer().slides(convert(package.zipped(), "pptx")))


def _marked(slide: Element) -> Element:
    for run in slide.iter("{*}r"):
        settings, text = run.find("{*}rPr"), run.find("{*}t")
        if settings is None or text is None:
            continue
        height = float(settings.get("baseline", "0").rstrip("%"))
        look = marks.Look(marks.script_at(height), font=_typeface(settings, "latin"))
        # The symbol font is the one for characters of the private use area.
        symbols = marks.Look(font=_typeface(settings, "sym"))
        drawn = (
            symbols.marked(sign) if "\uf000" <= sign <= "\uf0ff" else sign
            for sign in text.text or ""
        )
        text.text = look.marked("".join(drawn))
    return slide


def _typeface(settings: Element, kind: str) -> str:
    font = settings.find(f"{{*}}{kind}")
    return "" if font is None else font.get("typeface", "")


def _comments(package: Package, slide: str) -> list[str]:
    parts = [package.xml(name) for name in package.related(slide, "comments").values()]
    old = [text.text or "" for part in parts for text in part.iter("{*}text")]
    return old + [text for part in parts for text in paragraphs(part)]


def _text_box(shapes: Element, text: str) -> Element:
    namespace = f"{{{etree.QName(shapes).namespace}}}"
    inner = shape = shapes.makeelement(f"{namespace}sp")
    for tag in (f"{namespace}txBody", f"{_DRAWING}p", f"{_DRAWING}r", f"{_DRAWING}t"):
        inner = etree.SubElement(inner, tag)
    inner.text = text
    return shape
