"""The templates, and the helpers that they show things with. Everything in them is escaped."""

import re
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from pkb.clock import ago, day
from pkb.content import printable
from pkb.paths import short_path
from pkb.report import Report
from tools.exports import attribution
from tools.exports.html import _intro
from tools.run.budget import count, dollars

KINDS = {
    "file": "File",
    "page": "Web page",
    "note": "Note",
    "agent-note": "Agent’s note",
    "report": "Report",
    "table": "Table",
    "question": "Your question",
}
_PLACES = {"report": "reports", "table": "tables"}
_MARKER = re.compile(r'<button class="marker"[^>]*>(\d+)</button>')


def address(kind: str, ref: str) -> str:
    return f"/{_PLACES.get(kind, 'documents')}/{ref}"


def intro(report: Report, link: Callable[[int], str]) -> Markup:
    """The answer as the HTML report has it, with each marker a link to its source."""
    marker = Markup(
        '<a class="marker" href="{0}" data-quote="{1}" aria-label="Quotation {1}">{1}</a>'
    )
    return Markup(_MARKER.sub(lambda m: marker.format(link(int(m[1])), m[1]), _intro(report)))


def message(text: str) -> Markup:
    """One of Quoth's own messages, in which backticks mark what to type."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(printable(text))))


templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    # A direction override in a file's name must not turn the rest of a line round.
    finalize=lambda value: printable(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    ago=ago, day=day, counted=count, dollars=dollars, message=message, short_path=short_path
)
templates.globals.update(KINDS=KINDS, address=address, attribution=attribution, intro=intro)
