"""A report as one web page that needs no script, font or other file."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from pkb.content import printable
from pkb.intro import inlines, intro_parts
from pkb.report import Report
from pkb.table import is_table
from tools.exports import record
from tools.exports.attribution import (
    MODELS_CODE,
    RETRACTION_NOTICE,
    SEPARATOR,
    STATUS_NOTICES,
    byline,
    is_code,
    is_models_code,
    is_retracted,
    label,
    link,
)
from tools.exports.escaping import escape_html
from tools.exports.sharing import Shared

_INLINES = {
    "text": "{0}",
    "code": '<code dir="ltr">{0}</code>',
    "marker": '<button class="marker" popovertarget="source-{0}" aria-label="Quotation {0}">'
    "{0}</button>",
}
# A few markers stay on one line with the word before them and the stop after them.
_MARKER_RUN = re.compile(r"(?: ?<button[^>]*>\d+</button>){1,5}[.,;:!?)。，]*")


def write(shared: Shared) -> str:
    report, excerpts = shared
    style = resource("report.css")
    return _template().render(
        report=report,
        is_code=is_code,
        is_table=is_table(report),
        is_retracted=is_retracted,
        retraction_notice=RETRACTION_NOTICE,
        byline=byline(report).split(SEPARATOR),
        notice=STATUS_NOTICES[report.status],
        intro=Markup(intro_html(report)),
        quotations=[
            (citation, excerpt, label(citation).split(SEPARATOR), link(citation))
            for citation, excerpt in zip(report.citations, excerpts, strict=True)
        ],
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        record=Markup(record.comment(shared)),
    )


def resource(name: str) -> str:
    return files("tools.exports").joinpath(name).read_text(encoding="utf-8")


@cache
def _template() -> Template:
    return Environment(
        autoescape=True,
        finalize=lambda x: x if isinstance(x, Markup) else Markup(escape_html(str(x))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    ).from_string(resource("report.html.jinja"))


def intro_html(report: Report) -> str:
    def inline(text: str) -> str:
        parts = inlines(text, len(report.citations))
        html = "".join(_INLINES[kind].format(escape_html(piece)) for kind, piece in parts)
        return _MARKER_RUN.sub(r'<span class="run">\g<0></span>', html)

    def row(cells: list[str], tag: str) -> str:
        return "<tr>{}</tr>".format("".join(f"<{tag}>{inline(cell)}</{tag}>" for cell in cells))

    html: list[str] = []
    open_lists: list[str] = []  # each with an item open in it
    for part in [*intro_parts(printable(report.intro)), None]:
        tag = "ul" if part and part.number is None else "ol"
        depth = part.depth + 1 if part and part.kind == "item" else 0
        while len(open_lists) > depth or (0 < depth == len(open_lists) and open_lists[-1] != tag):
            html.append(f"</li></{open_lists.pop()}>")
        if part is None:
            break
        if part.kind == "item":
            if len(open_lists) == depth:
                html.append("</li>")
            else:
                open_lists.append(tag)
                html.append(
                    f'<ol dir="auto" start="{part.number}">' if tag == "ol" else '<ul dir="auto">'
                )
            html.append(f"<li>{inline(part.text)}")
        elif part.kind == "code":
            note = f'<p class="facts">{MODELS_CODE}</p>' if is_models_code(part, report) else ""
            html.append(f"{note}<pre><code>{escape_html(part.text)}</code></pre>")
        elif part.kind == "table":
            header, *body = part.rows
            rows = "\n".join([row(header, "th"), *(row(cells, "td") for cells in body)])
            html.append(f'<table dir="auto">{rows}</table>')
        else:
            tag = "h2" if part.kind == "heading" else "p"
            html.append(f'<{tag} dir="auto">{inline(part.text)}</{tag}>')
    return "\n".join(html)
