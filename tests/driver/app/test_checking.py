"""An answer beside its source, in a real browser."""

import os
import re
from dataclasses import replace

import pytest

from pkb.clock import now
from pkb.content import Block, Content
from pkb.document import cite
from pkb.papers.reference import Reference
from pkb.report import Report
from tests.driver.app.steps import arrive, expect, follow, press, see
from tests.pkb.readers.test_pdf import pdf

CLAIM = "The harbour was dredged to nine metres."
PAPER = pdf(
    *[[(72, 700, 11, f"The {name} page says little.")] for name in ("first", "second", "third")],
    [(72, 700, 11, "Nothing was built that year."), (72, 396, 11, CLAIM)],
    *[[(72, 700, 11, f"The {name} page says less.")] for name in ("fifth", "sixth", "last")],
)


@pytest.fixture
def report(pkb):
    """Stores a report that quotes these sentences of a source, and returns its address."""

    def store(source, *sentences, intro="It was deepened [1].", **fields):
        document = pkb.documents.at(str(source))
        citations = tuple(cite(document.locate(sentence)) for sentence in sentences)
        made = Report("How deep is it?", intro, citations, (), "answered", "scripted", now())
        return f"/reports/d{pkb.reports.put(replace(made, **fields))}"

    return store


@pytest.mark.parametrize("is_fetched", [False, True])
def test_a_pdf_opens_at_its_real_page_with_the_words_marked(
    app, quoth, report, vault, web, is_fetched
):
    source = web.serve("a.pdf", PAPER) if is_fetched else vault("a.pdf", PAPER)
    quoth("add", source)
    page = app(width=1280 if is_fetched else 360)
    page.goto(report(source, CLAIM))
    page.get_by_text("It was deepened").click()
    arrive(page, r"/reports/d2\?quote=1")
    mark, picture = page.locator("rect.highlight"), page.get_by_alt_text("Page 4")
    expect(mark).to_be_in_viewport()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    drawn, sheet = mark.bounding_box(), picture.bounding_box()
    assert (drawn["x"] - sheet["x"]) / sheet["width"] == pytest.approx(72 / 612, abs=0.01)
    assert (drawn["y"] + drawn["height"] - sheet["y"]) / sheet["height"] == pytest.approx(
        0.5, abs=0.01
    )
    assert drawn["width"] / sheet["width"] == pytest.approx(len(CLAIM) * 6.6 / 612, abs=0.02)
    follow(page, "↓ Later pages")
    expect(page.get_by_alt_text("Page 7")).to_be_attached()
    follow(page, "Text")
    expect(page.locator("#source .text mark")).to_have_text(CLAIM)
    follow(page, "Open in the library")
    arrive(page, "/documents/")
    expect(mark).to_be_in_viewport()


def test_a_changed_file_shows_the_copy_that_was_quoted_and_says_so(app, quoth, report, vault):
    path = vault("a.pdf", PAPER)
    quoth("add", path)
    page = app()
    os.utime(path, (0, 0))  # which changes nothing in it
    page.goto(report(path, CLAIM))
    expect(page.locator("rect.highlight")).to_be_visible()

    vault("a.pdf", pdf([(72, 700, 11, CLAIM.replace("nine", "seven"))]))
    page.reload()
    see(page, "This source has changed since. This is the copy that was quoted")
    expect(page.locator("#source mark")).to_have_text(CLAIM)
    assert page.request.get("/documents/d1/pages/1.png").status == 404
    press(page, "Verify")
    see(page, "It now says: “The harbour was dredged to seven metres.”")
    see(page, "no longer has these words")
    path.unlink()
    quoth("sync")
    page.reload()
    see(page, "This source is no longer there")
    expect(page.locator("#source mark")).to_have_text(CLAIM)


def test_on_a_phone_the_keyboard_opens_and_closes_a_source_and_back_works(app, pkb, report):
    filler = "\n\n".join(f"Paragraph {number} fills the page." for number in range(900))
    pkb.notes.write("Port", f"It opened in May.\n\n{filler}\n\n{CLAIM}\n\n{filler}")
    page = app(width=360)
    page.goto(report("note:port", CLAIM, "It opened in May.", intro="Deep [1], and new [2]."))
    source, marker = (
        page.locator("#source"),
        page.get_by_role("link", name="Quotation 1", exact=True),
    )
    expect(source).to_be_hidden()
    marker.press("Enter")
    expect(source.locator("mark")).to_be_in_viewport()
    expect(source.locator(".scroller")).to_be_focused()
    follow(page, "Next quotation")
    expect(source.locator("mark")).to_have_text("It opened in May.")
    page.go_back()
    expect(source.locator("mark")).to_have_text(CLAIM)
    page.keyboard.press("Escape")
    expect(source).to_be_hidden()
    expect(marker).to_be_focused()


def test_a_report_is_verified_copied_and_downloaded_in_a_click(
    app, quoth, report, bridge, pkb, tmp_path
):
    quoth("add", bridge)
    pkb.references.put(1, Reference(doi="10.1000/arden", retraction="2020-01-01"))
    page = app(permissions=["clipboard-read", "clipboard-write"])
    page.goto(report(bridge, "It spans 503 metres.", gaps=("The meaning is unchecked.",)))
    see(page, "This answer quotes a paper that has been retracted")
    expect(page.locator(".gaps")).to_be_in_viewport()
    press(page, "Copy with citations")
    expect(page.locator("#toast")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "> It spans 503 metres.[^1]" in copied and bridge in copied
    for name in ("Markdown", "HTML", "JSON"):
        with page.expect_download() as download:
            follow(page, f"Download as {name}")
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)
        assert saved.stem == "How-deep-is-it" and "It spans 503" in saved.read_text()
        assert "verified" in quoth("verify", saved).out
    press(page, "Verify")
    see(page, "Matches the stored copy.")


def test_every_page_keeps_text_as_text_names_its_controls_and_fits_a_phone(app, pkb, quoth, report):
    attack = "<img src=x onerror=alert(1)>\"'><script>alert(1)</script>{{7*7}}" + "w" * 80
    text = f"Beware {attack} of it."
    content = Content(attack, (Block(text),), author=attack, tags=(attack,))
    pkb.documents.put("page", "javascript:alert(1)", content)
    note = pkb.notes.write(attack, f"{attack} [a](javascript:alert(1)) ![b](http://x.example/b)")
    address = report(
        "javascript:alert(1)", text, intro=f"{attack} [1]", question=attack, gaps=(attack,)
    )
    table = quoth("table", f"Beware {attack}", "--in", "d1", "--json").json["id"]
    page = app(width=340)
    for path in (
        *("/", "/history", "/library?add=1&q=beware", f"/library?q={attack}&tag={attack}"),
        *(address, f"{address}?quote=1", "/documents/d1", f"/documents/{note.ref}"),
        *(f"/notes/{note.ref}", "/forget?in=d1", "/tables", f"/tables/{table}"),
        *("/tables/new?in=d1", f"/tables/new?table={table}", f"/?question={attack}&in=d1"),
    ):
        page.goto(path)
        assert "&lt;script&gt;alert(1)" in page.content(), path
        assert not page.locator("main :is(script, img, [href^=javascript])").count(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        assert page.locator("h1").count() == 1
        tree = page.locator("body").aria_snapshot()
        assert not re.search(
            r"- (button|link|textbox|searchbox|checkbox|combobox)(:|$| \[)", tree, re.M
        )
