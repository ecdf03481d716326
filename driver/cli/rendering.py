"""A report on the terminal: the answer, numbered quotations, sources and gaps."""

from rich.text import Text

from driver.cli.terminal import Part, print_table, say, styled
from pkb.document import Document
from pkb.intro import inlines, intro_parts
from pkb.paths import short_path
from pkb.report import Citation, Report
from tools.exports.attribution import (
    MODELS_CODE,
    STATUS_NOTICES,
    cited_as,
    is_code,
    is_models_code,
    is_retracted,
    label,
    warnings,
)

NUMBER = "cyan"


def print_report(report: Report) -> None:
    say((report.question, "bold"))
    say()
    if report.status == "partial":
        say((STATUS_NOTICES["partial"], "yellow"))
    _print_intro(report)

    by_source: dict[str, list[tuple[int, Citation]]] = {}
    width = len(f"[{len(report.citations)}] ")
    for number, citation in enumerate(report.citations, 1):
        by_source.setdefault(citation.source, []).append((number, citation))
        quotation = (
            citation.text
            if is_code(citation)
            else "“{}”".format(citation.text.replace("\n\n", "\n"))
        )
        say()
        say(quotation, lead=(f"[{number}]".ljust(width), NUMBER))
        whence = " · ".join(cited_as(citation))
        say((f"— {whence}", "dim"), warning_part(citation), lead=" " * width)

    if by_source:
        say()
        say(("Sources", "bold"))
    for cited in by_source.values():
        first = cited[0][1]
        numbers = "".join(f"[{number}]" for number, _ in cited)
        about = label(first, with_place=False)
        say(first.title, " ", (numbers, NUMBER), (f" · {about}", "dim"), lead="- ")
        if first.kind in ("page", "file"):
            say((short_path(first.source), "dim"), lead="  ", wrap=False)

    if report.gaps:
        say()
        say(("Gaps", "bold"))
    for gap in report.gaps:
        say(gap, lead="- ")


def warning_part(source: Citation | Document) -> Part:
    """A paper's warnings, to follow its name."""
    text = "".join(f" · {warning}" for warning in warnings(source))
    return text, "bold red" if is_retracted(source) else "yellow"


def _print_intro(report: Report) -> None:
    def inline(text: str) -> Text:
        forms = {"text": ("{}", ""), "code": ("`{}`", ""), "marker": ("[{}]", NUMBER)}
        parts = inlines(text, len(report.citations))
        return styled(*((forms[kind][0].format(piece), forms[kind][1]) for kind, piece in parts))

    previous = None
    for part in intro_parts(report.intro):
        if previous and (part.kind != "item" or "\n\n" in report.intro[previous.end : part.start]):
            say()
        previous = part
        if part.kind == "code":
            if is_models_code(part, report):
                say((MODELS_CODE, "dim"))
            say(part.text, lead="    ", wrap=False)
        elif part.kind == "table":
            print_table([list(map(inline, row)) for row in part.rows])
        elif part.kind == "item":
            say(
                inline(part.text),
                lead="  " * part.depth + ("- " if part.number is None else f"{part.number}. "),
            )
        else:
            text = inline(part.text)
            text.stylize("bold" if part.kind == "heading" else "")
            say(text)
