"""How much of the labelled evidence of long documents is in the first request to the model."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from agent import Agent
from benchmarks.data import data_parser, rows
from benchmarks.measures import at_least
from eval.fakes.model import ModelRequest, Reply, call
from eval.fakes.stand_ins import STAND_INS, StandIns, stand_ins
from eval.tables import table
from pkb import PKB

Question = dict[str, Any]

TARGETS = {"cuad": 0.90, "evidence_inference": 0.96, "qmsum": 0.65}
REAL_TEXT = 40  # characters; a page's number or its running head is not text from it
RUN = 4  # words


def give_up(request: ModelRequest) -> Reply:
    return call("write_report", intro="", bullets=[], gaps=[])


def first_request(stage: StandIns, agent: Agent, question: str, *files: Path) -> ModelRequest:
    stage.model.requests.clear()
    agent.run(question, with_=files)
    return stage.model.requests[0]


def spans_shown(request: ModelRequest, question: Question) -> list[float]:
    """The share of each labelled span that is shown, by its runs of four words."""
    shown = f" {' '.join(_words(' '.join(request.evidence.values())))} "
    spans = [words for words in map(_words, question["evidence"]) if words]
    return [
        mean(f" {' '.join(words[i : i + RUN])} " in shown for i in range(len(words[RUN:]) + 1))
        for words in spans
    ]


def pages_shown(request: ModelRequest, question: Question, pkb: PKB, file: Path) -> float:
    """The share of the labelled pages from which real text is shown, under the right file."""
    document = pkb.documents.at(str(file))
    assert document, file
    pages, page = set(), 0
    for source in re.split(r"(?m)^## ", request.prompt):
        for line in source.splitlines() if source.startswith(f"[{document.ref}]") else ():
            if sentence := re.fullmatch(r"\[s\d+\] (.*)", line):
                on_page = (
                    document.text[b.start : b.end] for b in document.blocks if b[3].page == page
                )
                if len(sentence[1]) >= REAL_TEXT and any(sentence[1] in text for text in on_page):
                    pages.add(page)
            elif signpost := re.search(r"(?:p\.|PDF page) (\d+)\)?(?:, [^\"]*)?:$", line):
                page = int(signpost[1])
    return mean(page in pages for page in question["pages"])


def filings(folder: Path, *, attached: bool) -> list[tuple[float, int]]:
    found = []
    with stand_ins(give_up) as stage, PKB(stage.folder / "pkb.db") as pkb:
        pkb.folders.add([str(folder / "pdf")])
        if not attached:
            pkb.embed()
        with Agent(db=stage.folder / "pkb.db", offline=True, replay=False) as agent:
            for question in rows(folder / "questions.jsonl.gz"):
                file = folder / "pdf" / f"{question['documents'][0]}.pdf"
                request = first_request(stage, agent, question["question"], *[file] * attached)
                found.append((pages_shown(request, question, pkb, file), request.tokens))
    return found


def texts(folder: Path, limit: int) -> list[tuple[float, int]]:
    """Each document is attached, on a PKB of its own."""
    documents = {row["id"]: row["text"] for row in rows(folder / "documents.jsonl.gz")}
    questions = [each for each in rows(folder / "questions.jsonl.gz") if each["evidence"]]
    found = []
    with stand_ins(give_up) as stage:
        for number in sorted({n * len(questions) // limit for n in range(limit)}):
            question = questions[number]
            file = stage.folder / f"{question['documents'][0]}.txt"
            file.write_text(documents[file.stem], "utf-8")
            with Agent(db=file.with_suffix(".db"), offline=True, replay=False) as agent:
                request = first_request(stage, agent, question["question"], file)
            found.append((mean(spans_shown(request, question)), request.tokens))
    return found


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _line(name: str, found: Sequence[tuple[float, int]], target: float) -> list[object]:
    shares, tokens = zip(*found, strict=True)
    return [name, len(found), f"{mean(tokens):,.0f}", *at_least(mean(shares), target, "{:.3f}")]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--limit", type=int, default=120, help="questions, evenly spaced, a set")
    arguments = parser.parse_args()
    data = arguments.data.resolve() / "long"
    lines = [
        _line("FinanceBench, attached", filings(data / "financebench", attached=True), 0.78),
        _line("FinanceBench, library", filings(data / "financebench", attached=False), 0.65),
        *(_line(name, texts(data / name, arguments.limit), to) for name, to in TARGETS.items()),
    ]
    print(f"Labelled evidence in the first request, on a {STAND_INS}\n")
    print(table(["Set", "Questions", "Tokens", "Shown", "Target", "Verdict"], lines))


if __name__ == "__main__":
    main()
