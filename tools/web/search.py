"""Web search that tells "nothing found" from "search is unavailable"."""

import asyncio
import re
import ssl
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module

import httpx2

from pkb.content import one_line
from pkb.settings import mend_proxy_variables
from tools.threads import in_thread
from tools.web.errors import SearchUnavailable
from tools.web.urls import canonical, is_local, is_url

MAX_RESULTS = 10
SEARXNG_SECONDS = 12.0  # it waits for its own slowest engine
CONNECT_SECONDS = 4.0
ENGINES_SECONDS = 6.0  # for all the engines together
PATIENCE_SECONDS = 1.5  # before the next engine is asked as well as a slow one
SPACING_SECONDS = 1.0
REST_SECONDS = 20.0  # for an engine that failed; doubles each time in a row
MAX_REST_SECONDS = 600.0

# To SearXNG, "<70" sets a time-out, ":de" a language and "!w" an engine. DuckDuckGo has "!w" too.
_COMMAND = re.compile(r"(?<!\S)[<:!?]+")
_ADVERT = re.compile(
    r"https?://([\w-]+\.)*(duckduckgo\.com/y\.js|(bing|google)\.com/acl(ic)?k"
    r"|googleadservices\.com/|doubleclick\.net/)"
)


@dataclass(frozen=True)
class Result:
    url: str
    title: str


@dataclass
class _Rest:
    reason: str
    seconds: float
    until: float


class Searcher:
    """Searches through a SearXNG if given one, and otherwise through `ddgs`, on one event loop."""

    def __init__(self, searxng_url: str | None) -> None:
        self._searxng_url = searxng_url
        self._certificates: ssl.SSLContext | None = None
        self._turn = asyncio.Lock()
        self._next_turn = 0.0
        self._rests: dict[str, _Rest] = {}

    async def search(self, query: str) -> list[Result]:
        """The best results first; none only if nothing was found. Raises SearchUnavailable."""
        if not (query := one_line(_COMMAND.sub("", one_line(query)))):
            return []
        mend_proxy_variables()
        if self._searxng_url:
            return _results(await self._ask_searxng(self._searxng_url, query))
        async with self._turn:
            return _results(await self._ask_engines(query))

    async def _ask_searxng(self, base: str, query: str) -> list[tuple[str, str]]:
        try:
            self._certificates = self._certificates or httpx2.create_ssl_context()
            url = httpx2.URL(base)
            url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
            timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
            async with (
                asyncio.timeout(SEARXNG_SECONDS),
                httpx2.AsyncClient(
                    verify=self._certificates, timeout=timeout, trust_env=not is_local(base)
                ) as client,
            ):
                url = url.copy_merge_params({"q": query, "format": "json"})
                response = await client.get(url, follow_redirects=True)
        except TimeoutError as error:
            raise SearchUnavailable("SearXNG did not answer in time") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ExceptionGroup) as error:
            raise SearchUnavailable("SearXNG is unreachable; check QUOTH_SEARXNG_URL") from error
        return _searxng_links(response)

    async def _ask_engines(self, query: str) -> list[tuple[str, str]]:
        """The first answer. Attempts overlap, so that a dead network costs one wait in all."""
        await in_thread(import_module, "tools.web.engines")  # slow, and SearXNG has no need of it
        from tools.web.engines import ask, available

        now = time.monotonic
        names = available()
        waiting = [n for n in names if n not in self._rests or self._rests[n].until <= now()]
        if waiting:
            await asyncio.sleep(self._next_turn - now())
        deadline = now() + ENGINES_SECONDS
        asked: dict[asyncio.Task[list[tuple[str, str]]], str] = {}
        try:
            while (waiting or asked) and (left := deadline - now()) > 0:
                if waiting:
                    name = waiting.pop(0)
                    asked[asyncio.create_task(in_thread(ask, name, query, ENGINES_SECONDS))] = name
                    self._next_turn = now() + SPACING_SECONDS
                patience = min(left, PATIENCE_SECONDS) if waiting else left
                await asyncio.wait(asked, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                for task in [task for task in asked if task.done()]:
                    name = asked.pop(task)
                    try:
                        links = task.result()
                    except SearchUnavailable as error:
                        self._rest(name, str(error))
                    else:
                        self._rests.pop(name, None)
                        return links
            for name in asked.values():
                self._rest(name, "did not answer in time")
        finally:
            for task in asked:
                task.cancel()
        reasons = [f"{name} {self._rests[name].reason}" for name in names if name in self._rests]
        raise SearchUnavailable(", ".join(reasons) or "ddgs has no usable engine; upgrade it")

    def _rest(self, name: str, reason: str) -> None:
        last = self._rests.get(name)
        seconds = min(2 * last.seconds, MAX_REST_SECONDS) if last else REST_SECONDS
        self._rests[name] = _Rest(reason, seconds, time.monotonic() + seconds)


def _searxng_links(response: httpx2.Response) -> list[tuple[str, str]]:
    if response.status_code == 403:
        raise SearchUnavailable(
            "SearXNG answered 403; enable the JSON format under search.formats in its settings.yml"
        )
    if response.status_code != 200:
        raise SearchUnavailable(f"SearXNG answered {response.status_code}")
    try:
        answer = response.json()
        links = [(str(hit.get("url")), str(hit.get("title") or "")) for hit in answer["results"]]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise SearchUnavailable("the answer is not SearXNG's; check QUOTH_SEARXNG_URL") from error
    if not links and answer.get("unresponsive_engines"):
        raise SearchUnavailable("the engines behind SearXNG did not answer")
    return links


def _results(links: Iterable[tuple[str, str]]) -> list[Result]:
    results: dict[str, Result] = {}
    for url, title in links:
        url = one_line(url).replace(" ", "%20")
        if is_url(url) and not _ADVERT.match(url):
            results.setdefault(canonical(url), Result(url, one_line(title)))
    return list(results.values())[:MAX_RESULTS]
