"""What each site's robots.txt allows."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

import httpx2
from protego import Protego

from pkb.threads import in_thread
from tools.web.errors import FetchFailed
from tools.web.http import AGENT
from tools.web.memory import WebMemory

FRESH_SECONDS = 24 * 3600.0
MAX_SITES = 128


class Robots:
    """Reads a site's rules once, however many of its pages are wanted at a time."""

    def __init__(self, memory: WebMemory) -> None:
        self._known = memory.robots
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failures: dict[str, FetchFailed] = {}  # the latest of each site

    async def check(self, url: httpx2.URL, read: Callable[[httpx2.URL], Awaitable[str]]) -> None:
        """Raise FetchFailed unless the page may be fetched. `read` gets a robots.txt's text."""
        address = f"{url.scheme}://{url.netloc.decode()}/robots.txt"
        earlier = self._failures.get(address)
        async with self._locks[address]:
            # Those who waited share a failure; later callers try again.
            if (failure := self._failures.get(address)) is not earlier:
                raise FetchFailed(str(failure))
            rules, read_at = self._known.pop(address, (None, 0.0))
            if rules is None or time.time() - read_at >= FRESH_SECONDS:
                try:
                    text = await read(httpx2.URL(address))
                except FetchFailed as error:
                    self._failures[address] = error
                    raise
                rules, read_at = await in_thread(Protego.parse, text), time.time()
            self._known[address] = rules, read_at  # now the most recent
            for oldest in list(self._known)[:-MAX_SITES]:
                self._known.pop(oldest, None)
        if not rules.can_fetch(str(url), AGENT):
            raise FetchFailed("robots.txt forbids it")
