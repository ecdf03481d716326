"""Each row stands alone, with every figure under its own header."""

from tests.pkb.readers.test_pdf import grid, lines, misread, read, rule, texts


def rows(content):
    return [block.text for block in content.blocks if block.kind == "row"]


def test_rows_keep_their_header_and_exponents_stay_raised():
    table = [("Name", "Town", "Born"), ("Ada", "London", "1815"), ("Charles", "", "1791")]
    power = [(72, 700, 10, "It has 10"), (126, 704, 7, "6"), (136, 700, 10, "small parts.")]
    assert texts(read(power + grid(*table, columns=(72, 192, 312)))) == [
        "It has 10⁶ small parts.",
        "Name: Ada; Town: London; Born: 1815",
        "Name: Charles; Born: 1791",
    ]


def test_figures_keep_their_years_and_a_wrapped_row_is_whole():
    found = rows(misread("table"))
    assert found[1] == "Permit: Season rod; 2023: 90; 2024: 110"
    assert found[-1] == (
        "Pond: Cedar; Treatment: Left alone since the flood of the year before; Newts: 77"
    )


def test_labels_and_values_have_no_header():
    page = grid(("Tenant", "Mara Lind"), ("Rent", "860 euros"), ("Rooms", "3"), ("Floor", "2"))
    assert texts(read(page)) == ["Tenant: Mara Lind", "Rent: 860 euros", "Rooms: 3", "Floor: 2"]


def test_two_columns_have_a_header_if_it_stands_out():
    header = [(72, 614, 10, "Permit", "B"), (250, 614, 10, "Fee", "B")]
    content = read(header + grid(("Rod", "12"), ("Boat", "40")))
    assert texts(content) == ["Permit: Rod; Fee: 12", "Permit: Boat; Fee: 40"]


def test_a_blank_cell_shifts_no_figure_even_with_no_header():
    content = read(grid(("Rods", "12", "14", "15"), ("Boats", "", "55", "56")))
    assert texts(content) == ["Rods; 12; 14; 15", "Boats; ; 55; 56"]


STATEMENT = [
    (200, 700, 10, "Statements of Income", "B"),
    (200, 686, 10, "(In millions)"),
    (365, 660, 10, "Year ended May 31,"),
    *grid(
        ("", "", "2018", "", "2017"),
        ("Sales:",),
        ("  Products", "$", "32,765", "$", "31,657"),
        ("Costs:",),
        ("  Products", "", "(547)", "", "—"),
        ("Depreciation of boats and of the sluices, net",),
        ("  of grants", "", "1,999", "", "2000"),
        columns=(72, 345, 365, 425, 445),
        top=646,
    ),
]


def test_a_statement_keeps_its_years_signs_sections_and_wrapped_labels():
    assert rows(read(STATEMENT)) == [
        "Sales:",
        "Sales: Products; 2018: $32,765; 2017: $31,657",
        "Costs:",
        "Costs: Products; 2018: (547); 2017: —",
        "Depreciation of boats and of the sluices, net of grants; 2018: 1,999; 2017: 2000",
    ]


def test_a_row_knows_its_tables_caption_and_units_which_stay_in_the_text():
    content = read(STATEMENT)
    locator = content.blocks[-1].locator
    assert locator.caption == "Statements of Income (In millions) Year ended May 31,"
    assert (locator.table, locator.row) == (1, 5)
    assert texts(content)[:3] == ["Statements of Income", "(In millions)", "Year ended May 31,"]


def test_a_caption_may_be_below_its_table():
    table = grid(("Pond", "Newts", "Carp"), ("Alder", "40", "0"))
    content = read([*lines("We counted twice."), *table, (72, 566, 10, "Table 2: Counts")])
    assert content.blocks[1].locator.caption == "Table 2: Counts"


def test_a_header_over_several_columns_heads_each_of_them():
    columns = (72, 200, 280, 380, 460)
    spanners = [(200, 614, 10, "Quarter"), (380, 614, 10, "Half year")]
    table = grid(
        ("", "2023", "2022", "2023", "2022"), ("Rods", "1", "2", "3", "4"), columns=columns
    )
    assert texts(read(spanners + table)) == [
        "Rods; Quarter 2023: 1; Quarter 2022: 2; Half year 2023: 3; Half year 2022: 4"
    ]


def test_a_rule_under_a_header_says_how_far_it_reaches():
    spanner = [(250, 614, 10, "Newts"), rule(245, 385, 610)]
    table = grid(("Pond", "Male", "Female", "Carp"), ("Alder", "1", "2", "3"))
    assert texts(read(spanner + table)) == ["Pond: Alder; Newts Male: 1; Newts Female: 2; Carp: 3"]


def test_new_years_in_mid_table_head_the_rows_below_them():
    table = [("", "2023", "2024"), ("Rods", "1", "2"), ("", "2021", "2022"), ("Rods", "3", "4")]
    assert texts(read(grid(*table))) == ["Rods; 2023: 1; 2024: 2", "Rods; 2021: 3; 2022: 4"]


def test_a_table_keeps_its_header_number_and_caption_across_pages():
    first = [(72, 620, 10, "Table 1. Fees"), *grid(("", "2023", "2024"), ("Rods", "12", "14"))]
    second = grid(("Boats", "40", "55"), ("Nets", "7", "8"), top=720)
    last = read(first, second).blocks[-1]
    assert last.text == "Nets; 2023: 7; 2024: 8"
    assert (last.locator.page, last.locator.table, last.locator.row) == (2, 1, 3)
    assert last.locator.caption == "Table 1. Fees"


def test_a_last_row_alone_on_its_page_keeps_its_header():
    first = grid(("", "2023", "2024"), ("Rods", "12", "14"))
    second = [*grid(("Boats", "40", "55"), top=720), *lines("That is all.", top=680)]
    assert rows(read(first, second))[-1] == "Boats; 2023: 40; 2024: 55"


def test_a_header_alone_at_the_foot_of_a_page_heads_the_next_page():
    first = [*lines("The fees follow."), *grid(("Permit", "2023", "2024"), top=80)]
    second = grid(("Rods", "12", "14"), ("Boats", "40", "55"), top=720)
    assert rows(read(first, second))[-1] == "Permit: Boats; 2023: 40; 2024: 55"


def test_another_table_on_the_next_page_borrows_no_header():
    first = grid(("", "2023", "2024"), ("Rods", "12", "14"))
    second = [*lines("The ponds were measured."), *grid(("Alder", "4", "5"), ("Birch", "7", "8"))]
    last = read(first, second).blocks[-1]
    assert (last.text, last.locator.table) == ("Birch; 7; 8", 2)


def test_a_table_that_was_written_column_by_column_is_read_row_by_row():
    page = grid(("Permit", "2023", "2024"), ("Rods", "12", "14"), ("Boats", "40", "55"))
    assert texts(read(sorted(page, key=lambda item: item[0]))) == texts(read(page))


def test_a_header_that_was_written_last_still_heads_its_columns():
    body = grid(("Rods", "12", "14"), ("Boats", "40", "55"), ("Nets", "7", "8"))
    assert texts(read(body + grid(("", "2023", "2024"), top=614)))[0] == "Rods; 2023: 12; 2024: 14"


def test_borders_part_cells_that_nearly_touch():
    table = grid(("Pond", "Owner", "Newts"), ("Alder", "Trust", "40"), columns=(72, 107, 142))
    borders = [f"0.5 w {x} 580 m {x} 612 l S" for x in (104.5, 139.5)]
    assert texts(read(table + borders)) == ["Pond: Alder; Owner: Trust; Newts: 40"]


def test_dots_that_lead_to_figures_are_a_gap():
    table = [("", "2023", "2024"), ("Rods" + "." * 24, "12", "14"), ("Boats" + " ." * 11, "4", "5")]
    assert texts(read(grid(*table))) == ["Rods; 2023: 12; 2024: 14", "Boats; 2023: 4; 2024: 5"]


def test_a_header_over_an_empty_column_is_not_lost():
    content = read(grid(("Pond", "Newts", "Carp", "Notes"), ("Alder", "40", "0")))
    assert texts(content) == ["Notes", "Pond: Alder; Newts: 40; Carp: 0"]


def test_two_short_columns_of_prose_are_no_table():
    left = ("The survey covered eleven ponds in", "the valley, and each of them was")
    right = ("visited at dusk by two observers in", "the spring.")
    assert texts(read(lines(*left) + lines(*right, x=320))) == [" ".join(left + right)]


def test_figures_with_units_are_not_taken_for_more_header():
    table = [("", "FY22", "FY23"), ("Sales", "1.2m", "1.4m"), ("Rent", "12 euros", "14 euros")]
    assert texts(read(grid(*table))) == [
        "Sales; FY22: 1.2m; FY23: 1.4m",
        "Rent; FY22: 12 euros; FY23: 14 euros",
    ]


def test_counts_that_look_like_years_are_not_taken_for_a_header():
    table = [("Year", "Newts", "Carp"), ("2020", "40", "3"), ("2021", "2000", "1999")]
    assert texts(read(grid(*table)))[-1] == "Year: 2021; Newts: 2000; Carp: 1999"


def test_a_totals_label_is_not_put_under_the_header_above_it():
    table = [("Item", "Count", "Price", "Sum"), ("Net", "2", "5", "10"), ("", "", "Due", "10")]
    assert texts(read(grid(*table)))[-1] == "Due; Sum: 10"


def test_rows_under_a_date_carry_it():
    table = [("", "Cost", "Value"), ("June 30, 2023",), ("Bonds", "1", "2")]
    table += [("June 30, 2022",), ("Bills", "3", "4")]
    assert texts(read(grid(*table)))[-1] == "June 30, 2022: Bills; Cost: 3; Value: 4"


def test_a_first_row_of_words_is_not_taken_for_more_header():
    table = [("", "Basic", "Full"), ("Boat", "No", "Yes"), ("Rods", "1", "4"), ("Fee", "$5", "$9")]
    assert texts(read(grid(*table)))[:2] == [
        "Boat; Basic: No; Full: Yes",
        "Rods; Basic: 1; Full: 4",
    ]


def test_the_addresses_above_an_invoices_table_are_not_its_header():
    addresses = lines("Pond Trust", "Mill Lane", top=640) + lines(
        "Mara Lind", "York", x=350, top=640
    )
    table = grid(("Item", "Count", "Price"), ("Net", "2", "5.00"), ("Rod", "1", "9.00"))
    assert rows(read(addresses + table))[0] == "Item: Net; Count: 2; Price: 5.00"


def test_years_with_marks_head_figures_that_are_not_directly_beneath():
    header = grid(("", "2023 (1)", "2024"), ("Fees:",), top=628)
    table = grid(("Rods", "12", "14"), ("Boats", "40", "55"), columns=(72, 305, 395))
    assert texts(read(header + table))[-1] == "Boats; 2023 (1): 40; 2024: 55"


def test_labels_that_were_written_after_their_figures_stand_before_them():
    page = grid(("", "2023", "2024"), ("Rods", "12", "14"), ("Boats", "40", "55"))
    assert texts(read(sorted(page, key=lambda item: item[0] == 72))) == texts(read(page))


def test_new_years_are_a_header_after_a_total_with_no_label():
    table = [("", "2023", "2024"), ("Rods", "1", "2"), ("", "10000", "20000")]
    table += [("", "2021", "2022"), ("Rods", "3", "4")]
    assert texts(read(grid(*table)))[-1] == "Rods; 2021: 3; 2022: 4"
