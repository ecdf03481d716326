"""What a reader is told about where a report and its quotations came from."""

import re
from urllib.parse import quote

from pkb.content import one_line
from pkb.document import Document
from pkb.intro import IntroPart
from pkb.papers.description import is_title
from pkb.report import Citation, Report

SEPARATOR = " · "

# Where in a page to scroll. It holds no markup, and cannot change which page opens.
TEXT_FRAGMENT = re.compile(r":~:text=[\w%.,~]*", re.ASCII)

STATUS_NOTICES = {
    "answered": "",
    "partial": "This is only a partial answer.",
    "no_evidence": "No evidence was found that answers this question.",
    "needs_clarification": "This question needs clarification before it can be answered.",
    "failed": "The research failed before it reached an answer.",
}

RETRACTION_NOTICE = "RETRACTED: the paper that this is from has been retracted."
MODELS_CODE = "The model’s own code, not a quotation:"
LIMITS_NOTICE = (
    "The quotations show where words came from, not that they are true. "
    "`quoth verify FILE` re-checks them."
)

_OWNERS = {"note": "the user’s own note", "question": "the asker’s own words"}
_ANCHOR_WORDS = 5


def short_name(source: Citation | Document) -> str:
    """A paper as "Lind et al. 2011", and anything else by its title."""
    return (source.reference and source.reference.short_name) or source.title


def warnings(source: Citation | Document) -> list[str]:
    """Whichever apply of "RETRACTED", "preprint", and "abstract only" or "title only"."""
    return source.reference.warnings if source.reference else []


def is_retracted(source: Citation | Document) -> bool:
    return bool(source.reference and source.reference.retraction)


def cited_as(citation: Citation, *, with_place: bool = True) -> list[str]:
    """The source's short name and the quotation's place: "Lind et al. 2011, p. 4", "Results"."""
    name, places = short_name(citation), where(citation) if with_place else []
    if name != citation.title and citation.locator.page and citation.place in places:
        places.remove(citation.place)
        name = f"{name}, {citation.place}"
    return [name, *places]


def label(citation: Citation, version: int = 3, *, with_place: bool = True) -> str:
    """Any warning, whose words these are, their place and their dates, to follow the title."""
    name, *places = cited_as(citation, with_place=with_place)
    paper, is_named = citation.reference, name != citation.title
    dated = "published" if citation.kind == "page" or version == 1 else "dated"
    parts = (
        *warnings(citation),
        _OWNERS.get(citation.kind, ""),
        name if is_named else "",
        *places,
        f"by {citation.author}" if citation.author and not is_named else "",
        *((paper.venue, paper.identifier) if paper else ()),
        f"{dated} {citation.published}" if citation.published and not is_named else "",
        citation.date and f"as of {citation.date}",
    )
    return SEPARATOR.join(filter(None, map(one_line, parts)))


def where(citation: Citation) -> list[str]:
    """The headings that the quotation stands under, its table or list, and its page or the like."""
    locator = citation.locator
    path = [
        heading
        for heading in locator.headings
        if not is_title(heading, citation.title, citation.reference)
    ]
    lead_in = "" if locator.lead_in in citation.text else locator.lead_in
    if locator.page or locator.unit:
        parts = [" › ".join(path), locator.caption, citation.place]
    else:  # the place is the nearest heading
        parts = [" › ".join(filter(None, [*path[:-1], citation.place])), locator.caption]
    return list(filter(None, [*parts, lead_in and f"in a list after “{lead_in}”"]))


def is_code(citation: Citation, version: int = 3) -> bool:
    """Whether a quotation is shown as it is laid out. Paragraphs have a blank line between."""
    return "\n" in (citation.text if version == 1 else re.sub(r"\n\n(?=\S)", "", citation.text))


def is_models_code(part: IntroPart, report: Report) -> bool:
    return part.kind == "code" and not any(part.text in bullet for bullet in report.bullets)


def byline(report: Report) -> str:
    if report.model == "extractive":
        how = "Quotations picked by search, with no model"
    else:
        how = f"Answer written by {report.model}{SEPARATOR}quotations copied by code"
    return one_line(f"{report.created[:10]}{SEPARATOR}{how}")


def link(citation: Citation) -> str | None:
    """The live page at the quoted sentence, or a PDF at its page. None for all but the web."""
    url = citation.source
    if citation.kind != "page" or not re.match(r"(?ai)https?://", url) or not url.isprintable():
        return None
    if citation.reference and url.endswith("/fullTextXML"):  # which is for programs to read
        url = citation.reference.address or url
    has_fragment = "#" in url and not url.endswith("#")
    written = re.fullmatch(r"p\. ([0-9]+)", citation.place)  # all that format 1 has
    if page := citation.locator.page or (written and written[1]):
        return f"{url}{'&' if has_fragment else '#'}page={page}"
    return f"{url}{'' if has_fragment else '#'}:~:text={_anchors(citation.text)}"


def _anchors(text: str) -> str:
    """The opening and closing words, which match even where footnote marks lie between them.

    A browser matches each within one block, so neither may span lines or table cells.
    """
    runs = [words for run in re.split(r"\n| \| ", text) if (words := run.split())] or [[]]
    if len(runs) == 1 and len(runs[0]) <= 2 * _ANCHOR_WORDS:
        anchors = runs
    else:
        anchors = [runs[0][:_ANCHOR_WORDS], runs[-1][-_ANCHOR_WORDS:]]
    encoded = (quote(" ".join(words), safe="", errors="replace") for words in anchors)
    return ",".join(encoded).replace("-", "%2D")
