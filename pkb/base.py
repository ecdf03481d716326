"""The PKB as a whole: its parts, and search across them."""

import threading
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pkb.citations import Citations
from pkb.database import Database
from pkb.document import PASSAGE_CHARS, QUOTABLE, Kind, ref_of
from pkb.documents import Documents, matching
from pkb.folders import Changes, Folders, Progress
from pkb.history import History
from pkb.notes import Notes
from pkb.originals import Originals
from pkb.pages import Pages
from pkb.references import References
from pkb.reports import Reports
from pkb.search.backfill import Backfill, start_indexer
from pkb.search.names import fully_named
from pkb.search.ranking import CANDIDATES, Passage, find_passages
from pkb.search.scope import Scope, Several
from pkb.search.terms import words
from pkb.settings import EMBEDDING_MODEL, database_path, read_settings
from pkb.tables import Tables

if TYPE_CHECKING:
    from pkb.search.vectors import VectorIndex

FEW_PASSAGES = 40  # so many are embedded in half a second
WAITED_FOR = 200
NEEDED = 24  # of a search's best by keyword, which it embeds if nothing has yet


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    source: str  # a path, a URL, or KIND:NAME for what was written in Quoth
    text: str  # the best passage
    score: float
    kind: Kind
    warnings: tuple[str, ...] = ()  # of a paper: "RETRACTED", "preprint", "abstract only"


class PKB:
    """A personal knowledge base in one SQLite file, which is created if it is not there."""

    def __init__(self, path: str | Path | None = None, *, offline: bool = False) -> None:
        """With `offline`, an embedding model that is not on this machine is not downloaded."""
        settings = read_settings()
        self.path = database_path(path, settings)
        self.db = Database(self.path)
        self.documents = Documents(self.db)
        self.folders = Folders(self.db)
        self.pages = Pages(self.db)
        self.originals = Originals(self.db)
        self.notes = Notes(self.db)
        self.reports = Reports(self.db)
        self.tables = Tables(self.db)
        self.citations = Citations(self.db)
        self.references = References(self.db)
        self.history = History(self.db)
        self.embedding_model = settings.get("QUOTH_EMBEDDING_MODEL", EMBEDDING_MODEL)
        self.offline = offline
        self._vectors: VectorIndex | None = None
        self._backfill: Backfill | None = None
        self._lock = threading.Lock()
        weakref.finalize(self, self.db.close)  # also at exit, which folds the log into the file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop any indexing in the background, and close the file."""
        backfill, self._backfill = self._backfill, None
        if backfill:
            backfill.stop()
        self.db.close()

    @property
    def vectors(self) -> "VectorIndex | None":
        """The vector index, if the embedding model can be had. The first use loads the model."""
        from pkb.search import embedding  # NumPy, which listing and replaying do without
        from pkb.search.vectors import VectorIndex

        with self._lock:
            if self._vectors is None and (
                embedder := embedding.load(self.embedding_model, download=not self.offline)
            ):
                self._vectors = VectorIndex(self.db, embedder)
            return self._vectors

    def load_model(self) -> None:
        """Start loading the embedding model on a thread, for a search that is soon to come."""
        from pkb.search import embedding

        embedding.import_runtime()  # here, since two threads that import only hinder each other
        threading.Thread(target=lambda: self.vectors).start()

    def add(self, *paths: str | Path) -> Changes:
        """Read files and folders, make them searchable, and follow them from now on."""
        changes = self.folders.recognise(self.folders.add(paths))
        self.embed()
        return changes

    def embed(self, progress: Progress | None = None, limit: int | None = None) -> None:
        """Make what is stored searchable by meaning, the newest passages first."""
        if vectors := self.vectors:
            pending = vectors.pending()[:limit]
            for done in vectors.fill(pending):
                if progress:
                    progress(done, len(pending))

    def catch_up(self) -> None:
        """Embed what was just stored, if that is quick. A question then finds it by meaning."""
        if (vectors := self.vectors) and len(pending := vectors.pending()) <= FEW_PASSAGES:
            vectors.fill_now(pending)

    def embed_in_background(self, first: Collection[int] = ()) -> None:
        """Start a thread on whatever has no vector yet, beginning with these documents."""
        if vectors := self.vectors:
            with self._lock:
                backfill = self._backfill = self._backfill or Backfill(vectors)
            backfill.nudge(first)

    def embed_or_hand_over(self, progress: Progress | None = None) -> bool:
        """Embed a little now. Much is left to a process of its own, and then this is True."""
        if (vectors := self.vectors) and len(vectors.pending()) > WAITED_FOR:
            start_indexer(self.path)
            return True
        self.embed(progress)
        return False

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        kinds: Sequence[Kind] = (),
        in_: Several = None,
        tag: str | None = None,
        since: object = None,
        until: object = None,
        where: Mapping[str, object] | str | Iterable[str] | None = None,
        hurried: bool = False,
    ) -> list[Hit]:
        """The documents that best match any text, by keyword, by meaning and by name.

        Reports are left out unless `kinds` names them: they would bury their own sources.
        A `hurried` search never stops to embed what indexing has yet to come to.
        """
        kinds, scope = kinds or (*QUOTABLE, "agent-note"), Scope.of(in_, tag, since, until, where)
        needed = 0 if hurried else NEEDED
        hits = self._search(query, limit, kinds, scope.ids(self.db), needed)
        if not all(self.folders.is_current(hit.source) for hit in hits if hit.kind == "file"):
            self.folders.sync(hurried=True)
            hits = self._search(query, limit, kinds, scope.ids(self.db), needed)
        return hits

    def own_passages_with(self, text: str) -> Iterator[str]:
        """Passages of the user's files and notes that have this text's words close together."""
        codes = self.documents.stemmers()
        phrases = {" ".join(f'"{term}"' for _, term in words(text, code)) for code in codes} - {""}
        for id, start, end in self.db.rows(
            "SELECT d.id, start, end FROM passage_terms(?) t JOIN passages p ON p.id = t.rowid "
            "JOIN documents d ON d.id = document_id WHERE kind IN ('file', 'note') LIMIT 200",
            " OR ".join(f"NEAR({each}, {4 * each.count(' ') + 4})" for each in phrases) or '""',
        ):
            if document := self.documents.get(id):
                yield f"{document.title}\n{document.text[start:end]}"

    def _search(
        self,
        query: str,
        limit: int,
        kinds: Sequence[Kind],
        ids: Collection[int] | None,
        needed: int,
    ) -> list[Hit]:
        depth = max(CANDIDATES, limit * 2)
        while True:
            found = find_passages(
                self.db, self.vectors, query, depth=depth, kinds=kinds, ids=ids, needed=needed
            )
            best = {passage.document_id: passage for passage in reversed(found)}
            if len(best) >= limit or len(found) < depth:
                break
            depth *= 8  # a few long documents took every place
        # A document whose name has every word of the query is what was asked for.
        for id in fully_named(self.db, query, *matching(kinds, ids=ids), limit):
            found_in = best.get(id) or Passage(id, 0, PASSAGE_CHARS // 4, 0)
            best[id] = replace(found_in, score=(found_in.score + 2) / 3)
        ranked = sorted(best.values(), key=lambda passage: -passage.score)[: max(limit, 0)]
        return list(filter(None, map(self._hit, ranked)))

    def _hit(self, passage: Passage) -> Hit | None:
        """Not by way of `Document`: unpacking a long one's blocks takes longer than the search."""
        id, score = passage.document_id, round(passage.score, 4)
        for title, source, text, kind in self.db.rows(
            "SELECT title, source, substr(text, ?, ?), kind FROM documents "
            "JOIN snapshots ON hash = snapshot WHERE id = ?",
            passage.start + 1,
            passage.end - passage.start,
            id,
        ):
            reference = self.references.get(id)
            warnings = tuple(reference.warnings) if reference else ()
            return Hit(ref_of(id), title, source, text, score, kind, warnings)
        return None
