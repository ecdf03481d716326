"""Cells, and the columns that they stand in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

MAX_REPEATED = 120  # characters of a label or merged cell, which are repeated in every row
_MAX_COLUMN_SPAN = 100
_MAX_ROW_SPANS = 100  # at once
_FIGURE = re.compile(r"[-−–+(<>≤≥~≈$€£¥ ]*\.?\d[\d.,'’:/ –-]*(?:[eE][-+]?\d+)?\)?(?: ?\D\S{0,7})?")


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True, slots=True)
class Row:
    index: int
    cells: dict[int, Cell]  # those with text, by their first column

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells.values()]

    @property
    def is_marked(self) -> bool:
        return all(cell.is_header for cell in self.cells.values())


def is_figure(text: str) -> bool:
    """Whether a cell holds a number or a date, with at most a unit."""
    return len(text) < 40 and _FIGURE.fullmatch(text) is not None


def placed(grid: Iterable[Sequence[Cell]]) -> Iterator[Row]:
    """The rows that have text of their own, with a merged cell in each row that it covers."""
    hanging: list[tuple[int, Cell, int]] = []  # first column, cell, the row at which it ends
    for index, cells in enumerate(grid):
        hanging = [entry for entry in hanging if entry[2] > index][:_MAX_ROW_SPANS]
        taken = {column: cell for column, cell, _ in hanging}
        row = {at: cell for at, cell in taken.items() if 0 < len(cell.text) <= MAX_REPEATED}
        column = 0
        for cell in cells:
            while column in taken:
                column = covered(column, taken[column]).stop
            if cell.text:
                row[column] = cell
            if cell.rows > 1:
                hanging.append((column, cell, index + cell.rows))
            column = covered(column, cell).stop
        if any(cell.text for cell in cells):
            yield Row(index, dict(sorted(row.items())) if taken else row)


def columns_of(rows: Iterable[Row]) -> list[int]:
    """The columns in which some cell with text begins."""
    return sorted({column for row in rows for column in row.cells})


def covered(column: int, cell: Cell) -> range:
    return range(column, column + min(cell.columns, _MAX_COLUMN_SPAN))
