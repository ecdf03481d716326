"""What each site's robots.txt allows."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import httpx2
from protego import Protego

from tools.threads import in_thread
from tools.web.errors import FetchFailed

AGENT = "Quoth"
FRESH_SECONDS = 24 * 3600.0
MAX_SITES = 128


@dataclass
class _Site:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: Protego | None = None
    read_at: float = 0.0
    failures: int = 0
    reason: str = ""


class Robots:
    """Remembers the rules of the sites most recently asked about."""

    def __init__(self) -> None:
        self._sites: dict[str, _Site] = {}

    async def check(self, url: httpx2.URL, read: Callable[[httpx2.URL], Awaitable[str]]) -> None:
        """Raise FetchFailed unless the page may be fetched. `read` gets a robots.txt's text."""
        address = f"{url.scheme}://{url.netloc.decode()}/robots.txt"
        site = self._sites[address] = self._sites.pop(address, _Site())  # now the most recent
        if len(self._sites) > MAX_SITES:
            del self._sites[next(iter(self._sites))]

        failures = site.failures
        async with site.lock:
            if site.failures != failures:  # those who waited share a failure; later callers retry
                raise FetchFailed(site.reason)
            if site.rules is None or time.time() - site.read_at >= FRESH_SECONDS:
                try:
                    text = await read(httpx2.URL(address))
                except FetchFailed as error:
                    site.failures, site.reason = failures + 1, str(error)
                    raise
                site.rules, site.read_at = await in_thread(Protego.parse, text), time.time()
        if not site.rules.can_fetch(str(url), AGENT):
            raise FetchFailed("robots.txt forbids it")
