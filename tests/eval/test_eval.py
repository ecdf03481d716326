import os
import re

import pytest

from eval import evaluate_report
from eval.fakes.literature import Answer
from eval.fakes.papers import FakePaper
from eval.fakes.stand_ins import add_sample_pages
from tests.pkb.readers.test_pdf import lines, pdf

EMPTY = {"has_intro": False, "bullet_count": 0, "source_count": 0, "cost_per_bullet_usd": None}


def test_evaluate_report_scores_any_such_dict():
    report = {"intro": "x" * 20, "bullets": ["a", "b"], "sources": ["c"]}
    score = {"has_intro": True, "bullet_count": 2, "source_count": 1, "cost_per_bullet_usd": 0.25}
    assert evaluate_report(report, 0.5) == score
    assert evaluate_report(report, 0)["cost_per_bullet_usd"] == 0
    assert evaluate_report(report, None)["cost_per_bullet_usd"] is None


@pytest.mark.parametrize("report", [None, {}, {"intro": "x" * 19, "bullets": None}])
def test_a_missing_report_scores_as_an_empty_one(report):
    assert evaluate_report(report, 1.0) == EMPTY


def test_the_scorecard_meets_its_expectations_on_the_stand_ins_and_says_so(process):
    outcome = process(python=("-m", "eval.scorecard"))
    assert "scripted model" in outcome.out.splitlines()[0]
    assert (outcome.status, outcome.out.count("| ok "), outcome.err) == (0, 3, "")
    assert "MISS" in process("Who painted the moon?", python=("-m", "eval.scorecard")).out


def test_two_run_shows_the_saving_and_leaves_the_users_pkb_alone(process):
    out = process(python=("-m", "eval.two_run")).out
    rows = [line.replace("█", "").split("|")[1:-1] for line in out.splitlines() if "|" in line]
    cells = {name.strip(): [cell.strip(" $") for cell in rest] for name, *rest in rows}
    assert cells[""] == ["run 1", "run 2", "replay"] and "█" in out
    assert (cells["PKB hits"], cells["web searches"]) == (["0", "2", "0"], ["1", "0", "0"])
    first, second, replay = map(float, cells["dollars"])
    assert first > second > replay == 0
    assert not os.path.exists(os.environ["QUOTH_DB"])  # noqa: PTH110


def test_a_configured_model_is_used_in_place_of_the_stand_ins(process, model, web):
    add_sample_pages(web)
    server = model()
    assert "claude-sonnet-5-6" in process(python=("-m", "eval.two_run")).out.splitlines()[0]
    assert len(server.requests) == 5


def test_the_live_check_needs_a_model_and_tries_every_feature_and_service(process, model, web):
    assert "needs a model" in process(python=("-m", "eval.live")).err
    add_sample_pages(web)
    answer = pdf(lines("GPT-3 reaches 86.4% accuracy on LAMBADA in the few-shot setting."))
    web.literature.add(FakePaper("Few-shot learners", arxiv_id="2005.14165", pdf=answer))
    web.literature.add(FakePaper("Sport", doi="10.1234/a", abstract="Exercise reduces depression."))
    web.literature.faults["europepmc"] = [Answer(404, "")]
    web.literature.spacing = {}
    model(objects_to=lambda sentence: "rose" in sentence)
    code = (
        "import eval.live as live, tools.web.papers.arxiv as a; a.Arxiv.spacing = 0; live.check()"
    )
    outcome = process(python=("-c", code))
    assert outcome.status == 0
    assert all(part in outcome.out for part in ("run 2", "has_intro", "0.0% of 5", "20.0% of 5"))
    rows = {
        cells[1]: cells[2:4]
        for line in outcome.out.splitlines()
        if (cells := re.split(r" *\| *", line))[1:]
    }
    assert (rows["openalex"][0], rows["europepmc"][0]) == ("ok", "FAIL")
    assert rows["a long PDF"] == rows["papers, with no model"] == ["answered", "yes"]
    assert rows["a table of 3 by 2"] == ["answered", "NO"]  # the script gives no figures


def test_the_live_check_stops_at_its_cap(process, model, web):
    add_sample_pages(web)
    server = model()
    code = "import eval.live as live; live.CAP = live.RESERVE + 0.001; live.check()"
    assert "Stopped at" in process(python=("-c", code)).err
    assert len(server.requests) <= 3
