"""Whole PDFs: their text, pages, forms and annotations. The other PDF tests build files as here."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from pkb.content import Block, Locator
from pkb.errors import Unreadable
from pkb.readers import read_bytes, read_file

MISREAD = Path(__file__).parents[2] / "fixtures" / "misread"
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def pdf(*pages, trailer="", catalog="", page="", letters=None, objects=()):
    """Each page is a list of raw operators and of (x, y, size, text), with "B" after it if bold.

    The type is Courier, 0.6 em a letter. `letters` says what characters stand for. `objects` are
    numbered from 100, and the pages are objects 6, 8 and so on.
    """

    def stream(text):
        return f"<</Length {len(text)}>>stream\n{text}\nendstream"

    def ink(x, y, size, text, font="F"):
        return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"

    pairs = [f"<{ord(a):02x}> <{b.encode('utf-16-be').hex()}>" for a, b in (letters or {}).items()]
    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    courier = "/Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/Courier"
    found = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<<{courier}{'/ToUnicode 5 0 R' if letters else ''}>>",
        f"<<{courier}-Bold>>",
        stream(f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap"),
    ]
    for items in pages:
        found += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
            f"/Resources<</Font<</F 3 0 R/B 4 0 R>>>>/Contents {len(found) + 2} 0 R{page}>>",
            stream("\n".join(item if isinstance(item, str) else ink(*item) for item in items)),
        ]
    numbered = [*enumerate(found, 1), *enumerate(objects, 100)]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in numbered)
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def lines(*rows, x=72, top=700):
    return [(x, top - 12 * n, 10, text) for n, text in enumerate(rows)]


def grid(*rows, columns=(72, 250, 350, 450), top=600, step=14):
    return [
        (x, top - step * n, 10, text)
        for n, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    ]


def rule(left, right, y):
    return f"0.5 w {left} {y} m {right} {y} l S"


def read(*pages, **options):
    return read_bytes(pdf(*pages, **options), url="https://example.org/a.pdf")


def texts(content):
    return [block.text for block in content.blocks]


def misread(name):
    return read_file(MISREAD / f"{name}.pdf")


def test_sentences_survive_line_ends_hyphens_footnotes_and_page_breaks():
    def furniture(number):
        return [(72, 760, 9, "Annual Report"), (300, 40, 9, str(number))]

    body = lines(
        "A well-known result was confirmed by a second, careful measure-",
        "ment in the winter. Afterwards nobody could doubt that the well-",
        "known result would stand, and so it was sent by the society to",
    )
    first = [*furniture(1), (72, 725, 16, "Findings"), *body, (72, 90, 7, "1 A footnote.")]
    second = furniture(2) + lines("London for printing. Then the committee went home for a year.")
    one, two = (Locator(page, headings=("Findings",)) for page in (1, 2))
    assert read(first, second).blocks == (
        Block("Findings", "heading", one),
        Block(
            "A well-known result was confirmed by a second, careful measurement in the winter. "
            "Afterwards nobody could doubt that the well-known result would stand, and so it was "
            "sent by the society to London for printing.",
            locator=one,
        ),
        Block("Then the committee went home for a year.", locator=two),
        Block("1 A footnote.", locator=one),
    )


def test_a_sentence_is_not_joined_across_a_page_that_could_not_be_read():
    first = lines("The tenant is to keep the garden in order, and shall at no time")
    assert len(read(first, [PICTURE], lines("pay for the repairs.")).blocks) == 2


def test_a_minus_sign_is_not_taken_for_a_bullet():
    content = read(lines("- 5 degrees was the low.", "- Frost followed."))
    assert texts(content) == ["- 5 degrees was the low.", "Frost followed."]


@pytest.mark.parametrize("matrix", ["0 1 -1 0 612 0", "-1 0 0 -1 612 792", "0 -1 1 0 0 792"])
def test_a_page_that_is_set_sideways_reads_like_an_upright_one(matrix):
    page = [*grid(("", "2023", "2024"), ("Rods", "12", "14"), ("Boats", "40", "55"), top=500)]
    page += [*lines("Dogs are allowed.", top=400), rule(72, 174, 403)]
    assert texts(read([f"{matrix} cm", *page])) == [
        "Rods; 2023: 12; 2024: 14",
        "Boats; 2023: 40; 2024: 55",
        "[struck out: Dogs are allowed.]",
    ]


def test_a_page_is_cited_by_its_printed_label_and_its_place_in_the_file():
    places = [block.locator.place for block in misread("labels").blocks]
    assert (places[0], places[-1]) == ("p. i (PDF page 1)", "p. 2 (PDF page 4)")
    content = read(lines("Text."), catalog="/PageLabels<</Nums[0<</S/D>>]>>")
    assert content.blocks[0].locator.place == "p. 1"


def test_form_values_stand_beside_their_labels():
    assert {"Plot number: B-417", "Annual rent: 86 euros"} <= set(texts(misread("form")))


def form(page, *fields):
    references = " ".join(f"{100 + n} 0 R" for n in range(len(fields)))
    widgets = [f"<</Type/Annot/Subtype/Widget{field}>>" for field in fields]
    options = {"catalog": f"/AcroForm<</Fields[{references}]>>", "page": f"/Annots[{references}]"}
    return texts(read(page, objects=widgets, **options))


@pytest.mark.parametrize(
    ("label", "field", "expected"),
    [
        ((72, 700, 10, "Name: ________"), "/FT/Tx/V(Ada)", "Name: Ada"),
        ((110, 714, 10, "Your name"), "/FT/Tx/V(Ada)", "Your name: Ada"),
        ((72, 300, 10, "Text."), "/FT/Tx/TU(Holder)/V(Ada)", "Holder: Ada"),
        ((72, 700, 10, "Town:"), "/FT/Ch/Ff 131072/Opt[[(y)(York)]]/V(y)", "Town: York"),
        ((164, 700, 10, "I agree"), "/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>", "☑ I agree"),
        ((164, 700, 10, "I agree"), "/FT/Btn/V/Off/AS/Off/AP<</N<</Yes 5 0 R>>>>", "☐ I agree"),
        ((72, 700, 10, "PIN:"), "/FT/Tx/Ff 8192/V(1234)", "PIN:"),
    ],
)
def test_each_kind_of_field_reads_as_it_shows(label, field, expected):
    assert expected in form([label], f"/T(f)/Rect[110 696 160 710]{field}")


def test_comments_and_typed_on_text_are_labelled_as_annotations():
    assert [(block.text, block.locator.role) for block in misread("annot").blocks] == [
        ("The boiler was serviced in March by the usual engineer.", ""),
        ("Ask about the cracked flue before winter.", "annotation"),
        ("Warranty ends in November 2029.", "annotation"),
    ]


def test_pages_that_are_pictures_are_named_and_blank_ones_are_not():
    assert misread("partscan").unread_pages == (2, 3, 4, 5, 6)
    stamped = [PICTURE, (400, 30, 8, "Scanned by the registry")]
    illustrated = [PICTURE, (72, 400, 10, "A slide with a background.")]
    assert read(lines("Text."), [], stamped, illustrated, [rule(0, 99, 9)]).unread_pages == (3,)


def test_a_page_whose_font_names_no_letters_is_unread_and_not_stored_as_noise():
    content = read(lines("Text."), lines("QQ ZZZ QZ"), letters={"Q": "\ue001", "Z": "\ue002"})
    assert (texts(content), content.unread_pages) == (["Text."], (2,))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"%PDF-1.4 cut short", "it is not a valid PDF file"),
        (pdf([]), "it has no text"),
        (pdf([PICTURE]), "a scan needs OCR"),
        (pdf([], trailer="/Encrypt<</Filter/Standard/V 1/R 2/P -4>>"), "it is encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_pdf_gives_its_true_reason(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_bytes(data, url="https://example.org/a.pdf")


def test_a_damaged_pdf_is_read_or_refused_but_never_crashes():
    rng = random.Random(0)
    for _ in range(60):
        data = bytearray(pdf(lines("Some text.")))
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(Unreadable):
            assert read_bytes(bytes(data), url="https://example.org/a.pdf").blocks


def test_pdfs_are_known_by_their_bytes_and_can_be_read_from_many_threads():
    def fetch(number):
        data = pdf(lines(f"This is report {number}."))
        return texts(read_bytes(data, url="https://example.org/get", content_type="text/html"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fetch, range(64))) == [[f"This is report {n}."] for n in range(64)]


def test_a_capital_on_the_next_page_carries_on_only_a_sentence_that_is_open():
    after = lines("March, when the ponds were visited at dusk by two of the", "observers.")
    opening = "The survey of all the ponds in the upper valley began in"
    assert len(read(lines(opening), after).blocks) == 1
    assert (
        len(read(lines("The survey of the ponds in the valley was as follows:"), after).blocks) == 2
    )


def test_a_lists_items_know_what_leads_into_them():
    page = lines("When you dilute acid, never:") + lines("- smoke", "- add water", top=670)
    content = read(page + lines("Then rinse the flask.", top=610))
    lead_in = "When you dilute acid, never:"
    assert [block.locator.lead_in for block in content.blocks] == ["", lead_in, lead_in, ""]
