"""Crossref, which has the publisher's own record of a DOI, and any notice of its retraction."""

import json
from typing import Any
from urllib.parse import quote

from pkb.bibliographies import csl
from pkb.papers.identifiers import is_arxivs
from pkb.papers.reference import UNDATED_RETRACTION, Reference
from pkb.papers.text import paragraphs_in
from tools.web.papers.paper import Paper, at, count_at, each_sound, text_at
from tools.web.service import Service

SEARCH_SPACING = 1.0
_RETRACTIONS = ("retraction", "partial_retraction", "withdrawal", "removal")


class Crossref(Service):
    name = "Crossref"
    setting = "QUOTH_CROSSREF_URL"
    address = "https://api.crossref.org"
    spacing = 0.2

    async def look_up(self, wanted: Reference) -> list[Paper]:
        if not wanted.doi or is_arxivs(wanted.doi):
            return []
        path = f"/works/{quote(wanted.doi, safe='')}"
        return await self.ask(path, papers_in, self._polite, if_missing=[])

    async def titled(self, title: str) -> list[Paper]:
        """The works whose titles are nearest to this."""
        parameters = {"query.bibliographic": title, "rows": "3"} | self._polite
        return await self.ask("/works", papers_in, parameters, spacing=SEARCH_SPACING)

    @property
    def _polite(self) -> dict[str, str]:
        is_email = "@" in self.contact and "/" not in self.contact
        return {"mailto": self.contact.removeprefix("mailto:")} if is_email else {}


def papers_in(data: bytes) -> list[Paper]:
    """From a list of works, or from one. A work is CSL, near enough."""
    message = json.loads(data)["message"]
    return each_sound(message.get("items", [message]), _paper)


def _paper(work: dict[str, Any]) -> Paper:
    description = csl.description_of(work | {"DOI": work["DOI"], "URL": ""})
    description = description.but(
        retraction=_retraction(work.get("updated-by") or []) or description.reference.retraction,
        cited_by=count_at(work, "is-referenced-by-count"),
    )
    return Paper(description, tuple(paragraphs_in(text_at(work, "abstract"))))


def _retraction(updates: list[Any]) -> str:
    """The notice's DOI, or its date. A correction is no retraction."""
    standing = ""
    for update in sorted(updates, key=lambda update: csl.date_of(at(update, "updated"))):
        kind = text_at(update, "type").lower()
        if kind in _RETRACTIONS:
            standing = text_at(update, "DOI") or csl.date_of(update.get("updated"))
            standing = standing or UNDATED_RETRACTION
        elif kind == "reinstatement":
            standing = ""
    return standing
