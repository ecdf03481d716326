"""OpenAlex, which covers every field. A search draws on a daily budget; one work is free."""

import json
import re
from typing import Any
from urllib.parse import quote

from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in, is_arxivs
from pkb.papers.names import parse_name
from pkb.papers.reference import UNDATED_RETRACTION, Reference, Type
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of
from tools.web.papers.paper import Copy, Field, Paper, at, count_at, each_sound, text_at
from tools.web.service import Service

_SELECT = (
    "id,doi,ids,title,publication_date,publication_year,type,authorships,primary_location,biblio,"
    "cited_by_count,is_retracted,open_access,best_oa_location,locations,abstract_inverted_index,"
    "primary_topic"
)
_TYPES: dict[str, Type] = {
    "book": "book",
    "book-chapter": "chapter",
    "conference-paper": "conference",
    "dissertation": "thesis",
    "preprint": "preprint",
    "report": "report",
}
_EXACT = re.compile(r"Computer|Physics|Mathematics|Engineering|Decision|Economics|Materials")
_PMCID = re.compile(r"(?:pmc/articles/(?:pmc)?|\bpmc)(\d+)", re.IGNORECASE)


class OpenAlex(Service):
    name = "OpenAlex"
    setting = "QUOTH_OPENALEX_URL"
    address = "https://api.openalex.org"
    key_setting = "OPENALEX_API_KEY"
    spacing = 0.1

    async def search(self, words: list[str], limit: int) -> list[Paper]:
        parameters = {"search": " ".join(words), "per_page": str(limit), "select": _SELECT}
        return await self.ask("/works", papers_in, parameters)

    async def look_up(self, wanted: Reference) -> list[Paper]:
        own = re.fullmatch(r"https://openalex\.org/(W\d+)", wanted.url)
        doi = wanted.doi or (wanted.arxiv_id and f"10.48550/arxiv.{wanted.arxiv_id}")
        if not (name := f"https://doi.org/{quote(doi, safe='')}" if doi else own and own[1]):
            return []
        return await self.ask(f"/works/{name}", papers_in, {"select": _SELECT}, if_missing=[])


def papers_in(data: bytes) -> list[Paper]:
    """From a list of works, or from one."""
    answer = json.loads(data)
    return each_sound([answer] if "id" in answer else answer["results"], _paper)


def _paper(work: dict[str, Any]) -> Paper:
    main = work.get("primary_location")
    places = [p for p in (work.get("best_oa_location"), main, *(work.get("locations") or ())) if p]
    addresses = " ".join(text_at(p, key) for p in places for key in ("landing_page_url", "pdf_url"))
    title = line_in(text_at(work, "title") or text_at(work, "display_name"))
    published = partial_date(text_at(work, "publication_date") or text_at(work, "publication_year"))
    kind, source = text_at(work, "type"), at(main, "source")
    is_retracted = work.get("is_retracted") is True or retraction_in(title)
    doi = text_at(work, "doi").removeprefix("https://doi.org/")
    usual: Type = "conference" if text_at(source, "type") == "conference" else "article"
    reference = Reference(
        authors=tuple(
            parse_name(text_at(each, "author", "display_name") or text_at(each, "raw_author_name"))
            for each in work.get("authorships") or ()
        ),
        year=year_of(published),
        venue=line_in(text_at(source, "display_name")),
        doi=doi,
        arxiv_id=arxiv_id_in(addresses),
        retraction=UNDATED_RETRACTION if is_retracted and kind != "retraction" else "",
        type="preprint" if is_arxivs(doi) else _TYPES.get(kind, usual),
        volume=text_at(work, "biblio", "volume"),
        issue=text_at(work, "biblio", "issue"),
        pages="-".join(text_at(work, "biblio", end) for end in ("first_page", "last_page")),
        url="" if doi else text_at(work, "id"),
        cited_by=count_at(work, "cited_by_count"),
    )
    pmcid = _PMCID.search(f"{text_at(work, 'ids', 'pmcid')} {addresses}")
    return Paper(
        Description(title, reference, published),
        _abstract(work.get("abstract_inverted_index")),
        _copies(work, places),
        pmid=text_at(work, "ids", "pmid").rstrip("/").rpartition("/")[2],
        pmcid=f"PMC{pmcid[1]}" if pmcid else "",
        field=_field(work.get("primary_topic")),
        is_rebuilt=True,
    )


def _copies(work: dict[str, Any], places: list[Any]) -> tuple[Copy, ...]:
    copies = []
    if at(work, "open_access", "is_oa") and (url := text_at(work, "open_access", "oa_url")):
        copies.append(Copy(url, "pdf" if url.endswith(".pdf") else "page"))
    for place in places:
        if at(place, "is_oa") is not False:
            is_draft = text_at(place, "version") == "submittedVersion"
            if at(place, "is_oa"):
                copies.append(Copy(text_at(place, "landing_page_url"), "page", is_draft))
            copies.append(Copy(text_at(place, "pdf_url"), "pdf", is_draft))
    return tuple(copy for copy in copies if copy.url)


def _abstract(index: Any) -> tuple[str, ...]:
    """Rebuilt from each word's positions. With a word missing, it could say the opposite."""
    try:
        words = {position: word for word, positions in index.items() for position in positions}
        start = min(words)
        return tuple(paragraphs_in(" ".join(words[start + n] for n in range(len(words)))))
    except (AttributeError, KeyError, TypeError, ValueError):
        return ()


def _field(topic: Any) -> Field:
    if not (domain := text_at(topic, "domain", "display_name")):
        return ""
    if domain in ("Health Sciences", "Life Sciences"):
        return "biomedical"
    field = text_at(topic, "field", "display_name")
    return "biomedical" if field == "Psychology" else "exact" if _EXACT.match(field) else "other"
