"""Scripted models. Each decides from the request alone, and says nothing of how Claude writes."""

import re
from collections.abc import Callable

from eval.fakes.model import Call, ModelRequest, Reply, Script, call
from pkb.search.terms import keywords, terms


def librarian(request: ModelRequest) -> Reply:
    """Reports the sentences that share most words with the question, searching once if none do."""
    if "write_row" in request.tools:
        return row(request)
    wanted = set(keywords(request.question))
    shared = {id: len(wanted.intersection(terms(text))) for id, text in request.evidence.items()}
    best = sorted(shared, key=lambda id: -shared[id])[:3]
    if best and shared[best[0]] * 2 >= len(wanted):
        answer = report(request, [id for id in best if shared[id]])
        if not request.calls:
            return answer
        text = answer.arguments["intro"]
        return [
            call("save_note", note_id=request.question, title=request.question, text=text),
            answer,
        ]
    if not request.calls:
        return call("web_search", query=request.question)
    return call("write_report", intro="", bullets=[], gaps=["No source covered this."])


def report(request: ModelRequest, ids: list[str], valid_hours: float = 24) -> Call:
    """A sound report: its intro is the first of these sentences, cited."""
    intro = re.sub(r"\s+", " ", f"{request.evidence[ids[0]]} [{ids[0]}]")
    return call("write_report", intro=intro, bullets=ids, valid_hours=valid_hours)


def with_check(script: Script, objects_to: Callable[[str], bool] = lambda text: False) -> Script:
    """The script, and a support check that flags the sentences it objects to."""

    def both(request: ModelRequest) -> Reply:
        if request.tools != ["report_unsupported"]:
            return script(request)
        sentences = re.findall(r"^(\d+)\. (.*)$", request.prompt, re.MULTILINE)
        flagged = [int(number) for number, text in sentences if objects_to(text)]
        return call("report_unsupported", sentences=flagged)

    return both


def in_turn(*replies: Reply | Script) -> Script:
    """The first reply to the first call of a run, and so on. The last one repeats."""

    def script(request: ModelRequest) -> Reply:
        reply = replies[min(request.step, len(replies)) - 1]
        return reply(request) if callable(reply) else reply

    return script


def quoting(phrase: str, valid_hours: float = 24) -> Script:
    """Searches for the question until it is shown the phrase, and reports those sentences."""

    def script(request: ModelRequest) -> Reply:
        if ids := request.ids(phrase):
            return report(request, ids, valid_hours)
        return call("web_search", query=request.question)

    return script


def row(request: ModelRequest, pick: Callable[[str], list[str]] | None = None) -> Call:
    """A sound row: each answer is the start of the first sentence that is picked for its column.

    By default, that is the one that shares most words with the column.
    """
    held = {id: set(terms(text)) for id, text in request.evidence.items()}

    def by_words(column: str) -> list[str]:
        wanted = set(keywords(column))
        best = max(held, key=lambda id: len(wanted & held[id]))
        return [best] if wanted & held[best] else []

    evidence, cells = request.evidence, []
    for column in request.columns:
        ids = (pick or by_words)(column)
        answer = " ".join(re.findall(r"[^\W\d]{3,}", evidence[ids[0]])[:8]) if ids else None
        cells.append({"column": column, "answer": answer, "bullets": ids})
    return call("write_row", cells=cells)
