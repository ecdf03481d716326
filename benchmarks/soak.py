"""Many runs on one PKB while a third of the web's and the model's responses fail at random.

They are questions, searches of papers and tables, as commands and through one running app.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import httpx2

from benchmarks.app import serving
from eval.fakes.model import Failure, ModelRequest, Reply, Stall, call
from eval.fakes.papers import FakePaper
from eval.fakes.scripts import librarian, with_check
from eval.fakes.server import respond
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from pkb import PKB
from tools import is_grounded

RUN_SECONDS = 20  # each run's own time limit
HANG_SECONDS = 60
TABLE_SECONDS = 400  # a stalled reply is waited on for 90, and a table takes no time limit
NOTES = 20
FAULTS = ("hang", "traceback", "orphan process", "ungrounded bullet", "invented cell")


class Chaos:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self.responses = Counter[bool]()  # by whether they failed

    def _fails(self) -> bool:
        fails = self._random.random() < 1 / 3
        self.responses[fails] += 1
        return fails

    def model(self, request: ModelRequest) -> Reply:
        if not self._fails():
            return with_check(librarian)(request)
        invented = call(
            "write_report", intro="It weighs 7 tonnes.", bullets=["It weighs 7 tonnes."]
        )
        if "write_row" in request.tools:
            cells = [
                {"column": c, "answer": "7 tonnes", "bullets": ["s1"]} for c in request.columns
            ]
            invented = call("write_row", cells=cells)
        replies: list[Reply] = [*map(Failure, (400, 429, 429, 500, 529, 529)), "Hm.", invented]
        return self._random.choices([*replies, Stall()], [3] * len(replies) + [1])[0]

    def web(self, request: BaseHTTPRequestHandler) -> bool:
        if not self._fails():
            return False
        match self._random.choice(["status", "status", "drop", "noise", "cut short", "stall"]):
            case "status":
                respond(request, self._random.choice([403, 404, 429, 503]), b"", "text/html")
            case "noise":
                respond(request, 200, self._random.randbytes(2000), "text/html")
            case "cut short":
                respond(request, 200, b"<p>The st", "text/html", {"Content-Length": "9000"})
            case "stall":
                time.sleep(HANG_SECONDS * 2)
        return True


def run_once(arguments: list[str], pages: list[str]) -> list[str]:
    """The run's status, and each of `FAULTS` that it showed."""
    is_table = arguments[0] == "table"
    limit = [] if is_table else [f"--max-seconds={RUN_SECONDS}"]
    process = subprocess.Popen(
        [sys.executable, "-m", "driver", *arguments, *limit, "--json", "--debug"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    seen = []
    try:
        out, err = process.communicate(timeout=TABLE_SECONDS if is_table else HANG_SECONDS)
    except subprocess.TimeoutExpired:
        out, err, seen = "", "", ["hang"]
    try:
        os.killpg(process.pid, signal.SIGKILL)
        seen += [] if seen else ["orphan process"]
    except ProcessLookupError:
        pass
    if "Traceback" in err:
        print(err, file=sys.stderr)
        seen.append("traceback")
    if out:
        result = json.loads(out)
        cells = [cell for row in result.get("rows", ()) for cell in row["cells"]]
        bullets = [citation["text"] for cell in cells for citation in cell["citations"]]
        bullets += (result.get("final_output") or {}).get("bullets", [])
        kind = "table" if is_table else "papers" if "--papers" in arguments else "question"
        seen.append(f"{kind}: {result['status']}")
        seen += [] if all(is_grounded(bullets, pages)) else ["ungrounded bullet"]
        seen += ["invented cell" for cell in cells if "tonnes" in (cell["answer"] or "")]
    return seen


def run_in_app(client: httpx2.Client, arguments: list[str]) -> list[str]:
    """As a person would: one who waits too long presses Stop."""
    if arguments[0] == "table":
        page = client.post("/tables", data={"columns": arguments[1], "in": arguments[3::2]})
    else:
        flags = {flag[2:]: "on" for flag in arguments if flag in ("--fresh", "--papers")}
        page = client.post("/ask", data={"question": arguments[0], **flags})
    started, stopped = time.monotonic(), False
    while "data-running" in page.text and (waited := time.monotonic() - started) < HANG_SECONDS:
        if waited > RUN_SECONDS and not stopped:
            stopped = client.post(f"{page.url.path}/stop").is_success
        time.sleep(0.3)
        page = client.get(page.url)
    if "data-running" in page.text or not page.is_success or "Unexpected" in page.text:
        return ["hang" if page.is_success and "data-running" in page.text else "traceback"]
    ending = "stopped" if stopped else "failed" if "/runs/" in page.url.path else "stored"
    return [f"app: {ending}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-once", type=int, default=4, help="with 1, a seed repeats closely")
    arguments = parser.parse_args()
    generator, chaos = random.Random(arguments.seed), Chaos(arguments.seed)
    names = ["".join(generator.choices("bdklmrsaeiou", k=9)).title() for _ in range(arguments.runs)]
    pages = [
        f"The {name} tower is {generator.randrange(20, 400)} metres tall. {remark}"
        for name in names
        for remark in (f"{name} has a market.", f"The {name} tower leans.")
    ]
    modes = [[], [], ["--fresh"], ["--fresh"], ["--model", "extractive"], ["--papers"]]

    def job() -> list[str]:
        name = generator.choice(names)
        if generator.random() < 1 / 7:
            rows = [
                word for n in generator.sample(range(1, NOTES + 1), 3) for word in ("--in", f"d{n}")
            ]
            return ["table", f"How tall is the tower, if it is {name}?", *rows]
        return [f"How tall is {name}?", *generator.choice(modes)]

    with stand_ins() as stage, ThreadPoolExecutor(arguments.at_once) as pool, PKB() as pkb:
        for number, page in enumerate(pages):
            stage.web.add(f"page{number}", "Towers", page)
            paper = FakePaper(
                f"Towers {number}", body=page, doi=f"10.1234/{number}", pmcid=f"PMC{number}"
            )
            stage.web.literature.add(paper)
        for number, page in enumerate(pages[:NOTES]):
            pkb.notes.write(f"Note {number}", page)
        stage.model.script, stage.web.intercept = chaos.model, chaos.web
        with serving(pkb.path) as (client, _):
            outcomes = [
                pool.submit(run_once, job(), pages)
                if n % 4
                else pool.submit(run_in_app, client, job())
                for n in range(arguments.runs)
            ]
            seen = Counter(name for outcome in outcomes for name in outcome.result())
        integrity = pkb.db.value("PRAGMA integrity_check")
        verified = subprocess.run([sys.executable, "-m", "driver", "verify"], capture_output=True)

    rows: list[list[object]] = [
        [name, seen[name]] for name in dict.fromkeys([*sorted(seen), *FAULTS])
    ]
    rows += [["integrity_check", integrity], ["exit status of quoth verify", verified.returncode]]
    failed = f"{chaos.responses[True]} of {chaos.responses.total()} responses failed"
    print(f"{arguments.runs} runs, scripted model; {failed}\n\n{table(['outcome', 'runs'], rows)}")
    return int(
        any(seen[fault] for fault in FAULTS) or integrity != "ok" or verified.returncode != 0
    )


if __name__ == "__main__":
    sys.exit(main())
