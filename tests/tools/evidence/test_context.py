"""Evidence comes in its place: under its headings, with its table, its list and its sequel."""

import json

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import in_turn, quoting
from tests.pkb.readers.test_pdf import lines, pdf

GIVE_UP = call("write_report", intro="", bullets=[], gaps=[])
FILLER = "\n\n".join(
    f"Shelf {n} of the cellar holds jars of plums from the orchard." for n in range(400)
)


@pytest.fixture
def sent(model):
    """What the model is sent for a question: the first message, then each tool's result."""

    def ask(question, *calls, **options):
        server = model(in_turn(*calls, GIVE_UP))
        agent.run(question, offline=True, **options)
        last = server.requests[-1]
        return [last.prompt, *last.results, *last.errors] if calls else last.prompt

    return ask


def test_passages_stand_under_their_own_headings_with_omissions_marked(sent, vault):
    text = (
        f"# Limits\n\n## Tables in a join\n\nNo join may have over 64 tables. It cannot be raised."
        f"\n\n## Cellar\n\n{FILLER}\n\n## Depth of a join\n\nThe default for a join is 1000."
    )
    prompt = sent("How many tables can a join have?", with_=vault("limits.md", text))
    assert (
        'Under "Tables in a join":\n[s1] No join may have over 64 tables.\n[s2] It cannot' in prompt
    )
    assert '[…]\nUnder "Depth of a join":\n[s' in prompt


def test_a_row_brings_its_small_table(sent, vault, pkb):
    table = "| Part | Mass (kg) |\n|---|---|\n| Keel | 900 |\n| Mast | 80 |\n| Rudder | 35 |"
    pkb.add(vault("boat.md", f"{FILLER}\n\n## Weights\n\n{table}\n\n## More\n\n{FILLER}"))
    prompt = sent("How heavy is the rudder?")
    assert "Part: Keel; Mass (kg): 900" in prompt and "Part: Rudder; Mass (kg): 35" in prompt


def test_the_same_words_in_four_notes_are_four_pieces_of_evidence(sent, pkb):
    for day in range(1, 5):
        pkb.notes.write(f"2026-11-0{day}", "Ran 5 km.")
    assert sent("Ran how many km?").count("Ran 5 km.") == 4
    report = agent.run("Ran how many km?", model="extractive", offline=True).report
    assert sorted(c.published for c in report.citations) == [f"2026-11-0{n}" for n in range(1, 5)]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("A common myth: \n\nBats are blind.", "A common myth:\n\nBats are blind."),
        ("Here is a popular misconception. Bats are blind.", None),
        ("Bats are blind. This is false.", None),
        ("Bats are blind. That turns out to be wrong.", None),
        ("Bats are blind.\n\nNot true.", None),
        ("Bats are blind. They hunt moths by night.", "Bats are blind."),
        ("Bats are blind. Wrong turns are rare.", "Bats are blind."),
    ],
)
def test_a_quotation_keeps_what_its_meaning_depends_on(model, pkb, text, quoted):
    pkb.notes.write("Bats", text)
    model(quoting("are blind"))
    for name in (None, "extractive"):
        report = agent.run("Are bats blind?", model=name, offline=True).report
        assert report.bullets[0] == (quoted or text)


def test_the_checker_and_the_reader_see_a_lists_lead_in_and_its_headings(model, pkb, quoth):
    pkb.notes.write("Lab", "# Myths\n\n## Acid\n\nNever:\n\n- smoke\n- pour water into acid")
    server = model(quoting("pour water"))
    shown = quoth("Should I pour water into acid?", "--offline").out
    for text in (shown, server.requests[-1].prompt):
        assert "Never:" in text and "Myths" in text


def paper():
    parts = {"Abstract": "We weigh owls.", "1 Methods": FILLER, "2 Results": FILLER}
    parts |= {"3 Conclusion": "Owls are light.", "References": "Hoot J. Weighing owls. 1999."}
    return "# Owls\n\n" + "\n\n".join(f"## {name}\n\n{text}" for name, text in parts.items())


def test_a_summary_opens_with_the_outline_the_abstract_and_the_conclusion(sent, vault):
    prompt = sent("Summarise this paper", with_=vault("owls.md", paper()))
    assert all(part in prompt for part in ("- 2 Results", "We weigh owls.", "Owls are light."))
    assert len(prompt) < 17_000


@pytest.mark.parametrize("question", ["Compare these", "How many jars of plums are in the cellar?"])
def test_each_attached_document_is_shown(sent, vault, question):
    files = [vault("a.md", FILLER), vault("b.md", "The attic holds one jar.\n\n" + "Dust. " * 4000)]
    prompt = sent(question, with_=files)
    assert "Shelf" in prompt and "The attic holds one jar." in prompt


def test_a_document_is_read_by_section(sent, vault, pkb):
    calls = [call("pkb_fetch", id="d1", section=name) for name in ("conclusion", "Appendix")]
    pkb.add(vault("owls.md", paper()))
    _, found, *_, error = sent("Zebras?", *calls)
    assert "Owls are light." in found and "Shelf" not in found and "Hoot" not in found
    assert "no such section" in error and "- 2 Results" in error


def test_a_small_model_is_sent_less(model, vault, monkeypatch):
    server = model(in_turn(GIVE_UP))
    for name in ("claude-sonnet-5-6", "qwen3"):
        agent.run("Any damsons in the orchard?", with_=vault("a.md", FILLER), model=name)
    large, small = (len(request.prompt) for request in server.requests)
    assert small < 7000 < 12_000 < large < 16_000


def test_a_document_is_found_by_its_files_name(sent, vault, pkb):
    for name, amount in [("ACME_2021_10K", 7), ("ACME_2022_10K", 9), ("BOLT_2022_10K", 4)]:
        vault(f"{name}.txt", f"{FILLER}\n\nRevenue was {amount} million.")
    pkb.add(vault.path)
    prompt = sent("What was Acme's revenue in FY2022?")
    assert prompt.index("Revenue was") == prompt.index("Revenue was 9")
    assert json.dumps(str(vault.path))[1:-1] not in prompt


def test_a_line_used_as_a_heading_stays_with_its_own_text(sent, vault, pkb):
    rule = "No join may have more than 64 tables."
    sections = {"Tables In A Join": rule, "Depth Of A Tree": "The default value is 1000."}
    text = "\n\n".join(
        f"**{name}**\n\n{says}{' So it is.' * 12}" for name, says in sections.items()
    )
    pkb.add(vault("limits.md", f"{FILLER[:2000]}\n\n{text}\n\n{FILLER[:2000]}"))
    bullets = agent.run("How many tables in a join?", offline=True).report.bullets
    assert bullets[0].startswith(rule)
    prompt = sent("How many tables in a join?")
    assert ("Depth Of A Tree" in prompt) == ("1000" in prompt)


def test_a_pdf_is_read_by_pages(sent, vault, pkb):
    pkb.add(vault("a.pdf", pdf(*(lines(f"Sheet {name} is here.") for name in "ABCD"))))
    calls = [call("pkb_fetch", id="d1", pages=pages) for pages in ("2-3", "9")]
    _, found, *_, error = sent("Zebras?", *calls)
    assert "[…]\np. 2:\n[s1] Sheet B is here.\np. 3:\n[s2] Sheet C is here.\n[…]" in found
    assert "PDF pages 1 to 4" in error
