"""Search through Tavily, with the user's key."""

import json

from tools.web.search import MAX_HITS
from tools.web.service import Service

MAX_QUERY_CHARS = 400  # it refuses more


class Tavily(Service):
    name = "Tavily"
    setting = "QUOTH_TAVILY_URL"
    address = "https://api.tavily.com"
    key_setting = "TAVILY_API_KEY"
    spacing = 0.6  # 100 a minute

    async def links(self, query: str) -> list[tuple[str, str]]:
        body = {"query": query[:MAX_QUERY_CHARS], "max_results": MAX_HITS, "search_depth": "basic"}
        return await self.ask(
            "" if self.base.endswith("/search") else "/search", links_in, body=body
        )


def links_in(data: bytes) -> list[tuple[str, str]]:
    """Its snippets are left out: only a page that was read can be quoted."""
    return [
        (str(hit.get("url")), str(hit.get("title") or "")) for hit in json.loads(data)["results"]
    ]
