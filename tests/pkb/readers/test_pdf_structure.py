"""Headings, and the parts of a document that are not its body."""

from tests.pkb.readers.test_pdf import grid, lines, read

TEXT = "The survey covered eleven ponds in the upper valley."


def page(*items):
    """Well-spaced lines: a text in the body's type, or (size, text) and "B" if it is bold."""
    styled = [(10, item) if isinstance(item, str) else item for item in items]
    return [(72, 700 - 40 * n, *item) for n, item in enumerate(styled)]


def paths(content):
    return [block.locator.headings for block in content.blocks if block.text == TEXT]


def roles(content):
    return [block.locator.role for block in content.blocks]


def test_size_and_weight_give_the_whole_path_of_headings():
    first = page((18, "Ponds"), (14, "Care"), TEXT, (10, "Draining", "B"), TEXT)
    content = read(first, page(TEXT, (14, "Fees"), TEXT))
    draining = ("Ponds", "Care", "Draining")
    assert paths(content) == [("Ponds", "Care"), draining, draining, ("Ponds", "Fees")]
    assert content.blocks[1].locator.headings == ("Ponds", "Care")


def test_numbers_rank_headings_that_are_in_one_type():
    content = read(
        page((10, "2 Care", "B"), (10, "2.1 Nets", "B"), TEXT, (10, "3 Fees", "B"), TEXT)
    )
    assert paths(content) == [("2 Care", "2.1 Nets"), ("3 Fees",)]


def test_the_outline_names_headings_that_their_type_does_not_show():
    outline = [
        "<</First 101 0 R/Last 101 0 R>>",
        "<</Title(Care)/Parent 100 0 R/Dest[6 0 R/Fit]/First 102 0 R/Last 102 0 R>>",
        "<</Title(Draining)/Parent 101 0 R/Dest[8 0 R/Fit]>>",
    ]
    pages = page("1 Care", TEXT), lines("Draining", TEXT)
    content = read(*pages, catalog="/Outlines 100 0 R", objects=outline)
    assert paths(content) == [("1 Care",), ("1 Care", "Draining")]


def test_a_bold_sentence_or_total_is_no_heading():
    content = read(page(TEXT, (10, "Do not swim.", "B"), (10, "Total $1,200", "B"), TEXT))
    assert {block.kind for block in content.blocks} == {"prose"}


def test_an_abstract_and_a_list_of_references_are_marked():
    first = page("Abstract", "We counted newts.", (14, "Method"), TEXT)
    second = page((14, "References"), "Smith, J. (2001). Newts.", (14, "Appendix"), TEXT)
    marked = ["abstract"] * 2, [""] * 2, ["references"] * 2, [""] * 2
    assert roles(read(first, second)) == [role for part in marked for role in part]


def test_an_abstract_may_open_with_its_label():
    content = read(page("Abstract—We counted newts.", "Keywords: newts", TEXT))
    assert roles(content) == ["abstract", "", ""]


def test_a_chapter_about_references_is_no_list_of_them():
    assert set(roles(read(page((14, "References"), "A reference names a value.", TEXT)))) == {""}


def test_a_table_of_contents_is_marked_and_a_price_list_is_not():
    entries = lines(*[f"{name} {'.' * 30} {n}" for name, n in [("Care", 3), ("Fees", 9)]], top=660)
    assert roles(read([*page((14, "Contents")), *entries])) == ["contents"] * 3
    assert roles(read(entries)) == ["", ""]
    assert roles(read(page("Contents") + grid(("Care", "3"), ("Fees", "9")))) == ["contents"] * 3
