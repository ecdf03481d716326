import csv
import io
import random

import pytest

from tests.pkb.readers.building import cited, read, texts


def table(*rows):
    """A table that marks no header. Cells are parted by bars."""
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split("|")) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        (
            ["Tenant|Mara Lind", "Rent|860", "Deposit|1720"],
            ["Tenant: Mara Lind", "Rent: 860", "Deposit: 1720"],
        ),
        (["Year|2020", "Rent|860"], ["Year: 2020", "Rent: 860"]),
        (["Year|Newts", "2020|12"], ["Year: 2020; Newts: 12"]),
        (["|2023|2024", "Boat||55", "Rod|1|2"], ["Boat; 2024: 55", "Rod; 2023: 1; 2024: 2"]),
        (
            ["Made|1 May", "Pond|May|June", "Mill|1|2", "Source: Bo"],
            ["Made; 1 May", "Pond: Mill; May: 1; June: 2", "Source: Bo"],
        ),
        (
            ["|Rain||Snow", "Town|May|June|May|June", "Oslo|1|2|3|4"],
            ["Town: Oslo; Rain May: 1; Rain June: 2; Snow May: 3; Snow June: 4"],
        ),
        (["Rent|2000|1950", "Boat||55"], ["Rent; 2000; 1950", "Boat; [blank]; 55"]),
        (["Ada|London|1915", "Bo|Oslo|1991"], ["Ada; London; 1915", "Bo; Oslo; 1991"]),
        (["Ada|London|maths", "Bo|Oslo|art"], ["Ada; London; maths", "Bo; Oslo; art"]),
        (
            ["Name:|Ada|Town:|Oslo", "Born:|1815|Died:|1852"],
            ["Name: Ada; Town: Oslo", "Born: 1815; Died: 1852"],
        ),
        (
            ["Pond|May|June", "Mill|1|2", "||", "Weir|dry|shut", "Ford|3|4"],
            [
                "Pond: Mill; May: 1; June: 2",
                "Pond: Weir; May: dry; June: shut",
                "Pond: Ford; May: 3; June: 4",
            ],
        ),
        (
            ["Pond|May|June", "Mill|1|2", "||", "Item|2023|2024", "Net|3|4"],
            ["Pond: Mill; May: 1; June: 2", "Item: Net; 2023: 3; 2024: 4"],
        ),
        (
            ["Pond|Count|Never filled in", "Mill|1|"],
            ["Pond; Count; Never filled in", "Pond: Mill; Count: 1"],
        ),
    ],
)
def test_a_row_is_a_header_only_on_evidence(rows, right):
    assert texts(read("a.html", table(*rows))) == right


def test_a_statement_keeps_its_years_signs_caption_and_units():
    content = read(
        "a.html",
        "<p>Table 2. Income</p><p>(In millions, except per share)</p><table>"
        "<tr><td></td><td colspan=2>2024</td><td colspan=2>2023</td></tr>"
        "<tr><td>Sales</td><td>$</td><td>1,200</td><td>$</td><td>900</td></tr></table>",
    )
    caption, units, row = content.blocks
    assert row.text == "Sales; 2024: $1,200; 2023: $900"
    assert row.locator.caption == f"{caption.text} {units.text}"


def test_a_caption_below_belongs_to_the_table_above_it_only():
    body = table("a|1", "b|2")
    blocks = read("a.html", f"{body}<p>Table 1: First</p><p>Table 1 shows it.</p>{body}").blocks
    found = {
        (block.locator.table, block.locator.caption) for block in blocks if block.kind == "row"
    }
    assert found == {(1, "Table 1: First"), (2, "")}


def test_a_cell_merged_down_many_rows_shifts_no_column():
    rows = "<tr><td rowspan=80>Oslo</td><td>0</td></tr>" + "<tr><td>7</td></tr>" * 79
    found = texts(read("a.html", f"<table><tr><th>Town</th><th>Rain</th></tr>{rows}</table>"))
    assert found[-1] == "Town: Oslo; Rain: 7"


def test_a_header_too_long_to_repeat_is_kept_once():
    question = "How many newts did you see " * 10
    header, row = texts(read("a.csv", f"Pond,{question}\nMill,3"))
    assert question.strip() in header and row.endswith("…: 3") and len(row) < 150


@pytest.mark.parametrize(
    "text",
    [
        "Pond\tMay\tJune\nMill\t\t2\n\nWeir\t3\t4",
        "Pond   May   June\n----   ---   ----\nMill            2\nWeir     3      4",
        "Pond   May   June\nMill            2\n\nWeir     3      4",
        "| Pond | May | June |\n|---|---|---|\n| Mill | | 2 |\n| Weir | 3 | 4 |",
    ],
)
def test_a_table_in_plain_text_keeps_its_columns(text):
    assert texts(read("a.txt", text)) == ["Pond: Mill; June: 2", "Pond: Weir; May: 3; June: 4"]


def test_labels_and_values_in_plain_text_have_no_header():
    assert texts(read("a.txt", "Tenant\tMara Lind\nRent\t860 euros")) == [
        "Tenant: Mara Lind",
        "Rent: 860 euros",
    ]


def test_a_cell_of_several_lines_is_read_whole():
    text = "+--+--+\n|Pond|Rule|\n+==+==+\n|Mill|Fishing is|\n| |not allowed|\n+--+--+"
    assert texts(read("a.txt", text))[0] == "Pond: Mill; Rule: Fishing is not allowed"


def test_a_shells_pipes_are_no_table():
    assert texts(read("a.txt", "ls | wc\nps | less")) == ["ls | wc", "ps | less"]


def test_csv_is_cited_by_row_under_its_title():
    content = read(
        "a.csv", 'Ponds, by depth\n\nPond;Depth;Code\nMill;1,5;007\n\n"The\nWeir";2,5;\n'
    )
    assert cited(content) == [
        ("Ponds, by depth", "row 1"),
        ("Pond: Mill; Depth: 1,5; Code: 007", "row 4"),
        ("Pond: The Weir; Depth: 2,5", "row 6"),
    ]
    assert content.blocks[1].locator.caption == "Ponds, by depth"


@pytest.mark.parametrize("seed", range(30))
def test_every_value_of_a_csv_file_stays_under_its_own_header(seed):
    rng = random.Random(seed)
    header = [f"Column {letter}" for letter in "ABCDE"[: rng.randint(3, 5)]]
    values = ["", "12", "1,5", "a; b", 'the "big" one', "n/a", "2024", "Zoë"]
    rows = [[f"row {n}", *rng.choices(values, k=len(header) - 2), "7"] for n in range(8)]
    file = io.StringIO()
    csv.writer(file, delimiter=rng.choice(",;\t")).writerows([header, *rows])
    right = [
        "; ".join(f"{label}: {value}" for label, value in zip(header, row, strict=True) if value)
        for row in rows
    ]
    assert texts(read("a.csv", file.getvalue())) == right


@pytest.mark.parametrize("seed", range(30))
def test_no_shape_of_table_loses_a_cell(seed):
    rng = random.Random(seed)
    names = [f"{rng.choice(['x', ''])}{n}7 " for n in range(100, 130)]
    markup = "".join(
        rng.choice(["", "", "<tr>", "<td></td>"])
        + rng.choice(["<td", "<td", "<th"])
        + f" colspan={rng.choice('1112')} rowspan={rng.choice('1113')}>{name}"
        for name in names
    )
    stored = " ".join(texts(read("a.html", f"<table><tr>{markup}</table>")))
    assert [name for name in names if name.strip() not in stored] == []
