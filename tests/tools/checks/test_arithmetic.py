"""Code does the arithmetic of an intro."""

import random
from dataclasses import replace

import pytest

from pkb.content import Locator
from pkb.report import Citation
from tools.checks.backing import unbacked
from tools.checks.claims import claims

RUNS = ("Ran 8 km.", "Ran 10 km in 55 minutes.", "Ran 6 km.")
ACCOUNTS = ("Revenue was $32,765 million, up from $31,657 million.", "Capex was $1,577 million.")


def faults(intro, quotations):
    citations = [
        Citation(text, "Log", f"note:{n}", "note", "", "2026-01-01", "", 0, len(text))
        for n, text in enumerate(quotations)
    ]
    return [fault for claim in claims(intro, citations) for fault in unbacked(claim, "")]


@pytest.mark.parametrize(
    ("quotations", "template", "right", "wrong"),
    [
        (RUNS, "You ran 8 + 10 + 6 = {} km.", "24", "25"),
        (RUNS, "You ran 8 + 10 + 6 = {} km.", "24", "55"),
        (RUNS, "You ran 8 km + 10 km + 6 km = {} km.", "24", "18"),
        (RUNS, "You ran {} km in all.", "24", "26"),
        (RUNS, "You ran {} km (8 + 10 + 6).", "24", "27"),
        (RUNS, "The total is {} = 8 + 10 + 6.", "24", "23"),
        (RUNS, "The mean is (8 + 10 + 6) / 3 = 24 / 3 = {} km.", "8", "9"),
        (RUNS, "You ran 8 + 10 + {} km.", "6 = 24", "17 = 35"),
        (RUNS, "The pace was 55 ÷ 10 = {} min/km.", "5.5", "5.6"),
        (RUNS, "The change is 6 − 10 = {} km.", "−4", "4"),
        (ACCOUNTS, "Capex was 1,577 / 32,765 = {}% of revenue.", "4.8", "4.9"),
        (ACCOUNTS, "Capex was $1,577 million / $32,765 million ≈ {}.", "0.048", "0.058"),
        (ACCOUNTS, "It grew (32,765 - 31,657) / 31,657 × 100 = {}%.", "3.5", "3.4"),
        (ACCOUNTS, "It grew 32,765 / 31,657 - 1 = {}%.", "3.5", "13.5"),
        (ACCOUNTS, "Capex was {}% of revenue.", "4.8", "6.1"),
        (ACCOUNTS, "Revenue was {} times capex.", "20.8", "23.8"),
        (
            ["They got a single dose of 200,000 IU."],
            "They got one {} IU dose.",
            "200,000",
            "300,000",
        ),
        (["The study had 20.000 people in it."], "It had {} people.", "20,000", "2,000"),
        (["The rod weighs 3.142 kg in the lab."], "It weighs {} kg.", "3.142", "3,142"),
        (["Liked it."] * 12, "You liked {} books.", "12", "13"),
    ],
)
def test_a_right_figure_passes_and_a_wrong_one_does_not(quotations, template, right, wrong):
    assert faults(template.format(right), quotations) == []
    assert faults(template.format(wrong), quotations)


@pytest.mark.parametrize(
    "text", ["In 2019-2020, n = 45 and p = 0.04.", "Set `x = 8` for 10 = ten.", "At 3-month n=45."]
)
def test_a_name_with_its_value_is_no_sum(text):
    assert faults(text, ["In 2019-2020, n = 45, p = 0.04, 3 months, x = 8 and 10."]) == []


def test_any_sum_of_cited_figures_is_judged_as_python_judges_it():
    chance = random.Random(3)
    for _ in range(200):
        numbers = [chance.randint(13, 999) for _ in range(chance.randint(2, 6))]
        working = str(numbers[0]) + "".join(f" {chance.choice('+-*')} {n}" for n in numbers[1:])
        quotations = [f"It was {number}." for number in numbers]
        assert faults(f"So {working} = {eval(working)}.", quotations) == []
        assert faults(f"So {working} = {eval(working) + 1}.", quotations)


def test_a_rows_figures_are_in_the_units_of_its_caption():
    row = Citation("Capex: 2018: 1,577", "10-K", "a", "file", "", "", "", 0, 1)
    row = replace(row, locator=Locator(table=1, caption="Cash flows (Millions)"))
    for amount, is_right in [
        ("1,577 million", True),
        ("1.58 billion", True),
        ("1,577 billion", False),
    ]:
        (claim,) = claims(f"Capex was ${amount}.", [row])
        assert (not unbacked(claim, "")) == is_right
