"""The scholarly literature as a job sees it. A paper is read once, and then comes from the PKB."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

from pkb.clock import hours_since
from pkb.content import Content, one_line
from pkb.document import Document
from pkb.errors import Unreadable
from pkb.papers.description import letters
from pkb.papers.identifiers import Identifier, identifier_in, is_arxivs
from pkb.papers.reference import Reference
from pkb.readers.formats import JATS, PDF
from pkb.readers.limits import ARTICLE_CHARS
from pkb.threads import in_thread
from tools.run.browsing import SEARCH_HOURS
from tools.run.events import PageRead, Searching
from tools.run.job import Job
from tools.web.errors import FetchFailed, SearchUnavailable, ServiceFailed
from tools.web.papers.paper import Copy, Paper
from tools.web.papers.services import HITS, Answers, Searchable, Services
from tools.web.urls import canonical

FULL_TEXTS = 4  # read for one search
PAPERS = 8  # for one search, with those that have only an abstract
COPIES = 3  # tried for one paper
READING_SECONDS = 40.0  # for one paper, in a search
OPENING_BLOCKS = 30
RETRY_HOURS = 7 * 24  # after which an open paper that could not be read is tried again


@dataclass
class FoundPapers:
    """What came of a search, in the order of the hits."""

    outages: list[str]  # each names its service
    documents: list[Document] = field(default_factory=list)
    unread: list[Paper] = field(default_factory=list)
    failures: list[tuple[Paper, str]] = field(default_factory=list)  # why the full text was not had


class Literature:
    def __init__(self, job: Job) -> None:
        self.services = Services(job.browser.settings, job.browser.memory)
        self._job = job
        self._pkb = job.pkb

    async def search(self, query: str, known: Collection[int] = ()) -> FoundPapers:
        """Search, and read the best hits. Raises SearchUnavailable if no service answers.

        The documents in `known` take no place, so a second search gets further.
        """
        if self._job.request.offline:
            raise SearchUnavailable("this run is offline")
        query = one_line(query)
        self._job.emit(Searching(query))
        if named := identifier_in(query):
            answers = await self._look_up(named)
        else:
            asked: list[Searchable] = []
            answers = await self.services.search(query, partial(self._ask, asked))
            self._job.browser.searches += bool(asked)
        if not answers.rankings:
            raise SearchUnavailable("; ".join(answers.outages))

        found, chosen = FoundPapers(answers.outages), list[tuple[Paper, Document | None]]()
        full_texts, places = FULL_TEXTS, PAPERS
        for paper in map(self.services.with_copies, answers.papers):
            stored = await in_thread(self._stored, paper)
            if stored and stored.id in known:
                chosen.append((paper, stored))
            elif places and (stored or (full_texts if paper.copies else paper.abstract)):
                chosen.append((paper, stored))
                places, full_texts = places - 1, max(full_texts - bool(paper.copies), 0)
            else:
                found.unread.append(paper)
        readings = await asyncio.gather(*(self._read(*each, READING_SECONDS) for each in chosen))
        for (paper, _), (document, failure) in zip(chosen, readings, strict=True):
            if document and document not in found.documents:
                found.documents.append(document)
            if failure:
                found.failures.append((paper, failure))
        return found

    async def named(self, name: Identifier, *, even_a_title: bool = False) -> tuple[Document, str]:
        """The paper with this identifier, and what was amiss. Raises FetchFailed."""
        if self._job.request.offline:
            raise FetchFailed("this run is offline")
        answers = await self._look_up(name)
        for paper in map(self.services.with_copies, answers.papers[:1]):
            stored = await in_thread(self._stored, paper)
            if name.version:  # another version has other words
                stored = stored if stored and stored.source.endswith(name.version) else None
                copies = (c for c in paper.copies if c.preprint and name.arxiv_id in c.url)
                paper = replace(paper, copies=tuple(copies))
            document, failure = await self._read(paper, stored, None, insist=even_a_title)
            if document is None:
                raise FetchFailed(failure or "neither its text nor its abstract is open")
            failure = failure and f"its full text could not be read ({failure})"
            return document, "; ".join(filter(None, [failure, *answers.outages]))
        unknown = f"no service knows this {'DOI' if name.doi else 'arXiv id'}"
        raise FetchFailed("; ".join(answers.outages) or unknown)

    async def page_again(self, url: str) -> Document:
        """A paper's full text as its address has it now."""
        return await self._in_turn(url, partial(self._job.browser.page, url, robots=False, hours=0))

    def held(self, wanted: Reference) -> Document | None:
        """The fullest copy of the paper that the PKB has."""
        copies = filter(None, map(self._pkb.documents.get, self._pkb.references.copies(wanted)))
        if document := next(copies, None):
            return document
        page = self._pkb.pages.get(canonical(wanted.address))
        return page if page and page.reference else None

    def will_do(self, stored: Document) -> bool:
        """Whether a copy is whole, or is all that could be had not long ago."""
        if stored.kind == "page" and self._job.request.fresh:
            return False
        if stored.reference and stored.reference.extent == "full":
            return True
        was_tried = stored.kind == "page" and self._pkb.pages.is_paper(stored)
        return was_tried and hours_since(stored.checked) < RETRY_HOURS

    async def _look_up(self, name: Identifier) -> Answers:
        wanted = Reference(doi=name.doi, arxiv_id=name.arxiv_id)
        if name.version:
            versioned = self.services.arxiv.look_up_all([name.arxiv_id + name.version])
            return await Answers().collect([versioned])
        return await self.services.look_up(wanted)

    async def _ask(
        self, asked: list[Searchable], service: Searchable, words: list[str]
    ) -> list[Paper]:
        pages, key = self._pkb.pages, (f"{service.name} {canonical(service.base)}", " ".join(words))
        hours = 0 if self._job.request.fresh else SEARCH_HOURS
        if (stored := await in_thread(pages.search_results, *key, hours)) is not None:
            return list(map(Paper.from_dict, stored))
        asked.append(service)
        papers = await service.search(words, HITS)
        await in_thread(pages.put_search_results, *key, [paper.as_dict() for paper in papers])
        return papers

    def _stored(self, paper: Paper) -> Document | None:
        """Any stored copy, which learns of a retraction here."""
        self._pkb.references.note_retraction(paper.reference)
        return self.held(paper.reference)

    async def _read(
        self, paper: Paper, stored: Document | None, seconds: float | None, *, insist: bool = False
    ) -> tuple[Document | None, str]:
        """The most that can be had of the paper, and why any open copy could not be read.

        With `insist`, a copy that failed is tried again, and the title is stored if nothing else.
        """
        extent, failure = stored and stored.reference and stored.reference.extent, ""
        if stored and self.will_do(stored) and (extent == "full" or not (insist and paper.copies)):
            return await in_thread(self._described, stored, paper), ""
        try:
            async with asyncio.timeout(seconds):
                for copy in paper.best_copies[:COPIES]:
                    try:
                        return await self._read_copy(paper, copy), ""
                    except FetchFailed as error:
                        failure = failure or str(error)
        except TimeoutError:
            failure = "it was too slow"
        is_replaceable = stored and (extent == "title" or self._pkb.pages.is_paper(stored))
        if stored and (extent == "full" or not (paper.abstract and is_replaceable)):
            return stored, failure
        if not (paper.abstract or insist):
            return None, failure
        return await self._store_abstract(paper), failure

    def _described(self, stored: Document, paper: Paper) -> Document:
        """A page that came by another way takes on the service's record. A file does not."""
        if stored.kind != "page" or not stored.reference or self._pkb.pages.is_paper(stored):
            return stored
        extent = stored.reference.extent
        return self._pkb.pages.describe(stored, paper.description.but(extent=extent))

    async def _read_copy(self, paper: Paper, copy: Copy) -> Document:
        is_preprint = copy.preprint or paper.reference.type == "preprint"
        description = paper.description.but(preprint=is_preprint)
        robots = self.services.serving(copy.url) is None  # an API is for programs
        fetch = partial(
            self._job.browser.paper,
            copy.url,
            description,
            partial(_is_full_text, paper),
            robots=robots,
        )
        document = await self._in_turn(copy.url, fetch)
        await in_thread(self._pkb.pages.drop_abstracts, description.reference)
        return document

    async def _in_turn(self, url: str, fetch: Callable[[], Awaitable[Document]]) -> Document:
        """A full text that a service's own API serves counts against that service's limit."""
        if not (service := self.services.serving(url)):
            return await fetch()
        is_retry = False
        while True:
            try:
                async with service.turn() as turn:
                    try:
                        return await fetch()
                    except FetchFailed as error:
                        if error.retry_after is not None:
                            turn.rest(error.retry_after, "is throttling requests")
                        if is_retry or error.retry_after is None:
                            raise
                        is_retry = True
            except ServiceFailed as error:
                raise FetchFailed(str(error)) from error

    async def _store_abstract(self, paper: Paper) -> Document | None:
        url = canonical(paper.reference.address)
        try:
            content = paper.description.without_full_text(paper.abstract)
            assert content.reference
            description = replace(paper.description, reference=content.reference)
            document = await in_thread(
                partial(self._pkb.pages.put, url, content, asked=url, described=description)
            )
        except Unreadable:
            return None
        self._job.emit(PageRead(document.ref, len(document.text), document.source))
        return document


def _is_full_text(paper: Paper, content: Content) -> bool:
    """An address that is said to hold a paper often holds a page about it, or another paper."""
    body = sum(
        len(block.text)
        for block in content.blocks
        if block.kind != "heading" and not block.locator.role
    )
    if content.reader == PDF.reader:
        opening = letters(" ".join(block.text for block in content.blocks[:OPENING_BLOCKS]))
        doi = content.reference.doi if content.reference else ""
        is_another = doi and paper.reference.doi not in ("", doi) and not is_arxivs(doi)
        return not is_another or letters(paper.title)[-40:] in opening
    return body > 0 if content.reader == JATS.reader else body >= ARTICLE_CHARS
