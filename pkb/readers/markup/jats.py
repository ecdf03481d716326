"""JATS, the XML in which journals and PubMed Central publish articles."""

from collections.abc import Iterator
from html import escape
from html.entities import html5

from lxml import etree

from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.papers.description import Description
from pkb.papers.names import Name, parse_name
from pkb.papers.reference import UNDATED_RETRACTION, Reference
from pkb.papers.text import partial_date, retraction_in, year_of
from pkb.readers import tree
from pkb.readers.archive import parse_xml
from pkb.readers.dates import iso_date
from pkb.readers.tree import Element, equations
from pkb.readers.tree.elements import tags

_AS_HTML = {
    **{name: name for name in tags("p sub sup table tbody td tfoot th thead tr")},
    **dict.fromkeys(tags("code preformat"), "pre"),
    **dict.fromkeys(
        tags(
            "ack app attrib boxed-text caption def-item disp-quote fig fn glossary list"
            " notes ref sec speech statement supplementary-material table-wrap table-wrap-foot"
            " title verse-line"
        ),
        "div",
    ),
    "bold": "b",
    "break": "br",
    "ext-link": "a",
    "list-item": "li",
    "monospace": "code",
    "strike": "s",
}
_ROLES = {
    "abstract": "doc-abstract",
    "trans-abstract": "doc-abstract",
    "ref-list": "doc-bibliography",
}
_SECTIONS = tags("abstract ack app glossary notes ref-list sec trans-abstract")
_LIST_STYLES = {
    "order": "1",
    "alpha-lower": "a",
    "alpha-upper": "A",
    "roman-lower": "i",
    "roman-upper": "I",
}
_UNTITLED = {"abstract": "Abstract", "ack": "Acknowledgements", "ref-list": "References"}
_SKIPPED = tags("alt-text object-id")
# Their parts follow each other with nothing between.
_FIELDS = tags("def-item disp-formula element-citation name nlm-citation person-group")
_LINK = "{http://www.w3.org/1999/xlink}href"


def read(source: str) -> Content:
    root = parse_xml(source.lstrip().encode(), "utf-8")
    article = next(root.iter("{*}article"), None)
    if article is None or article.find("{*}front") is None:
        raise Unreadable("it is XML, but not a JATS article")
    about = article.findall("{*}front/{*}article-meta/*")
    abstracts = [element for element in about if _name(element).endswith("abstract")]
    parts = [*abstracts, *(part for part in article if _name(part) not in ("front", "sub-article"))]
    title = _line(article.find("{*}front//{*}title-group/{*}article-title"))
    markup = f"<h1>{escape(title)}</h1>" + "".join(_html(part, 1) for part in parts)
    for review in article.iterfind("{*}sub-article"):  # referees' reports, and replies to them
        heading = _line(review.find(".//{*}article-title"))
        body = "".join(_html(part, 2) for part in review.iterfind("{*}body"))
        markup += f'<div role="doc-annotation"><h2>{escape(heading)}</h2>{body}</div>'
    page = tree.parse(markup)
    blocks = tree.blocks(page)
    keywords = (word for group in about for word in group.iterfind("{*}kwd"))
    content = Content(
        title,
        blocks,
        links=tree.links(page),
        properties={"keywords": words} if (words := list(map(_line, keywords))) else {},
    )
    return _description(article, about, title).over(content)


def _description(article: Element, about: list[Element], title: str) -> Description:
    def stated(path: str) -> str:
        return _line(article.find(f"{{*}}front/{{*}}article-meta/{{*}}{path}"))

    dates = article.findall("{*}front//{*}pub-date")
    years = (partial_date(date.findtext("{*}year", "")) for date in dates)
    published = next(filter(None, [*map(_day, dates), *years]), "")
    is_retracted = any(link.get("related-article-type") == "retraction-forward" for link in about)
    reference = Reference(
        authors=tuple(_authors(about)),
        year=year_of(published),
        venue=_line(article.find("{*}front/{*}journal-meta//{*}journal-title")),
        doi=stated("article-id[@pub-id-type='doi']"),
        retraction=UNDATED_RETRACTION if is_retracted else retraction_in(title),
        type="preprint" if article.get("article-type") == "preprint" else "article",
        volume=stated("volume"),
        issue=stated("issue"),
        pages=f"{stated('fpage') or stated('elocation-id')}-{stated('lpage')}",
    )
    return Description(title, reference, published)


def _name(element: Element | None) -> str:
    return "" if element is None else str(element.tag).rpartition("}")[2]


def _line(element: Element | None) -> str:
    if element is None:
        return ""
    root = tree.parse(_inside(element, 1))
    tree.spell_out(root)
    return tree.text_of(root)


def _authors(about: list[Element]) -> Iterator[Name]:
    for group in about:
        for author in group.iterfind("{*}contrib[@contrib-type='author']"):
            parts = (
                author.find(f".//{{*}}{part}") for part in ("surname", "given-names", "suffix")
            )
            if (team := author.find("{*}collab")) is not None:  # its members may be listed in it
                yield Name(one_line(team.text or "") or _line(team))
            elif any(name := Name(*map(_line, parts))):
                yield name
            else:
                yield parse_name(_line(author.find(".//{*}string-name")))


def _day(date: Element) -> str:
    return iso_date(
        "-".join(date.findtext(f"{{*}}{part}", "") for part in ("year", "month", "day"))
    )


def _html(element: Element, level: int) -> str:
    """`level` is that of the heading which the element is under."""
    if isinstance(element, etree._Entity):  # only the DTD, which is not read, defines it
        return escape(html5.get(f"{element.name};", element.text or ""))
    name = _name(element)
    if name in _SKIPPED or (name == "xref" and element.get("ref-type") == "fn"):
        return ""
    if name == "math":
        return escape(equations.from_mathml(element))
    if name == "tex-math":  # often a whole LaTeX document
        formula = (element.text or "").rpartition(r"\begin{document}")[2]
        return escape(formula.partition(r"\end{document}")[0])
    if name == "alternatives":
        forms = sorted(element, key=lambda form: _name(form) != "math")
        return next(filter(None, (_html(form, level) for form in forms)), "")
    if name in _SECTIONS:
        return _section(element, level + 1)
    inside = _inside(element, level)
    if name == "xref":
        is_bare = element.get("ref-type") == "bibr" and _is_glued_number(element)
        return f"[{inside}]" if is_bare else inside
    if name == "label":
        return "" if _name(element.getparent()) == "fn" else f"{inside} "
    if name == "disp-formula":
        return f" {inside} "
    if name == "list" and (style := _LIST_STYLES.get(element.get("list-type", ""))):
        return f'<ol type="{style}">{inside}</ol>'
    if name == "table-wrap":
        return _table(element, level)
    if not (tag := _AS_HTML.get(name)):
        return inside
    spans = "".join(
        f' {key}="{escape(element.get(key, ""))}"'
        for key in ("colspan", "rowspan")
        if key in element.attrib
    )
    link = f' href="{escape(element.get(_LINK, ""))}"' if tag == "a" else ""
    return "<br>" if tag == "br" else f"<{tag}{spans}{link}>{inside}</{tag}>"


def _inside(element: Element, level: int, without: tuple[str, ...] = ()) -> str:
    separator = " " if _name(element) in _FIELDS else ""
    parts = [escape(element.text or "")]
    for child in element:
        markup = "" if _name(child) in without else _html(child, level)
        parts += markup, separator, escape(child.tail or "")
    return "".join(parts)


def _is_glued_number(citation: Element) -> bool:
    """Whether it is a bare number that would run into the word or figure before it."""
    parent, previous = citation.getparent(), citation.getprevious()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    last = (before or " ")[-1]
    return (citation.text or "").isdecimal() and (last.isalnum() or last in ".%)")


def _section(section: Element, level: int) -> str:
    name = _name(section)
    heading = " ".join(
        _inside(part, level) for part in section if _name(part) in ("label", "title")
    )
    heading = heading or _UNTITLED.get(name, "")
    tag = f"h{min(level, 6)}"
    body = _inside(section, level, without=("label", "title"))
    return f'<div role="{_ROLES.get(name, "")}"><{tag}>{heading}</{tag}>{body}</div>'


def _table(wrap: Element, level: int) -> str:
    """A table with its label and caption as HTML's caption."""
    caption = " ".join(_inside(part, level) for part in wrap if _name(part) in ("label", "caption"))
    body = _inside(wrap, level, without=("label", "caption"))
    if "<table>" not in body:
        return f"<div>{caption}</div><div>{body}</div>"
    return "<div>" + body.replace("<table>", f"<table><caption>{caption}</caption>", 1) + "</div>"
