"""The PKB as one job may read it."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import accumulate, takewhile

from pkb import PKB
from pkb.document import QUOTABLE, Document, Kind
from pkb.documents import matching
from pkb.search.names import named
from pkb.search.ranking import find_passages
from pkb.search.scope import Scope
from tools.evidence.periods import periods_in
from tools.evidence.ranking import EMBEDDED, Ranked, Ranking
from tools.evidence.windows import LONG_DOCUMENT, Window, windows

FOUND_CHARS = 40_000  # of the index's best passages, which are then ranked as windows
WHOLE_CHARS = 3_000_000  # of documents ranked from end to end; the index serves for the rest
EMBEDDED_IF_LONG = 80
NAMED = 3  # a name that more documents bear does not choose among them
SMALL_CONTEXT_CHARS = 6000
QUOTED_FROM = 40  # windows

_SUMMARY = re.compile(
    r"\b(?:summar|overview|gist|tl;?dr|compar|takeaway|(?:main|key) (?:point|idea|finding))", re.I
)


class Library:
    def __init__(self, pkb: PKB, scope: Scope | None = None, *, small: bool = False) -> None:
        """`small` is for a model with a small context."""
        self._small = small
        self.pkb = pkb
        self.scope = scope or Scope()
        self.ids: frozenset[int] | None = frozenset() if scope else None  # None is every document
        self._attached: set[int] = set()

    def refresh(self, attached: Iterable[Document] = ()) -> None:
        """Work out what is in the scope, once the files are in sync. What is attached is in it."""
        self._attached.update(document.id for document in attached)
        if (ids := self.scope.ids(self.pkb.db)) is not None:
            self.ids = frozenset(self.pkb.documents.by_date(QUOTABLE, ids)) | self._attached

    def __contains__(self, document: Document) -> bool:
        return self.ids is None or document.id in self.ids

    def narrowed(self, scope: Scope) -> frozenset[int] | None:
        ids = scope.ids(self.pkb.db)
        return self.ids if ids is None else ids if self.ids is None else ids & self.ids

    def fitted(self, chars: int) -> int:
        return min(chars, SMALL_CONTEXT_CHARS) if self._small else chars

    def asked_about(self, question: str) -> list[Document]:
        """For a summary or a comparison: the few documents of the scope, or those it names."""
        if not _SUMMARY.search(question):
            return []
        few = self.ids is not None and len(self.ids) <= 4 * NAMED
        ids = sorted(self.ids or ()) if few else self._named(question, QUOTABLE, None, self.ids)
        return list(filter(None, map(self.pkb.documents.get, ids)))

    def dated(self, question: str) -> tuple[Scope | None, list[int]]:
        """The month that the question names, and the user's documents of then, in order."""
        for period in periods_in(question, date.today()):
            if ids := self.pkb.documents.by_date(("file", "note"), self.narrowed(period)):
                return period, ids
        return None, []

    def chars_of(self, ids: Collection[int]) -> int:
        condition, values = matching(ids=ids)
        sql = "SELECT total(length(text)) FROM documents JOIN snapshots ON hash = snapshot WHERE "
        return int(self.pkb.db.value(sql + condition, *values))

    def is_long(self, document: Document) -> bool:
        """Whether it is a long document that the user chose, unlike a page that a search found."""
        chosen = document.kind != "page" or document.id in self._attached or bool(self.scope)
        return chosen and len(document.text) > LONG_DOCUMENT

    def rank(
        self,
        query: str,
        kinds: Sequence[Kind] = QUOTABLE,
        *,
        also: Iterable[Document] = (),
        but: Collection[Document] = (),
        since: str | None = None,
        among: Collection[int] | None = None,
        sentences: bool = False,
    ) -> list[Ranked]:
        """The windows of the best stored passages of these kinds, and all those of `also`.

        `since` is a time of change, and `among` a part of `ids`. With `sentences`, the best
        windows' sentences are ranked in their place.
        """
        ids = self.ids if among is None else among
        named_ids = self._named(query, kinds, since, ids)
        meant = (
            each for each in map(self.pkb.documents.get, named_ids) if each and each not in but
        )
        chosen = dict.fromkeys([*also, *meant])
        whole, too_long, room = list[Document](), list[Document](), WHOLE_CHARS
        for document in chosen:
            fits = len(document.text) <= room
            room -= fits * len(document.text)
            (whole if fits else too_long).append(document)
        found = [window for document in whole for window in windows(document)]
        if too_long:
            found += self._found(query, (), None, [document.id for document in too_long], ())
        if kinds:
            found += self._found(query, kinds, since, ids, [*chosen, *but])
        ranking = self.ranking(query, found)
        embedded = 0 if sentences else EMBEDDED  # sentences are embedded in their turn
        is_long = any(map(self.is_long, chosen))
        ranked = ranking.best_windows(EMBEDDED_IF_LONG if is_long else embedded, named_ids)
        if sentences:
            return ranking.best_sentences([item.window for item in ranked[:QUOTED_FROM]])
        return ranked

    def ranking(self, query: str, found: Sequence[Window]) -> Ranking:
        vectors = self.pkb.vectors if found else None
        return Ranking(query, found, vectors.embedder if vectors else None)

    def _named(
        self, query: str, kinds: Sequence[Kind], since: str | None, ids: Collection[int] | None
    ) -> list[int]:
        own = [kind for kind in kinds if kind in ("file", "note")]
        scores = named(self.pkb.db, query, *matching(own, None, since, ids)) if own else {}
        best = max(scores.values(), default=0)
        bearers = [id for id, score in scores.items() if score == best]
        return bearers if len(bearers) <= NAMED else []

    def _found(
        self,
        query: str,
        kinds: Sequence[Kind],
        since: str | None,
        ids: Collection[int] | None,
        but: Collection[Document],
    ) -> list[Window]:
        pkb, skipped = self.pkb, {document.id for document in but}
        passages = find_passages(
            pkb.db, pkb.vectors, query, kinds=kinds, since=since, ids=ids, but=skipped
        )
        totals = accumulate(passage.end - passage.start for passage in passages)
        best = passages[: len(list(takewhile(FOUND_CHARS.__ge__, totals)))]
        documents = {id: pkb.documents.get(id) for id in {each.document_id for each in best}}
        found = [
            window
            for passage in sorted(best, key=lambda each: (each.document_id, each.start))
            if (document := documents[passage.document_id])
            for window in windows(document, passage.start, passage.end)
        ]
        return list(dict.fromkeys(found))
