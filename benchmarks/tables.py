"""Evidence tables: what reaches the model, what it costs, and what a large one takes."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from agent import Agent
from benchmarks.data import data_parser, rows
from benchmarks.long import Question, spans_shown
from benchmarks.measures import QUOTH, at_least, at_most, no_target
from eval.fakes.model import ModelRequest, Reply, count_tokens
from eval.fakes.scripts import row
from eval.fakes.stand_ins import STAND_INS, stand_ins
from eval.tables import table
from pkb import PKB

Line = list[object]
SHOWN = 0.8  # of a span's runs of four words; a span may run into a page's number
SETS = ("cuad", "contractnli", "evidence_inference", "qmsum")
COLUMNS = (
    "Who is it about?",
    "Date",
    "Purpose",
    "Sample size",
    "Main result",
    "Which law governs it?",
    "What must be kept confidential?",
    "What was decided?",
)


def labelled(
    folder: Path, name: str, choose: Callable[[list[str]], list[str]], target: float
) -> list[Line]:
    """`choose` takes the set's columns, in its own order."""
    texts = {each["id"]: each["text"] for each in rows(folder / "documents.jsonl.gz")}
    questions = rows(folder / "questions.jsonl.gz")
    columns = choose(list(dict.fromkeys(" ".join(each["question"].split()) for each in questions)))
    labels = {
        (q["documents"][0], " ".join(q["question"].split())): q["evidence"] for q in questions
    }

    def reader(request: ModelRequest) -> Reply:
        """It knows labelled evidence when it sees it, and nothing of where to look."""
        document, shown = _document(request), request.evidence

        def pick(column: str) -> list[str]:
            spans = [" ".join(span.split()) for span in labels.get((document, column), ())]
            return [
                id
                for id, text in shown.items()
                if any(span in text or (len(text) > 30 and text in span) for span in spans)
            ][:2]

        return row(request, pick)

    with stand_ins(reader) as stage, Agent(db=stage.folder / "pkb.db") as agent:
        (files := stage.folder / "documents").mkdir()
        for id, text in texts.items():
            (files / f"{id}.txt").write_text(text, "utf-8")
        result = agent.table(columns, with_=files, max_cost=100)
        assert result.status == "answered", result.message
    research = [each for each in stage.model.requests if "write_row" in each.tools]
    firsts = {_document(each): each for each in reversed(research)}

    def counts(each: Question) -> bool:
        return " ".join(each["question"].split()) in columns and bool(each["evidence"])

    cells = [spans_shown(firsts[q["documents"][0]], q) for q in filter(counts, questions)]
    cells = list(filter(None, cells))
    whole = sum(map(count_tokens, texts.values()))
    sent = sum(each.tokens for each in research) / whole

    def halved(share: float) -> list[str]:
        return (
            at_most(share, 0.5, "{:.3f}") if folder.name == "cuad" else no_target(share, "{:.3f}")
        )

    return [
        [name, "Cells with a labelled span shown", *at_least(_share(cells, any), target, "{:.3f}")],
        ["", "Mean share of a cell's spans", *no_target(mean(map(mean, cells)), "{:.3f}")],
        ["", "Cells with every span shown", *no_target(_share(cells, all), "{:.3f}")],
        ["", "Research calls a document", *at_most(len(research) / len(texts), 1.1, "{:.2f}")],
        ["", "Checker calls", *no_target(result.usage.check_calls, "{}")],
        ["", "Research tokens, over whole texts", *halved(sent)],
        ["", "With the checker's", *halved(result.usage.input_tokens / whole)],
    ]


def _share(cells: list[list[float]], test: Callable[[list[bool]], bool]) -> float:
    return mean(test([share >= SHOWN for share in cell]) for cell in cells)


def _document(request: ModelRequest) -> str:
    return str(re.findall(r"the user's file (\S+)\.txt", request.prompt)[0])


def large(data: Path, size: int) -> list[Line]:
    """As a process, killed halfway and run again. Each text is made to differ from its twins."""
    sets = [rows(data / name / "documents.jsonl.gz") for name in SETS]
    texts = islice(cycle(each["text"] for found in sets for each in found), size)
    with stand_ins(row) as stage:
        (files := stage.folder / "documents").mkdir()
        for number, text in enumerate(texts):
            (files / f"n{number}.txt").write_text(f"Document {number}\n\n{text}", "utf-8")
        with PKB(stage.folder / "pkb.db") as pkb:
            pkb.folders.add([files])
        command = [QUOTH, "table", *COLUMNS, "--in", files, "--db", pkb.path, "--max-cost", "100"]

        def run(until: Callable[[], bool]) -> tuple[float, int]:
            started, peak = time.perf_counter(), 0
            with (stage.folder / "out").open("w") as out, open(os.devnull, "w") as err:  # noqa: PTH123
                process = subprocess.Popen([*map(str, command), "--json"], stdout=out, stderr=err)
                while process.poll() is None and not until():
                    peak = max(peak, _resident(process.pid))
                    time.sleep(0.05)
            process.kill()
            process.wait()
            return time.perf_counter() - started, peak

        def asked() -> list[str]:
            return [_document(each) for each in stage.model.requests if "write_row" in each.tools]

        first = run(lambda: len(stage.model.requests) > size // 2 and len(asked()) >= size // 2)
        time.sleep(1)
        sql = (
            "SELECT source FROM documents JOIN cells USING (snapshot) GROUP BY id HAVING count()=?"
        )
        with PKB(pkb.path) as killed:
            finished = {Path(path).stem for path in killed.db.column(sql, len(COLUMNS))}
        before = set(asked())
        stage.model.requests.clear()
        second = run(lambda: False)
        assert json.loads((stage.folder / "out").read_text("utf-8"))["status"] == "answered"
        again = set(asked())
        repeat = run(lambda: False)
    return [
        [f"{size} by 8", "Seconds a row", *at_most((first[0] + second[0]) / size, 0.5, "{:.2f}")],
        ["", "Peak GB, all processes", *at_most(max(first[1], second[1]) / 1e9, 1.5, "{:.2f}")],
        ["", "Finished rows read again", *at_most(len(finished & again), 0, "{}")],
        ["", "Rows under way at the kill", *no_target(len(before - finished), "{}")],
        ["", "Seconds for a repeat", *no_target(repeat[0], "{:.1f}")],
    ]


def _resident(pid: int) -> int:
    """Bytes in memory, of a process and its descendants. It needs Linux."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            c for f in Path(f"/proc/{pid}/task").glob("*/children") for c in f.read_text().split()
        ]
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(_resident(int(child)) for child in children)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--size", type=int, default=500, help="documents in the large table")
    parser.add_argument("--only", choices=("evidence", "large"))
    arguments = parser.parse_args()
    data, lines = arguments.data.resolve() / "long", list[Line]()
    if arguments.only != "large":
        lines += labelled(data / "contractnli", "ContractNLI", list, 0.95)
        lines += labelled(data / "cuad", "CUAD, first ten", lambda every: every[:10], 0.90)
        lines += labelled(data / "cuad", "CUAD, every fourth", lambda every: every[1::4], 0.90)
    if arguments.only != "evidence":
        lines += large(data, arguments.size)
    print(f"Evidence tables, on a {STAND_INS}\n")
    print(table(["Table", "Measure", "Result", "Target", "Verdict"], lines))


if __name__ == "__main__":
    main()
