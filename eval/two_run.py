"""`python -m eval.two_run [QUESTION]`: ask on an empty PKB, ask again, then let it be replayed."""

import argparse
import sys
from collections.abc import Callable, Sequence

from agent import Agent
from eval.fakes.stand_ins import QUESTIONS, evaluation
from eval.tables import table
from pkb import QuothError
from tools.run.budget import Usage, dollars
from tools.run.result import Result

REPLAY = (False, False, True)  # for each of the three runs
BAR = 10

_MEASURES: dict[str, Callable[[Usage], float | None]] = {
    "PKB hits": lambda usage: usage.pkb_hits,
    "web searches": lambda usage: usage.web_searches,
    "fetches": lambda usage: usage.web_fetches,
    "model calls": lambda usage: usage.model_calls,
    "tokens": lambda usage: usage.input_tokens + usage.output_tokens,
    "dollars": lambda usage: usage.total_cost_usd,
}


def comparison(results: Sequence[Result]) -> str:
    rows = []
    for name, measure in _MEASURES.items():
        values = [measure(result.usage) for result in results]
        most = max(value or 0 for value in values) or 1
        cells = [dollars(value) if name == "dollars" else f"{value:,}" for value in values]
        bars = ["█" * round(BAR * (value or 0) / most) for value in values]
        rows.append([name, *(f"{cell:>7} {bar}" for cell, bar in zip(cells, bars, strict=True))])
    rows.append(["status", *(result.status for result in results)])
    failures = dict.fromkeys(f"Failed: {r.message}" for r in results if r.status == "failed")
    third = "replay" if results[-1].engine == "replay" else "run 3 (not replayed)"
    return "\n".join([table(["", "run 1", "run 2", third], rows), *failures])


def main() -> int | str:
    parser = argparse.ArgumentParser("python -m eval.two_run", description=__doc__)
    parser.add_argument("question", nargs="?", default=QUESTIONS[0])
    question = parser.parse_args().question
    try:
        with evaluation() as (setting, db):
            results = [Agent(db=db, ask=None).run(question, replay=replay) for replay in REPLAY]
    except QuothError as error:
        return str(error)
    print(f"Two runs: {setting}\n{question}\n\n{comparison(results)}")
    return int(any(result.status == "failed" for result in results))


if __name__ == "__main__":
    sys.exit(main())
