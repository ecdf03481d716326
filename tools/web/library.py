"""The web as a run sees it: what is stored is reused, and what is fetched is stored."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from pkb import PKB
from pkb.clock import hours_since, now
from pkb.content import one_line
from pkb.document import Document
from pkb.errors import Unreadable
from tools.trace import Trace
from tools.usage import Usage
from tools.web.errors import FetchFailed, SearchUnavailable
from tools.web.urls import canonical

if TYPE_CHECKING:
    from tools.web.fetch import Fetcher
    from tools.web.search import Searcher

PAGE_HOURS = 24
SEARCH_HOURS = 1
JUST_NOW_HOURS = 0.25  # what this job fetched so recently is never fetched again
PAGES_A_SEARCH = 5
PATIENCE_SECONDS = 3.0  # after which the next result is tried beside a slow page
BATCH_SECONDS = 15.0


@dataclass
class Found:
    """What came of a search. Each collection is in the order of the results."""

    results: list[tuple[str, str]]  # URL, title
    pages: dict[str, Document] = field(default_factory=dict)  # by the result's URL
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by the result's URL


class Web:
    def __init__(
        self,
        pkb: PKB,
        settings: Mapping[str, str],
        usage: Usage,
        trace: Trace,
        *,
        offline: bool,
        fresh: bool,
    ) -> None:
        self.offline = offline
        self.fresh = fresh
        self._pkb = pkb
        self._settings = settings
        self._usage = usage
        self._trace = trace
        self._opened = now()
        self._downloads: dict[str, asyncio.Task[Document]] = {}  # in flight, by canonical URL
        self._parsing: set[str] = set()  # those of them whose bytes are all here

    def is_fresh(self, page: Document, hours: float = PAGE_HOURS) -> bool:
        age = hours_since(page.checked)
        if page.checked >= self._opened and age < JUST_NOW_HOURS:
            return True
        return age < hours and not self.fresh

    async def page(self, url: str, *, robots: bool, hours: float = PAGE_HOURS) -> Document:
        """The page, as it was no more than this many hours ago."""
        key = canonical(url)
        stored = self._pkb.pages.get(key)
        if stored and self.is_fresh(stored, hours):
            return stored
        if self.offline:
            raise FetchFailed("this run is offline")
        if key not in self._downloads:
            task = self._downloads[key] = asyncio.create_task(self._download(url, robots, stored))
            task.add_done_callback(lambda done: self._settle(key, done))
        return await asyncio.shield(self._downloads[key])  # others may be waiting on it too

    async def search(self, query: str, read_before: Collection[str] = ()) -> Found:
        """Search, and read the best results that can be read.

        Results in `read_before` cost nothing and take no place, so a second search gets further.
        """
        if self.offline:
            raise SearchUnavailable("this run is offline")
        query = one_line(query)
        results = self._pkb.pages.search_results(
            query.casefold(), 0 if self.fresh else SEARCH_HOURS
        )
        if results is None:
            self._usage.web_searches += 1
            self._trace.emit("search", f"Searching the web: {query}", chars=len(query))
            results = [(result.url, result.title) for result in await self._searcher.search(query)]
            if results:
                self._pkb.pages.put_search_results(query.casefold(), results)
        return await self._read_best(Found(results), read_before)

    async def aclose(self) -> None:
        for task in self._downloads.values():
            task.cancel()
        await asyncio.gather(*self._downloads.values(), return_exceptions=True)
        if "_fetcher" in vars(self):
            await self._fetcher.aclose()

    async def _read_best(self, found: Found, read_before: Collection[str]) -> Found:
        clock = asyncio.get_running_loop().time
        deadline = clock() + BATCH_SECONDS
        waiting = list({canonical(url): url for url, _ in found.results}.values())
        running: dict[asyncio.Task[Document], tuple[str, float]] = {}  # URL, when it counts as slow
        pages: dict[str, Document] = {}
        for url in [url for url in waiting if url in read_before]:
            if (page := self._pkb.pages.get(canonical(url))) and self.is_fresh(page):
                pages[url] = page
                waiting.remove(url)
        wanted = len(pages) + PAGES_A_SEARCH
        try:
            while True:
                # Only a download can be too slow: the time that parsing takes is ours.
                parsing = [url for url, _ in running.values() if canonical(url) in self._parsing]
                looking = len(pages) < wanted and clock() < deadline
                prompt = [
                    slow
                    for url, slow in running.values()
                    if looking and slow > clock() and url not in parsing
                ]
                if looking and waiting and len(pages) + len(parsing) + len(prompt) < wanted:
                    url = waiting.pop(0)
                    task = asyncio.create_task(self.page(url, robots=True))
                    running[task] = url, clock() + PATIENCE_SECONDS
                    continue
                if not (parsing or prompt or (looking and running and not pages)):
                    break
                done, _ = await asyncio.wait(
                    running,
                    timeout=min([*prompt, deadline]) - clock() if looking else None,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                for task in done:
                    url, _ = running.pop(task)
                    try:
                        if (page := task.result()) not in pages.values():
                            pages[url] = page
                    except FetchFailed as error:
                        found.failures[url] = str(error)
        finally:
            for task, (url, _) in running.items():
                task.cancel()
                found.failures[url] = "it was too slow"
        found.pages = {url: pages[url] for url, _ in found.results if url in pages}
        return found

    async def _download(self, url: str, robots: bool, stored: Document | None) -> Document:
        etag, modified = (
            self._pkb.pages.validators(stored) if stored and not self.fresh else ("", "")
        )
        self._usage.web_fetches += 1
        try:
            page = await self._fetcher.fetch(
                url,
                robots=robots,
                etag=etag,
                last_modified=modified,
                on_download=lambda: self._parsing.add(canonical(url)),
            )
            if page:
                document = self._pkb.pages.put(
                    page.url,
                    page.content,
                    asked=canonical(url),
                    etag=page.etag,
                    last_modified=page.last_modified,
                )
            else:
                assert stored, "only a stored page has validators"
                document = self._pkb.pages.confirm(stored)
        except (FetchFailed, Unreadable) as error:
            self._trace.emit("fetch_failed", f"Could not read {url}: {error}", reason=str(error))
            raise FetchFailed(str(error), getattr(error, "gone", False)) from error
        self._trace.emit(
            "fetch", f"Read {document.source}", id=document.ref, chars=len(document.text)
        )
        return document

    def _settle(self, key: str, task: asyncio.Task[Document]) -> None:
        del self._downloads[key]
        self._parsing.discard(key)
        if not task.cancelled():
            task.exception()  # or asyncio complains, if whoever asked has stopped waiting

    # Both load their libraries on first use: most runs are answered from the PKB.

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from tools.web.fetch import Fetcher

        hosts = self._settings.get("QUOTH_ALLOW_HOSTS", "").split(",")
        return Fetcher(
            [host.strip() for host in hosts if host.strip()],
            self._settings.get("QUOTH_CONTACT", ""),
        )

    @cached_property
    def _searcher(self) -> "Searcher":
        from tools.web.search import Searcher

        return Searcher(self._settings.get("QUOTH_SEARXNG_URL"))
