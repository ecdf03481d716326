"""`python -m eval.live`: try each feature on the configured model and the real web, and print
tables to send to Quoth's developers. They hold nothing of yours. It spends money: $1 at most.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar, Unpack

from agent import Agent
from eval.fakes.stand_ins import QUESTIONS, evaluation
from eval.meaning import SAMPLE, measure_meaning
from eval.scorecard import scorecard
from eval.tables import table
from eval.two_run import REPLAY, comparison
from pkb import QuothError
from pkb.settings import read_settings
from pkb.threads import run_blocking
from tools.run.budget import Limits, dollars
from tools.run.job import Job
from tools.run.options import Options
from tools.run.providers import EXTRACTIVE, find_provider
from tools.run.request import Request
from tools.run.result import Result, TableResult
from tools.workflows.doctor import examine

CAP = 1.00
RESERVE = 0.20  # a limit is noticed only after the call that crosses it

# 75 pages. Its third section has the answer.
LONG_PDF = "arXiv:2005.14165"
ABOUT_THE_PDF = "What accuracy does GPT-3 reach on LAMBADA in the few-shot setting?", "86.4"
ABOUT_PAPERS = "Does exercise reduce depression?"
# Invented, so that no model can answer from memory.
SURVEYS = {"Arden": (41, "gravel"), "Brill": (17, "reeds"), "Corve": (63, "willow roots")}

Ending = TypeVar("Ending", Result, TableResult)
Trial = tuple[Result | TableResult, bool]  # and whether it found what is known to be there


class OutOfMoney(QuothError):
    pass


class Spending:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.spent = 0.0

    @property
    def left(self) -> float:
        if self.spent >= CAP - RESERVE:
            raise OutOfMoney(f"Stopped at {dollars(self.spent)}, to stay under ${CAP:.2f}.")
        return CAP - RESERVE - self.spent

    def ask(self, question: str, **options: Unpack[Options]) -> Result:
        options["max_cost"] = self.left
        return self.paid(self.agent.run(question, **options))

    def paid(self, result: Ending) -> Ending:
        if result.usage.total_cost_usd is None:
            raise OutOfMoney("Stopped: this model's price is unknown, so no cap can be kept.")
        self.spent += result.usage.total_cost_usd
        return result


def features(purse: Spending, folder: Path) -> Iterator[list[object]]:
    """One that fails is a row like any other, and the rest are still tried."""
    folder.mkdir()
    for river, (otters, bank) in SURVEYS.items():
        text = f"# Survey of the {river}\n\nWe counted {otters} otters. They slept among {bank}.\n"
        (folder / f"{river}.md").write_text(text, "utf-8")
    purse.agent.pkb.add(folder)

    def question(text: str, known: str, **options: Unpack[Options]) -> Trial:
        result = purse.ask(text, **options)
        return result, bool(result.report and known in " ".join(result.report.bullets))

    def papers() -> Trial:
        result = purse.ask(ABOUT_PAPERS, papers=True, model=EXTRACTIVE)
        return result, bool(result.report and any(c.reference for c in result.report.citations))

    def small_table() -> Trial:
        columns = ["Otters counted", "Who paid?"]
        result = purse.paid(purse.agent.table(columns, in_=folder, max_cost=purse.left))
        return result, all(
            str(otters) in (row.cells[0].answer or "") and row.cells[1].status == "not_stated"
            for row, (otters, _) in zip(result.rows, SURVEYS.values(), strict=True)
        )

    trials: dict[str, Callable[[], Trial]] = {
        "a library question": partial(
            question, "Which survey counted most otters?", "63", in_=folder
        ),
        "a table of 3 by 2": small_table,
        "a long PDF": partial(question, *ABOUT_THE_PDF, with_=LONG_PDF),
        "papers, with no model": papers,
    }
    for name, trial in trials.items():
        started = time.perf_counter()
        try:
            result, is_right = trial()
        except OutOfMoney:
            raise
        except QuothError as error:
            yield [name, "failed", "", "", "", "", "", error]
            continue
        usage, seconds = result.usage, f"{time.perf_counter() - started:.1f}"
        used = [usage.model_calls, usage.input_tokens, dollars(usage.total_cost_usd), seconds]
        yield [name, result.status, "yes" if is_right else "NO", *used, result.message or ""]


def questions(purse: Spending) -> str:
    def ask(question: str, replay: bool) -> Result:
        result = purse.ask(question, replay=replay)
        if result.status == "failed":
            raise QuothError(result.message)
        return result

    runs = [ask(QUESTIONS[0], replay) for replay in REPLAY]
    results = {QUESTIONS[0]: runs[0]} | {each: ask(each, False) for each in QUESTIONS[1:]}
    return f"{comparison(runs)}\n\n{scorecard(results)}"


def check() -> None:
    if not find_provider(read_settings()):
        raise QuothError("The live check needs a model. Set ANTHROPIC_API_KEY.")
    with evaluation() as (setting, db), Agent(db=db, ask=None) as agent:
        purse = Spending(agent)
        print(f"## Live check of Quoth {version('quoth')}, {date.today()}: {setting}\n")
        checks = run_blocking(examine(db, offline=False, model=EXTRACTIVE))
        local = ("database", "embedding", "model")
        rows = [
            [name, "ok" if ok else "FAIL", why] for name, ok, why in checks if name not in local
        ]
        print(f"{table(['service', 'result', 'detail'], rows)}\n", flush=True)

        header = ["feature", "status", "right", "calls", "tokens", "cost", "seconds", "message"]
        print(f"{table(header, list(features(purse, db.with_name('surveys'))))}\n", flush=True)
        print(f"{questions(purse)}\n", flush=True)

        job = Job(Request(limits=Limits(dollars=purse.left)), agent.pkb)
        tally = run_blocking(measure_meaning(job, SAMPLE))
    row = ["model-labelled sample", tally.share(supported=True), tally.share(supported=False)]
    header = ["support check", "supported, refused", "unsupported, refused", "unchecked"]
    print(f"{table(header, [[*row, tally.unchecked]])}\n")
    print(f"Spent {dollars(purse.spent + job.budget.metered)}.")


if __name__ == "__main__":
    argparse.ArgumentParser("python -m eval.live", description=__doc__).parse_args()
    try:
        check()
    except QuothError as error:
        sys.exit(str(error))
