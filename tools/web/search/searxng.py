"""Search through the user's own SearXNG."""

import asyncio

import httpx2

from tools.web.errors import SearchUnavailable
from tools.web.memory import WebMemory
from tools.web.urls import is_local

SEARXNG_SECONDS = 12.0  # it waits for its own slowest engine
CONNECT_SECONDS = 4.0


class Searxng:
    def __init__(self, url: str, memory: WebMemory) -> None:
        self._url = url
        self._memory = memory

    async def links(self, query: str) -> list[tuple[str, str]]:
        try:
            url = httpx2.URL(self._url)
            url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
            client = httpx2.AsyncClient(
                verify=self._memory.certificates(),
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                trust_env=not is_local(self._url),
            )
            async with asyncio.timeout(SEARXNG_SECONDS), client:
                url = url.copy_merge_params({"q": query, "format": "json"})
                response = await client.get(url, follow_redirects=True)
        except TimeoutError as error:
            raise SearchUnavailable("SearXNG did not answer in time") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ExceptionGroup) as error:
            raise SearchUnavailable("SearXNG is unreachable; check QUOTH_SEARXNG_URL") from error
        return _links_in(response)


def _links_in(response: httpx2.Response) -> list[tuple[str, str]]:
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
