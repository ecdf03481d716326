"""Web search that tells "nothing found" from "search is unavailable"."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from pkb.content import one_line
from pkb.settings import mend_proxy_variables
from tools.web.memory import WebMemory
from tools.web.urls import canonical, is_url

MAX_HITS = 10

# To SearXNG, "<70" sets a time-out, ":de" a language and "!w" an engine. DuckDuckGo has "!w" too.
_COMMAND = re.compile(r"(?<!\S)[<:!?]+")
_ADVERT = re.compile(
    r"https?://([\w-]+\.)*(duckduckgo\.com/y\.js|(bing|google)\.com/acl(ic)?k"
    r"|googleadservices\.com/|doubleclick\.net/)"
)


class SearchHit(NamedTuple):
    url: str
    title: str


class SearchProvider(Protocol):
    async def links(self, query: str) -> list[tuple[str, str]]:
        """Addresses and titles, best first. Raises only SearchUnavailable."""


def provider_names(settings: Mapping[str, str]) -> list[str]:
    """The engines to ask, each only if the one before it fails. Results are cached by name."""
    url = settings.get("QUOTH_SEARXNG_URL")
    keyless = f"searxng {canonical(url)}" if url else "ddgs"
    return ["tavily", keyless] if settings.get("TAVILY_API_KEY") else [keyless]


def load_provider(settings: Mapping[str, str], memory: WebMemory, name: str = "") -> SearchProvider:
    """By default the first. Slow the first time, since it imports the provider's libraries."""
    mend_proxy_variables()
    if (name or provider_names(settings)[0]) == "tavily":
        from tools.web.search.tavily import Tavily

        return Tavily(settings, memory)
    if url := settings.get("QUOTH_SEARXNG_URL"):
        from tools.web.search.searxng import Searxng

        return Searxng(url, memory)
    from tools.web.search.ddgs import Ddgs

    return Ddgs(memory)


async def search(provider: SearchProvider, query: str) -> list[SearchHit]:
    """The best hits first; none only if nothing was found. Raises SearchUnavailable."""
    query = one_line(_COMMAND.sub("", one_line(query)))
    hits: dict[str, SearchHit] = {}
    for url, title in await provider.links(query) if query else ():
        url = one_line(url).replace(" ", "%20")
        if is_url(url) and not _ADVERT.match(url):
            hits.setdefault(canonical(url), SearchHit(url, one_line(title)))
    return list(hits.values())[:MAX_HITS]
