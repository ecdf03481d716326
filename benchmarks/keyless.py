"""How often the keyless researcher quotes the answer, and how often it owns up to having none."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent import Agent
from benchmarks.data import data_parser, has_answer, rows, serve_web
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from tools.run.providers import EXTRACTIVE
from tools.run.result import Result

Question = dict[str, Any]


def ask_all(
    data: Path, web_set: str, questions: Sequence[Question], without: Sequence[str] = ()
) -> list[Result]:
    """On one PKB, empty at first, and a web that lacks the documents named in `without`."""
    with stand_ins() as stage:
        serve_web(stage.web, data, web_set)
        for id in without:
            stage.web.remove(f"wiki/{id}")
        agent = Agent(db=stage.folder / "pkb.db", model=EXTRACTIVE, replay=False)
        return [agent.run(question["question"]) for question in questions]


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes)}"


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    sets = {folder.name: rows(folder / "questions.jsonl.gz") for folder in (data / "qa").iterdir()}
    lines = []
    for name, target in (("xquad_topics", "90%"), ("squad_articles", "")):
        questions = [question for question in sets[name] if question["answers"]]
        found = [
            has_answer(
                " ".join(result.report.bullets if result.report else []), question["answers"]
            )
            for question, result in zip(questions, ask_all(data, name, questions), strict=True)
        ]
        lines.append([f"gold answer in the bullets, {name}", share(found), target])

    # The same kind of question, on the half of the topics that is taken off the web.
    topics = sorted({question["gold_doc_ids"][0] for question in sets["xquad_topics"]})
    held_out = []
    for half in (topics[::2], topics[1::2]):
        questions = [each for each in sets["xquad_topics"] if each["gold_doc_ids"][0] in half]
        held_out += ask_all(data, "xquad_topics", questions, without=half)
    others = ask_all(data, "xquad_topics", sets["hotpotqa"] + sets["musique"])
    for name, results in (("topics taken off the web", held_out), ("hotpotqa, musique", others)):
        refused = [result.status == "no_evidence" for result in results]
        lines.append([f"no_evidence, {name}", share(refused), "80%"])
    print(f"Keyless, on a loopback web\n\n{table(['measure', 'result', 'target'], lines)}")


if __name__ == "__main__":
    main()
