"""Questions about the library as a whole, and questions confined to a part of it."""

from datetime import date

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import in_turn, quoting, report
from pkb.errors import UsageError

GIVE_UP = call("write_report", intro="", bullets=[], gaps=[])
YEAR = date.today().year - 1


@pytest.fixture(autouse=True)
def library(vault, pkb):
    ratings = {"Solaris": "7", "Dune": '"7"', "Emma": "7.0", "Ulysses": "17", "Kim": "6"}
    for title, rating in ratings.items():
        genre = '\n  - "[[Sci-Fi]]"' if title in ("Solaris", "Dune") else " novel"
        vault(f"books/{title}.md", f"---\nRating: {rating}\ngenre:{genre}\n---\nA book. #read")
    for day, text in {"10-30": "Ran 3 km.", "11-02": "Ran 8 km.", "11-09": "Ran 10 km."}.items():
        vault(f"daily/{YEAR}-{day}.md", text)
    vault("daily/late.md", f"---\ndate: {YEAR}-11-30\n---\nRan 6 km. Ate an orange.")
    vault("work/secret.md", f"---\ndate: {YEAR}-01-05\n---\nThe safe's code is 4711.")
    pkb.add(vault.path)


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        ({"where": {"rating": 7}}, {"Solaris", "Dune", "Emma"}),
        ({"where": {"GENRE": "sci-fi", "rating": "7"}}, {"Solaris", "Dune"}),
        ({"in": "books", "tag": "#read", "where": {"rating": 17}}, {"Ulysses"}),
        ({"since": f"{YEAR}-11-03", "until": f"{YEAR}-11"}, {f"{YEAR}-11-09", "late"}),
        ({"contains": "AN ORANGE"}, {"late"}),
        ({"contains": "range"}, set()),
    ],
)
def test_a_list_has_a_true_total_and_rows_that_can_be_cited(model, arguments, titles):
    def cite_the_list(request):
        ids = [id for id in request.evidence if id in request.results[0]]
        return report(request, ids) if ids else GIVE_UP

    server = model(in_turn(call("pkb_list", **arguments), cite_the_list))
    result = agent.run("Zebras?", offline=True)
    assert server.requests[1].results[0].startswith(f"{len(titles)} document")
    assert {citation.title for citation in result.report.citations} == titles


def test_a_long_list_comes_in_parts(model, pkb):
    for number in range(45):
        pkb.notes.write(f"Stamp {number}", "A stamp. #stamps")
    calls = [call("pkb_list", tag="stamps", part=part) for part in (1, 2)]
    server = model(in_turn(*calls, GIVE_UP))
    agent.run("Zebras?", offline=True)
    parts = server.requests[-1].results
    assert all(part.startswith("45 documents match.") for part in parts)
    assert [part.count("A stamp.") for part in parts] == [40, 5]


def test_the_model_and_the_planner_learn_what_the_library_holds(model, vault):
    server = model(in_turn(GIVE_UP))
    agent.run("Zebras?", offline=True)
    agent.run("Zebras?", offline=True, deep=True, max_steps=1)
    for request in server.requests[:2]:
        assert "holds 10 documents" in request.prompt and "tags: read" in request.prompt
        assert str(vault.path) not in request.prompt


def test_a_month_brings_all_of_its_notes_and_their_total_is_accepted(model):
    def total(request):
        ids = "".join(f"[{id}]" for n in (8, 10, 6) for id in request.ids(f"Ran {n} km"))
        return call("write_report", intro=f"You ran 8 + 10 + 6 = 24 km {ids}.", bullets=[])

    server = model(total)
    assert "= 24 km" in agent.run("How far did I run in November?", offline=True).report.intro
    assert f"3 of the user's documents are dated {YEAR}-11" in server.requests[0].prompt


def test_the_keyless_researcher_lists_a_months_notes_with_their_dates(quoth):
    shown = quoth("What did I write in November?", "--offline").out
    assert all(f"{YEAR}-11-{day}" in shown for day in ("02", "09", "30"))
    assert "Ran 3 km" not in shown


def test_a_later_decision_comes_before_the_one_that_it_replaced(pkb):
    pkb.notes.write("2026-03-01 Meeting", "We decided to use Postgres as the database.")
    pkb.notes.write("2026-06-01 Meeting", "Changed our minds. The database will be SQLite.")
    bullets = agent.run("Which database did we decide on?", offline=True).report.bullets
    assert "SQLite" in bullets[0] and "Postgres" in bullets[1]


def test_a_scope_binds_every_tool(model, web, bridge, pkb, vault):
    agent.run("Read it", with_=bridge, model="extractive")
    web.requests.clear()
    secret = pkb.documents.at(str(vault.path / "work/secret.md")).ref
    attempts = [
        call("pkb_search", query="the safe's code"),
        call("pkb_list", contains="safe"),
        call("pkb_list", **{"in": "work"}),
        call("pkb_fetch", id=secret),
        call("web_search", query="Arden Bridge"),
        call("web_fetch", url=bridge),
    ]
    literal = call("write_report", intro="So.", bullets=["The safe's code is 4711."])
    server = model(in_turn(attempts, literal, GIVE_UP))
    result = agent.run(f"What is the safe's code? See {bridge}", in_=vault.path / "books")
    seen = "".join([server.requests[1].prompt, *server.requests[1].results])
    assert "4711" not in seen and "1932" not in seen and not web.requests
    assert result.status == "no_evidence"


def test_a_scope_and_what_is_in_it_are_part_of_the_replay_key(model, vault):
    model(quoting("Ran"))

    def engine(**scope):
        return agent.run("Ran how many km?", offline=True, **scope).engine

    engines = [engine(since=YEAR), engine(), engine(in_="daily"), engine(in_="daily")]
    assert [*engines, engine(since=YEAR)] == ["claude", "claude", "claude", "replay", "replay"]
    vault("daily/new.md", "Swam.")
    assert engine(in_="daily") == "claude"


def test_the_command_line_takes_a_scope(quoth):
    listed = quoth("list", "--where", "rating=7", "--tag", "read", "--json").json
    assert {entry["title"] for entry in listed} == {"Solaris", "Dune", "Emma"}
    assert len(quoth("search", "ran", "--until", f"{YEAR}-10", "--json").json) == 1
    asked = quoth("Ran how many km?", "--since", f"{YEAR}-11-10", "--json").json
    assert asked["final_output"]["bullets"] == ["Ran 6 km."]


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        ({"tag": "unheard"}, "No document is in that scope"),
        ({"since": "last week"}, "is not a date"),
        ({"where": "rating"}, "KEY=VALUE"),
        ({"in_": "nowhere"}, "Nothing in the PKB is in nowhere"),
    ],
)
def test_a_bad_scope_names_its_cause(scope, cause):
    with pytest.raises(UsageError, match=cause):
        agent.run("Anything?", **scope)


def test_search_finds_a_file_by_its_name_and_a_word_by_its_own_languages_stem(pkb, vault):
    pkb.add(vault("tax/AcmeInvoice2021.txt", "Wir haben die Häuser in der Stadt nicht verkauft."))
    for query in ("acme invoice 2021", "Häusern"):
        assert pkb.search(query)[0].title == "AcmeInvoice2021"


@pytest.mark.parametrize("suffix", ["md", "html", "json"])
def test_a_report_with_dated_notes_verifies(quoth, tmp_path, suffix):
    file = tmp_path / f"report.{suffix}"
    assert f"dated {YEAR}-11-02" in quoth("Ran how many km?", "--offline", "--out", file).out
    assert "Verified" in quoth("verify", file).out


def test_a_named_note_is_summarised_only_if_that_is_asked(pkb):
    pkb.notes.write("Engine", "The oil was changed on Monday.")
    assert agent.run("Summarise Engine", offline=True).status == "answered"
    assert (
        "most typical" not in agent.run("What is a difference engine?", offline=True).report.intro
    )
