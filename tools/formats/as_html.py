"""A report as one web page that needs no script, font or other file."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import groupby

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from pkb.report import Citation, Report
from tools.formats import intro, record
from tools.formats.attribution import SEPARATOR, STATUS_NOTICES, byline, label, link
from tools.formats.escaping import escape_html, unescape_html
from tools.formats.sharing import Excerpt

_SPANS = {
    "text": "{0}",
    "code": '<code dir="ltr">{0}</code>',
    "marker": '<button class="marker" popovertarget="source-{0}" aria-label="Quotation {0}">'
    "{0}</button>",
}
# A few markers stay on one line with the word before them and the stop after them.
_MARKER_RUN = re.compile(r"(?: ?<button[^>]*>\d+</button>){1,5}[.,;:!?)。，]*")

# The way back from each tag to the intro's own notation. Other tags stand for nothing.
_NOTATION = {"code": "`", "/code": "`", "button": "[", "/button": "]", "h2": "## ", "li": "- "}


def write(report: Report, excerpts: list[Excerpt]) -> str:
    style = _resource("report.css")
    return _template().render(
        report=report,
        byline=byline(report).split(SEPARATOR),
        notice=STATUS_NOTICES[report.status],
        intro=Markup(_intro(report)),
        quotations=[
            (citation, excerpt, label(citation).split(SEPARATOR), link(citation))
            for citation, excerpt in zip(report.citations, excerpts, strict=True)
        ],
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        record=Markup(
            record.comment([record.about(report), *map(record.details, report.citations)])
        ),
    )


def _resource(name: str) -> str:
    return files("tools.formats").joinpath(name).read_text(encoding="utf-8")


@cache
def _template() -> Template:
    return Environment(
        autoescape=True,
        finalize=lambda x: x if isinstance(x, Markup) else Markup(escape_html(str(x))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    ).from_string(_resource("report.html.jinja"))


def _intro(report: Report) -> str:
    """One line of HTML for each line of the intro, so that reading it back is exact."""
    blocks = []
    for kind, group in groupby(intro.lines(report.intro), key=lambda line: line[0]):
        lines = [_intro_line(line, len(report.citations)) for _, line in group]
        if kind == "item":
            items = "\n".join(f"<li>{line}</li>" for line in lines)
            blocks.append(f'<ul dir="auto">{items}</ul>')
        elif kind == "blank":
            blocks += lines
        else:
            tag, text = "h2" if kind == "heading" else "p", "\n".join(lines)
            blocks.append(f'<{tag} dir="auto">{text}</{tag}>')
    return "\n".join(blocks)


def _intro_line(line: str, quotations: int) -> str:
    spans = intro.spans(line, quotations)
    html = "".join(_SPANS[kind].format(escape_html(text)) for kind, text in spans)
    return _MARKER_RUN.sub(r'<span class="run">\g<0></span>', re.sub("&#32;(?=<)", " ", html))


def read(text: str) -> tuple[Report, list[Excerpt]]:
    about, *details = record.records_in(text)
    quotations, titles, sources, *parts = (
        _texts(name, text) for name in ("words", "title", "address", *Excerpt._fields)
    )
    record.check_count(len(quotations), len(details), *map(len, (titles, sources, *parts)))
    citations = tuple(
        record.build(Citation, fields, text=words, title=title, source=source)
        for fields, words, title, source in zip(details, quotations, titles, sources, strict=True)
    )
    written = text.partition('<section class="intro">')[2].partition("</section>")[0]
    notation = re.sub(r"<(/?\w+)[^<>]*>", lambda tag: _NOTATION.get(tag[1], ""), written)
    report = record.build(
        Report,
        about,
        question="".join(_texts("question", text)),
        intro=unescape_html(notation),
        citations=citations,
        gaps=tuple(_texts("gap", text)),
    )
    excerpts = list(map(Excerpt, *parts))
    record.check_same(text, write(report, excerpts))
    return report, excerpts


def _texts(name: str, html: str) -> list[str]:
    """The text of each element of a class. Text never holds a bare quotation mark or bracket."""
    return list(map(unescape_html, re.findall(rf' class="{name}"[^<>]*>([^<]*)', html)))
