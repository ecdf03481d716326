"""How fast the app opens and answers, with 10,000 documents and a question always running."""

import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np

from benchmarks.data import data_parser, rows, serve_web
from benchmarks.measures import at_most, embedder, no_target
from eval.fakes.model import ModelRequest, Reply, call
from eval.fakes.scripts import librarian
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from pkb import PKB
from pkb.clock import now
from pkb.document import cite
from pkb.report import Report

DOCUMENTS = 10_000
MODEL_SECONDS = 1.0  # a call; with an instant model there would be nothing but starting processes
TARGETS = {"Pages": 100, "Search": 100, "PDF page: highlighted and drawn": 200}


@contextmanager
def serving(db: Path) -> Iterator[tuple[httpx2.Client, float]]:
    """A client that has been let in, and the seconds from the command to its first page."""
    command = [sys.executable, "-m", "driver", "serve", "--no-browser", "--db", str(db)]
    with httpx2.Client(follow_redirects=True, timeout=60, trust_env=False) as client:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as app:
            try:
                assert app.stdout
                client.base_url = client.get(app.stdout.readline().decode().strip()).url
                yield client, time.perf_counter() - started
            finally:
                app.terminate()


def build(folder: Path, data: Path) -> None:
    """Notes of one to three real abstracts, the filings, and a report that quotes each filing."""
    abstracts, chance = rows(data / "retrieval/scifact/corpus.jsonl.gz"), random.Random(0)
    filings = data / "long/financebench/pdf"
    for number in range(DOCUMENTS - len(list(filings.iterdir()))):
        path, parts = folder / f"notes/{number % 40}/{number}.md", chance.sample(abstracts, 3)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = "\n\n".join(each["text"] for each in parts[: 1 + number % 3])
        path.write_text(f"# {parts[0]['title']}\n\n{text}\n\n#topic{number % 50}\n", "utf-8")
    with PKB(folder / "pkb.db") as pkb:
        pkb.folders.add([folder / "notes", filings])
        for id in pkb.documents.files_named(str(filings)).values():
            filing = pkb.documents[id]
            quoted = tuple(cite([each]) for each in chance.sample(filing.sentences(), 8))
            pkb.reports.put(Report(filing.title, "See [1].", quoted, (), "answered", "-", now()))
        assert pkb.vectors
        pending, dimensions = pkb.vectors.pending(), embedder().embed([""]).shape[1]
        noise = np.random.default_rng(0).standard_normal((len(pending), dimensions), np.float32)
        pkb.vectors.store(pending, noise)


def researcher(request: ModelRequest) -> Reply:
    time.sleep(MODEL_SECONDS)
    return librarian(request) if request.calls else call("web_search", query=request.question)


def keep_asking(client: httpx2.Client, questions: list[str], stop: threading.Event) -> None:
    for question in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(questions)):
        page = client.post("/ask", data={"question": question, "fresh": "on"})
        while "data-running" in page.text and not stop.wait(0.4):  # as the page itself looks
            page = client.get(page.url)
        if not (stop.is_set() or "/reports/" in page.url.path):
            stop.set()


def measure(
    client: httpx2.Client, reports: list[str], queries: list[str], rounds: int
) -> dict[str, list[float]]:
    times, chance = defaultdict[str, list[float]](list), random.Random(1)

    def get(url: str, *names: str, **parameters: str | int) -> tuple[str, float]:
        started = time.perf_counter()
        response = client.get(url, params=parameters or None).raise_for_status()
        elapsed = (time.perf_counter() - started) * 1000
        for name in names:
            times[name].append(elapsed)
        return response.text if "html" in response.headers["content-type"] else "", elapsed

    for _ in range(rounds):
        report, query = chance.choice(reports), chance.choice(queries)
        for url in (
            *("/", "/history", "/settings", "/tables", f"/library?page={chance.randint(1, 400)}"),
            f"/library?tag=topic{chance.randrange(50)}",
            f"/documents/d{chance.randrange(1, DOCUMENTS)}",
            f"/reports/{report}?as=text",
        ):
            get(url, "Pages", f"· {re.sub(r'[0-9]+', 'N', url)}")
        for typed in (query[: chance.randint(3, 25)], query):
            get("/library", "Search", q=typed)
        page, finding = get(f"/reports/{report}", "· highlighted", quote=chance.randint(1, 8))
        for picture in re.findall(r'src="([^"]+)"[^>]*fetchpriority', page)[:1]:
            times["PDF page: highlighted and drawn"].append(finding + get(picture, "· drawn")[1])
            get(picture, "· drawn for a sharp screen", width=1400)
    return times


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the library here")
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    queries = [each["text"] for each in rows(data / "retrieval/scifact/queries.jsonl.gz")]
    queries += [each["question"] for each in rows(data / "long/financebench/questions.jsonl.gz")]
    questions = [each["question"] for each in rows(data / "qa/xquad_topics/questions.jsonl.gz")]
    with stand_ins(researcher) as stage:
        folder = arguments.keep or stage.folder
        if not (folder / "pkb.db").exists():
            build(folder, data)
        with PKB(folder / "pkb.db") as pkb:
            reports = [each.ref for each in pkb.reports.all() if each.report.model == "-"]
        serve_web(stage.web, data, "xquad_topics")
        openings = []
        for _ in range(5):
            with serving(folder / "pkb.db") as (_client, seconds):
                openings.append(seconds)
        with serving(folder / "pkb.db") as (client, _):
            stop = threading.Event()
            asking = threading.Thread(target=keep_asking, args=(client, questions[::7], stop))
            asking.start()
            times = measure(client, reports, queries, arguments.rounds)
            assert not stop.is_set(), "a question failed, so none was running"
            stop.set()
            asking.join()
        calls = len(stage.model.requests)

    median = statistics.median(openings)
    lines = [
        ["Command to first page", "5", f"{median:.2f} s", *at_most(max(openings), 1.5, "{:.2f} s")]
    ]
    for name, each in times.items():
        slow, form = statistics.quantiles(each, n=20)[-1], "{:,.0f} ms"
        cells = at_most(slow, TARGETS[name], form) if name in TARGETS else no_target(slow, form)
        lines.append([name, f"{len(each):,}", form.format(statistics.median(each)), *cells])
    print(
        f"## The app\n\n{DOCUMENTS:,} files: notes made of SciFact's abstracts, with synthetic "
        "vectors, and FinanceBench's filings. Times are of whole HTTP requests, without a browser. "
        "Meanwhile questions run back to back, each searching the loopback web, on a scripted "
        f"model that takes {MODEL_SECONDS:g} s a call ({calls} calls). The load average at the end "
        f"was {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.\n"
    )
    print(table(["Measure", "Times", "Median", "95th percentile", "Target", "Verdict"], lines))


if __name__ == "__main__":
    main()
