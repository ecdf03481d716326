"""What a reader sees in a Markdown report, and whether that is what its record says."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import pyromark

from pkb.intro import IntroPart
from pkb.report import Report
from tools.exports.attribution import (
    RETRACTION_NOTICE,
    SEPARATOR,
    is_code,
    is_retracted,
    label,
    link,
)
from tools.exports.markdown import LANGUAGES, source_names
from tools.exports.reading import visible
from tools.exports.reading.visible import Reading, Tokens, link_mark, mark, quoted, shown
from tools.exports.record import damaged
from tools.exports.sharing import Shared

# What GitHub and Obsidian add to CommonMark is on, so that its use is noticed.
_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
)
_BLOCKS = ("Paragraph", "Heading", "Table", "HtmlBlock")


def check(text: str, shared: Shared, intro: list[IntroPart], version: int) -> None:
    visible.compare(_seen(text), _expected(shared.report, intro, version))


def _expected(report: Report, intro: list[IntroPart], version: int) -> Iterator[Tokens]:
    yield from visible.head(report, intro)
    yield shown("Quotations" if report.citations else "")
    for number, citation in enumerate(report.citations, 1):
        if is_code(citation, version):
            yield shown("Code:") + mark("marker", number) + shown(citation.text)
        else:
            yield quoted(shown(citation.text) + mark("marker", number))
        yield shown(RETRACTION_NOTICE if is_retracted(citation) else "")
    yield visible.gaps(report)
    for number, citation in enumerate(report.citations, 1):
        names = [*source_names(citation), *filter(None, [label(citation, version)])]
        target = link_mark(url) if (url := link(citation)) else []
        yield mark("footnote", number) + target + shown(SEPARATOR.join(names))


def _seen(text: str) -> Tokens:
    reading, html = Reading(), ""
    counters: list[Iterator[int] | None] = []  # of each open list
    events: Any = pyromark.events(text, options=_OPTIONS)
    for event in events:
        match event:
            case {"Text": str(words)} | {"Code": str(words)}:
                reading.text(words)
            case "SoftBreak" | "HardBreak" | "Rule":
                reading.marks([])
            case {"Html": str(markup)}:
                html += markup
            case {"FootnoteReference": name}:
                reading.marks(mark("marker", name))
            case {"Start": "Emphasis" | "Strong"} | {"End": "Emphasis" | "Strong" | "Link"}:
                pass
            case {"End": tag}:
                reading.marks(mark("end of", "quotation") if "BlockQuote" in tag else [])
                if "List" in tag:
                    counters.pop()
            case {"Start": {"List": first}}:
                counters.append(None if first is None else count(first))
                reading.marks([])
            case {"Start": "Item"}:
                reading.marks(mark("item", next(counter)) if (counter := counters[-1]) else [])
            case {"Start": tag}:
                reading.marks(_opening(tag))
            case _:
                raise _refused(event)
    if not re.fullmatch(r"\s*<!--[^<>]*-->\s*", html):  # the record, and nothing else
        raise _refused("HTML")
    return reading.tokens()


def _opening(tag: Any) -> Tokens:
    match tag:
        case {"BlockQuote": _}:
            return mark("start of", "quotation")
        case {"FootnoteDefinition": name}:
            return mark("footnote", name)
        case {"Link": {"dest_url": url, "title": ""}}:
            return link_mark(url)
        case {"CodeBlock": {"Fenced": language}} if language in LANGUAGES or not language:
            return []
        case "TableHead" | "TableRow":
            return mark("next", "row")
        case "TableCell":
            return mark("next", "cell")
    if any(name in tag for name in _BLOCKS):
        return []
    raise _refused(tag)


def _refused(markup: Any) -> Exception:
    name = markup if isinstance(markup, str) else next(iter(markup))
    return damaged(f"it has markup that could hide or add text ({name})")
