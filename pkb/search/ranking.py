"""Hybrid search over passages: BM25 and cosine, each scaled to 0..1, then averaged."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pkb.content import one_line
from pkb.database import Database
from pkb.document import Kind
from pkb.documents import Documents, matching
from pkb.search.terms import keywords, language

if TYPE_CHECKING:
    from pkb.search.vectors import VectorIndex

CANDIDATES = 100
FEW = 10  # with fewer matches than this, common terms count after all
QUERY_TERMS = 64
# Scoring takes time for each passage that holds a term, and a common term adds little. Terms
# are taken rarest first until they have this many passages between them. In a large PKB, a term
# that is in over 5% of the passages is not taken at all.
SCORED_PASSAGES = 20_000
# Some passage is always the nearest. With no keyword in common, it must be this near to count.
NEAREST_COSINE = 0.25


@dataclass(frozen=True)
class Passage:
    document_id: int
    start: int
    end: int
    score: float


def find_passages(
    db: Database,
    vectors: "VectorIndex | None",
    query: str,
    *,
    depth: int = CANDIDATES,
    kinds: Sequence[Kind] = (),
    tag: str | None = None,
    since: str | None = None,
    ids: Collection[int] | None = None,
    but: Collection[int] = (),
    needed: int = 0,
) -> list[Passage]:
    """The best passages, the best first, out of about `depth` by keyword and as many by meaning.

    The first `needed` by keyword are embedded now, if indexing has yet to come to them.
    """
    query = one_line(query)
    forms = (keywords(query, code)[: QUERY_TERMS * 4] for code in Documents(db).stemmers())
    wanted = list(dict.fromkeys(term for form in forms for term in form))
    if not wanted:
        return []
    condition, values = matching(kinds, tag, since, ids)
    if but:
        condition += " AND documents.id NOT IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(list(but)))
    bm25 = _by_keyword(db, wanted, depth, condition, values)
    cosines = {}
    if vectors and vectors.embedder.knows(language(query)):
        meaning = vectors.embedder.embed_query(query)
        vectors.fill_now(list(bm25)[:needed])
        cosines = vectors.cosines(meaning, bm25, condition, values)

    scores = _fuse(bm25, cosines, depth)
    rows = db.rows(
        "SELECT * FROM passages WHERE id IN (SELECT value FROM json_each(?))",
        json.dumps(list(scores)),
    )
    found = [Passage(document, start, end, scores[id]) for id, document, start, end in rows]
    return sorted(found, key=lambda passage: -passage.score)


def _by_keyword(
    db: Database, wanted: list[str], depth: int, condition: str, values: list[object]
) -> dict[int, float]:
    phrases = [f'"{term}"' for term in wanted]  # a term is only letters and digits
    passages = db.value("SELECT max(id) FROM passages") or 0
    common = min(max(passages // 20, SCORED_PASSAGES // 4), SCORED_PASSAGES)
    count = "SELECT count(*) FROM (SELECT 1 FROM passage_terms(?) LIMIT ?)"
    frequency = {phrase: db.value(count, phrase, common + 1) for phrase in phrases}
    present = sorted(filter(frequency.get, phrases), key=frequency.__getitem__)[:QUERY_TERMS]
    if not present:
        return {}
    rare, total = [], 0
    for phrase in present:
        total += frequency[phrase]
        if total <= SCORED_PASSAGES and frequency[phrase] <= common:
            rare.append(phrase)

    found = _bm25(db, " OR ".join(rare) or " AND ".join(present), depth, condition, values)
    if len(found) < FEW and len(rare) < len(present):
        found = _bm25(db, " OR ".join(present), depth, condition, values)
    return found


def _bm25(
    db: Database, expression: str, depth: int, condition: str, values: list[object]
) -> dict[int, float]:
    scored = "SELECT rowid, -bm25(passage_terms) AS score FROM passage_terms(?)"
    passes = (
        "EXISTS (SELECT 1 FROM passages p JOIN documents ON documents.id = document_id "
        f"WHERE p.id = s.rowid AND {condition})"
    )
    # Ranking first spares a look-up for each of the many passages that lose.
    sql = f"SELECT *, {passes} FROM ({scored} ORDER BY score DESC LIMIT ?) s ORDER BY score DESC"
    rows = db.rows(sql, *values, expression, depth * 2)
    kept = [row for row in rows if row[2]]
    if len(kept) < depth and len(rows) == depth * 2:
        sql = f"SELECT * FROM ({scored}) s WHERE {passes} ORDER BY score DESC LIMIT ?"
        kept = db.rows(sql, expression, *values, depth)
    return {row[0]: row[1] for row in kept[:depth]}


def _fuse(bm25: dict[int, float], cosines: dict[int, float], depth: int) -> dict[int, float]:
    nearest = sorted(cosines, key=lambda id: -cosines[id])[:depth]
    # The floor is the score of what just missed the list. Where nothing missed it, that is zero.
    by_keyword = _scaled(bm25, min(bm25.values()) if len(bm25) >= depth else 0)
    by_meaning = _scaled(cosines, cosines[nearest[-1]] if len(nearest) >= depth else 0)
    scores = {id: by_meaning[id] / 2 for id in nearest if cosines[id] >= NEAREST_COSINE}
    for id, score in by_keyword.items():
        # A passage with no vector, being new or in another language, is not marked down for it.
        scores[id] = (score + by_meaning.get(id, score)) / 2
    return scores


def _scaled(scores: dict[int, float], floor: float) -> dict[int, float]:
    spread = max(scores.values(), default=0) - floor
    return {id: max(s - floor, 0) / spread if spread > 0 else 1.0 for id, s in scores.items()}
