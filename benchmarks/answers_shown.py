"""How often the little that Quoth shows a model holds the answer."""

import asyncio
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.data import has_answer, rows, serve_web
from benchmarks.measures import at_least, no_target
from benchmarks.reader import second_query
from eval.fakes.model import count_tokens
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from pkb import PKB
from tools.research import web_search
from tools.run.job import Job
from tools.run.request import Request
from tools.run.run import Run

# The searches allowed, and the target.
SETS = {
    "xquad_topics": (1, 0.97),
    "squad_articles": (1, 0.97),
    "hotpotqa": (2, 0.90),
    "musique": (2, None),
}


async def _research(db: Path, question: dict[str, Any], searches: int) -> Counter[str]:
    """Do as the scripted model does, without the SDK in between."""
    request = Request(question["question"].strip())
    with PKB(db) as pkb:
        async with Job(request, pkb) as job:
            run = Run(job)
            sent = [run.first_message()]
            while True:
                shown = run.ledger.latest()
                found = [each for each in shown if has_answer(each.text, question["answers"])]
                if found or len(sent) > searches:
                    break
                first = len(sent) == 1
                query = run.goal if first else second_query(run.goal, [s.text for s in shown])
                sent.append((await web_search.call(run, {"query": query})).text)
        sources = {pkb.documents[s.document_id].source.rpartition("/")[2] for s in found}
    return Counter(
        shown=bool(found),
        from_gold=not sources.isdisjoint(question["gold_doc_ids"]),
        searches=len(sent) - 1,
        tokens=count_tokens(sent),
    )


def print_answers_shown(data: Path, limit: int | None) -> None:
    """`limit` is the most questions to take from a set."""
    lines = []
    for name, (searches, target) in SETS.items():
        print(f"Looking for the answers of {name}", file=sys.stderr)
        every = rows(data / "qa" / name / "questions.jsonl.gz")
        questions = [q for q in every if {a.lower() for a in q["answers"]} - {"yes", "no"}]
        skipped, questions = len(every) - len(questions), questions[:limit]
        total = Counter[str]()
        with stand_ins() as stage:
            serve_web(stage.web, data, name)
            for question in questions:
                db = stage.folder / f"{question.get('topic', question['id'])}.db"
                total += asyncio.run(_research(db, question, searches))
        mean = {measure: total[measure] / len(questions) for measure in total}
        share = mean.get("shown", 0)
        lines.append(
            [
                name,
                len(questions),
                skipped,
                f"{mean.get('searches', 0):.2f} (at most {searches})",
                f"{mean['tokens']:,.0f}",
                f"{mean.get('from_gold', 0):.1%}",
                *(at_least(share, target, "{:.1%}") if target else no_target(share, "{:.1%}")),
            ]
        )
    print(
        "\n## Gold answer shown to the model\n\nThe share of questions where a numbered sentence "
        "holds a gold answer, as whole words. For speed, the evidence is gathered "
        "without the SDK, so no report is stored. The PKB starts empty for each topic, or for each "
        "multi-hop question. A second query is built from the question and the sentences shown. "
        "Unanswerable and yes/no questions are skipped. A short answer can turn up by chance, so "
        "the share found in a gold document is given too.\n"
    )
    header = ["Set", "Questions", "Skipped", "Searches", "Tokens shown", "In a gold document"]
    print(table([*header, "Shown", "Target", "Verdict"], lines))
