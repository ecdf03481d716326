"""A table as a file. In Markdown and HTML it is the report whose intro is that table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pkb.errors import UsageError
from pkb.table import Table
from tools import exports
from tools.exports.files import write_keeping_old
from tools.exports.sharing import without_paths
from tools.exports.table import csv, json

FORMATS = ("csv", "md", "html", "json")


def check_target(path: Path) -> None:
    """Refuse, before anything is paid for, a path that a table could not be saved to."""
    if path.suffix.lower()[1:] not in FORMATS:
        raise UsageError(f"Cannot tell the format of {path.name}: use .csv, .md, .html or .json.")
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")


def save(table: Table, path: Path, snapshot: Callable[[str], str | None]) -> str:
    """Returns what the user should be told, if a file of theirs was in the way."""
    kept = write_keeping_old(path, render(table, path.suffix.lower()[1:], snapshot))
    return f"What was in {path.name} is kept as {kept.name}." if kept else ""


def render(table: Table, format: str, snapshot: Callable[[str], str | None]) -> str:
    if format == "csv":
        return csv.write(_without_paths(table))
    if format == "json":
        return json.write(_without_paths(table), snapshot)
    return exports.render(table.as_report(), format, snapshot)


def _without_paths(table: Table) -> Table:
    report = without_paths(table.as_report())
    shared = dict(zip(table.citations, report.citations, strict=True))
    rows = tuple(
        replace(
            row,
            source=row.short_source,
            cells=tuple(
                replace(cell, citations=tuple(shared[each] for each in cell.citations))
                for cell in row.cells
            ),
        )
        for row in table.rows
    )
    return replace(table, rows=rows, gaps=report.gaps)
