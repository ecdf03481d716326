"""A retraction shows beside every quotation, whenever it is learnt."""

import json
from dataclasses import replace

import pytest

from agent import agent
from eval.fakes.literature import Answer
from eval.fakes.model import call
from eval.fakes.papers import FakePaper

QUESTION = "Does citrus fruit cure scurvy?"
FORMATS = ("md", "html", "json")


@pytest.mark.parametrize("service", ["openalex", "europepmc"])
def test_a_retraction_is_in_every_output(lind, quoth, tmp_path, service):
    lind.retracted_in = (service,)
    result = agent.run(QUESTION, papers=True)
    quotations, output = len(result.report.citations), result.final_output
    assert str(result.report).count("RETRACTED") == quotations
    assert "RETRACTED" in output["sources"][0]
    assert all(citation["warnings"] == ["RETRACTED"] for citation in output["citations"])
    for format in (*FORMATS, "bib", "ris"):
        quoth("show", "last", "--out", path := tmp_path / f"r.{format}")
        assert path.read_text().count("RETRACTED") >= (quotations if format in FORMATS else 1)
        assert quoth("verify", path).status == (0 if format in FORMATS else 2)


@pytest.mark.parametrize("format", FORMATS)
def test_a_later_retraction_is_noticed_and_ends_replay(lind, quoth, tmp_path, format):
    earlier, later = tmp_path / f"earlier.{format}", tmp_path / f"later.{format}"
    id = agent.run(QUESTION, papers=True, out=earlier).id
    assert quoth("verify", id, "--live").status == 0
    assert agent.run(QUESTION, papers=True).engine == "replay"

    lind.retracted_in = ("crossref",)
    for _ in range(2):
        outcome = quoth("verify", id, "--live", "--json")
        assert outcome.status == 1 and outcome.json[0]["bullets"][0]["live"] == {
            "verdict": "retracted",
            "detail": "notice: 10.1234/jnm.2011.45.notice",
            "now": "",
        }
    assert "Lind et al. 2011 · Results · RETRACTED" in quoth("show", id).out
    quoth("show", id, "--out", later)
    assert "RETRACTED" in later.read_text() and quoth("verify", later).status == 0
    outcome = quoth("verify", earlier)
    assert outcome.status == 0 and "RETRACTED" in outcome.out
    again = agent.run(QUESTION, papers=True, fresh=False)
    assert again.engine != "replay" and again.report.citations[0].warnings == ["RETRACTED"]


def test_a_table_of_a_paper_is_cited_and_learns_of_a_retraction(lind, model, quoth, cited):
    def script(request):
        cell = {"column": "Cured", "answer": "11 of 12", "bullets": request.ids("11 of 12")}
        return call("write_row", cells=[cell])

    model(script)
    id = quoth("table", "Cured", "--with", lind.doi, "--json").json["id"]
    assert list(cited(id)) == ["lind2011citrus"] and "RETRACTED" not in quoth("show", id).out
    lind.retracted_in = ("crossref",)
    assert quoth("verify", id, "--live").status == 1 and "RETRACTED" in quoth("show", id).out


def test_a_retraction_learnt_by_another_search_ends_replay_too(lind):
    agent.run(QUESTION, papers=True)
    lind.retracted_in = ("openalex",)
    agent.run("Has vinegar any effect on the gums?", papers=True)
    assert agent.run(QUESTION, papers=True).engine != "replay"


def test_a_strangers_copy_checks_out_live_and_learns_of_a_retraction(
    literature, lind, preprint, quoth, tmp_path
):
    literature.add(FakePaper("Limes", doi="10.1234/shut", abstract="Citrus fruit cures scurvy."))
    report = agent.run(QUESTION, papers=True, out=(path := tmp_path / "r.md")).report
    assert len({citation.source for citation in report.citations}) == 3
    check = ("verify", path, "--live", "--db", tmp_path / "theirs.db")
    for _ in range(2):  # the second time, their PKB has the papers too
        outcome = quoth(*check)
        assert outcome.status == 0, outcome.out
    forged = path.with_name("forged.md")
    forged.write_text(path.read_text().replace("Lind", "Cook"))
    assert "has “Cook”" in quoth("verify", forged, *check[2:]).out
    literature.papers[-1].abstract = "Citrus fruit rarely cures scurvy."
    lind.retracted_in = ("crossref",)
    outcome = quoth(*check)
    assert outcome.status == 1 and "retracted" in outcome.out and "{+rarely+}" in outcome.out, (
        outcome.out
    )


def test_a_forged_author_or_a_hidden_warning_fails_verification(lind, quoth, tmp_path):
    lind.retracted_in = ("openalex",)
    agent.run(QUESTION, papers=True, out=(path := tmp_path / "r.md"))
    honest = path.read_text()
    path.write_text(honest.replace("RETRACTED · ", ""))
    assert quoth("verify", path).status == 1
    path.write_text(
        honest.replace('"family": "Lind"', '"family": "Cook"').replace("Lind et", "Cook et")
    )
    assert quoth("verify", path).status == 1


def test_crossref_being_down_is_named_and_fails_nothing(literature, lind, quoth):
    agent.run(QUESTION, papers=True)
    literature.faults["crossref"] = [Answer(500, "")]
    outcome = quoth("verify", "--live")
    assert outcome.status == 0
    assert (
        "Lind et al. 2011 was not checked for a retraction (Crossref answered 500)" in outcome.out
    )


@pytest.mark.parametrize(
    ("updates", "retracted"),
    [
        (["correction"], False),
        (["correction", "retraction"], True),
        (["retraction", "reinstatement"], False),
    ],
)
def test_only_a_standing_retraction_counts(literature, lind, quoth, updates, retracted):
    agent.run(QUESTION, papers=True)
    notices = [{"type": t, "updated": {"date-parts": [[2012 + n]]}} for n, t in enumerate(updates)]
    message = lind.as_crossref() | {"updated-by": notices[::-1]}
    literature.faults["crossref"] = [Answer(200, {"message": message})]
    assert quoth("verify", "--live").status == retracted


def test_the_doi_of_the_users_own_file_is_checked_only_after_a_lookup(
    literature, lind, vault, quoth
):
    entry = {"title": lind.title, "DOI": lind.doi, "abstract": "Citrus fruit cures scurvy."}
    quoth("add", path := vault("mine.json", json.dumps([entry])))
    agent.run(QUESTION, offline=True)
    assert "--lookup" in quoth("verify", "--live").out and not literature.asked
    quoth("add", path, "--lookup")
    literature.papers = [replace(lind, retracted_in=("crossref",))]
    assert quoth("verify", "--live").status == 1 and "RETRACTED" in quoth("show", "last").out


def test_search_and_show_mark_a_retracted_paper(lind, quoth):
    lind.retracted_in = ("crossref",)
    quoth("add", lind.doi)
    assert "RETRACTED" in quoth("search", "scurvy").out and "RETRACTED" in quoth("show", "d1").out
    assert quoth("search", "scurvy", "--json").json[0]["warnings"] == ["RETRACTED"]
    assert quoth("show", "d1", "--json").json["reference"]["year"] == 2011


def test_a_report_written_under_a_mistaken_retraction_is_not_replayed(vault, quoth):
    entry = "@article{a, title={Limes}, doi={10.1234/a}, abstract={Limes cure scurvy.}, note={%s}}"
    quoth("add", vault("refs.bib", entry % "RETRACTED"))
    assert "RETRACTED" in quoth("Do limes cure scurvy?", "--offline").out
    vault("refs.bib", entry % "")
    assert "RETRACTED" not in quoth("Do limes cure scurvy?", "--offline").out
