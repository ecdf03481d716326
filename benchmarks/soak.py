"""Many runs on one PKB while a third of the web's and the model's responses fail at random."""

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

from eval.fakes.model import Failure, ModelRequest, Reply, Stall, call
from eval.fakes.scripts import librarian, with_check
from eval.fakes.server import respond
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from pkb import PKB
from tools import is_grounded

RUN_SECONDS = 20  # each run's own time limit
HANG_SECONDS = 60
FAULTS = ("hang", "traceback", "orphan process", "ungrounded bullet")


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


def run_once(question: str, options: list[str], pages: list[str]) -> list[str]:
    """The run's status, and each of `FAULTS` that it showed."""
    command = [sys.executable, "-m", "driver", question, "--json", "--debug", *options]
    process = subprocess.Popen(
        [*command, f"--max-seconds={RUN_SECONDS}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    seen = []
    try:
        out, err = process.communicate(timeout=HANG_SECONDS)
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
        bullets = (result["final_output"] or {}).get("bullets", [])
        seen += [result["status"]] + ["ungrounded bullet"] * (not all(is_grounded(bullets, pages)))
    return seen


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
    modes = [[], [], ["--fresh"], ["--fresh"], ["--model", "extractive"]]
    jobs = [(f"How tall is {generator.choice(names)}?", generator.choice(modes)) for _ in names]

    with stand_ins() as stage, ThreadPoolExecutor(arguments.at_once) as pool:
        for number, page in enumerate(pages):
            stage.web.add(f"page{number}", "Towers", page)
        stage.model.script, stage.web.intercept = chaos.model, chaos.web
        outcomes = pool.map(lambda job: run_once(job[0], job[1], pages), jobs)
        seen = Counter(name for outcome in outcomes for name in outcome)
        integrity = PKB().db.value("PRAGMA integrity_check")
        verified = subprocess.run([sys.executable, "-m", "driver", "verify"], capture_output=True)

    rows: list[list[object]] = [[name, seen[name]] for name in dict.fromkeys([*seen, *FAULTS])]
    rows += [["integrity_check", integrity], ["exit status of quoth verify", verified.returncode]]
    failed = f"{chaos.responses[True]} of {chaos.responses.total()} responses failed"
    print(f"{arguments.runs} runs, scripted model; {failed}\n\n{table(['outcome', 'runs'], rows)}")
    return int(
        any(seen[fault] for fault in FAULTS) or integrity != "ok" or verified.returncode != 0
    )


if __name__ == "__main__":
    sys.exit(main())
