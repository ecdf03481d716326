"""Fetched PDFs, kept so that their pages can be drawn. Each goes when its snapshot does."""

from pkb.clock import now
from pkb.database import Database

TOTAL_BYTES = 500_000_000  # past this, those that were kept longest ago make room


class Originals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, snapshot: str, data: bytes) -> None:
        with self._db.transaction():
            self._db.insert(
                "originals",
                key=["snapshot"],
                snapshot=snapshot,
                kept=now(),
                size=len(data),
                data=data,
            )
            self._db.rows(
                "DELETE FROM originals WHERE snapshot IN (SELECT snapshot FROM (SELECT snapshot, "
                "sum(size) OVER (ORDER BY kept DESC) AS total FROM originals) WHERE total > ?)",
                TOTAL_BYTES,
            )

    def get(self, snapshot: str) -> bytes | None:
        data: bytes | None = self._db.value(
            "SELECT data FROM originals WHERE snapshot = ?", snapshot
        )
        return data
