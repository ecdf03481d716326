"""What a user does on several of the pages."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def ask(page, question, box="Ask a question"):
    page.get_by_role("textbox", name=box).fill(question)
    page.keyboard.press("Enter")


def arrive(page, path):
    """Waits until a page at such an address has loaded, with its scripts."""
    page.wait_for_url(re.compile(rf":\d+{path}"))


def see(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)
    page.wait_for_load_state()
