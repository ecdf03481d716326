"""An evidence table: a row for each document, and a cell for each question asked of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any, Literal

from pkb.content import one_line
from pkb.intro import cells, intro_parts
from pkb.report import MARKER, Citation, Report, Status

CellStatus = Literal["answered", "not_stated", "failed"]

# What may be the matter with a cell.
UNREAD = "not read yet"
UNCHECKED = "meaning unchecked"
UNSUPPORTED = "failed its check"
NO_TEXT = "only its title is stored"

FIRST_COLUMN = "Document"
RETRACTED_ROW = "RETRACTED: "


@dataclass(frozen=True)
class Cell:
    column: str
    answer: str | None = None
    status: CellStatus = "not_stated"
    citations: tuple[Citation, ...] = ()
    problem: str = ""

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"citations": [citation.as_dict() for citation in self.citations]}


def unread(column: str, problem: str = UNREAD) -> Cell:
    return Cell(column, status="failed", problem=problem)


@dataclass(frozen=True)
class Row:
    document: str  # its id, as "d12"
    title: str
    source: str
    snapshot: str
    cells: tuple[Cell, ...]
    paper: str = ""  # its authors and year, and whether it is a preprint or only an abstract
    retracted: bool = False  # as is known now

    @property
    def short_source(self) -> str:
        """Its address, or its file's name."""
        return self.source if "://" in self.source else PureWindowsPath(self.source).name

    @property
    def is_finished(self) -> bool:
        return all(cell.problem != UNREAD for cell in self.cells)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"cells": [cell.as_dict() for cell in self.cells]}


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    gaps: tuple[str, ...]
    status: Status
    model: str  # or "extractive"
    created: str

    @property
    def title(self) -> str:
        return title_of(self.columns)

    @property
    def citations(self) -> tuple[Citation, ...]:
        """Each quotation once, as the cells come to it. The first is number 1."""
        return tuple(dict.fromkeys(c for r in self.rows for x in r.cells for c in x.citations))

    @property
    def numbers(self) -> dict[Citation, int]:
        return {citation: number for number, citation in enumerate(self.citations, 1)}

    @property
    def names(self) -> list[str]:
        """Each row's title, with its file's name or address where another has that title too."""
        titles = [f"{row.title} ({row.paper})" if row.paper else row.title for row in self.rows]
        bearers = Counter(titles)
        return [
            (RETRACTED_ROW if row.retracted else "")
            + (f"{title} ({row.short_source})" if bearers[title] > 1 else title)
            for title, row in zip(titles, self.rows, strict=True)
        ]

    def text_of(self, cell: Cell) -> str:
        """What stands in the cell. That a search found nothing does not make it "not stated"."""
        if cell.problem:
            return f"{cell.answer or ''} ({cell.problem})".strip()
        return cell.answer or ("" if self.model == "extractive" else "not stated")

    def as_report(self) -> Report:
        """The report whose intro is this table. It is stored, exported and verified as that."""
        numbers = self.numbers
        lines = [list(map(_plain, [FIRST_COLUMN, *self.columns]))]
        lines.append(["---"] * len(lines[0]))
        for name, row in zip(self.names, self.rows, strict=True):
            lines.append([_plain(name)])
            for cell in row.cells:
                markers = "".join(f"[{numbers[citation]}]" for citation in cell.citations)
                lines[-1].append(f"{_plain(self.text_of(cell))} {markers}".strip())
        intro = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        citations = tuple(numbers)
        return Report(
            self.title, intro, citations, self.gaps, self.status, self.model, self.created
        )

    def as_output(self) -> dict[str, Any]:
        rows = [row.as_dict() for row in self.rows]
        return {"columns": list(self.columns), "rows": rows, "gaps": list(self.gaps)}


def title_of(columns: Sequence[str]) -> str:
    return " · ".join(columns)


def is_table(report: Report) -> bool:
    """Whether `Table.as_report` made it."""
    first, *columns = cells(report.intro.partition("\n")[0])
    is_headed = first == FIRST_COLUMN and title_of(columns) == _without_markup(report.question)
    return is_headed and [part.kind for part in intro_parts(report.intro)] == ["table"]


def without_retractions(report: Report) -> Report:
    """Rows are marked afresh at each export, so the marks are no part of a table's wording."""
    if not is_table(report):
        return report
    return replace(report, intro=report.intro.replace(f"\n| {RETRACTED_ROW}", "\n| "))


def cells_in(report: Report) -> Iterator[tuple[str, str, str]]:
    """Each cell of such a report: its row's name, its column, and its text with its markers."""
    (_, *columns), *rows = intro_parts(report.intro)[0].rows
    for name, *texts in rows:
        yield from ((name, column, text) for column, text in zip(columns, texts, strict=True))


def _plain(text: str) -> str:
    return _without_markup(one_line(text)).replace("|", "\\|")


def _without_markup(text: str) -> str:
    """A paper's "[12]" would pass for a marker, and a backtick could hide one."""
    return MARKER.sub(r"(\1)", text).replace("`", "'")
