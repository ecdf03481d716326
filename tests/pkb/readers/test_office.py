import pytest

from pkb.readers import read_file
from tests.pkb.readers.building import MISREAD, SAMPLES, cited, docx, paragraph, read, texts


@pytest.mark.parametrize(
    ("name", "right"),
    [
        (
            "kv.docx",
            [
                "Tenant: Mara Lind",
                "Rent: 860 euros",
                "Notice: Three months",
                "Fees",
                "Permit: Day rod; 2023: 12; 2024: 14",
                "Permit: Boat; 2023: 40; 2024: 55",
            ],
        ),
        (
            "num.docx",
            [
                "1. Rent",
                "1.1 Rent is due on the first of the month.",
                "2. Ending",
                "2.1 Either side may give three months of notice.",
                "2.2 The deposit is returned within ten days.",
            ],
        ),
        (
            "track.docx",
            [
                "The fee is 450 euros.",
                "Middle.",
                "Dogs must be kept on a lead.",
                "The fee was [struck out: 300]350 euros.",
                "Hidden bit:",
                "Due by 30 June under clause 2.1.",
                "Dose is 5 µg, or 5 µg",
            ],
        ),
    ],
)
def test_a_word_file_reads_as_word_shows_it(name, right):
    assert texts(read_file(MISREAD / name)) == right


@pytest.mark.parametrize("suffix", ["docx", "odt", "doc", "rtf"])
def test_a_text_means_the_same_in_every_format(suffix):
    blocks = read_file(SAMPLES / f"survey.{suffix}").blocks
    assert [block.text for block in blocks if not block.locator.role][3:12] == [
        "We saw 10⁶ larvae in H₂O and 80⁴,⁵ newts.",
        "The fee was [struck out: 300]350 euros.",
        "The dose is 5 µg.",
        "1. Drain the pond",
        "2. Count the newts",
        "A bullet",
        "Table 1: Fees",
        "Permit: Day rod; 2024: 14",
        "Permit: Boat; 2023: 40; 2024: 55",
    ]
    assert {block.locator.caption for block in blocks if block.kind == "row"} == {"Table 1: Fees"}


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf"])
def test_a_reviewers_comment_follows_its_paragraph_and_is_labelled(suffix):
    anchor, comment = read_file(SAMPLES / f"survey.{suffix}").blocks[5:7]
    assert (anchor.text, anchor.locator.role) == ("The dose is 5 µg.", "")
    assert (comment.text, comment.locator.role) == ("Check this dose.", "annotation")


def test_an_old_word_file_keeps_its_comments_and_footer_after_its_text():
    assert cited(read_file(SAMPLES / "survey.doc"))[-2:] == [
        ("Check this dose.", "an annotation"),
        ("Confidential draft", ""),
    ]


@pytest.mark.parametrize("suffix", ["docx", "odt"])
def test_a_text_has_its_title_author_headings_and_footer(suffix):
    content = read_file(SAMPLES / f"survey.{suffix}")
    assert (content.title, content.author) == ("Pond survey", "Ada Lind")
    assert content.blocks[3].locator.headings == ("Methods", "Counts")
    assert cited(content)[-1] == ("Confidential draft", "")


def test_a_style_can_hide_or_raise_text():
    def style(name, inside):
        return f'<w:style w:type="character" w:styleId="{name}">{inside}</w:style>'

    def run(name, text):
        return f'<w:r><w:rPr><w:rStyle w:val="{name}"/></w:rPr><w:t>{text}</w:t></w:r>'

    styles = (
        style("Hidden", "<w:rPr><w:vanish/></w:rPr>")
        + style("Answer", '<w:basedOn w:val="Hidden"/>')
        + style("Up", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>')
    )
    body = paragraph("It is 10", run("Up", "1") + run("Up", "2") + run("Answer", "key"))
    assert texts(read("a.docx", docx(body, styles=styles)))[0] == "It is 10¹²"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"10\super 6\nosupersub  and caf\'e9", "10⁶ and café"),
        (r"10{\super \u8722?3} m", "10⁻³ m"),
        (r"Pay {\deleted 400}450{\v  key}.", "Pay 450."),
        (r"5 {\f1 \'6d}g", "5 µg"),
    ],
)
def test_rtf_keeps_its_figures_however_they_are_written(source, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}"
    assert texts(read("a.rtf", rf"{{\rtf1\ansi{fonts}{source}\par}}")) == [text]


def test_a_text_box_in_rtf_follows_the_sentence_that_it_is_anchored_in():
    source = r"{\rtf1 Pay {\shp{\*\shpinst{\shptxt Draft.\par}}}now.\par}"
    assert texts(read("a.rtf", source)) == ["Pay now.", "Draft."]


@pytest.mark.parametrize("suffix", ["pptx", "odp"])
def test_a_deck_is_cited_by_slide_past_an_empty_one(suffix):
    content = read_file(SAMPLES / f"talk.{suffix}")
    assert cited(content)[:5] == [
        ("Ponds", "slide 1"),
        ("Newts fell", "slide 1"),
        ("We saw 10⁶", "slide 1"),
        ("Say it slowly.", "slide 1, notes"),
        ("No title here", "slide 3"),
    ]
    assert (content.title, content.blocks[4].locator.headings) == ("Ponds", ())


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_is_cited_by_sheet_and_true_row_with_figures_as_shown(suffix):
    content = read_file(SAMPLES / f"costs.{suffix}")
    rows = [block for block in content.blocks if block.kind == "row"]
    assert [(row.text.partition("; Due")[0], row.locator.unit) for row in rows] == [
        ("Item: Rent; 2023: 1,234.50 €; Share: 12.5%", "sheet Costs, row 6"),
        ("Item: Hidden; 2023: 1; 2024: 2", "sheet Costs, row 8"),
        ("Item: [struck out: Boat]; 2023: 0.3; 2024: 55; Share: 50.0%", "sheet Costs, row 9"),
        ("Tenant: Mara Lind", "sheet Lease, row 1"),
        ("Rent: 860 euros", "sheet Lease, row 2"),
    ]
    assert rows[0].locator.caption == "Costs by year (in thousands of euros)"


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_comment_on_a_cell_is_labelled(suffix):
    comment = "Ask the landlord", "sheet Costs, row 6, an annotation"
    assert comment in cited(read_file(SAMPLES / f"costs.{suffix}"))
