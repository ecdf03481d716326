"""The library as a whole: what it holds, and lists of its documents."""

import math
from collections.abc import Iterable
from pathlib import PurePath

from pkb.document import QUOTABLE, Document, Sentence
from pkb.documents import matching
from pkb.search.scope import Scope
from pkb.search.terms import terms
from tools.evidence.ledger import Ledger
from tools.evidence.library import Library
from tools.evidence.presentation import heading, inert, joined, show

ROWS = 40  # to a part
SHORT_CHARS = 400  # a note up to this long is listed whole
HITS = 3  # sentences from each document, of those with the text asked for
NAMES = 6  # of each kind, in a description


def describe(library: Library) -> str:
    """A line on the user's own documents, or nothing if there are none and there is no scope."""
    db = library.pkb.db
    condition, values = matching(QUOTABLE if library.scope else ("file", "note"), ids=library.ids)
    held = f"snapshot IS NOT NULL AND {condition}"
    (total, first, last), *_ = db.rows(
        f"SELECT count(*), min(date), max(date) FROM documents WHERE {held}", *values
    )
    if not total:
        return ""
    facts = [
        f"{total:,} documents, dated {first[:10]} to {last[:10]}" if total > 1 else "1 document"
    ]
    if not library.scope:  # only a folder's own name: where it is stays private
        folders = db.column(
            "SELECT path FROM roots WHERE path NOT IN (SELECT source FROM documents)"
        )
        facts.append(_names("folders", (PurePath(path).name for path in folders)))
    for column, name in (("tags", "value"), ("properties", "key")):
        commonest = (
            f"SELECT each.{name} FROM documents, json_each({column}) each WHERE {held} "
            "GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        )
        facts.append(_names(column, db.column(commonest, *values, NAMES)))
    what = f"The scope ({library.scope})" if library.scope else "The user's library"
    return inert(f"{what} holds {'; '.join(filter(None, facts))}.")


def listed(library: Library, scope: Scope, contains: str = "") -> list[int]:
    """The quotable documents that are in both scopes and have the text, the earliest first."""
    ids = library.pkb.documents.by_date(QUOTABLE, library.narrowed(scope))
    if not (wanted := " ".join(contains.casefold().split())):
        return ids
    sql = "SELECT text FROM documents JOIN snapshots ON hash = snapshot WHERE id = ?"
    return [id for id in ids if _holds(library.pkb.db.value(sql, id) or "", wanted)]


def rows(ledger: Ledger, ids: list[int], contains: str = "", part: int = 1) -> str:
    """One part of a list, with the true total, and with sentences that can be cited."""
    size = ledger.library.fitted(ROWS * SHORT_CHARS) // SHORT_CHARS
    parts = math.ceil(len(ids) / size)
    if not ids:
        return joined("0 documents match.", describe(ledger.library))
    if not 1 <= part <= parts:
        raise ValueError(f"The list has parts 1 to {parts}.")
    total = f"{len(ids):,} documents match" if len(ids) > 1 else "1 document matches"
    shown = ids[(part - 1) * size : part * size]
    wanted = " ".join(contains.casefold().split())
    lines = [
        _row(ledger, each, wanted) for each in filter(None, map(ledger.pkb.documents.get, shown))
    ]
    onward = f"part={part + 1} goes on" if part < parts else "the end"
    return joined(f"{total}.", *lines, f"(Part {part} of {parts}: {onward}.)" * (parts > 1))


def _row(ledger: Ledger, document: Document, wanted: str) -> str:
    sentences = _telling(document, wanted)
    known = ", ".join(f"s{ledger.number_of(each)}" for each in sentences if ledger.was_sent(each))
    new = show(ledger, sentences) or heading(document)
    return f"{new}\n(You have {known}.)" if known else new


def _telling(document: Document, wanted: str) -> list[Sentence]:
    """A short note whole. Else where it has the text, or its properties and first sentence."""
    if len(document.text) <= SHORT_CHARS:
        return document.sentences()
    if wanted:
        blocks = (b for b in document.blocks if _holds(document.text[b.start : b.end], wanted))
        ordered = sorted(blocks, key=lambda block: bool(block.locator.role))[:HITS]
        found = [s for b in ordered for s in document.sentences(*b[:2]) if _holds(s.text, wanted)]
        if found:
            return sorted(found[:HITS], key=lambda sentence: sentence.start)
    opening = document.sentences(0, SHORT_CHARS)
    first = next((n for n, each in enumerate(opening) if each.kind == "prose"), len(opening))
    return opening[: first + 1]


def _holds(text: str, wanted: str) -> bool:
    """In any case, and from the start of a word: "ran" is not in "orange"."""
    folded = text.casefold()
    at = folded.find(wanted)
    while at > 0 and len(terms(folded[at - 1 : at + 1])) == 1 and folded[at - 1 : at + 1].isalnum():
        at = folded.find(wanted, at + 1)
    return at >= 0


def _names(kind: str, names: Iterable[str]) -> str:
    some = [name[:30] for name in list(dict.fromkeys(names))[:NAMES]]
    return f"{kind}: {', '.join(some)}" if some else ""
