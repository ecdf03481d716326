"""The templates, and the helpers that they show things with. Everything in them is escaped."""

import re
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from pkb.clock import ago, day
from pkb.content import printable
from pkb.paths import short_path
from pkb.report import MARKER, Citation, Report
from pkb.table import is_table
from tools.checks.verify import SOUND, Finding
from tools.exports import attribution
from tools.exports.html import intro_html
from tools.run.budget import count, dollars
from tools.run.providers import EXTRACTIVE
from tools.workflows.verify import Verification

KINDS = {
    "file": "File",
    "page": "Web page",
    "note": "Note",
    "agent-note": "Agent’s note",
    "report": "Report",
    "table": "Table",
    "question": "Your question",
}
VERDICTS = {
    "verified": "Matches the stored copy",
    "self-consistent": "Matches its own excerpt",
    "failed": "Failed",
    "stands": "Still stands in its source",
    "changed": "Its source has changed",
    "gone": "Gone",
    "retracted": "Retracted",
    "unreachable": "Its source cannot be reached",
    "private": "Private",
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
    return Markup(_MARKER.sub(lambda m: marker.format(link(int(m[1])), m[1]), intro_html(report)))


def gist(report: Report) -> str:
    """A line that recalls an answer."""
    if is_table(report):
        return "A table."
    is_picked = report.model == EXTRACTIVE and report.citations
    return (
        report.citations[0].text if is_picked else re.sub(f" ?{MARKER.pattern}", "", report.intro)
    )


def whence(citation: Citation) -> str:
    """A page's address, or a file's name."""
    names = {"page": citation.source, "file": Path(citation.source).name}
    return names.get(citation.kind, "")


def tail(path: str) -> str:
    """The end of a long path, which is what tells it from others."""
    parts = Path(path).parts
    return str(Path("…", *parts[-2:])) if len(parts) > 3 else path


def name_first(folder: str) -> str:
    """For a menu, which may show only the start of it."""
    path = Path(folder)
    return f"{path.name} (in {path.parent})" if len(path.parts) > 1 else folder


def findings_of(verification: Verification, index: int) -> list[Finding]:
    return [verification.findings[index], *(verification.live or [])[index : index + 1]]


def message(text: str) -> Markup:
    """One of Quoth's own messages, in which backticks mark what to type."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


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
templates.filters.update(percent="{:.3%}".format, zip=zip, tail=tail, name_first=name_first)
templates.tests.update(retracted=attribution.is_retracted)
templates.globals.update(KINDS=KINDS, SOUND=SOUND, VERDICTS=VERDICTS, attribution=attribution)
templates.globals.update(address=address, findings_of=findings_of, gist=gist, intro=intro)
templates.globals.update(whence=whence)
