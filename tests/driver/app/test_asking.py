"""Asking, in a real browser."""

import re
import threading

from eval.fakes.model import Failure, Stall, call
from eval.fakes.scripts import in_turn, librarian, quoting
from tests.driver.app.steps import arrive, ask, expect, follow, press, ready, see, submit


def test_a_first_run_gets_from_the_examples_to_a_highlighted_source_with_no_key(app):
    page = app()
    expect(page.get_by_role("checkbox", name="Deep")).to_be_disabled()
    see(page, "need a model")
    press(page, "Add the examples")
    press(page, "What does late coffee do to deep sleep?")
    expect(page.locator("#source mark")).to_contain_text("cut deep sleep by 18%")
    page.go_back()
    press(page, "What does late coffee do to deep sleep?")
    see(page, "This is the stored report")


def test_a_run_shows_its_progress_and_outlives_its_tab(app, model, bridge):
    allowed = threading.Event()
    model(lambda r: (not r.calls or allowed.wait(60)) and quoting("503 metres")(r))
    page = app()
    ask(page, "How long is the Arden Bridge?")
    see(page, f"Read {bridge}")
    expect(page.locator("#so-far")).to_have_text(re.compile(r"\$0\.\d*[1-9]\d* so far"))
    context = page.context
    page.close()

    page = context.new_page()
    page.goto("/")
    follow(page, "1 under way")
    see(page, "Searching the web")
    allowed.set()
    expect(page.locator("#source mark")).to_have_text("It spans 503 metres.")

    ask(page, "And in metres?", "Ask a follow-up")
    see(page, "Earlier in this thread")
    follow(page, "How long is the Arden Bridge?")
    expect(page.locator(".thread")).to_contain_text("And in metres?")


def test_questions_and_consent_are_in_the_page_and_stop_works(app, model, web, pkb):
    secret = "the Zorblatt merger closes at Quillfeather House"
    pkb.notes.write("Merger", f"We agreed that {secret}.")
    search = call("web_search", query=secret)
    scripted = model(
        in_turn(call("ask_user", question="Which <b>merger</b>?"), search, search, Stall())
    )
    page = app()
    ask(page, "What about the merger?")
    ready(page.get_by_label("Which <b>merger</b>?")).fill("The second")
    with page.expect_response(page.url):  # looking in on the run must not wipe the answer
        pass
    submit(page, "Answer")
    see(page, secret)
    refused = page.locator("[name=prompt]").input_value()
    submit(page, "No")
    expect(page.locator("[name=prompt]")).not_to_have_value(refused)
    stale = page.request.post(f"{page.url}/answer", form={"prompt": refused, "answer": "yes"})
    assert stale.status == 400 and not web.searches
    submit(page, "Yes")
    see(page, "Searching the web")
    assert web.searches == [secret] and "The second" in scripted.requests[1].results[0]

    press(page, "Stop")
    expect(page.get_by_label("Ask again")).to_have_value("What about the merger?")
    assert [run["status"] for run in pkb.history.runs()] == ["interrupted"]


def test_typed_text_outlasts_a_reload_a_refusal_a_failure_and_a_stopped_app(app, model, pkb):
    model(lambda request: Failure(401, "no such key"))
    page = app()
    page.get_by_role("checkbox", name="Offline").check()
    page.get_by_label("Stop at $").fill("0.07")
    page.get_by_label("Ask a question").fill("Why is the sky blue?")
    page.reload()
    expect(page.get_by_role("checkbox", name="Offline")).to_be_checked()
    page.get_by_text("Scope", exact=True).click()
    page.get_by_label("Since").fill("last May")
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_contain_text("is not a date")
    page.get_by_label("Since").clear()
    press(page, "Ask")
    see(page, "no such key")
    assert '"dollars": 0.07' in next(pkb.db.traces.iterdir()).read_text()
    page.served.process.terminate()
    page.served.process.wait()
    press(page, "Ask")
    see(page, "Quoth is not answering")
    expect(page.get_by_label("Ask again")).to_have_value("Why is the sky blue?")


def test_a_selection_is_the_scope_of_a_question_and_of_its_follow_up(app, model, web, pkb):
    for town, toll in (("Arden", 4), ("Brook", 9), ("Crag", 7)):
        pkb.notes.write(town, f"The toll in {town} is {toll} crowns.")
    scripted = model(librarian)
    page = app()
    follow(page, "Library")
    page.get_by_label("Select Arden").check()
    page.get_by_role("searchbox").fill("crag")
    expect(page.locator(".items li")).to_have_count(1)
    page.get_by_label("Select Crag").check()
    press(page, "Ask about these")
    arrive(page, r"/\?in=")
    ask(page, "What is the toll?")
    arrive(page, "/reports/")
    ask(page, "Is the toll in crowns?", "Ask a follow-up")
    see(page, "Earlier in this thread")
    shown = " ".join(request.prompt for request in scripted.requests)
    assert "4 crowns" in shown and "7 crowns" in shown and "9 crowns" not in shown
    assert not web.requests


def test_asking_and_checking_work_without_scripts(app, pkb):
    pkb.notes.write("Tides", "The tide comes in twice a day. The tide is highest at new moon.")
    page = app("--offline", java_script_enabled=False)
    page.get_by_label("Ask a question").fill("When is the tide highest?")
    press(page, "Ask")
    follow(page, "Source of quotation 1")
    expect(page.locator("#source mark")).to_contain_text("highest at new moon")
