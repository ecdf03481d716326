"""What is dropped from a page, and what only looks as if it could be."""

import pytest

from tests.pkb.readers.test_pdf import grid, lines, misread, read, texts

PROSE = (
    "The survey covered eleven ponds in the upper valley between",
    "spring and autumn, and each pond was visited at dusk by two",
    "observers. The number of newts in the ponds fell by about",
    "a third where carp had been stocked, whereas it held in the",
    "ponds that had been left alone since the flood of last",
    "winter.",
)
BODY = lines("The body.", top=400)


@pytest.mark.parametrize(
    "furniture",
    [
        lambda n: [(300, 40, 10, f"{n + 1040}")],
        lambda n: [(300, 40, 10, f"Page {n} of 3")],
        lambda n: [(300, 40, 10, f"F-{n}")],
        lambda n: [(300, 300 - 20 * n, 10, f"{n + 7} Pond Trust")],
        lambda n: [(72, 760, 10, "Pond Studies 12(3), 2021")],
        lambda n: [(72, 760, 10, ["Newts", "Carp", "Reeds"][n - 1]), (500, 760, 10, f"{n + 20}")],
        lambda n: ["BT /F 8 Tf 0 1 -1 0 30 300 Tm (Copy 17) Tj ET"],
    ],
)
def test_page_numbers_and_running_heads_are_dropped(furniture):
    assert texts(read(*[furniture(n) + BODY for n in (1, 2, 3)])) == ["The body."] * 3


@pytest.mark.parametrize(
    ("y", "text"),
    [
        (50, lambda n: f"Total due {n * 120}.50"),
        (50, lambda n: "Total due $120"),
        (50, lambda n: f"Total due {n * n * 70}"),
        (50, lambda n: f"{2000 + n * n}"),
        (50, lambda n: f"Figure {n}"),
        (750, lambda n: f"Question {n}"),
        (750, lambda n: f"Invoice {1000 + n}"),
        (750, lambda n: "(in millions)"),
    ],
)
def test_the_authors_lines_at_the_edge_of_every_page_are_kept(y, text):
    content = read(*[[(72, y, 10, text(n)), *BODY] for n in (1, 2, 3)])
    assert [t for t in texts(content) if t != "The body."] == [text(n) for n in (1, 2, 3)]


@pytest.mark.parametrize("step", [14, 24])
def test_a_table_that_fills_its_pages_loses_no_row(step):
    rows = [(f"Plot {n}", str(n), str(n * 3)) for n in range(1, 91)]
    header = ("Plot", "Size", "Rent")
    pages = [grid(header, *rows[n : n + 30], top=760, step=step) for n in (0, 30, 60)]
    assert texts(read(*pages)) == [f"Plot: {a}; Size: {b}; Rent: {c}" for a, b, c in rows]


def test_a_heading_that_happens_to_open_several_pages_is_kept():
    tops = ["Examples", "Some text.", "Examples", "More text.", "Yet more."]
    content = read(*[[(72, 740, 10, top), *BODY] for top in tops])
    assert texts(content).count("Examples") == 2


def test_line_numbers_are_not_in_sentences():
    assert "ponds fell by a third where" in texts(misread("linenum"))[0]


@pytest.mark.parametrize("x", [40, 57, 500])
@pytest.mark.parametrize("written_last", [False, True])
def test_line_numbers_are_dropped_from_either_margin(x, written_last):
    numbers, body = lines(*map(str, range(11, 17)), x=x), lines(*PROSE)
    page = (
        body + numbers if written_last else [i for p in zip(numbers, body, strict=True) for i in p]
    )
    last_page = [(x, 700, 10, "17"), (72, 700, 10, "The end.")]
    assert texts(read(page, last_page)) == [" ".join(PROSE), "The end."]


def test_numbers_on_every_fifth_line_are_dropped():
    numbers = [(40, 700 - 12 * (n - 1), 10, str(n)) for n in (5, 10, 15)]
    assert texts(read(lines(*PROSE[:5] * 3) + numbers)) == [" ".join(PROSE[:5] * 3)]


def test_the_numbers_of_a_list_or_a_table_are_kept():
    items = [(str(n), "keep the garden and all of its paths in good order;") for n in range(1, 6)]
    assert texts(read(grid(*items, columns=(72, 100)))) == [" ".join(item) for item in items]
    years = [(str(year), "carp stocked", "12") for year in range(2019, 2024)]
    assert texts(read(grid(*years))) == ["; ".join(row) for row in years]


def test_a_watermark_is_not_in_the_text():
    text = " ".join(texts(misread("water")))
    assert "potest, si aliquod aeternum" in text
    assert "DRAFT" not in text
    level = [*lines(*PROSE[:3]), (100, 655, 60, "SAMPLE"), *lines(*PROSE[3:], top=664)]
    short = [*lines("The end.", top=750), (100, 655, 60, "SAMPLE")]
    assert texts(read(level, short)) == [" ".join(PROSE), "The end."]


def test_small_text_at_an_angle_is_kept_out_of_the_sentence_but_not_lost():
    label = "BT /F 9 Tf 0 1 -1 0 40 500 Tm (Newts a hectare) Tj ET"
    page = [*lines(*PROSE[:3]), label, *lines(*PROSE[3:], top=664)]
    assert texts(read(page)) == [" ".join(PROSE), "Newts a hectare"]


def test_printed_numbers_label_the_pages_of_a_file_that_has_no_labels():
    content = read(*[[(300, 40, 10, str(n + 40)), *BODY] for n in (1, 2, 3)])
    assert content.blocks[-1].locator.place == "p. 43 (PDF page 3)"


def test_a_transcript_loses_its_line_numbers_and_none_of_its_lines():
    said = ["Q. Did you open the sluice, or did you see", "anybody else who did?", "A. No."] * 8
    page = grid(
        *[(str(n), text) for n, text in enumerate(said, 1)], columns=(60, 90), top=750, step=24
    )
    assert " ".join(texts(read(page, page))) == " ".join(said * 2)


def test_page_numbers_beside_an_index_are_not_taken_for_line_numbers():
    page, top = [], 700
    for number in (numbers := [*range(43, 50), 77]):
        entry = PROSE[:2] if number % 3 else PROSE[:1]
        page += [*lines(*entry, top=top), (520, top - 12 * (len(entry) - 1), 10, str(number))]
        top -= 12 * len(entry) + 8
    text = " ".join(texts(read(page)))
    assert all(str(number) in text for number in numbers)
