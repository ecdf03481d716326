"""The passages' vectors: making them, and finding the nearest."""

import json
import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pkb.database import Database
from pkb.documents import Documents
from pkb.errors import QuothError
from pkb.search.embedding import Embedder, Vectors

SHORTLIST = 400  # chosen by sign bits, which fit in memory, then scored exactly
LOAD_ROWS = 50_000
BATCH = 8

_PENDING = (
    "NOT EXISTS (SELECT 1 FROM vectors WHERE passage_id = p.id AND model = ?) "
    "AND (? OR (SELECT language FROM documents WHERE id = document_id) = 'en')"
)


class VectorIndex:
    """The vectors of one model. Those of any other are never looked at."""

    def __init__(self, db: Database, embedder: Embedder) -> None:
        self.embedder = embedder
        self._db = db
        self._lock = threading.Lock()
        self._ids: NDArray[np.int64] = np.empty(0, np.int64)
        self._signs: NDArray[np.uint64] = np.empty((0, 0), np.uint64)  # one row a 64-bit word

    def pending(self, first: Collection[int] = ()) -> list[int]:
        """The passages that still lack a vector: those of these documents, then the newest."""
        order = "document_id IN (SELECT value FROM json_each(?)) DESC, " if first else ""
        return self._db.column(
            f"SELECT id FROM passages p WHERE {_PENDING} ORDER BY {order}id DESC",
            self.embedder.name,
            self.embedder.multilingual,
            *([json.dumps(list(first))] if first else []),
        )

    def fill(self, passage_ids: list[int]) -> Iterator[int]:
        """Embed those that need it, yielding a running count. Stopping loses nothing."""
        documents, document = Documents(self._db), None
        for first in range(0, len(passage_ids), BATCH):
            batch = passage_ids[first : first + BATCH]
            texts = {}
            for id, document_id, start, end in self._db.rows(
                f"SELECT * FROM passages p WHERE id IN (SELECT value FROM json_each(?)) "
                f"AND {_PENDING}",
                json.dumps(batch),
                self.embedder.name,
                self.embedder.multilingual,
            ):
                if document is None or document.id != document_id:
                    document = documents.get(document_id)
                if document:
                    texts[id] = f"{document.title} {document.text[start:end]}"
            if texts:
                self.store(list(texts), self.embedder.embed(list(texts.values())))
            yield first + len(batch)

    def fill_now(self, passage_ids: list[int]) -> None:
        """For someone who is waiting, and would rather go without than fail."""
        with suppress(QuothError):
            deque(self.fill(passage_ids), 0)

    def store(self, passage_ids: list[int], vectors: Vectors) -> None:
        with self._db.transaction():
            for id, vector in zip(passage_ids, vectors, strict=True):
                # The passage may have been removed while its vector was being made.
                self._db.rows(
                    "INSERT OR IGNORE INTO vectors (passage_id, model, signs, vector) "
                    "SELECT id, ?, ?, ? FROM passages WHERE id = ?",
                    self.embedder.name,
                    _signs(vector).tobytes(),
                    np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes(),
                    id,
                )

    def cosines(
        self, query: Vectors, also: Collection[int], condition: str, values: list[object]
    ) -> dict[int, float]:
        """By passage: for the nearest whose documents meet the condition, and for `also`."""
        ids, signs = self._load()
        if not len(ids):
            return {}
        distances = np.zeros(len(ids), np.uint16)
        for column, word in zip(signs, _signs(query), strict=True):
            distances += np.bitwise_count(column ^ word)
        joined = (
            "FROM vectors v JOIN passages p ON p.id = passage_id "
            f"JOIN documents ON documents.id = document_id WHERE {condition}"
        )
        chosen = "IN (SELECT value FROM json_each(?))"
        for narrowed in (False, True):
            count = min(SHORTLIST, len(ids))
            nearest = ids[np.argpartition(distances, count - 1)[:count]] if count else ids
            rows = self._db.rows(
                f"SELECT passage_id, vector {joined} AND v.id {chosen}",
                *values,
                json.dumps(nearest.tolist()),
            )
            if narrowed or len(rows) * 4 >= count:
                break
            # Most of the shortlist was filtered out: choose again among those that pass.
            sql = f"SELECT v.id {joined} AND model = ?"
            passing = np.isin(ids, self._db.column(sql, *values, self.embedder.name))
            ids, distances = ids[passing], distances[passing]
        rows += self._db.rows(
            f"SELECT passage_id, vector FROM vectors WHERE +model = ? AND passage_id {chosen}",
            self.embedder.name,
            json.dumps(list(also)),
        )
        stored = np.frombuffer(b"".join(row[1] for row in rows), np.int8)
        matrix = stored.astype(np.float32).reshape(len(rows), len(query))
        scores = self.embedder.nearness(matrix @ query / np.linalg.norm(matrix, axis=1))
        return dict(zip((row[0] for row in rows), scores.tolist(), strict=True))

    def _load(self) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """The sign bits, topped up with what was stored since the last call."""
        with self._lock:
            ids, signs = [self._ids], [self._signs] if len(self._ids) else []
            while True:
                # Joined up by SQLite: a million rows would take Python seconds.
                numbers, bits = self._db.rows(
                    "SELECT group_concat(id), group_concat(hex(signs), '') FROM (SELECT id, signs "
                    "FROM vectors WHERE model = ? AND id > ? ORDER BY id LIMIT ?)",
                    self.embedder.name,
                    int(ids[-1].max(initial=0)),
                    LOAD_ROWS,
                )[0]
                if numbers is None:
                    break
                ids.append(np.fromstring(numbers, np.int64, sep=","))
                words = np.frombuffer(bytes.fromhex(bits), np.uint64)
                signs.append(words.reshape(len(ids[-1]), -1).T)
            if len(ids) > 1:
                self._ids = np.concatenate(ids)
                self._signs = np.ascontiguousarray(np.concatenate(signs, axis=1))
            return self._ids, self._signs


def _signs(vector: Vectors) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).view(np.uint64)
