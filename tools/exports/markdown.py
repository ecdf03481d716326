"""A report as Markdown with footnotes, for Obsidian and GitHub."""

import re

from pkb.content import printable
from pkb.intro import IntroPart, fenced, inlines, intro_parts
from pkb.report import Citation, Report
from tools.exports import record
from tools.exports.attribution import (
    LIMITS_NOTICE,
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
from tools.exports.escaping import escape_ends, escape_markdown, escape_span
from tools.exports.sharing import Shared

# Only these keep their name on a code block. A viewer may run or draw one such as "mermaid", and
# Prettier rewrites those of the web.
LANGUAGES = frozenset(
    """text bash c cpp csharp diff go ini java kotlin py python r ruby rust sh shell sql swift
    toml""".split()  # noqa: SIM905
)


def write(shared: Shared) -> str:
    return f"{write_visible(shared.report)}\n\n{record.comment(shared)}\n"


def write_visible(report: Report) -> str:
    numbered = list(enumerate(report.citations, 1))
    notice = STATUS_NOTICES[report.status]
    blocks = [
        f"# {_inline(report.question)}",
        f"*{_inline(byline(report))}*",
        notice and f"**{notice}**",
        write_intro(report),
        "---",
        "## Quotations" if numbered else "",
        *(_quotation(number, citation) for number, citation in numbered),
        "## Gaps" if report.gaps else "",
        "\n".join(f"- {_inline(gap)}" for gap in report.gaps),
        f"*{LIMITS_NOTICE}*",
        "\n".join(f"[^{number}]: {_footnote(citation)}" for number, citation in numbered),
    ]
    return "\n".join(line.rstrip(" \t") for line in "\n\n".join(filter(None, blocks)).split("\n"))


def write_intro(report: Report) -> str:
    written = ""
    markers: list[str] = []  # of the item above, and of those that it is nested in
    for part in intro_parts(printable(report.intro)):
        if part.kind != "item":
            written, markers = f"{written}\n\n{_intro_part(part, report)}", []
            continue
        marker = "- " if part.number is None else f"{part.number}. "
        beside = markers[part.depth : part.depth + 1]
        # A numbered list that does not start at 1 needs a blank line, or it is text.
        is_tight = markers and (part.number in (None, 1) or beside not in ([], ["- "]))
        indent = " " * len("".join(markers[: part.depth]))
        written += "\n" if is_tight else "\n\n"
        written += indent + marker + _line(part.text, report)
        markers[part.depth :] = [marker]
    return written.strip("\n")


def _intro_part(part: IntroPart, report: Report) -> str:
    if part.kind == "code":
        code = fenced(part.text, part.language if part.language in LANGUAGES else "text")
        return f"*{MODELS_CODE}*\n\n{code}" if is_models_code(part, report) else code
    if part.kind == "table":
        rows = [[_line(cell, report, in_table=True) for cell in row] for row in part.rows]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    lines = "\n".join(_line(line, report) for line in part.text.split("\n"))
    return f"## {lines}" if part.kind == "heading" else lines


def _line(line: str, report: Report, *, in_table: bool = False) -> str:
    written = ""
    for kind, text in inlines(line, len(report.citations)):
        if kind == "code":
            written += "`{}`".format(text.replace("|", "\\|") if in_table else text)
        elif kind == "marker":
            written = _before_marker(written) + f"[^{text}]"
        else:  # "(" straight after a marker would make a link of it
            opens_link = text.startswith("(") and written.endswith("]")
            written += ("\\" if opens_link else "") + escape_span(text)
    return escape_ends(re.sub(r"^\[\^\d+\](?=:)", r"\g<0>\\", written))  # or it defines a footnote


def _inline(text: str) -> str:
    return escape_markdown(text).replace("\n", "&#10;")


def _before_marker(written: str) -> str:
    return re.sub(r"!$", r"\\!", written)  # "![" opens an image


def _quotation(number: int, citation: Citation) -> str:
    notice = f"\n\n**{RETRACTION_NOTICE}**" if is_retracted(citation) else ""
    if is_code(citation):
        return f"Code:[^{number}]\n\n{fenced(printable(citation.text), 'text')}{notice}"
    paragraphs = "\n>\n> ".join(map(_inline, citation.text.split("\n\n")))
    return f"> {_before_marker(paragraphs)}[^{number}]{notice}"


def _footnote(citation: Citation) -> str:
    names = list(map(_inline, source_names(citation)))
    if url := link(citation):
        url = re.sub(r"[\\<>\[\]`$]|%(?=%)", r"\\\g<0>", url)
        url = re.sub(r"&(?=#?\w+;)", "&#38;", url)
        names = [f"[{names[0]}](<{url}>)"]
    return SEPARATOR.join([*names, _inline(label(citation))] if label(citation) else names)


def source_names(citation: Citation) -> list[str]:
    """Its title, and its address where that is no link and would tell the reader something."""
    implied = "question" if citation.kind == "question" else citation.title
    is_shown = not link(citation) and citation.source != implied
    return [citation.title, citation.source] if is_shown else [citation.title]
