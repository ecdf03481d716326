import asyncio
import json
import subprocess
import sys
import time
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import pytest
from ddgs.http_client import HttpClient

from eval.fakes.server import respond
from eval.fakes.web import LoopbackWeb
from tools.web import search as searching
from tools.web.errors import SearchUnavailable
from tools.web.memory import WebMemory
from tools.web.search import SearchHit, ddgs, engines, load_provider, searxng

DUCKDUCKGO, STARTPAGE, YAHOO = "html.duckduckgo.com", "www.startpage.com", "search.yahoo.com"
OTTERS = "https://a.example/sea%20otters?a=1&b=x%26y"
FOUND = [SearchHit(OTTERS, "Otters")]


def duckduckgo_page(*urls):
    return "".join(
        f'<div class="result__body"><h2>Otters</h2>'
        f'<a href="//duckduckgo.com/l/?uddg={quote(url, safe="")}&amp;rut=1">Snippet</a></div>'
        for url in urls
    )


PAGES = {
    DUCKDUCKGO: duckduckgo_page(OTTERS),
    STARTPAGE: f'<div class="result css-1"><a href="{OTTERS}"><h2>Otters</h2></a></div>',
    YAHOO: '<div><div class="compTitle"><a href="https://r.search.yahoo.com/_ylt=1'
    f'/RU={quote(OTTERS, safe="")}/RK=2/RS=3"><h3>Otters</h3></a></div><div>Snippet</div></div>',
}


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """Each engine's answer, by host: a page, a status, or None to stall.

    Engines work out their addresses as they go, and use a native client that the socket guard
    cannot see. So every request is turned to loopback at the one place they all pass through.
    """
    answers = Answers()

    def answer(request):
        request.rfile.read(int(request.headers.get("Content-Length", 0)))
        _, host, path = request.path.split("/", 2)
        if path:  # Startpage's home page is read before each search
            answers.asked.append(host)
        match answers.get(host, 429):
            case None:
                request.rfile.read()
            case int(status):
                respond(request, status, b"<p>No.</p>", "text/html")
            case page:
                respond(request, 200, f"<html><body>{page}</body></html>".encode(), "text/html")
        return True

    send = HttpClient.request

    def to_loopback(client, method, url, **options):
        parts = urlsplit(url)
        return send(client, method, f"{answers.url}/{parts.hostname}{parts.path}", **options)

    with LoopbackWeb() as server:
        server.intercept, answers.url = answer, server.url
        monkeypatch.setattr(HttpClient, "request", to_loopback)
        monkeypatch.setattr(ddgs, "SPACING_SECONDS", 0)
        monkeypatch.setattr(ddgs, "PATIENCE_SECONDS", 5)
        yield answers


class Answers(dict):
    def __init__(self):
        self.asked = []


class Searcher:
    """Each search has a provider of its own, as each job does, and they share a memory."""

    def __init__(self, searxng_url):
        self._settings = {"QUOTH_SEARXNG_URL": searxng_url} if searxng_url else {}
        self._memory = WebMemory()

    async def search(self, query):
        return await searching.search(load_provider(self._settings, self._memory), query)


def search(searxng_url=None, query="otters"):
    return asyncio.run(Searcher(searxng_url).search(query))


def answer_json(web, **answer):
    body = json.dumps(answer).encode()
    web.intercept = lambda request: respond(request, 200, body, "application/json") or True


@pytest.mark.parametrize("ending", ["", "/", "/search"])
def test_searxng_results_come_in_rank_order(web, ending):
    web.add("/kelp", "Kelp", "Kelp shelters fish, crabs, snails and the odd otter.")
    best = web.add("/otters", "Otters", "An otter sleeps beside another otter.")
    web.add("/sand", "Sand", "Sand is ground rock.")
    results = search(web.url + ending, 'sleeping "otters" & co?')
    assert results == [SearchHit(best, "Otters"), SearchHit(f"{web.url}/kelp", "Kelp")]
    assert web.searches == ['sleeping "otters" & co?']


def test_finding_nothing_is_not_a_failure(web):
    web.add("/otters", "Otters", "Otters float.")
    web.remove("/otters")
    assert search(web.url) == search(web.url, "?") == []


def test_results_are_ten_distinct_web_pages_with_harmless_titles(web):
    urls = ["magnet:?xt=1", None, "https://a.example/0?utm_source=x"]
    urls += [f"https://a.example/{n}" for n in range(20)]
    results = [{"url": url, "title": "A\x1b\ntitle"} for url in urls]
    answer_json(web, results=results, unresponsive_engines=[["one", "timeout"]])
    assert search(web.url) == [SearchHit(url, "A title") for url in [urls[2], *urls[4:13]]]


def test_searxng_with_no_working_engine_is_unavailable(web):
    answer_json(web, results=[], unresponsive_engines=[["one", "CAPTCHA"]])
    with pytest.raises(SearchUnavailable, match="engines behind SearXNG"):
        search(web.url)


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (403, b"", "enable the JSON format"),
        (429, b"", "answered 429"),
        (200, b"<html>", "QUOTH_SEARXNG_URL"),
        (200, b'{"results": [1]}', "QUOTH_SEARXNG_URL"),
    ],
)
def test_a_refusal_by_searxng_says_what_to_do(web, status, body, reason):
    web.intercept = lambda request: respond(request, status, body, "text/html") or True
    with pytest.raises(SearchUnavailable, match=reason):
        search(web.url)


def test_searxng_that_is_absent_or_silent_is_unavailable(web, monkeypatch, answers):
    web.intercept = lambda request: True
    for url in (web.url, "no scheme", "http://[", "http://127.0.0.1:99999"):
        with pytest.raises(SearchUnavailable, match="QUOTH_SEARXNG_URL"):
            search(url)
    monkeypatch.setattr(searxng, "SEARXNG_SECONDS", 0.1)
    web.intercept = lambda request: request.rfile.read() or True
    with pytest.raises(SearchUnavailable, match="in time"):
        search(web.url)
    assert answers.asked == []


def test_duckduckgo_is_asked_first_and_its_order_kept_without_adverts(answers):
    wiki = "https://en.wikipedia.org/wiki/Otter"
    answers[DUCKDUCKGO] = duckduckgo_page("https://duckduckgo.com/y.js?ad=1", OTTERS, wiki)
    assert [result.url for result in search()] == [OTTERS, wiki]
    assert answers.asked == [DUCKDUCKGO]


def test_an_empty_result_is_believed_when_the_engine_says_so(answers):
    answers[DUCKDUCKGO] = '<div class="no-results">No  results.</div>'
    assert search() == []
    assert answers.asked == [DUCKDUCKGO]


@pytest.mark.parametrize("refusal", [202, 403, "Select the ducks.<script>'no results'</script>"])
@pytest.mark.parametrize("other", [STARTPAGE, YAHOO])
def test_another_engine_answers_when_duckduckgo_refuses(answers, refusal, other):
    answers.update({DUCKDUCKGO: refusal, other: PAGES[other]})
    assert search() == FOUND


def test_a_throttled_search_is_unavailable_and_never_empty(answers):
    answers[DUCKDUCKGO] = 202
    with pytest.raises(SearchUnavailable, match="duckduckgo is throttling requests"):
        search()
    assert len(answers.asked) == len(engines.available())
    assert not any("pedia" in host for host in answers.asked)


def test_an_engine_that_refused_is_left_alone_for_longer_each_time(answers, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: clock.now)
    monkeypatch.setattr(ddgs, "time", clock)
    answers.update({DUCKDUCKGO: 202, STARTPAGE: PAGES[STARTPAGE]})

    async def scenario():
        searcher, tried = Searcher(None), []
        for clock.now in (0, 19, 21, 60, 62):
            assert await searcher.search("otters") == FOUND
            tried.append(answers.asked.count(DUCKDUCKGO))
        return tried

    assert asyncio.run(scenario()) == [1, 1, 2, 2, 3]


def test_searches_made_together_are_spaced_out(answers, monkeypatch):
    monkeypatch.setattr(ddgs, "SPACING_SECONDS", 0.05)
    sent = []
    monkeypatch.setattr(engines, "ask", lambda *_: sent.append(time.monotonic()) or [])

    async def scenario():
        searcher = Searcher(None)
        start = time.monotonic()
        await asyncio.gather(*(searcher.search("otters") for _ in range(3)))
        assert sent[-1] - start >= 0.099

    asyncio.run(scenario())


def test_a_silent_engine_does_not_hold_up_the_next(answers, monkeypatch):
    monkeypatch.setattr(ddgs, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(engines, "ORDER", ("duckduckgo", "yahoo"))
    answers.update({DUCKDUCKGO: None, YAHOO: PAGES[YAHOO]})
    assert search() == FOUND


def test_a_dead_network_is_waited_for_once(answers, monkeypatch):
    monkeypatch.setattr(ddgs, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(ddgs, "ENGINES_SECONDS", 0.3)
    monkeypatch.setattr(engines, "ORDER", ("duckduckgo", "yahoo"))
    answers.update({DUCKDUCKGO: None, YAHOO: None})

    async def scenario():
        searcher = Searcher(None)
        for _ in range(2):
            with pytest.raises(SearchUnavailable, match="yahoo did not answer in time"):
                await searcher.search("otters")

    asyncio.run(scenario())
    assert sorted(answers.asked) == [DUCKDUCKGO, YAHOO]


def test_no_network_is_unavailable(answers):
    with LoopbackWeb() as closed:
        answers.url = closed.url
    with pytest.raises(SearchUnavailable, match="duckduckgo is unreachable"):
        search()


def test_engines_are_reached_through_the_proxy(answers, web, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web.url)
    monkeypatch.delenv("NO_PROXY")
    page = f"<html><body>{PAGES[DUCKDUCKGO]}</body></html>".encode()
    web.intercept = lambda request: respond(request, 200, page, "text/html") or True
    assert search() == FOUND
    assert answers.asked == []


def test_a_blocked_call_does_not_keep_the_program_alive():
    program = """if True:
        import asyncio, threading
        from pkb.threads import in_thread
        asyncio.run(asyncio.wait_for(in_thread(threading.Event().wait), 0.05))
    """
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30)
    assert ended.stderr.splitlines()[-1] == b"TimeoutError"


def test_the_command_reads_what_ddgs_finds_and_says_when_it_is_throttled(
    answers, web, quoth, monkeypatch
):
    monkeypatch.delenv("QUOTH_SEARXNG_URL")
    monkeypatch.setenv("QUOTH_ALLOW_HOSTS", web.settings["QUOTH_ALLOW_HOSTS"])
    answers[DUCKDUCKGO] = 202
    assert "search was unavailable" in quoth("Where do otters sleep?").out
    answers[DUCKDUCKGO] = duckduckgo_page(web.add("otters", "Otters", "Otters sleep in holts."))
    assert "Otters sleep in holts." in quoth("Where do otters sleep?").out


@pytest.mark.parametrize(
    ("locale", "query", "region"),
    [
        ("en_GB.UTF-8", "Where do otters sleep?", "uk-en"),
        ("de_AT.UTF-8", "Wo schlafen die Otter in der Nacht?", "at-de"),
        ("de_AT.UTF-8", "Where do otters sleep?", "us-en"),
        ("C.UTF-8", "Où est-ce que les loutres dorment dans la nuit ?", "fr-fr"),
        ("C.UTF-8", "カワウソはどこで寝る", "jp-jp"),
    ],
)
def test_the_region_follows_the_query_and_the_users_locale(monkeypatch, locale, query, region):
    sent, send = [], HttpClient.request
    monkeypatch.setenv("LANG", locale)
    monkeypatch.setattr(engines, "ORDER", ("duckduckgo",))
    monkeypatch.setattr(HttpClient, "request", lambda *a, **k: sent.append(k) or send(*a, **k))
    with pytest.raises(SearchUnavailable):
        search(query=query)
    assert (sent[0].get("data") or sent[0]["params"])["l"] == region
