"""Every command, Python call and MCP tool, timed on PKBs of several sizes.

The notes are sentences of the WiCE evidence, shuffled, and the questions are its claims: nothing
in Quoth was tuned to them. The model is scripted and instant, and the web is on loopback.
"""

import asyncio
import os
import random
import signal
import statistics
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from agent import agent
from benchmarks.data import data_parser, rows
from benchmarks.measures import QUOTH, at_most, embedder, scratch, timed
from eval import evaluate_report
from eval.fakes.model import Failure, ModelRequest, Reply, Stall, call
from eval.fakes.papers import FakePaper
from eval.fakes.scripts import report, row
from eval.fakes.stand_ins import StandIns, stand_ins
from eval.tables import table
from pkb import PKB
from tools import is_grounded

REPEATS = 5
TEN = [f"d{number}" for number in range(80, 90)]
_LETTERS = str.maketrans("0123456789", "ghijklmnop")
Timings = dict[str, float]


def script(request: ModelRequest) -> Reply:
    """Reports on the first evidence that it sees, and plans two steps."""
    if request.tools == ["write_plan"]:
        steps = [{"role": "researcher", "task": request.prompt.splitlines()[1]}] * 2
        return call("write_plan", steps=steps)
    if "write_row" in request.tools:
        return row(request)
    if not request.tools:
        return "Done."
    if request.evidence:
        ids = list(request.evidence)[:3]
        return call("write_report", **report(request, ids).arguments | {"intro": "So it is said."})
    return "Nothing." if "<brief>" in request.prompt else call("write_report", intro="", bullets=[])


def median(action: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def paper(stage: StandIns, text: str) -> FakePaper:
    number, literature = len(stage.web.literature.papers), stage.web.literature
    return literature.add(FakePaper(text, body=text, doi=f"10.1234/{number}", pmcid=f"PMC{number}"))


def commands(stage: StandIns, questions: Iterator[str]) -> Timings:
    def quoth(*arguments: str | Path) -> None:
        timed([QUOTH, *arguments], cwd=stage.folder, statuses=(0, 3))

    numbers, repeated = count(2), PKB().documents[1].text[:80]
    (stage.folder / "brief.md").write_text(next(questions))
    quoth(repeated)
    ten = [f"--in={name}" for name in TEN]
    actions: dict[str, Callable[[], None]] = {
        "--help": lambda: quoth("--help"),
        "list": lambda: quoth("list"),
        "show": lambda: quoth("show", "d1"),
        "show --out .html": lambda: quoth("show", "last", "--out", "report.html"),
        "search": lambda: quoth("search", next(questions)),
        "sync": lambda: quoth("sync"),
        "stats": lambda: quoth("stats"),
        "a repeat, replayed": lambda: quoth(repeated),
        "a question, keyless": lambda: quoth(next(questions), "--model=extractive", "--offline"),
        "a question": lambda: quoth(next(questions)),
        "--follow-up": lambda: quoth(next(questions), "--follow-up"),
        "--deep, two parts": lambda: quoth(next(questions), "--deep"),
        "task, two steps": lambda: quoth("task", "brief.md", "--yes"),
        "note": lambda: quoth("note", f"Note {next(numbers)}", next(questions)),
        "add URL": lambda: quoth("add", stage.web.add(f"p{next(numbers)}", "A", next(questions))),
        "a question, --papers": lambda: quoth(paper(stage, next(questions)).title, "--papers"),
        "add DOI": lambda: quoth("add", paper(stage, next(questions)).doi),
        "cite": lambda: quoth("cite"),
        "table, 10 by 3": lambda: quoth("table", *islice(questions, 3), *ten),
        "table, keyless": lambda: quoth("table", *islice(questions, 3), *ten, "--model=extractive"),
        "table, a repeat": lambda: quoth("table", "Who?", "When?", "Where?", *ten),
        "verify": lambda: quoth("verify", "last"),
        "verify --live": lambda: quoth("verify", "last", "--live"),
        "export": lambda: quoth("export", "exported"),
        "doctor": lambda: quoth("doctor"),
        "forget": lambda: quoth("forget", f"d{next(numbers)}", "--yes"),
    }
    return {f"`quoth` {name}": median(action) for name, action in actions.items()}


def failures(stage: StandIns, questions: Iterator[str]) -> Timings:
    """How soon a wrong key is reported, and how soon a signal ends a run that is waiting."""
    working, waiting = stage.model.script, threading.Event()

    def stall(request: ModelRequest) -> Reply:
        waiting.set()
        return Stall()

    def seconds_to_stop(number: signal.Signals) -> float:
        waiting.clear()
        process = subprocess.Popen([QUOTH, next(questions)], stderr=subprocess.DEVNULL)
        waiting.wait()
        started = time.perf_counter()
        process.send_signal(number)
        process.wait()
        return time.perf_counter() - started

    # A shell that runs this in the background hands down an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stage.model.script = lambda request: Failure(401)
    timings = {"a wrong key": median(lambda: timed([QUOTH, next(questions)], statuses=[1]))}
    stage.model.script = stall
    for number in (signal.SIGINT, signal.SIGTERM):
        timings[f"{number.name}, slowest"] = max(seconds_to_stop(number) for _ in range(REPEATS))
    stage.model.script = working
    return timings


def python_calls(questions: Iterator[str]) -> Timings:
    pkb = PKB()
    output = agent.run(next(questions)).final_output or {}
    actions: dict[str, Callable[[], object]] = {
        "PKB()": PKB,
        "the sync before a question": lambda: pkb.folders.sync(hurried=True),
        "PKB.search": lambda: pkb.search(next(questions)),
        "agent.run": lambda: agent.run(next(questions)),
        "agent.run, keyless": lambda: agent.run(next(questions), model="extractive", offline=True),
        "agent.table, 10 by 3": lambda: agent.table(islice(questions, 3), in_=TEN),
        "is_grounded": lambda: is_grounded(output["bullets"], output["sources"], ""),
        "evaluate_report": lambda: evaluate_report(output, 0.01),
    }
    return {f"Python {name}": median(action) for name, action in actions.items()}


async def mcp_tools(stage: StandIns, questions: Iterator[str]) -> Timings:
    def novel() -> str:
        """Words that are in no note, or the guard would keep the query back."""
        return f"Zorvath quillions of {uuid.uuid4().hex[:8].translate(_LETTERS)} are blue."

    def page() -> str:
        text = novel()
        stage.web.add(f"mcp{len(stage.web.requests)}", "A", text)
        return text

    calls: dict[str, Callable[[], dict[str, Any]]] = {
        "pkb_fetch": lambda: {"id": "d1"},
        "pkb_search": lambda: {"query": next(questions)},
        "web_search": lambda: {"query": page()},
        "web_search, papers": lambda: {
            "query": paper(stage, novel()).title,
            "papers": True,
        },
        "web_fetch": lambda: {"url": stage.web.add(f"f{time.time()}", "A", next(questions))},
        "save_note": lambda: {"note_id": "n", "title": "N", "text": f"{next(questions)} [s1]"},
        "write_report": lambda: {"intro": "So it is said [s1].", "bullets": ["s1", "s2"]},
    }
    server = StdioServerParameters(command=str(QUOTH), args=["mcp"], env=dict(os.environ))
    started = time.perf_counter()
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        timings = {"MCP start": time.perf_counter() - started}
        for name, arguments in calls.items():
            times = []
            for _ in range(REPEATS):
                given, started = arguments(), time.perf_counter()
                result = await client.call_tool(name.partition(",")[0], given)
                times.append(time.perf_counter() - started)
                if result.is_error:
                    raise RuntimeError(result.content)
            timings[f"MCP {name}"] = statistics.median(times)
    return timings


def peak_megabytes(*arguments: str | Path) -> float:
    process = subprocess.Popen([QUOTH, *arguments], stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def unchanged_sync(size: int) -> float:
    """The sync before a question, with this many files that have not changed."""
    with scratch() as folder, PKB(folder / "pkb.db") as pkb:
        for number in range(size):
            note = folder / "vault" / str(number // 100) / f"Note {number}.md"
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(f"Note {number}.", encoding="utf-8")
        assert len(pkb.folders.add([folder / "vault"]).added) == size
        return median(lambda: pkb.folders.sync(hurried=True))


def measure(size: int, sentences: list[str], claims: list[str]) -> Timings:
    generator, questions = random.Random(size), iter(claims)
    with stand_ins(script) as stage:
        embedder()
        vault = stage.folder / "vault"
        for number in range(size):
            note = vault / str(number // 500) / f"Note {number}.md"
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(" ".join(generator.sample(sentences, 4)), encoding="utf-8")
        timings = {
            "`quoth` add, by keyword": timed(
                [QUOTH, "add", vault], {"QUOTH_EMBEDDING_MODEL": "none"}
            )[0],
            "`quoth` add, then by meaning": timed([QUOTH, "sync"])[0],
        }
        timings |= commands(stage, questions) | failures(stage, questions) | python_calls(questions)
        timings |= asyncio.run(mcp_tools(stage, questions))
        keyless = (next(questions), "--model=extractive", "--offline")
        return timings | {"peak MB, a keyless question": peak_megabytes(*keyless)}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000], help="of the PKB")
    arguments = parser.parse_args()
    records = rows(arguments.data / "grounding" / "wice" / "rows.jsonl.gz")
    lines = [line for record in records for line in record["evidence"].splitlines()]
    sentences = [line for line in lines if 40 < len(line) < 300]
    claims = [record["claim"] for record in records]
    columns = [measure(size, sentences, claims) for size in arguments.sizes]
    header = ["seconds, scripted model", *(f"{size:,} documents" for size in arguments.sizes)]
    print(table(header, [[name, *(f"{c[name]:.3f}" for c in columns)] for name in columns[0]]))
    print("\nSync of 50,000 unchanged files:", *at_most(unchanged_sync(50_000), 0.3, "{:.2f} s"))


if __name__ == "__main__":
    main()
