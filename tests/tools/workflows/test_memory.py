"""Never paying twice, and never being stale: recall, notes, revalidation, replay, follow-ups."""

import json

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import in_turn, quoting, report
from eval.fakes.server import respond

QUESTION = "What is the toll on the Arden Bridge?"
SEARCH = call("web_search", query=QUESTION)
TOLL = "The toll on the bridge is 4 crowns."
GIVE_UP = call("write_report", intro="", bullets=[])


def with_note(phrase, text="Arden Bridge toll: four crowns [{id}]."):
    def script(request):
        [id] = request.ids(phrase)
        note = call("save_note", note_id="toll", title="Arden Bridge toll", text=text.format(id=id))
        return [report(request, [id]), note]

    return script


def test_a_later_question_gets_dated_evidence_and_the_agents_note_with_its_sources(model, bridge):
    model(in_turn(SEARCH, with_note("4 crowns")))
    agent.run(QUESTION)
    server = model(quoting("4 crowns"))
    result = agent.run("How much is the Arden Bridge toll?")

    first = server.requests[0]
    assert f"four crowns [{first.ids(TOLL)[0]}]" in first.prompt
    assert f"{bridge} (read 20" in first.prompt
    assert result.usage.model_calls - result.usage.check_calls == 1


def test_the_agents_own_words_can_never_be_quoted(model, bridge):
    model(in_turn(SEARCH, with_note("4 crowns", "The Arden Bridge toll is a scandal [{id}].")))
    agent.run(QUESTION)
    quote_note = call("write_report", intro="So.", bullets=["The Arden Bridge toll is a scandal"])
    server = model(in_turn(call("pkb_fetch", id="toll"), quote_note, GIVE_UP))
    agent.run("Is the Arden Bridge toll fair?")
    assert "scandal" in server.requests[1].results[0]
    assert "not backed" in server.requests[2].errors[0]


def test_save_note_never_overwrites_the_users_note_and_keeps_its_own_versions(model, pkb):
    mine = pkb.notes.write("toll", "Mine.")
    saves = [
        call("save_note", note_id="toll", title="toll", text=text) for text in ("One.", "Two.")
    ]
    model(in_turn(*saves, GIVE_UP))
    agent.run(QUESTION)
    theirs = pkb.documents.at("agent-note:toll")
    assert pkb.documents[mine.id].text == "Mine."
    assert [version.text for version in pkb.notes.versions(theirs.id)] == ["One.", "Two."]


@pytest.mark.parametrize("note", ["The toll is 4 crowns [{id}].", TOLL, "Fee: 4 crowns"])
@pytest.mark.parametrize("change", ["edit", "delete"])
def test_old_text_of_a_file_never_comes_back_though_sync_is_not_run(
    model, vault, pkb, change, note
):
    file = vault("arden-bridge.md", TOLL)
    pkb.add(vault.path)
    model(with_note("4 crowns", note))
    first = agent.run(QUESTION)
    file.write_text("The toll on the bridge is 9 crowns.") if change == "edit" else file.unlink()

    look = [
        call("pkb_search", query=QUESTION),
        *(call("pkb_fetch", id=i) for i in ("toll", first.id, "d1")),
    ]
    server = model(in_turn(look, GIVE_UP))
    assert agent.run(QUESTION).engine == "claude"
    agent.run("And is that all?", follow_up=first.id)
    sent = json.dumps([request.body for request in server.requests])
    assert "4 crowns" not in sent
    assert ("9 crowns" in sent) == (change == "edit")


def test_a_file_edited_during_the_run_is_not_quoted(model, vault, pkb):
    file = vault("arden-bridge.md", TOLL)
    pkb.add(file)

    def edit_then_report(request):
        file.write_text("The toll on the bridge is 9 crowns.")
        return report(request, ["s1"])

    model(in_turn(edit_then_report, quoting("9 crowns")))
    assert agent.run(QUESTION).report.bullets == ["The toll on the bridge is 9 crowns."]


def test_a_fetched_page_is_found_by_meaning_in_the_next_run(model, web):
    web.add("cat", "Felines", "Domestic cats usually sleep for fifteen hours out of twenty-four.")
    agent.run("How long do domestic cats sleep?")
    server = model(lambda request: GIVE_UP)
    agent.run("Are kitties drowsy animals?")
    assert server.requests[0].ids("fifteen hours")


@pytest.mark.parametrize(("valid_hours", "fetches"), [(24, []), (1, ["/bridge"])])
def test_a_cited_page_older_than_valid_hours_is_revalidated(
    model, web, bridge, age, valid_hours, fetches
):
    model(quoting("4 crowns", valid_hours))
    agent.run(QUESTION)
    age(3)
    web.fetches.clear()
    assert agent.run("Arden Bridge toll?").report.bullets == [TOLL]
    assert web.fetches == fetches


def test_if_the_quotation_is_gone_the_model_is_shown_the_new_text(model, web, bridge, age):
    agent.run(QUESTION)
    age(3)
    web.add("bridge", "The Arden Bridge", "The toll on the bridge is 9 crowns.")
    server = model(in_turn(quoting("4 crowns", 1), quoting("9 crowns", 1)))
    assert agent.run(QUESTION).report.bullets == ["The toll on the bridge is 9 crowns."]
    assert "has changed" in server.requests[1].errors[0]


def test_if_the_page_cannot_be_reached_the_report_gives_the_copys_date(model, web, bridge, age):
    agent.run(QUESTION)
    age(72)
    web.intercept = lambda request: respond(request, 503, b"", "text/plain") or True
    model(quoting("4 crowns", 1))
    stale = agent.run(QUESTION).report
    assert f"copy of {stale.citations[0].date}" in stale.gaps[0]
    assert stale.citations[0].date < stale.created[:10]


def test_an_exact_repeat_is_replayed_with_no_call_and_no_sdk(model, web, bridge, process, age):
    server = model(quoting("4 crowns"))
    first = agent.run(QUESTION)
    age(2)
    server.requests.clear()
    web.requests.clear()
    again = process(
        " what is the  toll on the Arden Bridge",
        "--json",
        python=("-Ximporttime", "-m", "driver"),
    )

    assert again.json["engine"] == "replay" and "2 hours ago" in again.json["message"]
    assert again.json["final_output"] == first.final_output
    assert (server.requests, web.requests, again.json["usage"]["total_cost_usd"]) == ([], [], 0)
    assert "claude_agent_sdk" not in again.err and "onnxruntime" not in again.err


@pytest.mark.parametrize(
    "options",
    [
        {"replay": False},
        {"fresh": True},
        {"offline": True},
        {"model": "claude-opus-5-6"},
        {"follow_up": True},
    ],
    ids=str,
)
def test_another_mode_is_not_replayed(model, bridge, options):
    model(quoting("4 crowns"))
    agent.run(QUESTION)
    assert agent.run(QUESTION, **options).engine == "claude"


@pytest.mark.parametrize(("valid_hours", "passed"), [(24, 25), (9999, 31 * 24), (0, 0)])
def test_a_report_past_its_time_is_not_replayed(model, bridge, age, valid_hours, passed):
    model(quoting("4 crowns", valid_hours))
    agent.run(QUESTION)
    age(passed)
    assert agent.run(QUESTION).engine == "claude"


def test_only_a_newer_document_that_bears_on_the_question_stops_replay(model, bridge, pkb):
    model(quoting("4 crowns"))
    agent.run(QUESTION)
    pkb.notes.write("Soup", "Simmer the lentils for an hour.")
    assert agent.run(QUESTION).engine == "replay"
    pkb.notes.write("News", "The Arden Bridge toll was abolished.")
    assert agent.run(QUESTION).engine == "claude"


def test_a_report_that_rested_on_an_attachment_or_found_nothing_is_not_replayed(model, vault):
    model(quoting("4 crowns"))
    agent.run(QUESTION, with_=vault("arden-bridge.md", TOLL))
    model(lambda request: GIVE_UP)
    assert [agent.run(QUESTION).engine for _ in range(2)] == ["claude", "claude"]


def test_a_merely_similar_question_gets_recall_and_one_call(model, bridge):
    model(quoting("4 crowns"))
    agent.run("What was the Arden Bridge toll in 2023?")
    result = agent.run("What was the Arden Bridge toll in 2024?")
    assert (result.engine, result.usage.model_calls - result.usage.check_calls) == ("claude", 1)


def test_fresh_uses_no_stored_page(model, web, bridge):
    server = model(quoting("crowns"))
    agent.run(QUESTION)
    web.add("bridge", "The Arden Bridge", "The toll on the bridge is 9 crowns.")
    server.requests.clear()
    assert "9 crowns" in agent.run(QUESTION, fresh=True).report.bullets[0]
    assert server.requests[0].evidence == {}


def test_a_follow_up_after_a_restart_has_the_evidence_and_not_the_transcript(
    model, bridge, process
):
    server = model(quoting("4 crowns"))
    first = agent.run(QUESTION)
    agent.run("Arden Bridge fee?")
    for arguments, earlier in (([first.id], QUESTION), ([], "Is that dear?")):
        server.requests.clear()
        assert process("--follow-up", *arguments, "Is that dear?").status == 0
        request = server.requests[0]
        assert (request.question, request.calls) == ("Is that dear?", [])
        assert earlier in request.prompt and request.ids(TOLL)


def test_a_chain_of_follow_ups_keeps_its_subject(pkb):
    pkb.notes.write("Arden Bridge", "Oakum designed the bridge. The bridge was painted red.")
    pkb.notes.write("Belmont Tower", "The tower was designed in a hurry, and painted green.")
    agent.run("What is the Arden Bridge?", offline=True)
    agent.run("Who designed it?", offline=True, follow_up=True)
    report = agent.run("How was it painted?", offline=True, follow_up=True).report
    assert {citation.title for citation in report.citations[:2]} == {"Arden Bridge"}


def test_a_report_made_while_search_was_down_is_not_replayed(model, pkb):
    pkb.notes.write("Arden Bridge", TOLL)
    model(in_turn(SEARCH, quoting("4 crowns")))
    assert [agent.run(QUESTION).engine for _ in range(2)] == ["claude", "claude"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("How much is 1 MB?", "How much is 1 Mb?"),
        ("What is 6!", "What is 6?"),
        ("What is polish?", "What is Polish?"),
        ("MB in a GB", "mB in a GB"),
        ("Does `a  b` match?", "Does `a b` match?"),
    ],
)
def test_a_difference_that_can_carry_meaning_is_not_replayed(model, pkb, first, second):
    pkb.notes.write("Units", "A thing is known.")
    model(in_turn(call("pkb_fetch", id="d1"), quoting("known")))
    engines = [agent.run(question).engine for question in (first, second, first)]
    assert engines == ["claude", "claude", "replay"]
