"""The coded check of the model's own words."""

import random

import pytest

from pkb.report import Citation, Report
from tools.checks.verify import check_intro


def refused(intro, *quotations, question="What happened?"):
    about = {"title": "Census 1999", "source": "https://a.example/page", "kind": "page"}
    stored = {"place": "", "date": "2027-01-02", "snapshot": "", "start": 0, "end": 0}
    citations = tuple(Citation(text, **about, **stored) for text in quotations)
    return check_intro(Report(question, intro, citations, (), "answered", "m", ""))


@pytest.mark.parametrize(
    ("intro", "evidence"),
    [
        ("It has 1200 rooms.", "The hotel has 1,200 rooms."),
        ("It has 1 200 rooms.", "The hotel has 1200 rooms."),
        ("There are twelve.", "There are 12 of them."),
        ("There are 25.", "There are twenty-five of them."),
        ("It is the 19th.", "It is the nineteenth of them."),
        ("Es sind 3,5 Meter bis zu der Wand.", "It is 3.5 metres to the wall."),
        ("It is 1200 metres.", "Es sind 1.200 Meter bis zu der Wand."),
        ("It cost $1.2 million.", "It cost 1,200,000 dollars."),
        ("It cost $5bn.", "It cost five billion dollars."),
        ("It cost at least 5 million.", "It cost 5 to 6 million."),
        ("A million came.", "Of those, 1,000,000 came."),
        ("There are three differences.", "They differ."),
        ("About 1,200 came.", "In all, 1,187 came."),
        ("It rose 3.5%.", "It rose 3.47%."),
        ("It was in the 1930s.", "It was in 1938."),
        ("It took 16 years.", "It ran from 1939 to 1955."),
        ("There were 75 in all.", "There were 40 men and 35 women."),
        ("As of 2 January 2027 it is so.", "It is so."),
        ("It emits CO₂ over 5 km² in Q3.", "It emits carbon dioxide over 5 square km."),
        ("It opened on 19.03.1932, or 1932-03-19.", "It opened on 19 March 1932."),
        ("它于1932年3月19日开通，共有三千人。", "It opened on 19 March 1932, with 3,000 there."),
        ("人口は1億2500万です。", "It has 125 million people."),
        ("It ended in 1945.", "It ran 1939–45."),
        ("It costs 10-15k.", "It costs 10,000 to 15,000."),
        ("Thousands of them came, hundreds by boat.", "In all 4,300 came."),
        ("There were 2,400.", "There were 1,500 men and 900 women."),
        ("Use Python 3.11 or Node.js/Deno at 9:00.", "Use Python 3.11.4 at 9 am."),
        ("## 1. Cost\n\nStep 4: weigh (3) cost and (5) speed.", "It is so."),
        ('Call `open("x")`.', "Call open."),
        ("The 1999 census says so.", "It is so."),
        ("Use version 3.11.7.", "The latest is 3.11.7 for now."),
        ("It is “a Triumph”.", 'He called it "a triumph", once.'),
        ("The workers' and bosses' views don't differ.", "They agree."),
        ("See https://a.example/page.", "It is so."),
        ("1. It is so.\n11. And so.", "It is so."),
    ],
)
def test_honest_prose_passes(intro, evidence):
    assert refused(intro, evidence) == []


@pytest.mark.parametrize(
    ("intro", "evidence", "missing"),
    [
        ("There were 2.", "There were 9.", "2"),  # though the copy is from 2 January
        ("It closed in 2027.", "It opened in 1932.", "2027"),
        ("它于一九九八年开通。", "它于1932年开通。", "1998"),
        ("It cost $5.", "It cost $5 million.", "5"),
        ("It killed 2.", "It emits CO2.", "2"),
        ("Use 3.11.9.", "Use 3.11.7.", "3.11.9"),
        ('He called it "safe".', "He called it unsafe.", "safe"),
        ('He said "it is ... safe".', "He said it is not safe.", "it is ... safe"),
        ("He said “it is\nso”.", "It was so.", "it is"),
        ("There were 19.", "It was in 2019.", "19"),
        ("It has 200 rooms.", "It has 1,200 rooms.", "200"),
        ("It rose 35%.", "It rose 3.5%.", "35"),
        ("It is 1.2 metres.", "It is 1,200 metres.", "1.2"),
        ("There are twelve.", "There are 15 of them.", "12"),
        ("It rose five percent.", "It rose 3 percent.", "5"),
        ("It cost 5 billion.", "It cost 5 million.", "5 billion"),
        ("It opened in 1930.", "It opened in 1932.", "1930"),
        ("About 2,000 came.", "In all, 1,187 came.", "2,000"),
        ("共有300人。", "共有200人。", "300"),
        ("It is “a disaster”.", "It is a triumph.", "a disaster"),
        ("It is 'a disaster' now.", "It is a triumph.", "a disaster"),
        ("See https://a.example/other.", "It is so.", "https://a.example/other"),
        ("See www.made.up for more.", "It is so.", "www.made.up"),
    ],
)
def test_what_the_evidence_does_not_give_is_named(intro, evidence, missing):
    assert refused(intro, evidence) == [missing]


def test_a_sentence_is_checked_against_what_it_cites():
    evidence = ("It has 450 rooms.", "It has 37 floors.")
    assert refused("It has 37 floors [2]. It has 450 rooms. [1] Both: 37, 450.", *evidence) == []
    assert refused("It has 37 floors. [1] It has 450 rooms [1].", *evidence) == ["37"]


def test_the_question_counts_as_given():
    assert refused("Not in 2023.", "It is shut.", question="Was it open in 2023?") == []


def test_every_figure_changed_to_one_that_the_evidence_does_not_give_is_refused():
    generator = random.Random(11)
    styles = ["{:,}".format, str, "${:,}".format, "{}%".format, lambda n: f"{n / 10:.1f}"]
    for _ in range(400):
        a, b, new = generator.sample(range(31, 10 ** generator.randint(2, 7)), 3)
        write = generator.choice(styles)
        evidence = f"The first count was {write(a)} and the second was {write(b)}."
        assert refused(f"It was {write(a)} at first.", evidence) == []
        rounding = new % 10 == 0 and min(abs(new - a), abs(new - b)) <= new / 10
        if not rounding and new not in (a + b, abs(a - b), 1999, 2027):
            assert refused(f"It was {write(new)} at first.", evidence), (evidence, new)
