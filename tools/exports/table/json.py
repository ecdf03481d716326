"""A table as JSON, for other programs, and the way back from that."""

import json
from collections.abc import Callable
from typing import Any, get_args

from pkb.report import Citation, Report
from pkb.table import Cell, CellStatus, Row, Table
from tools.exports import record
from tools.exports.attribution import LIMITS_NOTICE
from tools.exports.escaping import escape_json
from tools.exports.record import Fields
from tools.exports.sharing import Excerpt, Shared, excerpt_of


def write(table: Table, snapshot: Callable[[str], str | None]) -> str:
    excerpts = {citation: excerpt_of(citation, snapshot) for citation in table.citations}
    return escape_json(json.dumps(_document(table, excerpts), ensure_ascii=False, indent=2)) + "\n"


def _document(table: Table, excerpts: dict[Citation, Excerpt]) -> Fields:
    output = table.as_output()
    for row, written in zip(table.rows, output["rows"], strict=True):
        for cell, fields in zip(row.cells, written["cells"], strict=True):
            fields["citations"] = [c.as_dict() | excerpts[c]._asdict() for c in cell.citations]
    about = {"status": table.status, "model": table.model, "created": table.created}
    return {"quoth": record.VERSION, **about, **output, "notice": LIMITS_NOTICE}


def read(found: Fields) -> Shared:
    """The table in a parsed file, as a report."""
    about = record.build(Report, found, question="", intro="", citations=())
    columns = tuple(_field(found, "columns", list, str))
    excerpts: dict[Citation, Excerpt] = {}

    def cell_of(column: str, fields: Fields) -> Cell:
        cited = {
            record.build(Citation, each): record.excerpt_in(each)
            for each in _field(fields, "citations", list, dict)
        }
        excerpts.update(cited)
        answer = None if fields.get("answer") is None else _field(fields, "answer", str)
        status = fields.get("status")
        if status not in get_args(CellStatus) or (status == "answered") != bool(answer):
            raise record.damaged('the "status" of a cell is missing or invalid')
        return Cell(column, answer, fields["status"], tuple(cited), _field(fields, "problem", str))

    def row_of(fields: Fields) -> Row:
        cells = _field(fields, "cells", list, dict)
        if len(cells) != len(columns):
            raise record.damaged("a row's cells and the columns do not pair up")
        names = "document", "title", "source", "snapshot", "paper"
        id, title, source, snapshot, paper = (_field(fields, name, str) for name in names)
        filled, retracted = tuple(map(cell_of, columns, cells)), fields.get("retracted") is True
        row = Row(id, title, source, snapshot, filled, paper, retracted)
        if {(c.source, c.snapshot) for x in row.cells for c in x.citations} - {(source, snapshot)}:
            raise record.damaged("a row quotes another document than its own")
        return row

    rows = tuple(map(row_of, _field(found, "rows", list, dict)))
    table = Table(columns, rows, about.gaps, about.status, about.model, about.created)
    if not columns or found != _document(table, excerpts) | {"quoth": found["quoth"]}:
        raise record.damaged("its parts do not agree")
    return Shared(table.as_report(), [excerpts[citation] for citation in table.citations])


def _field(fields: Fields, name: str, kind: type[Any], items: type = object) -> Any:
    value: Any = fields.get(name)
    if not isinstance(value, kind) or not all(isinstance(item, items) for item in value):
        raise record.damaged(f'"{name}" is missing or invalid')
    return value
