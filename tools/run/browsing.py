"""The web as a job sees it: what is stored is reused, and what is fetched is stored."""

import asyncio
import math
from collections.abc import Callable, Collection, Coroutine, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from pkb import PKB
from pkb.clock import hours_since, now
from pkb.content import Content, one_line
from pkb.document import Document
from pkb.errors import Unreadable
from pkb.papers.description import Description
from pkb.threads import in_thread
from tools.run.events import Listener, PageFailed, PageRead, Searching
from tools.run.request import Request
from tools.web.batch import read_best
from tools.web.errors import FetchFailed, SearchUnavailable
from tools.web.memory import WebMemory
from tools.web.search import SearchHit, SearchProvider, load_provider, provider_names, search
from tools.web.urls import canonical

if TYPE_CHECKING:
    from tools.web.fetch import Fetcher

PAGE_HOURS = 24
SEARCH_HOURS = 1
MIRRORS = ("QUOTH_OPENALEX_URL", "QUOTH_ARXIV_URL", "QUOTH_EUROPEPMC_URL")  # may serve full texts
JUST_NOW_HOURS = 0.25  # what this job fetched so recently is never fetched again


@dataclass(frozen=True)
class Found:
    """What came of a search. Each collection is in the order of the hits."""

    hits: list[SearchHit]
    pages: dict[str, Document]  # by the hit's URL
    failures: dict[str, str]  # the reason, by the hit's URL


class Browser:
    def __init__(
        self,
        request: Request,
        pkb: PKB,
        settings: Mapping[str, str],
        memory: WebMemory,
        emit: Listener,
    ) -> None:
        self.searches = 0
        self.fetches = 0
        self.addresses: dict[str, str] = {}  # of every hit, as it was found, by canonical URL
        self.outages: list[str] = []  # of engines that another stood in for
        self.settings = settings
        self.memory = memory
        self._request = request
        self._pages = pkb.pages
        self._emit = emit
        self._opened = now()
        self._downloads: dict[str, asyncio.Task[Document]] = {}  # in flight, by canonical URL
        self._parsing: set[str] = set()  # those of them whose bytes are all here
        # Both load their libraries on first use: most questions are answered from the PKB.
        self._fetcher: Fetcher | None = None
        self._providers: dict[str, SearchProvider] = {}

    async def page(self, url: str, *, robots: bool, hours: float = PAGE_HOURS) -> Document:
        """The page, as it was no more than this many hours ago."""
        key = canonical(url)
        if key not in self._downloads:
            stored = await in_thread(self._pages.get, key)
            if stored and self._is_fresh(stored, hours):
                return stored
            if self._request.offline:
                raise FetchFailed("this run is offline")
        return await self._shared(key, partial(self._download, url, robots, hours))

    async def paper(
        self, url: str, described: Description, accepts: Callable[[Content], bool], *, robots: bool
    ) -> Document:
        """The full text of a paper. What it does not accept fails, and is not stored."""
        key = canonical(url)
        stored = await in_thread(self._pages.get, key)
        if stored and self._is_fresh(stored, math.inf) and accepts(self._pages.content(stored)):
            return await in_thread(self._pages.describe, stored, described)
        download = partial(self._fetch, url, robots, None, described, accepts)
        return await self._shared(f"paper {key}", download)

    def offer(self, url: str) -> None:
        """Let a model fetch an address that a search gave."""
        self.addresses[canonical(url)] = url

    async def page_or_copy(self, url: str, *, robots: bool) -> Document:
        """The page, or an older copy if it cannot be had. Evidence always shows a copy's date."""
        try:
            return await self.page(url, robots=robots)
        except FetchFailed as error:
            if stored := await in_thread(self._pages.get, canonical(url)):
                return stored
            raise FetchFailed(f"Could not read {url}: {error}.", error.gone) from error

    async def search(
        self, query: str, known: Collection[int] = (), *, fresh: bool = False
    ) -> Found:
        """Search, and read the best hits that can be read. With `fresh`, reuse nothing stored.

        The documents in `known` cost nothing and take no place, so a second search gets further.
        """
        if self._request.offline:
            raise SearchUnavailable("this run is offline")
        fresh = fresh or self._request.fresh
        hits = await self._hits(one_line(query), 0 if fresh else SEARCH_HOURS)
        for hit in hits:
            self.offer(hit.url)
        hours = 0 if fresh else PAGE_HOURS
        stored = await in_thread(lambda: {url: self._pages.get(canonical(url)) for url, _ in hits})
        usable = {url: page for url, page in stored.items() if page and self._is_fresh(page, hours)}
        pages = {url: page for url, page in usable.items() if page.id in known}
        if len(usable) < len(hits):
            await self._load_fetcher()  # before any download is timed
        read, failures = await read_best(
            [hit.url for hit in hits if hit.url not in pages],
            partial(self.page, robots=True, hours=hours),
            lambda url: canonical(url) in self._parsing,
        )
        pages |= read
        return Found(hits, {url: pages[url] for url, _ in hits if url in pages}, failures)

    async def aclose(self) -> None:
        for task in self._downloads.values():
            task.cancel()
        await asyncio.gather(*self._downloads.values(), return_exceptions=True)
        if self._fetcher:
            await self._fetcher.aclose()

    def _is_fresh(self, page: Document, hours: float) -> bool:
        age = hours_since(page.checked)
        if page.checked >= self._opened and age < JUST_NOW_HOURS:
            return True
        if self._request.fresh or not hours:
            return False
        return age < hours or self._pages.is_paper(page)

    async def _hits(self, query: str, hours: float) -> list[SearchHit]:
        """From the first engine that answers."""
        outages: list[str] = []
        for name in provider_names(self.settings):
            try:
                hits = await self._hits_of(name, query, hours)
            except SearchUnavailable as error:
                outages.append(str(error))
            else:
                self.outages += outages
                return hits
        raise SearchUnavailable("; ".join(outages))

    async def _hits_of(self, name: str, query: str, hours: float) -> list[SearchHit]:
        key = name, query.casefold()
        if (stored := await in_thread(self._pages.search_results, *key, hours)) is not None:
            return [SearchHit(*hit) for hit in stored]
        self.searches += 1
        self._emit(Searching(query))
        if name not in self._providers:
            loaded = await in_thread(load_provider, self.settings, self.memory, name)
            self._providers.setdefault(name, loaded)
        if hits := await search(self._providers[name], query):
            await in_thread(self._pages.put_search_results, *key, hits)
        return hits

    async def _shared(
        self, key: str, download: Callable[[], Coroutine[None, None, Document]]
    ) -> Document:
        if key not in self._downloads:
            task = self._downloads[key] = asyncio.create_task(download())
            task.add_done_callback(partial(self._settle, key))
        return await asyncio.shield(self._downloads[key])  # others may be waiting on it too

    async def _download(self, url: str, robots: bool, hours: float) -> Document:
        stored = await in_thread(self._pages.get, canonical(url))
        if stored and self._is_fresh(stored, hours):  # another run has just fetched it
            return stored
        return await self._fetch(url, robots, stored)

    async def _fetch(
        self,
        url: str,
        robots: bool,
        stored: Document | None,
        described: Description | None = None,
        accepts: Callable[[Content], bool] = lambda content: True,
    ) -> Document:
        key, etag, modified = canonical(url), "", ""
        if stored and not self._request.fresh:
            etag, modified = self._pages.validators(stored)
        self.fetches += 1
        try:
            page = await (await self._load_fetcher()).fetch(
                url,
                robots=robots,
                etag=etag,
                last_modified=modified,
                on_download=lambda: self._parsing.add(key),
            )
            if page and not accepts(page.content):
                raise FetchFailed("the page there does not hold the full text")
            if page:
                validators = {"etag": page.etag, "last_modified": page.last_modified}
                store = partial(
                    self._pages.put,
                    page.url,
                    page.content,
                    asked=key,
                    pdf=page.pdf,
                    described=described,
                    **validators,
                )
            else:
                assert stored, "only a stored page has validators"
                store = partial(self._pages.confirm, stored)
            document = await in_thread(store)
        except (FetchFailed, Unreadable) as error:
            self._emit(PageFailed(str(error), url))
            if isinstance(error, FetchFailed):
                raise
            raise FetchFailed(str(error)) from error
        self._emit(PageRead(document.ref, len(document.text), document.source))
        return document

    def _settle(self, key: str, task: asyncio.Task[Document]) -> None:
        del self._downloads[key]
        self._parsing.discard(key.removeprefix("paper "))
        if not task.cancelled():
            task.exception()  # or asyncio complains, if whoever asked has stopped waiting

    async def _load_fetcher(self) -> "Fetcher":
        def load() -> "Fetcher":
            from tools.web.fetch import Fetcher

            hosts = self.settings.get("QUOTH_ALLOW_HOSTS", "").split(",")
            mirrors = [self.settings[name] for name in MIRRORS if name in self.settings]
            return Fetcher(hosts, self.settings.get("QUOTH_CONTACT", ""), self.memory, mirrors)

        loaded = self._fetcher or await in_thread(load)
        self._fetcher = self._fetcher or loaded
        return self._fetcher
