"""`--deep`, through the real SDK."""

import threading

import pytest

from agent import agent
from eval import evaluate_report
from eval.fakes.model import Failure, call
from eval.fakes.scripts import quoting, report

QUESTION = "Tell me all about otters"
FACTS = {
    "What do otters eat?": "Otters eat eels.",
    "Where do otters sleep?": "Otters sleep in holts.",
    "How do otters swim?": "Otters swim with their tails.",
    "When do otters breed?": "Otters breed in spring.",
}


@pytest.fixture(autouse=True)
def pages(web):
    for number, fact in enumerate(FACTS.values()):
        web.add(f"p{number}", "Otters", f"{fact} This sentence is left unquoted.")


def team(researcher):
    def script(request):
        if request.tools == ["write_plan"]:
            return call(
                "write_plan", steps=[{"role": "researcher", "task": task} for task in FACTS]
            )
        if request.tools == ["write_report"]:
            sections = [
                f"## Theme\n{text} [{id}]"
                for id, text in request.evidence.items()
                if "unquoted" not in text
            ]
            return call("write_report", intro="\n".join(sections), bullets=[], valid_hours=24)
        return researcher(request)

    return script


def finds(request):
    return quoting(FACTS[request.question])(request)


def test_researchers_run_side_by_side_and_no_page_is_fetched_twice(model, web, quoth, tmp_path):
    together = threading.Barrier(4, timeout=60)

    def researcher(request):
        if request.step == 1:
            together.wait()
        return finds(request)

    server = model(team(researcher))
    outcome = quoth(QUESTION, "--deep", "--json", "--out", tmp_path / "deep.html")
    output = outcome.json["final_output"]

    assert (outcome.json["status"], output["bullets"]) == ("answered", list(FACTS.values()))
    assert output["intro"].startswith("## Theme\n\nOtters eat eels. [1]\n\n## Theme")
    assert sorted(web.fetches) == ["/p0", "/p1", "/p2", "/p3"]
    assert "1. What do otters eat?" in outcome.err and "Part 4: answered" in outcome.err
    assert "unquoted" in next(r.prompt for r in server.requests if r.tools == ["write_report"])
    assert outcome.json["usage"]["model_calls"] == len(server.requests)
    assert evaluate_report(output, 0.1)["source_count"] == 4
    assert quoth("verify", tmp_path / "deep.html").status == 0
    assert agent.run(QUESTION, deep=True).engine == "replay"


def test_one_further_round_chases_the_gaps(model, web):
    web.add("age", "Lifespan", "A lifespan of ten years is usual.")

    def researcher(request):
        if request.question.startswith("Lifespan"):
            return quoting("ten years")(request)
        if request.question not in FACTS:
            return call("write_report", intro="", bullets=[], gaps=["Still nothing."])
        if "eat" in request.question and (ids := request.ids("eels")):
            done = report(request, ids)
            return call(
                "write_report", **done.arguments, gaps=["Lifespan is unknown.", "Song is unknown."]
            )
        return finds(request)

    server = model(team(researcher))
    found = agent.run(QUESTION, deep=True).report
    assert "A lifespan of ten years is usual." in found.bullets
    assert found.gaps == ("Song is unknown.",)
    assert not any(request.question.startswith("Still") for request in server.requests)


def test_a_failed_researcher_becomes_a_stated_gap(model):
    model(team(lambda request: Failure(400) if "swim" in request.question else finds(request)))
    found = agent.run(QUESTION, deep=True).report
    assert (found.status, len(found.bullets)) == ("partial", 3)
    assert found.gaps[0].startswith("Not finished: How do otters swim?")


def test_a_spent_budget_still_gives_what_was_gathered(model):
    model(team(finds))
    result = agent.run(QUESTION, deep=True, max_cost=0.018)
    assert result.status == "partial" and result.report.bullets
    assert "cost limit" in result.report.gaps[0]
