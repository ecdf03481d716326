from dataclasses import replace

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import in_turn
from eval.fakes.server import respond
from tools import exports

QUESTION = "Tell me about the Arden Bridge"
FACTS = [
    "The Arden Bridge opened in 1932 after six years of work.",
    "The toll on the bridge is 4 crowns.",
    "Engineers doubt that the bridge is safe for heavy trains.",
    "I crossed the Arden Bridge in May.",
]
FORMATS = ["md", "html", "json"]


@pytest.fixture
def stored(model, bridge, vault, pkb):
    pkb.add(vault("diary.md", f"{FACTS[3]} My private worry."))
    answer = call("write_report", intro="It opened in 1932.", bullets=FACTS, valid_hours=24)
    model(in_turn(call("web_search", query=QUESTION), answer))
    return agent.run(QUESTION).id


def verdicts(outcome, live=False):
    return [(b["live"] if live else b)["verdict"] for b in outcome.json[0]["bullets"]]


def test_a_stored_report_verifies_with_no_network_and_says_what_that_proves(stored, quoth, web):
    web.requests.clear()
    outcome = quoth("verify", stored)
    assert (outcome.status, outcome.out.count("verified"), web.requests) == (0, 4, [])
    assert "not that they are true" in outcome.out


@pytest.mark.parametrize(("table", "failures"), [("snapshots", 3), ("citations", 1)])
def test_a_changed_character_in_the_pkb_fails_it(stored, quoth, pkb, table, failures):
    pkb.db.rows(f"UPDATE {table} SET text = replace(text, '4 crowns', '5 crowns')")
    outcome = quoth("verify", stored, "--json")
    assert (outcome.status, verdicts(outcome).count("failed")) == (1, failures)


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_file_verifies_here_and_is_only_self_consistent_elsewhere(
    stored, quoth, tmp_path, format
):
    file = tmp_path / f"report.{format}"
    quoth("show", stored, "--out", file)
    assert "private worry" not in file.read_text() and str(tmp_path) not in file.read_text()
    assert verdicts(quoth("verify", file, "--json")) == ["verified"] * 4
    elsewhere = quoth("verify", file, "--db", tmp_path / "other.db")
    assert elsewhere.status == 0 and "Self-consistent only" in elsewhere.out
    live = quoth("verify", file, "--live", "--json", "--db", tmp_path / "other.db")
    assert verdicts(live, live=True) == ["stands"] * 3 + ["private"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("old", "new"), [("4 crowns", "5 crowns"), ("It opened in 1932", "It opened in 1923")]
)
def test_an_edited_file_fails(stored, quoth, tmp_path, format, old, new):
    file = tmp_path / f"report.{format}"
    quoth("show", stored, "--out", file)
    file.write_text(file.read_text().replace(old, new))
    assert quoth("verify", file).status == 1


@pytest.mark.parametrize("forgery", [{"title": "Ministry report"}, {"published": "1999-01-01"}])
def test_a_well_formed_file_that_misstates_its_source_fails(stored, quoth, pkb, tmp_path, forgery):
    report = pkb.reports.named(stored).report
    forged = replace(report, citations=(replace(report.citations[0], **forgery),))
    exports.save(forged, tmp_path / "forged.md", pkb.documents.snapshot)
    assert verdicts(quoth("verify", tmp_path / "forged.md", "--json")) == ["failed"]


def test_a_file_that_is_no_report_is_a_clear_error(quoth, vault):
    assert "not a whole Quoth report" in quoth("verify", vault("a.md", "Hello.")).err
    assert quoth("verify", "missing.md").status == 2


def test_live_shows_exactly_the_bullets_that_an_edit_affects(stored, quoth, web):
    assert quoth("verify", "--live").status == 0
    web.add(
        "bridge",
        "The Arden Bridge",
        f"A new opening line. {FACTS[0]}\nThe toll on the bridge is 9 crowns.",
    )
    outcome = quoth("verify", "--live", "--json")
    assert (outcome.status, verdicts(outcome, live=True)) == (
        1,
        ["stands", "changed", "gone", "stands"],
    )
    assert "[-4-]{+9+}" in quoth("verify", stored, "--live").out
    assert "has changed" in quoth("show", stored).out
    assert quoth("verify", stored).status == 0  # the snapshot that it cites is kept


def test_a_report_whose_page_is_gone_is_no_longer_replayed(stored, quoth, web, vault):
    web.intercept = lambda request: respond(request, 503, b"", "text/plain") or True
    assert verdicts(quoth("verify", "--live", "--json"), live=True)[:3] == ["unreachable"] * 3
    assert agent.run(QUESTION).engine == "replay"
    web.intercept = None
    web.remove("bridge")
    assert verdicts(quoth("verify", "--live", "--json"), live=True)[:3] == ["gone"] * 3
    assert agent.run(QUESTION).engine == "claude"


def forge(pkb, stored, path, first=(), **changes):
    """A well-formed file, made from the stored report with these changes."""
    report = pkb.reports.named(stored).report
    citations = (replace(report.citations[0], **dict(first)), *report.citations[1:])
    exports.save(replace(report, citations=citations, **changes), path, pkb.documents.snapshot)
    return path


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("more", [{}, {"created": "2020-01-01T00:00:00+00:00"}])
def test_a_reversed_intro_fails_against_the_pkb_that_wrote_the_report(
    stored, quoth, pkb, tmp_path, format, more
):
    file = forge(pkb, stored, tmp_path / f"a.{format}", intro="It never opened in 1932.", **more)
    outcome = quoth("verify", file)
    assert outcome.status == 1 and "Changed since this PKB wrote it: its intro" in outcome.out


@pytest.mark.parametrize("more", [{}, {"created": "2020-01-01T00:00:00+00:00"}])
def test_a_figure_changed_along_with_the_snapshots_hash_fails(stored, quoth, pkb, tmp_path, more):
    first = {"text": FACTS[0].replace("six", "ten"), "snapshot": "0" * 64}
    outcome = quoth("verify", forge(pkb, stored, tmp_path / "a.md", first, **more))
    assert outcome.status == 1 and "does not have the copy" not in outcome.out


@pytest.mark.parametrize("format", FORMATS)
def test_a_web_source_relabelled_as_a_file_fails(stored, quoth, pkb, tmp_path, format):
    file = forge(pkb, stored, tmp_path / f"a.{format}", {"kind": "file"})
    assert quoth("verify", file, "--live").status == 1
    quoth("show", stored, "--out", file)
    file.write_text(file.read_text().replace('"kind": "page"', '"kind": "file"'))
    assert quoth("verify", file, "--live", "--db", tmp_path / "other.db").status == 1


@pytest.mark.parametrize("forgery", [{"title": "Ministry report"}, {"author": "The minister"}])
def test_a_forged_source_fails_live_on_any_machine(stored, quoth, pkb, tmp_path, forgery):
    file = forge(pkb, stored, tmp_path / "a.html", forgery)
    outcome = quoth("verify", file, "--live", "--json", "--db", tmp_path / "other.db")
    assert (outcome.status, verdicts(outcome, live=True)[:2]) == (1, ["changed", "stands"])


def test_a_report_is_called_verified_only_if_all_of_it_was_checked(stored, quoth, pkb, tmp_path):
    file = forge(pkb, stored, tmp_path / "a.md")
    assert "Verified." in quoth("verify", file).out
    elsewhere = quoth("verify", file, "--live", "--db", tmp_path / "other.db")
    assert elsewhere.status == 0 and "verified" not in elsewhere.out.lower()
    assert (
        "1 quotation could be checked only" in elsewhere.out
        and "introduction and gaps" in elsewhere.out
    )
