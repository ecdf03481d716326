"""Europe PMC, for biology and medicine. It serves open articles as JATS."""

import json
import re
from dataclasses import replace
from typing import Any

from pkb.papers.description import Description
from pkb.papers.names import Name, parse_name
from pkb.papers.reference import UNDATED_RETRACTION, Reference
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of
from tools.web.papers.paper import Copy, Paper, at, count_at, each_sound, text_at
from tools.web.service import Service

_ARTICLES = "https://europepmc.org/article/"


class EuropePmc(Service):
    name = "Europe PMC"
    setting = "QUOTH_EUROPEPMC_URL"
    address = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    spacing = 0.1

    async def search(self, words: list[str], limit: int) -> list[Paper]:
        return await self._query(" ".join(words), limit)

    async def look_up(self, wanted: Reference) -> list[Paper]:
        if own := re.fullmatch(rf"{re.escape(_ARTICLES)}(\w+)/(\w+)", wanted.url):
            return await self._query(f"EXT_ID:{own[2]} AND SRC:{own[1]}", 1)
        found = await self._query(f'DOI:"{wanted.doi}"', 3) if wanted.doi else []
        return [paper for paper in found if paper.reference.doi == wanted.doi]

    def with_its_jats(self, paper: Paper) -> Paper:
        """The paper, with its JATS among its copies if it is open in PubMed Central."""
        if not (paper.pmcid and paper.copies):
            return paper
        url = f"{self.base}/{paper.pmcid}/fullTextXML"
        others = (copy for copy in paper.copies if copy.format != "jats")
        return replace(
            paper, copies=(Copy(url, "jats", paper.reference.type == "preprint"), *others)
        )

    async def _query(self, query: str, limit: int) -> list[Paper]:
        parameters = {"query": query, "format": "json", "resultType": "core"}
        return await self.ask("/search", papers_in, parameters | {"pageSize": str(limit)})


def papers_in(data: bytes) -> list[Paper]:
    return each_sound(json.loads(data)["resultList"]["result"], _paper)


def _paper(result: dict[str, Any]) -> Paper:
    title = line_in(text_at(result, "title")).removesuffix(".")
    kinds = {str(kind).lower() for kind in at(result, "pubTypeList", "pubType") or ()}
    notices = at(result, "commentCorrectionList", "commentCorrection") or ()
    is_retracted = (
        "retracted publication" in kinds
        or any(text_at(notice, "type").lower() == "retraction in" for notice in notices)
        or retraction_in(title)
    )
    is_preprint = result.get("source") == "PPR" or "preprint" in kinds
    journal, doi = result.get("journalInfo"), text_at(result, "doi")
    published = partial_date(text_at(result, "firstPublicationDate"))
    authors = tuple(map(_name, at(result, "authorList", "author") or ()))
    reference = Reference(
        authors=authors or tuple(map(_indexed_name, text_at(result, "authorString").split(","))),
        year=count_at(result, "pubYear") or year_of(published),
        venue=line_in(text_at(journal, "journal", "title"))
        or text_at(result, "journalTitle")
        or text_at(result, "bookOrReportDetails", "publisher"),
        doi=doi,
        retraction=UNDATED_RETRACTION if is_retracted else "",
        type="preprint" if is_preprint else "article",
        volume=text_at(journal, "volume"),
        issue=text_at(journal, "issue"),
        pages=text_at(result, "pageInfo"),
        url="" if doi else f"{_ARTICLES}{result['source']}/{result['id']}",
        cited_by=count_at(result, "citedByCount"),
    )
    pmcid = found[0] if (found := re.fullmatch(r"PMC\d+", text_at(result, "pmcid"))) else ""
    copies = [
        Copy(text_at(link, "url"), "pdf", is_preprint)
        for link in at(result, "fullTextUrlList", "fullTextUrl") or ()
        if at(link, "documentStyle") == "pdf" and at(link, "availabilityCode") in ("OA", "F")
    ]
    if pmcid and result.get("isOpenAccess") == "Y":
        copies.append(Copy(f"{EuropePmc.address}/{pmcid}/fullTextXML", "jats", is_preprint))
    abstract = tuple(paragraphs_in(text_at(result, "abstractText")))
    description = Description(title, reference, published)
    return Paper(description, abstract, tuple(copies), text_at(result, "pmid"), pmcid, "biomedical")


def _name(author: dict[str, Any]) -> Name:
    if family := text_at(author, "lastName"):
        return Name(family, text_at(author, "firstName") or text_at(author, "initials"))
    group = text_at(author, "collectiveName")
    return Name(group) if group else _indexed_name(text_at(author, "fullName"))


def _indexed_name(written: str) -> Name:
    return parse_name(written, initials_last=True)
