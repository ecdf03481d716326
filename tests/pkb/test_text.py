"""Seeded properties of our own text handling, through the PKB."""

import random

import pytest

from pkb.content import Block, Content, printable
from pkb.document import SENTENCE_CHARS
from pkb.search.terms import keywords, matches, terms

PIECES = [
    *(
        "Dr. Who ",
        "It ran. ",
        "e.g. ",
        '"Stop." ',
        "Why? ",
        "3.14 ",
        "(see p. 4) ",
        "naïve ",
        "ﬁn½ ",
    ),
    *(
        "你好。",
        "ทดสอบ",
        "हिन्दी ",
        "😀",
        "İß ",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        "\x00",
        "\x1b[31m",
        "\ud800",
    ),
    *(
        "# ",
        "- ",
        "```\n",
        "| a | b |\n",
        '"',
        "'",
        "*",
        "^",
        ":",
        "(",
        " AND ",
        " NEAR(",
        "%",
        "\\",
    ),
]


def scribbles(seed, count, longest):
    generator = random.Random(seed)
    for _ in range(count):
        yield "".join(generator.choices(PIECES, k=generator.randint(1, longest)))


def test_sentences_cover_a_document_exactly_once_and_each_can_be_found_again(pkb):
    for text in [*scribbles(1, 60, 80), "word " * 2000, "字" * 5000]:
        note = pkb.notes.write("Note", text)
        sentences = note.sentences()
        assert "".join("".join(s.text for s in sentences).split()) == "".join(note.text.split())
        assert note.text == printable(note.text)
        for sentence in sentences:
            assert sentence.text == sentence.text.strip() and len(sentence.text) <= SENTENCE_CHARS
            assert note.sentences(sentence.start, sentence.end) == [sentence]
            assert note.locate(sentence.text)


def test_any_text_is_a_valid_query(pkb):
    note = pkb.notes.write("Note", "A lighthouse stands here.")
    for query in scribbles(2, 150, 12):
        assert pkb.search(f"lighthouse {query}")[0].id == note.ref
    assert [pkb.search(query) for query in ("", " ", '"', "*")] == [[], [], [], []]
    assert pkb.search("lighthouse " + " ".join(map(str, range(20_000))))[0].id == note.ref


def test_keywords_are_terms_and_every_highlight_is_a_match():
    for text, query in zip(scribbles(3, 200, 30), scribbles(4, 200, 6), strict=True):
        assert set(keywords(query)) <= set(terms(query))
        for start, end in matches(text, query):
            assert set(terms(text[start:end])) & set(keywords(query))


@pytest.mark.parametrize(
    "sentence",
    [
        "Il est faux que M. Dupont a volé le pont de la ville.",
        "No study, incl. Lee's trial, shows that the dam leaks.",
        "Nobody at the Assoc. Press or Pr. Lee's lab says so.",
        "Es stimmt nicht, dass der 2. Weltkrieg die Brücke zerstört hat.",
        "Embed a note with `![[Name]]` or `a. B` here.",
        "It is not abt. five metres.",
    ],
)
def test_an_abbreviation_or_code_does_not_cut_a_sentence_in_two(pkb, sentence):
    note = pkb.notes.write("Note", f"{sentence} {sentence}")
    assert [each.text for each in note.sentences()] == [sentence, sentence]


@pytest.mark.parametrize("marker", ["(a)", "b)", "(iv)", "(12)", "•"])
def test_a_lettered_clause_is_split_into_its_sentences(pkb, marker):
    clause = [
        f"{marker} The term is two (2) Years.",
        "It renews for three (3) Years (see (b) below).",
    ]
    clause.append("(c) Rent is due (i) Monthly or (ii) Yearly.")
    id = pkb.documents.put("file", "lease", Content("Lease", (Block(" ".join(clause)),)))
    assert [sentence.text for sentence in pkb.documents[id].sentences()] == clause
