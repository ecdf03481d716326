"""Finding a document by what it is called: its title, its file's name and its folders' names."""

import math
import re
from itertools import pairwise
from pathlib import PurePath

from pkb.database import Database
from pkb.search.terms import keywords, terms

MAX_BEARERS = 2000  # a term in more names than this tells none of them apart

_SUFFIX = re.compile(r"\.[a-z]{2,5}$")
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d\d)")


def name_terms(titles: list[str], source: str, root: str | None) -> str:
    """What is indexed. `root` is the followed folder that a file is in; those above it are not."""
    path = PurePath(source)
    if root and path.is_relative_to(root):
        folders = path.parent.relative_to(PurePath(root).parent).parts
        titles = [*titles, *folders, path.stem]
    text = " ".join(titles)
    return " ".join(dict.fromkeys(terms(f"{text} {_SEAM.sub(' ', text)}")))


def named(db: Database, query: str, condition: str, values: list[object]) -> dict[int, float]:
    """By document, the summed rarity of the query's terms that are in its name."""
    capitalised = re.findall(r"[A-Z]\w*|\S+", query)
    # "Best Buy" may be in a file's name as BESTBUY.
    joined = [a + b for a, b in pairwise(capitalised) if a[0].isupper() and b[0].isupper()]
    total = db.value("SELECT max(id) FROM documents") or 1
    scores: dict[int, float] = {}
    for term in dict.fromkeys([*keywords(query), *terms(" ".join(joined))][:200]):
        bearers = db.column(
            "SELECT documents.id FROM document_names(?) n JOIN documents ON documents.id = n.rowid "
            f"WHERE snapshot IS NOT NULL AND {condition} LIMIT ?",
            f'"{term}"',
            *values,
            MAX_BEARERS + 1,
        )
        if 0 < len(bearers) <= MAX_BEARERS:
            for id in bearers:
                scores[id] = scores.get(id, 0) + math.log(1 + total / len(bearers))
    return scores


def fully_named(
    db: Database, query: str, condition: str, values: list[object], limit: int
) -> list[int]:
    """The documents whose names have every keyword of the query, the shortest name first."""
    wanted = " AND ".join(f'"{term}"' for term in keywords(_SUFFIX.sub("", query))[:50])
    return db.column(
        "SELECT documents.id FROM document_names(?) n JOIN documents ON documents.id = n.rowid "
        f"WHERE snapshot IS NOT NULL AND {condition} ORDER BY rank LIMIT ?",
        wanted or '""',
        *values,
        limit,
    )
