import asyncio
import random

import pytest

from eval.fakes.web import LoopbackWeb
from pkb.content import Block, Content
from tools.web.errors import FetchFailed
from tools.web.fetch import Fetcher
from tools.web.walls import forwarding_address, wall

FORM = '<form><label>Email</label><input name="u"><input type="password"></form>'
SCRIPT = '<script src="/app.js"></script>'
ARTICLE = "<p>Sea otters wrap themselves in kelp so that they do not drift apart at night.</p>"

WALLS = [
    (
        "automated",
        "Just a moment...",
        "<p>a.example needs to review your connection's security.</p>",
    ),
    ("automated", "a.example", "<p>Please verify you are a human. Reference 81f2.</p>"),
    ("automated", "Un instant", "<p>Patientez un peu.</p><script>window._cf_chl_opt={}</script>"),
    ("automated", "Access Denied", "<p>You don't have permission to access this server.</p>"),
    ("log-in", "Sign in · Example", f"<p>Welcome back! We are glad to see you here.</p>{FORM}"),
    ("log-in", "Anmelden | Beispiel", f"<p>Schön, dass Sie wieder da sind.</p>{FORM}"),
    ("log-in", "Otters", "<p>Please log in or register to continue reading.</p>"),
    ("consent", "Before you continue to Example", "<p>Choose whether to accept cookies.</p>"),
    ("consent", "Example", "<p>We and our 840 partners use cookies. Accept all or reject.</p>"),
    (
        "JavaScript",
        "App",
        f"<noscript>You need to enable JavaScript to run this.</noscript>{SCRIPT}",
    ),
    ("JavaScript", "App", f'<div id="root"></div>{SCRIPT}'),
    ("JavaScript", "App", f'<div id="root"><p>Loading…</p></div>{SCRIPT}'),
]
REAL_PAGES = [
    ("Otters", f"<p>Otters float.</p>{SCRIPT}"),
    ("Otters float.", f"<p>Otters float.</p>{SCRIPT}"),
    ("Otters", f"{ARTICLE}<aside><h2>Log in</h2>{FORM}</aside>"),
    ("Otters", f"{ARTICLE}<p>We use cookies.</p><noscript>Please enable JavaScript.</noscript>"),
    ("Otters", f"{ARTICLE * 3}<p>Subscribe to continue reading.</p>"),
    ("CAPTCHA", "<p>A captcha asks you to verify you are human, and blocks bots.</p>"),
    ("Login", "<p>The login command stores a password for your account.</p>"),
    ("Access Denied", "<p>Access Denied is the fifth album by the band, released in 1992.</p>"),
    ("Loading", "<p>Loading a dishwasher well takes practice.</p>"),
    ("Challenges", "<p>Such a page sets <code>window._cf_chl_opt</code> in a script.</p>"),
    (
        "Are you a robot?",
        "".join(f"<p>Verify you are human, said captcha {n} to the bot.</p>" for n in range(50)),
    ),
]


def page(title, body):
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    return f"<!doctype html><html>{head}<body>{body}</body></html>".encode()


def fetch(data, **options):
    async def main(url):
        fetcher = Fetcher(["127.0.0.1"])
        try:
            return await fetcher.fetch(url, robots=False)
        finally:
            await fetcher.aclose()

    with LoopbackWeb() as web:
        return asyncio.run(main(web.serve("/page", data, **options)))


@pytest.mark.parametrize(("reason", "title", "body"), WALLS)
def test_a_wall_is_a_failed_fetch_that_says_which_kind(reason, title, body):
    with pytest.raises(FetchFailed, match=reason):
        fetch(page(title, body))


def test_a_wall_is_known_by_a_title_in_any_script():
    with pytest.raises(FetchFailed, match="log-in"):
        fetch(f"<title>ログイン</title><body><p>おかえりなさい。</p>{FORM}".encode())


@pytest.mark.parametrize(("title", "body"), REAL_PAGES)
def test_a_real_page_that_resembles_a_wall_is_read(title, body):
    assert fetch(page(title, body)).content.blocks


def test_plain_text_is_never_a_wall():
    assert fetch(b"Please verify you are a human.", content_type="text/plain")


def test_damaged_markup_is_judged_without_error():
    rng = random.Random(1)
    for _ in range(500):
        _, title, body = rng.choice(WALLS)
        data = bytearray(page(title, f'<meta http-equiv="refresh" content="0;url=/a">{body}'))
        for _ in range(rng.randrange(20)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        data = bytes(data[: rng.randrange(len(data))])
        wall(data, "text/html", Content(title, (Block(body),)))
        forwarding_address(data, "text/html")
