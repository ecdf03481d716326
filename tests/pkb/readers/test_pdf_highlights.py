"""Drawing a PDF's pages, and finding stored text on them."""

import io
import random
from contextlib import closing

import pytest

from pkb.readers import read_bytes
from pkb.readers.pdf.showing.highlights import highlights
from pkb.readers.pdf.showing.picture import MAX_PIXELS, Pictures
from tests.pkb.readers.test_pdf import MISREAD, pdf

Image = pytest.importorskip("PIL.Image")


@pytest.fixture
def marked(pkb):
    """Each sentence of a PDF, with the areas that are highlighted for it."""

    def find(data):
        document = pkb.documents[pkb.documents.put("page", "a", read_bytes(data, url="http://a/"))]
        with closing(Pictures(data)) as pictures:
            return [
                (each.text, highlights(pictures, document, each.start, each.end))
                for each in document.sentences()
            ]

    return find


def baselines(areas):
    """In points from the foot of the page, to the nearest ten."""
    return [(area.page, round(792 * (1 - area.top - area.height * 0.77), -1)) for area in areas]


def picture(data, width=600):
    with closing(Pictures(data)) as pictures:
        return Image.open(io.BytesIO(pictures.png(1, width)))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 612 0 cm"])
def test_the_highlight_lies_on_the_ink_however_the_page_is_turned_or_cropped(
    marked, rotation, turn
):
    page = f"/Rotate {rotation}/CropBox[40 60 590 700]"
    data = pdf([turn, (100, 400, 12, "Only this line is on the page.")], page=page)
    [(_, [area])] = marked(data)
    drawn = picture(data)
    ink = drawn.point(lambda value: 255 * (value < 200)).getbbox()
    edges = area.left, area.top, area.left + area.width, area.top + area.height
    assert [edge * side for edge, side in zip(edges, drawn.size * 2, strict=True)] == (
        pytest.approx(ink, abs=6)
    )


def test_a_sentence_is_marked_across_a_hyphen_and_over_the_end_of_a_page(marked):
    first = [
        (72, 120, 10, "It began well. The harbour was then dredged by the authori-"),
        (72, 110, 10, "ties of the province, who had been waiting for many years and"),
    ]
    found = marked(pdf(first, [(72, 700, 10, "could wait no longer. It ended badly.")]))
    assert [baselines(areas) for _, areas in found] == [
        [(1, 120)],
        [(1, 120), (1, 110), (2, 700)],
        [(2, 700)],
    ]
    assert found[1][1][0].left == pytest.approx((72 + 15 * 6) / 612, abs=0.003)


def test_each_row_is_marked_on_its_own_line_though_rows_repeat(marked):
    chance = random.Random(7)
    for _ in range(12):
        rows = [
            (
                chance.choice(["Sales", "Total", "Net sales"]),
                *chance.choices(["5", "15", "51"], k=2),
            )
            for _ in range(8)
        ]
        cells = [
            (x, 680 - 20 * number, 10, text)
            for number, row in enumerate([("Item", "2023", "2024"), *rows])
            for x, text in zip((72, 250, 350), row, strict=True)
        ]
        found = marked(pdf(cells))
        assert [baselines(areas) for _, areas in found] == [[(1, 660 - 20 * n)] for n in range(8)]
        assert all(area.width > (350 - 72) / 612 for _, [area] in found)


def test_a_repeated_paragraph_is_marked_where_it_was_quoted_from(marked):
    texts = ["See the note below.", "Costs rose.", "See the note below.", "See the note below."]
    found = marked(pdf([(72, 600 - 60 * number, 10, text) for number, text in enumerate(texts)]))
    assert [baselines(areas) for _, areas in found] == [[(1, y)] for y in (600, 540, 480, 420)]


@pytest.mark.parametrize("name", ["twocol", "strike", "linenum", "table", "water"])
def test_every_sentence_of_an_awkward_file_has_a_place_of_its_own(marked, name):
    found = [tuple(areas) for _, areas in marked((MISREAD / f"{name}.pdf").read_bytes())]
    assert all(found) and len(set(found)) == len(found)


def test_words_that_are_not_on_the_page_are_not_marked(marked):
    assert (
        dict(marked((MISREAD / "annot.pdf").read_bytes()))["Warranty ends in November 2029."] == []
    )


def test_a_picture_keeps_its_colours_and_has_a_bounded_size():
    assert picture(pdf(["1 0 0 rg 0 0 612 792 re f"])).getpixel((9, 9)) == (255, 0, 0)
    assert picture(pdf([], page="/CropBox[0 0 3 792]")).height <= MAX_PIXELS + 1
