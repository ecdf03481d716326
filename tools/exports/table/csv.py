"""A table for a spreadsheet, with the quotation and the page beside each answer."""

import csv
import io
import re

from pkb.content import printable
from pkb.report import CSV_MARK
from pkb.table import FIRST_COLUMN, Table
from tools.exports.attribution import is_retracted, where

CELL_CHARS = 32_000  # Excel holds 32,767

# At the start, and where a spreadsheet that splits at semicolons would begin a cell.
_FORMULA = re.compile(r'((?:^|[;\t])[^\S\n]*+[" ]*+)(?=[=+@＝＋＠－-])', re.MULTILINE)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{0,14}[1-9])?%?|\d{4}-\d\d-\d\d")
# What it would change: "3-5" into a date, clause "1.10" into 1.1, "(12)" into -12.
_CONVERTED = re.compile(r"\d+(?:[-/:]\d+){0,2}|\d*\.\d+|\d+[eE][-+]?\d+|\([\d.,]+\)")


def write(table: Table) -> str:
    """With the byte-order mark by which Excel knows UTF-8."""
    parts = ("", " (quotation)", " (page)")
    header = [column + part for column in table.columns for part in parts]
    lines = [[FIRST_COLUMN, "Source", *header, CSV_MARK]]
    note = "No model was used." if table.model == "extractive" else ""
    for name, row in zip(table.names, table.rows, strict=True):
        line = [name, row.source]
        for cell in row.cells:
            places = [c.place if c.locator.page else " · ".join(where(c)) for c in cell.citations]
            quotations = "\n".join(
                f"[RETRACTED] {c.text}" if is_retracted(c) else c.text for c in cell.citations
            )
            line += [table.text_of(cell), quotations, "\n".join(places).strip()]
        lines.append([*line, note])
    file = io.StringIO()
    csv.writer(file).writerows(map(_as_text, line) for line in lines)
    return f"\ufeff{file.getvalue()}"


def _as_text(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run or change."""
    text = printable(text).strip()
    if _NUMBER.fullmatch(text):
        return text
    text = f"'{text}" if _CONVERTED.fullmatch(text) else _FORMULA.sub(r"\1'", text)
    return text if len(text) <= CELL_CHARS else f"{text[:CELL_CHARS]}…"
