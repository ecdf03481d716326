"""A report on the terminal: the answer, numbered quotations, sources and gaps."""

from rich.text import Text

from driver.terminal import say, short_path, styled
from pkb.report import Citation, Report
from tools.formats import intro, label
from tools.formats.attribution import STATUS_NOTICES

NUMBER = "cyan"


def print_report(report: Report) -> None:
    say((report.question, "bold"))
    say()
    if report.status == "partial":
        say((STATUS_NOTICES["partial"], "yellow"))
    for kind, line in intro.lines(report.intro):
        text = _intro_line(line, len(report.citations))
        text.stylize("bold" if kind == "heading" else "")
        say(text, lead="- " if kind == "item" else "")

    by_source: dict[str, list[tuple[int, Citation]]] = {}
    width = len(f"[{len(report.citations)}] ")
    for number, citation in enumerate(report.citations, 1):
        by_source.setdefault(citation.source, []).append((number, citation))
        quotation = citation.text if "\n" in citation.text else f"“{citation.text}”"
        say()
        say(quotation, lead=(f"[{number}]".ljust(width), NUMBER))
        whence = " · ".join(filter(None, [citation.title, citation.place]))
        say((f"— {whence}", "dim"), lead=" " * width)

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


def _intro_line(line: str, quotations: int) -> Text:
    forms = {"text": ("{}", ""), "code": ("`{}`", ""), "marker": ("[{}]", NUMBER)}
    spans = intro.spans(line, quotations)
    return styled(*((forms[kind][0].format(text), forms[kind][1]) for kind, text in spans))
