"""Tables, in a real browser."""

import csv
import re
import threading

from eval.fakes.model import call
from tests.driver.app.steps import arrive, expect, follow, press, see, submit

TOLLS = {"Arden": "40", "Brook": "9", "Crag": "1,200"}


def test_a_table_is_estimated_filled_sorted_extended_and_downloaded(app, model, pkb):
    allowed = threading.Event()

    def reader(request):
        if "Crag" in request.prompt:
            allowed.wait(60)
        [id], [column] = request.ids("crowns"), request.columns  # only what is new is asked
        toll = re.search(r"[\d,]+ crowns", request.evidence[id])[0]
        answer = {"answer": toll, "bullets": [id]} if column == "Toll" else {"answer": None}
        return call("write_row", cells=[{"column": column, **answer}])

    for town, toll in TOLLS.items():
        pkb.notes.write(town, f"The road is old. The toll in {town} is {toll} crowns.")
    model(reader)
    page = app()
    follow(page, "Tables")
    follow(page, "New table")
    for town in TOLLS:
        page.get_by_label(town).check()
    page.get_by_label("One question or heading a line").fill("Toll")
    see(page, "3 documents by 1 column, with 3 cells to fill. Estimated cost: $0.0")
    press(page, "Fill the table")
    see(page, "40 crowns")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    allowed.set()
    arrive(page, r"/tables/d\d")

    page.get_by_role("cell", name="9 crowns").click()
    expect(page.locator("#source mark")).to_have_text("The toll in Brook is 9 crowns.")
    for order in (["Brook", "Arden", "Crag"], ["Crag", "Arden", "Brook"]):
        follow(page, "Toll")
        expect(page.get_by_role("rowheader")).to_have_text(order)
    press(page, "Verify")
    see(page, "Verified.")

    follow(page, "Add a column")
    page.get_by_label("More, one question").fill("Mayor")
    see(page, "3 documents by 2 columns, with 3 cells to fill")
    submit(page, "Fill the table")
    with page.expect_download() as download:
        follow(page, "Download as CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["Toll"], row["Mayor"]) for row in rows] == [
        (f"{toll} crowns", "not stated") for toll in TOLLS.values()
    ]


def test_the_examples_make_a_table_with_no_key(app):
    page = app()
    press(page, "Add the examples")
    follow(page, "Compare three trials in a table")
    see(page, "With no key, each cell is the passage that best matches")
    press(page, "Fill the table")
    arrive(page, r"/tables/d\d")
    expect(page.get_by_role("row", name="Late coffee")).to_contain_text("26 students")
