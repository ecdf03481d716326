"""Stored reports. Each is also a document, so that it is listed, searched and recalled."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from pkb.citations import Citations
from pkb.clock import now
from pkb.content import Block, Content, printable
from pkb.database import Database
from pkb.document import Kind, ref_of
from pkb.documents import Documents
from pkb.errors import UsageError
from pkb.report import Report


@dataclass(frozen=True)
class StoredReport:
    id: int
    report: Report
    topic: str  # for a follow-up, the question that began the thread
    valid_hours: float
    outdated: str | None  # when a live check found a quotation gone from its source
    private: bool  # it, or an earlier question of its thread, was asked offline

    @property
    def ref(self) -> str:
        return ref_of(self.id)

    @property
    def thread(self) -> str:
        """The question, after the one that it makes no sense without."""
        return f"{self.topic} {self.report.question}".strip()


class Reports:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self._citations = Citations(db)

    def put(
        self,
        report: Report,
        *,
        replay_key: str | None = None,
        valid_hours: float = 0,
        offline: bool = False,
        following: StoredReport | None = None,
        replacing: int | None = None,
        kind: Kind = "report",
    ) -> int:
        source = self._documents[replacing].source if replacing else f"{kind}:{uuid.uuid4().hex}"
        blocks = tuple(map(Block, (report.intro or report.question).split("\n\n")))
        with self._db.transaction():
            id = self._documents.put(kind, source, Content(report.question, blocks))
            self._db.insert(
                "reports",
                key=["document_id"],
                document_id=id,
                question=report.question,
                intro=report.intro,
                gaps=json.dumps(report.gaps, ensure_ascii=False),
                status=report.status,
                model=report.model,
                created=report.created,
                replay_key=replay_key,
                topic=(following.topic or following.report.question) if following else "",
                valid_hours=valid_hours,
                private=offline or bool(following and following.private),
            )
            if any(citation.kind == "question" for citation in report.citations):
                self._documents.keep_snapshot(report.question)
            self._citations.put(id, report.citations)
        return id

    def get(self, id: int) -> StoredReport | None:
        for row in self._db.rows("SELECT * FROM reports WHERE document_id = ?", id):
            report = Report(
                question=row["question"],
                intro=row["intro"],
                citations=self._citations.of(id),
                gaps=tuple(json.loads(row["gaps"])),
                status=row["status"],
                model=row["model"],
                created=row["created"],
            )
            return StoredReport(
                id, report, row["topic"], row["valid_hours"], row["outdated"], bool(row["private"])
            )
        return None

    def named(self, name: str) -> StoredReport:
        if stored := self.get(self._documents.identify(name)):
            return stored
        raise UsageError(f"{name} is not a report or a table. `quoth list` shows the kinds.")

    def all(self) -> list[StoredReport]:
        ids = self._db.column("SELECT document_id FROM reports ORDER BY document_id")
        return [stored for id in ids if (stored := self.get(id))]

    def like(self, report: Report) -> Iterator[StoredReport]:
        """Those made at the same time, or for the same question."""
        sql = "SELECT document_id FROM reports WHERE created = ? OR question = ?"
        asked = printable(report.created), printable(report.question)
        return filter(None, map(self.get, self._db.column(sql, *asked)))

    def with_key(self, replay_key: str) -> Iterator[StoredReport]:
        """The latest first."""
        sql = "SELECT document_id FROM reports WHERE replay_key = ? ORDER BY document_id DESC"
        return filter(None, map(self.get, self._db.column(sql, replay_key)))

    def mark(self, id: int, *, outdated: bool) -> None:
        sql = "UPDATE reports SET outdated = ? WHERE document_id = ?"
        self._db.rows(sql, now() if outdated else None, id)
