"""A scripted model that knows an answer when it sees one, and nothing of where to look."""

import re
from collections.abc import Collection, Mapping, Sequence

from benchmarks.data import has_answer
from eval.fakes.model import ModelRequest, Reply, Script, call
from eval.fakes.scripts import report
from pkb.search.terms import keywords, terms

BULLETS = 3
_NAME = re.compile(r"(?<!^)\b[A-Z][\w'’-]+")  # a first word has its capital anyway


def reader(answers: Mapping[str, Sequence[str]]) -> Script:
    """Reports once it is shown a gold answer to the question. It searches once, then gives up."""

    def script(request: ModelRequest) -> Reply:
        evidence = request.evidence
        found = [id for id in evidence if has_answer(evidence[id], answers[request.question])]
        if found:
            return report(request, list(dict.fromkeys([*found, *evidence]))[:BULLETS])
        if not request.calls:
            return call("web_search", query=request.question)
        return call("write_report", intro="", bullets=[], gaps=["No source covered this."])

    return script


def second_query(question: str, shown: Collection[str]) -> str:
    """The next hop: the new names in the closest sentence, and the words that it left open."""
    wanted = set(keywords(question))
    closest = max(shown, key=lambda text: len(wanted.intersection(terms(text))), default="")
    names = [name for name in _NAME.findall(closest) if set(keywords(name)) - wanted]
    still_open = wanted - set(terms(closest))
    rest = [word for word in re.findall(r"\w+", question) if still_open.intersection(terms(word))]
    return " ".join(dict.fromkeys(names + rest)) or question
