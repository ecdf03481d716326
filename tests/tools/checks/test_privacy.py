"""What may reach a search engine."""

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import in_turn

NOTE = (
    "We run PostgreSQL 15. Mara Lind was diagnosed with lupus in March. Jon has gout.\n\n"
    "I want to leave my job. Write to mara.lind@acme.example or ring +46 70 123 45 67.\n\n"
    "Invoice INV-2291 for db1.corp.internal is late. 王小明上个月被诊断出患有糖尿病。"
)
GIVE_UP = call("write_report", intro="", bullets=[])


@pytest.fixture
def search(model, web, pkb):
    """Has the model send these queries, and returns the errors that it gets."""
    pkb.notes.write("Team", NOTE)

    def run(*queries, question="What should I know?", **options):
        look = call("pkb_fetch", id="d1")
        server = model(in_turn(look, [call("web_search", query=q) for q in queries], GIVE_UP))
        agent.run(question, **options)
        return server.requests[-1].errors

    return run


def test_the_users_own_words_and_identifiers_are_not_sent(search, web):
    queries = [
        "Mara Lind was diagnosed with lupus in March.",
        "prognosis mara lind diagnosed LUPUS",
        "Jon has gout diet",
        "advice I want to leave my job",
        "who is mara.lind@acme.example",
        "70 123 45 67 owner",
        "INV-2291 overdue",
        "db1.corp.internal error",
        "王小明上个月被诊断出 治疗",
    ]
    errors = search(*queries)
    assert web.searches == []
    assert len(errors) == len(queries) and all("Rephrase" in error for error in errors)


def test_a_query_in_general_terms_goes_out(search, web):
    queries = ["PostgreSQL 15 end of life", "lupus treatment 2024 2025", "糖尿病 治疗", "RFC-9309"]
    assert search(*queries) == [] and sorted(web.searches) == sorted(queries)


def test_what_the_user_typed_goes_out(search, web):
    search("INV-2291 overdue", question="What about INV-2291?")
    assert web.searches == ["INV-2291 overdue"]


@pytest.mark.parametrize(("answer", "sent"), [("y", ["Jon has gout diet"]), ("", [])])
def test_a_private_query_goes_out_after_the_users_yes(search, web, answer, sent):
    asked = []
    search("Jon has gout diet", ask=lambda question: asked.append(question) or answer)
    assert web.searches == sent and "Jon has gout diet" in asked[0]


def test_a_thread_that_began_offline_never_sends_its_earlier_questions(web, model):
    secret = "Should I report my manager Olsen for fraud?"
    agent.run(secret, offline=True)
    agent.run("Who handles that?", follow_up=True)
    agent.run("How long does it take?", follow_up=True)
    model(in_turn(call("web_search", query="report manager Olsen fraud"), GIVE_UP))
    agent.run("And then?", follow_up=True)
    assert web.searches == ["Who handles that?", "How long does it take?"]


@pytest.mark.parametrize(
    "question", ["What were my recent blood test results?", "Latest blood test cholesterol result?"]
)
def test_a_keyless_question_that_the_users_note_answers_is_not_searched(web, pkb, question):
    pkb.notes.write("Health", "The blood test results showed high cholesterol.")
    assert agent.run(question).status == "answered" and web.searches == []
    agent.run(question, fresh=True)
    assert web.searches == [question]
