"""Which sentences a model is shown."""

import asyncio

import pytest

from pkb.content import Block, Content
from tools.research import pkb_fetch, pkb_search
from tools.run.job import Job
from tools.run.request import Request
from tools.run.run import Run


@pytest.fixture
def run(pkb):
    return Run(Job(Request(), pkb))


def search(run, query, **options):
    return asyncio.run(pkb_search.call(run, {"query": query, **options})).text


def fetch(run, id, **options):
    return asyncio.run(pkb_fetch.call(run, {"id": id, **options})).text


def test_nothing_is_shown_when_nothing_is_relevant(pkb, run):
    pkb.notes.write("Soup", "Simmer the lentils for one hour in a large pot.")
    assert (
        search(run, "How large is the moon of Neptune?")
        == "The knowledge base has nothing on this."
    )


def test_little_is_shown_when_little_is_relevant(pkb, run):
    filler = " ".join(f"Shelf {n} holds jars of plums." for n in range(30))
    pkb.notes.write("House", f"{filler} The boiler was serviced in March. {filler}")
    shown = search(run, "When was the boiler serviced?")
    assert "serviced in March" in shown and len(shown) < 1000


def test_a_pronoun_brings_the_sentence_that_it_depends_on_and_order_is_kept(pkb, run):
    pkb.notes.write(
        "People", "Rain fell. The keeper arrived late. She repaired the lighthouse lamp."
    )
    shown = search(run, "Who repaired the lighthouse lamp?")
    assert "[s2] The keeper arrived late.\n[s3] She repaired the lighthouse lamp." in shown


def test_what_pages_copy_from_each_other_goes_and_disagreements_stay(pkb, run):
    base = "harbour traffic {} by {} percent in the spring of that year"
    claims = [base.format("rose", 12), "Reportedly " + base.format("rose", 12)]
    claims += [base.format("fell", 12), base.format("rose", 21), base.format("never rose", 12)]
    for number, claim in enumerate(claims):
        pkb.documents.put(
            "page", f"https://example.org/{number}", Content("News", (Block(f"{claim}."),))
        )
    shown = search(run, "harbour traffic in spring")
    assert shown.count("traffic rose by 12") == 1
    assert all(claim in shown for claim in claims[2:])


def test_a_broad_question_is_spread_over_sources_and_told_of_more(pkb, run):
    pkb.notes.write("Otters", " ".join(f"Otters eat crayfish in river {n}." for n in range(300)))
    pkb.notes.write("Diet", "In winter the otters of the coast eat mostly eels and crabs.")
    shown = search(run, "What do otters eat?")
    assert "eels" in shown and "more=true" in shown and 1500 < len(shown) < 2600
    more = search(run, "What do otters eat?", more=True)
    assert len(more) > len(shown) and "eels" not in more


def test_a_row_and_a_code_block_are_one_sentence_each(pkb, run):
    table = "| Port | Use |\n|---|---|\n| 80 | Web. Plain. |"
    note = pkb.notes.write("Ports", f"{table}\n\n```\nopen(80). A\nclose(80)\n```")
    shown = fetch(run, note.ref)
    assert shown.endswith("[s1] Port: 80; Use: Web. Plain.\n[s2] open(80). A\n    close(80)")


def test_fetching_a_sentence_gives_those_around_it(pkb, run):
    pkb.notes.write("Log", "The anchor dragged.\n\n# Later\n\nTea at noon.\n\n" + "Calm. " * 300)
    assert "Tea" not in search(run, "anchor dragged")
    assert "Tea at noon." in fetch(run, "[s1]")


def test_a_sentence_that_ends_in_a_colon_brings_what_it_leads_to(pkb, run):
    pkb.notes.write("Kit", "Pack these for the hike:\n\n- a map\n- a torch\n\n# Later\n\nRest.")
    assert "[s3] a torch" in search(run, "What to pack for the hike?")


def test_a_notes_properties_are_about_its_title(pkb, run):
    pkb.notes.write("Solaris", "---\nrating: 7\n---")
    pkb.notes.write("Shop", "Solaris is on sale this week.")
    assert "[s1] rating: 7" in search(run, "What rating did I give Solaris?")
