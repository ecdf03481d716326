"""arXiv, for preprints in physics, mathematics and computing."""

import re
from collections.abc import Mapping
from dataclasses import replace

import ftfy

from pkb.content import one_line
from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in
from pkb.papers.names import parse_name
from pkb.papers.reference import UNDATED_RETRACTION, Reference
from pkb.papers.text import partial_date, year_of
from pkb.readers.archive import parse_xml
from pkb.readers.tree import Element
from tools.web.memory import WebMemory
from tools.web.papers.paper import Copy, Paper, each_sound
from tools.web.service import Service

BATCH = 50  # ids to a request

_OWN_HOST = re.compile(r"https?://(?:www\.|export\.)?arxiv\.org(?=/)")
_WITHDRAWN = re.compile(
    r"(?:^|\. )(?:(?:this|the) \w+ (?:has been|is|was) )?withdrawn(?:[.:,]| by| due| because|$)",
    re.I,
)


class Arxiv(Service):
    name = "arXiv"
    setting = "QUOTH_ARXIV_URL"
    address = "https://export.arxiv.org"
    spacing = 3.0

    def __init__(self, settings: Mapping[str, str], memory: WebMemory) -> None:
        super().__init__(settings, memory)
        self.base = self.base.removesuffix("/query").removesuffix("/api")

    async def search(self, words: list[str], limit: int) -> list[Paper]:
        query = " AND ".join(f"all:{word}" for word in words)
        parameters = {"search_query": query, "max_results": str(limit), "sortBy": "relevance"}
        return await self.ask("/api/query", papers_in, parameters)

    async def look_up(self, wanted: Reference) -> list[Paper]:
        return await self.look_up_all([wanted.arxiv_id] if wanted.arxiv_id else [])

    async def look_up_all(self, ids: list[str]) -> list[Paper]:
        found = []
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            parameters = {"id_list": ",".join(batch), "max_results": str(len(batch))}
            found += await self.ask("/api/query", papers_in, parameters)
        return found

    def serves(self, url: str) -> bool:
        """Whether the address is of a PDF at arXiv, under any of its names, or at its mirror."""
        root = found[0] if (found := _OWN_HOST.match(url)) else self.base
        return url.startswith(f"{root}/pdf/")

    def with_its_pdf(self, paper: Paper) -> Paper:
        """The paper, with arXiv's PDF among its copies. A mirror serves those too."""
        own = [copy for copy in paper.copies if _OWN_HOST.match(copy.url)]
        copies = [copy for copy in paper.copies if copy not in own]
        if id := paper.reference.arxiv_id:
            # An address that names its version goes on serving the words that were quoted.
            versions = (re.search(rf"{re.escape(id)}v\d+", copy.url) for copy in own)
            root = self.base if self.is_configured else "https://arxiv.org"
            url = f"{root}/pdf/{next((found[0] for found in versions if found), id)}"
            is_linked = any(copy.format == "pdf" and id in copy.url for copy in copies)
            copies += [] if is_linked else [Copy(url, "pdf", preprint=True)]
        return replace(paper, copies=tuple(copies))


def papers_in(data: bytes) -> list[Paper]:
    feed = parse_xml(data.lstrip())
    if not str(feed.tag).endswith("feed"):
        raise ValueError("not a feed")
    return each_sound(feed.iterfind("{*}entry"), _paper)


def _paper(entry: Element) -> Paper:
    def text(name: str, parent: Element = entry) -> str:
        return one_line(ftfy.fix_encoding(parent.findtext(f"{{*}}{name}") or ""))

    if "/abs/" not in text("id"):  # an error comes as an entry too
        raise ValueError(text("summary"))
    links = {link.get("title"): link.get("href", "") for link in entry.iterfind("{*}link")}
    published = partial_date(text("published"))
    doi = text("doi") or links.get("doi", "")
    is_withdrawn = _WITHDRAWN.search(text("comment")) and not doi  # a journal's version may stand
    reference = Reference(
        authors=tuple(parse_name(text("name", each)) for each in entry.iterfind("{*}author")),
        year=year_of(published),
        doi=doi,
        arxiv_id=arxiv_id_in(f"arXiv:{text('id').partition('/abs/')[2]}"),
        retraction=UNDATED_RETRACTION if is_withdrawn else "",
        type="preprint",
    )
    copies = (Copy(links["pdf"], "pdf", preprint=True),) if links.get("pdf") else ()
    abstract = tuple(filter(None, [text("summary")]))
    return Paper(Description(text("title"), reference, published), abstract, copies, field="exact")
