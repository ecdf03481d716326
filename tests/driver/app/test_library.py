"""The library, history and settings, in a real browser."""

from eval.fakes.papers import FakePaper
from tests.driver.app.steps import arrive, ask, expect, follow, press, see


def drop(page, *paths):
    """As from the desktop, which a script in the page cannot imitate for a folder."""
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 200, "data": data})


def test_adding_says_what_came_in_and_what_did_not(app, vault, bridge, pkb):
    vault("tides.md", "# Tides\n\nThe tide comes in twice a day.")
    vault("passwords.txt", "It is hunter2 everywhere.")
    vault("broken.pdf", "%PDF-1.4 and then nothing")
    page = app()
    page.get_by_label("a folder’s path").fill(f'"{vault.path}"\n{bridge}\n{bridge}-gone')
    press(page, "Add")
    see(page, "2 added, 2 skipped, 1 passed over")
    see(page, "Named like a store of credentials")
    see(page, "broken.pdf")
    follow(page, "Add more")
    page.get_by_label("a folder’s path").fill("/no/such/folder")
    press(page, "Add")
    see(page, "There is no file or folder at /no/such/folder")
    expect(page.get_by_label("a folder’s path")).to_have_value("/no/such/folder")
    vault("new.md", "A new file.")
    follow(page, "See the library")
    press(page, "Sync")
    see(page, "1 added, 1 unchanged")


def test_uploads_are_copies_that_go_when_they_are_forgotten(app, vault, tmp_path):
    vault("trip/day 1.md", "We walked to the lighthouse.")
    vault("trip/passwords.txt", "It is hunter2 everywhere.")
    page, uploads = app(), tmp_path / "pkb-uploads"
    vault("plans/may/plan.md", "Leave at dawn by the ferry.")
    drop(page, vault.path / "plans", vault("empty.md", ""))
    see(page, "1 added, 1 skipped")
    follow(page, "Add more")
    page.get_by_label("Choose a folder").set_input_files(vault.path / "trip")
    see(page, "1 added, 1 passed over")
    assert {path.name for path in uploads.rglob("*.*")} == {"plan.md", "day 1.md"}

    follow(page, "Ask a question")
    page.get_by_role("checkbox", name="Offline").check()
    ask(page, "When do we leave by the ferry?")
    arrive(page, "/reports/")
    follow(page, "Library")
    page.get_by_label("Select all on this page").check()
    press(page, "Forget")
    see(page, "Forget 2 documents?")
    see(page, "It will lose those quotations")
    assert any(uploads.iterdir())
    press(page, "Forget for good")
    see(page, "Nothing is here yet")
    assert not any(uploads.iterdir()) and (vault.path / "trip/day 1.md").exists()
    assert b"at dawn" not in b"".join(path.read_bytes() for path in tmp_path.glob("pkb.db*"))


def test_search_follows_typing_and_lists_have_pages_and_addresses(app, quoth, vault):
    page = app()
    for number in range(30):
        vault(f"{number}.md", f"# Fern {number}\n\nFerns like shade. #plants")
    filler = "\n\n".join(f"Paragraph {number} is about soil." for number in range(1500))
    vault("leaf.md", f"# Leaves\n\n{filler}\n\nPhotosynthesis needs light.")
    quoth("add", vault.path)  # the command line, while the app is running
    follow(page, "Library")
    expect(page.locator(".items li")).to_have_count(25)
    follow(page, "Next →")
    expect(page.locator(".items li")).to_have_count(6)
    page.get_by_role("searchbox").press_sequentially("photosyn")
    expect(page.locator(".items mark")).to_have_text("Photosynthesis")
    arrive(page, r"/library\?q=photosyn$")
    follow(page, "Leaves")
    expect(page.get_by_text("Photosynthesis needs light.")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("photosyn")
    page.get_by_text("Filter", exact=True).click()
    page.get_by_role("combobox", name="Tag").select_option("plants")
    see(page, "Nothing in the library matches")


def test_a_note_keeps_its_draft_its_versions_and_its_id(app, pkb):
    pkb.notes.write("Taken", "Another note.")
    page = app()
    follow(page, "Library")
    follow(page, "New note")
    page.get_by_label("Title").fill("taken")
    page.get_by_label("Text").fill("\n- Buy *rope*")
    page.reload()
    see(page, "This is your unsaved draft")
    press(page, "Save")
    see(page, "You already have a note called “Taken”")
    page.get_by_label("Title").fill("Errands")
    press(page, "Save")
    expect(page.locator("li em")).to_have_text("rope")

    follow(page, "Edit")
    expect(page.get_by_label("Text")).to_have_value("\n- Buy *rope*")
    page.get_by_label("Title").fill("Chores")
    page.get_by_label("Text").fill("Buy tar.")
    press(page, "Save")
    arrive(page, "/documents/d2")
    assert [version.title for version in pkb.notes.versions(2)] == ["Errands", "Chores"]
    assert pkb.documents.identify("Chores") == 2 and pkb.documents.counts() == {"note": 2}
    page.goto("/notes/new")
    expect(page.get_by_label("Text")).to_be_empty()


def test_history_is_searched_and_settings_show_the_spending_and_the_checks(app, quoth, pkb):
    pkb.notes.write("Coast", "The tide comes in at noon. The ferry leaves at dawn.")
    for question in ("When is the tide in?", "When does the ferry leave?", "When is the tide in?"):
        quoth(question, "--offline")
    page = app()
    follow(page, "History")
    expect(page.locator(".items li")).to_have_count(2)
    page.get_by_role("searchbox").fill("ferr")
    expect(page.locator(".items .name")).to_have_text(["When does the ferry leave?"])
    follow(page, "Settings")
    see(page, "1 report replayed")
    press(page, "Check the set-up")
    see(page, "Database: ok")
    see(page, "Search: failed")


def test_papers_come_in_by_doi_or_bibliography_and_show_their_warnings(app, web, vault, tmp_path):
    said, doi = "Citrus fruit cured scurvy in six days.", "10.1234/jnm.45"
    web.literature.add(FakePaper("Citrus", abstract=said, doi=doi, retracted_in=("crossref",)))
    page = app()
    page.get_by_label("a folder’s path").fill(doi)
    press(page, "Add")
    expect(page.locator(".items")).to_contain_text("RETRACTED abstract only Paper · Lind et al.")
    follow(page, "Ask a question")
    page.get_by_role("checkbox", name="Papers").check()
    ask(page, "What cured scurvy?")
    expect(page.locator("#source h2").first).to_contain_text("RETRACTED")
    with page.expect_download() as download:
        follow(page, "Download as BibTeX")
    assert doi in download.value.path().read_text()

    follow(page, "Library")
    entry = "@article{k, title={Otters}, author={Ada Byron}, year=1840, abstract={They eat eels.}}"
    drop(page, vault("mine.bib", entry))
    see(page, "Byron 1840")
    page.goto("/library")
    page.get_by_text("Filter", exact=True).click()
    page.get_by_role("combobox", name="Folder").select_option(label="mine.bib")
    expect(page.locator(".items .name")).to_have_text(["Otters"])
    follow(page, "Otters")
    assert (tmp_path / "pkb-uploads/mine.bib").exists() and not page.locator(".notice").count()
    follow(page, "Forget")
    press(page, "Forget for good")
    expect(page.locator(".items .name")).to_have_text(["Citrus"])
    assert not (tmp_path / "pkb-uploads/mine.bib").exists()
