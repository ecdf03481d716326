"""The record of finished runs, and the saved state of unfinished tasks."""

import json
from collections.abc import Mapping
from typing import Any

from pkb.database import Database


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record_run(
        self, id: str, started: str, engine: str, status: str, usage: Mapping[str, object]
    ) -> None:
        self._db.insert(
            "runs", id=id, started=started, engine=engine, status=status, usage=json.dumps(usage)
        )

    def runs(self) -> list[dict[str, Any]]:
        """Each run's id, start, engine and status, beside the keys of its usage."""
        return [
            {name: row[name] for name in ("id", "started", "engine", "status")}
            | json.loads(row["usage"])
            for row in self._db.rows("SELECT * FROM runs ORDER BY started")
        ]

    def save_task(self, id: str, state: Mapping[str, object]) -> None:
        self._db.insert("tasks", key=["id"], id=id, state=json.dumps(state, ensure_ascii=False))

    def task(self, id: str) -> dict[str, Any] | None:
        state = self._db.value("SELECT state FROM tasks WHERE id = ?", id)
        return json.loads(state) if state else None

    def drop_task(self, id: str) -> None:
        self._db.rows("DELETE FROM tasks WHERE id = ?", id)
