"""`python -m eval.scorecard [QUESTION...]`: score the report on each question."""

import argparse
import sys
from collections.abc import Mapping

from agent import Agent
from eval.fakes.stand_ins import QUESTIONS, evaluation
from eval.metrics import Score, evaluate_report
from eval.tables import table
from pkb import QuothError
from tools.run.budget import dollars
from tools.run.result import Result

EXPECTED = "an intro, 2 to 5 bullets, a source or more, under $0.02 a bullet"


def as_expected(score: Score) -> bool:
    cost = score["cost_per_bullet_usd"]
    shaped = score["has_intro"] and 2 <= score["bullet_count"] <= 5 and score["source_count"] >= 1
    return shaped and (cost is None or cost < 0.02)


def scorecard(results: Mapping[str, Result]) -> str:
    rows, notes = [], [f"Expected: {EXPECTED}."]
    for question, result in results.items():
        score = evaluate_report(result.final_output, result.usage.total_cost_usd)
        cost = dollars(score["cost_per_bullet_usd"]) if score["bullet_count"] else "None"
        counts = score["has_intro"], score["bullet_count"], score["source_count"]
        rows.append([question, *counts, cost, "ok" if as_expected(score) else "MISS"])
        notes += [f"Failed: {result.message}"] * (result.status == "failed")
    shown = table(["question", *Score.__annotations__, "verdict"], rows)
    return "\n".join([shown, "", *dict.fromkeys(notes)])


def main() -> int | str:
    parser = argparse.ArgumentParser("python -m eval.scorecard", description=__doc__)
    parser.add_argument("questions", nargs="*", default=QUESTIONS)
    questions = parser.parse_args().questions
    try:
        with evaluation() as (setting, db):
            agent = Agent(db=db, replay=False, ask=None)
            results = {question: agent.run(question) for question in questions}
    except QuothError as error:
        return str(error)
    print(f"Scorecard: {setting}\n\n{scorecard(results)}")
    return int(any(result.status == "failed" for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
