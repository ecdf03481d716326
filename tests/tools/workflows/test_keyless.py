"""The researcher that needs no model."""

import pytest

from agent import agent

QUESTION = "When did the Arden Bridge open?"
OPENED = "The Arden Bridge opened in 1932 after six years of work."


def test_it_answers_from_the_web_at_no_cost_and_says_what_it_is(bridge, quoth):
    outcome = quoth(QUESTION)
    assert outcome.status == 0
    assert OPENED in outcome.out and bridge in outcome.out
    assert "Extractive" in outcome.out and "ANTHROPIC_API_KEY" in outcome.out
    assert outcome.out.endswith("1 search · 1 fetch · 0 model calls · $0.00\n")


def test_it_stays_off_the_web_when_the_pkb_settles_the_question(web, bridge):
    agent.run(QUESTION)
    web.requests.clear()
    result = agent.run("What is the toll on the Arden Bridge?")
    assert (result.engine, result.usage.pkb_hits, web.requests) == ("extractive", 1, [])
    assert "4 crowns" in result.report.bullets[0]


def test_it_says_no_evidence_rather_than_quote_something_beside_the_point(bridge, quoth):
    outcome = quoth("How many years of work does a violin maker need to qualify?", "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "no_evidence")
    assert outcome.json["final_output"]["bullets"] == []


def test_it_gives_five_bullets_at_most(pkb):
    pkb.notes.write("Otters", " ".join(f"Otters eat crayfish in river {n}." for n in range(30)))
    assert len(agent.run("What do otters eat?", offline=True).report.bullets) == 5


def test_a_question_about_now_goes_to_the_web_each_time(web, bridge):
    question = "What is the latest toll on the Arden Bridge?"
    agent.run(question)
    web.add("bridge", "The Arden Bridge", "The toll on the bridge is 9 crowns.")
    assert agent.run(question).report.bullets == ["The toll on the bridge is 9 crowns."]


def test_a_page_older_than_a_day_is_not_quoted_unchecked(web, bridge, age):
    agent.run(QUESTION)
    age(30)
    web.add("bridge", "The Arden Bridge", "The Arden Bridge opened in 1933, we now know.")
    assert agent.run(QUESTION).report.bullets == ["The Arden Bridge opened in 1933, we now know."]


def test_with_no_network_it_answers_from_the_pkb_and_says_so(pkb):
    pkb.notes.write("Bridge", OPENED)
    report = agent.run("What is the traffic news for the Arden Bridge today?").report
    assert report.bullets == [OPENED] and "search was unavailable" in report.gaps[0]


def test_summarise_this_quotes_the_attachment_and_searches_nothing(web, vault):
    text = "Lichens grow very slowly on the north side of old walls. Thanks to all who helped. "
    paper = vault("paper.txt", text + "Old walls that face north hold more lichens than new walls.")
    result = agent.run("Please summarise this paper", with_=[paper])
    assert [bullet[:9] for bullet in result.report.bullets] == ["Lichens g", "Old walls"]
    assert web.requests == []


def test_a_url_can_be_attached(bridge, web):
    assert agent.run(QUESTION, with_=bridge).report.bullets[0].startswith(OPENED)
    assert web.requests == ["/bridge"]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        (
            "Es regnete. Die Brücke wurde am 3. Mai 1932 eröffnet.",
            "Wann wurde die Brücke eröffnet?",
            "Die Brücke wurde am 3. Mai 1932 eröffnet.",
        ),
        ("今天下雨。这座大桥于1932年建成。", "大桥是什么时候建成的？", "这座大桥于1932年建成。"),
    ],
)
def test_it_works_in_other_languages(pkb, text, question, answer):
    pkb.notes.write("Notiz", text)
    assert agent.run(question, offline=True).report.bullets[0].endswith(answer)
