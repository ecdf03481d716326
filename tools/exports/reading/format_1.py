"""Reading reports that were exported in format 1, whose record holds only what is not shown."""

import re
from dataclasses import replace
from html import unescape

from pkb.intro import IntroPart
from pkb.report import Citation, Report
from tools.exports import record
from tools.exports.attribution import SEPARATOR, STATUS_NOTICES, TEXT_FRAGMENT, label
from tools.exports.record import Fields
from tools.exports.sharing import Excerpt, Shared

_INTRO_TOKEN = re.compile(r"(`[^`\n]+`)|\[\^(\d+)\]|(?:\\.|[^`\[\\])+")
_ENTRY = re.compile(
    r"""^(?:
        Code:\[\^\d+\]\n\n(?P<fence>`{3,})text\n(?P<code>(?s:.*?))\n(?P=fence)
      | >\ (?P<prose>.*)\[\^\d+\]
      | -(?:\ |$)(?P<gap>.*)
      | \[\^\d+\]:(?:\ |$)(?P<footnote>.*)
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_LINK = re.compile(r"\[((?:\\.|[^\\\]])*)\]\(<((?:\\.|[^\\>])*)>\)")
# The way back from each tag to the intro's own notation. Other tags stand for nothing.
_NOTATION = {"code": "`", "/code": "`", "button": "[", "/button": "]", "h2": "## ", "li": "- "}


def intro_of(report: Report) -> list[IntroPart]:
    """Format 1 showed as text all but items, and headings that stood alone."""
    marked = re.compile(r"^- (?=\S)|(?<![^\n])(?<![^\n]\n)## (?=\S.*(?:\n\n|\n?\Z))", re.MULTILINE)
    return [IntroPart("paragraph", marked.sub("", report.intro))]


def read_markdown(text: str, objects: list[Fields]) -> Shared:
    about, *details = objects
    head, _, body = text.partition("\n\n---\n\n")
    title, _byline, *paragraphs = [*head.split("\n\n"), ""]
    entries = list(_ENTRY.finditer(body))
    quotations = [e for e in entries if e.lastgroup in ("code", "prose")]
    footnotes = [e["footnote"] for e in entries if e.lastgroup == "footnote"]
    record.check_count(len(quotations), len(footnotes), len(details))
    report = record.build(
        Report,
        about,
        question=_unescaped(title[2:]),
        intro="",
        citations=tuple(map(_citation, quotations, footnotes, details)),
        gaps=[_unescaped(e["gap"]) for e in entries if e.lastgroup == "gap"],
    )
    written = "\n\n".join(paragraphs[bool(STATUS_NOTICES[report.status]) : -1])
    intro = _INTRO_TOKEN.sub(lambda t: t[1] or (f"[{t[2]}]" if t[2] else _unescaped(t[0])), written)
    return Shared(replace(report, intro=intro), list(map(record.excerpt_in, details)))


def read_html(text: str, objects: list[Fields]) -> Shared:
    def texts(name: str) -> list[str]:
        return list(map(unescape, re.findall(rf' class="{name}"[^<>]*>([^<]*)', text)))

    about, *details = objects
    quotations, titles, sources, *parts = map(
        texts, ("words", "title", "address", *Excerpt._fields)
    )
    record.check_count(len(quotations), len(details), *map(len, (titles, sources, *parts)))
    citations = tuple(
        record.build(Citation, fields, locator={}, text=words, title=title, source=source)
        for fields, words, title, source in zip(details, quotations, titles, sources, strict=True)
    )
    written = text.partition('<section class="intro">')[2].partition("</section>")[0]
    intro = unescape(re.sub(r"<(/?\w+)[^<>]*>", lambda tag: _NOTATION.get(tag[1], ""), written))
    question = "".join(texts("question"))
    report = record.build(
        Report, about, question=question, intro=intro, citations=citations, gaps=texts("gap")
    )
    return Shared(report, list(map(Excerpt, *parts)))


def _citation(quotation: re.Match[str], footnote: str, details: Fields) -> Citation:
    if quotation["code"] is None:
        text = _unescaped(quotation["prose"])
    else:  # a fence lost the spaces at the ends of lines
        exact = record.excerpt_in(details).quoted
        text = exact if exact.split() == quotation["code"].split() else quotation["code"]
    citation = record.build(Citation, details, locator={}, text=text, title="", source="")
    if linked := _LINK.match(footnote):
        title, url = map(_unescaped, linked.groups())
        source = re.sub(rf"(#?{TEXT_FRAGMENT.pattern}|[#&]page=[0-9]+)$", "", url)
        return replace(citation, title=title, source=source)
    # A name had its own separators escaped, and the label did not.
    parts = footnote.split(SEPARATOR)
    in_label = len(label(citation, 1).split(SEPARATOR)) if label(citation, 1) else 0
    title, *names = map(_unescaped, parts[: len(parts) - in_label] or [""])
    implied = "question" if citation.kind == "question" else title
    return replace(citation, title=title, source=names[0] if names else implied)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])|&#[0-9]{1,7};", lambda m: m[1] or unescape(m[0]), text)
