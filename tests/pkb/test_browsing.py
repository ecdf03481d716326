"""Lists, snippets, threads and the order of a table's rows."""

import random
from dataclasses import replace

import pytest

from pkb.browsing.listing import completed
from pkb.browsing.snippets import snippet
from pkb.browsing.sorting import sorted_rows
from pkb.browsing.threads import thread_of
from pkb.clock import now
from pkb.report import Report
from pkb.table import Cell, Row, Table


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("about photosyn", "about photosynthesis"),
        ("runni", "running"),  # which is past its stem
        ("Zür", "zürich"),
        ("car", "car"),  # a word already, though it begins "cardiac"
        ("photosyn ", "photosyn "),
        ("quasar", "quasar"),
    ],
)
def test_a_half_typed_word_is_finished_as_the_documents_have_it(pkb, typed, meant):
    pkb.notes.write("Odds", "Photosynthesis is running in Zürich, as is the cardiac unit's car.")
    assert completed(pkb.db, typed) == meant


def test_a_snippet_is_a_stretch_of_its_text_with_a_match_marked():
    chance = random.Random(5)
    pieces = ["tide ", "tides, ", "moon ", "x" * 90, "\n\n", "潮汐表", "的", "é "]
    for _ in range(200):
        query, word = chance.choice([("tide", "tide"), ("潮汐表", "潮汐")])
        words = [*chance.choices(pieces, k=chance.randrange(80)), f" {query} "]
        text = "".join(chance.sample(words, len(words)))
        parts, first = snippet(text, query)
        assert "".join(part for part, _ in parts).strip("…") in text
        assert next(part for part, matches in parts if matches).startswith(word)
        assert text[first:].startswith(word)


def test_a_question_that_is_asked_again_starts_a_new_thread(pkb):
    def put(question, following=None):
        report = Report(question, "", (), (), "no_evidence", "scripted", now())
        return pkb.reports.get(pkb.reports.put(report, following=following))

    first = put("Why?")
    second, other = put("How?", first), put("When?")
    third, again = put("Who?", second), put("Why?")
    last = put("How?", again)
    threads = [thread_of(pkb, each) for each in (second, other, last)]
    assert threads == [[first, second, third], [other], [again, last]]


def test_rows_sort_by_the_value_of_a_figure_with_empty_cells_last():
    rising = ["(12)", "-$3", ".5", "9%", "n = 84", "$1,200", "2 million", "Phase 2", "phase 10"]
    answers = random.Random(1).sample([*rising, None], 10)
    row = Row("d1", "", "", "", ())
    rows = tuple(replace(row, cells=(Cell("Size", answer),)) for answer in answers)
    table = Table(("Size",), rows, (), "answered", "scripted", now())
    for descending, order in ((False, rising), (True, rising[::-1])):
        found = sorted_rows(table, 1, descending=descending)
        assert [row.cells[0].answer for _, row in found] == [*order, None]
