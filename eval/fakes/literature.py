"""OpenAlex, Crossref, arXiv, Europe PMC and Tavily on loopback. They enforce the real rules."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from eval.fakes.papers import FakePaper
from eval.fakes.server import respond
from pkb.search.terms import terms

SPACING = {"arxiv": 3.0, "crossref": 0.2}  # seconds between requests
TAVILY_KEY = "tvly-loopback"
FEED = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">{}</feed>'


class Answer(NamedTuple):
    status: int
    body: object  # bytes, text, or what is to be sent as JSON
    headers: dict[str, str] = {}  # noqa: RUF012


class Asked(NamedTuple):
    service: str
    path: str
    parameters: dict[str, str]
    authorization: str


NOT_FOUND = Answer(404, "Resource not found.")


class LoopbackLiterature:
    """A part of `LoopbackWeb`. An answer in `faults` is given once, in place of its service's."""

    def __init__(self, search_web: Callable[[str], list[dict[str, str]]]) -> None:
        self.papers: list[FakePaper] = []
        self.asked: list[Asked] = []
        self.refused: list[str] = []  # each request that broke a rule, by its service
        self.faults: dict[str, list[Answer]] = {}
        self.budget = 100  # of OpenAlex's searches
        self.spacing = SPACING
        self._search_web = search_web
        self._next: dict[str, float] = {}  # when each service may be asked again
        self._lock = threading.Lock()

    def add(self, paper: FakePaper) -> FakePaper:
        self.papers.append(paper)
        return paper

    def paths(self, service: str) -> list[str]:
        return [asked.path for asked in self.asked if asked.service == service]

    def handle(self, request: BaseHTTPRequestHandler, root: str) -> None:
        address, _, query = request.path.partition("?")
        _, service, path = f"{address}/".split("/", 2)
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        parameters = json.loads(body) if body else dict(parse_qsl(query))
        key = request.headers.get("Authorization", "")
        asked = Asked(service, unquote(path[:-1]), parameters, key)
        with self._lock:
            self.asked.append(asked)
            status, sent, headers = self._answer(asked, root)
        kind = "application/json" if isinstance(sent, dict) else "application/octet-stream"
        sent = json.dumps(sent) if isinstance(sent, dict) else sent
        respond(
            request, status, sent if isinstance(sent, bytes) else str(sent).encode(), kind, headers
        )

    def _answer(self, asked: Asked, root: str) -> Answer:
        service, now = asked.service, time.monotonic()
        if (early := self._next.get(service, 0) - now) > 0:
            self.refused.append(service)
            return Answer(429, "Rate exceeded.", {"Retry-After": str(math.ceil(early))})
        faults = self.faults.get(service)
        answer: Answer = faults.pop(0) if faults else getattr(self, f"_{service}")(asked, root)
        pause = float(answer.headers.get("Retry-After", 0))
        self._next[service] = now + max(self.spacing.get(service, 0), pause)
        if answer.status == 400:
            self.refused.append(service)
        return answer

    def _held(self, service: str, words: str = "") -> Iterator[tuple[int, FakePaper]]:
        """The papers that have every word."""
        for number, paper in enumerate(self.papers, 1):
            has_id = {"arxiv": paper.arxiv_id, "openalex": "any"}.get(service, paper.doi)
            held = set(terms(f"{paper.title} {paper.abstract} {paper.body}"))
            if has_id and service in paper.services and held.issuperset(terms(words)):
                yield number, paper

    def _openalex(self, asked: Asked, root: str) -> Answer:
        if asked.path.startswith("pdf/"):  # a publisher's site
            return Answer(200, self.papers[int(asked.path[4:]) - 1].pdf)
        if asked.path != "works":
            works = (paper.as_openalex(root, n) for n, paper in self._held("openalex"))
            named = (work for work in works if f"works/{work['doi']}" == asked.path)
            return next(
                (Answer(200, work) for work in named), Answer(404, "<html>Not Found</html>")
            )
        if re.search(r"[?*]", words := asked.parameters["search"]):
            return Answer(400, {"error": "Invalid query parameters error."})
        if not self.budget:
            return Answer(429, {"error": "Rate limit exceeded"}, {"Retry-After": "30000"})
        self.budget -= 1
        found = [paper.as_openalex(root, n) for n, paper in self._held("openalex", words)]
        return Answer(200, {"meta": {"count": len(found)}, "results": found})

    def _crossref(self, asked: Asked, root: str) -> Answer:
        if asked.path == "works":
            found = self._held("crossref", asked.parameters["query.bibliographic"])
            return Answer(200, {"message": {"items": [paper.as_crossref() for _, paper in found]}})
        named = (paper for _, paper in self._held("crossref") if f"works/{paper.doi}" == asked.path)
        return next((Answer(200, {"message": paper.as_crossref()}) for paper in named), NOT_FOUND)

    def _europepmc(self, asked: Asked, root: str) -> Answer:
        if asked.path != "search":
            named = (p for p in self.papers if p.body and asked.path == f"{p.pmcid}/fullTextXML")
            return next((Answer(200, paper.as_jats()) for paper in named), NOT_FOUND)
        doi = re.fullmatch(r'DOI:"(.*)"', query := asked.parameters["query"])
        held = self._held("europepmc", "" if doi else query)
        found = [paper.as_europepmc(n) for n, paper in held if not doi or doi[1] == paper.doi]
        return Answer(200, {"hitCount": len(found), "resultList": {"result": found}})

    def _arxiv(self, asked: Asked, root: str) -> Answer:
        ids = re.sub(r"v\d+|^pdf/", "", asked.parameters.get("id_list") or asked.path).split(",")
        held = self._held(
            "arxiv", re.sub(r"all:| AND", "", asked.parameters.get("search_query", ""))
        )
        found = [p for _, p in held if "search_query" in asked.parameters or p.arxiv_id in ids]
        if asked.path.startswith("pdf/"):
            return next((Answer(200, paper.pdf) for paper in found if paper.pdf), NOT_FOUND)
        return Answer(200, FEED.format("".join(paper.as_arxiv() for paper in found)))

    def _tavily(self, asked: Asked, root: str) -> Answer:
        if asked.authorization != f"Bearer {TAVILY_KEY}":
            return Answer(401, {"detail": {"error": f"Invalid API key: {asked.authorization}"}})
        return Answer(200, {"results": self._search_web(asked.parameters["query"])})
