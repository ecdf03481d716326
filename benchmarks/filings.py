"""Questions on long PDFs, beside paper-qa: tokens, calls, pages shown and time."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

import pypdfium2  # type: ignore[import-untyped]

from agent import Agent
from benchmarks.data import data_parser, rows
from benchmarks.long import Question, pages_shown
from benchmarks.measures import QUOTH, at_most, no_target, timed
from benchmarks.paper_qa import PaperQA
from benchmarks.peers import installed, named
from eval.fakes.model import ModelRequest, Reply, call
from eval.fakes.stand_ins import STAND_INS, StandIns, stand_ins
from eval.tables import table

PAGES, TIMED = 150, 3  # the filings nearest to this length are timed
Line = list[object]


class Reader:
    """Reports three sentences at once, and notes when it was first called."""

    first_request = 0.0

    def __call__(self, request: ModelRequest) -> Reply:
        self.first_request = self.first_request or time.time()
        ids = list(request.evidence)[-3:]
        return call("write_report", intro="So it is said.", bullets=ids)


def _beside(name: str, ours: float, theirs: float, form: str, target: float | None = None) -> Line:
    ratio = ours / theirs
    verdict = at_most(ratio, target, "{:.2f}") if target else no_target(ratio, "{:.2f}")
    return [name, form.format(ours), form.format(theirs), *verdict]


def times(
    stage: StandIns, reader: Reader, peer: PaperQA, files: list[Path], questions: Sequence[str]
) -> list[Line]:
    ours, theirs, after_imports, later = [], [], [], []
    for file in files:
        db = stage.folder / f"{file.stem}.db"
        reader.first_request, started = 0, time.time()
        timed([QUOTH, questions[0], "--with", file, "--offline", "--db", db])
        ours.append(reader.first_request - started)
        with Agent(db=db, offline=True) as agent:
            for number, question in enumerate(questions[1:7]):
                reader.first_request, started = 0, time.time()
                agent.run(question, with_=file)
                later += [reader.first_request - started] if number else []
        peer.ask(file, questions[:1])
        theirs.append(peer.first_request - peer.started)
        after_imports.append(peer.first_request - peer.imported)
    return [
        _beside("New PDF to first request", median(ours), median(theirs), "{:.1f} s", 1 / 3),
        _beside(
            "The same, less the peer's imports", median(ours), median(after_imports), "{:.1f} s"
        ),
        ["Later question, in an Agent", "", "", *at_most(median(later), 0.5, "{:.2f} s")],
    ]


def costs(stage: StandIns, peer: PaperQA, by_file: dict[Path, list[Question]]) -> list[Line]:
    stage.model.requests.clear()
    ours, theirs, sent = list[float](), list[float](), list[ModelRequest]()
    with Agent(db=stage.folder / "pkb.db", offline=True) as agent:
        for file, questions in by_file.items():
            for question in questions:
                first = len(stage.model.requests)
                agent.run(question["question"], with_=file)
                ours.append(pages_shown(stage.model.requests[first], question, agent.pkb, file))
            shown = peer.ask(file, [question["question"] for question in questions])
            sent += peer.requests
            for question, pages in zip(questions, shown, strict=True):
                theirs.append(mean(page in pages for page in question["pages"]))
    both, asked = (stage.model.requests, sent), len(ours)
    tokens = [sum(request.tokens for request in each) / asked for each in both]
    research = sum(each.tools != ["report_unsupported"] for each in both[0])
    return [
        _beside("Tokens a question", tokens[0], tokens[1], "{:,.0f}", 0.5),
        _beside("Calls a question", len(both[0]) / asked, len(sent) / asked, "{:.1f}", 0.2),
        _beside("Less Quoth's check", research / asked, len(sent) / asked, "{:.1f}"),
        _beside("Labelled pages shown", mean(ours), mean(theirs), "{:.3f}"),
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="where to install paper-qa")
    parser.add_argument("--only", choices=("times", "costs"))
    arguments = parser.parse_args()
    folder = arguments.data.resolve() / "long" / "financebench"
    questions, by_file = rows(folder / "questions.jsonl.gz"), defaultdict(list)
    for question in questions:
        by_file[folder / "pdf" / f"{question['documents'][0]}.pdf"].append(question)
    pages = {file: len(pypdfium2.PdfDocument(file)) for file in by_file}
    nearest = sorted(pages, key=lambda file: abs(pages[file] - PAGES))[:TIMED]
    programs, reader, lines = installed("paper-qa", arguments.peers), Reader(), list[Line]()
    with stand_ins(reader) as stage, PaperQA(programs) as peer:
        if arguments.only != "costs":  # first, while the server has embedded nothing
            lines += times(stage, reader, peer, nearest, [each["question"] for each in questions])
        if arguments.only != "times":
            lines += costs(stage, peer, by_file)
    print(f"On a {STAND_INS}. Timed PDFs have {[pages[file] for file in nearest]} pages.\n")
    print(table(["Measure", "Quoth", named("paper-qa"), "Ratio", "Target", "Verdict"], lines))


if __name__ == "__main__":
    main()
