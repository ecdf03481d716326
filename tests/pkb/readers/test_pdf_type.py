"""What only the type says: strokes, exponents, fractions and the direction of writing."""

import pytest

from tests.pkb.readers.test_pdf import grid, lines, misread, read, rule, texts


def test_struck_text_is_marked():
    assert texts(misread("strike")) == [
        "[struck out: Dogs are allowed on the allotments.]",
        "No animals may be brought through the gate.",
    ]


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (rule(120, 138, 703), "Rent is [struck out: 300]350 euros."),
        ("120 702.5 18 0.7 re f", "Rent is [struck out: 300]350 euros."),
        ("120 703 m 138 703 l 120 600 m 138 600 l S", "Rent is [struck out: 300]350 euros."),
        (rule(120, 138, 698.5), "Rent is 300350 euros."),
        (rule(20, 590, 703), "Rent is 300350 euros."),
        (f"{rule(72, 198, 703)} 1 g 60 690 200 30 re f 0 g", "Rent is 300350 euros."),
    ],
    ids=["line", "bar", "path", "underline", "grid", "painted over"],
)
def test_only_a_visible_stroke_through_the_letters_strikes_them_out(drawing, expected):
    assert texts(read([drawing, *lines("Rent is 300350 euros.")])) == [expected]


def test_a_strike_out_annotation_strikes_out():
    quad = "/Rect[118 697 140 709]/QuadPoints[118 709 140 709 118 697 140 697]"
    content = read(lines("Rent is 300 350 euros."), page=f"/Annots[<</Subtype/StrikeOut{quad}>>]")
    assert texts(content) == ["Rent is [struck out: 300] 350 euros."]


def test_text_struck_over_two_lines_is_marked_once():
    page = lines("Dogs are allowed on the plots if they are kept on a", "lead. Cats are not.")
    assert texts(read([*page, rule(72, 378, 703), rule(72, 102, 691)])) == [
        "[struck out: Dogs are allowed on the plots if they are kept on a lead.] Cats are not."
    ]


def test_a_fonts_own_superscripts_are_raised_and_a_footnotes_mark_is_dropped():
    assert "affect it. Density reached 10⁶ larvae" in texts(misread("twocol"))[1]


def scripted(before, script, after, lift=4):
    x = 72 + 6 * len(before)
    end = x + 4.2 * len(script)
    return [(72, 700, 10, before), (x, 700 + lift, 7, script), (end, 700, 10, after)]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (scripted("We saw 80", "4,5", " patients."), "We saw 80⁴,⁵ patients."),
        (scripted("It is 10", "-3", ", or less."), "It is 10⁻³, or less."),
        (scripted("It is 10", "2.5", " or so."), "It is 10^(2.5) or so."),
        (scripted("There are 2", "n", " ways."), "There are 2^n ways."),
        (scripted("On the 4", "th", " of May."), "On the 4th of May."),
        (scripted("It is 101", "2", " in binary.", -2), "It is 101₂ in binary."),
        (scripted("The CO", "2", " rose.", -2), "The CO2 rose."),
    ],
)
def test_raised_and_lowered_digits_never_join_a_figure(page, expected):
    assert texts(read(page)) == [expected]


@pytest.mark.parametrize(
    ("before", "expected"),
    [("It fell in 2019.", "It fell in 2019. So"), ("It is 25 m", "It is 25 m² So")],
)
def test_an_exponent_is_not_taken_for_the_mark_of_a_footnote(before, expected):
    content = read([*scripted(before, "2", " So"), (72, 90, 7, "2 A footnote.")])
    assert texts(content) == [expected, "2 A footnote."]


def test_a_mark_that_is_painted_last_is_put_in_its_line():
    before, script, after = scripted("It has 10", "6", " parts.")
    content = read([before, after, *lines("That is all.", top=600), script])
    assert texts(content) == ["It has 10⁶ parts.", "That is all."]


def test_a_stacked_fraction_is_one_figure():
    half = [(103, 705, 7, "1"), (103, 696, 7, "2"), rule(102.5, 107.7, 703)]
    page = [(72, 700, 10, "Add 2"), *half, (114, 700, 10, "cups.")]
    assert texts(read(page)) == ["Add 2 1/2 cups."]


def test_a_sum_under_a_rule_is_no_fraction():
    page = [*grid(("Rods", "12"), ("Boats", "23"), ("", "35")), rule(250, 262, 582)]
    assert "/" not in " ".join(texts(read(page)))


def test_a_dropped_capital_is_part_of_its_word():
    page = [(72, 676, 40, "T"), *lines("he survey covered eleven ponds in", "the valley.", x=96)]
    assert texts(read(page)) == ["The survey covered eleven ponds in the valley."]


ARABIC = dict(zip("abcdefghij", ["لا", "س", "م", "ا", "ل", "ع", "ف", "ي", "ب", "د"], strict=True))


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("cabed", "السلام"),
        (".2024 cdf hg cab", "سلام في عام 2024."),
        (".(cdf 1,250) jih a", "لا يبد (1,250 عام)."),
        ("cab MS WORD hg cab", "سلام في MS WORD سلام"),
        ("THE WORDS cdf cab ARE ARABIC", "THE WORDS سلام عام ARE ARABIC"),
    ],
)
def test_right_to_left_text_is_in_reading_order(shown, expected):
    assert texts(read(lines(shown), letters=ARABIC)) == [expected]


def test_a_right_to_left_sentence_runs_on_from_the_left_end_of_its_line():
    first = " ".join(["cdf hg cab"] * 4)
    page = [(500 - 6 * len(first), 700, 10, first), (500 - 36, 688, 10, ".cabed")]
    assert texts(read(page, letters=ARABIC)) == [" ".join(["سلام في عام"] * 4) + " السلام."]
