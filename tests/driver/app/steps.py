"""What a user does on several of the pages."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def ready(control):
    """The control, once it is there and its page's scripts have run."""
    control.wait_for()
    control.page.wait_for_load_state()
    return control


def press(page, name):
    ready(page.get_by_role("button", name=name, exact=True)).click()


def submit(page, name):
    """Presses a button, and waits for the page that comes of it."""
    with page.expect_navigation():
        press(page, name)


def follow(page, name):
    ready(page.get_by_role("link", name=name, exact=True).first).click()
    page.wait_for_load_state()


def ask(page, question, box="Ask a question"):
    ready(page.get_by_role("textbox", name=box)).fill(question)
    page.keyboard.press("Enter")


def arrive(page, path):
    """Waits until a page at such an address has loaded, with its scripts."""
    page.wait_for_url(re.compile(rf":\d+{path}"))


def see(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)
    page.wait_for_load_state()
