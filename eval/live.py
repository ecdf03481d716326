"""`python -m eval.live`: the scorecard, the two runs and a sample of the support check, on the
configured model and the real web. It spends money: $0.50 at most.
"""

import argparse
import sys
from datetime import date

from agent import Agent
from eval.fakes.stand_ins import QUESTIONS, evaluation
from eval.meaning import SAMPLE, measure_meaning
from eval.scorecard import scorecard
from eval.tables import table
from eval.two_run import REPLAY, comparison
from pkb import PKB, QuothError
from pkb.settings import read_settings
from pkb.threads import run_blocking
from tools.run.budget import Limits, dollars
from tools.run.job import Job
from tools.run.providers import find_provider
from tools.run.request import Request
from tools.run.result import Result

CAP = 0.50
RESERVE = 0.10  # a limit is noticed only after the call that crosses it


class Spending:
    def __init__(self) -> None:
        self.spent = 0.0

    @property
    def left(self) -> float:
        if self.spent >= CAP - RESERVE:
            raise QuothError(f"Stopped at {dollars(self.spent)}, to stay under ${CAP:.2f}.")
        return CAP - RESERVE - self.spent

    def ask(self, agent: Agent, question: str, replay: bool) -> Result:
        result = agent.run(question, replay=replay, max_cost=self.left)
        if result.status == "failed":
            raise QuothError(result.message)
        if result.usage.total_cost_usd is None:
            raise QuothError("Stopped: this model's price is unknown, so no cap can be kept.")
        self.spent += result.usage.total_cost_usd
        return result


def check() -> None:
    if not find_provider(read_settings()):
        raise QuothError("The live check needs a model. Set ANTHROPIC_API_KEY.")
    purse = Spending()
    with evaluation() as (setting, db):
        print(f"## Live check, {date.today()}: {setting}\n")
        agent = Agent(db=db, ask=None)
        runs = [purse.ask(agent, QUESTIONS[0], replay) for replay in REPLAY]
        print(f"{comparison(runs)}\n")
        results = {QUESTIONS[0]: runs[0]} | {q: purse.ask(agent, q, False) for q in QUESTIONS[1:]}
        print(f"{scorecard(results)}\n")

        job = Job(Request(limits=Limits(dollars=purse.left)), PKB(db))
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
