"""The scholarly services together: which to ask, and going on without one that fails."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pkb.papers.reference import Reference
from tools.web.errors import ServiceFailed
from tools.web.memory import WebMemory
from tools.web.papers import query as queries
from tools.web.papers.arxiv import Arxiv
from tools.web.papers.crossref import Crossref
from tools.web.papers.europepmc import EuropePmc
from tools.web.papers.openalex import OpenAlex
from tools.web.papers.paper import Field, Paper, merged
from tools.web.service import Service

HITS = 10  # from each service
ENOUGH = 5  # of OpenAlex's hits in known fields, to tell which other service fits

Searchable = OpenAlex | EuropePmc | Arxiv
Search = Callable[[Searchable, list[str]], Awaitable[list[Paper]]]


@dataclass
class Answers:
    """What the services that were asked had to say."""

    rankings: list[list[Paper]] = field(default_factory=list)  # one for each that answered
    outages: list[str] = field(default_factory=list)  # each names its service

    async def collect(self, requests: Iterable[Awaitable[list[Paper]]]) -> "Answers":
        for outcome in await asyncio.gather(*requests, return_exceptions=True):
            if isinstance(outcome, ServiceFailed):
                self.outages.append(str(outcome))
            elif isinstance(outcome, BaseException):
                raise outcome
            else:
                self.rankings.append(outcome)
        return self

    @property
    def papers(self) -> list[Paper]:
        return merged(self.rankings)


class Services:
    def __init__(self, settings: Mapping[str, str], memory: WebMemory) -> None:
        self.openalex = OpenAlex(settings, memory)
        self.crossref = Crossref(settings, memory)
        self.europepmc = EuropePmc(settings, memory)
        self.arxiv = Arxiv(settings, memory)

    async def search(self, query: str, search: Search) -> Answers:
        """`search` asks one service, or gives what it said earlier."""
        words = queries.words_of(query)
        answers = await self._search(words, search) if words else Answers([[]])
        fewer = queries.fewer(words, query)
        if answers.rankings and not any(answers.rankings) and fewer != words:
            return await self._search(fewer, search)
        return answers

    async def look_up(self, wanted: Reference) -> Answers:
        """What each service that may know the paper says of it."""
        every = (self.crossref, self.openalex, self.europepmc) if wanted.doi else (self.arxiv,)
        if not wanted.identifier:
            return await Answers().collect(
                s.look_up(wanted) for s in (self.openalex, self.europepmc)
            )
        answers = await Answers().collect(service.look_up(wanted) for service in every)
        if not wanted.doi and not answers.rankings:  # OpenAlex has arXiv's papers too
            await answers.collect([self.openalex.look_up(wanted)])
        elif not wanted.doi and (dois := [p.reference for p in answers.papers if p.reference.doi]):
            await answers.collect([self.crossref.look_up(dois[0])])
        return answers

    async def records(self, papers: Iterable[Reference]) -> dict[str, Paper | ServiceFailed]:
        """By `identifier`: the record at Crossref or arXiv, or why it could not be had."""
        wanted = {paper.identifier: paper for paper in papers if paper.identifier}
        preprints = {name: p.arxiv_id for name, p in wanted.items() if name.startswith("arXiv")}
        found: dict[str, Paper | ServiceFailed] = {}
        try:
            for paper in await self.arxiv.look_up_all(list(preprints.values())):
                found[f"arXiv:{paper.reference.arxiv_id}"] = paper
        except ServiceFailed as error:
            found |= dict.fromkeys(preprints, error)
        for name, reference in wanted.items():
            try:
                for paper in await self.crossref.look_up(reference):
                    found[name] = paper
            except ServiceFailed as error:
                found[name] = error
        return found

    def with_copies(self, paper: Paper) -> Paper:
        """The paper, with the copies that its ids imply."""
        return self.arxiv.with_its_pdf(self.europepmc.with_its_jats(paper))

    def serving(self, url: str) -> Service | None:
        """The service whose own API this address of a full text belongs to."""
        if url.startswith(f"{self.europepmc.base}/PMC") and url.endswith("/fullTextXML"):
            return self.europepmc
        return self.arxiv if self.arxiv.serves(url) else None

    async def _search(self, words: list[str], search: Search) -> Answers:
        """OpenAlex's hits tell the field. Where they are too few to, both others are asked."""
        answers = await Answers().collect([search(self.openalex, words)])
        fields = Counter[Field](paper.field for paper in answers.papers if paper.field)
        others: dict[Field, Searchable] = {"biomedical": self.europepmc, "exact": self.arxiv}
        return await answers.collect(
            search(service, words)
            for name, service in others.items()
            if fields.total() < ENOUGH or fields[name] * 4 >= fields.total()
        )
