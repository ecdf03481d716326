"""References as a .ris file, for EndNote, Mendeley and Zotero."""

from collections.abc import Sequence

import rispy
from rispy.writer import RisWriter

from pkb.papers.names import OTHERS, Name
from tools.exports.references.works import Work

_TYPES = {
    "article": "JOUR",
    "conference": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
    "preprint": "UNPB",
}


class _Unnumbered(RisWriter):  # type: ignore[misc]
    def set_header(self, count: int) -> str:
        return ""  # rispy would put "1." before each record, which is no part of the format


def write(works: Sequence[Work]) -> str:
    text: str = rispy.dumps(list(map(_record, works)), implementation=_Unnumbered)
    return text.lstrip("\n")


def _record(work: Work) -> dict[str, str | list[str]]:
    paper = work.reference
    first, _, last = paper.pages.partition("-")
    record: dict[str, str | list[str]] = {
        "type_of_reference": _TYPES.get(paper.type, "ELEC" if work.accessed else "GEN"),
        "id": work.key,
        "authors": _names(paper.authors),
        "secondary_authors": _names(paper.editors),
        "title": work.title,
        "secondary_title": paper.venue,
        "year": str(paper.year or ""),
        "volume": paper.volume,
        "number": paper.issue,
        "start_page": first,
        "end_page": last,
        "publisher": paper.publisher,
        "doi": paper.doi,
        "accession_number": paper.arxiv_id and f"arXiv:{paper.arxiv_id}",
        "urls": [work.url] if work.url else [],
        "access_date": work.accessed.replace("-", "/"),
        "notes": [work.note] if work.note else [],
    }
    return {name: value for name, value in record.items() if value}


def _names(names: Sequence[Name]) -> list[str]:
    """A comma at the end marks an organisation."""
    return [
        ", ".join(filter(None, name)) if name.given else f"{name.family},"
        for name in names
        if name != OTHERS
    ]
