"""A table as a file. In Markdown and HTML it is the report whose intro is that table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pkb.errors import UsageError
from pkb.table import Table
from tools import exports
from tools.exports.files import check_folder, write_for_user
from tools.exports.references import BY_SUFFIX
from tools.exports.sharing import without_paths
from tools.exports.table import csv, json

FORMATS = ("csv", "md", "html", "json")


def check_target(path: Path) -> None:
    """Refuse, before anything is paid for, a path that a table could not be saved to."""
    if path.suffix.lower()[1:] not in (*FORMATS, *BY_SUFFIX):
        raise UsageError(
            f"Cannot tell the format of {path.name}: use .csv, .md, .html or .json, "
            "or for references, .bib or .ris."
        )
    check_folder(path)


def save(table: Table, path: Path, snapshot: Callable[[str], str | None]) -> str:
    return write_for_user(path, render(table, path.suffix.lower()[1:], snapshot))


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
