"""Stored tables, and the cells that were paid for."""

import json
from collections.abc import Iterable, Iterator, Sequence

from pkb.database import Database, compact_json
from pkb.document import Document, cite, ref_of
from pkb.references import References
from pkb.reports import Reports
from pkb.table import UNREAD, Cell, Row, Table


class Tables:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._reports = Reports(db)
        self._references = References(db)

    def put(self, table: Table, *, replacing: int | None = None) -> int:
        numbers = table.numbers

        def packed(cell: Cell) -> list[object]:
            return [cell.answer, cell.status, [numbers[c] for c in cell.citations], cell.problem]

        rows = [vars(row) | {"cells": list(map(packed, row.cells))} for row in table.rows]
        with self._db.transaction():
            # Its columns never went to a search engine, so a follow-up must not send them.
            id = self._reports.put(
                table.as_report(), offline=True, replacing=replacing, kind="table"
            )
            self._db.insert(
                "evidence_tables",
                key=["document_id"],
                document_id=id,
                columns=compact_json(table.columns),
                rows=compact_json(rows),
            )
        return id

    def get(self, id: int) -> Table | None:
        found = self._db.rows("SELECT columns, rows FROM evidence_tables WHERE document_id = ?", id)
        if not (found and (stored := self._reports.get(id))):
            return None
        report, (columns, saved) = stored.report, map(json.loads, found[0])
        rows = []
        for row in saved:
            cells = tuple(
                Cell(column, answer, status, tuple(report.citations[n - 1] for n in cited), why)
                for column, (answer, status, cited, why) in zip(columns, row["cells"], strict=True)
            )
            paper = self._references.get(int(row["document"][1:]))
            retracted = bool(paper.retraction) if paper else row["retracted"]
            rows.append(Row(**row | {"cells": cells, "retracted": retracted}))
        about = report.gaps, report.status, report.model, report.created
        return Table(tuple(columns), tuple(rows), *about)

    def with_columns(self, columns: Sequence[str]) -> Iterator[tuple[int, Table]]:
        """The latest first."""
        sql = "SELECT document_id FROM evidence_tables WHERE columns = ? ORDER BY document_id DESC"
        ids = self._db.column(sql, compact_json(columns))
        return ((id, table) for id in ids if (table := self.get(id)))

    def with_rows_of(self, document_ids: Iterable[int]) -> list[int]:
        return self._db.column(
            "SELECT DISTINCT document_id FROM evidence_tables, json_each(rows) r "
            "WHERE json_extract(r.value, '$.document') IN (SELECT value FROM json_each(?))",
            json.dumps(list(map(ref_of, document_ids))),
        )

    def cells(self, document: Document, columns: Sequence[str], model: str) -> dict[str, Cell]:
        """Those of these columns that this model has answered from this text."""
        return {
            column: Cell(
                column,
                answer,
                status,
                tuple(cite(document.sentences(*span)) for span in json.loads(spans)),
                problem,
            )
            for column, answer, status, problem, spans in self._db.rows(
                "SELECT question, answer, status, problem, quotations FROM cells WHERE "
                "snapshot = ? AND model = ? AND question IN (SELECT value FROM json_each(?))",
                document.snapshot,
                model,
                json.dumps(columns),
            )
        }

    def unanswered(
        self, document_id: int, columns: Sequence[str], model: str
    ) -> tuple[str, int, list[str]]:
        """The document's snapshot and its length, and the columns with no cell for it."""
        for snapshot, length, answered in self._db.rows(
            "SELECT hash, length(text), (SELECT json_group_array(question) FROM cells WHERE "
            "cells.snapshot = hash AND model = ?) FROM documents JOIN snapshots ON hash = snapshot "
            "WHERE id = ?",
            model,
            document_id,
        ):
            known = set(json.loads(answered))
            return snapshot, length, [column for column in columns if column not in known]
        return "", 0, []

    def quoted_for(self, column: str, limit: int, chars: int) -> list[str]:
        """How the latest quotations begin that were found to answer this column, in any text."""
        return self._db.column(
            "SELECT substr(text, start + 1, min(end - start, ?)) FROM snapshots JOIN (SELECT "
            "snapshot, json_extract(quotations, '$[0][0]') AS start, json_extract(quotations, "
            "'$[0][1]') AS end FROM cells WHERE question = ? AND status = 'answered' AND "
            "problem = '' ORDER BY rowid DESC LIMIT ?) ON hash = snapshot",
            chars,
            column,
            limit,
        )

    def put_cells(self, document: Document, cells: Iterable[Cell], model: str) -> None:
        """Nothing is kept of an unread cell, nor for a text that was forgotten meanwhile."""
        with self._db.transaction():
            for cell in cells:
                key = cell.column, model
                sql = "DELETE FROM cells WHERE snapshot = ? AND question = ? AND model = ?"
                self._db.rows(sql, document.snapshot, *key)
                if cell.problem != UNREAD:
                    self._db.rows(
                        "INSERT INTO cells SELECT hash, ?, ?, ?, ?, ?, ? FROM snapshots "
                        "WHERE hash = ?",
                        *key,
                        cell.answer,
                        cell.status,
                        cell.problem,
                        compact_json([(each.start, each.end) for each in cell.citations]),
                        document.snapshot,
                    )

    def drop_cells(self, id: int) -> None:
        """Those of this table that no other table shows."""
        shown = (
            "SELECT json_extract(r.value, '$.snapshot'), c.value, model FROM evidence_tables JOIN "
            "reports USING (document_id), json_each(rows) r, json_each(columns) c WHERE document_id"
        )
        self._db.rows(
            f"DELETE FROM cells WHERE (snapshot, question, model) IN ({shown} = ? "
            f"EXCEPT {shown} != ?)",
            id,
            id,
        )
