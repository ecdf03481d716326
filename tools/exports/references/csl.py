"""References as CSL-JSON, for pandoc and Zotero."""

import json
from collections.abc import Sequence

from pkb.papers.names import OTHERS, Name
from tools.exports.escaping import escape_json
from tools.exports.references.works import Work

_TYPES = {
    "article": "article-journal",
    "conference": "paper-conference",
    "chapter": "chapter",
    "book": "book",
    "thesis": "thesis",
    "report": "report",
    "preprint": "article",
}


def write(works: Sequence[Work]) -> str:
    return escape_json(json.dumps(list(map(_item, works)), ensure_ascii=False, indent=2)) + "\n"


def _item(work: Work) -> dict[str, object]:
    paper = work.reference
    item = {
        "id": work.key,
        "citation-key": work.key,
        "type": _TYPES.get(paper.type, "webpage" if work.accessed else "document"),
        "author": _names(paper.authors),
        "editor": _names(paper.editors),
        "title": work.title,
        "container-title": paper.venue,
        "issued": paper.year and {"date-parts": [[paper.year]]},
        "volume": paper.volume,
        "issue": paper.issue,
        "page": paper.pages,
        "publisher": paper.publisher,
        "genre": "Preprint" if paper.type == "preprint" else "",
        "number": f"arXiv:{paper.arxiv_id}" if paper.arxiv_id and paper.type == "preprint" else "",
        "DOI": paper.doi,
        "URL": work.url,
        "accessed": work.accessed and {"date-parts": [list(map(int, work.accessed.split("-")))]},
        "note": work.note,
    }
    return {name: value for name, value in item.items() if value}


def _names(names: Sequence[Name]) -> list[dict[str, str]]:
    return [
        {part: text for part, text in name._asdict().items() if text}
        if name.given
        else {"literal": name.family}
        for name in names
        if name != OTHERS
    ]
