import re
from dataclasses import replace

import pytest

from pkb.report import Citation, Report
from pkb.table import Cell, Row, Table
from tools.exports import render
from tools.exports.attribution import link

playwright = pytest.importorskip("playwright.sync_api")

PHONE = {"width": 360, "height": 640}
DESKTOP = {"width": 1280, "height": 800}

QUOTED = "High-water comes twice a day, & about fifty minutes later than it did the day before."
PAGE = "The moon pulls the sea. " * 30 + QUOTED + " Sailors plan around it." * 30
TIDES = Citation(
    QUOTED, "Tide tables", "https://sea.example/tides", "page", "Cycles", "2026-03-01", "a" * 64,
    PAGE.index(QUOTED), PAGE.index(QUOTED) + len(QUOTED),
)  # fmt: skip
ARABIC = replace(TIDES, text="يحدث المد مرتين في اليوم.", kind="note", source="note:مد")
REPORT = Report(
    "How often?", "Twice [1][2].", (TIDES, ARABIC), (), "answered", "scripted", "2026-03-02T10:00Z"
)


@pytest.fixture
def show(browser, tmp_path):
    def show(report=REPORT, edit=str, **options):
        path = tmp_path / "report.html"
        path.write_bytes(edit(render(report, "html", lambda _: PAGE)).encode())
        page = browser.new_page(**{"viewport": DESKTOP, **options})
        page.goto(path.as_uri())
        return page

    yield show
    for context in browser.contexts:
        context.close()


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_choosing_a_citation_shows_it_in_its_source_without_javascript(show, viewport):
    page = show(viewport=viewport, java_script_enabled=False)
    source = page.get_by_role("dialog")
    playwright.expect(source).to_have_count(0)
    page.get_by_role("button", name="Quotation 1", exact=True).click()
    assert source.locator("mark").inner_text() == QUOTED
    for words in ("The moon pulls", "Sailors plan", "Tide tables", "2026-03-01"):
        assert words in source.inner_text()
    assert source.get_by_role("link").get_attribute("href") == link(TIDES)
    for part in (source.locator("mark"), source.get_by_role("link")):
        playwright.expect(part).to_be_in_viewport(ratio=0.99)


def test_the_keyboard_opens_a_source_and_returns_to_its_marker(show):
    page = show()
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    playwright.expect(page.get_by_role("link")).to_be_focused()
    page.keyboard.press("Escape")
    playwright.expect(page.get_by_role("dialog")).to_have_count(0)
    playwright.expect(page.locator(".marker").first).to_be_focused()


def test_on_a_wide_screen_a_source_opens_beside_the_text(show):
    page = show()
    column = page.locator("main").bounding_box()
    page.locator(".marker").first.click()
    assert page.locator("main").bounding_box() == column
    assert page.get_by_role("dialog").bounding_box()["x"] > column["x"] + column["width"]


def test_a_link_scrolls_the_page_to_its_sentence(browser, tmp_path):
    marked = QUOTED.replace("fifty", "fifty<sup>[4]</sup>")
    live = tmp_path / "live.html"
    live.write_text(f"<p style='height: 5000px'>High-water marks.</p><p id=it>{marked}</p>")
    with browser.new_page() as page:
        page.goto(link(TIDES).replace(TIDES.source, live.as_uri()))
        playwright.expect(page.locator("#it")).to_be_in_viewport()


def test_markup_in_a_source_stays_text(show):
    text = '--></style></title><script>document.title = "ran"</script><img src="x.png"> &amp;'
    citation = replace(TIDES, text=text, title=text, author=text)
    page = show(replace(REPORT, question=text, intro=text, citations=(citation,), gaps=(text,)))
    assert page.title() == text
    assert page.locator("h1, .intro, .words, .title, .gap").all_inner_texts() == [text] * 5
    assert page.locator("script, img").count() == 0


def test_even_a_doctored_file_runs_and_loads_nothing(show, tmp_path):
    (tmp_path / "x.css").write_text("h1 { display: none }")
    added = '<script>document.title = "ran"</script><link rel="stylesheet" href="x.css"><main>'
    page = show(edit=lambda html: html.replace("<main>", added))
    assert page.title() == REPORT.question
    assert page.locator("h1").is_visible()


def test_nothing_runs_off_the_side_of_a_phone(show):
    long = "w" * 300
    citation = replace(TIDES, text=f"{long}\n{long}", title=long, source=TIDES.source + long)
    intro = f"`{long}` " + "[1]" * 40
    page = show(replace(REPORT, question=long, intro=intro, citations=(citation,)), viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize(("scheme", "is_light"), [("light", True), ("dark", False)])
def test_the_page_follows_the_colour_scheme_even_with_windows_line_ends(show, scheme, is_light):
    page = show(edit=lambda html: html.replace("\n", "\r\n"), color_scheme=scheme)
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    red = int(re.match(r"rgb\((\d+)", colour)[1])
    assert (red > 128) == is_light


def test_print_is_black_on_white_with_addresses_and_no_open_panel(show):
    page = show(color_scheme="dark")
    page.locator(".marker").first.click()
    page.emulate_media(media="print")
    playwright.expect(page.locator("body")).to_have_css("color", "rgb(0, 0, 0)")
    assert page.locator(".address").first.is_visible()
    assert not page.locator("#source-1").is_visible()


def test_right_to_left_text_runs_right_to_left(show):
    playwright.expect(show().locator(".words").last).to_have_css("direction", "rtl")


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_a_click_anywhere_in_a_tables_cell_opens_its_quotation_in_context(show, viewport):
    columns = tuple(f"Column {n}" for n in range(6))
    cells = tuple(Cell(column, "Twice a day", "answered", (TIDES,)) for column in columns)
    rows = (Row("d1", TIDES.title, TIDES.source, TIDES.snapshot, cells),)
    page = show(
        Table(columns, rows, (), "answered", "m", REPORT.created).as_report(), viewport=viewport
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    box = page.locator("td").nth(1).bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    assert page.locator("mark").is_visible()
    assert "The moon pulls the sea." in page.locator("aside .excerpt").inner_text()
