"""A small relevance set, model-labelled: for each question, the passage that should come first.

Each of the first cases is one that a single part of the ranking decides.
"""

import copy
import random

import numpy as np
import pytest

from pkb.content import Block, Content, Locator
from pkb.search.embedding import EmbeddingProfile
from tools.evidence.library import Library
from tools.evidence.ranking import Ranking
from tools.evidence.selection import ANSWERS, RELATED, best_match, is_related
from tools.evidence.windows import windows

PAD = " The rest of this paragraph runs on at some length about nothing in particular." * 4


def document(pkb, *blocks, title="Handbook"):
    """Each block is its text, or its text and its locator. Each is long enough to be a window."""
    pairs = [(each, Locator()) if isinstance(each, str) else each for each in blocks]
    content = Content(title, tuple(Block(text + PAD, "prose", at) for text, at in pairs))
    return pkb.documents[pkb.documents.put("file", f"/{title}.md", content)]


def best(pkb, question, *documents):
    return Library(pkb).rank(question, (), also=documents)[0].window.text


CASES = {
    "a rare word outweighs a common one": (
        "valve gasket",
        [*["The valve is here, and the valve is there."] * 8, "WANTED The gasket is here."],
    ),
    "a heading says what a paragraph is about": (
        "What is the limit for uploads?",
        [
            ("The limit is 5.", Locator(headings=("Downloads",))),
            ("WANTED The limit is 9.", Locator(headings=("Uploads",))),
        ],
    ),
    "so does a caption": (
        "total in the cash flow statement",
        [
            ("The total is 5.", Locator(table=1, caption="Balance sheet")),
            ("WANTED The total is 9.", Locator(table=2, caption="Statement of cash flows")),
        ],
    ),
    "and so do the paragraphs around it": (
        "What does the ferry cost?",
        [
            "It will cost 5.",
            *["Nothing here."] * 5,
            *["A ferry."] * 2,
            "WANTED It will cost 5.",
            *["A ferry."] * 2,
            *["Nothing here."] * 5,
            *["A ferry.", "Nothing.", "Nothing."] * 4,
        ],
    ),
    "a reference list ranks last": (
        "sleep in owls",
        [("Sleep in owls. Owls and sleep.", Locator(role="references")), "WANTED Owls doze."],
    ),
    "unless it is asked for": (
        "Which references are on sleep in owls?",
        [("WANTED Sleep in owls.", Locator(role="references")), "Owls doze."],
    ),
    "a table of contents ranks last": (
        "installing the pump",
        [("Installing the pump, 4.", Locator(role="contents")), "WANTED Bolt the pump down."],
    ),
    "a short passage beats a long one with the same words": (
        "kiln temperature",
        ["The kiln has a temperature." + PAD * 2, "WANTED The kiln has a temperature."],
    ),
    "endings are those of the document's language": (
        "Welche Häuser sind verkauft?",
        [
            "Der Garten ist nicht mehr zu haben und wir sind mit ihm sehr zufrieden. " * 20,
            "WANTED Das ist von den Häusern das erste, das wir verkaufen.",
        ],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_by_keyword(pkb, name, monkeypatch):
    monkeypatch.setattr(type(pkb), "vectors", None)
    question, blocks = CASES[name]
    assert "WANTED" in best(pkb, question, document(pkb, *blocks))


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Who can cancel the deal?", "terminate"),
        ("What is the amount on the bill to pay?", "invoice"),
        ("What if it catches fire?", "extinguisher"),
    ],
)
def test_by_meaning(pkb, question, wanted):
    if not pkb.vectors:
        pytest.skip("the embedding model is not here")
    texts = [
        "Either party may terminate this agreement.",
        "The invoice totals 400 euros, payable within a month.",
        "An extinguisher hangs by the door in case of flames or smoke.",
    ]
    notes = [pkb.notes.write(f"Part {n}", text) for n, text in enumerate(texts)]
    ranked = Library(pkb).rank(question, (), also=notes)
    assert wanted in ranked[0].window.text and is_related(ranked)


@pytest.mark.parametrize(
    "question", ["Who painted the Mona Lisa?", "How long do lentils cook?", "What is a quasar?"]
)
def test_a_question_on_another_subject_matches_nothing(pkb, question):
    handbook = document(pkb, "Bolt the pump down.", "The valve needs a new gasket each year.")
    ranked = Library(pkb).rank(question, (), also=[handbook])
    assert best_match(ranked) < ANSWERS and not is_related(ranked)


def test_relevance_does_not_depend_on_a_models_scale(pkb):
    """As with e5, whose cosine for unrelated texts is about 0.75."""
    if not pkb.vectors:
        pytest.skip("the embedding model is not here")
    plain = pkb.vectors.embedder
    squeezed = copy.copy(plain)
    vars(squeezed).pop("_unrelated", None)
    squeezed.profile = EmbeddingProfile()
    squeezed._embed = lambda text: np.append(plain._embed(text) * 0.5, 0.75**0.5)
    found = windows(document(pkb, "The valve needs a new gasket each year."))
    on, off = (
        best_match(Ranking(question, found, squeezed).best_windows())
        for question in ("How often does the valve need a gasket?", "Who painted the Mona Lisa?")
    )
    assert off < RELATED < ANSWERS < on


def test_any_sentence_of_a_note_can_be_the_best(pkb):
    chance = random.Random(5)
    for number in range(20):
        facts = [f"The code of locker q{n}x is secret." for n in range(8)]
        joins = chance.choices([" ", "\n\n", "\n\n# Next\n\n", "\n\n## Deeper\n\n"], k=8)
        note = pkb.notes.write(f"Lockers {number}", "".join(map(str.__add__, facts, joins)))
        wanted = chance.randrange(8)
        ranked = Library(pkb).rank(f"q{wanted}x", (), also=[note], sentences=True)
        assert {item.window.text for item in ranked} == set(facts)
        assert ranked[0].window.text == facts[wanted]
