"""A web of the caller's own pages on loopback, with SearXNG's search and the other services."""

import hashlib
import json
import re
import sqlite3
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, quote, unquote

from eval.fakes.environment import SERVICES
from eval.fakes.literature import LoopbackLiterature
from eval.fakes.server import LoopbackServer, respond

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class _Resource:
    row: int  # in the search index
    status: int
    body: bytes
    content_type: str
    headers: dict[str, str]


class LoopbackWeb(LoopbackServer):
    """Enter it, add pages, and give Quoth its `settings`.

    `intercept` sees each request first, once it is recorded, and returns True if it has answered.
    """

    def __init__(self) -> None:
        self.requests: list[str] = []  # every path, with its query string
        self.searches: list[str] = []  # queries
        self.fetches: list[str] = []  # paths other than searches, services and robots.txt
        self.intercept: Callable[[BaseHTTPRequestHandler], bool] | None = None
        self.literature = LoopbackLiterature(self._found)
        self._resources: dict[str, _Resource] = {}
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "create virtual table pages using fts5(url unindexed, title, text, tokenize=porter)"
        )

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        with self._lock:
            self._index.close()

    @property
    def settings(self) -> dict[str, str]:
        return {
            **{f"QUOTH_{service.upper()}_URL": f"{self.url}/{service}" for service in SERVICES},
            "QUOTH_SEARXNG_URL": self.url,
            "QUOTH_ALLOW_HOSTS": self.url.removeprefix("http://"),
        }

    def add(self, path: str, title: str, text: str) -> str:
        """Serve the text as an article, a paragraph for each line, and return its address."""
        lines = filter(None, map(str.strip, text.splitlines()))
        paragraphs = "\n".join(f"<p>{escape(line)}</p>" for line in lines)
        page = (
            f'<!doctype html>\n<html><head><meta charset="utf-8"><title>{escape(title)}</title>'
            f"</head>\n<body><article><h1>{escape(title)}</h1>\n{paragraphs}\n</article></body></html>"
        )
        return self._put(path, 200, page.encode(), HTML, {}, title, text)

    def serve(
        self,
        path: str,
        body: bytes,
        *,
        content_type: str = HTML,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        index: str = "",
    ) -> str:
        """Serve the bytes as they are, and return their address. Search finds them by `index`."""
        return self._put(path, status, body, content_type, headers or {}, "", index)

    def remove(self, path: str) -> None:
        with self._lock:
            if resource := self._resources.pop(_key(path), None):
                self._index.execute("delete from pages where rowid = ?", (resource.row,))

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        path, _, parameters = request.path.partition("?")
        query = parse_qs(parameters).get("q", [""])[0]
        self.requests.append(request.path)
        is_for_a_service = path.split("/")[1] in SERVICES
        if path == "/search":
            self.searches.append(query)
        elif path != "/robots.txt" and not is_for_a_service:
            self.fetches.append(request.path)

        if self.intercept and self.intercept(request):
            return
        resource = self._resources.get(_key(request.path)) or self._resources.get(_key(path))
        if path == "/search":
            answer = {"query": query, "results": self._found(query), "unresponsive_engines": []}
            respond(request, 200, json.dumps(answer).encode(), "application/json")
        elif is_for_a_service:
            self.literature.handle(request, self.url)
        elif resource is None:
            respond(request, 404, b"Not found", "text/plain")
        elif resource.status == 200 and (
            request.headers.get("If-None-Match") == resource.headers["ETag"]
        ):
            respond(request, 304, b"", resource.content_type, resource.headers)
        else:
            respond(
                request, resource.status, resource.body, resource.content_type, resource.headers
            )

    def _put(
        self,
        path: str,
        status: int,
        body: bytes,
        content_type: str,
        headers: Mapping[str, str],
        title: str,
        text: str,
    ) -> str:
        url = self.url + quote("/" + path.removeprefix("/"), safe="%/:?@!$&'()*+,;=")
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"', **headers}
        self.remove(path)
        with self._lock:
            row = self._index.execute("insert into pages values (?, ?, ?)", (url, title, text))
            resource = _Resource(row.lastrowid or 0, status, body, content_type, headers)
            self._resources[_key(path)] = resource
        return url

    def _found(self, query: str) -> list[dict[str, str]]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
        with self._lock:
            rows = self._index.execute(
                "select url, title, substr(text, 1, 300) from pages where pages match ?"
                " order by rank limit 10",
                (words,),
            ).fetchall()
        return [{"url": url, "title": title or url, "content": text} for url, title, text in rows]


def _key(path: str) -> str:
    return unquote(path).removeprefix("/")
