"""Lists of documents, a page at a time: the latest, or the best for what has been typed so far."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pkb.base import PKB, Hit
from pkb.browsing.snippets import Snippet, snippet
from pkb.database import Database
from pkb.document import Kind
from pkb.documents import Entry, matching
from pkb.search.scope import Scope
from pkb.search.terms import terms

PAGE = 25
SEARCH_PAGE = 10
SEARCH_PAGES = 20  # each takes longer than the last
QUERY_CHARS = 500
_SHORTEST_STEM = 3


@dataclass(frozen=True)
class Item:
    entry: Entry
    snippet: Snippet | None = None
    at: int = 0  # of the snippet's first match, in the document's text


@dataclass(frozen=True)
class Listing:
    items: list[Item]
    page: int  # from 1
    has_more: bool
    total: int | None = None  # not known for a search
    query: str = ""  # as it was searched for


def latest(pkb: PKB, kinds: Sequence[Kind], scope: Scope, page: int) -> Listing:
    """A page past the end gives the last one."""
    condition, values = matching(kinds, ids=scope.ids(pkb.db))
    rows = f"FROM documents WHERE snapshot IS NOT NULL AND {condition}"
    total = pkb.db.value(f"SELECT count(*) {rows}", *values)
    page = max(min(page, -(-total // PAGE)), 1)
    sql = f"SELECT id {rows} ORDER BY changed DESC LIMIT ? OFFSET ?"
    ids = pkb.db.column(sql, *values, PAGE, (page - 1) * PAGE)
    entries = sorted(pkb.documents.describe(ids), key=lambda entry: entry.changed, reverse=True)
    return Listing(list(map(Item, entries)), page, page * PAGE < total, total)


def at_sources(pkb: PKB, sources: Sequence[str]) -> list[Item]:
    """The first few of the documents from these paths and addresses."""
    sql = "SELECT id FROM documents WHERE source IN (SELECT value FROM json_each(?))"
    ids = pkb.db.column(sql, json.dumps(sources[:SEARCH_PAGE]))
    return list(map(Item, pkb.documents.describe(ids)))


def found(pkb: PKB, typed: str, kinds: Sequence[Kind], scope: Scope, page: int) -> Listing:
    page = min(page, SEARCH_PAGES)
    query, end = completed(pkb.db, typed[:QUERY_CHARS]), page * SEARCH_PAGE
    hits = pkb.search(query, end + 1, kinds=kinds, hurried=True, **as_options(scope))
    items = [item for hit in hits[end - SEARCH_PAGE : end] for item in _items(pkb, hit, query)]
    return Listing(items, page, len(hits) > end and page < SEARCH_PAGES, query=query)


def as_options(scope: Scope) -> dict[str, Any]:
    """The keywords by which a search or a question is given this scope."""
    return vars(scope) | {"where": [f"{key}={value}" for key, value in scope.where]}


def _items(pkb: PKB, hit: Hit, query: str) -> list[Item]:
    """One, unless the document has just gone."""
    id, shown = int(hit.id[1:]), snippet(hit.text, query)
    sql = "SELECT instr(text, ?) FROM documents JOIN snapshots ON hash = snapshot WHERE id = ?"
    at = (pkb.db.value(sql, hit.text, id) or 1) - 1 + shown.first_match
    return [Item(entry, shown, at) for entry in pkb.documents.describe([id])]


def completed(db: Database, typed: str) -> str:
    """The query, with a last word that is half typed finished as the documents have it."""
    last = re.search(rf"(?<!\w)[^\W\d_]{{{_SHORTEST_STEM},}}\Z", typed)
    if not last or len(whole := terms(last[0])) != 1 or _passages(db, f'"{whole[0]}"'):
        return typed
    # The index has stems: "photosyn" begins one, and "runni" has gone past one.
    begun = last[0].casefold()
    stems = [f'"{begun[:length]}"' for length in range(len(begun) - 1, _SHORTEST_STEM - 1, -1)]
    for expression in [f'"{begun}"*', f'"{whole[0]}"*', *stems[:5]]:
        text = " ".join(_passages(db, expression)).casefold()
        for word, _ in Counter(re.findall(rf"(?<!\w){begun}[^\W\d_]*", text)).most_common(1):
            return f"{typed[: last.start()]}{word}"
    return typed


def _passages(db: Database, expression: str) -> list[str]:
    return db.column(
        "SELECT d.title || ' ' || substr(text, start + 1, end - start) FROM (SELECT rowid FROM "
        "passage_terms(?) LIMIT 4) t JOIN passages p ON p.id = t.rowid "
        "JOIN documents d ON d.id = document_id JOIN snapshots ON hash = snapshot",
        expression,
    )


def tags(db: Database, limit: int = 200) -> list[str]:
    """Those most used, in the order of the alphabet."""
    used: Counter[str] = Counter()
    for listed, number in db.rows(
        "SELECT tags, count(*) FROM documents WHERE tags != '[]' AND snapshot IS NOT NULL "
        "GROUP BY tags"
    ):
        used.update(dict.fromkeys(json.loads(listed), number))
    return sorted(tag for tag, _ in used.most_common(limit))


def folders(db: Database) -> list[str]:
    """Those that were added and are followed, and the bibliographies, which are scopes too."""
    return db.column("SELECT path FROM roots WHERE is_folder UNION SELECT path FROM bibliographies")


def is_empty(db: Database, kinds: Sequence[Kind]) -> bool:
    condition, values = matching(kinds)
    sql = f"SELECT 1 FROM documents WHERE snapshot IS NOT NULL AND {condition} LIMIT 1"
    return not db.rows(sql, *values)
