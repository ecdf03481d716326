"""A question carried through paper search, full text, warnings and references."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from agent import agent
from eval.fakes.literature import SPACING, Answer
from eval.fakes.model import call
from eval.fakes.papers import FakePaper
from eval.fakes.scripts import in_turn, report
from eval.fakes.web import LoopbackWeb
from tests.papers.test_adding import first_page
from tests.pkb.readers.test_pdf import pdf

QUESTION = "Does citrus fruit cure scurvy?"
CURED = "Citrus fruit cured scurvy in 11 of 12 sailors within six days."


def search(query="citrus scurvy"):
    return call("web_search", query=query, papers=True)


def quoting(*phrases):
    return lambda request: report(request, [request.ids(phrase)[0] for phrase in phrases])


def full_texts(literature):
    return [a.path for a in literature.asked if "pdf/" in a.path or "fullTextXML" in a.path]


def test_a_question_goes_from_search_to_a_bibliography(
    model, literature, lind, preprint, quoth, tmp_path, monkeypatch
):
    monkeypatch.undo()  # at the services' real limits
    literature.spacing = SPACING
    literature.add(
        FakePaper(
            "Seawater for scurvy",
            ("Hugh Fraud",),
            1998,
            doi="10.1234/bad_1",
            abstract="Seawater cured scurvy faster than citrus fruit did.",
            retracted_in=("openalex",),
        )
    )
    server = model(in_turn(search(QUESTION), quoting("11 of 12", "93%", "Seawater cured")))
    outcome = quoth(QUESTION, "--out", tmp_path / "refs.bib")

    seen = server.requests[1].results[0]
    assert "Lind, Byron, Somerville; 2011; Journal of Naval Medicine; cited by 72" in seen
    assert "(RETRACTED; abstract only; Fraud; 1998" in seen and "(preprint; de Vries, Wei" in seen
    assert f"“{CURED}”\n    — Lind et al. 2011 · Results\n" in outcome.out
    assert "— de Vries and Wei 2023, p. 2 · preprint\n" in outcome.out
    assert "— Fraud 1998 · Abstract › Findings · RETRACTED · abstract only\n" in outcome.out
    assert not literature.refused
    written = (tmp_path / "refs.bib").read_text()
    assert written.count("@") == 3 and "note = {RETRACTED}" in written
    assert written == quoth("cite", "last").out
    if shutil.which("pandoc"):
        command = ["pandoc", "-f", "bibtex", "-t", "csljson", "--fail-if-warnings"]
        read = subprocess.run(command, input=written, text=True, capture_output=True, check=True)
        assert '"DOI": "10.1234/bad_1"' in read.stdout


def test_a_second_question_asks_for_no_paper_that_was_read(literature, lind, preprint, age):
    agent.run(QUESTION, papers=True)
    assert sorted(full_texts(literature)) == ["PMC101/fullTextXML", "pdf/2304.05376v1"]
    age(24 * 90)
    literature.asked.clear()
    result = agent.run("Did sailors with scurvy recover on citrus fruit?", papers=True)
    assert CURED in result.report.bullets
    assert literature.asked and not full_texts(literature) and result.usage.web_fetches == 0


def test_papers_are_searched_before_the_model_is_called_if_the_user_insists(model, lind, web):
    server = model(quoting("11 of 12"))
    assert agent.run(QUESTION, papers=True).report.bullets == [CURED]
    assert server.requests[0].step == 1 and not web.searches


def test_the_models_own_searches_are_of_papers_too_if_the_user_insists(model, lind, web):
    model(in_turn(call("web_search", query="vinegar gums"), quoting("Vinegar")))
    assert agent.run("Is anything sour any use?", papers=True).status == "answered"
    assert not web.searches


def test_a_deep_run_searches_papers_for_each_part(model, literature, lind, preprint):
    parts = ["Did sailors eat citrus fruit?", "Is there a model of scurvy and rations?"]

    def script(request):
        if request.tools == ["write_plan"]:
            return call("write_plan", steps=[{"role": "researcher", "task": t} for t in parts])
        return report(request, request.ids("11 of 12") + request.ids("93%"))

    model(script)
    assert len(agent.run(QUESTION, papers=True, deep=True).report.bullets) == 2
    assert not literature.refused and len(full_texts(literature)) == 2


def test_a_report_without_papers_is_not_replayed_for_one_with_them(lind, web):
    web.add("blog", "Scurvy", "Citrus fruit does cure scurvy, says my uncle.")
    assert "uncle" in agent.run(QUESTION).report.bullets[0]
    bullets = agent.run(QUESTION, papers=True).report.bullets
    assert CURED in bullets and "uncle" not in " ".join(bullets)
    assert agent.run(QUESTION, papers=True).engine == "replay"


def test_one_paper_in_three_services_is_read_once_and_as_jats(literature, lind, preprint, pkb):
    literature.papers = [replace(lind, arxiv_id="1101.00001", pdf=preprint.pdf)]
    [citation, *_] = agent.run(QUESTION, papers=True).report.citations
    assert full_texts(literature) == ["PMC101/fullTextXML"] and len(pkb.references.papers()) == 1
    assert (citation.reference.arxiv_id, citation.warnings) == ("1101.00001", [])


def test_the_pdf_stands_in_for_missing_jats_and_the_abstract_for_both(
    literature, lind, preprint, in_a_run
):
    lind.pdf = preprint.pdf
    literature.papers = [lind]
    literature.faults["europepmc"] = [
        Answer(200, {"resultList": {"result": [lind.as_europepmc(1)]}}),
        Answer(404, ""),
    ]
    assert "93%" in in_a_run(search())[0].text
    literature.add(
        replace(lind, title="Limes", doi="10.1234/2", pmcid="", pdf=b"<html><p>Buy.</p>")
    )
    shown = in_a_run(search("limes sailors"))[0].text
    assert "abstract only" in shown and "does not hold the full text" in shown


def test_a_pdf_of_another_paper_is_not_quoted_under_this_ones_name(lind, in_a_run):
    lind.pmcid, lind.pdf = (
        "",
        pdf(first_page("Mary Read", foot="doi:10.1234/rum", title="On rum at sea")),
    )
    assert "abstract only" in in_a_run(search())[0].text


def test_a_title_that_a_record_gives_otherwise_is_not_shown_as_a_heading(literature, lind, quoth):
    record = replace(lind, title=f"RETRACTED: {lind.title}").as_openalex("", 1)
    literature.faults["openalex"] = [Answer(200, {"results": [record]})]
    assert "— Lind et al. 2011 · Results · RETRACTED" in quoth(QUESTION, "--papers").out


def test_a_question_that_names_a_doi_reads_that_paper(literature, lind):
    result = agent.run(f"How many sailors were cured of scurvy in doi:{lind.doi}?", papers=True)
    assert CURED in result.report.bullets and "works" not in literature.paths("openalex")


def test_a_full_text_at_a_private_address_is_not_fetched(literature, lind, in_a_run):
    with LoopbackWeb() as private:
        work = lind.as_openalex("", 1)
        work["primary_location"]["pdf_url"] = private.add("a.pdf", "Secret", "Citrus scurvy.")
        literature.papers, literature.faults["openalex"] = [], [Answer(200, {"results": [work]})]
        assert "private address" in in_a_run(search())[0].text
        assert not private.requests


def test_a_configured_service_needs_no_place_among_the_allowed_hosts(lind, preprint):
    del os.environ["QUOTH_ALLOW_HOSTS"]
    bullets = " ".join(agent.run(QUESTION, papers=True).report.bullets)
    assert "11 of 12" in bullets and "93%" in bullets


@pytest.mark.parametrize(
    ("field", "asked"),
    [("Medicine", {"europepmc"}), ("Computer Science", {"arxiv"}), ("History", set())],
)
def test_only_the_services_that_fit_the_field_are_asked(literature, in_a_run, field, asked):
    for n in range(6):
        literature.add(FakePaper(f"Citrus and scurvy {n}", doi=f"10.1234/{n}", field=field))
    in_a_run(search())
    assert {each.service for each in literature.asked} == {"openalex", *asked}


def test_a_question_with_a_word_too_many_still_finds_the_paper(lind):
    result = agent.run("Does citrus fruit cure scurvy in old men at sea?", papers=True)
    assert CURED in result.report.bullets


def test_a_spent_budget_is_a_gap_and_is_not_tried_again(literature, lind, preprint):
    literature.budget = 0
    for question in (QUESTION, "Is scurvy cured by citrus?"):
        result = agent.run(question, papers=True)
        assert CURED in result.report.bullets
        assert "OpenAlex says that your budget is spent" in result.report.gaps[0]
    assert len(literature.paths("openalex")) == 1


@pytest.mark.parametrize(
    "fault",
    [Answer(503, ""), Answer(200, "<html>"), Answer(200, {"results": 5}), Answer(200, "[" * 10**5)],
)
@pytest.mark.parametrize("service", ["OpenAlex", "arXiv"])
def test_a_failing_service_is_a_named_gap_and_the_others_go_on(literature, lind, service, fault):
    literature.faults[service.lower()] = [fault]
    result = agent.run(QUESTION, papers=True)
    assert CURED in result.report.bullets
    assert [gap.split()[0] for gap in result.report.gaps] == [service]
    assert agent.run(QUESTION, papers=True).engine != "replay"


def test_with_every_service_down_the_model_is_not_told_that_nothing_exists(in_a_run):
    [result] = in_a_run(search())
    assert "unavailable" in result.text and "Europe PMC is unreachable" in result.text


def test_the_users_own_words_are_not_sent_to_a_scholarly_service(literature, pkb, in_a_run):
    pkb.notes.write("Trial", "Patient Okafor relapsed on stopping citrus rations.")
    assert "Not sent" in in_a_run(search("Okafor relapsed stopping citrus"))[0].text
    assert not literature.asked


def test_an_offline_run_asks_no_service(literature, lind):
    assert agent.run(QUESTION, papers=True, offline=True).status == "no_evidence"
    assert not literature.asked


def test_a_hit_that_was_not_read_can_be_fetched_by_its_address(literature, lind, in_a_run):
    literature.papers = [replace(lind, doi=f"10.1234/{n}", pmcid=f"PMC{n}") for n in range(1, 7)]
    found, fetched = in_a_run(search(), call("web_fetch", url="https://doi.org/10.1234/6"))
    assert "- https://doi.org/10.1234/6 (Lind" in found.text and CURED in fetched.text
    assert len(full_texts(literature)) == 5
