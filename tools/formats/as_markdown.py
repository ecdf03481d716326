"""A report as Markdown with footnotes, for Obsidian and GitHub."""

import re
from dataclasses import replace

from pkb.content import printable
from pkb.report import Citation, Report
from tools.formats import intro, record
from tools.formats.attribution import SEPARATOR, STATUS_NOTICES, address_in, byline, label, link
from tools.formats.escaping import escape_ends, escape_markdown, escape_span, unescape_markdown
from tools.formats.record import Record
from tools.formats.sharing import Excerpt

_NOTICE = (
    "*The quotations show where words came from, not that they are true. "
    "`quoth verify FILE` re-checks them.*"
)
_RULE = "---"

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


def write(report: Report, excerpts: list[Excerpt]) -> str:
    numbered = list(enumerate(report.citations, 1))
    pairs = zip(report.citations, excerpts, strict=True)
    blocks = [
        f"# {_inline(report.question)}",
        _heading_note(report),
        _intro(report),
        _RULE,
        "## Quotations" if numbered else "",
        *(_quotation(number, citation.text) for number, citation in numbered),
        "## Gaps" if report.gaps else "",
        "\n".join(f"- {_inline(gap)}" for gap in report.gaps),
        _NOTICE,
        "\n".join(f"[^{number}]: {_footnote(citation)}" for number, citation in numbered),
        record.comment(
            [record.about(report), *(record.details(c) | e._asdict() for c, e in pairs)]
        ),
    ]
    lines = "\n\n".join(filter(None, blocks)).split("\n")
    return "".join(line.rstrip(" \t") + "\n" for line in lines)


def _inline(text: str) -> str:
    return escape_markdown(text).replace("\n", "&#10;")


def _heading_note(report: Report) -> str:
    notice = STATUS_NOTICES[report.status]
    return f"*{_inline(byline(report))}*" + (notice and f"\n\n**{notice}**")


def _intro(report: Report) -> str:
    return "\n".join(
        intro.PREFIXES.get(kind, "") + _intro_line(line, len(report.citations))
        for kind, line in intro.lines(report.intro)
    )


def _intro_line(line: str, quotations: int) -> str:
    written = ""
    for kind, text in intro.spans(line, quotations):
        if kind == "code":
            written += f"`{text}`"
        elif kind == "marker":
            written = _before_marker(written) + f"[^{text}]"
        else:  # "(" straight after a marker would make a link of it
            opens_link = text.startswith("(") and written.endswith("]")
            written += "\\" * opens_link + escape_span(text)
    return escape_ends(re.sub(r"^\[\^\d+\](?=:)", r"\g<0>\\", written))  # or it defines a footnote


def _before_marker(written: str) -> str:
    return re.sub(r"!$", r"\\!", written)  # "![" opens an image


def _quotation(number: int, text: str) -> str:
    if "\n" not in text:
        return f"> {_before_marker(_inline(text))}[^{number}]"
    code = _as_fenced(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"Code:[^{number}]\n\n{fence}text\n{code}\n{fence}"


def _as_fenced(code: str) -> str:
    """A fence has no escapes, so it cannot keep what is invisible."""
    return "\n".join(line.rstrip() for line in printable(code).split("\n"))


def _footnote(citation: Citation) -> str:
    if url := link(citation):
        url = re.sub(r"[\\<>\[\]`$]|%(?=%)", r"\\\g<0>", url)
        url = re.sub(r"&(?=#?\w+;)", "&#38;", url)
        names = [f"[{_inline(citation.title)}](<{url}>)"]
    else:
        shown = [citation.title]
        if citation.source != _implied_source(citation):
            shown.append(citation.source)
        names = [_inline(name).replace("·", "&#183;") for name in shown]
    return SEPARATOR.join(names) + _label(citation)


def _label(citation: Citation) -> str:
    text = label(citation)
    return text and SEPARATOR + _inline(text)


def _implied_source(citation: Citation) -> str:
    """An address that would tell the reader nothing new."""
    return "question" if citation.kind == "question" else citation.title


def read(text: str) -> tuple[Report, list[Excerpt]]:
    about, *details = record.records_in(text)
    head, _, body = text.partition(f"\n\n{_RULE}\n\n")
    title, _, head = head.partition("\n\n")
    entries = list(_ENTRY.finditer(body))
    quotations = [e for e in entries if e.lastgroup in ("code", "prose")]
    footnotes = [e["footnote"] for e in entries if e.lastgroup == "footnote"]
    record.check_count(len(quotations), len(footnotes), len(details))

    report = record.build(
        Report,
        about,
        question=unescape_markdown(title[2:]),
        intro="",
        citations=tuple(map(_read_citation, quotations, footnotes, details)),
        gaps=tuple(unescape_markdown(e["gap"]) for e in entries if e.lastgroup == "gap"),
    )
    written = head[len(_heading_note(report)) :].removeprefix("\n\n")
    report = replace(report, intro=_INTRO_TOKEN.sub(_read_token, written))
    excerpts = list(map(record.excerpt_in, details))
    record.check_same(text, write(report, excerpts))
    return report, excerpts


def _read_token(token: re.Match[str]) -> str:
    code, number = token.groups()
    return code or (f"[{number}]" if number else unescape_markdown(token[0]))


def _read_citation(quotation: re.Match[str], footnote: str, details: Record) -> Citation:
    if quotation["code"] is None:
        text = unescape_markdown(quotation["prose"])
    else:
        exact = record.excerpt_in(details).quoted
        text = exact if _as_fenced(exact) == quotation["code"] else quotation["code"]
    citation = record.build(Citation, details, text=text, title="", source="")
    if linked := _LINK.match(footnote):
        title, url = map(unescape_markdown, linked.groups())
        return replace(citation, title=title, source=address_in(url))
    title, *source = map(
        unescape_markdown, footnote.removesuffix(_label(citation)).split(SEPARATOR)
    )
    citation = replace(citation, title=title)
    return replace(citation, source=source[0] if source else _implied_source(citation))
